"""What a rule's keywords declare."""

from __future__ import annotations

import math
import operator
import re
import types
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .source import RuleError


@dataclass(frozen=True)
class ValueType:
    name: str
    ctype: str
    low: Any = -math.inf
    high: Any = math.inf

    @property
    def is_real(self) -> bool:
        return self.name.startswith("float")


_TYPES = {
    each.name: each
    for each in (
        ValueType("bool", "bool", 0, 1),
        *(ValueType(f"int{bits}", f"int{bits}_t", -(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)),
        *(ValueType(f"uint{bits}", f"uint{bits}_t", 0, 2**bits - 1) for bits in (8, 16, 32, 64)),
        ValueType("float32", "float"),
        ValueType("float64", "double"),
    )
}
_OTHER_NAMES = {"int": "int64", "float": "float64", "double": "float64", "bool_": "bool"}


def _value_type(given: Any) -> ValueType:
    name = getattr(given, "__name__", str(given))
    found = _TYPES.get(_OTHER_NAMES.get(name, name))
    if found is None:
        raise RuleError(f"{name!r:.40} is no type of a cell's. Those are: {', '.join(_TYPES)}")
    return found


def whole(value: Any, what: str, low: Any, high: Any) -> int:
    if not hasattr(value, "__index__") or getattr(value, "ndim", 0) != 0 or not low <= operator.index(value) <= high:
        raise RuleError(f"{what} must be a whole number from {low} to {high}, not {value!r:.40}")
    return operator.index(value)


def _number(value: Any, kind: ValueType, what: str) -> int | float:
    if not kind.is_real:
        return whole(value.item() if getattr(value, "shape", None) == () else value, what, kind.low, kind.high)
    if not hasattr(value, "__float__") or getattr(value, "ndim", 0) != 0 or not abs(value) < 2**1024:
        raise RuleError(f"{what} must be a finite number, not {value!r:.40}")
    return float(value)


def flattened(values: Any) -> tuple[tuple[int, ...], list[Any]] | None:
    """The shape and the items of an array, or of nested sequences. None if they are ragged."""
    values = values.tolist() if hasattr(values, "tolist") else values
    if type(values) not in (list, tuple, range, bytes):
        return (), [values]
    rows = [flattened(each) for each in values]
    if not rows or any(row is None or rows[0] is None or row[0] != rows[0][0] for row in rows):
        return None
    return (len(rows), *(rows[0] or [()])[0]), [item for row in rows if row for item in row[1]]


class Field:
    """A value in each cell.

    `type` is a NumPy type or its name, such as "uint8", "bool" or "float32". Give a whole number its lowest and highest
    value if it has any: a rule whose fields all have them, or are bools, runs on 32 cells at once. The highest may
    follow a parameter, as in "q - 1". With a `length` the field is a list. `states` names values, each with an optional
    colour, as in {"empty": 0, "tree": (1, "#228b22")}, and makes their counts observables.
    """

    def __init__(
        self,
        type: Any,
        low: int | None = None,
        high: int | str | None = None,
        *,
        length: int | None = None,
        states: Mapping[str, int | tuple[int, str]] | None = None,
    ) -> None:
        self.type = _value_type(type)
        self.length = None if length is None else whole(length, "a field's length", 1, 1024)
        self.low: int | None = None
        self.high = 0
        self.follows: str | None = None
        """The parameter that is added to `high`."""
        if (low is None) != (high is None) or (low is not None and self.type.is_real):
            raise RuleError(
                "a field of whole numbers may have both a lowest and a highest value, and no other field either"
            )
        if low is not None:
            self.low = whole(low, "a field's lowest value", self.type.low, self.type.high)
            match = re.fullmatch(r" *([A-Za-z_]\w*) *(?:([+-]) *(\d{1,3}))? *", high) if isinstance(high, str) else None
            self.follows = match and match[1]
            self.high = int(match[2] + match[3]) if match and match[2] else 0
            if not match:
                self.high = whole(high, "a field's highest value", self.low, self.type.high)
        if not isinstance(states, Mapping | None):
            raise RuleError("a field's states are a dict, like {'empty': 0, 'tree': (1, '#228b22')}")
        self.states: dict[str, tuple[int, str | None]] = {}
        for name, given in (states or {}).items():
            value, colour = given if isinstance(given, tuple) and len(given) == 2 else (given, None)
            if colour is not None and not re.fullmatch("#[0-9a-fA-F]{6}", str(colour)):
                raise RuleError(f"a colour is written like '#228b22', not {colour!r:.40}")
            self.states[name] = (whole(value, "a state", 0, 255), colour)


class Parameter:
    """A number that a run can set, and that a rule's functions take as an argument of its name.

    It is a bool, an int or a float as its default and limits are, unless a `type` is given.
    """

    def __init__(
        self,
        default: float,
        low: float | None = None,
        high: float | None = None,
        meaning: str = "",
        *,
        type: Any = None,
    ) -> None:
        if type is None:
            is_whole = all(hasattr(each, "__index__") for each in (default, low, high) if each is not None)
            type = "bool" if isinstance(default, bool) else "int32" if is_whole else "float64"
        self.type = _value_type(type)
        most = (
            3.4028234663852886e38
            if self.type.name == "float32"
            else 1.7976931348623157e308
            if self.type.is_real
            else 2**53 - 1
        )
        self.default = _number(default, self.type, "a parameter's default")
        self.low = (
            max(self.type.low, -most)
            if low is None or low == -math.inf
            else _number(low, self.type, "a parameter's low")
        )
        self.high = (
            min(self.type.high, most)
            if high is None or high == math.inf
            else _number(high, self.type, "a parameter's high")
        )
        self.meaning = str(meaning)
        if not self.low <= self.default <= self.high:
            raise RuleError(f"a parameter's default of {default} must lie from {self.low} to {self.high}")


class Layer:
    """A read-only value in each cell, which a run fills from an array or a file. It is read as a field is."""

    def __init__(self, type: Any) -> None:
        self.type = _value_type(type)


class Table:
    """Constants that a run can fill from an array or a file, taken as an argument of its name.

    Give its `shape`, of up to three lengths, or the `values` that it has unless a run gives others.
    """

    def __init__(self, type: Any, shape: int | Sequence[int] | None = None, *, values: Any = None) -> None:
        self.type = _value_type(type)
        self.values: list[int | float] | None = None
        lengths = tuple(shape) if isinstance(shape, Sequence) else () if shape is None else (shape,)
        if values is not None:
            found = flattened(values)
            if found is None or lengths not in ((), found[0]):
                raise RuleError("a table's values must be an array of its shape")
            lengths, self.values = found[0], [_number(each, self.type, "a table's value") for each in found[1]]
        if not 1 <= len(lengths) <= 3:
            raise RuleError("a table has a shape of one to three lengths")
        self.shape = tuple(whole(each, "a table's length", 1, 1 << 15) for each in lengths)


class Convolution:
    """A weighted sum of a field over the cells around, which a rule's functions take as an argument of its name.

    `weights` is an array with odd sides, whose last axis is x and whose middle is the cell itself. Or it is a function
    of any of dx, dy, dz, distance and the parameters, and then needs a `radius`. `field` may name an element, as
    "f[2]". If `normalised`, the weights are divided by their total.
    """

    def __init__(self, field: str, weights: Any, radius: int | None = None, *, normalised: bool = False) -> None:
        if not re.fullmatch(r"\w+(\[\d+\])?", str(field), re.ASCII):
            raise RuleError(f"a convolution starts with the name of a field, not {field!r:.40}")
        self.field, self.normalised = field, bool(normalised)
        self.function = weights if isinstance(weights, types.FunctionType) else None
        self.shape: tuple[int, ...] = ()
        self.values: list[float] = []
        if self.function is None:
            self.shape, values = flattened(weights) or ((), [])
            if not 1 <= len(self.shape) <= 3 or any(side % 2 == 0 for side in self.shape):
                raise RuleError("a convolution's weights are a function, or an array with one to three odd sides")
            self.values = [_number(each, _TYPES["float64"], "a weight") for each in values]
            radius = max(self.shape) // 2
        self.radius = whole(radius, "a convolution's radius", 0, 64)


Declaration = Field | Parameter | Layer | Table | Convolution
