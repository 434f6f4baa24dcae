"""A checkpoint as an xarray.Dataset: the engine "halocell" of xarray.open_dataset."""

from __future__ import annotations

import functools
import json
import math
import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from . import _core
from ._session import Session
from ._values import encoded
from .errors import Error, InputError

_AXES = ("x", "y", "z")
_ATTRIBUTES = (
    *("rule", "generation", "population", "checksum", "boundary", "states", "background"),
    *("soup", "seed", "input", "start_generation", "steps", "rule_source"),
)
_JSON_ATTRIBUTES = ("data", "attempts")


def _identity(header: dict[str, Any]) -> str:
    return json.dumps([header[key] for key in ("generation", "checksum", "size", "fields")])


# Each of dask's tasks may unpickle the array, and a file of one checksum should be verified only once.
@functools.lru_cache(maxsize=16)
def _reopen(path: str, identity: str) -> _core.CheckpointFile:
    file = _core.CheckpointFile(encoded("path", path))
    if _identity(json.loads(file.header())) != identity:
        raise InputError(f"{path} has been replaced since it was opened: open it again")
    return file


class _Field(BackendArray):
    """One field's values, with an axis for replicas, those of the grid from z to x, and one for an array's elements."""

    def __init__(self, path: str, file: _core.CheckpointFile, header: dict[str, Any], field: dict[str, Any]) -> None:
        self._path, self._identity, self._name = path, _identity(header), field["name"]
        self._file: _core.CheckpointFile | None = file
        self._grid = _grid_of(header)
        self._elements = (field["length"],) if field["length"] else ()
        self.shape = (*self._grid.values(), *self._elements)
        self.dtype = np.dtype(field["dtype"])

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_file": None}

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        """`key` has for each axis a number, a rising slice or a sorted array."""
        picked = [
            range(side)[part] if isinstance(part, slice) else np.atleast_1d(np.where(part < 0, part + side, part))
            for part, side in zip(key, self.shape, strict=True)
        ]
        places = dict(zip(self._grid, picked, strict=False))
        values = np.empty([*map(len, places.values()), *self._elements], self.dtype)
        if values.size:
            self._read_into(values, places)
        if self._elements:
            values = values[..., key[-1] if isinstance(key[-1], slice) else picked[-1]]
        return values.reshape([len(taken) for taken, part in zip(picked, key, strict=True) if not _is_number(part)])

    def _read_into(self, values: NDArray[Any], places: dict[str, Any]) -> None:
        if self._file is None:
            self._file = _reopen(self._path, self._identity)
        x, y, z = (places.get(axis, range(1)) for axis in _AXES)
        if "replica" in places and "z" in places:
            # In the file they lie one after another along z.
            for replica, cells in zip(places["replica"], values, strict=True):
                self._read_into(cells, {"x": x, "y": y, "z": np.asarray(z) + replica * self._grid["z"]})
            return
        along = [_places_of(axis) for axis in (x, y, places.get("replica", z))]
        session = Session({})
        with session.held():
            self._file.read(self._name, along, values.reshape(-1).view(np.uint8), session.listener)


def _is_number(part: Any) -> bool:
    return isinstance(part, int | np.integer)


def _places_of(indices: range | NDArray[Any]) -> _core.Places:
    if isinstance(indices, range):
        return _core.Places(indices.start, len(indices), indices.step if len(indices) > 1 else 1, [])
    return _core.Places(0, 0, 1, indices.tolist())


def _grid_of(header: dict[str, Any]) -> dict[str, int]:
    """The length of each axis, in NumPy's order."""
    replicas = len(header.get("replicas", ()))
    sides = dict(zip(_AXES, header["size"], strict=True))
    sides["z"] //= max(replicas, 1)
    grid = {axis: sides[axis] for axis in reversed(_AXES[: header["dimensions"]])}
    return {"replica": replicas, **grid} if replicas else grid


def _labels_of(header: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    """What tells runs apart: one value, or a list with one for each replica."""
    yield "generation", header["generation"]
    replicas = header.get("replicas")
    if not replicas:
        yield from header["parameters"].items()
        return
    yield "seed", np.array([replica["seed"] for replica in replicas], np.uint64)
    if any("soup" in replica for replica in replicas):
        yield "soup", [replica.get("soup", np.nan) for replica in replicas]
    for name in replicas[0]["parameters"]:
        yield name, [replica["parameters"].get(name, np.nan) for replica in replicas]


def _dataset_of(path: str) -> xr.Dataset:
    file = _core.CheckpointFile(encoded("path", path))
    header = json.loads(file.header())
    taken = {field["name"] for field in header["fields"]}

    def free(name: str) -> str:
        """The rule's fields keep their names, and whatever else wants one of those gives way."""
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    grid = _grid_of(header)
    if math.prod(grid.values()) != math.prod(header["size"]):
        raise InputError(f"{path} is damaged: its size is not that of its dimensions and replicas")
    names = {axis: free(axis) for axis in grid}
    corner = dict(zip(_AXES, header.get("corner", ()), strict=False))
    coords: dict[str, Any] = {
        names[axis]: pd.RangeIndex(corner.get(axis, 0), corner.get(axis, 0) + side) for axis, side in grid.items()
    }
    for name, value in _labels_of(header):
        coords[free(name)] = (names["replica"], value) if np.ndim(value) else value
    variables = {}
    for field in header["fields"]:
        axes = [*names.values(), *([free(field["name"] + "_element")] if field["length"] else [])]
        cells = indexing.LazilyIndexedArray(_Field(path, file, header, field))
        variables[field["name"]] = xr.Variable(axes, cells, {"range": field["range"]} if "range" in field else {})
    attrs = {name: header[name] for name in _ATTRIBUTES if header.get(name) not in (None, "")}
    attrs |= {name: json.dumps(header[name]) for name in _JSON_ATTRIBUTES if header.get(name)}
    if corner:
        attrs["corner"] = header["corner"][: header["dimensions"]]
    return xr.Dataset(variables, coords, attrs)


class HalocellBackend(BackendEntrypoint):
    """Reads halocell's checkpoints and .h5 outputs. See halocell.open."""

    description = "Opens halocell's checkpoints, and verifies what it reads"
    open_dataset_parameters = ("filename_or_obj", "drop_variables")

    def open_dataset(self, filename_or_obj: Any, *, drop_variables: str | Iterable[str] | None = None) -> xr.Dataset:
        if not isinstance(filename_or_obj, str | os.PathLike):
            raise InputError(f"a checkpoint is opened by its path, and not from a {type(filename_or_obj).__name__}")
        path = os.path.join(os.getcwd(), os.path.expanduser(os.fsdecode(filename_or_obj)))
        if not os.path.exists(path):
            raise InputError(f"there is no file {os.fsdecode(filename_or_obj)}")
        return _dataset_of(path).drop_vars(drop_variables or (), errors="ignore")

    def guess_can_open(self, filename_or_obj: Any) -> bool:
        if not isinstance(filename_or_obj, str | os.PathLike) or not os.fsdecode(filename_or_obj).endswith(".h5"):
            return False
        try:
            self.open_dataset(filename_or_obj)
        except Error:
            return False
        return True
