"""Where paths meet, values that differ get C++ variables, which each path fills."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from . import reals
from .numbers import Kind, Number, cast, ctype_for, fit_of, is_wide, kind_of, lifted
from .values import Array, Either, Gap, Items, Symbolic, is_constant, rebuilt
from .writer import Writer


def shared_kind(values: Sequence[Any]) -> Kind:
    """A float32 takes in constants, but not a double that is worked out."""
    kinds = [lifted(each).kind for each in values]
    has_double = any(isinstance(each, Number) and each.kind == Kind.FLOAT for each in values)
    return Kind.FLOAT if max(kinds) == Kind.FLOAT32 and has_double else max(kinds)


def _shape(value: Any) -> Hashable:
    """Values of one shape can share variables."""
    if kind_of(value) is not None:
        return Number
    if isinstance(value, Array):
        return value.code, len(value.indices)
    if isinstance(value, tuple):
        return type(value), 0 if isinstance(value, Items) else len(value)
    return (value,) if isinstance(value, str | range) else id(value)


def _options(value: Any) -> tuple[Any, ...]:
    return value.options if isinstance(value, Either) else (value,)


def _parts(value: Any) -> tuple[Any, ...]:
    return value.indices if isinstance(value, Array) else value if isinstance(value, tuple) else ()


def is_same(a: Any, b: Any) -> bool:
    if isinstance(a, Number) and isinstance(b, Number):
        return (a.code, a.kind, a.fits) == (b.code, b.kind, b.fits)
    return a is b or (type(a) is type(b) and kind_of(a) is not None and repr(a) == repr(b))


class Join:
    """At a loop's head, the first value is the one that the loop starts with."""

    def __init__(self, out: Writer, is_loop: bool = False) -> None:
        self.out = out
        self.is_loop = is_loop
        self.widens = False
        """Whether a bound that still moves goes straight to infinity."""
        self._own: set[str] = set()

    def _variable(self, kind: Kind, low: Any, high: Any) -> Number:
        ctype = ctype_for(kind, low, high)
        name = self.out.variable(ctype)
        self._own.add(name)
        return Number(
            name, kind, low, high, ctype, self.out.variable("bool") if kind == Kind.INT and is_wide(low, high) else None
        )

    def _numbers(self, values: Sequence[Any], is_copied: bool) -> Any:
        first = values[0]
        is_kept = all(is_same(first, each) for each in values)
        if is_kept and not isinstance(first, Number):
            return first
        kind, numbers = shared_kind(values), [lifted(each) for each in values]
        low, high = min(each.low for each in numbers), max(each.high for each in numbers)
        if is_kept and not is_copied:
            return replace(first, low=low, high=high, facts=((), ()))
        if kind > Kind.INT:
            ends = [reals.real(self.out, end, kind).low for end in (low, high)]
            low, high = min(ends[0], numbers[0].low), max(ends[1], numbers[0].high)
        if self.widens and kind != Kind.BOOL:
            low = low if low == numbers[0].low else 0 if low >= 0 else -math.inf
            high = high if high == numbers[0].high else math.inf
        return self._variable(kind, low, high)

    def _alike(self, values: Sequence[Any], is_copied: bool) -> Any:
        first = values[0]
        if kind_of(first) is not None:
            return self._numbers(values, is_copied)
        if not isinstance(first, Array | tuple):
            return first
        parts = [self.of(column, is_copied) for column in zip_longest(*map(_parts, values), fillvalue=Gap.ABSENT)]
        return replace(first, indices=tuple(parts)) if isinstance(first, Array) else rebuilt(first, parts)

    def of(self, values: Sequence[Any], is_copied: bool = False) -> Any:
        if not is_copied and all(each is values[0] for each in values):
            return values[0]
        groups: dict[Hashable, list[Any]] = {}
        for option in (option for value in values for option in _options(value)):
            groups.setdefault(_shape(option), []).append(option)
        if len(groups) == 1:
            return self._alike(next(iter(groups.values())), is_copied)
        if self.is_loop and any(
            each is Gap.LOST
            or (isinstance(each, Symbolic | dict) and not isinstance(each, Array | tuple) and not is_constant(each))
            for each, *_ in groups.values()
        ):
            return Gap.LOST
        # A loop's next turn overwrites the variables of this one.
        options = tuple(self._alike(group, self.is_loop) for group in groups.values())
        return Either(self._variable(Kind.INT, 0, len(options) - 1), options)

    def outline(self, value: Any, with_bounds: bool) -> Hashable:
        """Equal for two joined values if they can hold the same."""
        if isinstance(value, Number):
            return value.code in self._own, value.kind, with_bounds and (value.low, value.high)
        parts = value.options if isinstance(value, Either) else _parts(value)
        shape = (
            value.tag.code in self._own
            if isinstance(value, Either)
            else repr(value)
            if kind_of(value)
            else _shape(value)
        )
        return shape, tuple(self.outline(each, with_bounds) for each in parts)

    def copies(self, joined: Any, value: Any) -> list[tuple[str, str]]:
        """Each variable of `joined`, with its expression on the path that has `value`."""
        if joined is value or joined is Gap.LOST:
            return []
        if isinstance(joined, Either):
            places = {_shape(option): k for k, option in enumerate(joined.options)}
            tags = [places[_shape(option)] for option in _options(value)]
            tag = "".join(f"{value.tag.code} == {k} ? {each} : " for k, each in enumerate(tags[:-1])) + str(tags[-1])
            pairs = zip((joined.options[k] for k in tags), _options(value), strict=True)
            return [(joined.tag.code, tag), *(copy for pair in pairs for copy in self.copies(*pair))]
        if not isinstance(joined, Number):
            columns = zip_longest(_parts(joined), _parts(value), fillvalue=Gap.ABSENT)
            return [copy for pair in columns for copy in self.copies(*pair)]
        if joined.code not in self._own:
            return []
        source = lifted(value) if joined.is_whole else reals.real(self.out, value, joined.kind)
        return [(joined.code, cast(source, joined.ctype)), *([(joined.fits, fit_of(source))] if joined.fits else [])]
