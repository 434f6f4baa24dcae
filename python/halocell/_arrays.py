"""A simulation's fields, layers and tables as arrays."""

from __future__ import annotations

import dataclasses
import re
import sys
from contextlib import AbstractContextManager
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._array_likes import by_axis_names, capsule_of, converted, host_array, is_on_gpu, mask_of
from ._gpu_array import GpuArray
from ._indexing import BadIndex, Box, box_around, is_assigned_into
from ._values import wrong
from .errors import ArgumentError, InputError


class NoSuchArray(InputError, KeyError):
    """The rule has no field, layer or table of that name."""

    __str__ = InputError.__str__


@dataclasses.dataclass(frozen=True)
class ArrayInfo:
    """What a rule says of a field, a layer or a table."""

    name: str
    kind: str
    """One of "field", "layer" and "table"."""
    dtype: np.dtype[Any]
    elements: tuple[int, ...]
    """The axes after the grid's, for a field that is an array. A table has only these."""
    range: tuple[int, int] | None
    """The least and the greatest value, where the rule allows fewer than the type."""


def _pair_of(ends: list[int] | None) -> tuple[int, int] | None:
    return None if ends is None else (ends[0], ends[1])


class Declared:
    """The arrays of a rule."""

    def __init__(self, rule: _core.RuleArrays) -> None:
        self.dimensions = rule.dimensions
        self._all = [
            ArrayInfo(each.name, each.kind, np.dtype(each.dtype), tuple(each.elements), _pair_of(each.range))
            for each in rule.arrays
        ]
        self._named = {info.name: info for info in self._all}
        if len(fields := self.of_kind("field")) == 1:
            self._named.setdefault("state", *fields.values())

    def of_kind(self, kind: str) -> dict[str, ArrayInfo]:
        return {info.name: info for info in self._all if info.kind == kind}

    def get(self, name: object) -> ArrayInfo | None:
        return self._named.get(name) if isinstance(name, str) else None

    def __getitem__(self, name: object) -> ArrayInfo:
        if not isinstance(name, str):
            raise ArgumentError(f"an index starts with a name, as in sim[{self._all[0].name!r}, 3, 4]")
        if name not in self._named:
            names = ", ".join(info.name for info in self._all)
            raise NoSuchArray(f"the rule has no field, layer or table {name!r:.100}, only: {names}")
        return self._named[name]

    def axes(self, info: ArrayInfo) -> list[str]:
        """As `open` names them."""
        grid = ["replica", *"zyx"[3 - self.dimensions :]]
        return [] if info.kind == "table" else [*grid, *(f"{info.name}_element" for _ in info.elements)]


class Windows:
    """Reading and writing, of the whole grid or of one block."""

    _is_own = False

    def _arrays(self) -> AbstractContextManager[tuple[_core.Arrays, Declared]]:
        raise NotImplementedError

    def _box(self, arrays: _core.Arrays, info: ArrayInfo, window: Any) -> Box:
        return box_around(window, arrays.shape(info.name))

    def _first_gpu(self) -> int:
        raise NotImplementedError

    def __getitem__(self, key: str | tuple[Any, ...]) -> Any:
        """A copy of a field, a layer or a table, as `["u"]`, or of a window of it, as `["u", 10:20, :]`."""
        name, window = _name_and_window(key)
        if is_assigned_into(sys._getframe(1)):
            raise InputError(
                f"sim[{name!r:.100}] is a copy, so assigning into it would change nothing: "
                f"write sim[{name!r:.100}, 3, 4] = 1, or change an array and assign all of it"
            )
        values = self.read(name, window)
        return values[()] if values.ndim == 0 else values

    def __setitem__(self, key: str | tuple[Any, ...], values: Any) -> None:
        """Writes a field or a layer, or a window of it. See `write`."""
        name, window = _name_and_window(key)
        self.write(name, values, window)

    @overload
    def read(
        self, name: str = ..., window: Any = ..., *, device: Literal["cpu"] | None = ..., out: None = ...
    ) -> NDArray[Any]: ...
    @overload
    def read(self, name: str = ..., window: Any = ..., *, device: Any = ..., out: Any = ...) -> Any: ...

    def read(self, name: str = "state", window: Any = ..., *, device: Any = None, out: Any = None) -> Any:
        """Copies a field, a layer or a table.

        Args:
            window: An index in NumPy's order, like `np.s_[10:20, :]`. Only the box around it is read.
            device: "cpu", the default, for a NumPy array. "gpu" for a `GpuArray` on the simulation's GPU, or "cuda:1"
                for one on that GPU.
            out: Instead, an array of the right shape and type to fill and return: NumPy's, CuPy's or PyTorch's.
        """
        if out is not None and device is not None:
            raise ArgumentError("give `device` or `out`, not both")
        with self._arrays() as (arrays, declared):
            info, gpu = declared[name], self._gpu_of(device)
            box = self._box(arrays, info, ... if window is None else window)
            if out is None and gpu is None:
                cells = self._read_box(arrays, info, box)
                return cells if box.rest is None else np.array(_picked(cells, box), order="C")
            if box.rest is not None:
                raise BadIndex("with `out` or a GPU, a window may have only integers, and slices with no step")
            if gpu is not None:
                out = GpuArray(arrays.allocate(gpu, info.name, box.kept_shape), box.kept_shape, info.dtype, gpu)
            arrays.read(self._window(info, box), _target_of(out))
            return out

    def write(self, name: str, values: Any, window: Any = ...) -> None:
        """Sets a field or a layer. If any value is refused, none changes.

        Args:
            values: A number, or an array of any type that broadcasts to the window, on the host or on a GPU. Where a
                masked array is masked, the cells stay as they are.
            window: An index in NumPy's order, like `np.s_[10:20, :]`.

        Raises:
            InputError: For a value that is NaN, infinite or beyond the field's range, or a fraction for an integer.
        """
        with self._arrays() as (arrays, declared):
            info = declared[name]
            box = self._box(arrays, info, ... if window is None else window)
            what = f"the values for {info.name}"
            values = by_axis_names(values, _kept_axes(declared.axes(info), box))
            if box.rest is not None or mask_of(values) is not None:
                source = _with_values(self._read_box(arrays, info, box), box, what, values)
            else:
                source = capsule_of(what, values) if is_on_gpu(values) else host_array(what, values)
            arrays.write(self._window(info, box), source)

    def _window(self, info: ArrayInfo, box: Box) -> _core.ArrayWindow:
        return _core.ArrayWindow(info.name, box.corner, box.shape, box.kept, self._is_own)

    def _read_box(self, arrays: _core.Arrays, info: ArrayInfo, box: Box) -> NDArray[Any]:
        cells = np.empty(box.kept_shape, info.dtype)
        arrays.read(self._window(info, box), cells)
        return cells

    def _gpu_of(self, device: Any) -> int | None:
        if device is None:
            return None
        if not (match := re.fullmatch(r"cpu|(gpu|cuda)(?::([0-9]{1,4}))?", str(device))):
            raise wrong("device", '"cpu", "gpu", or like "cuda:1"', device)
        return int(match[2]) if match[2] else self._first_gpu() if match[1] else None


def _name_and_window(key: Any) -> tuple[Any, Any]:
    if not isinstance(key, tuple) or not key:
        return key, ...
    return key[0], key[1] if len(key) == 2 and isinstance(key[1], tuple) else key[1:]


def _kept_axes(names: list[str], box: Box) -> list[str]:
    return [name for name, is_kept in zip(reversed(names), reversed(box.kept), strict=False) if is_kept][::-1]


def _picked(cells: NDArray[Any], box: Box) -> Any:
    try:
        return cells[... if box.rest is None else box.rest]
    except (IndexError, TypeError, ValueError) as error:
        raise BadIndex(f"the window is no index of the shape {cells.shape}: {error}") from None


def _with_values(cells: NDArray[Any], box: Box, what: str, values: Any) -> NDArray[Any]:
    """Puts the values into the box's cells, as NumPy would if it cast nothing away."""
    old, mask, given = _picked(cells, box), mask_of(values), host_array(what, values)
    new, lost = converted(given if mask is None else np.where(mask, given.dtype.type(0), given), cells.dtype)
    if lost is not None:
        raise InputError(f"{what} have {lost}, which {cells.dtype} cannot hold")
    try:
        cells[... if box.rest is None else box.rest] = new if mask is None else np.where(mask, old, new)
    except (TypeError, ValueError):
        raise InputError(f"{what} have the shape {new.shape}, which does not fit {np.shape(old)}") from None
    return cells


def _target_of(out: Any) -> Any:
    """What the library can write into."""
    if type(out).__module__.startswith("jax"):
        raise ArgumentError("JAX's arrays cannot be changed: read with device='gpu', and take that by DLPack")
    if is_on_gpu(out):
        return capsule_of("`out`", out)
    array = host_array("`out`", out) if isinstance(out, np.ndarray) or hasattr(out, "detach") else None
    address = out.data_ptr() if hasattr(out, "data_ptr") else out.ctypes.data if array is not None else None
    if array is None or not array.flags.writeable or (array.size > 0 and array.ctypes.data != address):
        raise wrong("out", "an array that can be written, aligned and in the machine's byte order", out)
    return array
