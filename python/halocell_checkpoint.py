"""Reads a window of any halocell checkpoint into NumPy arrays. docs/formats.md gives the layout."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 2
_MODULUS = 2**61 - 1
_MOST_CELLS_AT_ONCE = 2**20


def read_header(path: str | PathLike[str]) -> dict[str, Any]:
    """Gives the checkpoint's attributes as Python values, with those that are JSON parsed."""
    with h5py.File(path, "r") as file:
        return _header_of(file)


def read_cells(
    path: str | PathLike[str],
    window: slice | tuple[slice, ...] = (),
    fields: Iterable[str] | str | None = None,
) -> dict[str, NDArray[Any]]:
    """Gives each field's array by its name; a rule of states has the one field "state".

    `window` has slices for the leading axes of the arrays, as in `np.s_[100:200, 50:80]` for y and x. Only the parts of
    the file that it meets are read, and damage to them raises ValueError. The arrays are those that
    `halocell run --output FILE.npy` writes.
    """
    with h5py.File(path, "r") as file:
        header = _header_of(file)
        types = {field["name"]: field["type"] for field in header.get("fields", [{"name": "state", "type": "uint8_t"}])}
        names = [fields] if isinstance(fields, str) else list(types if fields is None else fields)
        if unknown := [name for name in names if name not in types]:
            raise KeyError(f"{path} has no field {unknown[0]!r}, only: {', '.join(types)}")

        shape = header["size"][::-1]
        parts = [window] if isinstance(window, slice) else list(window)
        # The file gives replicas of a line an axis y, of length 1.
        lines = len(shape) == 3 and header.get("dimensions") == 1
        if lines and len(parts) > 1:
            parts.insert(1, slice(None))
        # In three dimensions they lie one after another along z, and whole ones are read.
        stacked = "replicas" in header and header.get("dimensions") == 3
        if stacked:
            depth = shape[0] // len(header["replicas"])
            replicas, slices, *others = _ranges_of(parts, [len(header["replicas"]), depth, *shape[1:]])
            parts = [slice(replicas.start * depth, replicas.stop * depth), *others]
        ranges = _ranges_of(parts, shape)

        _verify(file, header, ranges)
        arrays = {}
        for name in names:
            if "fields" not in header:
                array = _unpack(file["fields/state"], range(len(file["fields/state"])), ranges, np.uint8)
            elif _has_bit_planes(file):
                array = _unpack_field(file["fields/state"], header["fields"], name, ranges)
            else:
                array = file["fields"][name][ranges]
                array = array.view(np.bool_) if types[name] == "bool" else array
            if stacked:
                array = array.reshape(len(array) // depth, depth, *array.shape[1:])[:: replicas.step, slices]
            arrays[name] = array[:, 0] if lines else array
        return arrays


def _header_of(file: h5py.File) -> dict[str, Any]:
    if file.attrs.get("format") != b"halocell":
        raise ValueError(f"{file.filename} is no checkpoint of halocell's")
    if (version := file.attrs["format_version"]) > FORMAT_VERSION:
        raise ValueError(f"{file.filename} has format version {version}, and this module reads up to {FORMAT_VERSION}")
    header: dict[str, Any] = {
        name: value.decode(errors="replace") if isinstance(value, bytes) else value.tolist()
        for name, value in file.attrs.items()
    }
    for name in header.keys() & {"parameters", "fields", "replicas", "attempts"}:
        header[name] = json.loads(header[name])
    return header


def _ranges_of(parts: list[slice], shape: list[int]) -> tuple[slice, ...]:
    if len(parts) > len(shape) or not all(isinstance(part, slice) and (part.step or 1) > 0 for part in parts):
        raise ValueError("a window is a rising slice for each of the grid's axes, or for the first few")
    whole = parts + [slice(None)] * (len(shape) - len(parts))
    indices = (part.indices(side) for part, side in zip(whole, shape))
    return tuple(slice(start, max(start, stop), step) for start, stop, step in indices)


def _has_bit_planes(file: h5py.File) -> bool:
    return "state" in file["fields"] and file["fields/state"].attrs["encoding"] == b"bit-planes"


def _unpack(dataset: h5py.Dataset, planes: range, ranges: tuple[slice, ...], kind: type[Any]) -> NDArray[Any]:
    *outer, x = ranges
    first_byte = x.start // 8
    cells = slice(x.start - 8 * first_byte, x.stop - 8 * first_byte, x.step)
    codes = np.zeros([len(range(part.start, part.stop, part.step)) for part in ranges], kind)
    for bit, plane in enumerate(planes if codes.size else ()):
        packed = dataset[(plane, *outer, slice(first_byte, (x.stop + 7) // 8))]
        codes |= np.unpackbits(packed, axis=-1, bitorder="little")[..., cells].astype(kind) << kind(bit)
    return codes


def _unpack_field(
    dataset: h5py.Dataset, fields: list[dict[str, Any]], name: str, ranges: tuple[slice, ...]
) -> NDArray[Any]:
    """A value is stored as its lowest bits, as many as tell apart those of its range and 0."""
    first = 0
    for field in fields:
        low, high = field.get("range", (0, 1))
        low, high = min(low, 0), max(high, 0)
        bits, elements = max((high - low).bit_length(), 1), max(field["length"], 1)
        if field["name"] == name:
            break
        first += bits * elements
    kind = np.dtype(field["type"].removesuffix("_t"))
    values = []
    for start in range(first, first + bits * elements, bits):
        codes = _unpack(dataset, range(start, start + bits), ranges, np.dtype(f"u{kind.itemsize}").type)
        values.append(((codes.astype(np.int64) - low) % 2**bits + low if low else codes).astype(kind))
    return np.stack(values, axis=-1) if field["length"] else values[0]


def _verify(file: h5py.File, header: dict[str, Any], ranges: tuple[slice, ...]) -> None:
    """Holds each part that the ranges meet against its checksum. A file with only one checksum is one part."""
    shape = [*header["size"], 1, 1][2::-1]
    if "part_checksums" in file:
        checksums, sides = file["part_checksums"], file["part_checksums"].attrs["part_size"].tolist()[::-1]
    else:
        checksums, sides = np.full((1, 1, 1), int(header["checksum"], 16), np.uint64), shape
    spans = [slice(0, 1)] * (3 - len(ranges)) + list(ranges)
    if any(span.start == span.stop for span in spans):
        return
    places = (range(span.start // side, (span.stop - 1) // side + 1) for span, side in zip(spans, sides))
    for place in itertools.product(*places):
        part = [range(i * side, min((i + 1) * side, end)) for i, side, end in zip(place, sides, shape)]
        if sum(_checksum(file, header, box) for box in _pieces(part)) % _MODULUS != int(checksums[place]):
            raise ValueError(f"{file.filename} is damaged: its cells do not have their checksum")


def _pieces(box: list[range]) -> Iterator[tuple[range, ...]]:
    cuts: list[list[range]] = []
    room = _MOST_CELLS_AT_ONCE
    for axis in reversed(box):
        cuts.insert(0, [axis[start : start + room] for start in range(0, len(axis), room)])
        room = max(room // len(axis), 1)
    return itertools.product(*cuts)


def _planes(file: h5py.File, header: dict[str, Any], box: tuple[range, ...]) -> Iterator[NDArray[np.uint64]]:
    """Gives the 32-bit words of each plane in turn, shaped (z, y, x)."""
    *outer, x = [slice(axis.start, axis.stop) for axis in box[-len(header["size"]) :]]
    rows = (len(box[0]), len(box[1]), -1)
    if _has_bit_planes(file):
        for packed in file["fields/state"][(slice(None), *outer, slice(x.start // 8, (x.stop + 7) // 8))]:
            whole_words = np.pad(packed.reshape(rows), [(0, 0), (0, 0), (0, -packed.shape[-1] % 4)])
            yield whole_words.view("<u4").astype(np.uint64)
        return
    for field in header["fields"]:
        values = file["fields"][field["name"]][(*outer, x)]
        words = values.view(f"<u{min(values.itemsize, 4)}").reshape(*map(len, box), -1)
        yield from (words[..., i].astype(np.uint64) for i in range(words.shape[-1]))


def _mix(z: NDArray[np.uint64]) -> NDArray[np.uint64]:
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return z ^ z >> np.uint64(31)


def _checksum(file: h5py.File, header: dict[str, Any], box: tuple[range, ...]) -> int:
    """As docs/formats.md defines it, but not yet reduced. Products are summed in halves, so that none overflows."""
    z, y = (np.arange(axis.start, axis.stop, dtype=np.uint64) for axis in box[:2])
    first_word = box[2].start // (32 if _has_bit_planes(file) else 1)
    half, low_half = np.uint64(32), np.uint64(2**32 - 1)
    total = 0
    for plane, words in enumerate(_planes(file, header, box)):
        rows = _mix(_mix((z << np.uint64(24)) + np.uint64(plane + 1))[:, None] + y)
        weights = _mix(rows[..., None] + np.arange(first_word, first_word + words.shape[-1], dtype=np.uint64))
        weights >>= np.uint64(3)
        for shift, products in ((0, words * (weights & low_half)), (32, words * (weights >> half))):
            total += (int((products & low_half).sum()) + (int((products >> half).sum()) << 32)) << shift
    return total
