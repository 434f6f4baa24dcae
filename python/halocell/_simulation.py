"""The Simulation."""

from __future__ import annotations

import datetime
import json
import os
import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from . import _core
from ._access import ArrayAccess
from ._console import warn
from ._display import Display, picture_flags
from ._frames import Record, frame_of, means_frame, replicas_frame
from ._keywords import anchored, keyword_of, reworded, written_by
from ._observers import Observer, triggers_of
from ._parameters import Parameters
from ._session import Session, names_in, stopping_on_signals
from ._values import encoded, is_text, whole_of, wrong
from .errors import ArgumentError, HalocellWarning, InputError, Stopped

if TYPE_CHECKING:
    from typing import Self, Unpack

    import pandas as pd

    from ._types import PathLike, PictureKeywords, RunKeywords

Result = TypeVar("Result")

KEEPING_STATISTICS = frozenset({"stats", "stats-every", "stats-per-decade"})

_open: weakref.WeakValueDictionary[int, Simulation] = weakref.WeakValueDictionary()


class Simulation(ArrayAccess, Display):
    """A grid on its devices, to advance, look at and change.

    >>> sim = Simulation("B36/S23", shape=(256, 512), soup=0.4, seed=3)
    >>> sim.advance(100)
    >>> cells = sim["state"]

    Args:
        rule: A rule string, a name, a file, or a function under `@rule`. Default: the input's, else Life.
        shape: The grid, in NumPy's order: (rows, columns), or (slices, rows, columns).
        soup: The chance of each cell to start alive. Or give `input`, or neither and write the cells yourself.
        soup_box: Confines the soup, like (16, 16), with any `symmetry`. Without `shape`, it lies on an empty plane.
        parameters: The rule's, by name.
        replicas: A count, or values to combine, like {"seed": range(8), "temperature": [2.2, 2.3]}.
        steps: Where the run ends. Without it, the simulation goes on for as long as it is advanced.
        comm: A communicator of mpi4py's. Every rank must then make each call.
        progress: Whether long calls show a bar. Default: in a terminal or a notebook.
        **keywords: Any flag of `halocell run`, with underscores for its dashes.

    Raises:
        InputError: For whatever is wrong with these, before the first generation.
    """

    _native: _core.Simulation | None = None

    def __init__(self, rule: PathLike | None = None, **keywords: Unpack[RunKeywords]) -> None:
        if hasattr(self, "_session"):
            raise InputError("a simulation starts only once: make another")
        given: dict[str, Any] = {"rule": rule, **keywords}
        self._rule = rule  # A function's file lasts as long as the function does.
        self._session = Session(given)
        if isinstance(given.get("stats"), bool) and given.pop("stats") and given.get("stats_per_decade") is None:
            given.setdefault("stats_every", 1)
        self._flags = anchored(self._session.flags("run", given))
        self._names = names_in(self._flags)
        has_suffix = any(name == "rule" and b":" in value for name, value in self._flags)
        if not has_suffix and self._names.isdisjoint({"size", "soup-box", "input", "layer", "replicas", "config"}):
            raise InputError("the grid is missing: give `shape`, like (256, 512), or an `input`")
        self._observers: list[Observer] = []
        self._calls_at_end = False
        self._is_sound = True
        files = sorted(map(keyword_of, self._names & written_by("run") - {"checkpoint"}))
        self._unwritten = f"a simulation was dropped before finish(), which writes `{files[0]}`" if files else ""
        self._record: str | None = None
        with self._held(), self._session.staging.naming():
            keeps_statistics = not self._names.isdisjoint(KEEPING_STATISTICS)
            core = _core.Simulation.open(self._flags, keeps_statistics, self._session.ranks(), self._session.listener)
            self._about, self._native = core.description(), core
            self._session.turn.content = core
            _open[id(self)] = self
            if self._session.team:
                self._session.team.keep(weakref.ref(self), core)

    def _held(self) -> _core.Turn:
        return self._session.held()

    # Stepping.

    def advance(self, generations: int = 1) -> None:
        """Takes that many steps, or fewer if the run is over first.

        Other threads run meanwhile. Ctrl-C stops it at a whole generation, from which it can go on.

        Raises:
            Stopped: If a signal or a time limit has stopped the run at a checkpoint.
        """
        if type(generations) is not int or not 0 <= generations < 1 << 61:
            generations = whole_of("generations", generations)
        with self._held() as core:
            if self._names.isdisjoint(("checkpoint", "config")):
                return self._step(core.advance, generations)
            with stopping_on_signals("checkpoint" in self._names):
                self._step(core.advance, generations)
            if core.description().stopped_by:
                self._raise_if_stopped(core.record())

    def finish(self) -> Record:
        """Takes the `steps` that are left, writes the outputs, and returns the record.

        Without `steps`, the run ends where it stands. The cells can still be read afterwards.
        """
        with self._held() as core:
            if self._record is None:
                if self._about.last_generation is not None:
                    self.advance(self._about.last_generation - core.generation())
                report = self._step(core.finish)
                self._raise_if_stopped(report)
                self._record = report.json
        return self.record()

    def _step(self, work: Callable[..., Result], *arguments: int) -> Result:
        try:
            result = work(*arguments)
        except Exception:
            self._is_sound = False
            raise
        self._is_sound = True
        return result

    def _raise_if_stopped(self, report: _core.Report) -> None:
        if report.failure:
            self._record = report.json
            stopped = Stopped(reworded(report.failure))
            stopped.result = json.loads(report.json)
            raise stopped

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and type(self) is Simulation and not hasattr(Simulation, name):
            raise AttributeError(
                f"a simulation has no {name}: set sim.parameters[{name!r}], or a field as sim[{name!r}]"
            )
        super().__setattr__(name, value)

    def observe(
        self,
        callback: Callable[[Simulation], object],
        every: int | None = None,
        *,
        per_decade: int | None = None,
        seconds: float | datetime.timedelta | None = None,
        at_end: bool = False,
        name: str = "",
        state: dict[str, Any] | None = None,
    ) -> Observer:
        """Has `callback(simulation)` called as the simulation advances. If it returns True, the run is over.

        It may measure, read, write, save and set parameters, but not advance. What it raises reaches the caller.

        Args:
            every: Call it at step 0 and after every so many. Default: 1, unless another trigger is given.
            per_decade: Instead, this many times for each factor of ten in the steps.
            seconds: Instead, about this often.
            at_end: Call it in `finish`.
            name: Checkpoints keep its `state` under this name.
            state: A dict that JSON can hold. If the run was resumed, it is updated from the checkpoint now.
        """
        observer = Observer(self, callback, name, state)
        with self._held() as core:
            triggers = triggers_of(every, per_decade, seconds, at_end)
            self._observers.append(observer)
            for trigger in triggers:
                core.add(observer._native, trigger)
            self._calls_at_end |= bool(at_end)
        return observer

    # Where it stands.

    @property
    def rule(self) -> str:
        """The rule's name, as in a record."""
        return self._about.rule

    @property
    def backend(self) -> str:
        """What it runs on: "cuda", "cpu" or "reference"."""
        return self._about.backend

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the grid, or of an unbounded pattern's live cells, in NumPy's order. Any replicas come first."""
        with self._held() as core:
            return tuple(reversed(core.size()))

    @property
    def generation(self) -> int:
        """That of the present cells."""
        with self._held() as core:
            return core.generation()

    @property
    def is_over(self) -> bool:
        """Whether it has done its `steps`, met a stop, or been ended by a callback."""
        with self._held() as core:
            return core.is_over()

    @property
    def step_seconds(self) -> float:
        """The time spent in stepping so far, on the slowest rank."""
        with self._held() as core:
            return core.step_seconds()

    @property
    def parameters(self) -> Parameters:
        """The rule's parameters. A change counts from the next step on."""
        return Parameters(self)

    @parameters.setter
    def parameters(self, values: Mapping[str, Any]) -> None:
        if not isinstance(values, Mapping):
            raise wrong("parameters", "a mapping from names", values)
        Parameters(self).update(values)

    # Measurements.

    @property
    def population(self) -> int:
        """How many cells are not all zero, over all replicas."""
        with self._held() as core:
            return core.population()

    @property
    def checksum(self) -> str:
        """Of the cells alone, as in a record."""
        with self._held() as core:
            return core.checksum()

    @property
    def observables(self) -> dict[str, Any]:
        """The rule's observables and the derived quantities, now. With replicas, each is an array."""
        with self._held() as core:
            if not self._about.replicas:
                return core.observables(0)
            replicas = core.observables_by_replica()
        import numpy as np

        return {name: np.array([each[name] for each in replicas]) for name in replicas[0]}

    def record(self) -> Record:
        """What `halocell run --json` would print if the run ended here."""
        with self._held() as core:
            record: Record = json.loads(self._record or core.record().json)
        return record

    def statistics(self) -> pd.DataFrame:
        """The rows of `--stats` so far. Ask for them with `stats=True`, `stats_every` or `stats_per_decade`."""
        with self._held() as core:
            if self._names.isdisjoint(KEEPING_STATISTICS | {"config"}):
                raise InputError("the simulation keeps no statistics: make it with stats=True or stats_every=N")
            columns = core.statistics()
        return frame_of(columns)

    def means(self, pooled: bool = True) -> pd.DataFrame:
        """The means since `burn_in`, as the columns NAME and NAME_error. An error is NaN if the run is too short.

        There is a row for each value of the parameters, which pools the seeds, or else for each replica.
        """
        if self._names.isdisjoint({"burn-in", "config"}):
            raise InputError("the simulation takes no means: make it with burn_in=N, the steps before they begin")
        return means_frame(self.record(), pooled)

    def replicas(self) -> pd.DataFrame:
        """A row for each replica: its seed, parameters, population, checksum and observables, and what ended it."""
        return replicas_frame(self.record())

    # Files.

    def save(self, path: PathLike, **picture: Unpack[PictureKeywords]) -> None:
        """Writes the present generation, by the extension: .h5, .npy, .rle, .png and all that `--output` takes.

        An .h5 serves as the `input` of another simulation. The keywords choose a window, and how a picture looks.
        """
        if not is_text(path):
            raise wrong("path", "a string or a path", path)
        file = encoded("path", path)
        self._session.note_written(file)
        with self._held() as core:
            core.save(file, picture_flags(self, picture) if picture else [])

    def checkpoint(self) -> None:
        """Writes the file that `checkpoint` names, now. With `resume=True`, a later simulation goes on from it."""
        with self._held() as core:
            core.checkpoint()

    # The end.

    @property
    def closed(self) -> bool:
        return self._native is None

    def close(self) -> None:
        """Frees the devices. It takes no steps.

        A run that has no `steps` left is finished first, so that its outputs are written. Any other writes its
        checkpoint, if it has one.
        """
        self._close(self._wind_up)

    def _wind_up(self) -> None:
        files = self._names & written_by("run")
        has_outputs = self._calls_at_end or bool(files - {"stats", "frames"})
        if not (files or has_outputs or "config" in self._names):
            return
        if self._about.last_generation is None or self.is_over:
            self.finish()
        elif "checkpoint" in self._names:
            self.checkpoint()
        elif has_outputs:
            warn(f"the simulation was closed at generation {self.generation}, and wrote no outputs: finish() does")

    def _close(self, last_work: Callable[[], None] | None) -> None:
        if self._native is None:
            return
        with self._held() as core:
            if self._session.turn.depth > 1:
                raise InputError("a simulation cannot be closed from its callback: return True to end the run")
            try:
                if last_work and self._is_sound and self._record is None:
                    last_work()
            finally:
                self._session.turn.is_closed, self._native = True, None
                self._release_arrays()
                core.close()
                self._observers.clear()
                self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        elif not self._session.team:  # The other ranks may not be here.
            self._close(self.checkpoint if kind is KeyboardInterrupt and "checkpoint" in self._names else None)

    def __del__(self) -> None:
        if self._native is not None and self._is_sound and self._record is None and self._unwritten:
            warnings.warn(self._unwritten, HalocellWarning, stacklevel=1)

    def __reduce__(self) -> NoReturn:
        raise ArgumentError("a simulation cannot be pickled or copied: save('run.h5'), and give that as `input`")

    def __repr__(self) -> str:
        if self._native is None:
            return "<Simulation, closed>"
        about = self._about
        ranks = f", {about.ranks} ranks" if about.ranks > 1 else ""
        replicas = f", {about.replicas} replicas" if about.replicas else ""
        place = f" on {about.backend} ({about.device}{ranks})"
        if not self._session.is_free():
            return f"<Simulation of {about.rule}{replicas}{place}, in use>"
        # An unbounded pattern's shape takes all ranks to find.
        grid = about.boundary if "unbounded" in about.boundary else f"shape {self.shape[-about.dimensions :]}"
        return f"<Simulation of {about.rule}, {grid}{replicas}, generation {self.generation}{place}>"


def _keep_the_parents() -> None:
    """A child of a fork must not destroy them, which would remove the parent's locks and half-written files."""
    for simulation in list(_open.values()):
        _core.keep_for_ever(simulation)


os.register_at_fork(after_in_child=_keep_the_parents)
