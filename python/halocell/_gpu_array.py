"""What a read onto a GPU gives."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._array_likes import DLPACK_CUDA


class GpuArray:
    """A copy of a field or a layer on a GPU, which other libraries take over without copying it again.

    >>> cells = sim.read("state", device="gpu")
    >>> cupy.from_dlpack(cells), torch.from_dlpack(cells), jax.dlpack.from_dlpack(cells)

    Its values are complete, so any stream may use them. The memory lasts as long as any of those arrays.

    Attributes:
        shape: It is in C order.
        dtype: As NumPy has it.
        gpu: The CUDA ordinal of its GPU.
    """

    def __init__(self, values: _core.GpuValues, shape: tuple[int, ...], dtype: np.dtype[Any], gpu: int) -> None:
        self._values = values
        self.shape = shape
        self.dtype = dtype
        self.gpu = gpu

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: bool | None = None
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("a GpuArray is shared where it lies: copy the array that takes it over")
        return self._values.capsule()

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self.gpu

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": (self._values.address, False)}

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU must be copied to reach the host")
        array = np.empty(self.shape, self.dtype)
        self._values.copy_to_host(array)
        return array if dtype is None else array.astype(dtype, copy=False)

    def __repr__(self) -> str:
        return f"<GpuArray of {self.dtype}, shape {self.shape}, on GPU {self.gpu}>"
