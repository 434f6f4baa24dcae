"""`halocell elements` and its forecast and tuning, as functions."""

from __future__ import annotations

import contextlib
import json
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
class ElementsResult:
    """The arrays are None on all ranks but the first. There is a row for each node that an element has."""

    record: Record
    """What `halocell elements --json` prints."""
    row_starts: NDArray[np.int64] | None = field(repr=False)
    """With `columns` and `values`, the matrix as compressed sparse rows."""
    columns: NDArray[np.int32] | None = field(repr=False)
    values: NDArray[np.float64] | None = field(repr=False)
    load: NDArray[np.float64] | None = field(repr=False)
    nodes: NDArray[np.float64] | None = field(repr=False)
    """The coordinates, shaped (rows, 3)."""
    tags: NDArray[np.int64] | None = field(repr=False)
    """Each row's tag in the file, or its index among the points."""
    local: NDArray[np.float64] | None = field(repr=False)
    """With `keep_local`, each element's matrix and load, shaped (elements, n, n + 1)."""

    @property
    def matrix(self) -> Any:
        """The same values as a `scipy.sparse.csr_array`, which needs SciPy."""
        if self.values is None:
            return None
        from scipy.sparse import csr_array  # type: ignore[import-untyped]

        return csr_array((self.values, self.columns, self.row_starts), shape=(self.record["rows"],) * 2)


def _flat_rows(name: str, given: Any, width: int, dtype: type) -> NDArray[Any]:
    if given is None:
        return np.empty(0, dtype)
    if mask_of(given) is not None:
        raise InputError(f"`{name}` has masked values")
    array = host_array(f"`{name}`", given)
    may_be_empty, may_be_one_row = dtype is np.int64, name == "coefficients"
    if array.size == 0 and may_be_empty:
        return np.empty(0, dtype)
    if array.dtype.kind not in ("iu" if dtype is np.int64 else "iuf"):
        raise InputError(
            f"`{name}` holds {array.dtype}, and must hold {'integers' if may_be_empty else 'real numbers'}"
        )
    if array.size == 0 or array.shape[-1:] != (width,) or array.ndim > 2 or (array.ndim == 1 and not may_be_one_row):
        wanted = f"({width},) or (elements, {width})" if may_be_one_row else f"(count, {width})"
        raise InputError(f"the shape of `{name}` is {array.shape}, and must be {wanted}")
    return np.ascontiguousarray(array, dtype).reshape(-1)


def _take_arrays(keywords: dict[str, Any], points: Any, tetrahedra: Any, prisms: Any) -> tuple[NDArray[Any], ...]:
    if points is None and (tetrahedra is not None or prisms is not None):
        raise InputError("`points` is missing: `tetrahedra` and `prisms` are indices of those")
    coefficients = None if is_text(keywords.get("coefficients")) else keywords.pop("coefficients", None)
    return (
        _flat_rows("points", points, 3, np.float64),
        _flat_rows("tetrahedra", tetrahedra, 4, np.int64),
        _flat_rows("prisms", prisms, 6, np.int64),
        _flat_rows("coefficients", coefficients, 14, np.float64),
    )


def elements(
    *,
    points: Any = None,
    tetrahedra: Any = None,
    prisms: Any = None,
    keep_local: bool = False,
    **keywords: Unpack[types.ElementsKeywords],
) -> ElementsResult:
    """Integrates first-order finite elements, and assembles their sparse matrix and load.

    >>> result = elements(box=8, shape="tet", source=2)
    >>> result.matrix, result.load, result.nodes

    In place of a `mesh` or a `box`, it takes `points` shaped (count, 3), with `tetrahedra` and `prisms` as their
    indices in Gmsh's order. The tetrahedra count as the first elements. `coefficients` is an array or a file, shaped
    (14,) or (elements, 14): A by rows, b, c and f.
    """
    given: dict[str, Any] = dict(keywords)
    keeps = bool(switch_of("keep_local", keep_local))
    arrays = _take_arrays(given, points, tetrahedra, prisms)
    with contextlib.closing(Session(given)) as session:
        flags = session.flags("elements", given)
        with session.held():
            report, starts, columns, values, load, nodes, tags, local = _core.elements(
                flags, arrays, keeps, session.ranks(), session.listener
            )
    record = _result((json.loads(report.json), ""))
    corners = 4 if record["kernels"][0]["shape"] == "tet" else 6
    nodes = None if nodes is None else nodes.reshape(-1, 3)
    local = None if local is None else local.reshape(-1, corners, corners + 1)
    return ElementsResult(record, starts, columns, values, load, nodes, tags, local)


def predict_elements(
    *, points: Any = None, tetrahedra: Any = None, prisms: Any = None, **keywords: Unpack[types.PredictElementsKeywords]
) -> pd.DataFrame:
    """Forecasts a call of `elements`: here, or with a row for each count of `nodes` of a `machine`."""
    given: dict[str, Any] = dict(keywords)
    arrays = _take_arrays(given, points, tetrahedra, prisms)
    with contextlib.closing(Session(given)) as session:
        flags = session.flags("predict elements", given)
        with session.held():
            report = _core.predict_elements(flags, arrays, session.listener)
    return frame_of(_result((json.loads(report.json), "")))


def tune_elements(**keywords: Unpack[types.TuneElementsKeywords]) -> Record:
    """Finds the fastest kernel configs for `elements` on this device. Later runs take them, and their times."""
    return _result(_call("tune elements", dict(keywords)))
