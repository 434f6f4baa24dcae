"""Lets one thread at a time use a simulation, and none but the main one when Python exits."""

from __future__ import annotations

import atexit
import os
import threading
import time
import weakref

from . import _core
from .errors import Error

PATIENCE_SECONDS = 10.0

in_callback_since: dict[int, float] = {}
"""For each thread that the library has called back into Python."""

_all: weakref.WeakValueDictionary[int, Turn] = weakref.WeakValueDictionary()
_exiting_thread: int | None = None


class Turn:
    """A re-entrant lock. A thread gives up on a holder that stays in a callback, which may be waiting for it."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.holder = 0
        self.depth = 0
        _all[id(self)] = self

    def __enter__(self) -> None:
        if not self.lock.acquire(blocking=False):
            self._wait()
        self.holder = threading.get_ident()
        self.depth += 1

    def __exit__(self, *_: object) -> None:
        self.depth -= 1
        self.lock.release()

    def _wait(self) -> None:
        began = time.monotonic()
        while not self.lock.acquire(timeout=0.1):
            end_if_exiting()
            now = time.monotonic()
            if now - max(began, in_callback_since.get(self.holder, now)) > PATIENCE_SECONDS:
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
    for thread in list(in_callback_since):
        _core.end_thread(thread)
    deadline = time.monotonic() + PATIENCE_SECONDS
    for turn in [reference() for reference in _all.valuerefs()]:
        if turn and turn.lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
            turn.lock.release()


def _forget_other_threads() -> None:
    in_callback_since.clear()
    _all.clear()


os.register_at_fork(after_in_child=_forget_other_threads)
