"""Truth, equality and order of any values."""

from __future__ import annotations

import enum
import operator
from dataclasses import replace
from typing import Any

from . import sequences
from .arithmetic import binary, compared, negation, worked_out
from .machine import Machine
from .numbers import Kind, Number, kind_of, number
from .values import Array, Cell, Either, List, Neighbour, described, is_array, is_constant

Truth = Number | bool


def both(out: Machine, a: Truth, b: Truth) -> Truth:
    if not isinstance(a, Number) or not isinstance(b, Number):
        return False if a is False or b is False else b if a is True else a
    result: Truth = out.brief(
        replace(number(f"({a.code} && {b.code})", Kind.BOOL), facts=((), (a.facts[1] + b.facts[1])[:8]))
    )
    return result


def either(out: Machine, a: Truth, b: Truth) -> Truth:
    if not isinstance(a, Number) or not isinstance(b, Number):
        return True if a is True or b is True else b if a is False else a
    result: Truth = out.brief(number(f"({a.code} || {b.code})", Kind.BOOL))
    return result


def with_facts(value: Any, first: Truth, is_and: bool) -> Any:
    """`value` is `first and ...`, which is true only if `first` is, or `first or ...`."""
    if not isinstance(value, Number) or not isinstance(first, Number) or value.kind != Kind.BOOL:
        return value
    return replace(value, facts=((), first.facts[1]) if is_and else (first.facts[0], ()))


def truth(out: Machine, value: Any) -> Truth:
    result: Truth
    if isinstance(value, Either):
        result = out.cases(value, lambda each: truth(out, each))
    elif isinstance(value, Number):
        result = value if value.kind == Kind.BOOL else negation(compared(out, "==", value, 0))
    elif isinstance(value, List | sequences.Range):
        result = truth(out, sequences.length_of(out, value))
    elif isinstance(value, Cell | Neighbour):
        out.refuse("a cell is always true: test one of its fields")
    else:
        result = worked_out(out, bool, value)
    return result


def is_sequence(value: Any) -> bool:
    return isinstance(value, List | Array | list | tuple) and not isinstance(value, Neighbour)


def _check_comparable(out: Machine, a: Any, b: Any) -> None:
    for each in (a, b):
        if isinstance(each, enum.Enum) and kind_of(each) is None:
            out.refuse(f"no number equals {each}: make its class an IntEnum")
        if isinstance(each, Cell | Neighbour):
            out.refuse("a cell cannot be compared: compare one of its fields")
        if is_array(each):
            out.refuse("a rule cannot compare whole arrays: take their items one by one")


def equal(out: Machine, a: Any, b: Any) -> Truth:
    result: Truth = False
    if isinstance(a, Either) or isinstance(b, Either):
        result = out.cases(a, lambda x: out.cases(b, lambda y: equal(out, x, y)))
    elif kind_of(a) and kind_of(b):
        result = compared(out, "==", a, b)
    elif is_constant(a) and is_constant(b):
        result = truth(out, worked_out(out, operator.eq, a, b))
    else:
        _check_comparable(out, a, b)
        if is_sequence(a) and is_sequence(b):
            if isinstance(a, Array) or isinstance(b, Array) or isinstance(a, tuple) == isinstance(b, tuple):
                first, second = sequences.fixed_items(out, a), sequences.fixed_items(out, b)
                result = len(first) == len(second)
                for pair in zip(first, second, strict=False):
                    result = both(out, result, equal(out, *pair))
        elif a is b:
            result = True
        elif not any(each is None or kind_of(each) or isinstance(each, str) for each in (a, b)):
            out.refuse(f"{described(a)} and {described(b)} cannot be compared")
    return result


def ordered(out: Machine, sign: str, a: Any, b: Any) -> Truth:
    """By < or <=."""
    result: Truth = False
    if isinstance(a, Either) or isinstance(b, Either):
        result = out.cases(a, lambda x: out.cases(b, lambda y: ordered(out, sign, x, y)))
    elif kind_of(a) and kind_of(b):
        result = compared(out, sign, a, b)
    elif is_constant(a) and is_constant(b):
        result = truth(out, worked_out(out, operator.lt if sign == "<" else operator.le, a, b))
    else:
        _check_comparable(out, a, b)
        if not (is_sequence(a) and is_sequence(b)):
            out.refuse(f"{described(a)} and {described(b)} have no order")
        first, second = sequences.fixed_items(out, a), sequences.fixed_items(out, b)
        result = compared(out, sign, len(first), len(second))
        for x, y in reversed(list(zip(first, second, strict=False))):
            result = either(out, ordered(out, "<", x, y), both(out, equal(out, x, y), result))
    return result


def identical(out: Machine, a: Any, b: Any) -> Truth:
    def of_options(x: Any, y: Any) -> Truth:
        if kind_of(x) == kind_of(y) == Kind.BOOL:
            return compared(out, "==", x, y)
        if (kind_of(x) and kind_of(y)) or (isinstance(x, tuple | Array) and isinstance(y, tuple | Array)):
            out.refuse("numbers and tuples are compared with ==, and not with `is`")
        return x is y

    result: Truth = out.cases(a, lambda x: out.cases(b, lambda y: of_options(x, y)))
    return result


def in_range(out: Machine, value: Any, span: range | sequences.Range) -> Truth:
    first, last = (
        ((span.start, value), (value, span.stop)) if span.step > 0 else ((value, span.start), (span.stop, value))
    )
    is_on_step = compared(out, "==", binary(out, "%", binary(out, "-", value, span.start), abs(span.step)), 0)
    return both(out, both(out, compared(out, "<=", *first), compared(out, "<", *last)), is_on_step)
