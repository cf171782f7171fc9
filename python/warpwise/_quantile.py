"""Medians and quantiles."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _dtypes, _native
from ._kinds import kind_of, to_numpy
from ._native import Array
from ._places import Query, Rule, among, queries_of
from ._shapes import Reduction, deliver, full, reduction
from ._tracing import untraced
from ._typing import ArrayLike, Axes

#: One line is sorted if it is shorter than this, or has more places to find than that.
_MIN_SELECTED_LEN = 1 << 13
_MAX_SELECTED_PLACES = 256


@untraced
def median(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Any:
    """The median over some axes, as from `numpy.median`. The input is never overwritten."""
    kind = kind_of(a)
    lines = reduction(kind.take(a), axis, keepdims)
    x, count = lines.x, lines.line_len
    dtype = x.dtype if x.dtype in _dtypes.FLOATS else "float64"
    if count == 0:
        warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=3)
        return deliver(kind, full(x.queue, lines.shape, np.nan, dtype), out)
    middle = Query(Rule.LOW if count % 2 else Rule.MEAN, ((count - 1) // 2, count // 2), 0.0)
    return deliver(kind, _native.reshape(_answer(lines, [middle], dtype), lines.shape), out)


@untraced
def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: None = None,
) -> Any:
    """The quantiles `q` over some axes, as from `numpy.quantile` with any of its methods.

    The input is never overwritten, and there are no weights. If `q` is on a GPU, the call waits for
    it.
    """
    if weights is not None:
        raise NotImplementedError("warpwise has no weighted quantiles")
    fractions = fractions_of(q)
    kind = kind_of(a)
    lines = reduction(kind.take(a), axis, keepdims)
    queries, weight = queries_of(method, lines.line_len, fractions)
    if lines.line_len == 0:
        raise IndexError("an empty axis has no quantile")
    dtype = result_type(lines.x.dtype, weight, is_weak=type(q) in (int, float))
    results = _native.reshape(_answer(lines, queries, dtype), fractions.shape + lines.shape)
    return deliver(kind, results, out)


def fractions_of(q: ArrayLike) -> NDArray[Any]:
    fractions = to_numpy(q)
    if not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError("Quantiles must be in the range [0, 1]")
    if fractions.ndim > 2:
        raise ValueError("q must be a scalar or 1d")
    return fractions


def result_type(dtype: str, weight: str | None, *, is_weak: bool) -> str:
    """That of items that are interpolated with weights of this type, if they are at all."""
    if weight is None:
        return dtype
    if dtype == "bool":
        raise TypeError("items of bool cannot be interpolated; choose a method such as 'lower'")
    return dtype if is_weak and dtype in _dtypes.FLOATS else _dtypes.promote(dtype, weight)


def _answer(lines: Reduction, queries: list[Query], dtype: str) -> Array:
    x, count = lines.x, lines.line_len
    # The last place has a NaN if there is one.
    last = [count - 1] if x.dtype in _dtypes.FLOATS else []
    places = sorted({place for query in queries for place in query.places}.union(last))
    if x.size == count >= _MIN_SELECTED_LEN and 0 < len(places) <= _MAX_SELECTED_PLACES:
        return _native.blend(_native.kth(x, places), 0, among(places, queries), dtype)
    ordered, _ = _native.sort(x, lines.axis, False, (True, False))
    assert ordered is not None
    return _native.blend(ordered, lines.axis, queries, dtype)
