"""C++ statements as a tree, and as text with nothing in it that no result needs."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..source import Place

_VARIABLE = re.compile(r"\b_\d+\b")


@dataclass
class Line:
    text: str
    place: Place
    sets: str | None = None
    """The variable that `text` is assigned to, if the line does nothing else."""


@dataclass
class If:
    condition: str
    place: Place
    then: Block
    otherwise: Block


@dataclass(eq=False)
class Region:
    """Statements that a Jump can leave."""

    place: Place
    flag: str
    """A variable that carries a jump through the regions within."""
    repeats: bool = False
    body: Block = field(default_factory=list)


@dataclass
class Jump:
    region: Region
    place: Place


Block = list["Line | If | Region | Jump | Block"]
"""A list within it keeps room for statements that are known only later."""

Text = list[tuple[str, Place]]


def _pruned(block: Block, needed: set[str] | None, ends: frozenset[Region]) -> Block:
    """Flat, and without the jumps to the `ends` that it reaches anyway."""
    kept: Block = []
    for node in reversed(block):
        reached = frozenset() if kept else ends
        if isinstance(node, list):
            kept += reversed(_pruned(node, needed, reached))
        elif isinstance(node, If):
            arms = [_pruned(arm, needed, reached) for arm in (node.then, node.otherwise)]
            kept += [If(node.condition, node.place, *arms)] if any(arms) else []
        elif isinstance(node, Region):
            node.body = _pruned(node.body, needed, frozenset() if node.repeats else reached | {node})
            is_left = any(isinstance(each, Jump) and each.region is node for each in _nodes(node.body))
            kept += [node] if is_left or node.repeats else reversed(node.body)
        elif isinstance(node, Jump):
            kept += [] if node.region in reached else [node]
        elif needed is None or node.sets is None or node.sets in needed:
            kept.append(node)
    return kept[::-1]


def _nodes(block: Block) -> Iterator[Line | If | Region | Jump]:
    for node in block:
        if not isinstance(node, list):
            yield node
        if not isinstance(node, Line | Jump):
            yield from _nodes(
                node
                if isinstance(node, list)
                else node.body
                if isinstance(node, Region)
                else node.then + node.otherwise
            )


def _needed(block: Block) -> set[str]:
    reads: dict[str | None, list[str]] = {}
    for node in _nodes(block):
        if isinstance(node, Line):
            reads.setdefault(node.sets, []).extend(_VARIABLE.findall(node.text))
        elif isinstance(node, If):
            reads.setdefault(None, []).extend(_VARIABLE.findall(node.condition))
    needed: set[str] = set()
    waiting = reads.get(None, [])
    while waiting:
        name = waiting.pop()
        needed.add(name)
        waiting += reads.pop(name, [])
    return needed


def _skip_copies(block: Block, uses: Counter[str]) -> None:
    """`a = value; b = a;` becomes `b = value;` where a has no other use."""
    kept: Block = []
    for node in block:
        last = kept[-1] if kept else None
        if isinstance(node, Line) and isinstance(last, Line) and node.text == last.sets and uses[node.text] == 2:
            kept[-1] = Line(last.text, last.place, node.sets)
            continue
        kept.append(node)
        for inner in (
            (node.then, node.otherwise) if isinstance(node, If) else [node.body] if isinstance(node, Region) else ()
        ):
            _skip_copies(inner, uses)
    block[:] = kept


def _add(text: Text, indent: str, place: Place, line: str) -> None:
    text.append((indent + line, place))


def _write(block: Block, inside: Region | None, indent: str, text: Text) -> list[Region]:
    """Gives the regions around `inside` that it jumps out of."""
    passing: list[Region] = []
    for node in block:
        assert not isinstance(node, list)

        add = functools.partial(_add, text, indent, node.place)
        if isinstance(node, Line):
            add(f"{node.sets} = {node.text};" if node.sets else node.text)
        elif isinstance(node, Jump):
            add("break;" if node.region is inside else f"{node.region.flag} = true; break;")
            passing += [] if node.region is inside else [node.region]
        elif isinstance(node, If):
            add(f"if ({'' if node.then else '!'}{node.condition}) {{")
            passing += _write(node.then or node.otherwise, inside, indent + " ", text)
            if node.then and node.otherwise:
                add("} else {")
                passing += _write(node.otherwise, inside, indent + " ", text)
            add("}")
        else:
            first = len(text)
            add("for (;;) {" if node.repeats else "do {")
            outer = dict.fromkeys(_write(node.body, node, indent + " ", text))
            add("}" if node.repeats else "} while (false);")
            if any(f"{node.flag} = true" in line for line, _ in text[first:]):
                text.insert(first, (f"{indent}{node.flag} = false;", node.place))
            if outer:
                add(f"if ({' || '.join(region.flag for region in outer)}) break;")
            passing += [region for region in outer if region is not inside]
    return passing


def text_of(block: Block, types: dict[str, str], place: Place) -> Text:
    """With the variables that are left numbered from 1, and declared first."""
    needed = None
    while True:
        block = _pruned(block, needed, frozenset())
        before, needed = needed, _needed(block)
        if needed == before:
            break
    words = (
        f"{each.sets} {each.text}" if isinstance(each, Line) else getattr(each, "condition", "")
        for each in _nodes(block)
    )
    _skip_copies(block, Counter(_VARIABLE.findall(" ".join(words))))
    text: Text = []
    _write(block, None, " ", text)
    names: dict[str, str] = {}
    text = [(_VARIABLE.sub(lambda m: names.setdefault(m[0], f"_{len(names) + 1}"), line), at) for line, at in text]
    by_type: dict[str, list[str]] = {}
    for old, new in names.items():
        by_type.setdefault(types[old], []).append(f"{new} = 0")
    rows = [(ctype, each[i : i + 12]) for ctype, each in by_type.items() for i in range(0, len(each), 12)]
    return [(f" {ctype} {', '.join(row)};", place) for ctype, row in rows] + text
