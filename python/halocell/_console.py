"""Where the library's notes, warnings and progress go."""

from __future__ import annotations

import logging
import re
import sys
import threading
import time
import warnings
from types import FrameType
from typing import Any

from . import _core, _turns
from ._keywords import reworded
from .errors import HalocellWarning

LOG = logging.getLogger("halocell")
QUIET_SECONDS = 1.0
DRAW_EVERY_SECONDS = 0.2
# A rule of real numbers, or with a layer, has no quicker kernel to fall from.
SLOW_KERNEL = re.compile(r"kernel \w+, a cell at a time, since (?!.*\b(float|double|real|has the layer)\w*\b)")


def warn(message: str) -> None:
    """Points at the first line outside the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("halocell", "contextlib"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, HalocellWarning, stacklevel=level)


class TerminalBar:
    def __init__(self) -> None:
        self._width = 0

    def draw(self, share: float, words: str) -> None:
        line = f"[{'#' * int(20 * share):.<20}] {words}"
        self._write(f"\r{line:{self._width}}")
        self._width = len(line)

    def erase(self) -> None:
        self._write(f"\r{'':{self._width}}\r")

    @staticmethod
    def _write(text: str) -> None:
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except (OSError, ValueError):
            LOG.debug("progress cannot be shown")  # A terminal that has gone must not end the run.


class NotebookBar:
    def __init__(self) -> None:
        self._handle: Any = sys.modules["IPython.display"].display({}, raw=True, display_id=True)

    def draw(self, share: float, words: str) -> None:
        html = f'<progress value="{share:.3f}"></progress> {words}'
        self._handle.update({"text/html": html, "text/plain": words}, raw=True)

    def erase(self) -> None:
        self._handle.update({"text/plain": ""}, raw=True)


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    return hasattr(shell, "kernel")


class Console:
    """All ranks hear the same, so only the first speaks."""

    def __init__(self, speaks: bool, quiet: bool, progress: bool | None) -> None:
        self._speaks = speaks
        self._notes = speaks and not quiet
        self._progress = progress if self._notes else False
        self._bar: TerminalBar | NotebookBar | None = None
        self._drawn = 0.0
        self._first: tuple[float, int] | None = None
        """When this call's progress was first heard of, and where it stood."""

    def note(self, text: str) -> None:
        if self._notes:
            LOG.log(logging.WARNING if SLOW_KERNEL.match(text) else logging.INFO, "halocell: %s", reworded(text))

    def warning(self, text: str) -> None:
        if self._speaks:
            self.end()
            warn(reworded(text))

    def poll(self, done: int, total: int) -> None:
        _turns.end_if_exiting()
        if self._progress is False or total <= 0:
            return
        now = time.monotonic()
        if self._first is None or done < self._first[1]:
            self._first = now, done
        seconds, gained = now - self._first[0], done - self._first[1]
        if seconds < QUIET_SECONDS or gained == 0 or now - self._drawn < DRAW_EVERY_SECONDS:
            return
        self._drawn = now
        self._bar = self._bar or self._new_bar()
        if self._bar:
            left = _core.describe_seconds(seconds * (total - done) / gained)
            self._bar.draw(done / total, f"{100 * done // total:3}%  {left} left  {done}/{total}")

    def end(self) -> None:
        bar, self._bar, self._first = self._bar, None, None
        if bar:
            bar.erase()

    def _new_bar(self) -> TerminalBar | NotebookBar | None:
        if threading.current_thread() is not threading.main_thread() and not self._progress:
            return None
        if in_notebook():
            return NotebookBar()
        is_terminal = sys.stderr is not None and not sys.stderr.closed and sys.stderr.isatty()
        return TerminalBar() if self._progress or is_terminal else None
