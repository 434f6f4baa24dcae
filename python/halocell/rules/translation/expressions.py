"""Evaluates Python's expressions."""

from __future__ import annotations

import ast
import functools
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any

from ..source import Place
from . import arithmetic, calls, library, logic, loops, sequences, statements
from .flow import MAX_STEPS
from .machine import Machine
from .numbers import Kind, Number, kind_of, plain
from .scope import Comprehension, Scope, local_names
from .values import Array, Cell, Closure, Either, List, Neighbour, Symbolic, described, is_array, is_constant

SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.MatMult: "@",
}


def visit(out: Machine, scope: Scope, node: ast.expr | ast.stmt) -> None:
    out.steps += 1
    if node.lineno != out.place.line or scope.source is not out.place.source:
        out.place = Place(scope.source, node.lineno)
    if out.steps > MAX_STEPS:
        out.refuse(f"the rule takes over {MAX_STEPS:,} steps to write out")


def evaluate(out: Machine, scope: Scope, node: ast.expr) -> Any:
    outer = out.place
    visit(out, scope, node)
    value = _value_of(node, out, scope)
    out.place = outer
    return value


def condition(out: Machine, scope: Scope, node: ast.expr) -> logic.Truth:
    """Where only its truth counts, `a or b` need not keep either value."""
    if isinstance(node, ast.BoolOp):
        return logic.truth(out, _short_circuit(out, node, lambda each: condition(out, scope, each)))
    return logic.truth(out, evaluate(out, scope, node))


def spread(out: Machine, scope: Scope, nodes: Sequence[ast.expr]) -> list[Any]:
    values: list[Any] = []
    for each in nodes:
        is_starred = isinstance(each, ast.Starred)
        value = evaluate(out, scope, each.value if isinstance(each, ast.Starred) else each)
        values += loops.unpacked(out, value) if is_starred else [value]
    return values


def combined(out: Machine, sign: str, a: Any, b: Any) -> Any:
    if isinstance(a, Either) or isinstance(b, Either):
        return out.cases(a, lambda x: out.cases(b, lambda y: combined(out, sign, x, y)))
    has_array = is_array(a) or is_array(b)
    if has_array and not (is_constant(a) and is_constant(b)):
        out.refuse("a rule cannot do arithmetic on whole arrays: take their items one by one")
    if sign in ("+", "*") and not has_array and (logic.is_sequence(a) or logic.is_sequence(b)):
        return sequences.joined(out, sign, a, b)
    if not all(kind_of(each) or is_constant(each) for each in (a, b)):
        out.refuse(f"{sign} cannot be applied to {described(a)} and {described(b)}")
    return arithmetic.binary(out, sign, a, b)


def contains(out: Machine, container: Any, value: Any) -> Any:
    if isinstance(container, range | sequences.Range) and (kind_of(value) or Kind.FLOAT) <= Kind.INT:
        return logic.in_range(out, out.bound(value), container)
    if isinstance(container, str):
        return out.cases(value, lambda each: arithmetic.worked_out(out, container.__contains__, each))
    if is_constant(container) and is_constant(value):
        return arithmetic.worked_out(out, lambda: value in container)
    if is_array(container) and is_constant(container):
        container = container.ravel()
    value = out.bound(value)
    return library.any_of(out, container, lambda each: logic.equal(out, value, each))


def attribute(out: Machine, value: Any, name: str) -> Any:
    if isinstance(value, Cell | Neighbour):
        return out.get(value, name)
    if isinstance(value, Array) and name == "shape":
        return value.shape[len(value.indices) :]
    if (method := library.method(out, value, name)) is not None:
        return method
    if isinstance(value, Number | Symbolic):
        out.refuse(f"a rule cannot use .{name} of {described(value)}")
    found = None if isinstance(value, type | types.ModuleType) else inspect.getattr_static(value, name, None)
    if (
        isinstance(found, property)
        and isinstance(found.fget, types.FunctionType)
        and not calls.is_a_librarys(found.fget)
    ):
        return calls.call(out, found.fget, [value], {})
    return arithmetic.worked_out(out, getattr, value, name)


def closure(out: Machine, scope: Scope, node: ast.FunctionDef | ast.Lambda) -> Closure:
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    pairs = [
        *zip(positional[len(positional) - len(given.defaults) :], given.defaults, strict=True),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    return Closure(node, scope, {name.arg: out.bound(evaluate(out, scope, each)) for name, each in pairs if each})


@functools.singledispatch
def _value_of(node: ast.expr, out: Machine, scope: Scope) -> Any:
    out.refuse("this expression cannot be translated")


@_value_of.register
def _text(node: ast.JoinedStr, out: Machine, scope: Scope) -> Any:
    def part(each: ast.expr) -> Any:
        is_plain = isinstance(each, ast.FormattedValue) and each.conversion == -1 and not each.format_spec
        value = evaluate(out, scope, each.value if isinstance(each, ast.FormattedValue) and is_plain else each)
        return format(value) if is_constant(value) else out.refuse("a string must be the same in every cell")

    return "".join(map(part, node.values))


@_value_of.register
def _constant(node: ast.Constant, out: Machine, scope: Scope) -> Any:
    return node.value


@_value_of.register
def _name(node: ast.Name, out: Machine, scope: Scope) -> Any:
    return scope.get(out, node.id)


@_value_of.register
def _named(node: ast.NamedExpr, out: Machine, scope: Scope) -> Any:
    value = out.bound(evaluate(out, scope, node.value))
    scope.set(out, node.target.id, value)
    return value


@_value_of.register
def _attribute(node: ast.Attribute, out: Machine, scope: Scope) -> Any:
    return out.cases(evaluate(out, scope, node.value), lambda each: attribute(out, each, node.attr))


@_value_of.register
def _subscript(node: ast.Subscript, out: Machine, scope: Scope) -> Any:
    value, index = evaluate(out, scope, node.value), evaluate(out, scope, node.slice)
    return out.cases(value, lambda each: out.cases(index, lambda key: sequences.item(out, each, key)))


@_value_of.register
def _slice(node: ast.Slice, out: Machine, scope: Scope) -> Any:
    return slice(*(evaluate(out, scope, each) if each else None for each in (node.lower, node.upper, node.step)))


@_value_of.register
def _binary(node: ast.BinOp, out: Machine, scope: Scope) -> Any:
    # A long sum is a deep tree, so its left side is walked without recursion.
    chain = [node]
    while isinstance(chain[-1].left, ast.BinOp):
        chain.append(chain[-1].left)
    value = evaluate(out, scope, chain[-1].left)
    for each in reversed(chain):
        value = combined(out, SIGNS[type(each.op)], value, evaluate(out, scope, each.right))
    return value


@_value_of.register
def _unary(node: ast.UnaryOp, out: Machine, scope: Scope) -> Any:
    if isinstance(node.op, ast.Not):
        return arithmetic.negation(condition(out, scope, node.operand))

    def applied(value: Any) -> Any:
        if isinstance(node.op, ast.USub) and (kind_of(value) or is_constant(value)):
            return arithmetic.negative(out, value)
        if kind_of(value) is None:
            out.refuse(f"a sign cannot be applied to {described(value)}")
        return combined(out, "^", value, -1) if isinstance(node.op, ast.Invert) else combined(out, "*", value, 1)

    return out.cases(evaluate(out, scope, node.operand), applied)


def _short_circuit(out: Machine, node: ast.BoolOp, value_of: Callable[[ast.expr], Any]) -> Any:
    is_and = isinstance(node.op, ast.And)
    value = value_of(node.values[0])
    for each in node.values[1:]:
        before = out.bound(value)
        holds = logic.truth(out, before)
        ways = (lambda each=each: value_of(each), lambda before=before: _knowing(out, before, not is_and))
        value = out.branch(holds, *(ways if is_and else ways[::-1]))
        value = logic.with_facts(value, holds, is_and)
    return value


def _knowing(out: Machine, value: Any, holds: bool) -> Any:
    """The value, where this is known to be its truth."""
    if isinstance(value, Either) and holds:
        return out.without(value, None)
    if isinstance(value, Number) and value.kind == Kind.BOOL:
        return holds
    return value


@_value_of.register
def _boolean(node: ast.BoolOp, out: Machine, scope: Scope) -> Any:
    return _short_circuit(out, node, lambda each: evaluate(out, scope, each))


@_value_of.register
def _choice(node: ast.IfExp, out: Machine, scope: Scope) -> Any:
    holds = condition(out, scope, node.test)
    return out.branch(holds, lambda: evaluate(out, scope, node.body), lambda: evaluate(out, scope, node.orelse))


def _comparison(out: Machine, sign: ast.cmpop, a: Any, b: Any) -> Any:
    if isinstance(sign, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        operands = (a, b) if isinstance(sign, ast.Lt | ast.LtE) else (b, a)
        return logic.ordered(out, "<" if isinstance(sign, ast.Lt | ast.Gt) else "<=", *operands)
    if isinstance(sign, ast.In | ast.NotIn):
        holds = out.cases(b, lambda each: contains(out, each, a))
    else:
        holds = (logic.equal if isinstance(sign, ast.Eq | ast.NotEq) else logic.identical)(out, a, b)
    return arithmetic.negation(holds) if isinstance(sign, ast.NotIn | ast.NotEq | ast.IsNot) else holds


@_value_of.register
def _compare(node: ast.Compare, out: Machine, scope: Scope) -> Any:
    def rest(a: Any, k: int) -> Any:
        right = node.comparators[k]
        is_set = isinstance(right, ast.Set) and isinstance(node.ops[k], ast.In | ast.NotIn)
        b = (
            tuple(spread(out, scope, right.elts))
            if isinstance(right, ast.Set) and is_set
            else evaluate(out, scope, right)
        )
        if k == len(node.ops) - 1:
            return _comparison(out, node.ops[k], a, b)
        b = out.bound(b)
        holds = _comparison(out, node.ops[k], a, b)
        return logic.with_facts(out.branch(holds, lambda: rest(b, k + 1), lambda: False), holds, True)

    return rest(evaluate(out, scope, node.left), 0)


@_value_of.register
def _call(node: ast.Call, out: Machine, scope: Scope) -> Any:
    function, arguments = evaluate(out, scope, node.func), spread(out, scope, node.args)
    keywords: dict[str, Any] = {}
    for each in node.keywords:
        value = evaluate(out, scope, each.value)
        keywords.update({each.arg: value} if each.arg else arithmetic.worked_out(out, dict, value))
    return calls.call(out, function, arguments, keywords)


@_value_of.register
def _lambda(node: ast.Lambda, out: Machine, scope: Scope) -> Any:
    return closure(out, scope, node)


@_value_of.register
def _tuple(node: ast.Tuple, out: Machine, scope: Scope) -> Any:
    return tuple(map(out.bound, spread(out, scope, node.elts)))


@_value_of.register
def _list(node: ast.List, out: Machine, scope: Scope) -> Any:
    return sequences.new_list(out, spread(out, scope, node.elts))


def _keys(out: Machine, keys: Sequence[Any]) -> Sequence[Any]:
    if not all(map(is_constant, keys)):
        out.refuse("the items of a set and the keys of a dict must be the same in every cell")
    return keys


@_value_of.register
def _set(node: ast.Set, out: Machine, scope: Scope) -> Any:
    return arithmetic.worked_out(out, frozenset, _keys(out, spread(out, scope, node.elts)))


def _dict_of(out: Machine, pairs: Sequence[Any]) -> Any:
    _keys(out, [key for key, _ in pairs])
    return arithmetic.worked_out(out, dict, pairs)


@_value_of.register
def _dict(node: ast.Dict, out: Machine, scope: Scope) -> Any:
    pairs: list[Any] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            pairs += arithmetic.worked_out(out, dict, evaluate(out, scope, value)).items()
        else:
            pairs.append((evaluate(out, scope, key), out.bound(evaluate(out, scope, value))))
    return _dict_of(out, pairs)


def _comprehension(node: Comprehension, out: Machine, outer: Scope) -> Any:
    scope, first = Scope(local_names(node), outer.source, outer), evaluate(out, outer, node.generators[0].iter)
    element = ast.copy_location(ast.Tuple([node.key, node.value]), node) if isinstance(node, ast.DictComp) else node.elt

    def run(take: loops.Visit, level: int = 0) -> None:
        if level == len(node.generators):
            return take(evaluate(out, scope, element))
        clause = node.generators[level]

        def passed(tests: Sequence[ast.expr]) -> None:
            out.branch(condition(out, scope, tests[0]), lambda: passed(tests[1:])) if tests else run(take, level + 1)

        def turn(value: Any) -> None:
            statements.assign(out, scope, clause.target, value)
            passed(clause.ifs)

        return loops.each(out, evaluate(out, scope, clause.iter) if level else first, turn)

    made = loops.generator(out, run)
    if isinstance(node, ast.GeneratorExp):
        return made
    items: List = loops.listed(out, made)
    if isinstance(node, ast.ListComp):
        return items
    found = sequences.fixed_items(out, items)
    return _dict_of(out, found) if isinstance(node, ast.DictComp) else frozenset(_keys(out, found))


for _each in (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp):
    _value_of.register(_each, _comprehension)


@_value_of.register
def _yield(node: ast.Yield, out: Machine, scope: Scope) -> Any:
    assert scope.yields is not None
    scope.yields(plain(evaluate(out, scope, node.value)) if node.value else None)


@_value_of.register
def _yield_from(node: ast.YieldFrom, out: Machine, scope: Scope) -> Any:
    assert scope.yields is not None
    loops.each(out, evaluate(out, scope, node.value), scope.yields)
