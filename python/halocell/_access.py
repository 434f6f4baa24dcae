"""The part of a Simulation that gives its arrays and its blocks."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

from . import _core
from ._arrays import ArrayInfo, Declared, Windows
from ._indexing import Box, box_around


class ArrayAccess(Windows):
    _opened: tuple[_core.Arrays, Declared] | None = None

    def _held(self) -> AbstractContextManager[_core.Simulation]:
        raise NotImplementedError

    @contextlib.contextmanager
    def _arrays(self) -> Iterator[tuple[_core.Arrays, Declared]]:
        with self._held() as core:
            if self._opened is None:
                arrays = _core.Arrays(core)
                self._opened = arrays, Declared(arrays.of_rule())
            yield self._opened

    def _release_arrays(self) -> None:
        self._opened = None

    def _first_gpu(self) -> int:
        with self._arrays() as (arrays, _):
            return arrays.first_gpu() or 0

    def _of_kind(self, kind: str) -> dict[str, ArrayInfo]:
        with self._arrays() as (arrays, _):
            return Declared(arrays.of_rule()).of_kind(kind)  # A parameter may have changed a range.

    @property
    def fields(self) -> dict[str, ArrayInfo]:
        """What each cell holds, by name. A rule of states has the one field "state"."""
        return self._of_kind("field")

    @property
    def layers(self) -> dict[str, ArrayInfo]:
        """The maps that the rule reads, by name."""
        return self._of_kind("layer")

    @property
    def tables(self) -> dict[str, ArrayInfo]:
        """The rule's arrays of constants, by name."""
        return self._of_kind("table")

    def keys(self) -> list[str]:
        """The names of the fields, so that `dict(sim)` copies all the cells."""
        return list(self.fields)

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __contains__(self, name: object) -> bool:
        with self._arrays() as (_, declared):
            return declared.get(name) is not None

    def blocks(self) -> list[Block]:
        """The parts of the grid that this rank holds, one for each of its devices. No other rank takes part."""
        with self._arrays() as (arrays, _):
            return [Block(self, own) for own in arrays.own_blocks()]


class Block(Windows):
    """One device's part of the grid. It is read and written as a Simulation is, but by its own rank alone.

    >>> for block in sim.blocks():
    ...     block["u"] = 0.5 * block["u"]

    A window counts from the block's corner.

    Attributes:
        window: Where it lies: `block["u"]` is `sim["u"][block.window]`.
        shape: Without the elements of a field that is an array. Any replicas come first.
        gpu: The CUDA ordinal of its GPU, or None.
    """

    _is_own = True

    def __init__(self, simulation: ArrayAccess, own: _core.OwnBlock) -> None:
        self._simulation = simulation
        self.window = tuple(slice(first, first + side) for first, side in zip(own.corner, own.shape, strict=True))
        self.shape = tuple(own.shape)
        self.gpu = own.gpu

    def _arrays(self) -> AbstractContextManager[tuple[_core.Arrays, Declared]]:
        return self._simulation._arrays()

    def _first_gpu(self) -> int:
        return self.gpu or 0

    def _box(self, arrays: _core.Arrays, info: ArrayInfo, window: Any) -> Box:
        axes = len(arrays.shape(info.name)) - len(info.elements)
        slices = [*self.window[len(self.window) - axes :], *(slice(0, side) for side in info.elements)]
        box = box_around(window, [each.stop - each.start for each in slices])
        return box._replace(corner=[each.start + first for each, first in zip(slices, box.corner, strict=True)])

    def __repr__(self) -> str:
        window = ", ".join(f"{each.start}:{each.stop}" for each in self.window)
        return f"<Block [{window}] on {'the host' if self.gpu is None else f'GPU {self.gpu}'}>"
