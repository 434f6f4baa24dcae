"""Goes through any iterable: written out turn by turn if that is short, and else as a C++ loop."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..source import RuleError
from . import integers, sequences
from .arithmetic import binary, compared, negation, worked_out
from .flow import MAX_STEPS, Target
from .garbage import tidily
from .machine import Machine
from .numbers import Kind, Number, cast, lifted, number
from .values import Either, Generator, List, Owner, is_constant

Visit = Callable[[Any], None]

_MAX_PLAIN_TURNS = 33
_MAX_UNROLLED = 256
_MAX_CONVOLVED = 33 * 33
"""Only a sum that is written out can be recognised as a convolution."""


def first_that_works(
    out: Machine, first: Callable[[], None], second: Callable[[], None], blames_first: bool = False
) -> None:
    undo = out.mark()
    try:
        return first()
    except RuleError as error:
        if out.steps > MAX_STEPS:
            raise
        refusal = error
    undo()
    try:
        return second()
    except RuleError as error:
        raise (refusal if blames_first else error) from None


def _counted(out: Machine, span: sequences.Range, visit: Visit) -> None:
    start, stop = (out.bound(integers.signed(out, lifted(each))) for each in (span.start, span.stop))
    low, high = (start.low, stop.high - 1) if span.step > 0 else (stop.low + 1, start.high)
    if low > high:
        return
    ends = [low - abs(span.step), high + abs(span.step), start.low, start.high]
    counter = number("", Kind.INT, max(min(ends), -(2**63)), min(max(ends), 2**63 - 1))
    counter = replace(counter, code=out.variable(counter.ctype))
    out.assign(counter.code, cast(start, counter.ctype))

    def turn(end: Target) -> None:
        goes_on = compared(out, "<", *((counter, stop) if span.step > 0 else (stop, counter)))
        out.branch(negation(goes_on), lambda: out.leave(end))
        value = out.variable(counter.ctype)
        out.assign(value, counter.code)
        out.assign(counter.code, f"{value} + {lifted(span.step).code}")
        tidily(out, lambda: visit(Number(value, Kind.INT, low, high, counter.ctype)))

    def written_out(end: Target) -> None:
        for k in range(most_turns):
            value = out.bound(binary(out, "+", start, k * span.step))
            out.branch(
                compared(out, "<=", *((stop, value) if span.step > 0 else (value, stop))), lambda: out.leave(end)
            )
            tidily(out, functools.partial(visit, value))

    most_turns = (high - low) // abs(span.step) + 1
    if most_turns > _MAX_PLAIN_TURNS or is_constant((span.start, span.stop)):
        return out.loop(turn, most_turns)
    return first_that_works(out, lambda: out.loop(turn, most_turns), lambda: out.region(written_out))


def _written_out(out: Machine, value: Any, visit: Visit) -> None:
    items, outer = sequences.items_of(out, value), out.unrolled
    out.unrolled *= max(len(items), 1)
    try:
        for k in range(len(items)):
            if isinstance(value, List) and len(out.state[value]) != len(items):
                out.refuse("a list cannot grow or shrink while a loop goes through it")
            item = out.state[value][k] if isinstance(value, List) else items[k]
            tidily(out, functools.partial(sequences.if_present, out, item, visit))
    finally:
        out.unrolled = outer


def each(out: Machine, value: Any, visit: Visit) -> None:
    if isinstance(value, Either):
        out.cases(value, lambda option: each(out, option, visit))
    elif isinstance(value, Generator):
        if out.state.get(value) is not False:
            out.refuse("a generator is empty after its first use: make it a list")
        out.state[value] = True
        value.run(visit)
    elif isinstance(value, sequences.Range):
        _counted(out, value, visit)
    elif not (is_constant(value) and hasattr(value, "__len__") and hasattr(value, "__getitem__")) or isinstance(
        value, dict
    ):
        _written_out(out, value, visit)
    else:
        count = worked_out(out, len, value)
        in_all = _MAX_UNROLLED if out.sums is None else _MAX_CONVOLVED
        most = _MAX_PLAIN_TURNS if isinstance(value, range) else in_all

        def rolled() -> None:
            if isinstance(value, range):
                return _counted(out, sequences.Range(value.start, value.stop, value.step), visit)
            table = sequences.as_table(out, value) or out.refuse("this sequence is too long")
            return _counted(out, sequences.Range(0, count, 1), lambda k: visit(sequences.item(out, table, k)))

        if count <= 1 or (count <= most and count * out.unrolled <= in_all):
            _written_out(out, value, visit)
        elif count > sequences.MAX_ITEMS:
            rolled()
        else:
            first_that_works(out, rolled, lambda: _written_out(out, value, visit))


def generator(out: Machine, run: Callable[[Visit], None]) -> Generator:
    made = Generator(run)
    out.state[made] = False
    return made


def folded(out: Machine, value: Any, first: Any, step: Callable[[Any, Any], Any]) -> Any:
    """step(... step(step(first, item 0), item 1) ...)"""
    key = Owner()
    out.state[key] = out.bound(first)

    def visit(item: Any) -> None:
        result = out.bound(step(out.state[key], item))
        out.state[key] = result

    each(out, value, visit)
    return out.state.pop(key)


def listed(out: Machine, value: Any) -> List:
    if not isinstance(value, Generator | Either | sequences.Range):
        return sequences.new_list(out, sequences.items_of(out, value))
    made = sequences.new_list(out, ())
    each(out, value, lambda item: append(out, made, item))
    return made


def append(out: Machine, to: List, item: Any) -> None:
    item = out.bound(item)
    out.steps += len(out.state[to]) // 256
    out.state[to] = type(out.state[to])((*out.state[to], item))


def unpacked(out: Machine, value: Any) -> tuple[Any, ...]:
    return sequences.fixed_items(out, listed(out, value) if isinstance(value, Generator | Either) else value)


def count_of(out: Machine, value: Any, test: Callable[[Any], Any]) -> Any:
    return folded(out, value, 0, lambda count, item: binary(out, "+", count, test(item)))
