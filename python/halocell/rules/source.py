"""Finds the syntax tree of a function, and says where in it something is wrong."""

from __future__ import annotations
import __future__

import ast
import dis
import functools
import inspect
import os
import sys
import types
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError

FunctionNode = ast.FunctionDef | ast.Lambda

_FIRST_MARK = 1 << 24


@dataclass(frozen=True)
class Source:
    """A file, or a notebook's cell."""

    filename: str
    text: str = ""
    name: str = ""
    """What messages call it. It has no folder, since it goes into jobs."""


@dataclass(frozen=True)
class Place:
    source: Source
    line: int

    def __str__(self) -> str:
        return f"{self.source.name or self.source.filename}, line {self.line}"


class RuleError(InputError):
    """A rule cannot be translated. `filename` and `lineno` say where."""

    def __init__(self, cause: str, place: Place | None = None, callers: Sequence[Place] = ()) -> None:
        self.filename = place.source.filename if place else None
        self.lineno = place.line if place else None
        if place is not None:
            shown = [
                f"    {each.strip()[:120]}"
                for each in place.source.text.split("\n")[place.line - 1 : place.line]
                if each
            ]
            calls = [f"  called from {each}" for each in dict.fromkeys(reversed(callers)) if each != place]
            cause = "\n".join([f"{place}: {cause}", *shown, *calls[:8]])
        super().__init__(cause)


def _text_of(function: types.FunctionType) -> str:
    filename = function.__code__.co_filename
    if filename == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    try:
        return "".join(inspect.findsource(function)[0])
    except OSError:
        return ""


def _meaning(code: types.CodeType) -> list[Any]:
    """What an edit would change, and the place where it was compiled does not."""
    found: list[Any] = [code.co_argcount]
    for each in dis.get_instructions(code):
        if isinstance(each.argval, types.CodeType):
            found.append(_meaning(each.argval))
        elif each.opcode in dis.hasjrel + dis.hasjabs:
            found.append(each.opname)
        elif each.opname.startswith(
            ("LOAD", "STORE", "BINARY", "INPLACE", "UNARY", "COMPARE", "CONTAINS", "IS", "RETURN")
        ):
            found.append(
                each.opname
                if each.argval is None
                else sorted(map(repr, each.argval))
                if isinstance(each.argval, frozenset)
                else repr(each.argval)
            )
    return found


def _codes(code: types.CodeType) -> Iterator[types.CodeType]:
    for each in code.co_consts:
        if isinstance(each, types.CodeType):
            yield each
            yield from _codes(each)


def _is_rewritten(code: types.CodeType) -> bool:
    """By pytest, which has its own assert."""
    return any(name.startswith("@py") for each in (code, *_codes(code)) for name in each.co_names)


@functools.lru_cache(maxsize=16)
def _functions(text: str, flags: int) -> list[tuple[FunctionNode, types.CodeType]]:
    """Each function's tree and code. Each is compiled as if on a line of its own, which tells lambdas apart."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree, marked = ast.parse(text), ast.parse(text)
            nodes = [each for each in ast.walk(tree) if isinstance(each, FunctionNode)]
            for k, each in enumerate(each for each in ast.walk(marked) if isinstance(each, FunctionNode)):
                for part in (each, *getattr(each, "decorator_list", ())):
                    part.lineno = part.end_lineno = _FIRST_MARK + k
                    part.col_offset = part.end_col_offset = 0
            codes = _codes(compile(marked, "", "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True))
    except (SyntaxError, ValueError):
        return []
    return [(nodes[each.co_firstlineno - _FIRST_MARK], each) for each in codes if each.co_firstlineno >= _FIRST_MARK]


@functools.lru_cache(maxsize=1024)
def _matching(code: types.CodeType, text: str) -> FunctionNode | None:
    def first_line(node: FunctionNode) -> int:
        return (
            node.decorator_list[0].lineno if isinstance(node, ast.FunctionDef) and node.decorator_list else node.lineno
        )

    for node, compiled in _functions(text, code.co_flags & __future__.annotations.compiler_flag):
        is_there = first_line(node) == code.co_firstlineno and compiled.co_name == code.co_name
        if is_there and (_is_rewritten(code) or _meaning(compiled) == _meaning(code)):
            return node
    return None


def tree_of(function: types.FunctionType) -> tuple[FunctionNode, Source]:
    """It is kept, since the file may change while the function does not."""
    code = function.__code__
    kept: tuple[types.CodeType, FunctionNode, Source] | None = function.__dict__.get("_halocell_tree")
    if kept is not None and kept[0] is code:
        return kept[1:]
    is_file = os.path.isfile(code.co_filename)
    name = os.path.basename(code.co_filename) if is_file else f"the cell of {code.co_name}()"
    source = Source(code.co_filename, _text_of(function), name)
    if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
        raise RuleError("a rule cannot be async", Place(source, code.co_firstlineno))
    node = _matching(code, source.text)
    if node is None and is_file:
        raise RuleError(f"{name} has changed since {code.co_name}() was read from it: import or run it again")
    if node is None:
        raise RuleError(
            f"Python has not kept the text of {code.co_name}(): define it in a file, or in a notebook's cell with no %%"
        )
    function.__dict__["_halocell_tree"] = (code, node, source)
    return node, source
