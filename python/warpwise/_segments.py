"""Sorts, top-k, scans and reductions of segments.

Segment `i` of a flat array is `a[offsets[i]:offsets[i + 1]]`, as a row of a CSR matrix is.
"""

from __future__ import annotations

import operator
from typing import Any, Literal, SupportsIndex

import numpy as np

from . import _dtypes, _native
from ._kinds import Kind, kind_of, lead_kind, operand, to_numpy
from ._native import Array
from ._order import TopK
from ._shapes import full
from ._tracing import untraced
from ._typing import ArrayLike


@untraced
def segment_sort(
    a: ArrayLike,
    offsets: ArrayLike,
    *,
    descending: bool = False,
    return_index: bool = False,
    check: bool = True,
) -> Any:
    """A copy of `a` in which each segment `a[offsets[i]:offsets[i + 1]]` is as `sort` makes it.

    The items before the first offset, and those from the last on, are segments too. With
    `return_index`, the result is a pair of that and where each item was in its segment.

    Offsets on a GPU are checked there, and the call waits for that. With `check=False` it does not,
    and bad ones give a result that means nothing.
    """
    kind, x, segments = _take(a, offsets, check)
    values, indices = _native.segment_sort(x, segments, bool(descending), bool(return_index))
    result = kind.give_like(values, a)
    return result if indices is None else (result, kind.give(indices))


@untraced
def segment_topk(
    a: ArrayLike, offsets: ArrayLike, k: SupportsIndex, largest: bool = True, *, check: bool = True
) -> TopK[Any]:
    """What `topk` gives for each segment `a[offsets[i]:offsets[i + 1]]`, as a row.

    Indices count from the start of their segment. The row of a shorter segment ends in indices of
    -1, and in the value that would lose to any number. `check` is as for `segment_sort`.
    """
    k = operator.index(k)
    if k < 0:
        raise ValueError(f"k is {k}, and must not be negative")
    kind, x, segments = _take(a, offsets, check)
    shape = (segments[0].size - 1, k)
    values = full(x.queue, shape, _bounds(x.dtype)[not largest], x.dtype)
    indices = full(x.queue, shape, -1, "int64")
    _native.segment_top_k(x, segments, values, indices, bool(largest))
    return TopK(kind.give_like(values, a), kind.give(indices))


@untraced
def segment_scan(
    a: ArrayLike,
    offsets: ArrayLike,
    op: Literal["sum", "min", "max"] = "sum",
    *,
    exclusive: bool = False,
    check: bool = True,
) -> Any:
    """What `cumsum`, `cummin` or `cummax` gives for each segment `a[offsets[i]:offsets[i + 1]]`.

    If it is `exclusive`, each result leaves out its own item, and a segment starts with what
    `segment_reduce` gives for an empty one. The rest is as for `segment_sort`.
    """
    kind, x, segments = _take(a, offsets, check)
    scanned = _native.segment_scan(x, op, _dtypes.folded(op, x.dtype), segments, bool(exclusive))
    return kind.give(_as_bools(scanned))


@untraced
def segment_reduce(
    a: ArrayLike,
    offsets: ArrayLike,
    op: Literal["sum", "min", "max"] = "sum",
    *,
    check: bool = True,
) -> Any:
    """The `sum`, `min` or `max` of each segment `a[offsets[i]:offsets[i + 1]]`.

    That of an empty one is 0, the type's greatest number, or its least. `check` is as for
    `segment_sort`.
    """
    kind, x, segments = _take(a, offsets, check)
    return kind.give(
        _as_bools(_native.segment_reduce(x, op, _dtypes.folded(op, x.dtype), segments))
    )


def _take(a: Any, offsets: Any, check: bool) -> tuple[Kind, Array, tuple[Array, bool]]:
    kind = lead_kind(a, offsets)
    x, ends = operand(kind, a), operand(kind, offsets)
    if x.ndim != 1:
        raise ValueError(f"a must have one dimension, and has {x.ndim}")
    if ends.ndim != 1 or ends.size == 0:
        raise ValueError(f"offsets must be a list of at least one, and has the shape {ends.shape}")
    if ends.dtype not in _dtypes.INTEGERS:
        raise TypeError(f"offsets must be integers, and are of {ends.dtype}")
    if kind_of(offsets).place is not None:
        return kind, x, (ends, bool(check))
    values = to_numpy(offsets)
    if (outside := np.flatnonzero((values < 0) | (values > x.size))).size:
        raise ValueError(f"offset {outside[0]} is {values[outside[0]]}, and a has {x.size} items")
    if (falling := np.flatnonzero(values[1:] < values[:-1])).size:
        raise ValueError(f"offset {falling[0] + 1} is less than the one before it")
    return kind, x, (ends, False)


def _as_bools(x: Array) -> Array:
    """The kernels take a bool as a byte, whose greatest is not 1."""
    return _native.cast(x.view("uint8"), "bool") if x.dtype == "bool" else x


def _bounds(dtype: str) -> tuple[float, float]:
    if dtype in _dtypes.INTEGERS:
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (False, True) if dtype == "bool" else (-np.inf, np.inf)
