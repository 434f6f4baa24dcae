"""Executes Python's statements."""

from __future__ import annotations

import ast
import functools
import sys
from collections.abc import Callable, Sequence
from typing import Any

from . import arithmetic, expressions, logic, loops, sequences
from .flow import Target
from .garbage import tidily
from .machine import Machine
from .scope import Scope
from .values import Cell, Gap, Items, List, Neighbour, described, is_array

_MAX_PLAIN_TURNS = 65
_MAX_WRITTEN_TURNS = 4096
_MAX_TURNS = 100_000
"""Nothing else could stop a kernel."""


def execute(out: Machine, scope: Scope, body: Sequence[ast.stmt]) -> None:
    for node in body:
        expressions.visit(out, scope, node)
        tidily(out, functools.partial(_do, node, out, scope))


def set_attribute(out: Machine, owner: Any, name: str, value: Any) -> None:
    if not isinstance(owner, Cell | Neighbour):
        out.refuse(f"a rule can set the fields of its cell, and not those of {described(owner)}")
    out.cases(value, functools.partial(out.set, owner, name))


def _set_slice(out: Machine, owner: Any, part: slice, value: Any) -> None:
    items, given = list(sequences.fixed_items(out, sequences.own_list(out, owner))), loops.unpacked(out, value)
    length = len(items)
    arithmetic.worked_out(out, items.__setitem__, part, map(out.bound, given))
    out.state[sequences.own_list(out, owner, len(items) != length)] = Items(items)


def _unpack(out: Machine, scope: Scope, targets: Sequence[ast.expr], value: Any) -> None:
    items = list(map(out.bound, loops.unpacked(out, value)))
    for k, each in enumerate(targets):
        if isinstance(each, ast.Starred) and len(items) >= len(targets) - 1:
            end = len(items) - (len(targets) - 1 - k)
            items[k:end] = [sequences.new_list(out, items[k:end])]
    if len(items) != len(targets):
        out.raises(f"ValueError: {len(items)} values are unpacked into {len(targets)}")
    for each, item in zip(targets, items, strict=True):
        assign(out, scope, each.value if isinstance(each, ast.Starred) else each, item)


def assign(out: Machine, scope: Scope, target: ast.expr, value: Any) -> None:
    if isinstance(target, ast.Name):
        if target.id == scope.cell_name:
            out.refuse(
                f"this would only rename {target.id}: set a field, as {target.id}.{next(iter(out.declared))} = ..."
            )
        scope.set(out, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        out.cases(value, lambda each: _unpack(out, scope, target.elts, each))
    elif isinstance(target, ast.Attribute):
        out.cases(
            expressions.evaluate(out, scope, target.value), lambda each: set_attribute(out, each, target.attr, value)
        )
    else:
        assert isinstance(target, ast.Subscript)
        owner, index = (expressions.evaluate(out, scope, each) for each in (target.value, target.slice))
        if isinstance(index, slice):
            out.cases(owner, lambda each: _set_slice(out, each, index, value))
        else:
            out.cases(owner, lambda each: sequences.change_item(out, each, index, lambda _: value))


@functools.singledispatch
def _do(node: ast.stmt, out: Machine, scope: Scope) -> None:
    word = {"ClassDef": "class", "TryStar": "try"}.get(type(node).__name__, type(node).__name__.lower())
    out.refuse(f"`{word}` cannot be translated")


@_do.register(ast.Pass)
@_do.register(ast.Nonlocal)
def _nothing(node: ast.stmt, out: Machine, scope: Scope) -> None:
    pass


@_do.register
def _global(node: ast.Global, out: Machine, scope: Scope) -> None:
    out.refuse("a rule reads globals without `global`, and cannot change them: all cells are updated at once")


@_do.register
def _expression(node: ast.Expr, out: Machine, scope: Scope) -> None:
    if isinstance(node.value, ast.Compare):
        out.refuse("this comparison does nothing: an assignment has one =")
    expressions.evaluate(out, scope, node.value)


@_do.register
def _assign(node: ast.Assign, out: Machine, scope: Scope) -> None:
    value = out.bound(expressions.evaluate(out, scope, node.value))
    for target in node.targets:
        assign(out, scope, target, value)


@_do.register
def _annotated(node: ast.AnnAssign, out: Machine, scope: Scope) -> None:
    if node.value is not None:
        assign(out, scope, node.target, out.bound(expressions.evaluate(out, scope, node.value)))


@_do.register
def _delete(node: ast.Delete, out: Machine, scope: Scope) -> None:
    for each in node.targets:
        scope.set(out, each.id if isinstance(each, ast.Name) else out.refuse("only a name can be deleted"), Gap.UNBOUND)


@_do.register
def _augmented(node: ast.AugAssign, out: Machine, scope: Scope) -> None:
    target, sign = node.target, expressions.SIGNS[type(node.op)]

    def applied(old: Any, operand: Any) -> Any:
        if isinstance(old, List) and sign in ("+", "*"):
            new = sequences.joined(out, sign, old, loops.listed(out, operand) if sign == "+" else operand)
            out.state[sequences.own_list(out, old, may_resize=True)] = out.state[new]
            return old
        if isinstance(old, list | set | dict) or is_array(old):
            sequences.own_list(out, old)
        return expressions.combined(out, sign, old, operand)

    def changed(old: Any) -> Any:
        operand = expressions.evaluate(out, scope, node.value)
        return out.cases(old, lambda each: applied(each, operand))

    if isinstance(target, ast.Name):
        return scope.set(out, target.id, changed(scope.get(out, target.id)))
    owner = expressions.evaluate(out, scope, target.value)
    if isinstance(target, ast.Attribute):
        value = changed(out.cases(owner, lambda each: expressions.attribute(out, each, target.attr)))
        out.cases(owner, lambda each: set_attribute(out, each, target.attr, value))
        return None
    index = out.bound(expressions.evaluate(out, scope, target.slice))

    def change(each: Any) -> None:
        # Each item adds to itself, which makes `counts[state] += 1` a sum over the neighbours.
        before = out.state[sequences.own_list(out, each)]
        operand = out.bound(expressions.evaluate(out, scope, node.value))
        if out.state[each] is not before:
            out.refuse("the right side changes the list that it is added to")
        sequences.change_item(out, each, index, lambda old: out.cases(old, lambda option: applied(option, operand)))

    out.cases(owner, change)
    return None


@_do.register
def _if(node: ast.If, out: Machine, scope: Scope) -> None:
    holds = expressions.condition(out, scope, node.test)
    out.branch(holds, lambda: execute(out, scope, node.body), lambda: execute(out, scope, node.orelse))


def _turn(out: Machine, scope: Scope, body: Sequence[ast.stmt], end: Target) -> None:
    def work(next_turn: Target) -> None:
        scope.loops.append((end, next_turn))
        try:
            execute(out, scope, body)
        finally:
            scope.loops.pop()

    tidily(out, lambda: out.region(work))


@_do.register
def _for(node: ast.For, out: Machine, scope: Scope) -> None:
    values = expressions.evaluate(out, scope, node.iter)

    def work(end: Target) -> None:
        def turn(value: Any) -> None:
            assign(out, scope, node.target, value)
            _turn(out, scope, node.body, end)

        loops.each(out, values, turn)
        execute(out, scope, node.orelse)

    out.region(work)


@_do.register
def _while(node: ast.While, out: Machine, scope: Scope) -> None:
    place = out.place

    def work(end: Target) -> None:
        def turn(done: Target) -> None:
            tidily(
                out,
                lambda: out.branch(expressions.condition(out, scope, node.test), lambda: None, lambda: out.leave(done)),
            )
            _turn(out, scope, node.body, end)

        def written_out(most: int) -> Callable[[], None]:
            def turns(done: Target) -> None:
                for _ in range(most):
                    turn(done)
                    # One that a cell can end, and that goes on for long, is better left a loop.
                    if most == _MAX_PLAIN_TURNS and len(done.exits) + len(end.exits) > most // 4:
                        break
                out.place = place
                out.refuse("this loop does not end")

            return lambda: out.region(turns)

        def rolled() -> None:
            out.place = place
            count = out.variable("int")
            out.assign(count, "0")

            def counted_turn(done: Target) -> None:
                out.assign(count, f"{count} + 1")
                out.raises_if(f"({count} > {_MAX_TURNS})", f"this loop has not ended after {_MAX_TURNS:,} turns")
                turn(done)

            out.loop(counted_turn, float("inf"))

        def otherwise() -> None:
            loops.first_that_works(out, rolled, written_out(_MAX_WRITTEN_TURNS), blames_first=True)

        loops.first_that_works(out, written_out(_MAX_PLAIN_TURNS), otherwise)
        execute(out, scope, node.orelse)

    out.region(work)


@_do.register(ast.Break)
@_do.register(ast.Continue)
def _jump(node: ast.stmt, out: Machine, scope: Scope) -> None:
    out.leave(scope.loops[-1][isinstance(node, ast.Continue)])


@_do.register
def _return(node: ast.Return, out: Machine, scope: Scope) -> None:
    assert scope.returns is not None
    value = expressions.evaluate(out, scope, node.value) if node.value else None
    if scope.on_return is not None:
        value = out.cases(value, scope.on_return)
    out.leave(scope.returns, value)


@_do.register
def _define(node: ast.FunctionDef, out: Machine, scope: Scope) -> None:
    if node.decorator_list:
        out.refuse("a function within a rule cannot have a decorator")
    scope.set(out, node.name, expressions.closure(out, scope, node))


@_do.register
def _import(node: ast.Import, out: Machine, scope: Scope) -> None:
    for each in node.names:
        top = _module(out, each.name, ())
        scope.set(out, each.asname or top.__name__, sys.modules[each.name] if each.asname else top)


@_do.register
def _import_from(node: ast.ImportFrom, out: Machine, scope: Scope) -> None:
    if node.level > 0:
        out.refuse("a relative import must stand outside the rule")
    module = _module(out, node.module or "", [each.name for each in node.names])
    for each in node.names:
        scope.set(out, each.asname or each.name, arithmetic.worked_out(out, getattr, module, each.name))


def _module(out: Machine, name: str, parts: Sequence[str]) -> Any:
    try:
        return __import__(name, fromlist=parts)
    except ImportError as error:
        out.refuse(f"ImportError: {error}")


def _words(node: ast.expr) -> str:
    """A message as it is written, since a kernel cannot format one."""
    if isinstance(node, ast.Call):
        return f"{ast.unparse(node.func)}: {', '.join(map(_words, node.args))}"
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


@_do.register
def _raise(node: ast.Raise, out: Machine, scope: Scope) -> None:
    out.raises(_words(node.exc) if node.exc else "RuntimeError")


@_do.register
def _assert(node: ast.Assert, out: Machine, scope: Scope) -> None:
    fails = arithmetic.negation(expressions.condition(out, scope, node.test))
    out.branch(fails, lambda: out.raises(f"AssertionError: {_words(node.msg or node.test)}"))


def _matches(out: Machine, scope: Scope, pattern: ast.pattern, value: Any) -> Any:
    if isinstance(pattern, ast.MatchValue):
        return logic.equal(out, value, expressions.evaluate(out, scope, pattern.value))
    if isinstance(pattern, ast.MatchSingleton):
        return logic.identical(out, value, pattern.value)
    if isinstance(pattern, ast.MatchAs):
        holds = _matches(out, scope, pattern.pattern, value) if pattern.pattern else True
        out.branch(holds, lambda: scope.set(out, pattern.name, value) if pattern.name else None)
        return holds
    if isinstance(pattern, ast.MatchOr):
        holds = False
        for each in pattern.patterns:
            holds = out.branch(holds, lambda: True, functools.partial(_matches, out, scope, each, value))
        return holds
    if not isinstance(pattern, ast.MatchSequence) or any(isinstance(each, ast.MatchStar) for each in pattern.patterns):
        out.refuse("a case can match values, names and sequences of them, joined by |")

    def of_option(option: Any) -> Any:
        items = sequences.fixed_items(out, option) if logic.is_sequence(option) else None
        holds = items is not None and len(items) == len(pattern.patterns)
        for each, item in zip(pattern.patterns, items or (), strict=False):
            holds = out.branch(holds, functools.partial(_matches, out, scope, each, item), lambda: False)
        return holds

    return out.cases(value, of_option)


@_do.register
def _match(node: ast.Match, out: Machine, scope: Scope) -> None:
    value = out.bound(expressions.evaluate(out, scope, node.subject))

    def rest(cases: Sequence[ast.match_case]) -> None:
        if not cases:
            return
        holds, guard = _matches(out, scope, cases[0].pattern, value), cases[0].guard
        if guard is not None:
            holds = out.branch(holds, lambda: expressions.condition(out, scope, guard), lambda: False)
        out.branch(holds, lambda: execute(out, scope, cases[0].body), lambda: rest(cases[1:]))

    rest(node.cases)
