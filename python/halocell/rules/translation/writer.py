"""Writes the statements of one of a rule's blocks."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, NoReturn

from ..source import Place, RuleError
from .numbers import Number
from .tree import Block, If, Line

_LONGEST_EXPRESSION = 100


class Ended(Exception):
    """No cell gets past this point, since it has jumped or failed."""


def quoted(text: str) -> str:
    """A C++ string, with nothing in it that would pass for one of the translation's names."""
    return '"' + re.sub(r"[\\?\x00-\x1f\x7f]|\b_(?=\d|sum|table)", " ", text.replace('"', "'")) + '"'


class Writer:
    def __init__(self, place: Place) -> None:
        self.place = place
        self.callers: list[Place | None] = []
        self.block: Block = []
        self.types: dict[str, str] = {}
        self.effects = 0
        """Counts the draws and faults, which must happen only where Python would get to them."""
        self.is_certain = True
        """Whether every cell gets here."""
        self.failed = self.variable("bool")
        """A cell goes on after its fault, with values that mean nothing, so this ends its loops."""

    def refuse(self, cause: str) -> NoReturn:
        raise RuleError(cause, self.place, [each for each in self.callers if each])

    def variable(self, ctype: str) -> str:
        name = f"_{len(self.types)}"
        self.types[name] = ctype
        return name

    def assign(self, name: str, code: str) -> None:
        self.block.append(Line(code, self.place, name))

    def held(self, code: str, ctype: str) -> str:
        if re.fullmatch(r"[\w.]+", code) and not code.startswith(("cell.", "block")):
            return code
        name = self.variable(ctype)
        self.assign(name, code)
        return name

    def bound(self, value: Any) -> Any:
        """The same value, worked out here and now."""
        if not isinstance(value, Number):
            return value
        fits = value.fits and self.held(value.fits, "bool")
        return replace(value, code=self.held(value.code, value.ctype), fits=fits)

    def brief(self, value: Any) -> Any:
        """An expression may be repeated in the next, so none is left to grow."""
        is_long = isinstance(value, Number) and len(value.code) + len(value.fits or "") > _LONGEST_EXPRESSION
        return self.bound(value) if is_long else value

    def drawn(self, value: Number) -> Number:
        name = self.variable(value.ctype)
        self.effects += 1
        self.block.append(Line(f"{name} = {value.code};", self.place))
        return replace(value, code=name)

    def _failure(self, message: str) -> Block:
        self.effects += 1
        return [Line(f"fail({quoted(message[:200])});", self.place), Line("true", self.place, self.failed)]

    def raises(self, message: str) -> NoReturn:
        """Python would raise an exception in each cell that gets here."""
        if self.is_certain:
            self.refuse(message)
        self.block.append(self._failure(message))
        raise Ended

    def raises_if(self, condition: Number | bool | str, message: str) -> None:
        if condition is True:
            self.raises(message)
        if condition is not False:
            code = condition if isinstance(condition, str) else condition.code
            self.block.append(If(code, self.place, self._failure(message), []))
