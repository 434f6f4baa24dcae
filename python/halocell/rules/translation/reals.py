"""Python's and NumPy's floats in C++."""

from __future__ import annotations

import math
from typing import Any

from . import integers
from .numbers import INT64, Bounds, Kind, Number, cast, ctype_for, is_wide, lifted, number, product_bounds, rounded
from .writer import Writer

_MAX_MULTIPLIED_POWER = 16


def _real(code: str, kind: Kind, bounds: Bounds) -> Number:
    """Rounding keeps the order of numbers, so bounds that are rounded as the result is still hold."""
    is_known = not any(math.isnan(rounded(end, kind)) for end in bounds)
    return number(code, kind, *(rounded(end, kind) for end in bounds)) if is_known else number(code, kind)


def real(out: Writer, value: Any, kind: Kind) -> Number:
    if not isinstance(value, Number):
        return lifted(value, kind)
    if value.kind == kind:
        return value
    value = integers.exact(out, value)
    return _real(cast(value, ctype_for(kind, 0, 0)), kind, (value.low, value.high))


def _check_divisor(out: Writer, b: Number) -> None:
    """A float32 gives an infinity instead, as in NumPy."""
    if b.kind != Kind.FLOAT32 and b.low <= 0 <= b.high:
        out.raises_if(b.low == b.high or f"({b.code} == 0)", "ZeroDivisionError: a number is divided by 0")


def combined(out: Writer, sign: str, a: Number, b: Number) -> Number:
    """By + - * or /, of two of one kind."""
    bounds: Bounds = (-math.inf, math.inf)
    if sign in "+-":
        bounds = (a.low + b.low, a.high + b.high) if sign == "+" else (a.low - b.high, a.high - b.low)
    elif sign == "*":
        bounds = product_bounds(a, b)
    else:
        _check_divisor(out, b)
        corners = [x / y for x in (a.low, a.high) for y in (b.low, b.high)] if b.low > 0 or b.high < 0 else [math.nan]
        if not any(map(math.isnan, corners)):
            bounds = (min(corners), max(corners))
        elif a.low >= 0 and b.low >= 0 and (b.low > 0 or b.kind != Kind.FLOAT32):
            bounds = (0, math.inf)
    return _real(f"({a.code} {sign} {b.code})", a.kind, bounds)


def divided(out: Writer, sign: str, a: Number, b: Number) -> Number:
    """By // or %. The remainder has the divisor's sign."""
    _check_divisor(out, b)
    x, y = out.held(a.code, a.ctype), out.held(b.code, b.ctype)
    rest = out.held(f"std::fmod({x}, {y})", a.ctype)
    is_behind = f"({rest} != 0 && ({rest} < 0) != ({y} < 0))"
    if sign == "%":
        code = f"({is_behind} ? {rest} + {y} : std::copysign({rest}, {y}))"
        return _real(code, a.kind, (min(b.low, 0), max(b.high, 0)))
    quotient = out.held(f"(({x} - {rest}) / {y} - {a.ctype}({is_behind}))", a.ctype)
    whole = out.held(f"std::floor({quotient})", a.ctype)
    return number(f"({whole} + {a.ctype}({quotient} - {whole} > 0.5F))", a.kind)


def power(out: Writer, a: Number, b: Number) -> Number:
    """A small whole power is a product, which unlike pow() has the same bits on every device."""
    a = out.bound(a)
    if b.low == b.high and abs(b.low) <= _MAX_MULTIPLIED_POWER and b.low % 1 == 0:
        count, one = int(abs(b.low)), lifted(1, a.kind)
        result = a if count else one
        for bit in f"{count:b}"[1:]:
            result = out.bound(combined(out, "*", result, result))
            result = out.bound(combined(out, "*", result, a)) if bit == "1" else result
        return combined(out, "/", one, result) if b.low < 0 else result
    b = out.bound(b)
    if a.kind == Kind.FLOAT and a.low < 0:
        is_complex = f"({a.code} < 0 && {b.code} != std::floor({b.code}))"
        out.raises_if(is_complex, "a negative number to a fractional power is a complex number")
    if a.kind == Kind.FLOAT and a.low <= 0 <= a.high and b.low < 0:
        out.raises_if(f"({a.code} == 0 && {b.code} < 0)", "ZeroDivisionError: 0 is raised to a negative power")
    return number(f"std::pow({a.code}, {b.code})", a.kind, 0 if a.low >= 0 else -math.inf)


def nearest(out: Writer, a: Number) -> Number:
    """A half goes to the even neighbour."""
    x = out.held(a.code, a.ctype)
    away = out.held(f"std::round({x})", a.ctype)
    code = f"(std::fabs({x} - {away}) == 0.5F ? 2 * std::round({x} / 2) : {away})"
    return _real(code, a.kind, tuple(end if math.isinf(end) else round(end) for end in (a.low, a.high)))


def truncated(out: Writer, a: Number) -> Number | int:
    a = out.bound(a)
    low, high = (end if math.isinf(end) else int(end) for end in (a.low, a.high))
    if low == high and math.isfinite(low):
        return int(low)
    if not a.within(INT64):
        is_small = f"(std::fabs({a.code}) < {lifted(2.0**63, a.kind).code})"
        out.raises_if(f"!{is_small}", "a NaN, an infinity or a number beyond 64 bits is made an int")
        low, high = (min(max(end, -INT64[1]), INT64[1]) for end in (low, high))
        return Number(f"({is_small} ? int64_t({a.code}) : 0L)", Kind.INT, low, high, "int64_t")
    assert not is_wide(low, high)
    return number(f"{ctype_for(Kind.INT, low, high)}({a.code})", Kind.INT, low, high)
