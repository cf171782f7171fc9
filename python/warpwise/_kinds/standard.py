"""The arrays of JAX, and of any other library that follows the array API standard.

The standard has no current stream and no allocator. So the work runs on a stream of ours, in memory
of the driver's pool, and its result is copied into an array that the library has made. DLPack
orders the streams at both ends.
"""

from __future__ import annotations

import functools
import threading
from queue import SimpleQueue
from typing import Any

import numpy as np

from .. import _devices, _native
from .._native import Array, Queue
from .base import Kind, OnHost, download

# DLPack's numbers.
_ON_HOST = {1: "CPU", 3: "pinned"}
_ON_CUDA = {2: "CUDA", 13: "managed"}
_LEGACY_STREAM = 1
_NO_STREAM = -1


def kind_of(a: Any) -> Kind:
    device_type, index = a.__dlpack_device__()
    if device_type in _ON_CUDA:
        return OnGpu(a, index)
    if device_type in _ON_HOST:
        return OnCpu(a)
    raise TypeError(
        f"a {type(a).__qualname__} on DLPack's device type {int(device_type)} is not supported: "
        "warpwise takes arrays on the host and on CUDA GPUs"
    )


class OnCpu(OnHost):
    def __init__(self, a: Any) -> None:
        self._namespace, self._device = a.__array_namespace__(), a.device

    def give(self, x: Array) -> Any:
        return self._namespace.asarray(download(x, np.dtype(x.dtype)), device=self._device)


class OnGpu(Kind):
    def __init__(self, a: Any, index: int) -> None:
        self._namespace, self._device, self._index = a.__array_namespace__(), a.device, index
        self.place = f"an array of {self._namespace.__name__} on GPU {index}"
        self._queue = _devices.own_queue(index)

    @property
    def queue(self) -> Queue:
        return self._queue

    def take(self, a: Any) -> Array:
        capsule = a.__dlpack__(stream=self._queue.handle)
        return _native.borrow(self._queue, capsule, _Loan(self._queue, capsule))

    def give(self, x: Array) -> Any:
        xp = self._namespace
        # JAX narrows 64 bits to 32, unless it is told not to.
        dtype = xp.result_type(getattr(xp, x.dtype))
        try:
            result = xp.empty(x.shape, dtype=dtype, device=self._device)
            target = self.take(result)
        except RuntimeError as error:
            if "RESOURCE_EXHAUSTED" in str(error):
                raise MemoryError(str(error)) from None
            raise
        _native.assign(target, _native.cast(x, target.dtype))
        return xp.from_dlpack(_Written(result, self._queue, self._index)) if x.size else result


class _Written:
    """An array that the `queue` writes, for a consumer that has to wait for that."""

    def __init__(self, array: Any, queue: Queue, index: int) -> None:
        self._array, self._queue, self._index = array, queue, index

    def __dlpack_device__(self) -> Any:
        return self._array.__dlpack_device__()

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        if stream != _NO_STREAM:
            consumer = _devices.gpu(self._index).borrow_queue(stream or _LEGACY_STREAM, None)
            consumer.wait_for(self._queue)
        return self._array.__dlpack__(stream=stream, **options)


class _Loan:
    """Keeps a DLPack capsule until the work that is queued when it is dropped has run.

    The library would reuse the memory as soon as its own streams were done with it.
    """

    def __init__(self, queue: Queue, capsule: object) -> None:
        self._returns, self._held = _returns(), (queue, capsule)

    def __del__(self) -> None:
        self._returns.put(self._held)


@functools.cache
def _returns() -> SimpleQueue[tuple[Queue, object]]:
    loans: SimpleQueue[tuple[Queue, object]] = SimpleQueue()
    threading.Thread(target=_return, args=(loans,), name="warpwise loans", daemon=True).start()
    return loans


def _return(loans: SimpleQueue[tuple[Queue, object]]) -> None:
    while True:
        loan = loans.get()
        loan[0].synchronize()
        del loan
