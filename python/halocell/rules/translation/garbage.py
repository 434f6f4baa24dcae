"""Drops from the state the lists and the finished calls that nothing refers to. Each branch would copy them all."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .flow import Flow
from .scope import Scope
from .values import Closure, Either, Function, Generator, Owner


def _referents(value: Any) -> list[Any]:
    if isinstance(value, Either):
        return list(value.options)
    if isinstance(value, Closure):
        return [value.scope, *value.defaults.values()]
    if isinstance(value, Function):
        return [value.owner]
    if isinstance(value, Scope):
        return [value.outer]
    return list(value.values() if type(value) is dict else value if isinstance(value, tuple) else ())


def tidily(out: Flow, work: Callable[[], None]) -> None:
    """What was there before `work` stays, since a caller may hold it."""
    start = Owner().age
    work()
    young: dict[Any, list[Any]] = {}
    waiting = []
    for key, value in out.state.items():
        owner: Any = key[0] if isinstance(key, tuple) else key
        young.setdefault(owner, []).append(key) if owner.age > start else waiting.append(value)
    while waiting and young:
        value = waiting.pop()
        if isinstance(value, Generator) and value.age > start:
            return  # What it holds cannot be seen.
        waiting += _referents(value)
        waiting += [out.state[key] for key in young.pop(value, ())] if isinstance(value, Owner) else []
    for keys in young.values():
        for key in keys:
            del out.state[key]
