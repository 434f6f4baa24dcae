"""Calls. The rule's own functions are written out in place, and known functions of constants are called at once."""

from __future__ import annotations

import ast
import collections
import enum
import functools
import inspect
import sys
import types
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .. import vocabulary
from ..source import RuleError, tree_of
from . import arithmetic, expressions, library, loops, mathematics, sequences, statements
from .flow import Target
from .machine import Machine
from .numbers import Number, kind_of, plain
from .scope import Scope, local_names, own_nodes
from .values import Cell, Closure, Either, Function, Generator, List, described, is_constant

_MAX_DEPTH = 32

# These give the same result for the same constants, and change nothing.
_PURE_MODULES = {"math", "cmath", "itertools", "operator", "_operator", "statistics", "colorsys", "numpy", "scipy"}
_PURE_BUILT_INS = "abs bin bool chr dict divmod float frozenset hex int isinstance len ord pow range round set str"
_PURE_METHODS = "astype copy count flatten index items keys max mean min ravel reshape sum tolist values"
_IMPURE = "random rand put copyto fill_diagonal place save load fromfile genfromtxt empty nditer set del rvs"


def _module_of(function: Any) -> str:
    return getattr(function, "__module__", None) or type(function).__module__


def is_a_librarys(function: Any) -> bool:
    top = _module_of(function).partition(".")[0]
    path = getattr(getattr(function, "__code__", None), "co_filename", "")
    is_standard = top in sys.stdlib_module_names and path.startswith(
        ("<frozen", functools.__file__[: -len("functools.py")])
    )
    return is_standard or top in _PURE_MODULES or _module_of(function) == vocabulary.__name__


def _is_pure(function: Any) -> bool:
    name, module, owner = getattr(function, "__name__", ""), _module_of(function), getattr(function, "__self__", None)
    if owner is not None and not isinstance(owner, types.ModuleType | type):
        return isinstance(owner, str | int | float | tuple) or name in _PURE_METHODS.split()
    if module == "builtins":
        return name in _PURE_BUILT_INS.split() or owner in (int, dict, float)
    if "random" in module or name.startswith(tuple(_IMPURE.split())):
        return False
    return (
        module.partition(".")[0] in _PURE_MODULES
        or module == vocabulary.__name__
        or isinstance(function, enum.EnumMeta)
    )


def _thawed(out: Machine, value: Any) -> Any:
    """With the rule's lists as Python's."""
    if isinstance(value, List):
        return [_thawed(out, each) for each in out.state[value]]
    return tuple(_thawed(out, each) for each in value) if type(value) is tuple else value


def _is_plain(value: Any) -> bool:
    return (
        all(map(_is_plain, value))
        if type(value) in (list, tuple)
        else is_constant(value) and not isinstance(value, types.FunctionType)
    )


def _of_constants(out: Machine, function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    result = arithmetic.worked_out(out, function, *arguments, **keywords)
    if hasattr(result, "__next__"):
        items = tuple(collections.deque(zip(range(sequences.MAX_ITEMS + 1), result, strict=False)))
        return loops.generator(out, lambda take: loops.each(out, tuple(item for _, item in items), take))
    return sequences.new_list(out, map(plain, result)) if type(result) is list else result


def _bound_arguments(
    out: Machine, function: Closure, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    given, kinds = function.node.args, inspect.Parameter
    groups: tuple[Sequence[ast.arg | None], ...] = (
        given.posonlyargs,
        given.args,
        [given.vararg],
        given.kwonlyargs,
        [given.kwarg],
    )
    order = (
        kinds.POSITIONAL_ONLY,
        kinds.POSITIONAL_OR_KEYWORD,
        kinds.VAR_POSITIONAL,
        kinds.KEYWORD_ONLY,
        kinds.VAR_KEYWORD,
    )
    signature = inspect.Signature(
        [
            inspect.Parameter(each.arg, kind, default=function.defaults.get(each.arg, kinds.empty))
            for kind, group in zip(order, groups, strict=True)
            for each in group
            if each
        ]
    )
    bound = arithmetic.worked_out(
        out, signature.bind, *map(out.bound, arguments), **{k: out.bound(v) for k, v in keywords.items()}
    )
    bound.apply_defaults()
    return dict(bound.arguments)


def closure_of(out: Machine, function: types.FunctionType) -> Closure:
    try:
        node, source = tree_of(function)
    except RuleError as error:
        if error.lineno is not None:
            raise
        out.refuse(str(error))
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False)) | (
        function.__kwdefaults__ or {}
    )
    return Closure(node, Scope(frozenset(), source, function), {name: plain(each) for name, each in defaults.items()})


@functools.lru_cache(maxsize=1024)
def _yields(node: ast.AST) -> bool:
    return any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own_nodes(node))


def run(
    out: Machine, function: Closure, values: Mapping[str, Any], on_return: Callable[[Any], Any] | None = None
) -> Any:
    """`on_return` gets each value that it returns, at that line, and gives what is returned in its place."""
    node, caller = function.node, out.place
    scope = Scope(local_names(node), function.scope.source, function.scope, on_return=on_return)
    scope.cell_name = next((name for name, each in values.items() if on_return and isinstance(each, Cell)), "")
    last = ast.Return(
        node.body if isinstance(node, ast.Lambda) else None, lineno=node.end_lineno or node.lineno, col_offset=0
    )
    if isinstance(node, ast.Lambda):
        last.lineno = node.lineno

    def body(target: Target) -> None:
        scope.returns = target
        for name, value in values.items():
            scope.set(out, name, value)
        statements.execute(out, scope, [last] if isinstance(node, ast.Lambda) else [*node.body, last])

    def written_out(yields: loops.Visit | None = None) -> Any:
        scope.yields = yields
        if len(out.callers) >= _MAX_DEPTH:
            out.refuse(f"calls are nested over {_MAX_DEPTH} deep. A recursion must end in the same way in every cell")
        out.callers.append(None if on_return else caller)
        try:
            return out.region(body)
        finally:
            out.callers.pop()

    if _yields(node):
        if on_return is not None:
            out.refuse("this function cannot be a generator")
        return loops.generator(out, written_out)
    return written_out()


def _carried_out(
    out: Machine, function: Callable[..., Any], name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    k = next((k for k, each in enumerate(arguments) if isinstance(each, Either)), None)
    if k is not None:
        before, after = arguments[:k], arguments[k + 1 :]
        return out.cases(
            arguments[k], lambda each: _carried_out(out, function, name, [*before, each, *after], keywords)
        )
    try:
        _signature(getattr(function, "func", function)).bind(*getattr(function, "args", ()), *arguments, **keywords)
    except TypeError as error:
        out.refuse(f"a rule cannot call {name}() so: {error}")
    return function(*arguments, **keywords)


_signature = functools.lru_cache(maxsize=256)(inspect.signature)


def call(out: Machine, function: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    if isinstance(function, Either):
        return out.cases(function, lambda each: call(out, each, arguments, keywords))
    if isinstance(function, Function):
        return _carried_out(out, function.call, function.name, arguments, keywords)
    if isinstance(function, functools.partial):
        return call(out, function.func, [*map(plain, function.args), *arguments], {**function.keywords, **keywords})
    if isinstance(function, types.MethodType) and not is_a_librarys(function.__func__):
        return call(out, function.__func__, [function.__self__, *arguments], keywords)
    if (
        not isinstance(function, types.FunctionType)
        and isinstance(getattr(function, "__wrapped__", None), types.FunctionType)
        and not is_a_librarys(function)
    ):
        function = function.__wrapped__  # A cached function, or another rule.
    if isinstance(function, types.FunctionType) and not is_a_librarys(function):
        function = closure_of(out, function)
    if isinstance(function, Closure):
        return run(out, function, _bound_arguments(out, function, arguments, keywords))
    if not callable(function):
        out.refuse(f"{described(function)} cannot be called" + (": use it without ()" if kind_of(function) else ""))
    if isinstance(function, type) and issubclass(function, tuple) and hasattr(function, "_fields"):
        return arithmetic.worked_out(
            out, function, *map(out.bound, arguments), **{k: out.bound(v) for k, v in keywords.items()}
        )

    if (
        isinstance(function, enum.EnumMeta)
        and issubclass(function, int)
        and len(arguments) == 1
        and isinstance(arguments[0], Number)
    ):
        value, members = out.bound(arguments[0]), tuple(getattr(function, "__members__", {}).values())
        out.raises_if(
            arithmetic.negation(expressions.contains(out, members, value)),
            f"ValueError: this is no {function.__name__}",
        )
        return value

    name = getattr(function, "__name__", type(function).__name__)
    module = _module_of(function).lstrip("_")
    package = "hc" if module == vocabulary.__name__ else "random" if "random" in module else module.partition(".")[0]
    key = f"{package}.{name}"
    own = library.FUNCTIONS.get(key) or mathematics.FUNCTIONS.get(key)
    if _is_pure(function) and key not in mathematics.NEVER_CONSTANT and "out" not in keywords:
        if own is None:
            arguments = [loops.listed(out, each) if isinstance(each, Generator) else each for each in arguments]
        thawed, named = [_thawed(out, each) for each in arguments], {k: _thawed(out, v) for k, v in keywords.items()}
        if all(map(_is_plain, (*thawed, *named.values()))):
            return _of_constants(out, function, thawed, named)
    if own is not None:
        return _carried_out(out, functools.partial(own, out), name, arguments, keywords)
    if "random" in module or "random" in type(getattr(function, "__self__", None)).__module__:
        out.refuse("a rule draws with hc.chance(p), hc.random_below(n) and hc.random(), which follow the run's seed")
    out.refuse(
        f"a rule cannot call {key if package in _PURE_MODULES else name}()"
        + (" with values that depend on the cells" if _is_pure(function) else "")
    )
