"""Puts a rule's declarations and blocks together as one C++ text."""

from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field

from ..declarations import Convolution, Declaration, Field, Layer, Parameter, Table, ValueType
from ..source import Place, RuleError
from .blocks import Block, Setting, translated
from .convolutions import Terms
from .numbers import Kind, lifted, plain
from .tree import Text
from .writer import quoted

__all__ = ["Block", "Definition", "program_text"]

# compiler/ir/translation.cpp reads these two.
_HEAD = "// halocell: translated from the Python rule "
_ORIGINS = "// halocell: from each line here on, the line of Python and its file"

_MAX_BYTES = 1_000_000
_MAX_CONVOLUTIONS = 32
_TAKEN = {"block", "std", "min", "max", "Cell", "Neighbour", "Blocks", "random_below", "replica", "portable_exp"}


@dataclass
class Definition:
    name: str
    declared: dict[str, Declaration]
    scheme: str
    dimensions: int | None
    radius: int | None
    blocks: dict[tuple[str, str], Block] = field(default_factory=dict)
    derived: dict[str, str] = field(default_factory=dict)


def _checked_name(name: str, place: Place, is_global: bool = False) -> str:
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
        raise RuleError(f"{name!r} must be a name of ASCII letters, digits and _, which starts with a letter", place)
    if is_global and name in _TAKEN:
        raise RuleError(f"the name {name} already has a meaning: take another", place)
    return name


def _with_defaults(declared: dict[str, Declaration], blocks: list[Block]) -> dict[str, Declaration]:
    """An argument with a number for its default is a parameter."""
    declared = dict(declared)
    for block in blocks:
        for each in block.inputs():
            if not isinstance(plain(each.default), int | float) or (
                block.word == "CONVOLUTION" and block.is_given(each.name)
            ):
                continue
            if block.is_given(each.name):
                raise RuleError(f"the argument {each.name} has a meaning of its own, and so no default", block.place)
            try:
                made = Parameter(plain(each.default), type="float64" if each.annotation in (float, "float") else None)
            except RuleError as error:
                raise RuleError(f"{each.name}: {error}", block.place) from None
            known = declared.setdefault(each.name, made)
            if not isinstance(known, Parameter) or known.default != made.default:
                raise RuleError(f"{each.name} is declared already, and not with this default", block.place)
    return declared


def _constant(value: float, declared: ValueType) -> str:
    kind = {"bool": Kind.BOOL, "float32": Kind.FLOAT32, "float64": Kind.FLOAT}.get(declared.name, Kind.INT)
    return lifted(value, kind).code


def _rows(values: list[str]) -> list[str]:
    return [" " + ", ".join(values[i : i + 16]) + "," for i in range(0, len(values), 16)]


def _declaration(name: str, each: Declaration, place: Place) -> list[str]:
    _checked_name(name, place, not isinstance(each, Field | Layer))
    if isinstance(each, Field):
        high = f"{each.follows} {'-' if each.high < 0 else '+'} {abs(each.high)}" if each.follows else each.high
        head = f"{each.type.ctype}, {name}{f'[{each.length}]' if each.length else ''}"
        states = [
            f"STATE({_checked_name(state, place, True)}, {value}{f', {quoted(colour)}' if colour else ''});"
            for state, (value, colour) in each.states.items()
        ]
        return [f"FIELD({head}{'' if each.low is None else f', {each.low}, {high}'});", *states]
    if isinstance(each, Parameter):
        meaning = f", {quoted(each.meaning)}" if each.meaning else ""
        return [f"PARAMETER({each.type.ctype}, {name}, {each.default}, {each.low}, {each.high}{meaning});"]
    if isinstance(each, Table):
        head = f"TABLE({each.type.ctype}, {name}{''.join(f'[{side}]' for side in each.shape)})"
        values = [_constant(value, each.type) for value in each.values or ()]
        return [head + " = {", *_rows(values), "};"] if values else [head + ";"]
    return [f"LAYER({each.type.ctype}, {name});"] if isinstance(each, Layer) else []


def _of_terms(terms: Terms) -> Convolution:
    weights = terms.weights()
    dimensions = max(map(len, weights))
    padded: dict[tuple[int, ...], float] = {}
    for offset, weight in weights.items():
        key = (*offset, 0, 0)[:dimensions]
        padded[key] = padded.get(key, 0.0) + weight
    reaches = [max(abs(offset[axis]) for offset in padded) for axis in range(dimensions)]

    def nested(later: tuple[int, ...]) -> object:
        if len(later) == dimensions:
            return padded.get(later, 0.0)
        reach = reaches[dimensions - 1 - len(later)]
        return [nested((each, *later)) for each in range(-reach, reach + 1)]

    return Convolution(terms.field, nested(()))


def _convolution(name: str, each: Convolution, place: Place, setting: Setting) -> Text:
    head = f"CONVOLUTION({name}, {each.field}, {each.radius}{', normalised' if each.normalised else ''}) {{"
    if each.function is not None:
        block = Block("CONVOLUTION", name, each.function)
        return [(head, block.place), *translated(block, setting)[0], ("}", block.place)]
    reaches = dict(zip(("dx", "dy", "dz"), [side // 2 for side in reversed(each.shape)] + [0, 0], strict=False))
    is_outside = " || ".join(f"{axis} < -{reach} || {axis} > {reach}" for axis, reach in reaches.items())
    index = "".join(f"[{axis} + {reach}]" for axis, reach in reversed(list(reaches.items())[: len(each.shape)]))
    table = f"constexpr double _weights_{name.strip('_')}{''.join(f'[{side}]' for side in each.shape)} = {{"
    body = f" return {is_outside} ? 0 : _weights_{name.strip('_')}{index};"
    return [(line, place) for line in (table, *_rows([repr(value) for value in each.values]), "};", head, body, "}")]


def _head(block: Block, rule: Definition, phases: int, reach: int) -> str:
    if block.word == "PHASE" and phases == 1:
        return f"UPDATE({rule.scheme})" if rule.scheme else "UPDATE"
    if block.word == "PHASE":
        if rule.scheme:
            raise RuleError("a rule with a scheme has only one phase", block.place)
        return f"PHASE({_checked_name(block.name, block.place)}, {reach})"
    if block.word == "PICTURE":
        return f"PICTURE({', '.join(map(repr, block.arguments))})"
    return f"{block.word}({_checked_name(block.name, block.place)})" if block.name else block.word


def _used(prefix: str, text: Text) -> list[int]:
    return list(dict.fromkeys(int(each) for line, _ in text for each in re.findall(rf"\b{prefix}(\d+)\b", line)))


def _text(rule: Definition, finds_sums: bool) -> Text:
    place = next(iter(rule.blocks.values())).place
    # Draws are numbered through the text, so this is the order in which C++ rules usually have them.
    blocks = sorted(rule.blocks.values(), key=lambda block: block.word != "START")
    weighted = [
        Block("CONVOLUTION", name, each.function)
        for name, each in rule.declared.items()
        if isinstance(each, Convolution) and each.function
    ]
    declared = _with_defaults(rule.declared, blocks + weighted)
    block_cells = 1 << (rule.dimensions or 2) if rule.scheme == "margolus" else 0
    setting = Setting(declared, rule.radius, block_cells, {}, [] if finds_sums else None)
    bodies = [translated(block, setting) for block in blocks]
    sums = {name: each for name, each in declared.items() if isinstance(each, Convolution)}
    found = _used("_sum", [line for body, _ in bodies for line in body])
    if found and len(found) + len(sums) > _MAX_CONVOLUTIONS:
        return _text(rule, False)
    sums |= {f"_sum{k}": _of_terms((setting.sums or [])[k]) for k in found}

    axes = max(len(each) for each in [reach for _, reach in bodies] + [each.shape for each in sums.values()])
    dimensions = rule.dimensions or (axes if axes and not block_cells else 2)
    for block, (_, reach) in zip(blocks, bodies, strict=True):
        if any(reach[dimensions:]):
            raise RuleError(f"this reads along more axes than the rule's dimensions={dimensions}", block.place)
    radius = rule.radius or max(
        1, *(each for _, reach in bodies for each in reach), *(each.radius for each in sums.values()), 1
    )

    code: Text = [line for name, each in sums.items() for line in _convolution(name, each, place, setting)]
    phases = sum(block.word == "PHASE" for block in blocks)
    for block, (body, reach) in zip(blocks, bodies, strict=True):
        convolved = [each.radius for name, each in sums.items() if any(f"{name}()" in line for line, _ in body)]
        code += [
            (_head(block, rule, phases, max([0, *reach, *convolved])) + " {", block.place),
            *body,
            ("}", block.place),
        ]
    head = [_HEAD + rule.name, f"DIMENSIONS({dimensions});", f"RADIUS({radius});"]
    head += [line for name, each in declared.items() for line in _declaration(name, each, place)]
    tables = _used("_table", code)
    for k, ((form, values), name) in enumerate(setting.tables.items()):
        head += [f"constexpr {form.format(name)} = {{", *_rows(list(values)), "};"] if k in tables else []
    for name, formula in rule.derived.items():
        if (
            not re.fullmatch(r"[\w .+\-*/^()<>=!]+", str(formula), re.ASCII)
            or re.search(r"//|/\*", formula)
            or formula.count("(") != formula.count(")")
        ):
            raise RuleError(f"the formula for {name} is not one of numbers, names and + - * / ^ ( )", place)
        code.append((f"DERIVED({_checked_name(name, place)}, {formula});", place))
    return [(line, place) for line in head] + code


def program_text(rule: Definition) -> str:
    text = _text(rule, any(isinstance(each, Field) and each.type.name == "float32" for each in rule.declared.values()))
    runs = itertools.groupby(enumerate(text, 1), lambda each: (each[1][1].line, each[1][1].source.name))
    origins = [f"// {next(lines)[0]} {line} {' '.join(name.split())}" for (line, name), lines in runs]
    whole = "\n".join([*(line for line, _ in text), _ORIGINS, *origins, ""])
    if len(whole) > _MAX_BYTES:
        raise RuleError("written out, the rule is past the limit of 1 MB", text[0][1])
    return whole
