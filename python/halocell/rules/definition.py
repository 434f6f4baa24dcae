"""A rule: its declarations and its functions."""

from __future__ import annotations

import functools
import hashlib
import os
import shutil
import tempfile
import types
import weakref
from collections.abc import Callable
from typing import Any, TypeVar, overload

from .declarations import Declaration, Field, whole
from .source import RuleError, tree_of
from .translation.program import Block, Definition, program_text

Function = TypeVar("Function", bound=Callable[..., Any])


class Rule:
    """What `rule` makes of a function. Its decorators add further functions, and calling it calls the first.

    It is translated whenever it is used, with the values that its functions' globals have then.
    """

    def __init__(self, function: Callable[..., Any], definition: Definition) -> None:
        self._function, self._definition = function, definition
        self._folder: str | None = None
        self.phase(function)
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<halocell rule {self._function.__name__}>"

    def __reduce__(self) -> str:
        return self._function.__qualname__

    @property
    def source(self) -> str:
        """The C++ rule that it stands for. Saved as a .hpp file, that runs where there is no Python."""
        try:
            return program_text(self._definition)
        except RuleError as error:
            # It shows the user's line, which the translator's own frames would bury.
            raise error.with_traceback(None) from None

    def __fspath__(self) -> str:
        """A file that holds `source`, and lasts as long as the rule."""
        text = self.source.encode(errors="replace")
        if self._folder is None:
            self._folder = tempfile.mkdtemp(prefix="halocell-rule-")
            weakref.finalize(self, _remove, self._folder, os.getpid())
        folder = os.path.join(self._folder, hashlib.sha256(text).hexdigest()[:16])
        path = os.path.join(folder, self._definition.name + ".hpp")
        os.makedirs(folder, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(text)
        os.replace(file.name, path)
        return path

    def _add(self, word: str, function: Function, arguments: tuple[float, ...] = ()) -> Function:
        """It takes the place of an earlier one of its name, as when a notebook's cell is run again."""
        if not isinstance(function, types.FunctionType):
            raise RuleError(f"a rule is made of plain functions, and not of {function!r:.60}")
        tree_of(function)
        name = function.__name__ if word in ("PHASE", "MEAN", "TOTAL", "MINIMUM", "MAXIMUM") else ""
        self._definition.blocks[word if word == "PHASE" or not name else "", name] = Block(
            word, name, function, arguments
        )
        return function

    def phase(self, function: Function) -> Function:
        """A further stage of each generation, which sees the results of those before it."""
        return self._add("PHASE", function)

    def start(self, function: Function) -> Function:
        """Sets `cell` at the start, when its fields are 0. Any soup or input is applied afterwards."""
        return self._add("START", function)

    def from_state(self, function: Function) -> Function:
        """Sets `cell` from the `state` of a soup or a pattern. Without this, that goes into the first field."""
        return self._add("FROM_STATE", function)

    def mean(self, function: Function) -> Function:
        """An observable of the function's name: the mean over all cells of what it returns."""
        return self._add("MEAN", function)

    def total(self, function: Function) -> Function:
        """As `mean`, for the sum."""
        return self._add("TOTAL", function)

    def minimum(self, function: Function) -> Function:
        """As `mean`, for the least value."""
        return self._add("MINIMUM", function)

    def maximum(self, function: Function) -> Function:
        """As `mean`, for the greatest value."""
        return self._add("MAXIMUM", function)

    def colour(self, function: Function) -> Function:
        """Each cell's colour in pictures: (red, green, blue) from 0 to 1, or a number like 0x228B22."""
        return self._add("COLOUR", function)

    @overload
    def picture(self, low: Function) -> Function: ...
    @overload
    def picture(self, low: float, high: float) -> Callable[[Function], Function]: ...
    def picture(self, low: Any, high: float | None = None) -> Any:
        """The value that pictures show. `@rule.picture(0, 1)` fixes its colour range."""
        if high is None:
            return self._add("PICTURE", low)
        return lambda function: self._add("PICTURE", function, (float(low), float(high)))

    def derive(self, **formulas: str) -> None:
        """Quantities made from observables and their means, as `heat="var(energy) * cells / temperature^2"`."""
        self._definition.derived.update(formulas)


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked process leaves it to its parent.
        shutil.rmtree(folder, ignore_errors=True)


def _scheme(given: Any) -> str:
    if isinstance(given, tuple) and len(given) == 2 and given[0] == "sublattices":
        return f"sublattices, {whole(given[1], 'the side of the sublattices', 2, 8)}"
    if given is not None and not (isinstance(given, str) and given in ("checkerboard", "margolus")):
        raise RuleError(f"the scheme is 'checkerboard', 'margolus' or ('sublattices', side), not {given!r:.40}")
    return given or ""


def rule(
    *misplaced: Any, **keywords: Declaration | int | str | tuple[str, int] | None
) -> Callable[[Callable[..., Any]], Rule]:
    """Makes a rule of a function that updates one cell.

        @hc.rule(s=hc.Field("uint8", 0, 1), p=hc.Parameter(0.3, 0.0, 1.0))
        def spread(cell, at, p):
            if at(-1, 0).s + at(1, 0).s > 0 and hc.chance(p):
                cell.s = 1

    Each keyword names a Field, Parameter, Layer, Table or Convolution, but for these three. `scheme` is "checkerboard",
    "margolus" or ("sublattices", side). `dimensions` and `radius` are found from the calls of `at` unless given.

    The function sets the fields of its first argument. `at(dx, dy)` is a cell as it was before the update. Further
    arguments go by their names: those that are declared, and x, y, z, width, height, depth, generation, replica and
    inside. Any other with a number for its default is a parameter.
    """
    declared = {name: each for name, each in keywords.items() if isinstance(each, Declaration)}
    options: dict[str, Any] = {name: each for name, each in keywords.items() if name not in declared}
    for name in options.keys() - {"scheme", "dimensions", "radius"}:
        raise RuleError(
            f"{name}= must be a Field, Parameter, Layer, Table or Convolution, as in {name}=hc.Parameter(0.5)"
        )
    if misplaced or not any(isinstance(each, Field) for each in declared.values()):
        raise RuleError('a rule names its fields as keywords, as in @hc.rule(s=hc.Field("uint8", 0, 1))')
    scheme = _scheme(options.get("scheme"))
    dimensions, radius = (
        None if options.get(name) is None else whole(options[name], f"a rule's {name}", 1, most)
        for name, most in (("dimensions", 3), ("radius", 64))
    )

    def decorate(function: Callable[..., Any]) -> Rule:
        name = "".join(c if c.isascii() and c.isalnum() else "_" for c in getattr(function, "__name__", "")[:64])
        return Rule(function, Definition(name, declared, scheme, dimensions, radius))

    return decorate
