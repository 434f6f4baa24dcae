"""Python's functions and methods on sequences, where the items may depend on the cells."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ..source import RuleError
from . import arithmetic, calls, expressions, integers, logic, loops, sequences, statements
from .flow import MAX_STEPS, Target
from .joins import is_same
from .machine import Machine
from .numbers import Kind, Number, kind_of, lifted
from .values import Function, Gap, Generator, Items, List, described
from .writer import Ended

FUNCTIONS: dict[str, Callable[..., Any]] = {}
"""By module and name. Each takes the machine first."""


def _stands_for(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        FUNCTIONS.update(dict.fromkeys((each if "." in each else f"builtins.{each}" for each in names), function))
        return function

    return register


def any_of(out: Machine, values: Any, test: Callable[[Any], logic.Truth]) -> Any:
    """Without jumps, unless it would show that Python stops at the first that holds."""
    undo, effects, before = out.mark(), out.effects, dict(out.state)
    try:
        found = loops.folded(out, values, False, lambda so_far, each: logic.either(out, so_far, test(each)))
        if out.effects == effects and all(
            isinstance(key, Generator) or is_same(out.state.get(key), value) for key, value in before.items()
        ):
            return found
    except (Ended, RuleError):
        if out.steps > MAX_STEPS:
            raise
    undo()

    def search(end: Target) -> bool:
        loops.each(out, values, lambda each: out.branch(test(each), lambda: out.leave(end, True)))
        return False

    return out.region(search)


@_stands_for("any")
def _any(out: Machine, values: Any, /) -> Any:
    return any_of(out, values, lambda each: logic.truth(out, each))


@_stands_for("all")
def _all(out: Machine, values: Any, /) -> Any:
    return arithmetic.negation(any_of(out, values, lambda each: arithmetic.negation(logic.truth(out, each))))


@_stands_for("sum")
def _sum(out: Machine, values: Any, /, start: Any = 0) -> Any:
    return loops.folded(out, values, start, lambda total, each: expressions.combined(out, "+", total, each))


@_stands_for("numpy.mean", "statistics.fmean")
def _mean(out: Machine, values: Any, /) -> Any:
    items = loops.listed(out, values)
    return arithmetic.binary(out, "/", _sum(out, items), sequences.length_of(out, items))


@_stands_for("math.prod")
def _product(out: Machine, values: Any, /, *, start: Any = 1) -> Any:
    return loops.folded(out, values, start, lambda total, each: expressions.combined(out, "*", total, each))


def _keyed(out: Machine, key: Any, value: Any) -> tuple[Any, Any]:
    value = out.bound(value)
    return (value if key is None else out.bound(calls.call(out, key, [value], {}))), value


def _extreme(
    choose: Callable[[Any, Any], Any], out: Machine, *values: Any, key: Any = None, default: Any = Gap.ABSENT
) -> Any:
    def better(best: Any, new: tuple[Any, Any]) -> Any:
        if best is Gap.ABSENT:
            return new
        if key is None and kind_of(best[0]) and kind_of(new[0]):
            return (out.bound(arithmetic.extreme(out, choose, best[0], new[0])),) * 2
        is_better = logic.ordered(out, "<", *((new[0], best[0]) if choose is min else (best[0], new[0])))
        return arithmetic.selected(out, is_better, new, best)

    def step(best: Any, each: Any) -> Any:
        new = _keyed(out, key, each)
        return out.cases(best, lambda option: better(option, new))

    def result(best: Any) -> Any:
        if best is Gap.ABSENT and default is Gap.ABSENT:
            out.raises(f"ValueError: {choose.__name__}() is given an empty sequence")
        return default if best is Gap.ABSENT else best[1]

    return out.cases(loops.folded(out, values[0] if len(values) == 1 else values, Gap.ABSENT, step), result)


_stands_for("min")(
    lambda out, *values, key=None, default=Gap.ABSENT: _extreme(min, out, *values, key=key, default=default)
)
_stands_for("max")(
    lambda out, *values, key=None, default=Gap.ABSENT: _extreme(max, out, *values, key=key, default=default)
)
_stands_for("numpy.sum")(lambda out, values, /: _sum(out, values))
_stands_for("len")(sequences.length_of)
_stands_for("list")(lambda out, values=(): loops.listed(out, values))
_stands_for("tuple")(lambda out, values=(): tuple(map(out.bound, loops.unpacked(out, values))))
_stands_for("bool")(logic.truth)


@_stands_for("sorted")
def _sorted(out: Machine, values: Any, /, *, key: Any = None, reverse: bool = False) -> List:
    """Each pass puts neighbours in order, so equal items keep theirs."""
    pairs = [_keyed(out, key, each) for each in loops.unpacked(out, values)]
    if not isinstance(reverse, int):
        out.refuse("reverse= must be the same in every cell")
    for end in range(1, len(pairs)):
        for k in range(end, 0, -1):
            out.steps += 10
            a, b = pairs[k - 1 : k + 1]
            swaps = out.bound(logic.ordered(out, "<", *((a[0], b[0]) if reverse else (b[0], a[0]))))
            if swaps is False:
                break
            if out.steps > MAX_STEPS:
                out.refuse("this is too long a list to sort")
            pairs[k - 1 : k + 1] = (arithmetic.selected(out, swaps, *each) for each in ((b, a), (a, b)))
    return sequences.new_list(out, (value for _, value in pairs))


@_stands_for("range")
def _range(out: Machine, first: Any, stop: Any = None, step: Any = 1, /) -> sequences.Range:
    start, stop = (0, first) if stop is None else (first, stop)
    if any((kind_of(each) or Kind.FLOAT) > Kind.INT for each in (start, stop)):
        out.refuse("range() takes whole numbers")
    if not isinstance(step, int) or step == 0:
        out.refuse("a range's step must be the same in every cell, and not 0")
    return sequences.Range(out.bound(start), out.bound(stop), step)


def _over(out: Machine, values: Any) -> Generator:
    return loops.generator(out, lambda take: loops.each(out, values, take))


_stands_for("reversed")(
    lambda out, values: _over(
        out,
        values[::-1] if isinstance(values, range) else sequences.new_list(out, sequences.items_of(out, values)[::-1]),
    )
)


@_stands_for("enumerate")
def _enumerate(out: Machine, values: Any, start: Any = 0) -> Generator:
    def run(take: loops.Visit) -> None:
        def step(count: Any, each: Any) -> Any:
            take((count, out.bound(each)))
            return arithmetic.binary(out, "+", count, 1)

        loops.folded(out, values, start, step)

    return loops.generator(out, run)


@_stands_for("zip")
def _zip(out: Machine, *columns: Any, strict: bool = False) -> Generator:
    def run(take: loops.Visit) -> None:
        before = [loops.unpacked(out, each) for each in columns]
        if strict and len(set(map(len, before))) > 1:
            out.raises("ValueError: zip() is given sequences of different lengths")
        for k in range(min(map(len, before), default=0)):
            # A turn may have changed a list.
            now = (
                out.state[each] if isinstance(each, List) else items
                for each, items in zip(columns, before, strict=True)
            )
            take(tuple(out.bound(items[k]) for items in now))

    return loops.generator(out, run)


@_stands_for("map")
def _map(out: Machine, function: Any, values: Any, /, *more: Any) -> Generator:
    rows = _zip(out, values, *more) if more else values
    return loops.generator(
        out, lambda take: loops.each(out, rows, lambda row: take(calls.call(out, function, row if more else [row], {})))
    )


@_stands_for("filter")
def _filter(out: Machine, function: Any, values: Any, /) -> Generator:
    def run(take: loops.Visit) -> None:
        def visit(each: Any) -> None:
            key, value = _keyed(out, function, each)
            out.branch(logic.truth(out, key), lambda: take(value))

        loops.each(out, values, visit)

    return loops.generator(out, run)


@_stands_for("next")
def _next(out: Machine, values: Any, default: Any = Gap.ABSENT, /) -> Any:
    if not isinstance(values, Generator):
        out.refuse(f"next() takes a generator that the rule has made, and not {described(values)}")

    def search(end: Target) -> Any:
        loops.each(out, values, lambda each: out.leave(end, each))
        return out.raises("StopIteration: next() finds nothing") if default is Gap.ABSENT else default

    return out.region(search)


@_stands_for("getattr")
def _getattr(out: Machine, owner: Any, name: Any, /) -> Any:
    return expressions.attribute(out, owner, name if isinstance(name, str) else out.refuse("a name is a string"))


@_stands_for("setattr")
def _setattr(out: Machine, owner: Any, name: Any, value: Any, /) -> None:
    statements.set_attribute(out, owner, name if isinstance(name, str) else out.refuse("a name is a string"), value)


def _index(out: Machine, values: Any, wanted: Any, /) -> Any:
    def search(end: Target) -> None:
        def visit(pair: Any) -> None:
            out.branch(logic.equal(out, pair[1], wanted), lambda: out.leave(end, pair[0]))

        loops.each(out, _enumerate(out, values), visit)
        out.raises("ValueError: a value is not in the sequence")

    return out.region(search)


def _extend(out: Machine, owner: List, values: Any, /) -> None:
    added = out.state[loops.listed(out, values)]
    out.state[owner] = Items((*out.state[owner], *added))


def _rearranged(name: str, out: Machine, owner: List, *arguments: Any) -> Any:
    items = list(sequences.fixed_items(out, owner))
    result = arithmetic.worked_out(out, getattr(items, name), *map(out.bound, arguments))
    out.state[owner] = Items(items)
    return result


def _sort(out: Machine, owner: List, *, key: Any = None, reverse: bool = False) -> None:
    ordered = _sorted(out, owner, key=key, reverse=reverse)
    out.state[owner] = out.state[ordered]


def _bit_count(out: Machine, value: Number) -> Any:
    size = out.bound(integers.exact(out, lifted(arithmetic.absolute(out, value))))
    bits = tuple(
        arithmetic.binary(out, "&", arithmetic.binary(out, ">>", size, k), 1) for k in range(size.high.bit_length())
    )
    return _sum(out, bits)


_READING: dict[str, Callable[..., Any]] = {
    "count": lambda out, values, wanted: loops.count_of(out, values, lambda each: logic.equal(out, each, wanted)),
    "index": _index,
    "copy": loops.listed,
}
_CHANGING: dict[str, Callable[..., Any]] = {
    "append": loops.append,
    "extend": _extend,
    "sort": _sort,
    **{name: functools.partial(_rearranged, name) for name in ("reverse", "pop", "insert", "clear")},
}


def method(out: Machine, owner: Any, name: str) -> Function | None:
    found: Callable[..., Any] | None = None
    if logic.is_sequence(owner) and name not in getattr(owner, "_fields", ()):
        found = _READING.get(name) or _CHANGING.get(name)
        if name in _CHANGING:
            sequences.own_list(out, owner, may_resize=name not in ("sort", "reverse"))
    elif isinstance(owner, Mapping) and name == "get":
        found = lambda out, table, key, default=None: sequences.looked_up(out, table, key, default)  # noqa: E731
    elif isinstance(owner, Number) and owner.is_whole and name == "bit_count":
        found = _bit_count
    return found and Function(name, functools.partial(found, out, owner), owner)
