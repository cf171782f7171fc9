"""Registers `torch.ops.warpwise.sort`, `sort_values`, `topk` and `cumsum`.

`warpwise.sort`, `topk` and `cumsum` import this when a tensor needs them. Import it yourself before
loading an exported program that holds them.
"""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

import numpy as np
import torch
from torch import Tensor

from . import _dtypes
from ._kinds.tensors import DTYPES, refuse_tangent
from ._order import plain_sort, plain_topk
from ._scan import plain_cumsum

__all__: list[str] = []

_SUMS = {DTYPES[name]: DTYPES[total] for name, total in _dtypes.SUMS.items()}


@torch.library.custom_op("warpwise::sort", mutates_args=())
def _sort_op(a: Tensor, axis: int, descending: bool) -> tuple[Tensor, Tensor]:
    values, indices = plain_sort(a.detach(), axis, descending, True)
    return values, indices


@torch.library.custom_op("warpwise::sort_values", mutates_args=())
def _sort_values_op(a: Tensor, axis: int, descending: bool) -> Tensor:
    """It saves finding the indices, and so has no gradient."""
    values: Tensor = plain_sort(a.detach(), axis, descending, False)
    return values


@torch.library.custom_op("warpwise::topk", mutates_args=())
def _topk_op(a: Tensor, k: int, axis: int, largest: bool) -> tuple[Tensor, Tensor]:
    values, indices = plain_topk(a.detach(), k, axis, largest)
    return values, indices


@torch.library.custom_op("warpwise::cumsum", mutates_args=())
def _cumsum_op(a: Tensor, axis: int, dtype: torch.dtype) -> Tensor:
    sums: Tensor = plain_cumsum(a.detach(), axis, dtype, None)
    return sums


@_sort_op.register_fake
def _(a: Tensor, axis: int, descending: bool) -> tuple[Tensor, Tensor]:
    return a.new_empty(a.shape), a.new_empty(a.shape, dtype=torch.int64)


@_sort_values_op.register_fake
def _(a: Tensor, axis: int, descending: bool) -> Tensor:
    return a.new_empty(a.shape)


@_topk_op.register_fake
def _(a: Tensor, k: int, axis: int, largest: bool) -> tuple[Tensor, Tensor]:
    shape = list(a.shape)
    shape[axis] = k
    return a.new_empty(shape), a.new_empty(shape, dtype=torch.int64)


@_cumsum_op.register_fake
def _(a: Tensor, axis: int, dtype: torch.dtype) -> Tensor:
    return a.new_empty(a.shape, dtype=dtype)


def _keep_indices(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    a, *others, axis, _ = inputs
    ctx.shape, ctx.axis, ctx.no_gradients = a.shape, axis, (None,) * (len(others) + 2)
    ctx.save_for_backward(output[1])
    ctx.mark_non_differentiable(output[1])


def _scatter_gradient(ctx: Any, gradient: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    (indices,) = ctx.saved_tensors
    return gradient.new_zeros(ctx.shape).scatter(ctx.axis, indices, gradient), *ctx.no_gradients


def _keep_axis(ctx: Any, inputs: tuple[Tensor, int, torch.dtype], output: Tensor) -> None:
    ctx.axis, ctx.dtype = inputs[1], inputs[0].dtype


def _sum_gradient(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
    sums = _cumsum_op(gradient.flip(ctx.axis), ctx.axis, gradient.dtype)
    return sums.flip(ctx.axis).to(ctx.dtype), None, None


_sort_op.register_autograd(_scatter_gradient, setup_context=_keep_indices)
_topk_op.register_autograd(_scatter_gradient, setup_context=_keep_indices)
_cumsum_op.register_autograd(_sum_gradient, setup_context=_keep_axis)


def _along(a: Tensor, axis: SupportsIndex | None) -> tuple[Tensor, int]:
    if not torch.compiler.is_compiling():
        refuse_tangent(a)
    if axis is None:
        return a.reshape(-1), 0
    axis = operator.index(axis)
    if not -a.ndim <= axis < a.ndim:
        raise np.exceptions.AxisError(axis, a.ndim)
    return a, axis


def _sort(a: Any, axis: SupportsIndex | None, descending: bool, return_index: bool) -> Any:
    if not return_index and not (a.requires_grad and torch.is_grad_enabled()):
        return _sort_values_op(*_along(a, axis), descending)
    values, indices = _sort_op(*_along(a, axis), descending)
    return (values, indices) if return_index else values


def _topk(a: Any, k: Any, axis: SupportsIndex | None, largest: bool) -> Any:
    a, axis = _along(a, axis)
    return _topk_op(a, k if isinstance(k, int | torch.SymInt) else operator.index(k), axis, largest)


def _cumsum(a: Any, axis: SupportsIndex | None, dtype: Any, out: Any) -> Any:
    if dtype is None:
        dtype = _SUMS.get(a.dtype, a.dtype)
    elif not isinstance(dtype, torch.dtype):
        dtype = DTYPES[_dtypes.name_of(dtype)]
    sums = _cumsum_op(*_along(a if a.ndim else a.reshape(1), axis), dtype)
    if out is None:
        return sums
    if out.shape != sums.shape:
        raise ValueError(
            f"out has the shape {tuple(out.shape)}, and the result {tuple(sums.shape)}"
        )
    return out.copy_(sums)
