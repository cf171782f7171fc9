"""Running sums. The chunks' totals make a Fenwick tree, so a chunk needs only those before it."""

from __future__ import annotations

from typing import Any, SupportsIndex

import numpy as np
from dask.array.core import Array
from dask.task_spec import TaskRef
from numpy.typing import NDArray

import warpwise as ww

from .. import _dtypes
from .._kinds import to_numpy
from ._chunks import Chunk, check_input
from ._graph import Graph

_HALVES = ("float16", "bfloat16")


def cumsum(a: Array, axis: SupportsIndex | None = None, dtype: Any = None) -> Array:
    """The running sum, as from `warpwise.cumsum`, in the chunks of `a`.

    Floats are added as a tree, and half floats in float32. The rounding depends on the chunks.
    """
    check_input(a, axis)
    dtype = np.dtype(_dtypes.SUMS[a.dtype.name] if dtype is None else dtype).newbyteorder("=")
    graph = Graph(a, "cumsum", _dtypes.supported_name(dtype))

    # Spans of chunks that make up all those so far, from the longest: their counts and totals.
    spans: list[tuple[int, TaskRef]] = []
    results = []
    for chunk in graph.chunks():
        results.append(graph.add("scan", _scan_chunk, chunk, dtype, *(it for _, it in spans)))
        if len(results) == a.npartitions:
            break
        count, total = 1, graph.add("total", _total, chunk, dtype)
        while spans and spans[-1][0] == count:
            count, total = 2 * count, graph.add("carry", _add, spans.pop()[1], total)
        spans.append((count, total))
    return graph.array("cumsum", results, a.chunks, dtype)


def _terms(chunk: Chunk, dtype: np.dtype[Any]) -> tuple[Chunk, np.dtype[Any]]:
    """The items to add, and the type to add them in."""
    if dtype.name in _HALVES:
        return chunk.astype(dtype, copy=False), np.dtype(np.float32)
    return chunk, dtype


# As in `warpwise`, an overflow or an invalid operation gives no warning.
@np.errstate(all="ignore")
def _total(chunk: Chunk, dtype: np.dtype[Any]) -> NDArray[Any]:
    terms, wide = _terms(chunk, dtype)
    return to_numpy(ww.sum(terms, dtype=wide, keepdims=True))


@np.errstate(all="ignore")
def _add(*totals: NDArray[Any]) -> NDArray[Any]:
    return sum(totals[1:], totals[0])


@np.errstate(all="ignore")
def _scan_chunk(chunk: Chunk, dtype: np.dtype[Any], *earlier: NDArray[Any]) -> Chunk:
    terms, wide = _terms(chunk, dtype)
    sums = ww.cumsum(terms, dtype=wide)
    if earlier:
        sums += _add(*earlier)[0]
    return sums.astype(dtype, copy=False)
