"""Reads a window of any halocell checkpoint into NumPy arrays. docs/python.md gives the layout."""

from __future__ import annotations

import json
from collections.abc import Iterable
from os import PathLike
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

FORMAT_VERSION = 1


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

    `window` has slices for the leading axes of the arrays, as in `np.s_[100:200, 50:80]` for y and x. Only that part of
    the file is read. The arrays are those that `halocell run --output FILE.npy` writes.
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
        ranges = _ranges_of(parts, shape)

        arrays = {}
        for name in names:
            dataset = file["fields"][name]
            if dataset.attrs["encoding"] == b"bit-planes":
                array = _unpack(dataset, ranges)
            else:
                array = dataset[ranges].view(np.bool_) if types[name] == "bool" else dataset[ranges]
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


def _unpack(planes: h5py.Dataset, ranges: tuple[slice, ...]) -> NDArray[np.uint8]:
    *outer, x = ranges
    first_byte = x.start // 8
    cells = slice(x.start - 8 * first_byte, x.stop - 8 * first_byte, x.step)
    states = np.zeros([len(range(part.start, part.stop, part.step)) for part in ranges], np.uint8)
    for plane in range(len(planes) if states.size else 0):
        packed = planes[(plane, *outer, slice(first_byte, (x.stop + 7) // 8))]
        states |= np.unpackbits(packed, axis=-1, bitorder="little")[..., cells] << np.uint8(plane)
    return states
