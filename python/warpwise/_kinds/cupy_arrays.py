"""CuPy's arrays."""

from __future__ import annotations

import functools
from typing import Any

import cupy

from .. import _devices, _native
from .._native import Array, Queue
from .base import Kind

#: For DLPack: the work is on the producer's own stream, so there is nothing to order.
_SAME_STREAM = -1


def kind_of(a: Any) -> Kind:
    return OnGpu(a.device.id)


class OnGpu(Kind):
    def __init__(self, index: int) -> None:
        self.place = f"a CuPy array on GPU {index}"
        device, stream = _devices.gpu(index), cupy.cuda.get_current_stream(index)
        self._queue = device.borrow_queue(stream.ptr, functools.partial(_allocate, index))

    @property
    def queue(self) -> Queue:
        return self._queue

    def take(self, a: Any) -> Array:
        capsule = a.__dlpack__(stream=_SAME_STREAM)
        return _native.borrow(self._queue, capsule, capsule)

    def give(self, x: Array) -> Any:
        return _native.release(x)


def _allocate(
    index: int, shape: tuple[int, ...], _: tuple[int, ...], dtype: str
) -> tuple[object, int]:
    with cupy.cuda.Device(index):
        array = cupy.empty(shape, dtype)
    return array, array.data.ptr
