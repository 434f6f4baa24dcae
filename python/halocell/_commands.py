"""The program's commands, as functions. Each takes its command's flags as keywords, and returns its JSON."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from . import _core
from ._console import warn
from ._extras import needs
from ._frames import Record, frame_of
from ._keywords import options_of, reworded, unknown
from ._session import Session, names_in, stopping_on_signals
from ._values import items_of
from .errors import Error, Stopped

if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Unpack

    import pandas as pd

    from . import _types as types
    from ._types import PathLike

ON_RANKS = ("run", "predict", "calibrate", "validate", "check")


def program() -> Path:
    """The native `halocell` program that came with this package, which jobs start."""
    from importlib import metadata

    found: list[Any] = [Path(__file__).parent / "halocell"]
    with contextlib.suppress(metadata.PackageNotFoundError):
        found += [file.locate() for file in metadata.files("halocell") or () if file.parts[-2:] == ("bin", "halocell")]
    for path in [*found, shutil.which("halocell")]:
        if path and os.path.isfile(path):
            return Path(path).resolve()
    raise Error("the halocell program, which jobs start, is neither with this package nor on the PATH")


def _call(command: str, keywords: dict[str, Any], passes_to: str | None = None) -> tuple[Any, str]:
    """Gives the result, and any failure. A job's keywords are its own, and those of the command that it `passes_to`."""
    if command not in ON_RANKS and "comm" in keywords:
        raise unknown("comm", [])
    session = Session(keywords)
    own = {name: value for name, value in keywords.items() if name in options_of(command) and name != "config"}
    for name in keywords.keys() - own.keys() - options_of(passes_to or command).keys():
        raise unknown(name, [*options_of(command), *options_of(passes_to or command)])
    with contextlib.closing(session), session.staging.naming():
        flags = session.flags(command, own if passes_to else keywords)
        passed_on = session.flags(passes_to, {k: v for k, v in keywords.items() if k not in own}) if passes_to else []
        started = os.fsencode(program()) if passes_to else b""
        try:
            with session.held(), stopping_on_signals(command == "run" and "checkpoint" in names_in(flags)):
                report = _core.call(command, flags, passed_on, started, session.ranks(), session.listener)
        finally:
            if passes_to:
                _restore_environment()
    return json.loads(report.json) if report.json else None, reworded(report.failure)


def _restore_environment() -> None:
    """The library takes Slurm's and the launcher's variables out of it, for what it starts."""
    for name, value in os.environ.items():
        os.putenv(name, value)


def _result(outcome: tuple[Any, str], kind: type[Error] = Error) -> Record:
    result, failure = outcome
    if failure:
        error = kind(failure)
        error.result = result
        raise error
    return cast(Record, result)


def run(rule: PathLike | None = None, **keywords: Unpack[types.RunKeywords]) -> Record:
    """Takes all of `steps`, writes the outputs, and returns the record. The keywords are `Simulation`'s.

    With a `checkpoint`, Ctrl-C writes one first.

    Raises:
        Stopped: If a signal or a time limit has stopped the run at a checkpoint.
    """
    return _result(_call("run", {"rule": rule, **keywords}), Stopped)


def predict(rule: PathLike | None = None, **keywords: Unpack[types.PredictKeywords]) -> pd.DataFrame:
    """Forecasts a run's time and memory, with a row for each of `nodes`, `ranks` or `slices`. It needs no GPU.

    >>> predict("ising", shape=(65536, 65536), steps=1000, machine="h100-infiniband", nodes=[1, 2, 4])

    The columns are the keys of `halocell predict --json`: `step_seconds`, its 90% range `low_seconds` to
    `high_seconds`, `total_seconds`, `bytes_per_device`, `fits` and more. `machine` is a preset's name, a profile's
    file, or what `calibrate` returned.
    """
    return frame_of(_result(_call("predict", {"rule": rule, **keywords})))


def calibrate(output: PathLike | None = None, **keywords: Unpack[types.CalibrateKeywords]) -> Record:
    """Measures this machine, and returns its profile, for `machine=`. With `comm`, only the first rank gets it."""
    return _result(_call("calibrate", {"output": output, **keywords}))


def validate(
    records: PathLike | Record | Iterable[PathLike | Record] | None = None, **keywords: Unpack[types.ValidateKeywords]
) -> Record:
    """Holds the forecasts of `machine` against records, or against runs of its own.

    Returns `cases`, `median_error`, `p90_error` and more. A median error over 25% is a warning, and one over a
    `max_error` that you give is an `Error`.
    """
    listed = {} if records is None else {"record": items_of("records", records)}
    result, failure = _call("validate", {**listed, **keywords})
    if failure and keywords.get("max_error") is None:
        warn(failure)
        failure = ""
    return _result((result, failure))


def tune(rule: PathLike | None = None, **keywords: Unpack[types.TuneKeywords]) -> Record:
    """Finds the fastest kernel config for a rule and `shape` on this device. Later runs take it."""
    return _result(_call("tune", {"rule": rule, **keywords}))


def submit(rule: PathLike | None = None, **keywords: Unpack[types.SubmitKeywords]) -> Record:
    """Queues a run under Slurm, sized by the model, that resumes until it is done. The job needs no Python.

    >>> submit("ising", shape=(65536, 65536), soup=0.5, steps=10**6, machine="machine.json", nodes=4, job_dir="big")

    It takes the keywords of the job and of the run together, and returns `job_ids`, `scripts`, `forecasts` and more.
    With `calibrate=True` or `check=True`, the job does that instead of a run.
    """
    passes_to = next((name for name in ("calibrate", "check") if keywords.get(name) is True), "run")
    return _result(_call("submit", {**({} if rule is None else {"rule": rule}), **keywords}, passes_to))


def scaling(rule: PathLike | None = None, **keywords: Unpack[types.ScalingKeywords]) -> Record:
    """Queues the run on each count of `nodes`, and a report of forecast against measurement."""
    return _result(_call("scaling", {"rule": rule, **keywords}, "run"))


def sweep(rule: PathLike | None = None, **keywords: Unpack[types.SweepKeywords]) -> Record:
    """Does a run for each combination of the values in `vary`, under Slurm or here. `gather` has the results.

    >>> sweep("ising", shape=(64, 64), steps=100, job_dir="scan", local=True,
    ...       vary={"soup": [0.1, 0.5], "parameters": {"temperature": [2.0, 2.5]}})
    """
    return _result(_call("sweep", {"rule": rule, **keywords}, "run"))


def status(job_dir: PathLike | Iterable[PathLike] | None = None, **keywords: Unpack[types.StatusKeywords]) -> Any:
    """Returns the state, progress and forecast end of the jobs in these folders, or a `checkpoint`'s generation."""
    return _result(_call("status", {"job_dir": job_dir, **keywords}))


def gather(job_dir: PathLike | None = None, **keywords: Unpack[types.GatherKeywords]) -> pd.DataFrame:
    """Collects a sweep's records into a CSV file, and returns its table."""
    pandas = needs("pandas")
    file = _result(_call("gather", {"job_dir": job_dir, **keywords}))["csv"]
    return cast("pd.DataFrame", pandas.read_csv(file, dtype={"checksum": str}))


def check(**keywords: Unpack[types.CheckKeywords]) -> Record:
    """Tests the devices, each transport and a checkpoint. If a part fails, the `Error`'s `result` has the report."""
    return _result(_call("check", {**keywords}))


def bench(**keywords: Unpack[types.BenchKeywords]) -> Record:
    """Measures the table of speeds, and the device's ceilings."""
    return _result(_call("bench", {**keywords}))


def describe(rule: PathLike, **keywords: Unpack[types.RulesKeywords]) -> Record:
    """Returns what a rule compiles to: its states or fields, its kernel, any `obstacle` to a quicker one, its rate."""
    return cast("list[Record]", _result(_call("rules", {"rule": rule, **keywords})))[0]


def list_rules() -> pd.DataFrame:
    """Returns the rules that have a name, with their parameters."""
    return frame_of(_result(_call("rules", {})))


def info() -> Record:
    """Returns the version, devices, libraries, compiler and cache, and what is missing."""
    return _result(_call("info", {}))
