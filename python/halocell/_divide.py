"""`halocell divide` and its forecast and tuning, as functions."""

from __future__ import annotations

import contextlib
import json
import operator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._array_likes import host_array, mask_of
from ._commands import _call, _result
from ._frames import Record, frame_of
from ._session import Session, switch_of
from ._values import is_text
from .errors import InputError

if TYPE_CHECKING:
    from typing import Unpack

    import pandas as pd
    from numpy.typing import NDArray

    from . import _types as types


@dataclass(frozen=True, eq=False)
class DivisionResult:
    """The arrays have the input's type. They are None on all ranks but the first."""

    record: Record
    """What `halocell divide --json` prints."""
    quotients: NDArray[Any] | None = field(repr=False)
    """In the input's shape. None if they were not kept."""
    remainders: NDArray[Any] | None = field(repr=False)
    """One for each number."""


def _take(keywords: dict[str, Any], name: str) -> Any:
    """Takes a keyword out, unless it is a file."""
    given = keywords.get(name)
    if given is None or is_text(given):
        return None
    if mask_of(given) is not None:
        raise InputError(f"`{name}` has masked values: leave those numbers out")
    return keywords.pop(name)


def _take_dividends(keywords: dict[str, Any]) -> NDArray[Any] | None:
    if (given := _take(keywords, "input")) is None:
        return None
    if isinstance(given, int) or (isinstance(given, (list, tuple)) and all(isinstance(each, int) for each in given)):
        raise InputError(
            "the input must be words: np.frombuffer(x.to_bytes(8 * words, 'little'), np.uint64) has those of x"
        )
    array = host_array("the input", given)
    if array.dtype not in (np.uint32, np.uint64):
        raise InputError(f"the input holds {array.dtype}, and must hold uint32 or uint64")
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"the input's shape is {array.shape}, and must be (count, words) or (words,), and not empty")
    return array


def _take_divisors(keywords: dict[str, Any]) -> NDArray[np.uint64] | None:
    if (given := _take(keywords, "divisors")) is None:
        return None
    wanted = "`divisors` must be a list of whole numbers from 1 to 2^64 - 1"
    if isinstance(given, (list, tuple, range)):  # NumPy would round some of these to floats.
        try:
            return np.frombuffer(b"".join(operator.index(d).to_bytes(8, "little") for d in given), np.uint64)
        except (OverflowError, TypeError) as error:
            raise InputError(wanted) from error
    array = host_array("the divisors", given)
    if array.ndim != 1 or array.dtype.kind not in "iu" or (array < 0).any():
        raise InputError(wanted)
    return np.ascontiguousarray(array, np.uint64)


def divide(*, keep_quotients: bool = True, **keywords: Unpack[types.DivideKeywords]) -> DivisionResult:
    """Divides long unsigned integers by one word, exactly.

    >>> x = np.array([[7, 0], [0, 1]], np.uint64)  # 7 and 2^64
    >>> divide(input=x, divisor=5).remainders

    `input` is an array or a file of uint32 or uint64, shaped (count, words) or (words,), with the lowest word first.
    In place of one `divisor`, `divisors` is an array or a file with one for each number.
    """
    given: dict[str, Any] = dict(keywords)
    if isinstance(divisor := given.get("divisor"), (float, np.floating)) and np.spacing(divisor) > 1:
        raise InputError(f"`divisor` is the float {divisor}, which may have been rounded: give an int")
    keeps = bool(switch_of("keep_quotients", keep_quotients))
    dividends, divisors = _take_dividends(given), _take_divisors(given)
    rows = None if dividends is None else np.ascontiguousarray(np.atleast_2d(dividends))
    with contextlib.closing(Session(given)) as session:
        flags = session.flags("divide", given)
        with session.held():
            report, quotients, remainders, shape = _core.divide(
                flags, rows, divisors, keeps, session.ranks(), session.listener
            )
    if quotients is not None:
        quotients = quotients.reshape(shape if dividends is None else dividends.shape)
    return DivisionResult(_result((json.loads(report.json), "")), quotients, remainders)


def predict_divide(**keywords: Unpack[types.PredictDivideKeywords]) -> pd.DataFrame:
    """Forecasts a call of `divide`: here, or with a row for each count of `nodes` of a `machine`."""
    given: dict[str, Any] = dict(keywords)
    if (dividends := _take_dividends(given)) is not None:
        count, words = np.atleast_2d(dividends).shape
        given |= {"random": count, "bits": 8 * dividends.itemsize * words, "word": 8 * dividends.itemsize}
    if _take_divisors(given) is not None:
        given["divisors"] = "divisors.npy"  # A forecast reads none.
    return frame_of(_result(_call("predict divide", given)))


def tune_divide(**keywords: Unpack[types.TuneDivideKeywords]) -> Record:
    """Finds the fastest kernel configs for `divide` on this device. Later runs take them, and forecasts their times."""
    return _result(_call("tune divide", dict(keywords)))
