"""The devices that this process has opened, and the memory that it takes on them."""

import operator
import os
import sys
import threading
import warnings
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import SupportsIndex

import numpy as np

from ._native import Device, NoGpuError, Queue

# These are never closed: that would wait for the GPU, and a forked child may not call the driver.
_gpus: dict[int, Device] = {}
_own_queues: dict[int, Queue] = {}
_host_queue: Queue | None = None
_cap: int | None = None
_has_no_gpu = False
_is_forked = False
_opening = threading.Lock()
_turn = threading.RLock()
_NO_TURN = nullcontext()
_thread = threading.local()


def gpu(index: int) -> Device:
    _refuse_if_forked()
    return _gpus.get(index) or _gpus.setdefault(index, Device.gpu(index))


def own_queue(index: int) -> Queue:
    """The stream for the arrays of that GPU that come with none."""
    device = gpu(index)
    return _own_queues.get(index) or _own_queues.setdefault(index, device.queue())


def default_queue() -> Queue:
    """That for arrays on the host. Without a GPU, each thread has an emulator of its own."""
    _refuse_if_forked()
    if _host_queue is None and not _has_no_gpu:
        _find_default()
    if _host_queue is not None:
        return _host_queue
    if not hasattr(_thread, "emulator"):
        _thread.emulator = Device.emulator().host_queue()
    emulator: Queue = _thread.emulator
    if getattr(_thread, "cap", None) != _cap:
        emulator.set_memory_cap(_cap)
        _thread.cap = _cap
    return emulator


def set_memory_cap(nbytes: SupportsIndex | None) -> None:
    """Limits the GPU memory that calls on host arrays take, together. `None` lifts the limit.

    A call that does not fit goes in pieces if it can, and else raises `MemoryError`.
    """
    global _cap
    cap = None if nbytes is None else min(operator.index(nbytes), sys.maxsize)
    if cap is not None and cap < 0:
        raise ValueError(f"the cap is {cap} bytes, and must not be negative")
    with _opening:
        _cap = cap
        if _host_queue is not None and not _is_forked:
            _host_queue.set_memory_cap(cap)


def release_memory() -> None:
    """Gives up the GPU memory, pinned memory and threads that calls on NumPy arrays keep."""
    queue = _host_queue or getattr(_thread, "emulator", None)
    if queue is not None and not _is_forked:
        queue.release_memory()


def turn(arguments: Iterable[object]) -> AbstractContextManager[object]:
    """Under a cap, calls on NumPy arrays take turns, so that each has all of it."""
    is_capped = _cap is not None and any(isinstance(it, np.ndarray) for it in arguments)
    return _turn if is_capped else _NO_TURN


def _refuse_if_forked() -> None:
    if _is_forked:
        raise RuntimeError(
            "CUDA cannot run in a process that was forked after its parent used the GPU; "
            "start the process with the 'spawn' method"
        )


def _find_default() -> None:
    global _host_queue, _has_no_gpu
    with _opening:
        if _host_queue is not None or _has_no_gpu:
            return
        try:
            device = Device.gpu(None)
        except NoGpuError as error:
            _has_no_gpu = True
            message = f"{error}; warpwise is running on the emulator, which is slow"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        else:
            queue = _gpus.setdefault(device.index, device).host_queue()
            queue.set_memory_cap(_cap)
            _host_queue = queue


def _after_fork() -> None:
    global _is_forked, _opening, _turn
    _is_forked, _opening, _turn = bool(_gpus), threading.Lock(), threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
