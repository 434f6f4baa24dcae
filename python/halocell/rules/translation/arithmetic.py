"""Python's operators on any two numbers, known or not."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from . import convolutions, integers, reals
from .flow import Flow
from .joins import shared_kind
from .numbers import Kind, Number, cast, kind_of, lifted, number, plain
from .values import described

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "@": operator.matmul,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
}
_MAX_CONSTANT_BITS = 1 << 16


def worked_out(out: Flow, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """By Python itself, on constants."""
    try:
        return plain(function(*arguments, **keywords))
    except (ArithmeticError, LookupError, ValueError) as error:
        out.raises(f"{type(error).__name__}: {error}")
    except (TypeError, AttributeError, MemoryError) as error:
        out.refuse(f"{type(error).__name__}: {error}")


def _of_wholes(out: Flow, sign: str, a: Number, b: Number) -> Any:
    if sign in ("<<", ">>"):
        return integers.shifted(out, sign, a, b)
    if sign in ("//", "%"):
        return integers.divided(out, sign, a, b)
    return integers.power(out, a, b) if sign == "**" else integers.combined(out, sign, a, b)


def binary(out: Flow, sign: str, a: Any, b: Any) -> Any:
    first, second = kind_of(a), kind_of(b)
    if not isinstance(a, Number) and not isinstance(b, Number):
        if sign in ("**", "<<") and first == second == Kind.INT and b > _MAX_CONSTANT_BITS and abs(a) > (sign == "**"):
            out.refuse("this whole number is too large")
        return worked_out(out, OPERATORS[sign], a, b)
    if first is None or second is None or sign == "@" or (max(first, second) > Kind.INT and sign in "& | ^ << >>"):
        out.refuse(f"{sign} cannot be applied to {described(a)} and {described(b)}")
    kind = max(first, second)
    if kind <= Kind.INT and sign != "/" and not (sign == "**" and lifted(b).low < 0):
        return out.brief(_of_wholes(out, sign, lifted(a), lifted(b)))
    a, b = (
        replace(reals.real(out, each, max(kind, Kind.FLOAT)), terms=getattr(each, "terms", None)) for each in (a, b)
    )
    if sign in ("//", "%", "**"):
        return out.brief(reals.power(out, a, b) if sign == "**" else reals.divided(out, sign, a, b))
    result = reals.combined(out, sign, a, b)
    return out.brief(result if out.sums is None else convolutions.recognised(result, sign, a, b, out.sums))


def compared(out: Flow, sign: str, a: Any, b: Any) -> Number | bool:
    """Two numbers, by < <= or ==."""
    if not isinstance(a, Number) and not isinstance(b, Number):
        return bool(OPERATORS[sign](a, b))
    kind = max(lifted(a).kind, lifted(b).kind)
    if kind <= Kind.INT:
        return integers.compared(out, sign, lifted(a), lifted(b))
    return number(f"({reals.real(out, a, kind).code} {sign} {reals.real(out, b, kind).code})", Kind.BOOL)


def negation(truth: Number | bool) -> Number | bool:
    if not isinstance(truth, Number):
        return not truth
    return replace(number(f"!{truth.code}", Kind.BOOL), facts=(truth.facts[1], truth.facts[0]))


def selected(out: Flow, condition: Number | bool, a: Any, b: Any) -> Any:
    """`a if condition else b`, of two values that are there already."""
    if not isinstance(condition, Number):
        return a if condition else b
    if kind_of(a) is None or kind_of(b) is None or lifted(a).fits or lifted(b).fits:
        return out.branch(condition, lambda: a, lambda: b)
    kind = shared_kind([a, b])
    a, b = (lifted(each) if kind <= Kind.INT else reals.real(out, each, kind) for each in (a, b))
    result = number("", kind, min(a.low, b.low), max(a.high, b.high))
    if result.ctype == "uint64_t" and result.low < 0:
        return out.branch(condition, lambda: a, lambda: b)
    return out.brief(replace(result, code=f"({condition.code} ? {cast(a, result.ctype)} : {cast(b, result.ctype)})"))


def extreme(out: Flow, choose: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """`choose` is min or max. The first of two numbers stays unless the second is beyond it."""
    a, b = out.bound(a), out.bound(b)
    result = selected(out, compared(out, "<", *((b, a) if choose is min else (a, b))), b, a)
    if not isinstance(result, Number) or result.fits:
        return result
    a, b = (lifted(each) if result.is_whole else reals.real(out, each, result.kind) for each in (a, b))
    return replace(result, low=choose(a.low, b.low), high=choose(a.high, b.high))


def negative(out: Flow, a: Any) -> Any:
    if not isinstance(a, Number):
        return worked_out(out, operator.neg, a)
    return binary(out, "-", 0, a) if a.is_whole else number(f"(-{a.code})", a.kind, -a.high, -a.low)


def absolute(out: Flow, a: Number) -> Any:
    low, high = max(a.low, -a.high, 0), max(-a.low, a.high)
    if not a.is_whole:
        return number(f"std::fabs({a.code})", a.kind, low, high)
    a = out.bound(a)
    result = selected(out, compared(out, "<", a, 0), negative(out, a), binary(out, "+", a, 0))
    return replace(result, low=low, high=high) if isinstance(result, Number) and not result.fits else result
