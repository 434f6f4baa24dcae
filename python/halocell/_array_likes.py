"""Brings whatever users pass for an array into a form that the library takes, without changing a value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import ArgumentError, InputError

DLPACK_CUDA = 2
DLPACK_CUDA_MANAGED = 13
DLPACK_DEFAULT_STREAM = 1


def is_on_gpu(values: Any) -> bool:
    try:
        return values.__dlpack_device__()[0] in (DLPACK_CUDA, DLPACK_CUDA_MANAGED)
    except Exception:  # It has no DLPack, or lies on several devices.
        return False


def capsule_of(what: str, values: Any) -> Any:
    """Of an array on a GPU. Its library has the default stream wait for the values, and halocell waits for that."""
    try:
        return _detached(values).__dlpack__(stream=DLPACK_DEFAULT_STREAM)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{what} cannot be shared by DLPack: {error}") from error


def _detached(values: Any) -> Any:
    return values.detach() if getattr(values, "requires_grad", False) else values


def by_axis_names(values: Any, axes: Sequence[str]) -> Any:
    """The data of an xarray.DataArray. If all its dimensions are among `axes`, they take their places there."""
    dims = getattr(values, "dims", None)
    if not isinstance(dims, tuple) or not hasattr(values, "variable"):
        return values
    if not dims or not set(dims) <= set(axes):
        return values.data
    axes = axes[min(map(axes.index, dims)) :]
    ordered = values.transpose(*(axis for axis in axes if axis in dims))
    return ordered.data[tuple(slice(None) if axis in dims else None for axis in axes)]


def host_array(what: str, values: Any) -> NDArray[Any]:
    """Of bools, integers or real numbers, aligned and in the machine's byte order. A mask is left aside."""
    try:
        array = _as_array(values)
    except (OverflowError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"{what} must be an array of numbers: {error}") from error
    kind = array.dtype.kind
    if kind not in "biuf":
        found = array.dtype if kind != "O" or array.ndim > 0 else f"{type(values).__name__} objects"
        raise ArgumentError(f"{what} must hold bools, integers of up to 64 bits or real numbers, not {found}")
    dtype = np.dtype(f"{kind}{min(array.itemsize, 8)}")
    if dtype == array.dtype and array.flags.aligned and all(stride % array.itemsize == 0 for stride in array.strides):
        return array
    with np.errstate(over="ignore"):
        return array.astype(dtype, order="C")


def _as_array(values: Any) -> NDArray[Any]:
    if hasattr(values, "detach") and hasattr(values, "cpu"):  # PyTorch
        values = values.detach().cpu()
        values = values.float() if values.is_floating_point() and values.element_size() < 4 else values
    elif is_on_gpu(values) and hasattr(values, "get"):  # CuPy
        values = values.get()
    elif hasattr(values, "toarray"):  # SciPy's sparse arrays
        values = values.toarray()
    elif hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        values = np.from_dlpack(values)
    array = np.asarray(values)
    if array.dtype.kind == "O" and array.ndim > 0:
        return np.array(array.tolist())
    # JAX's narrow reals.
    return array.astype(np.float32) if array.dtype.name.startswith(("bfloat", "float8")) else array


def mask_of(values: Any) -> NDArray[np.bool_] | None:
    """None unless some value is masked."""
    is_masked = isinstance(values, np.ndarray) and hasattr(values, "mask") and np.ma.is_masked(values)
    return np.ma.getmaskarray(values) if is_masked else None


def converted(array: NDArray[Any], dtype: np.dtype[Any]) -> tuple[NDArray[Any], Any]:
    """The array as that type, and a value that it has lost, or None. Rounding to a real type loses none."""
    if array.dtype == dtype:
        return array, None
    with np.errstate(invalid="ignore", over="ignore"):
        result = array.astype(dtype)
        if dtype.kind == "f":
            lost = np.isinf(result) & ~np.isinf(array)
        else:
            lost = (result.astype(array.dtype) != array) | ((result < 0) != (array < 0))
    return result, array[lost].flat[0].item() if lost.any() else None
