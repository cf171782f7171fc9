"""Sorts, top-k and searches."""

from __future__ import annotations

import operator
from typing import (
    Any,
    Generic,
    Literal,
    NamedTuple,
    SupportsIndex,
    TypeVar,
)

import numpy as np

from . import _dtypes, _native
from ._kinds import in_byte_order_of, kind_of, lead_kind, operand
from ._native import Array
from ._pieces import Line, or_in_pieces
from ._shapes import along
from ._tracing import needs_operator, untraced
from ._typing import ArrayLike

_T = TypeVar("_T")
#: NumPy looks only at the first letter.
_KINDS = ("q", "m", "h", "s")


class TopK(NamedTuple, Generic[_T]):
    """The best items, in order, and where each was."""

    values: _T
    indices: _T


def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: bool = False,
) -> Any:
    """A sorted copy of `a`, as from `numpy.sort`.

    It is stable whatever `kind` and `stable` say. The two zeros are equal, and so are all NaNs,
    which come last in both directions. With `return_index`, the result is a pair of the sorted
    items and what `argsort` gives. For a tensor it has a gradient, and `torch.compile` can trace
    it.
    """
    _check_options(kind, order, stable)
    if needs_operator(a):
        from .torch import _sort

        return _sort(a, axis, bool(descending), return_index)
    return plain_sort(a, axis, bool(descending), return_index)


def _sort_in_pieces(
    a: Any, axis: SupportsIndex | None, descending: bool, return_index: bool
) -> Any:
    values, indices = Line(a, axis).sort(descending, (True, return_index))
    result = in_byte_order_of(a, values)
    return (result, indices) if return_index else result


@or_in_pieces(_sort_in_pieces)
def plain_sort(a: Any, axis: SupportsIndex | None, descending: bool, return_index: bool) -> Any:
    kind = kind_of(a)
    values, indices = _native.sort(*_line_of(kind.take(a), axis), descending, (True, return_index))
    assert values is not None
    result = kind.give_like(values, a)
    return result if indices is None else (result, kind.give(indices))


@untraced
def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> Any:
    """The int64 indices that `sort` would take the items from, as from a stable `numpy.argsort`."""
    _check_options(kind, order, stable)
    return _argsort(a, axis, bool(descending))


def _argsort_in_pieces(a: Any, axis: SupportsIndex | None, descending: bool) -> Any:
    return Line(a, axis).sort(descending, (False, True))[1]


@or_in_pieces(_argsort_in_pieces)
def _argsort(a: Any, axis: SupportsIndex | None, descending: bool) -> Any:
    kind = kind_of(a)
    _, indices = _native.sort(*along(kind.take(a), axis), descending, (False, True))
    assert indices is not None
    return kind.give(indices)


def topk(
    a: ArrayLike, k: SupportsIndex, axis: SupportsIndex | None = -1, largest: bool = True
) -> TopK[Any]:
    """The `k` greatest or least items along an axis, best first, and their int64 indices.

    Of equal items the first wins. A NaN counts as the greatest, as it does for `torch.topk`. For a
    tensor the values have a gradient, and `torch.compile` can trace the call.
    """
    if needs_operator(a):
        from .torch import _topk

        return TopK(*_topk(a, k, axis, bool(largest)))
    return plain_topk(a, k, axis, bool(largest))


def _topk_in_pieces(
    a: Any, k: SupportsIndex, axis: SupportsIndex | None, largest: bool
) -> TopK[Any]:
    line = Line(a, axis)
    values, indices = line.top_k(_checked_k(k, line.items.size), largest)
    return TopK(in_byte_order_of(a, values), indices)


@or_in_pieces(_topk_in_pieces)
def plain_topk(a: Any, k: SupportsIndex, axis: SupportsIndex | None, largest: bool) -> TopK[Any]:
    kind = kind_of(a)
    x, axis = _line_of(kind.take(a), axis)
    values, indices = _native.top_k(x, axis, _checked_k(k, x.shape[axis]), largest)
    return TopK(kind.give_like(values, a), kind.give(indices))


@untraced
def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Any:
    """Where each of `v` belongs in the sorted `a`, as from `numpy.searchsorted`.

    With a `sorter`, the call waits for the GPU, to check its indices.
    """
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    kind = lead_kind(a, v, sorter)
    keys, queries = operand(kind, a), operand(kind, v)
    if keys.ndim != 1:
        raise ValueError(f"a must have one dimension, and has {keys.ndim}")
    if sorter is not None:
        order = operand(kind, sorter)
        if order.ndim != 1 or order.dtype not in _dtypes.INTEGERS:
            raise TypeError("sorter must be a list of integers")
        if order.size != keys.size:
            raise ValueError("sorter.size must equal a.size")
        keys = _native.gather(keys, order, True)
    keys = _native.cast(keys, _dtypes.promote(keys.dtype, queries.dtype))
    return kind.give(_native.search(keys, queries, side == "right"))


def _checked_k(k: SupportsIndex, length: int) -> int:
    k = operator.index(k)
    if not 0 <= k <= length:
        raise ValueError(f"k is {k}, and must be from 0 to the axis's length, {length}")
    return k


def _line_of(x: Array, axis: SupportsIndex | None) -> tuple[Array, int]:
    if axis is not None and x.ndim == 0:
        raise np.exceptions.AxisError(operator.index(axis), 0)
    return along(x, axis)


def _check_options(kind: str | None, order: object, stable: bool | None) -> None:
    if order is not None:
        raise ValueError("Cannot specify order when the array has no fields.")
    if kind is None:
        return
    if not isinstance(kind, str):
        raise TypeError(f"sort kind must be str, not {type(kind).__name__}")
    if stable is not None:
        raise ValueError("`kind` and `stable` cannot be given at the same time")
    if not kind.lower().startswith(_KINDS):
        raise ValueError(f"sort kind must be one of 'quick', 'heap', or 'stable' (got {kind!r})")
