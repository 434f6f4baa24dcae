"""The names that a function sees."""

from __future__ import annotations

import ast
import builtins
import functools
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..source import Source
from .flow import Flow, Target
from .numbers import plain
from .values import Either, Gap, Owner

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without those of the functions within it, or the variables of its comprehensions."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, ast.FunctionDef | ast.Lambda):
                yield from own_nodes(child)


@functools.lru_cache(maxsize=1024)
def local_names(node: ast.AST) -> frozenset[str]:
    if isinstance(node, Comprehension):
        targets = (part for each in node.generators for part in ast.walk(each.target))
        return frozenset(each.id for each in targets if isinstance(each, ast.Name))
    names: set[str | None] = set()
    outer: set[str] = set()
    for each in own_nodes(node):
        if isinstance(each, ast.Name) and not isinstance(each.ctx, ast.Load):
            names.add(each.id)
        elif isinstance(each, ast.arg):
            names.add(each.arg)
        elif isinstance(each, ast.FunctionDef | ast.MatchAs | ast.MatchStar):
            names.add(each.name)
        elif isinstance(each, ast.alias):
            names.add(each.asname or each.name.partition(".")[0])
        elif isinstance(each, ast.Nonlocal | ast.Global):
            outer.update(each.names)
    return frozenset(each for each in names - outer if each)


@dataclass(eq=False)
class Scope(Owner):
    """One call of a function, or one comprehension. Its variables are in the state, under it and their names."""

    names: frozenset[str]
    source: Source
    outer: Scope | types.FunctionType
    returns: Target | None = None
    yields: Callable[[Any], None] | None = None
    on_return: Callable[[Any], Any] | None = None
    cell_name: str = ""
    """Of the argument that a rule's own function is to change."""
    loops: list[tuple[Target, Target]] = field(default_factory=list)
    """Where break and continue go."""

    def __post_init__(self) -> None:
        super().__init__()

    def set(self, out: Flow, name: str, value: Any) -> None:
        if name in self.names:
            out.state[self, name] = out.bound(value)
        elif isinstance(self.outer, Scope):
            self.outer.set(out, name, value)
        else:
            out.refuse(f"a rule cannot change {name}, which lies outside it: all cells are updated at once")

    def get(self, out: Flow, name: str) -> Any:
        if name not in self.names:
            return self.outer.get(out, name) if isinstance(self.outer, Scope) else _outside(out, self.outer, name)

        value = out.state.get((self, name), Gap.UNBOUND)
        options = value.options if isinstance(value, Either) else (value,)
        for k, option in enumerate(options):
            if option is Gap.LOST:
                out.refuse(f"{name} is a list or a function from an earlier turn of a loop whose length is not fixed")
            if option is Gap.UNBOUND:
                out.raises_if(
                    len(options) == 1 or f"({value.tag.code} == {k})", f"UnboundLocalError: {name} has no value"
                )
                value = out.state[self, name] = out.without(value, Gap.UNBOUND)
        return value


def _outside(out: Flow, function: types.FunctionType, name: str) -> Any:
    try:
        if name in function.__code__.co_freevars and function.__closure__:
            return plain(function.__closure__[function.__code__.co_freevars.index(name)].cell_contents)
        return plain(function.__globals__[name] if name in function.__globals__ else vars(builtins)[name])
    except (KeyError, ValueError):
        out.refuse(
            f"NameError: {name} is not defined. A parameter, or a name such as x, must be an argument of the function"
        )
