"""Gives the arrays that a run starts from to the library as .npy files, which a job can then keep."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array_likes import by_axis_names, converted, host_array, mask_of
from ._arrays import ArrayInfo, Declared
from ._keywords import flags_of, shape_in
from ._values import is_text, text_of, wrong
from .errors import Error, InputError

PIECE_BYTES = 1 << 24
OF_THE_RULE = ("rule", "rule_dir", "parameters", "param", "shape", "size", "config")
OF_ARRAYS = {"layers": "layer", "layer": "layer", "tables": "table", "table": "table"}


class Staging:
    """The files lie in a private folder, and hold the rule's own types, so the same values always give the same run."""

    def __init__(self) -> None:
        self._folder = ""
        self._remove: Callable[[], object] = lambda: None
        self._names: dict[str, str] = {}

    def with_files(self, keywords: Mapping[str, Any]) -> Mapping[str, Any]:
        """The same keywords, with a file in place of each array."""
        start = None if is_text(keywords.get("input")) else keywords.get("input")
        given = [
            (keyword, name, values)
            for keyword in OF_ARRAYS
            if isinstance(keywords.get(keyword), Mapping)
            for name, values in keywords[keyword].items()
            if isinstance(name, str) and not is_text(values)
        ]
        if start is None and not given:
            return keywords
        result = dict(keywords)
        if isinstance(result.get("rule"), os.PathLike):
            result["rule"] = text_of("rule", result["rule"])  # A function is translated once.
        declared = _declared(result, start)
        grid = shape_in(keywords) or _grid_of_layers(given, declared)
        if start is not None:
            cells, axes = _first_cells(start, declared, grid)
            has_replicas = _has_replicas(cells, axes, declared, keywords)
            result["input"] = self._save("input", "the input", cells, has_replicas)
            grid = grid or cells.shape[:axes][-declared.dimensions :]
        for number, (keyword, name, values) in enumerate(given):
            kind = OF_ARRAYS[keyword]
            what = f"the {kind} {name}"
            array = _layer(what, values, declared) if kind == "layer" else _unmasked(what, values)
            array = _as_own_type(array, declared.get(name))
            stem = f"{kind}-{name if name.isidentifier() and len(name) < 50 else number}"
            path = self._save(
                stem, what, _over_grid(what, array, declared.dimensions, grid) if kind == "layer" else array
            )
            result[keyword] = {**result[keyword], name: path}
        return result

    def _save(self, stem: str, what: str, array: NDArray[Any], has_replicas: bool = False) -> str:
        described = {"descr": np.lib.format.dtype_to_descr(array.dtype), "fortran_order": False, "shape": array.shape}
        header = f"{described} # halocell: from memory{', replicas first' if has_replicas else ''}".encode()
        header += b" " * (-(len(header) + 11) % 64) + b"\n"
        try:
            if not self._folder:
                self._folder = tempfile.mkdtemp(prefix="halocell-")
                self._remove = weakref.finalize(self, _remove_folder, self._folder, os.getpid())
            path = os.path.join(self._folder, f"{stem}.npy")
            if array.nbytes > shutil.disk_usage(self._folder).free:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            with open(path, "wb") as file:
                file.write(b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header)
                _write_in_pieces(array, file)
        except OSError as error:
            raise Error(
                f"{what} needs {array.nbytes} bytes of a temporary folder, which TMPDIR names: {error}"
            ) from error
        self._names[path] = f"{what}'s array"
        return path

    @contextlib.contextmanager
    def naming(self) -> Iterator[None]:
        """Meanwhile halocell's errors speak of the arrays, and not of their files."""
        try:
            yield
        except Error as error:
            for path, name in self._names.items():
                error.args = tuple(each.replace(path, name) if isinstance(each, str) else each for each in error.args)
            raise

    def close(self) -> None:
        self._remove()


def _write_in_pieces(array: NDArray[Any], file: BinaryIO) -> None:
    """So that no copy of all of it is made."""
    if array.nbytes <= PIECE_BYTES:
        file.write(array.tobytes())
        return
    for piece in (array[0],) if len(array) == 1 else np.array_split(array, 2):
        _write_in_pieces(piece, file)


def _remove_folder(folder: str, maker: int) -> None:
    if os.getpid() == maker:  # A fork leaves it to its parent.
        shutil.rmtree(folder, ignore_errors=True)


def _declared(keywords: Mapping[str, Any], start: Any) -> Declared:
    """A name like "ising" has a rule for two dimensions and one for three, so the input's axes may choose."""
    own = {keyword: keywords[keyword] for keyword in OF_THE_RULE if keywords.get(keyword) is not None}
    if start is not None and not {"shape", "size"} & own.keys() and keywords.get("replicas") is None:
        first: Any = next(iter(start.values()), None) if isinstance(start, Mapping) else start
        axes = len(first.shape if hasattr(first, "shape") else host_array("the input", first).shape)
        if axes >= 3 and "replica" not in getattr(first, "dims", ()):
            own["shape"] = (1, 1, 1)
    return Declared(_core.arrays_of(flags_of("run", own)))


def _unmasked(what: str, values: Any) -> NDArray[Any]:
    if mask_of(values) is not None:
        raise InputError(f"{what} has masked values: say what they are, as with .filled(0)")
    return host_array(what, values)


def _as_own_type(array: NDArray[Any], info: ArrayInfo | None) -> NDArray[Any]:
    """If that loses a value, the library says which."""
    if info is None:
        return array
    result, lost = converted(array, info.dtype)
    return result if lost is None else array


def _first_cells(start: Any, declared: Declared, grid: tuple[int, ...] | None) -> tuple[NDArray[Any], int]:
    """A plain array, or a structured one of fields, and how many of its axes come before any elements."""
    if isinstance(start, np.ndarray) and start.dtype.names:
        start = {name: start[name] for name in start.dtype.names}
    fields = declared.of_kind("field")
    first = next(iter(fields.values()))
    if not isinstance(start, Mapping):
        cells = _unmasked("the input", by_axis_names(start, declared.axes(first)))
        if cells.ndim == 0:
            raise wrong("input", "a path, an array, or a mapping from fields to arrays", start)
        has_elements = bool(first.elements) and cells.ndim > declared.dimensions and cells.shape[-1:] == first.elements
        return _as_own_type(cells, first), cells.ndim - has_elements
    given = {}
    for name, values in start.items():
        info = declared.get(name)
        if info is None or info.kind != "field" or info in given:
            raise InputError(f"the input has {name!r:.100}, and the rule's fields are: {', '.join(fields)}")
        given[info] = _as_own_type(_unmasked(f"the input's {name}", by_axis_names(values, declared.axes(info))), info)
    cells = _structured({info: given[info] for info in fields.values() if info in given}, declared.dimensions, grid)
    return cells[first.name] if len(fields) == 1 else cells, cells.ndim


def _structured(given: dict[ArrayInfo, NDArray[Any]], dimensions: int, grid: tuple[int, ...] | None) -> NDArray[Any]:
    if not given:
        raise InputError("the input has no fields")
    shapes = [array.shape[: max(array.ndim - len(info.elements), 0)] for info, array in given.items()]
    lacks_axes = max(map(len, shapes)) < dimensions
    if lacks_axes and grid is None:
        raise InputError(f"no field of the input has the grid's {dimensions} axes: give `shape`")
    try:
        columns = [(info.name, array.dtype, info.elements) for info, array in given.items()]
        cells = np.empty(np.broadcast_shapes(*shapes), columns)
        for info, array in given.items():
            cells[info.name] = array
        return np.broadcast_to(cells, grid) if lacks_axes and grid else cells
    except ValueError:
        found = ", ".join(f"{info.name} {array.shape}" for info, array in given.items())
        raise InputError(f"the input's shapes fit no one grid, with an array's elements last: {found}") from None


def _has_replicas(cells: NDArray[Any], axes: int, declared: Declared, keywords: Mapping[str, Any]) -> bool:
    """A first axis more counts them, unless none are asked for and the last axis may be of colours or elements."""
    if axes != declared.dimensions + 1:
        return False
    first = next(iter(declared.of_kind("field").values()))
    is_doubtful = cells.ndim == axes and not cells.dtype.names and (cells.shape[-1] <= 4 or bool(first.elements))
    return keywords.get("replicas") is not None or not is_doubtful


def _grid_of_layers(given: list[tuple[str, str, Any]], declared: Declared) -> tuple[int, ...] | None:
    for keyword, name, values in given:
        if OF_ARRAYS[keyword] == "layer":
            values = by_axis_names(values, list("zyx"[3 - declared.dimensions :]))
            shape = values.shape if hasattr(values, "shape") else host_array(f"the layer {name}", values).shape
            if len(shape) >= declared.dimensions and 1 not in shape:
                return tuple(shape[-declared.dimensions :])
    return None


def _layer(what: str, values: Any, declared: Declared) -> NDArray[Any]:
    """A masked cell has no data, as one that is NaN."""
    array = host_array(what, by_axis_names(values, list("zyx"[3 - declared.dimensions :])))
    mask = mask_of(values)
    return array if mask is None else np.where(mask, np.nan, array)


def _over_grid(what: str, array: NDArray[Any], dimensions: int, grid: tuple[int, ...] | None) -> NDArray[Any]:
    """One that does not broadcast to the grid is left for the library to judge."""
    if grid is None and array.ndim < dimensions:
        raise InputError(f"{what} has fewer than the grid's {dimensions} axes: give `shape`")
    repeats = grid is not None and array.ndim <= len(grid)
    if grid and repeats and all(side in (1, full) for side, full in zip(array.shape[::-1], grid[::-1], strict=False)):
        with contextlib.suppress(ValueError):  # The grid is past all limits.
            return np.broadcast_to(array, grid)
    return array
