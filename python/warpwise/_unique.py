"""The distinct items or slices of an array."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _dtypes, _native
from ._kinds import fetch, in_byte_order_of, kind_of
from ._native import Array
from ._pieces import Line, or_in_pieces
from ._shapes import concatenate, flat, full
from ._tracing import untraced
from ._typing import ArrayLike

#: Two ranks are packed into one key.
_MAX_RANKS = 1 << 32
#: From so many on, small ids are looked up in a table, which is worth two more waits.
_MIN_TABLE_USES = 1 << 21


class _Groups(NamedTuple):
    values: Array
    firsts: Array | None
    inverse: Array | None
    counts: Array


class _Wanted(NamedTuple):
    firsts: bool
    inverse: bool
    counts: bool


@untraced
def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct items or slices, as from `numpy.unique`. They are always sorted.

    The call waits for the GPU, to learn how many there are.
    """
    results = _unique(
        ar, _Wanted(*map(bool, (return_index, return_inverse, return_counts))), axis, equal_nan
    )
    return tuple(results) if len(results) > 1 else results[0]


def _unique_in_pieces(
    ar: Any, wanted: _Wanted, axis: SupportsIndex | None, equal_nan: bool
) -> list[Any]:
    line = Line(ar, axis)
    ordered, order = line.sort(False, (True, wanted.firsts or wanted.inverse))
    values, counts = Line(ordered).run_lengths()
    if not equal_nan and np.isnan(values[-1:]).any():
        nans = counts[-1]
        values = np.concatenate([values[:-1], ordered[-nans:]])
        counts = np.concatenate([counts[:-1], np.ones(nans, np.int64)])
    results = [in_byte_order_of(ar, values)]
    if wanted.firsts:
        results.append(order[np.cumsum(counts) - counts])
    if wanted.inverse:
        inverse = np.empty_like(order)
        inverse[order] = np.repeat(np.arange(counts.size), counts)
        results.append(inverse.reshape(line.shape))
    return [*results, counts] if wanted.counts else results


@or_in_pieces(_unique_in_pieces)
def _unique(ar: Any, wanted: _Wanted, axis: SupportsIndex | None, equal_nan: bool) -> list[Any]:
    kind = kind_of(ar)
    x = kind.take(ar)
    axis = None if axis is None else normalize_axis_index(axis, x.ndim)  # type: ignore[arg-type]
    if axis is None or x.ndim == 1:
        groups = _group(x, wanted.firsts, wanted.inverse, equal_nan)
    else:
        groups = _group_slices(x, axis, wanted.inverse)
    extras = zip(groups[1:], wanted, strict=True)
    given = [kind.give(extra) for extra, is_wanted in extras if extra is not None and is_wanted]
    return [kind.give_like(groups.values, ar), *given]


def _group(x: Array, with_index: bool, with_inverse: bool, equal_nan: bool) -> _Groups:
    splits_nans = not equal_nan and x.dtype in _dtypes.FLOATS and x.size > 0
    ordered, order = _native.sort(flat(x), 0, False, (True, with_index or splits_nans))
    assert ordered is not None
    values, counts = _native.run_lengths(ordered)
    inverse = _places_among(values, x) if with_inverse else None

    last = values.size - 1
    if splits_nans and np.isnan(fetch(values.part(last, last + 1))[0]):
        assert order is not None
        nans = int(fetch(counts.part(last, last + 1))[0])
        if inverse is not None:
            ranks = _native.iota(x.queue, last + nans).part(last, last + nans)
            _native.scatter(inverse, order.part(x.size - nans, x.size), ranks)
        values = concatenate(values.part(0, last), ordered.part(x.size - nans, x.size))
        counts = concatenate(counts.part(0, last), full(x.queue, (nans,), 1, "int64"))

    if order is None or not with_index:
        return _Groups(values, None, inverse, counts)
    shifted = concatenate(full(x.queue, (1,), 0, "int64"), counts).part(0, counts.size)
    starts = _native.scan(shifted, "sum", "int64", 0)
    return _Groups(values, _native.gather(order, starts, False), inverse, counts)


def _places_among(values: Array, x: Array) -> Array:
    """Either way is faster than scattering each item's rank back to where the item was."""
    if x.dtype in _dtypes.INTEGERS and x.size >= _MIN_TABLE_USES:
        least, greatest = (int(fetch(values.part(at, at + 1))[0]) for at in (0, values.size - 1))
        if least >= 0 and greatest < x.size:
            table = _native.empty(x.queue, (greatest + 1,), "int64")
            _native.scatter(table, values, _native.iota(x.queue, values.size))
            return _native.gather(table, x, False)
    return _native.search(values, x, False)


def _group_slices(x: Array, axis: int, with_inverse: bool) -> _Groups:
    others = [index for index in range(x.ndim) if index != axis]
    shape = [x.shape[index] for index in others]
    columns = _native.reshape(x.transpose([*others, axis]), (math.prod(shape), x.shape[axis]))
    keys = _rank_slices(columns, equal_nan=True)
    if x.dtype in _dtypes.FLOATS:
        # For NumPy, slices with NaNs sort as if those were equal, and yet all differ.
        keys = _pack(concatenate(_rank_slices(columns, equal_nan=False), keys))
    _, index, inverse, counts = _group(flat(keys), True, with_inverse, True)
    assert index is not None

    picked = _native.empty(x.queue, (columns.shape[0], index.size), x.dtype)
    for at in range(columns.shape[0]):
        _native.assign(
            picked.part(at, at + 1), _native.gather(columns.part(at, at + 1), index, False)
        )
    places = np.argsort([*others, axis]).tolist()
    values = _native.reshape(picked, (*shape, index.size)).transpose(places)
    return _Groups(values, index, inverse, counts)


def _rank_slices(columns: Array, *, equal_nan: bool) -> Array:
    """A row of keys that order the columns as their items would, from the first down."""
    zeros = full(columns.queue, (1, columns.shape[1]), 0, "uint32")
    if columns.size == 0:
        return zeros
    ranks = _rank(columns.reversed(), equal_nan)
    while ranks.shape[0] > 1:
        ranks = _rank(_pack(concatenate(ranks, zeros) if ranks.shape[0] % 2 else ranks), True)
    return ranks


def _rank(x: Array, equal_nan: bool) -> Array:
    values, _, inverse, _ = _group(x, False, True, equal_nan)
    assert inverse is not None
    if values.size > _MAX_RANKS:
        raise ValueError(f"unique along an axis takes at most {_MAX_RANKS} different items")
    return _native.cast(inverse, "uint32")


def _pack(ranks: Array) -> Array:
    """Makes one row of each two, of which the second counts for more."""
    pairs, width = ranks.shape[0] // 2, ranks.shape[1]
    words = _native.copy(_native.reshape(ranks, (pairs, 2, width)).transpose((0, 2, 1)))
    return _native.reshape(words.view("uint64"), (pairs, width))
