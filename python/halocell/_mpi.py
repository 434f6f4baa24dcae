"""Runs on a communicator of mpi4py's. halocell never imports mpi4py itself, and so never starts MPI."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from array import array
from typing import TYPE_CHECKING, Any, Protocol

from . import _core
from ._values import wrong
from .errors import Error, InputError

if TYPE_CHECKING:
    from collections.abc import Callable

VOTE_SECONDS = 10.0

_teams: list[Team] = []


class Member(Protocol):
    def close(self) -> None: ...


def mpi() -> Any:
    return sys.modules.get("mpi4py.MPI")


def abort_at_exit() -> None:
    """The other ranks may be waiting for this one, and would wait in vain while it waited in MPI_Finalize."""
    if mpi():
        from mpi4py.run import set_abort_status

        set_abort_status(1)


def check_usable() -> None:
    if mpi().Is_finalized():
        raise InputError("MPI has been finalised")
    if mpi().Query_thread() < mpi().THREAD_SERIALIZED and threading.current_thread() is not threading.main_thread():
        raise InputError("MPI was started for the main thread alone")


def check_communicator(comm: Any) -> None:
    if not mpi() or not isinstance(comm, mpi().Comm):
        raise wrong("comm", "a communicator of mpi4py's", comm)
    if not _core.MPI_FAMILY:
        raise InputError("this halocell was built without MPI")
    if not mpi().Is_initialized():
        raise InputError("`comm` needs MPI to be initialised")
    theirs = mpi().Get_library_version().partition("\n")[0].partition(",")[0]
    if ("Open MPI" in theirs) != (_core.MPI_FAMILY == "Open MPI") or not _core.mpi_is_started():
        raise InputError(
            f"mpi4py uses another MPI library ({' '.join(theirs.split())}) than halocell, which was built with "
            f"{_core.MPI_FAMILY} or its like: build both with the same one"
        )
    check_usable()
    if comm == mpi().COMM_NULL:
        raise InputError("`comm` is MPI.COMM_NULL: this rank has no part in the simulation")
    if comm.Is_inter():
        raise InputError("`comm` is an intercommunicator: merge it first")


class Team:
    """Several ranks that run simulations together.

    Taking a simulation down is collective, and Python collects garbage on each rank at its own time. So the team keeps
    what is dropped until the next call that they all make.
    """

    def __init__(self, comm: Any) -> None:
        self._comm = comm.Dup()
        self._kept: list[tuple[Callable[[], object], Member]] = []
        self._unanswered: list[object] = []

    @staticmethod
    def of(comm: Any) -> Team:
        for team in _teams:
            if team._comm.Compare(comm) == mpi().CONGRUENT:
                return team
        # These parts of Open MPI make files of their own beside a checkpoint, which has no use for them.
        os.environ.setdefault("OMPI_MCA_sharedfp", "^lockedfile,individual")
        _teams.append(Team(comm))
        return _teams[-1]

    def keep(self, owner: Callable[[], object], member: Member) -> None:
        """`owner` is a weak reference."""
        self._kept.append((owner, member))

    def clear_away(self) -> None:
        """Collective. Closes what every rank has dropped."""
        if not self._kept:
            return
        dropped = array("i", [owner() is None for owner, _ in self._kept])
        self._comm.Allreduce(mpi().IN_PLACE, dropped, mpi().MIN)
        for (_, member), is_dropped in zip(self._kept, dropped, strict=True):
            if is_dropped:
                member.close()
        self._kept = [each for each, is_dropped in zip(self._kept, dropped, strict=True) if not is_dropped]

    def agree(self, has_failed: bool, what: str) -> None:
        """Collective. Raises on the other ranks if any has failed.

        One that has failed waits only so long, as the others may be in a collective call that it never came to.
        """
        first = array("i", [self._comm.rank if has_failed else self._comm.size])
        request = self._comm.Iallreduce(mpi().IN_PLACE, first, mpi().MIN)
        began = time.monotonic()
        while not request.Test():
            waited = time.monotonic() - began
            if has_failed and waited > VOTE_SECONDS:
                self._unanswered += request, first
                return abort_at_exit()
            time.sleep(min(waited / 16, 0.01)) if waited > 0.001 else os.sched_yield()
        if not has_failed and first[0] < self._comm.size:
            raise Error(f"{what} failed on rank {first[0]}")


@atexit.register
def _abort_after_an_exception() -> None:
    if _teams and hasattr(sys, "last_value") and not hasattr(sys, "ps1"):
        abort_at_exit()
