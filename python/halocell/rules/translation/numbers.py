"""A number that only the kernel will know: its C++ expression, its Python type and the values that it can have."""

from __future__ import annotations

import enum
import math
import struct
from dataclasses import dataclass
from typing import Any

INT32 = (-(2**31), 2**31 - 1)
INT64 = (-(2**63), 2**63 - 1)
UINT64 = (0, 2**64 - 1)


class Kind(enum.IntEnum):
    """Two numbers are combined in the later kind. So Python's own float gives way to a float32, as in NumPy 2."""

    BOOL = enum.auto()
    INT = enum.auto()
    FLOAT = enum.auto()
    FLOAT32 = enum.auto()
    FLOAT64 = enum.auto()


Bounds = tuple[Any, Any]
"""The least and the greatest value. Those of a whole number are ints, or infinite."""

Facts = tuple[tuple[str, Bounds], ...]
"""Narrower bounds for some expressions."""


@dataclass(frozen=True, eq=False)
class Number:
    code: str
    kind: Kind
    low: Any
    high: Any
    ctype: str
    fits: str | None = None
    """Set where the bounds exceed 64 bits. `code` is then the lowest 64, and this says whether an int64_t holds it."""
    parts: tuple[str, Number, Number] | None = None
    """The sum, difference or product that such a wide number is."""
    facts: tuple[Facts, Facts] = ((), ())
    """What follows if it is false, and if it is true."""
    terms: Any = None
    """Set if it is a weighted sum of cells, to a `convolutions.Terms`."""

    @property
    def is_whole(self) -> bool:
        return self.kind <= Kind.INT

    def within(self, bounds: Bounds) -> bool:
        return bool(bounds[0] <= self.low and self.high <= bounds[1])

    def __bool__(self) -> bool:
        raise TypeError("a cell's value is not known before the run")


def ctype_for(kind: Kind, low: Any, high: Any) -> str:
    if kind != Kind.INT:
        return {Kind.BOOL: "bool", Kind.FLOAT32: "float"}.get(kind, "double")
    for name, bounds in (("int", INT32), ("int64_t", INT64)):
        if bounds[0] <= low and high <= bounds[1]:
            return name
    return "uint64_t"


def is_wide(low: Any, high: Any) -> bool:
    return not any(bounds[0] <= low and high <= bounds[1] for bounds in (INT64, UINT64))


def number(code: str, kind: Kind, low: Any = -math.inf, high: Any = math.inf) -> Number:
    if kind == Kind.BOOL:
        low, high = 0, 1
    return Number(code, kind, low, high, ctype_for(kind, low, high))


def plain(value: Any) -> Any:
    """NumPy's whole numbers become Python's, which do not wrap."""
    is_numpys = type(value).__module__ == "numpy" and getattr(value, "shape", None) == ()
    return value.item() if is_numpys and value.dtype.kind in "biu" else value


def kind_of(value: Any) -> Kind | None:
    if isinstance(value, Number):
        return value.kind
    if type(value).__module__ == "numpy" and getattr(value, "shape", None) == ():
        return {"float32": Kind.FLOAT32, "float64": Kind.FLOAT64}.get(value.dtype.name)
    for python_type, kind in ((bool, Kind.BOOL), (int, Kind.INT), (float, Kind.FLOAT)):
        if isinstance(value, python_type):
            return kind
    return None


def rounded(value: Any, kind: Kind) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0] if kind == Kind.FLOAT32 else value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def _real_text(value: float, kind: Kind) -> str:
    suffix = "F" if kind == Kind.FLOAT32 else ""
    if math.isfinite(value):
        return f"{value!r}{suffix}"
    infinity = f"std::exp(1000.0{suffix})"
    return f"({infinity} - {infinity})" if math.isnan(value) else infinity if value > 0 else f"-{infinity}"


def _whole_text(value: int, ctype: str) -> str:
    if ctype == "uint64_t":
        return f"{value % 2**64}UL"
    suffix = "L" if ctype == "int64_t" else ""
    return f"({value + 1}{suffix} - 1)" if value in (INT32[0], INT64[0]) else f"{value}{suffix}"


def lifted(value: Any, kind: Kind | None = None) -> Number:
    """A constant as a Number, of a later kind if one is given."""
    if isinstance(value, Number):
        return value
    kind = kind or kind_of(value)
    assert kind is not None
    value = int(value) if kind <= Kind.INT else rounded(value, kind)
    ctype = ctype_for(kind, value, value)
    if kind == Kind.BOOL:
        return Number("true" if value else "false", kind, value, value, ctype)
    text = _whole_text(value, ctype) if kind == Kind.INT else _real_text(value, kind)
    text = f"({text})" if text.startswith("-") else text
    if kind == Kind.INT:
        return Number(text, kind, value, value, ctype, "false" if is_wide(value, value) else None)
    return number(text, kind) if math.isnan(value) else number(text, kind, value, value)


def cast(value: Number, ctype: str) -> str:
    return value.code if value.ctype == ctype else f"{ctype}({value.code})"


def fit_of(value: Number) -> str:
    """Whether int64_t(value.code) is the number itself."""
    if value.fits is not None:
        return value.fits
    return "true" if value.within(INT64) else f"({value.code} <= {INT64[1]}UL)"


def all_of(*conditions: str) -> str:
    needed = [each for each in conditions if each != "true"]
    return f"({' && '.join(needed)})" if len(needed) > 1 else needed[0] if needed else "true"


def product_bounds(a: Number, b: Number) -> Bounds:
    corners = [x * y if x and y else 0 for x in (a.low, a.high) for y in (b.low, b.high)]
    return max(min(corners), 0) if a.code == b.code else min(corners), max(corners)
