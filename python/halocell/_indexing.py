"""Turns NumPy's indices into boxes, and finds assignments that would go to a copy."""

from __future__ import annotations

import dis
import functools
import operator
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .errors import InputError


class BadIndex(InputError, IndexError):
    """A window is no index of its array."""


class Box(NamedTuple):
    corner: list[int]
    shape: list[int]
    kept: list[bool]
    """For each axis, whether it is left after indexing."""
    rest: Any
    """What picks the window from the box, or None if it is all of it."""

    @property
    def kept_shape(self) -> tuple[int, ...]:
        return tuple(side for side, is_kept in zip(self.shape, self.kept, strict=True) if is_kept)


def box_around(window: Any, shape: list[int]) -> Box:
    """The box that holds `array[window]`. For an index that is not of integers and slices, that is the whole array."""
    items = list(window) if isinstance(window, tuple) else [window]
    if not all(item is ... or isinstance(item, slice) or _is_integer(item) for item in items):
        return Box([0] * len(shape), shape, [True] * len(shape), tuple(items))
    place = items.index(...) if ... in items else len(items)
    del items[place : place + 1]
    if ... in items or len(items) > len(shape):
        raise BadIndex(f"the index is too long for the shape {tuple(shape)}")
    items[place:place] = [slice(None)] * (len(shape) - len(items))
    try:
        picked = [range(side)[item] for item, side in zip(items, shape, strict=True)]
    except IndexError:
        raise BadIndex(f"an index lies outside the shape {tuple(shape)}") from None
    except (TypeError, ValueError) as error:
        raise BadIndex(str(error)) from None
    ranges = [each if isinstance(each, range) else range(each, each + 1) for each in picked]
    kept = [isinstance(each, range) for each in picked]
    steps = [each.step if len(each) > 1 else 1 for each in ranges]
    rest = tuple(slice(None, None, step) for step, is_kept in zip(steps, kept, strict=True) if is_kept)
    return Box(
        [min(each[0], each[-1]) if each else 0 for each in ranges],
        [abs(each[-1] - each[0]) + 1 if each else 0 for each in ranges],
        kept,
        rest if any(step != 1 for step in steps) else None,
    )


def _is_integer(item: Any) -> bool:
    try:
        operator.index(item)
    except TypeError:
        return False
    return not isinstance(item, bool) and getattr(item, "ndim", 0) == 0


def is_assigned_into(frame: FrameType) -> bool:
    """Whether the frame's present subscript is the `a[b]` of a statement like `a[b][c] = d`, or `a[b][c] += d`."""
    return frame.f_lasti // 2 in _starts_of_targets(frame.f_code)


@functools.lru_cache(maxsize=256)
def _starts_of_targets(code: CodeType) -> frozenset[int]:
    """The instructions whose text is the start, but not the whole, of a subscript that is assigned to."""
    ends: dict[tuple[Any, Any], tuple[Any, Any]] = {}
    for instruction in dis.get_instructions(code):
        place = instruction.positions
        if instruction.opname in ("STORE_SUBSCR", "STORE_SLICE") and place and place.col_offset is not None:
            ends[place.lineno, place.col_offset] = (place.end_lineno, place.end_col_offset)
    return frozenset(
        number
        for number, (line, end_line, column, end_column) in enumerate(code.co_positions())
        if (line, column) in ends and (end_line, end_column) < ends[line, column]
    )
