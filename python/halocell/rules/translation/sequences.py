"""Lists, tuples, arrays and dicts: their items, by an index that may differ from cell to cell."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..declarations import flattened
from . import integers, logic
from .arithmetic import binary, compared, extreme, negation, selected, worked_out
from .machine import Machine
from .numbers import Kind, Number, is_wide, kind_of, lifted, plain
from .values import Array, Either, Gap, Items, List, Neighbour, Symbolic, described, is_array, is_constant

MAX_ITEMS = 1 << 17


@dataclass(frozen=True, eq=False)
class Range(Symbolic):
    """One whose ends are not known."""

    start: Any
    stop: Any
    step: int


def new_list(out: Machine, items: Iterable[Any]) -> List:
    made = List()
    out.state[made] = Items(map(out.bound, items))
    return made


def may_be_absent(item: Any) -> bool:
    return isinstance(item, Either) and any(each is Gap.ABSENT for each in item.options)


def if_present(out: Machine, item: Any, work: Callable[[Any], Any]) -> None:
    def present(option: Any) -> None:
        if option is not Gap.ABSENT:
            work(option)

    out.cases(item, present) if may_be_absent(item) else present(item)


def _element(out: Machine, array: Array, index: Any) -> Any:
    indices = (*array.indices, out.bound(index))
    if len(indices) < len(array.shape):
        return replace(array, indices=indices)
    return array.element(array.code + "".join(f"[{lifted(each).code}]" for each in indices))


def items_of(out: Machine, value: Any) -> tuple[Any, ...]:
    """Those of a list may be absent."""
    if isinstance(value, List):
        return tuple(out.state[value])
    if isinstance(value, Array):
        return tuple(_element(out, value, k) for k in range(value.shape[len(value.indices)]))
    if isinstance(value, Number | Symbolic) or not isinstance(value, Iterable):
        out.refuse(f"{described(value)} cannot be used as a sequence here")
    if not hasattr(value, "__len__"):
        out.refuse("an iterator from outside the rule would be used up by the first cell: make it a list")
    if worked_out(out, len, value) > MAX_ITEMS:
        out.refuse(f"a sequence may have {MAX_ITEMS:,} items")
    out.steps += len(value) // 16
    is_unordered = isinstance(value, set | frozenset) and any(kind_of(each) is None for each in value)
    return tuple(map(plain, sorted(value, key=repr) if is_unordered else value))


def fixed_items(out: Machine, value: Any) -> tuple[Any, ...]:
    items = items_of(out, value)
    if any(map(may_be_absent, items)):
        out.refuse("this needs a list that has the same length in every cell")
    return items


def length_of(out: Machine, value: Any) -> Any:
    if is_constant(value) or isinstance(value, dict):
        return worked_out(out, len, value)
    if isinstance(value, Range):
        span = binary(out, "+", binary(out, "-", value.stop, value.start), value.step - (1 if value.step > 0 else -1))
        return extreme(out, max, binary(out, "//", span, value.step), 0)
    count: Any = 0
    for item in items_of(out, value):
        count = binary(out, "+", count, _is_present(out, item))
    return count


def _is_present(out: Machine, item: Any) -> Number | bool:
    if not may_be_absent(item):
        return True
    return negation(compared(out, "==", item.tag, [each is Gap.ABSENT for each in item.options].index(True)))


def checked_index(out: Machine, index: Any, length: Any) -> Any:
    """From 0. A negative one counts from the end."""
    if (kind_of(index) or Kind.FLOAT) > Kind.INT:
        out.refuse(f"an index is a whole number, and not {described(index)}")
    index = out.bound(integers.signed(out, index)) if isinstance(index, Number) else int(index)
    index = out.bound(selected(out, compared(out, "<", index, 0), binary(out, "+", index, length), index))
    is_inside = out.bound(logic.both(out, compared(out, "<=", 0, index), compared(out, "<", index, length)))
    out.raises_if(negation(is_inside), "IndexError: an index is out of range")
    if not isinstance(is_inside, Number):
        return index
    inside = lifted(out.bound(selected(out, is_inside, index, 0)))
    return replace(inside, low=max(inside.low, 0), high=min(inside.high, lifted(length).high - 1))


def as_table(out: Machine, value: Any) -> Array | None:
    """Of constant numbers, in up to three axes."""
    value = tuple(out.state[value]) if isinstance(value, List) else value
    if (
        not is_constant(value)
        or not hasattr(value, "__len__")
        or max(len(value), getattr(value, "size", 0)) > MAX_ITEMS
    ):
        return None
    shape, values = flattened(value) or ((), [])
    out.steps += len(values) // 16
    kinds = [kind for each in values if (kind := kind_of(each))]
    if not 1 <= len(shape) <= 3 or len(kinds) < len(values) or not all(abs(each) < math.inf for each in values):
        return None
    if max(kinds) == Kind.INT and is_wide(min(values), max(values)):
        return None
    first = value[(0,) * len(shape)] if is_array(value) else None
    return out.table(values, kind_of(first) or max(kinds), shape, first is not None)


def _picked(out: Machine, items: tuple[Any, ...], index: Any) -> Any:
    if not any(map(may_be_absent, items)):
        index = checked_index(out, index, len(items))
        bounds = lifted(index)
        found = items[bounds.low]
        for k in range(bounds.low + 1, bounds.high + 1):
            found = selected(out, compared(out, "==", index, k), items[k], found)
        return found
    index = checked_index(out, index, out.bound(length_of(out, items)))
    found, before = Gap.ABSENT, 0
    for item in items:
        option = out.without(item, Gap.ABSENT) if may_be_absent(item) else item
        is_it = logic.both(out, _is_present(out, item), compared(out, "==", index, before))
        found = option if found is Gap.ABSENT else selected(out, is_it, option, found)
        before = out.bound(binary(out, "+", before, _is_present(out, item)))
    return found


def looked_up(out: Machine, table: Mapping[Any, Any], key: Any, default: Any = Gap.ABSENT) -> Any:
    if is_constant(key):
        is_there = default is Gap.ABSENT or worked_out(out, operator.contains, table, key)
        return worked_out(out, operator.getitem, table, key) if is_there else default
    if default is Gap.ABSENT and hasattr(table, "__missing__"):
        out.refuse("a dict with a default of its own cannot be looked into by a cell's value: use its get()")
    found = default
    is_missing: logic.Truth = True
    for each, value in table.items():
        is_it = out.bound(logic.equal(out, key, plain(each)))
        if is_it is not False:
            found = plain(value) if found is Gap.ABSENT else selected(out, is_it, plain(value), found)
            is_missing = logic.both(out, is_missing, negation(is_it))
    if default is Gap.ABSENT:
        out.raises_if(is_missing, "KeyError: a key is not in the dict")
    return found


def item(out: Machine, value: Any, index: Any) -> Any:
    if isinstance(value, Mapping):
        return looked_up(out, value, index)
    is_known = is_constant(index) and not (
        isinstance(index, slice) and not is_constant((index.start, index.stop, index.step))
    )
    if is_known and not isinstance(value, Number | Symbolic):
        return worked_out(out, operator.getitem, value, index)
    if isinstance(index, slice):
        if not is_known:
            out.refuse("a slice needs ends that are the same in every cell")
        return new_list(out, worked_out(out, operator.getitem, fixed_items(out, value), index))
    if type(index) is tuple and is_array(value):
        if any(isinstance(each, slice) for each in index[:-1]):
            out.refuse("only the last axis can be sliced by a rule")
        for each in index:
            value = item(out, value, each)
        return value
    array = value if isinstance(value, Array) else None if is_known else as_table(out, value)
    if array is not None and not isinstance(value, Neighbour):
        return _element(out, array, checked_index(out, index, array.shape[len(array.indices)]))
    return _picked(out, items_of(out, value), index)


def own_list(out: Machine, value: Any, may_resize: bool = False) -> List:
    if not isinstance(value, List):
        out.refuse(f"{described(value)} cannot be changed. A rule can change its cell, and lists that it has made")
    if value.is_fixed and may_resize:
        out.refuse("a field's length cannot change")
    return value


def change_item(out: Machine, value: Any, index: Any, change: Callable[[Any], Any]) -> None:
    items = list(fixed_items(out, own_list(out, value)))
    index = checked_index(out, index, len(items))
    for k in range(lifted(index).low, lifted(index).high + 1):

        def assign(k: int = k) -> None:
            changed = out.bound(change(out.state[value][k]))
            out.state[value] = Items((*out.state[value][:k], changed, *out.state[value][k + 1 :]))

        out.branch(compared(out, "==", index, k), assign)


def joined(out: Machine, sign: str, a: Any, b: Any) -> Any:
    """a + b or a * b, where one is a sequence."""
    a, b = (b, a) if sign == "*" and kind_of(a) else (a, b)
    if sign == "*" and not (isinstance(b, int) and b * len(items_of(out, a)) <= MAX_ITEMS):
        out.refuse(f"a sequence is repeated a fixed number of times, up to {MAX_ITEMS:,} items")
    items = items_of(out, a) * b if sign == "*" else items_of(out, a) + items_of(out, b)
    return items if isinstance(a, tuple) else new_list(out, items)
