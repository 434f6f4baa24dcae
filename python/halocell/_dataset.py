"""halocell.open, which needs xarray only once it is called."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from ._extras import needs

if TYPE_CHECKING:
    import xarray


def open(path: str | os.PathLike[str], *, chunks: Any = None) -> xarray.Dataset:
    """Opens a checkpoint, or any .h5 that halocell wrote, with a variable for each field.

    The axes are `replica`, `z`, `y` and `x`, where the run has them, and `NAME_element` for a field that is an array.
    The generation, the parameters and the replicas' seeds are coordinates. The rule, the checksum and the rest of what
    the file says are attributes.

    No cell is read until it is asked for. Then only the parts of the file that hold it are read, and each is held
    against its checksum. A file that is damaged, or has been replaced since it was opened, raises InputError.

    With `chunks`, as xarray.open_dataset takes them, the variables are dask arrays.
    """
    open_dataset = needs("xarray").open_dataset
    from ._backend import HalocellBackend

    dataset: xarray.Dataset = open_dataset(path, engine=HalocellBackend, chunks=chunks)
    for name in dataset.coords.keys() - dataset.xindexes.keys():
        dataset.variables[name].load()  # So that they are shown, and can be grouped by.
    return dataset
