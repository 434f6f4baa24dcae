"""What surrounds each call into the library: its flags, ranks, listener and lock."""

from __future__ import annotations

import json
import os
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core, _mpi, _turns
from ._console import Console, warn
from ._keywords import Flags, flags_of, options_of, written_by
from ._staging import Staging
from ._values import plain, wrong
from .errors import InputError

STALL_SECONDS = 300


class Session:
    """One command, or the life of one simulation."""

    def __init__(self, keywords: dict[str, Any]) -> None:
        """Takes `comm`, `progress` and `quiet` out of the keywords."""
        self._comm = keywords.pop("comm", None)
        progress, quiet = (switch_of(name, keywords.pop(name, None)) for name in ("progress", "quiet"))
        if self._comm is not None:
            _mpi.check_communicator(self._comm)
        is_shared = self._comm is not None and self._comm.size > 1
        self.team = _mpi.Team.of(self._comm) if is_shared else None
        console = Console(not is_shared or self._comm.rank == 0, bool(quiet), progress)
        self.listener = _core.Listener(console)
        self.turn = _turns.new_turn(self.listener, console.end)
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self.staging = Staging()
        self._forks = _turns.forks

    def held(self) -> _core.Turn:
        """Each call into the library is made in a `with` block of this."""
        if self._forks != _turns.forks:
            raise InputError("a simulation cannot be used after a fork: make it in the process that runs it")
        _turns.end_if_exiting()
        if self._comm is not None:
            _mpi.check_usable()
        return self.turn

    def is_free(self) -> bool:
        """Whether this thread could enter now."""
        if self._forks != _turns.forks or (self._comm is not None and _mpi.mpi().Is_finalized()):
            return False
        return not self.listener.is_speaking and (self.turn.depth == 0 or self.turn.holder == threading.get_ident())

    def flags(self, command: str, keywords: Mapping[str, Any]) -> Flags:
        keywords = self.staging.with_files(keywords)
        keywords = {name: self._with_json_in_files(name, value) for name, value in keywords.items()}
        has_deadline = any(keywords.get(name) is not None for name in ("stall_timeout", "config"))
        if self.team and "stall_timeout" in options_of(command) and not has_deadline:
            keywords["stall_timeout"] = STALL_SECONDS
        if sys.executable:
            os.environ.setdefault("HALOCELL_PYTHON", sys.executable)  # It translates a rule's .py file.
        flags = flags_of(command, keywords)
        for name, value in flags:
            if name in written_by(command):
                self.note_written(value)
        return flags

    def note_written(self, file: bytes) -> None:
        if self._comm is None and not _core.is_first_process():
            warn(
                f"every process that was launched runs on its own, and each may overwrite {os.fsdecode(file)}: give "
                "comm=MPI.COMM_WORLD to share the work, or comm=MPI.COMM_SELF if each has files of its own"
            )

    def ranks(self) -> _core.Communicator:
        if self.team:
            self.team.clear_away()
        return _core.Communicator() if self._comm is None else _core.communicator_of(self._comm.py2f())

    def _with_json_in_files(self, keyword: str, value: Any) -> Any:
        """A profile or a record may be given as the dict that halocell returned."""
        if keyword in ("record", "measured") and isinstance(value, list | tuple):
            return [self._file_of(keyword, each) if isinstance(each, dict) else each for each in value]
        return (
            self._file_of(keyword, value) if keyword in ("machine", "measured") and isinstance(value, dict) else value
        )

    def _file_of(self, keyword: str, value: dict[str, Any]) -> Path:
        try:
            text = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise wrong(keyword, "what halocell returned, or its file", value) from None
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="halocell-")
        path = Path(tempfile.mkdtemp(dir=self._folder.name), f"{keyword}.json")
        path.write_text(text)
        return path

    def close(self) -> None:
        self.staging.close()
        if self._folder:
            self._folder.cleanup()


def switch_of(keyword: str, value: Any) -> bool | None:
    value = plain(value)
    if value is not None and not isinstance(value, bool):
        raise wrong(keyword, "True or False", value)
    return value


def names_in(flags: Flags) -> frozenset[str]:
    return frozenset(name for name, _ in flags)


def stopping_on_signals(has_checkpoints: bool) -> _core.StopSignals:
    """In its `with` block, SIGTERM and SIGUSR1 stop a run at a checkpoint, as they do in the program."""
    return _core.StopSignals(has_checkpoints and threading.current_thread() is threading.main_thread())
