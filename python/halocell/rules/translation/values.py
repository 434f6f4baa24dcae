"""What a variable can hold beside numbers and Python's own objects."""

from __future__ import annotations

import ast
import enum
import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .numbers import Kind, Number, kind_of

if TYPE_CHECKING:
    from .scope import Scope


class Gap(enum.Enum):
    UNBOUND = enum.auto()
    """A variable that has no value."""
    ABSENT = enum.auto()
    """An item that this cell's list did not get."""
    LOST = enum.auto()
    """A list or a function that an earlier turn of a loop made."""


class Symbolic:
    """Python's own functions can make nothing of it."""


class Owner:
    """It has entries in the state, under itself or under pairs of itself and a name."""

    _count = itertools.count()

    def __init__(self) -> None:
        self.age = next(Owner._count)


@dataclass(frozen=True, eq=False)
class Either(Symbolic):
    """One of several values that are too unlike to share C++ variables. The tag counts them from 0."""

    tag: Number
    options: tuple[Any, ...]


class List(Symbolic, Owner):
    """A list that the rule made. Its Items are in the state, under the list itself."""

    def __init__(self, is_fixed: bool = False) -> None:
        super().__init__()
        self.is_fixed = is_fixed


class Items(tuple[Any, ...]):
    pass


class Cell(Symbolic, Owner):
    """The cell that is being set. Its fields are in the state, under the cell and their names."""

    def __init__(self, code: str) -> None:
        super().__init__()
        self.code = code


class Neighbour(tuple[Any, ...], Symbolic):
    """The offsets of a cell as it was before the update. With none, it is the cell that is being observed."""


@dataclass(frozen=True, eq=False)
class Array(Symbolic):
    """A C++ array of constants or of a neighbour's values, with an index for each of its first axes."""

    code: str
    shape: tuple[int, ...]
    element: Callable[[str], Number]
    indices: tuple[Any, ...] = ()
    is_numpys: bool = False
    """If so, + does not join it to another."""


@dataclass(frozen=True, eq=False)
class Closure(Symbolic):
    node: ast.FunctionDef | ast.Lambda
    scope: Scope
    defaults: Mapping[str, Any] = field(default_factory=dict)


class Generator(Symbolic, Owner):
    """Calls a function with each of its values. The state says under it whether that has been done."""

    def __init__(self, run: Callable[[Callable[[Any], None]], None]) -> None:
        super().__init__()
        self.run = run


@dataclass(frozen=True, eq=False)
class Function(Symbolic):
    """One that the translation carries out itself, such as `at`."""

    name: str
    call: Callable[..., Any]
    owner: Any = None
    """What it is a method of."""


def is_constant(value: Any) -> bool:
    if isinstance(value, Number | Symbolic | Gap):
        return False
    return all(map(is_constant, value.values() if type(value) is dict else value if isinstance(value, tuple) else ()))


def is_array(value: Any) -> bool:
    """Of NumPy's, or a row of one."""
    axes = getattr(value, "ndim", 0)
    return value.is_numpys if isinstance(value, Array) else isinstance(axes, int) and axes > 0


def rebuilt(like: tuple[Any, ...], items: list[Any]) -> Any:
    """A tuple of the same class, named or not."""
    return tuple.__new__(type(like), items)


def described(value: Any) -> str:
    """For a message."""
    if (kind := kind_of(value)) is not None:
        return {Kind.BOOL: "a bool", Kind.INT: "an int"}.get(kind, "a float")
    names = {Cell: "a cell", Neighbour: "a cell", Array: "an array", Closure: "a function", Function: "a function"}
    name = type(value).__name__
    name = name.lower() if isinstance(value, Symbolic) else name
    return "None" if value is None else names.get(type(value), f"{'an' if name[0] in 'aeiou' else 'a'} {name}")
