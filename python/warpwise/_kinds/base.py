"""What every kind of array can do, and NumPy's kind."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _devices, _dtypes, _native
from .._native import Array, Queue


class Kind:
    """The arrays of one framework on one device, and the queue for work on them."""

    #: What errors call it, or None if its arrays are on the host.
    place: str | None = None

    @property
    def queue(self) -> Queue:
        raise NotImplementedError

    def take(self, a: Any) -> Array:
        """An array of this kind, on the queue."""
        raise NotImplementedError

    def give(self, x: Array) -> Any:
        """A result, as an array of this kind."""
        raise NotImplementedError

    def give_like(self, x: Array, a: Any) -> Any:
        """The same for items that were taken from `a`."""
        return self.give(x)

    def to_numpy(self, a: Any) -> NDArray[Any]:
        """The values of an array of this kind, for looking at them on the host."""
        return fetch(self.take(a))


class OnHost(Kind):
    """NumPy's arrays, and all that NumPy can make one of."""

    @property
    def queue(self) -> Queue:
        return _devices.default_queue()

    def items(self, a: Any) -> tuple[NDArray[Any], str]:
        """An array with the bits of its items, and their type."""
        masked = sys.modules.get("numpy.ma")
        if masked is not None and masked.is_masked(a):
            raise TypeError("a masked array would lose its mask; call `compressed` or `filled`")
        array = np.asarray(a)
        return array, _dtypes.supported_name(array.dtype)

    def take(self, a: Any) -> Array:
        items = self.items(a)
        return upload(self.queue, *items, may_wait=True)

    def give(self, x: Array) -> Any:
        result = download(x, np.dtype(x.dtype))
        return result if x.ndim else result[()]

    def give_like(self, x: Array, a: Any) -> Any:
        return in_byte_order_of(a, self.give(x))

    def to_numpy(self, a: Any) -> NDArray[Any]:
        array, name = self.items(a)
        return _widened(array.view(np.uint16)) if name == "bfloat16" else array


def in_byte_order_of(a: Any, result: Any) -> Any:
    is_swapped = isinstance(a, np.ndarray) and not a.dtype.isnative
    return result.astype(a.dtype) if is_swapped else result


def in_c_order(array: NDArray[Any]) -> NDArray[Any]:
    """Its items, flat, contiguous and in the machine's byte order."""
    native = array.dtype if array.dtype.isnative else array.dtype.newbyteorder()
    return np.ascontiguousarray(array, native).reshape(-1)


def upload(queue: Queue, array: NDArray[Any], dtype: str, *, may_wait: bool = False) -> Array:
    return _native.upload(queue, in_c_order(array).view(np.uint8), array.shape, dtype, may_wait)


def download(x: Array, dtype: np.dtype[Any]) -> NDArray[Any]:
    result = np.empty(x.shape, dtype)
    _native.download(x, result.reshape(-1).view(np.uint8))
    return result


def fetch(x: Array) -> NDArray[Any]:
    """Waits for the values of `x`. Those of bfloat16 come as float32."""
    if x.dtype == "bfloat16":
        return _widened(download(x, np.dtype(np.uint16)))
    return download(x, np.dtype(x.dtype))


def _widened(bfloat16_bits: NDArray[np.uint16]) -> NDArray[np.float32]:
    return np.asarray(bfloat16_bits.astype(np.uint32) << np.uint32(16)).view(np.float32)
