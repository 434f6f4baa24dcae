"""Functions that a simulation calls as it runs."""

from __future__ import annotations

import itertools
import json
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _core, _turns
from ._values import plain, seconds_of, whole_of, wrong
from .errors import InputError

if TYPE_CHECKING:
    from ._simulation import Simulation


def triggers_of(every: Any, per_decade: Any, seconds: Any, at_end: Any) -> list[_core.Trigger]:
    """With none given, it is every generation."""
    if sum(each is not None for each in (every, per_decade, seconds)) > 1:
        raise InputError("give only one of `every`, `per_decade` and `seconds`")
    if not isinstance(plain(at_end), bool):
        raise wrong("at_end", "True or False", at_end)
    triggers = [_core.Trigger.at_end()] if at_end else []
    if per_decade is not None:
        triggers.append(_core.Trigger.per_decade(whole_of("per_decade", per_decade, 1)))
    if seconds is not None:
        triggers.append(_core.Trigger.every_seconds(seconds_of("seconds", seconds)))
    if every is not None or not triggers:
        triggers.append(_core.Trigger.every(whole_of("every", 1 if every is None else every, 1)))
    return triggers


def _name_for(callback: Callable[..., object], taken: set[str]) -> str:
    """By this, a checkpoint remembers that it has ended the run. One that was edited gets another."""
    code = getattr(callback, "__code__", None)
    numbers = [each for each in code.co_consts if isinstance(each, int | float)] if code else []
    stem = ascii((getattr(callback, "__qualname__", type(callback).__name__), code and code.co_names, numbers))
    return next(name for count in itertools.count() if (name := f"{stem} {count}") not in taken)


def _check_keys(value: Any) -> Any:
    """JSON would give a number back as a string."""
    if isinstance(value, dict) and not all(isinstance(key, str) for key in value):
        raise TypeError
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ():
        _check_keys(each)
    return value


class Observer:
    """What `Simulation.observe` returns."""

    def __init__(
        self, simulation: Simulation, callback: Callable[[Simulation], object], name: str, state: dict[str, Any] | None
    ) -> None:
        if not callable(callback):
            raise wrong("callback", "a function of the simulation", callback)
        if not isinstance(name, str) or not name.isprintable():
            raise wrong("name", "a line of text", name)
        if not isinstance(state, dict | None):
            raise wrong("state", "a dict", state)
        if state is not None and not name:
            raise InputError("`state` needs a `name` for checkpoints to keep it under")
        self._simulation = weakref.ref(simulation)
        self._callback = callback
        self._state = state
        self._save(False)
        self._name: str = name or _name_for(callback, {each._name for each in simulation._observers})
        self._native = _core.Observer(weakref.proxy(self), self._name, simulation._session.listener)

    def cancel(self) -> None:
        """The callback is called no more."""
        simulation = self._simulation()
        if simulation is not None and self in simulation._observers:
            with simulation._held() as core:
                core.remove(self._native)
                simulation._observers.remove(self)

    # The extension calls these three.

    def _observe(self) -> bool:
        simulation = self._simulation()
        assert simulation is not None  # It is the caller.
        team, thread = simulation._session.team, threading.get_ident()
        is_outermost = thread not in _turns.in_callback_since
        try:
            _turns.in_callback_since.setdefault(thread, time.monotonic())
            _turns.end_if_exiting()
            ends_run = plain(self._callback(simulation)) is True
        except BaseException:
            if team:
                team.agree(True, "a callback")
            raise
        finally:
            if is_outermost:
                _turns.in_callback_since.pop(thread, None)
        if team:
            team.agree(False, "a callback")
        return ends_run

    def _save(self, has_ended: bool) -> str:
        try:
            return json.dumps(
                {"ended": has_ended, "state": _check_keys(self._state)}, default=lambda array: array.tolist()
            )
        except (AttributeError, TypeError, ValueError, RecursionError):
            raise wrong("state", "a dict that JSON can hold, with only strings as keys", self._state) from None

    def _restore(self, text: str) -> bool:
        try:
            kept = json.loads(text or '{"ended": false, "state": null}')
            if self._state is not None and kept["state"] is not None:
                self._state.update(kept["state"])
            return kept["ended"] is True
        except (TypeError, ValueError, KeyError, RecursionError):
            raise InputError("what the checkpoint keeps under that name is not a Python callback's") from None
