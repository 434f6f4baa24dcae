"""`halocell vlasov` and its forecast, tuning and job, as functions."""

from __future__ import annotations

import contextlib
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._array_likes import host_array, mask_of
from ._commands import _call, _result
from ._frames import Record, frame_of
from ._keywords import reworded
from ._session import Session, names_in, stopping_on_signals, switch_of
from ._values import is_text
from .errors import InputError, Stopped

if TYPE_CHECKING:
    from typing import Unpack

    import pandas as pd
    from numpy.typing import NDArray

    from . import _types as types

HISTORY_COLUMNS = ("time", "adm_mass", "max_compactness", "central_lapse")


@dataclass(frozen=True, eq=False)
class VlasovResult:
    """What has become of a star cluster."""

    record: Record
    """What `halocell vlasov --json` prints."""
    particles: NDArray[np.float64] | None = field(repr=False)
    """Rows (r, w, L, n) in their first order. None if they were not kept, and on all ranks but the first."""
    fields: NDArray[np.float64] = field(repr=False)
    """Rows (r, m, lapse), one for each node."""
    history: dict[str, NDArray[np.float64]] = field(repr=False)
    """`time`, `adm_mass`, `max_compactness` and `central_lapse` for each step from 0, as a DataFrame takes them."""

    @property
    def collapsed(self) -> bool:
        return bool(self.record["collapsed"])


def _take_array(keywords: dict[str, Any]) -> NDArray[np.float64] | None:
    """Takes `input` out of the keywords, unless it is a file."""
    given = keywords.get("input")
    if given is None or is_text(given):
        return None
    if mask_of(given) is not None:
        raise InputError("the input has masked values: leave those particles out")
    array = host_array("the input", keywords.pop("input"))
    if array.ndim != 2 or array.shape[1] != 4:
        raise InputError(f"the input's shape is {array.shape}, and must be (particles, 4), with rows (r, w, L, n)")
    return np.ascontiguousarray(array, np.float64)


def vlasov(*, keep_particles: bool = True, **keywords: Unpack[types.VlasovKeywords]) -> VlasovResult:
    """Evolves a spherical star cluster in general relativity. A collapse is a result like any other.

    >>> star = vlasov(model="king", y0=0.6, kick=-0.02, particles=50_000, cells=512, rmax=2, dt=0.0025, steps=2500)
    >>> star.collapsed, star.history["central_lapse"][-1]

    In place of a model, `input` is an array or an .npy file with a row (r, w, L, n) for each particle. With a
    `checkpoint`, Ctrl-C writes one first.

    Raises:
        Stopped: If a signal or a time limit has stopped the run at a checkpoint.
    """
    given: dict[str, Any] = dict(keywords)
    keeps = bool(switch_of("keep_particles", keep_particles))
    start = _take_array(given)
    with contextlib.closing(Session(given)) as session:
        flags = session.flags("vlasov", given)
        with session.held(), stopping_on_signals("checkpoint" in names_in(flags)):
            report, particles, fields, history = _core.vlasov(flags, start, keeps, session.ranks(), session.listener)
    record = _result((json.loads(report.json), reworded(report.failure)), Stopped)
    return VlasovResult(record, particles, fields, dict(zip(HISTORY_COLUMNS, history.T, strict=True)))


def predict_vlasov(**keywords: Unpack[types.PredictVlasovKeywords]) -> pd.DataFrame:
    """Forecasts a run of `vlasov`: here, or with a row for each count of `nodes` of a `machine`."""
    given: dict[str, Any] = dict(keywords)
    if (start := _take_array(given)) is not None:
        given["particles"] = len(start)
    return frame_of(_result(_call("predict vlasov", given)))


def tune_vlasov(**keywords: Unpack[types.TuneVlasovKeywords]) -> Record:
    """Finds the fastest kernel config for `vlasov` on this device. Later runs take it, and forecasts its timings."""
    return _result(_call("tune vlasov", dict(keywords)))


def submit_vlasov(**keywords: Unpack[types.SubmitVlasovKeywords]) -> Record:
    """Queues a run of `vlasov` under Slurm. It takes the keywords of the job and of the run together."""
    given: dict[str, Any] = dict(keywords)
    with tempfile.TemporaryDirectory(prefix="halocell-") as folder:
        if (start := _take_array(given)) is not None:
            given["input"] = Path(folder, "particles.npy")  # The job keeps a copy.
            np.save(given["input"], start)
        return _result(_call("submit vlasov", given, "vlasov"))
