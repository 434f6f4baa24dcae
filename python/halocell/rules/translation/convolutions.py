"""Recognises a long weighted sum of a float32 field, which has a quicker kernel of its own."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from .numbers import Number, number

MIN_TERMS = 48
"""Of a box of radius 3, without its centre."""

Offset = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Terms:
    """weight * at(*offset).field, added to the terms before it."""

    field: str
    offset: Offset
    weight: float = 1.0
    before: Terms | None = None
    count: int = 1

    def weights(self) -> dict[Offset, float]:
        found: dict[Offset, float] = {}
        each: Terms | None = self
        while each is not None:
            found[each.offset] = found.get(each.offset, 0.0) + each.weight
            each = each.before
        return found


def _terms_of(sign: str, a: Number, b: Number) -> Terms | None:
    if sign != "-" and (a.terms.count if a.terms else 0) < (b.terms.count if b.terms else 0):
        a, b = b, a
    terms: Terms | None = a.terms
    if terms is None:
        return None
    if b.low == b.high and math.isfinite(b.low) and sign == "*" and terms.count == 1:
        return replace(terms, weight=terms.weight * b.low)
    if b.low == b.high == 0 and sign in "+-":
        return terms
    if sign not in "+-" or not b.terms or b.terms.count > 1 or b.terms.field != terms.field:
        return None
    return Terms(terms.field, b.terms.offset, b.terms.weight * (1 if sign == "+" else -1), terms, terms.count + 1)


def recognised(result: Number, sign: str, a: Number, b: Number, sums: list[Terms]) -> Number:
    """The `result` of `a sign b`. Once that is long, it is the convolution _sumN(), where N is its place in `sums`."""
    terms = _terms_of(sign, a, b)
    if terms is not None and terms.count >= MIN_TERMS:
        result = number(f"{result.ctype}(_sum{len(sums)}())", result.kind)
        sums.append(terms)
    return replace(result, terms=terms)
