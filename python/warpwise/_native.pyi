"""Arrays on a device, with the library's plans as functions. Item types go by NumPy's names.

Each function queues its work on its first array's queue, and takes its results and scratch from
that queue's allocator. It waits only where it says so. An axis is not negative. Offsets come with
whether to wait for their check.
"""

from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

from ._typing import Allocator

VERSION: str

class NoGpuError(RuntimeError): ...

@final
class Device:
    @staticmethod
    def gpu(index: int | None) -> Device:
        """With no index, the first that can run the kernels."""
    @staticmethod
    def emulator() -> Device: ...
    @staticmethod
    def checking(seed: int) -> Device:
        """The emulator, which raises if a kernel races or reads what was never written."""
    @property
    def index(self) -> int: ...
    def queue(self) -> Queue:
        """A new stream."""
    def host_queue(self) -> Queue:
        """A new stream for arrays from the host, whose memory is kept and can be capped."""
    def borrow_queue(self, stream: int, allocate: Allocator | None) -> Queue:
        """The caller's stream, with what allocates for it."""

@final
class Queue:
    @property
    def handle(self) -> int: ...
    def wait_for(self, other: Queue) -> None:
        """Orders the two streams, and does not wait itself."""
    def synchronize(self) -> None: ...
    def set_memory_cap(self, bytes: int | None) -> None: ...
    def release_memory(self) -> None: ...

@final
class HostBytes:
    """`numpy.asarray` takes them with no copy."""

@final
class HostLine:
    """Items on the host, of any length. Each method waits. Indices and counts are of 64 bits."""

    def __new__(cls, queue: Queue, bytes: NDArray[np.uint8], dtype: str) -> HostLine: ...
    @staticmethod
    def folded_as(items: str, operator: str, dtype: str) -> str:
        """The type that such items must have for `scan` and `reduce`."""
    def sort(self, descending: bool, wanted: tuple[bool, bool]) -> tuple[HostBytes, HostBytes]: ...
    def top_k(self, k: int, largest: bool) -> tuple[HostBytes, HostBytes]: ...
    def scan(self, operator: str, dtype: str) -> HostBytes: ...
    def reduce(self, operator: str, dtype: str) -> HostBytes: ...
    def run_lengths(self) -> tuple[HostBytes, HostBytes]: ...
    def flag_indices(self) -> HostBytes: ...
    def count_between(self, edges: Sequence[float]) -> HostBytes: ...

@final
class Array:
    @property
    def queue(self) -> Queue: ...
    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    def transpose(self, axes: Sequence[int]) -> Array: ...
    def part(self, start: int, end: int) -> Array:
        """`self[start:end]`"""
    def reversed(self) -> Array:
        """`self[::-1]`"""
    def broadcast_to(self, shape: Sequence[int]) -> Array: ...
    def view(self, dtype: str) -> Array:
        """The same bytes, which are in C order, as a flat array."""

def borrow(queue: Queue, capsule: object, owner: object) -> Array:
    """The tensor of a DLPack capsule, which `owner` is or holds."""

def release(array: Array) -> object:
    """The items as an array of the queue's allocator, which has no others."""

def upload(
    queue: Queue, bytes: NDArray[np.uint8], shape: Sequence[int], dtype: str, may_wait: bool
) -> Array:
    """Beyond 64 KB, it waits even if it may not."""

def download(array: Array, bytes: NDArray[np.uint8]) -> None:
    """It waits."""

def empty(queue: Queue, shape: Sequence[int], dtype: str) -> Array: ...
def iota(queue: Queue, len: int) -> Array: ...
def assign(target: Array, source: Array, mask: Array | None = None) -> None: ...
def copy(array: Array) -> Array: ...
def reshape(array: Array, shape: Sequence[int]) -> Array: ...
def cast(array: Array, dtype: str) -> Array:
    """The result is in C order, and may be the array itself."""

def gather(array: Array, indices: Array, check: bool) -> Array: ...
def scatter(target: Array, indices: Array, source: Array) -> None: ...
def sort(
    array: Array, axis: int, descending: bool, wanted: tuple[bool, bool]
) -> tuple[Array | None, Array | None]:
    """The sorted items and their indices, each if it is wanted."""

def segment_sort(
    array: Array, offsets: tuple[Array, bool], descending: bool, with_indices: bool
) -> tuple[Array, Array | None]: ...
def top_k(array: Array, axis: int, k: int, largest: bool) -> tuple[Array, Array]: ...
def segment_top_k(
    array: Array, offsets: tuple[Array, bool], values: Array, indices: Array, largest: bool
) -> None: ...
def search(keys: Array, queries: Array, upper: bool) -> Array: ...
def kth(array: Array, places: Sequence[int]) -> Array: ...
def blend(
    sorted: Array, axis: int, queries: Sequence[tuple[int, tuple[int, int], float]], dtype: str
) -> Array:
    """A row for each query of a rule, two places and a weight, with a result of each line."""

def scan(array: Array, operator: str, dtype: str, axis: int) -> Array: ...
def reduce(array: Array, operator: str, dtype: str, axis: int, shape: Sequence[int]) -> Array: ...
def arg_reduce(array: Array, largest: bool, axis: int, shape: Sequence[int]) -> Array: ...
def segment_scan(
    array: Array, operator: str, dtype: str, offsets: tuple[Array, bool], exclusive: bool
) -> Array: ...
def segment_reduce(
    array: Array, operator: str, dtype: str, offsets: tuple[Array, bool]
) -> Array: ...
def run_lengths(array: Array) -> tuple[Array, Array]:
    """The first item and the length of each run. It waits."""

def flag_indices(array: Array) -> Array:
    """It waits."""

def count_integers(array: Array, bins: int) -> Array: ...
def count_between(array: Array, edges: Sequence[float]) -> Array: ...
