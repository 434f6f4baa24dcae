"""What `halocell run --rule FILE.py` does with the file. The program runs this in a Python of its own."""

import ast
import os
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any, NoReturn

from .. import errors, rules
from .definition import Rule
from .source import Place, RuleError, Source


class _Used(BaseException):
    """The file has gone on to simulate, so its definitions are over."""


def _stand_in(name: str) -> Callable[..., NoReturn]:
    if name.startswith("_"):
        raise AttributeError(name)

    def used(*_arguments: Any, **_keywords: Any) -> NoReturn:
        raise _Used(name)

    return used


def _check_nothing_is_left(tree: ast.Module, path: str, line: int) -> None:
    """Of a rule, after the line at which the file was stopped."""
    additions = {name for name in vars(Rule) if not name.startswith("_") and name != "source"}
    for node in (part for each in tree.body if each.lineno > line for part in ast.walk(each)):
        uses = getattr(node, "decorator_list", [node] if isinstance(node, ast.Call) else [])
        for use in (each.func if isinstance(each, ast.Call) else each for each in uses):
            name = use.attr if isinstance(use, ast.Attribute) else getattr(use, "id", "")
            if name == "derive" or (not isinstance(node, ast.Call) and name in {*additions, "rule"}):
                raise RuleError(
                    f"this must come before line {line}, where the file starts to simulate",
                    Place(Source(path), use.lineno),
                )


def _rule_in(path: str) -> Rule:
    vars(sys.modules["halocell"]).update(
        {name: getattr(rules, name) for name in rules.__all__},
        Error=errors.Error,
        InputError=errors.InputError,
        __getattr__=_stand_in,
    )
    module = sys.modules["__rule__"] = types.ModuleType("__rule__")
    module.__file__, sys.argv = path, [path]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    ending = ""
    try:
        with open(path, "rb") as file:
            tree = ast.parse(file.read(), path)
            exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    except _Used as used:
        _check_nothing_is_left(
            tree,
            path,
            next(line for frame, line in traceback.walk_tb(used.__traceback__) if frame.f_globals is vars(module)),
        )
        ending = f" before it calls halocell.{used}()"
    except SystemExit:
        ending = " before it exits"
    found = {id(each): (name, each) for name, each in vars(module).items() if isinstance(each, Rule)}.values()
    own = [(name, each) for name, each in found if each.__module__ == module.__name__] or list(found)
    if len(own) != 1:
        names = f"{len(own)} rules ({', '.join(name for name, _ in own)})" if own else f"no rule{ending}"
        raise RuleError(
            f"{path} defines {names}, and must have one function under @hc.rule(...), outside any test of __name__"
        )
    return own[0][1]


def _explained(error: Exception, path: str) -> str:
    if isinstance(error, RuleError) and error.lineno is not None:
        return str(error)
    lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
    cause = str(error) if isinstance(error, RuleError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, cause = [error.lineno], f"SyntaxError: {error.msg}"
    if isinstance(error, ImportError):
        cause += f" (in {sys.executable}; HALOCELL_PYTHON names another Python)"
    if lines and lines[-1]:
        return str(RuleError(cause, Place(Source(path), lines[-1])))
    return cause if isinstance(error, RuleError) else f"{path}: {cause}"


def main(path: str) -> int:
    """Prints the C++ rule, or why there is none. What the file itself prints is dropped."""
    with open(os.dup(1), "w", encoding="utf-8", errors="replace") as answer:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        try:
            answer.write(_rule_in(path).source)
        except Exception as error:
            answer.write(_explained(error, path))
            return 2
    return 0
