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
            exec(compile(ast.parse(file.read(), path), path, "exec", dont_inherit=True), vars(module))
    except _Used as used:
        ending = f" before it calls halocell.{used}()"
    except SystemExit:
        ending = " before it exits"
    found = {id(each): (name, each) for name, each in vars(module).items() if isinstance(each, Rule)}.values()
    own = [(name, each) for name, each in found if each.__module__ == module.__name__] or list(found)
    if len(own) != 1:
        names = f"{len(own)} rules ({', '.join(name for name, _ in own)})" if own else f"no rule{ending}"
        raise RuleError(f"{path} defines {names}, and must have one function under @hc.rule(...)")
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
