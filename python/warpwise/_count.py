"""Histograms, and the places of what is not zero."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dtypes, _native
from ._kinds import fetch, kind_of, lead_kind, operand, to_numpy, upload
from ._native import Array
from ._pieces import Line, MustFitError, or_in_pieces
from ._shapes import concatenate, flat, full
from ._tracing import untraced
from ._typing import ArrayLike

#: The library's histogram takes so many bins. More are found by a sort.
_MAX_COUNTED_BINS = 1 << 20
#: It compares as float64, which has every integer below this.
_EXACT_INTEGERS = 1 << 53


def _flatnonzero_in_pieces(a: Any) -> Any:
    return Line(a).flag_indices()


@untraced
@or_in_pieces(_flatnonzero_in_pieces)
def flatnonzero(a: ArrayLike) -> Any:
    """The indices of the items that are not zero, as from `numpy.flatnonzero`.

    The call waits for the GPU, to learn how many there are.
    """
    kind = kind_of(a)
    return kind.give(_native.flag_indices(kind.take(a)))


def _bincount_in_pieces(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    line = _unweighted(x, weights)
    _check_countable(len(line.shape), line.dtype)
    bins = _bins_for(_extremes_in_pieces(line), minlength)
    if not 0 < bins <= _MAX_COUNTED_BINS:
        raise MustFitError(f"a count in {bins} bins")
    return line.count_between(np.arange(bins + 1))


@untraced
@or_in_pieces(_bincount_in_pieces)
def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Any:
    """How often each integer from 0 up occurs, or the sum of its weights, as from `numpy.bincount`.

    The call waits for the GPU, to learn the least and the greatest.
    """
    kind = lead_kind(x, weights)
    is_empty_list = isinstance(x, list | tuple) and not x
    items = operand(kind, np.empty(0, np.int64) if is_empty_list else x)
    _check_countable(items.ndim, items.dtype)
    terms = None if weights is None else operand(kind, weights)
    if terms is not None and terms.shape != items.shape:
        raise ValueError("The weights and list don't have the same length.")
    bins = _bins_for(_extremes(items) if items.size else np.empty(0), minlength)

    if items.size == 0:
        counts = full(items.queue, (bins,), 0, "int64")
    elif terms is None and bins <= _MAX_COUNTED_BINS:
        counts = _native.count_integers(items, bins)
    else:
        edges = _native.iota(items.queue, bins + 1)
        counts = _sum_between(items, edges, terms, "int64" if terms is None else "float64")
    return kind.give(counts)


def _check_countable(ndim: int, dtype: str) -> None:
    if ndim != 1:
        raise ValueError(f"x must have one dimension, and has {ndim}")
    if dtype in _dtypes.FLOATS:
        raise TypeError(f"x must have integers, and has items of {dtype}")


def _bins_for(extremes: NDArray[Any], minlength: int) -> int:
    bins = operator.index(minlength)
    if bins < 0:
        raise ValueError("'minlength' must not be negative")
    if extremes.size:
        least, greatest = map(int, extremes)
        if least < 0:
            raise ValueError("'list' argument must have no negative elements")
        bins = max(bins, greatest + 1)
    if bins > np.iinfo(np.intp).max // np.dtype(np.int64).itemsize:
        raise ValueError(f"{bins} bins are more than an array can have")
    return bins


def _histogram_in_pieces(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Any, Any]:
    line = _unweighted(a, weights)
    edges = _edges(
        line.dtype, bins, range, lambda: to_numpy(line.items), lambda: _extremes_in_pieces(line)
    )
    if not _can_be_counted(edges):
        raise MustFitError("a histogram with these edges")
    counts = line.count_between(edges)
    return (counts / np.diff(edges).astype(float) / counts.sum() if density else counts), edges


@untraced
@or_in_pieces(_histogram_in_pieces)
def histogram(
    a: ArrayLike,
    bins: int | str | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Any, Any]:
    """The count, weight or density of each bin, and the bins' edges, as from `numpy.histogram`.

    The edges are found on the host. So the call waits for the GPU if it needs the range of `a`, or
    if `bins` is there. For a rule such as "auto", it copies all of `a` to the host.
    """
    kind = lead_kind(a, weights)
    x = operand(kind, a)
    terms = None if weights is None else operand(kind, weights)
    if terms is not None and terms.shape != x.shape:
        raise ValueError("weights should have the same shape as a.")
    if terms is not None and isinstance(bins, str):
        raise TypeError(
            "Automated estimation of the number of bins is not supported for weighted data"
        )
    x = flat(x)
    edges = _edges(
        x.dtype, bins, range, lambda: fetch(x), lambda: _extremes(x) if x.size else fetch(x)
    )
    on_device = upload(x.queue, edges, edges.dtype.name)

    if terms is None and _can_be_counted(edges):
        counts = _native.count_between(x, edges.astype(float).tolist())
    elif terms is None:
        counts = _sum_between(x, on_device, None, "int64")
    else:
        wide = "float64" if terms.dtype in _dtypes.FLOATS else terms.dtype
        counts = _native.cast(_sum_between(x, on_device, flat(terms), wide), terms.dtype)

    if not density:
        return kind.give(counts), kind.give(on_device)
    counts = _native.cast(counts, "float64")
    widths = upload(x.queue, np.diff(edges).astype(float), "float64")
    total = _native.reduce(counts, "sum", "float64", 0, ())
    return kind.give(counts) / kind.give(widths) / kind.give(total), kind.give(on_device)


def _edges(
    dtype: str,
    bins: Any,
    bounds: tuple[float, float] | None,
    items: Callable[[], NDArray[Any]],
    extremes: Callable[[], NDArray[Any]],
) -> NDArray[Any]:
    """NumPy finds and checks them, from as few of the items as it needs."""
    if isinstance(bins, str):
        return np.histogram_bin_edges(items(), bins, bounds)
    bins = to_numpy(bins)
    needs_range = bins.ndim == 0 and bounds is None
    sample = extremes() if needs_range else np.empty(0, _dtypes.stand_in(dtype))
    return np.histogram_bin_edges(sample, bins[()], bounds)


def _can_be_counted(edges: NDArray[Any]) -> bool:
    if not 0 < edges.size - 1 <= _MAX_COUNTED_BINS:
        return False
    if edges.dtype.kind == "f":
        return not np.isnan(edges).any()
    return bool(np.all(np.abs(edges.astype(float)) < _EXACT_INTEGERS))


def _extremes(x: Array) -> NDArray[Any]:
    return fetch(concatenate(*(_native.reduce(x, op, x.dtype, 0, (1,)) for op in ("min", "max"))))


def _extremes_in_pieces(line: Line) -> NDArray[Any]:
    return to_numpy(np.concatenate([line.reduce(op, line.dtype) for op in ("min", "max")]))


def _unweighted(a: Any, weights: Any) -> Line:
    if weights is not None:
        raise MustFitError("a count with weights")
    return Line(a)


def _sum_between(x: Array, edges: Array, terms: Array | None, dtype: str) -> Array:
    """Sums the terms of the items in each bin, or counts those. The last bin has both its edges."""
    if edges.size < 2:
        return _native.empty(x.queue, (0,), dtype)
    keys = _native.cast(x, _dtypes.promote(x.dtype, edges.dtype))
    ordered, order = _native.sort(keys, 0, False, (True, terms is not None))
    assert ordered is not None
    last = edges.size - 1
    offsets = concatenate(
        _native.search(ordered, edges.part(0, last), False),
        _native.search(ordered, edges.part(last, last + 1), True),
    )
    if terms is None or order is None:
        return _native.segment_reduce(
            full(x.queue, x.shape, 1, "uint8"), "sum", dtype, (offsets, False)
        )
    return _native.segment_reduce(
        _native.gather(terms, order, False), "sum", dtype, (offsets, False)
    )
