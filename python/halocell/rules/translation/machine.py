"""A block's view of the grid: its cell, the neighbours, and tables of constants."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..declarations import Declaration, Field, Layer, Parameter, ValueType
from ..source import Place
from . import arithmetic, integers, reals
from .convolutions import Terms
from .flow import Flow
from .numbers import Bounds, Kind, Number, cast, ctype_for, kind_of, lifted, number
from .values import Array, Cell, Function, Gap, Items, List, Neighbour, described, is_array

_MAX_RADIUS = 64

Tables = dict[tuple[str, tuple[str, ...]], str]
"""The names of C++ arrays, by their type and values."""


def value_of(code: str, declared: ValueType, bounds: Bounds | None = None) -> Number:
    """A C++ value of this type, as Python sees it."""
    kind = {"bool": Kind.BOOL, "float32": Kind.FLOAT32, "float64": Kind.FLOAT64}.get(declared.name, Kind.INT)
    value = number(code, kind, *(bounds or (declared.low, declared.high)))
    is_promoted = kind != Kind.INT or (declared.high < 2**31 and value.ctype == "int") or declared.ctype == value.ctype
    return value if is_promoted else replace(value, code=f"{value.ctype}({code})")


class Machine(Flow):
    def __init__(self, place: Place, declared: Mapping[str, Declaration], tables: Tables, radius: int | None) -> None:
        super().__init__(place)
        self.declared = declared
        self._tables = tables
        self._radius = radius
        self._assigned_at: dict[str, Place] = {}

    def _bounds(self, field: Field | Layer) -> Bounds:
        if isinstance(field, Layer) or field.low is None:
            return field.type.low, field.type.high
        followed = self.declared.get(field.follows or "")
        if field.follows and not isinstance(followed, Parameter):
            self.refuse(f"{field.follows} bounds a field, and is no parameter")
        high = field.high + (int(followed.high) if isinstance(followed, Parameter) else 0)
        return field.low, min(high, field.type.high)

    def _member(self, name: str) -> Field | Layer:
        found = self.declared.get(name)
        if not isinstance(found, Field | Layer):
            names = [each for each, declared in self.declared.items() if isinstance(declared, Field | Layer)]
            self.refuse(f"a cell has no field {name}, only: {', '.join(names)}")
        return found

    def _read(self, cell: str, name: str) -> Number | Array:
        field = self._member(name)
        low, high = self._bounds(field)

        def element(code: str) -> Number:
            # Beyond a dead edge, and before the start, it is 0 whatever its range.
            return value_of(code, field.type, (min(low, 0), max(high, 0)))

        if isinstance(field, Field) and field.length:
            return Array(f"{cell}.{name}", (field.length,), element)
        return element(f"{cell}.{name}")

    def _offsets(self, offsets: Sequence[Any]) -> str:
        if not 1 <= len(offsets) <= 3 or any((kind_of(each) or Kind.FLOAT) > Kind.INT for each in offsets):
            self.refuse("an offset is one to three whole numbers, as in at(dx, dy)")
        numbers = [integers.signed(self, lifted(each)) for each in offsets]
        reach = [max(-each.low, each.high) for each in numbers]
        if self._radius is None and max(reach) > _MAX_RADIUS:
            self.refuse(
                f"this offset may reach {max(reach)} cells, and the limit is {_MAX_RADIUS}. If it stays smaller, "
                "give the rule a radius=, or the parameter that it follows a low and a high"
            )
        most = self._radius or _MAX_RADIUS
        if any(each.low > most or each.high < -most for each in numbers):
            self.raises(f"this offset is beyond the rule's radius of {most}")
        axes = range(max(len(reach), len(self.reach)))
        self.reach = tuple(min(max(reach[k : k + 1] + list(self.reach[k : k + 1])), most) for k in axes)
        near = [each if each.within((-(2**31), 2**31 - 1)) else self._clamped(each, most + 1) for each in numbers]
        return ", ".join(cast(each, "int") for each in near)

    def _clamped(self, value: Number, most: int) -> Number:
        return lifted(arithmetic.extreme(self, min, arithmetic.extreme(self, max, value, -most), most))

    def at(self) -> Function:
        def neighbour(dx: Any, dy: Any = Gap.ABSENT, dz: Any = Gap.ABSENT) -> Neighbour:
            offsets = Neighbour(self.bound(each) for each in (dx, dy, dz) if each is not Gap.ABSENT)
            if dy is Gap.ABSENT and dz is not Gap.ABSENT:
                self.refuse("at() needs a dy before its dz")
            self._offsets(offsets)
            return offsets

        return Function("at", neighbour)

    def inside(self) -> Function:
        return Function("inside", lambda *offsets: number(f"inside({self._offsets(offsets)})", Kind.BOOL))

    def cell(self, code: str) -> Cell:
        cell = Cell(code)
        for name, field in self.declared.items():
            if isinstance(field, Field):
                value = self._read(code, name)
                if isinstance(value, Array):
                    items = (self.bound(value.element(f"{value.code}[{k}]")) for k in range(value.shape[0]))
                    self.state[cell, name] = held = List(is_fixed=True)
                    self.state[held] = Items(items)
                else:
                    self.state[cell, name] = self.bound(value)
        return cell

    def get(self, cell: Cell | Neighbour, name: str) -> Any:
        field = self._member(name)
        if isinstance(cell, Cell):
            return self.state[cell, name] if isinstance(field, Field) else self._read(cell.code, name)
        value = self._read(f"at({self._offsets(cell)})" if cell else "cell", name)
        is_fixed = cell and not any(isinstance(each, Number) for each in cell)
        if is_fixed and isinstance(field, Field) and isinstance(value, Number) and value.kind == Kind.FLOAT32:
            return replace(value, terms=Terms(name, tuple(map(int, cell))))
        return value

    def set(self, cell: Cell | Neighbour, name: str, value: Any) -> None:
        field = self._member(name)
        if isinstance(field, Layer):
            self.refuse(f"the layer {name} is read-only")
        if isinstance(cell, Neighbour):
            self.refuse("only an update or a start can change a cell, and only its own")
        is_list = isinstance(value, List | Array | tuple | list) or is_array(value)
        if not is_list if field.length else kind_of(value) is None:
            self.refuse(
                f"the field {name} holds {'a list' if field.length else 'a number'}, and not {described(value)}"
            )
        self.state[cell, name] = self.bound(value)
        self._assigned_at[name] = self.place

    def stored(self, name: str, value: Any) -> str:
        """What goes into a field at the end of a block. One that does not fit is an error, and never wraps."""
        field = self._member(name)
        self.place = self._assigned_at.get(name, self.place)
        if kind_of(value) is None:
            self.refuse(f"the field {name} holds numbers, and not {described(value)}")
        if field.type.is_real:
            return reals.real(self, value, value_of("", field.type).kind).code
        if field.type.name == "bool":
            return lifted(arithmetic.negation(arithmetic.compared(self, "==", value, 0))).code
        if not lifted(value).is_whole:
            exact = self.bound(lifted(value))
            is_broken = (
                f"({exact.code} != std::floor({exact.code}))" if isinstance(value, Number) else bool(value % 1 != 0)
            )
            self.raises_if(is_broken, f"the field {name} holds whole numbers, and is given a fraction: use // or int()")
            value = reals.truncated(self, exact)
        value = self.bound(integers.exact(self, lifted(value)))
        if not value.within((field.type.low, field.type.high)):
            low, high = self._bounds(field)
            for outside in (arithmetic.compared(self, "<", value, low), arithmetic.compared(self, "<", high, value)):
                self.raises_if(
                    outside,
                    f"{name} is given a value outside {low} to {high}",
                )
        return f"{field.type.ctype}({value.code})"

    def table(self, values: Sequence[Any], kind: Kind, shape: tuple[int, ...], is_numpys: bool = False) -> Array:
        numbers = [lifted(each, kind) for each in values]
        low, high = min(each.low for each in numbers), max(each.high for each in numbers)
        ctype = ctype_for(kind, low, high)
        sides = "".join(f"[{each}]" for each in shape)
        key = (f"{ctype} {{}}{sides}", tuple(each.code for each in numbers))
        assert len(numbers) == math.prod(shape)
        name = self._tables.setdefault(key, f"_table{len(self._tables)}")
        return Array(name, shape, lambda code: number(code, kind, low, high), is_numpys=is_numpys)
