"""Translates one of a rule's functions into the body of a C++ block."""

from __future__ import annotations

import functools
import inspect
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..declarations import Convolution, Declaration, Field, Layer, Parameter, Table
from ..source import Place, RuleError, tree_of
from . import arithmetic, calls, expressions, loops, reals
from .convolutions import Terms
from .joins import is_same
from .machine import Machine, Tables, value_of
from .numbers import Kind, kind_of, number, plain, rounded
from .tree import Line, Text, text_of
from .values import Array, Cell, Function, Items, List, Neighbour, described
from .writer import Ended

_SIDE, _LAST_GENERATION, _REPLICAS = 2**36, 2**61, 2**14
_SETTING = ("PHASE", "START", "FROM_STATE")
_PLACES = {
    **dict.fromkeys(("x", "y", "z"), (-1, _SIDE)),
    **dict.fromkeys(("width", "height", "depth"), (1, _SIDE)),
    "generation": (0, _LAST_GENERATION),
    "replica": (0, _REPLICAS - 1),
}
_OFFSETS = ("dx", "dy", "dz")


@dataclass(frozen=True)
class Block:
    word: str
    """As the C++ rule has it."""
    name: str
    function: types.FunctionType
    arguments: tuple[float, ...] = ()

    @property
    def place(self) -> Place:
        node, source = tree_of(self.function)
        return Place(source, node.lineno)

    def inputs(self) -> list[inspect.Parameter]:
        """But for the cell."""
        return list(inspect.signature(self.function, follow_wrapped=False).parameters.values())[
            self.word != "CONVOLUTION" :
        ]

    def is_given(self, name: str) -> bool:
        """Whether halocell has a meaning for an argument of this name."""
        if self.word == "CONVOLUTION":
            return name in (*_OFFSETS, "distance")
        return name in (*_PLACES, "at", "inside") or (name == "state" and self.word == "FROM_STATE")


@dataclass(frozen=True)
class Setting:
    """What all of a rule's blocks share."""

    declared: dict[str, Declaration]
    radius: int | None
    block_cells: int
    """Of a Margolus block, and else 0."""
    tables: Tables
    sums: list[Terms] | None


def _declared(out: Machine, name: str, declared: Declaration) -> Any:
    if isinstance(declared, Parameter):
        ends = (declared.low, declared.high)
        value = value_of(name, declared.type, ends)
        if value.kind == Kind.FLOAT32:
            return replace(value, low=rounded(ends[0], value.kind), high=rounded(ends[1], value.kind))
        return replace(value, kind=Kind.FLOAT) if value.kind == Kind.FLOAT64 else value
    if isinstance(declared, Table):
        return Array(name, declared.shape, lambda code: value_of(code, declared.type), is_numpys=True)
    if isinstance(declared, Convolution):
        field = out.declared.get(declared.field.partition("[")[0])
        return number(
            f"{name}()", Kind.FLOAT64 if isinstance(field, Field) and "64" in field.type.name else Kind.FLOAT32
        )
    return out.refuse(f"{name} is a part of each cell, and is read as cell.{name}")


def _given(out: Machine, block: Block, name: str, is_in_block: bool) -> Any:
    if name in _PLACES:
        low, high = _PLACES[name]
        # Only a block starts before the grid.
        return replace(number(name, Kind.INT, low if is_in_block else max(low, 0), high), ctype="int64_t")
    if name == "at" and (is_in_block or block.word in ("START", "FROM_STATE")):
        return Function(
            "at", lambda *_: out.refuse(f"{'a block' if is_in_block else 'a start'} cannot read other cells")
        )
    if name in ("at", "inside"):
        return out.at() if name == "at" else out.inside()
    if name == "distance":
        return number(name, Kind.FLOAT, 0.0)
    return number(name, Kind.INT, *((0, 255) if name == "state" else (-64, 64)))


def _arguments(out: Machine, block: Block, is_in_block: bool) -> dict[str, Any]:
    values = {}
    for k, each in enumerate(block.inputs()):
        is_field = isinstance(out.declared.get(each.name), Field | Layer)
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            out.refuse("a rule's function names each of its arguments")
        if block.is_given(each.name):
            values[each.name] = _given(out, block, each.name, is_in_block)
        elif each.name in out.declared and not (is_field and k == 0):
            values[each.name] = _declared(out, each.name, out.declared[each.name])
        elif each.default is not each.empty:
            values[each.name] = plain(each.default)
        elif k == 0 and block.word != "CONVOLUTION":
            values[each.name] = _given(out, block, "state" if block.word == "FROM_STATE" else "at", is_in_block)
        else:
            out.refuse(f"the argument {each.name} means nothing: give it a default, or declare it as a Parameter")
    return values


def _store(out: Machine, cells: list[Cell], final: tuple[Any, ...], before: dict[Any, Any]) -> None:
    lines = []
    for cell, now in zip(cells, final, strict=True):
        for name, field in out.declared.items():
            if not isinstance(field, Field):
                continue
            value = out.cases(now, functools.partial(expressions.attribute, out, name=name))
            pairs = [(f"{cell.code}.{name}", before[cell, name], value)]
            if field.length:
                items = loops.unpacked(out, value)
                if len(items) != field.length:
                    out.refuse(f"the field {name} holds {field.length} values, and is given {len(items)}")
                pairs = [
                    (f"{cell.code}.{name}[{k}]", before[before[cell, name]][k], each) for k, each in enumerate(items)
                ]
            lines += [
                Line(f"{code} = {out.stored(name, new)};", out.place)
                for code, old, new in pairs
                if not is_same(old, new)
            ]
    out.block += lines


def _result(out: Machine, word: str) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if word in _SETTING:
            if value is not None and not isinstance(value, Cell):
                out.refuse(
                    f"this function changes its cell, as in cell.{next(iter(out.declared))} = ..., and returns nothing"
                )
            return None
        if value is None:
            out.raises("this function must return a number")
        if word != "COLOUR":
            parts = [value]
        elif kind_of(value) == Kind.INT:
            parts = [
                arithmetic.binary(
                    out, "/", arithmetic.binary(out, "&", arithmetic.binary(out, ">>", value, k), 255), 255
                )
                for k in (16, 8, 0)
            ]
        else:
            parts = list(loops.unpacked(out, value))
        if len(parts) != (3 if word == "COLOUR" else 1) or not all(map(kind_of, parts)):
            wanted = "(red, green, blue)" if word == "COLOUR" else "a number"
            out.refuse(f"this function must return {wanted}, and not {described(value)}")
        return tuple(out.bound(reals.real(out, each, Kind.FLOAT64)) for each in parts)

    return checked


def _run(out: Machine, block: Block, block_cells: int) -> None:
    function = calls.closure_of(out, block.function)
    values = _arguments(out, block, block_cells > 0)
    cells = [out.cell(f"block[{k}]" if block_cells else "cell") for k in range(block_cells or block.word in _SETTING)]
    held = List(is_fixed=True)
    out.state[held] = Items(cells)
    if block.word != "CONVOLUTION":
        first = [*function.node.args.posonlyargs, *function.node.args.args][:1]
        if not first:
            out.refuse("a rule's function takes the cell as its first argument")
        values[first[0].arg] = held if block_cells else cells[0] if cells else Neighbour()
    before = dict(out.state)
    result = calls.run(out, function, values, _result(out, block.word))
    if cells:
        return _store(out, cells, out.state[held], before)
    codes = ", ".join(each.code for each in result)
    out.block.append(Line(f"return {{{codes}}};" if block.word == "COLOUR" else f"return {codes};", out.place))
    return None


def translated(block: Block, setting: Setting) -> tuple[Text, tuple[int, ...]]:
    """Its lines, and how far it reads along each axis."""
    out = Machine(block.place, setting.declared, setting.tables, setting.radius)
    out.sums = setting.sums if block.word == "PHASE" else None
    try:
        _run(out, block, setting.block_cells if block.word == "PHASE" else 0)
        return text_of(out.block, out.types, block.place), out.reach
    except Ended:
        raise RuleError("no cell gets to the end of this function", block.place) from None
    except RecursionError:
        raise RuleError("this is nested too deeply to translate", out.place) from None
