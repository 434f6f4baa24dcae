"""Lets one thread at a time use a simulation, and none but the main one when Python exits."""

from __future__ import annotations

import atexit
import os
import threading
import time
import weakref
from collections.abc import Callable

from . import _core
from .errors import Error

PATIENCE_SECONDS = 10.0

in_callback_since: dict[int, float] = {}
"""For each thread that the library has called back into Python."""
forks = 0
"""How many lie between this process and the one that imported halocell."""

_all: weakref.WeakValueDictionary[int, _core.Turn] = weakref.WeakValueDictionary()
_exiting_thread: int | None = None


def new_turn(listener: _core.Listener, on_leave: Callable[[], None]) -> _core.Turn:
    turn = _core.Turn(listener, _keep_waiting, on_leave)
    _all[id(turn)] = turn
    return turn


def _keep_waiting(holder: int, seconds: float) -> None:
    """Gives up on a holder that stays in a callback, since that may be waiting for this thread."""
    end_if_exiting()
    now = time.monotonic()
    if min(seconds, now - in_callback_since.get(holder, now)) > PATIENCE_SECONDS:
        raise Error(
            f"another thread's callback has kept this one waiting for {PATIENCE_SECONDS:.0f} seconds: "
            "while a callback runs, only its own thread can use the simulation"
        )


def end_if_exiting() -> None:
    if _exiting_thread is not None and _exiting_thread != threading.get_ident():
        raise SystemExit


@atexit.register
def _see_threads_out() -> None:
    """Python ends a daemon thread where it stands, which aborts the process if C++ is on its stack."""
    global _exiting_thread
    _exiting_thread = threading.get_ident()
    for thread in in_callback_since.keys() - {_exiting_thread}:
        _core.end_thread(thread)
    deadline = time.monotonic() + PATIENCE_SECONDS
    for turn in [reference() for reference in _all.valuerefs()]:
        while turn and turn.depth + turn.waiting > 0 and time.monotonic() < deadline:
            time.sleep(0.005)


def _after_a_fork() -> None:
    global forks
    forks += 1
    in_callback_since.clear()
    _all.clear()


os.register_at_fork(after_in_child=_after_a_fork)
