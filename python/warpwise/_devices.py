"""The devices that this process has opened."""

import os
import threading
import warnings

from ._native import Device, NoGpuError, Queue

# These are never closed: that would wait for the GPU, and a forked child may not call the driver.
_gpus: dict[int, Device] = {}
_own_queues: dict[int, Queue] = {}
_default_index: int | None = None
_has_no_gpu = False
_is_forked = False
_opening = threading.Lock()
_thread = threading.local()


def gpu(index: int) -> Device:
    if _is_forked:
        raise RuntimeError(
            "CUDA cannot run in a process that was forked after its parent used the GPU; "
            "start the process with the 'spawn' method"
        )
    return _gpus.get(index) or _gpus.setdefault(index, Device.gpu(index))


def own_queue(index: int) -> Queue:
    """The stream for the arrays of that GPU that come with none."""
    device = gpu(index)
    return _own_queues.get(index) or _own_queues.setdefault(index, device.queue())


def default_queue() -> Queue:
    """That for arrays on the host. Without a GPU, each thread has an emulator of its own."""
    if _default_index is None and not _has_no_gpu:
        _find_default()
    if _default_index is not None:
        return own_queue(_default_index)
    if not hasattr(_thread, "emulator"):
        _thread.emulator = Device.emulator().queue()
    emulator: Queue = _thread.emulator
    return emulator


def _find_default() -> None:
    global _default_index, _has_no_gpu
    with _opening:
        if _default_index is not None or _has_no_gpu:
            return
        try:
            device = gpu(next(iter(_gpus))) if _is_forked else Device.gpu(None)
        except NoGpuError as error:
            _has_no_gpu = True
            message = f"{error}; warpwise is running on the emulator, which is slow"
            warnings.warn(message, RuntimeWarning, stacklevel=1)
        else:
            _default_index = _gpus.setdefault(device.index, device).index


def _after_fork() -> None:
    global _is_forked, _opening
    _is_forked, _opening = bool(_gpus), threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
