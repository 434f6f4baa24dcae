"""Branches, jumps and loops whose course depends on a cell."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from ..source import Place, RuleError
from .convolutions import Terms
from .joins import Join
from .numbers import Facts, Kind, Number
from .tree import Block, If, Jump, Region
from .values import Either, Gap, Items
from .writer import Ended, Writer

State = dict[Hashable, Any]

MAX_STEPS = 500_000
_MAX_COUNTING_STEPS = 20_000
_MAX_COUNTED_TURNS = 130


@dataclass
class Exit:
    state: State
    value: Any
    room: Block
    place: Place


@dataclass(eq=False)
class Target:
    """The end of a region, and the paths that have come to it."""

    region: Region
    exits: list[Exit] = field(default_factory=list)


class Flow(Writer):
    def __init__(self, place: Place) -> None:
        super().__init__(place)
        self.state: State = {}
        """All that can change: variables, the cell's fields and the items of lists."""
        self.reach: tuple[int, ...] = ()
        """How far the reads go, along each axis that they name."""
        self.sums: list[Terms] | None = None
        """The long weighted sums so far, where those are looked for."""
        self.steps = 0
        self.unrolled = 1
        """How often the loops around are written out."""
        self._targets: list[Target] = []

    def _exit(self, value: Any) -> Exit:
        room: Block = []
        self.block.append(room)
        return Exit(self.state, value, room, self.place)

    @contextmanager
    def _writing(self, block: Block) -> Iterator[None]:
        outer, place, self.block = self.block, self.place, block
        try:
            yield
        finally:
            self.block, self.place = outer, place

    def _follow(self, block: Block, work: Callable[[], Any], exits: list[Exit]) -> None:
        with self._writing(block):
            try:
                exits.append(self._exit(self.bound(work())))
            except Ended:
                return

    def _meet(self, exits: list[Exit]) -> Any:
        if not exits:
            raise Ended
        if len(exits) == 1:
            self.state = exits[0].state
            return exits[0].value
        join, self.state = Join(self), {}
        for each in exits:
            self.steps += len(each.state) // 4
            each.state[self] = each.value
        for key in dict.fromkeys(key for each in exits for key in each.state):
            values = [each.state.get(key, Gap.UNBOUND) for each in exits]
            if all(value is values[0] for value in values):
                self.state[key] = values[0]
                continue
            self.steps += len(exits)
            # Only variables can be unbound. A path that lacks a list cannot refer to it.
            having = [
                (each, value)
                for each, value in zip(exits, values, strict=True)
                if isinstance(key, tuple) or key in each.state
            ]
            joined = self.state[key] = join.of([value for _, value in having])
            for each, value in having:
                if joined is not value:
                    with self._writing(each.room):
                        self.place = each.place
                        for copy in join.copies(joined, value):
                            self.assign(*copy)
        return self.state.pop(self)

    def _narrowed(self, state: State, facts: Facts) -> State:
        state = dict(state)
        for code, (low, high) in facts:
            for key, value in state.items():
                if isinstance(value, Number) and value.code == code and max(low, value.low) <= min(high, value.high):
                    state[key] = replace(value, low=max(low, value.low), high=min(high, value.high))
        return state

    def branch(
        self, condition: Number | bool, then: Callable[[], Any], otherwise: Callable[[], Any] = lambda: None
    ) -> Any:
        if not isinstance(condition, Number):
            return then() if condition else otherwise()
        node = If(condition.code, self.place, [], [])
        self.block.append(node)
        exits: list[Exit] = []
        before, was_certain = self.state, self.is_certain
        for block, work, facts in (
            (node.then, then, condition.facts[1]),
            (node.otherwise, otherwise, condition.facts[0]),
        ):
            self.state, self.is_certain = self._narrowed(before, facts), False
            self._follow(block, work, exits)
        self.is_certain = was_certain and len(exits) == 2 and not any(each.exits for each in self._targets)
        return self._meet(exits)

    def cases(self, value: Any, work: Callable[[Any], Any], first: int = 0) -> Any:
        """Does `work` with whichever option of an Either a cell has."""
        if not isinstance(value, Either):
            return work(value)
        option = value.options[first]

        def attempt() -> Any:
            undo = self.mark()
            try:
                return work(option)
            except RuleError:
                # Often no cell gets that far, as where a function's ifs cover every state.
                if option is not None or self.steps > MAX_STEPS:
                    raise
            undo()
            self.raises("TypeError: a value is None, as from a function that ends without `return`")

        if first == len(value.options) - 1:
            return attempt()
        is_first = Number(f"({value.tag.code} == {first})", Kind.BOOL, 0, 1, "bool")
        return self.branch(is_first, attempt, lambda: self.cases(value, work, first + 1))

    def without(self, value: Either, *gone: Any) -> Any:
        """The value, where it is known to be none of these options."""
        kept = [(k, each) for k, each in enumerate(value.options) if not any(each is other for other in gone)]
        if len(kept) <= 1 or len(kept) == len(value.options):
            return kept[0][1] if len(kept) == 1 else value
        code = "".join(f"{value.tag.code} == {k} ? {new} : " for new, (k, _) in enumerate(kept[:-1]))
        tag = self.bound(Number(f"({code}{len(kept) - 1})", Kind.INT, 0, len(kept) - 1, "int"))
        return Either(tag, tuple(each for _, each in kept))

    def region(self, work: Callable[[Target], Any], repeats: bool = False) -> Any:
        target = Target(Region(self.place, self.variable("bool"), repeats))
        self.block.append(target.region)
        was_certain = self.is_certain
        self._targets.append(target)
        try:
            self._follow(target.region.body, lambda: work(target), target.exits)
        finally:
            self._targets.pop()
        self.is_certain = was_certain and not any(each.exits for each in self._targets)
        return self._meet(target.exits)

    def leave(self, target: Target, value: Any = None) -> NoReturn:
        target.exits.append(self._exit(self.bound(value)))
        self.block.append(Jump(target.region, self.place))
        raise Ended

    def mark(self) -> Callable[[], None]:
        """Gives a function that undoes all that is done from now on."""
        block, length, state = self.block, len(self.block), dict(self.state)
        counts = [(each, len(each.exits)) for each in self._targets]
        rest = self.reach, self.is_certain, self.place, self.effects

        def undo() -> None:
            del block[length:]
            self.state = dict(state)
            for target, count in counts:
                del target.exits[count:]
            self.reach, self.is_certain, self.place, self.effects = rest

        return undo

    def loop(self, turn: Callable[[Target], None], most_turns: float) -> None:
        """Writes a C++ loop. A turn is tried again and again, until the variables hold all that it can give them."""
        join, start, head = Join(self, is_loop=True), self.state, dict(self.state)
        first_step = self.steps

        def attempt(target: Target, count: int) -> bool:
            nonlocal head
            self.state, self.is_certain = dict(head), False
            self.block.append(If(self.failed, self.place, [Jump(target.region, self.place)], []))
            turn(target)
            is_counted = most_turns <= _MAX_COUNTED_TURNS and self.steps < first_step + _MAX_COUNTING_STEPS
            join.widens = count >= 3 and not is_counted
            keys = [key for key in self.state if key in head or isinstance(key, tuple)]
            if any(isinstance(head.get(key), Items) and len(head[key]) != len(self.state[key]) for key in keys):
                self.refuse("a list cannot grow or shrink in a loop whose length is not fixed")
            wider = {key: join.of([head.get(key, Gap.UNBOUND), self.state[key]]) for key in keys}
            with_bounds = count < most_turns
            if any(join.outline(wider[key], with_bounds) != join.outline(head.get(key), with_bounds) for key in keys):
                head = wider
                return False
            copies = [copy for key in keys for copy in join.copies(head[key], self.state[key])]
            spares = [self.variable(self.types[name]) for name, _ in copies]
            for spare, (_, code) in zip(spares, copies, strict=True):
                self.assign(spare, code)
            for spare, (name, _) in zip(spares, copies, strict=True):
                self.assign(name, spare)
            return True

        def repeat(target: Target) -> NoReturn:
            undo, count, exits = self.mark(), 0, sum(len(each.exits) for each in self._targets)
            while not attempt(target, count):
                undo()
                count += 1
            if exits == sum(len(each.exits) for each in self._targets):
                self.place = target.region.place
                self.refuse("this loop does not end")
            raise Ended

        room = self._exit(None).room
        self.effects += 1
        try:
            self.region(repeat, repeats=True)
        finally:
            with self._writing(room):
                for key, joined in head.items():
                    for copy in join.copies(joined, start.get(key, Gap.UNBOUND)):
                        self.assign(*copy)
