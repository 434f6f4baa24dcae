"""Python's whole numbers in C++. Each result takes the narrowest type that holds all the values that it can have."""

from __future__ import annotations

import math
import operator
from dataclasses import replace
from typing import Any

from .numbers import (
    INT64,
    UINT64,
    Bounds,
    Kind,
    Number,
    all_of,
    cast,
    ctype_for,
    fit_of,
    is_wide,
    lifted,
    product_bounds,
)
from .writer import Writer

Whole = Number | int

_MAX_BITS = 256
_MAX_MODULUS = 2**31
_TOO_WIDE = "a whole number needs more than 64 bits: keep it smaller, as with & 0xFFFFFFFF"


def _whole(code: str, bounds: Bounds, ctype: str) -> Whole:
    """`code` has this `ctype`."""
    if bounds[0] == bounds[1]:
        return int(bounds[0])
    narrow = ctype_for(Kind.INT, *bounds)
    return Number(code if narrow == ctype else f"{narrow}({code})", Kind.INT, *bounds, narrow)


def _common_type(*all_bounds: Bounds) -> str:
    return ctype_for(Kind.INT, min(low for low, _ in all_bounds), max(high for _, high in all_bounds))


def signed(out: Writer, a: Number) -> Number:
    """It fits an int64_t, or the run ends."""
    if a.within(INT64):
        return a
    a = out.bound(a)
    out.raises_if(True if a.fits == "false" else f"!{fit_of(a)}", _TOO_WIDE)
    low, high = (min(max(end, INT64[0]), INT64[1]) for end in (a.low, a.high))
    return Number(cast(a, "int64_t"), Kind.INT, low, high, "int64_t")


def exact(out: Writer, a: Number) -> Number:
    return a if a.fits is None else signed(out, a)


def comparable(out: Writer, a: Number, b: Number) -> tuple[Number, Number, str]:
    a, b = exact(out, a), exact(out, b)
    if min(a.low, b.low) < 0:
        a, b = signed(out, a), signed(out, b)
    return a, b, _common_type((a.low, a.high), (b.low, b.high))


def _bitwise_bounds(sign: str, a: Number, b: Number) -> Bounds:
    if sign == "&" and max(a.low, b.low) >= 0:
        return 0, min(each.high for each in (a, b) if each.low >= 0)
    size = max(a.high, b.high, -a.low - 1, -b.low - 1)
    end = math.inf if size == math.inf else 1 << int(size).bit_length()
    return 0 if min(a.low, b.low) >= 0 else -end, end - 1


def _stays_in_64_bits(sign: str, a: Number, b: Number) -> str:
    x, y, most = cast(a, "int64_t"), cast(b, "int64_t"), f"{INT64[1]}L"
    if sign == "+":
        return f"({y} < 0 ? {x} >= -{most} - ({y} + 1) : {x} <= {most} - {y})"
    if sign == "-":
        return f"({y} < 0 ? {x} <= {most} + {y} : {x} >= -{most} + ({y} - 1))"
    if sign != "*":
        return "true"
    x, y = (f"({each} < 0 ? 0 - uint64_t({each}) : uint64_t({each}))" for each in (x, y))
    return f"(({x} | {y}) >> 31 == 0 || {x} <= {INT64[1]}UL / max({y}, 1UL))"


def combined(out: Writer, sign: str, a: Number, b: Number) -> Whole:
    """By + - * & | or ^, whose results' lowest bits follow from their operands'."""
    if a.kind == b.kind == Kind.BOOL and sign in "&|^":
        return Number(f"bool({a.code} {sign} {b.code})", Kind.BOOL, 0, 1, "bool")
    if sign in "+-":
        low, high = (a.low + b.low, a.high + b.high) if sign == "+" else (a.low - b.high, a.high - b.low)
    else:
        low, high = product_bounds(a, b) if sign == "*" else _bitwise_bounds(sign, a, b)
    if max(-low, high) > 2**_MAX_BITS:
        low, high = -math.inf if low < 0 else 0, math.inf if high > 0 else 0
    ctype = _common_type((low, high), (a.low, a.high), (b.low, b.high))
    if is_wide(low, high):
        a, b = out.bound(a), out.bound(b)
    code = f"({cast(a, ctype)} {sign} {cast(b, ctype)})"
    if not is_wide(low, high):
        return _whole(code, (low, high), ctype)
    fits = all_of(fit_of(a), fit_of(b), _stays_in_64_bits(sign, a, b))
    return Number(code, Kind.INT, low, high, ctype, fits, (sign, a, b) if sign in "+-*" else None)


def _chain(out: Writer, first: Whole, *steps: tuple[str, Whole]) -> Whole:
    for sign, operand in steps:
        first = out.brief(combined(out, sign, lifted(first), lifted(operand)))
    return first


def shifted(out: Writer, sign: str, a: Number, count: Number) -> Whole:
    count = out.bound(signed(out, count))
    out.raises_if(count.high < 0 or (count.low < 0 and f"({count.code} < 0)"), "ValueError: negative shift count")
    least, most = max(count.low, 0), count.high
    if sign == "<<" and least == most <= _MAX_BITS:
        return combined(out, "*", a, lifted(1 << least))
    by = count.code if count.low >= 0 else f"max({count.code}, 0)"
    if sign == "<<":
        bounds = (1 << min(least, _MAX_BITS), 1 << most if most <= _MAX_BITS else math.inf)
        ctype = ctype_for(Kind.INT, *bounds)
        code = f"({ctype}(1) << {by})" if most < 64 else f"({by} < 64 ? 1UL << {by} : 0UL)"
        factor = Number(code, Kind.INT, *bounds, ctype, f"({by} < 63)" if is_wide(*bounds) else None)
        return combined(out, "*", a, factor)
    a = exact(out, a)
    ctype = _common_type((a.low, a.high))
    top = 31 if ctype == "int" else 63
    code = f"({cast(a, ctype)} >> {by if most <= top else f'min({by}, {top})'})"
    if ctype == "uint64_t" and most > top:
        code = f"({by} < 64 ? {code} : 0UL)"
    corners = [end >> min(each, 64) for end in (a.low, a.high) for each in (least, most)]
    return _whole(code, (min(corners), max(corners)), ctype)


def _residue(out: Writer, a: Number, modulus: Number, known: dict[int, Whole]) -> Whole:
    """Of a wide number, from those of its parts."""
    if id(a) not in known:
        whole: Whole = a
        if a.low == a.high and modulus.low == modulus.high:
            return int(a.low % modulus.low)
        if a.parts is not None and len(known) < _MAX_BITS:
            known[id(a)] = 0
            sign, first, second = a.parts
            whole = _chain(out, _residue(out, first, modulus, known), (sign, _residue(out, second, modulus, known)))
        known[id(a)] = out.bound(divided(out, "%", exact(out, lifted(whole)), modulus))
    return known[id(a)]


def _divided_bounds(sign: str, a: Number, b: Number) -> Bounds:
    if sign == "%":
        high = max(b.high - 1, 0)
        return min(b.low + 1, 0), min(a.high, high) if a.low >= 0 and b.low >= 0 else high
    divisors = [each for each in (b.low, -1, 1, b.high) if each != 0 and b.low <= each <= b.high]
    corners = [end // each for end in (a.low, a.high) for each in divisors]
    return min(corners), max(corners)


def divided(out: Writer, sign: str, a: Number, b: Number) -> Whole:
    """By // or %, which round down where C++ rounds towards 0."""
    is_fixed = b.low == b.high
    if is_fixed and b.low > 0 and b.low & (b.low - 1) == 0 and not (sign == "%" and a.within((0, b.low - 1))):
        if sign == "%":
            return combined(out, "&", a, lifted(b.low - 1))
        return shifted(out, ">>", a, lifted(b.low.bit_length() - 1))
    b = out.bound(exact(out, b))
    if b.low <= 0 <= b.high:
        out.raises_if(is_fixed or f"({b.code} == 0)", "ZeroDivisionError: a whole number is divided by 0")
    if sign == "%" and a.fits is not None and b.within((1, _MAX_MODULUS)) and (a.parts or a.low == a.high):
        return _residue(out, a, b, {})
    a, b, ctype = comparable(out, a, b)
    if sign == "%" and a.within((0, b.low - 1)):
        return replace(a, code=cast(a, ctype), kind=Kind.INT, ctype=ctype, facts=((), ()))
    if a.low == INT64[0] and b.low <= -1 <= b.high:
        out.raises_if(f"({a.code} == {lifted(INT64[0]).code} && {b.code} == -1)", _TOO_WIDE)
        a = replace(a, code=f"({b.code} == -1 ? max({a.code}, -{INT64[1]}L) : {a.code})")
    bounds = _divided_bounds(sign, a, b)
    bounds = (bounds[0], min(bounds[1], (UINT64 if ctype == "uint64_t" else INT64)[1]))
    plain_sign = "/" if sign == "//" else "%"
    if a.low >= 0 and b.low >= 0:
        return _whole(f"({cast(a, ctype)} {plain_sign} {cast(b, ctype)})", bounds, ctype)
    if is_fixed and b.low > 0 and a.high - a.low + b.low <= INT64[1]:
        turns = -(a.low // b.low)
        raised = divided(out, sign, lifted(_chain(out, a, ("+", turns * b.low))), b)
        return raised if sign == "%" else _chain(out, raised, ("-", turns))
    if ctype == "int" and a.low == -(2**31):
        ctype = "int64_t"
    x, y = out.held(cast(a, ctype), ctype), cast(b, ctype)
    rest = out.held(f"({x} % {y})", ctype)
    is_behind = f"({rest} != 0 && ({rest} < 0) != ({y} < 0))"
    return _whole(
        f"({is_behind} ? {rest} + {y} : {rest})" if sign == "%" else f"({x} / {y} - {is_behind})", bounds, ctype
    )


def power(out: Writer, base: Number, exponent: Number) -> Whole:
    """The exponent is not negative."""
    if base.low == base.high == 2:
        return shifted(out, "<<", lifted(1), exponent)
    exponent = out.bound(exact(out, exponent))
    if base.low == base.high == -1:
        return _chain(out, exponent, ("&", 1), ("*", -2), ("+", 1))
    result: Whole = 1
    square: Whole = out.bound(base)
    for bit in range(int(exponent.high).bit_length()):
        square = out.bound(_chain(out, square, ("*", square))) if bit > 0 else square
        if exponent.low != exponent.high:
            is_set = _chain(out, shifted(out, ">>", exponent, lifted(bit)), ("&", 1))
            result = _chain(out, square, ("-", 1), ("*", is_set), ("+", 1), ("*", result))
        elif exponent.low >> bit & 1:
            result = _chain(out, square, ("*", result)) if isinstance(result, Number) else square
    return result


_CERTAIN: dict[str, Any] = {"<": operator.lt, "<=": operator.le}


def compared(out: Writer, sign: str, a: Number, b: Number) -> Number | bool:
    """By < <= or ==."""
    if sign == "==":
        if a.high < b.low or b.high < a.low or a.low == a.high == b.low == b.high:
            return bool(a.low == b.high and a.high == b.low)
    elif _CERTAIN[sign](a.high, b.low) or not _CERTAIN[sign](a.low, b.high):
        return bool(_CERTAIN[sign](a.high, b.low))
    for first, second, is_less in ((a, b, True), (b, a, False)):
        if first.low < 0 and first.fits is None and second.fits is None and not second.within(INT64):
            # No C++ type holds both.
            x = out.bound(first)
            rest = f"{cast(a, 'uint64_t')} {sign} {cast(b, 'uint64_t')}"
            return Number(f"({x.code} < 0 ? {lifted(is_less and sign != '==').code} : {rest})", Kind.BOOL, 0, 1, "bool")
    a, b, ctype = comparable(out, a, b)
    if sign == "==":
        both = (max(a.low, b.low), min(a.high, b.high))
        unequal = tuple(
            (x.code, (x.low + (x.low == y.low), x.high - (x.high == y.low)))
            for x, y in ((a, b), (b, a))
            if y.low == y.high
        )
        facts = (unequal, ((a.code, both), (b.code, both)))
    else:
        gap = 1 if sign == "<" else 0
        facts = (
            ((a.code, (b.low + 1 - gap, a.high)), (b.code, (b.low, a.high - 1 + gap))),
            ((a.code, (a.low, b.high - gap)), (b.code, (a.low + gap, b.high))),
        )
    return Number(f"({cast(a, ctype)} {sign} {cast(b, ctype)})", Kind.BOOL, 0, 1, "bool", facts=facts)
