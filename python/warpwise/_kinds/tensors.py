"""PyTorch's tensors."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch._C._dynamo.guards import _empty_strided_cuda  # type: ignore[attr-defined]
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from .. import _devices, _dtypes, _native
from .._native import Array, Queue
from .._typing import Allocator
from .base import Kind, OnHost, download

DTYPES: dict[str, torch.dtype] = {name: getattr(torch, name) for name in _dtypes.ALL}
_STREAMS_KEPT = 64


def kind_of(a: torch.Tensor) -> Kind:
    if a.is_cuda:
        index = a.get_device()
        # The public way builds a `Stream`, which takes longer than a launch. Triton uses this too.
        return _on_gpu(index, torch._C._cuda_getCurrentRawStream(index))
    if a.is_cpu:
        return _ON_CPU
    raise TypeError(f"a tensor on {a.device} is not supported: warpwise takes cuda and cpu")


def refuse_tangent(a: torch.Tensor) -> None:
    if forward_ad._current_level >= 0 and forward_ad.unpack_dual(a).tangent is not None:
        raise RuntimeError("warpwise has no forward-mode gradients, and the tensor has a tangent")


def _plain(a: torch.Tensor) -> torch.Tensor:
    if a.requires_grad and torch.is_grad_enabled():
        raise RuntimeError(
            "the tensor needs a gradient, which only sort, topk and cumsum give; "
            "pass `tensor.detach()` to do without"
        )
    refuse_tangent(a)
    if a.layout is not torch.strided:
        raise TypeError(f"a tensor of layout {a.layout} is not supported; call `to_dense`")
    return a.resolve_neg() if a.is_neg() else a


class OnGpu(Kind):
    def __init__(self, index: int, stream: int) -> None:
        self.place = f"a tensor on cuda:{index}"
        self._queue = _devices.gpu(index).borrow_queue(stream, _allocator(index))

    @property
    def queue(self) -> Queue:
        return self._queue

    def take(self, a: torch.Tensor) -> Array:
        capsule = to_dlpack(_plain(a))
        return _native.borrow(self._queue, capsule, capsule)

    def give(self, x: Array) -> Any:
        return _native.release(x)


def _allocator(index: int) -> Allocator:
    current_gpu = torch._C._cuda_getDevice

    def allocate(
        shape: tuple[int, ...], strides: tuple[int, ...], dtype: str
    ) -> tuple[object, int]:
        try:
            if current_gpu() == index:
                # What `torch.compile` allocates with. It takes half the time of `torch.empty`.
                tensor = _empty_strided_cuda(shape, strides, DTYPES[dtype])
            else:
                tensor = torch.empty(shape, dtype=DTYPES[dtype], device=index)
        except torch.cuda.OutOfMemoryError as error:
            raise MemoryError(str(error)) from None
        return tensor, tensor.data_ptr()

    return allocate


class OnCpu(OnHost):
    def items(self, a: torch.Tensor) -> tuple[NDArray[Any], str]:
        tensor = _plain(a).detach()
        if tensor.dtype == torch.bfloat16:
            return tensor.view(torch.int16).numpy(), "bfloat16"
        return super().items(tensor.numpy())

    def give(self, x: Array) -> Any:
        if x.dtype == "bfloat16":
            return torch.from_numpy(download(x, np.dtype(np.int16))).view(torch.bfloat16)
        return torch.from_numpy(download(x, np.dtype(x.dtype)))


_ON_CPU = OnCpu()
_on_gpu = functools.lru_cache(_STREAMS_KEPT)(OnGpu)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_on_gpu.cache_clear)
