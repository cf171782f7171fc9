"""Exact quantiles, for which only the items near them leave their chunks.

Samples of the sorted chunks give a bracket around each rank that is needed. Each chunk sends the
items within those, and counts the others. One task sorts the candidates and interpolates.
"""

from __future__ import annotations

from typing import Any, NamedTuple, SupportsIndex, TypeAlias

import numpy as np
from dask.array.core import Array
from dask.base import is_dask_collection
from numpy.typing import NDArray

import warpwise as ww

from .. import _native
from .._kinds import kind_of
from .._places import Query, among, queries_of
from .._quantile import fractions_of, result_type
from .._typing import ArrayLike
from ._brackets import Brackets, Samples, Table, bracket, cut, lens_of, sample, sample_count
from ._chunks import Chunk, check_input, joined, known_len
from ._graph import Graph
from ._orders import Order
from ._sort import add_sort, sort_chunks

#: Where a table would need more samples than this, the array is sorted instead.
_MAX_SAMPLES = 1 << 17

#: Some items, and how many others of their chunks are before each wanted rank's bracket.
_Candidates: TypeAlias = tuple[Chunk, Table]


class _Request(NamedTuple):
    fractions: NDArray[Any]
    method: str
    #: Those of the result.
    dtype: str
    shape: tuple[int, ...]

    def queries(self, count: int) -> list[Query]:
        if count == 0:
            raise IndexError("an empty array has no quantile")
        return queries_of(self.method, count, self.fractions)[0]

    def ranks(self, count: int) -> Table:
        """Those that are needed, in order. The last has a NaN if there is one."""
        return np.unique([count - 1, *(at for it in self.queries(count) for at in it.places)])


def quantile(
    a: Array,
    q: ArrayLike,
    axis: SupportsIndex | None = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """The exact quantiles `q`, as from `numpy.quantile` with any of its methods.

    The result is one chunk with the shape of `q`. If any item is a NaN, so is each quantile.
    """
    check_input(a, axis)
    request = _request(a, q, method, keepdims)
    if known_len(a) == 0:
        raise IndexError("an empty array has no quantile")
    graph = Graph(a, "quantile", *request)

    # All brackets together then have under a mean chunk's worth on each side of their ranks.
    precision = (request.fractions.size + 1) * a.npartitions
    if sample_count(a.npartitions, precision) <= _MAX_SAMPLES:
        chunks = sort_chunks(graph, Order.ASCENDING, with_indices=False)
        samples = sample(graph, Order.ASCENDING, chunks, precision)
        plan = graph.add("bracket", _bracket, request, *samples)
        found = [graph.add("select", _select, plan, at, it) for at, it in enumerate(chunks)]
    else:
        chunks, edges = add_sort(graph, Order.ASCENDING, "values", a.npartitions)
        plan = graph.add("locate", _locate, request, edges)
        found = [graph.add("select", _pick, plan, at, it) for at, it in enumerate(chunks)]
    result = graph.add("interpolate", _answer, request, plan, *graph.narrow("join", _join, found))
    return graph.array("quantile", [result], tuple((n,) for n in request.shape), request.dtype)


def _request(a: Array, q: ArrayLike, method: str, keepdims: bool) -> _Request:
    if is_dask_collection(q):
        raise TypeError("q must be known when the graph is built; pass `q.compute()`")
    # The caller may change q before the graph runs.
    fractions = fractions_of(q).copy()
    _, weight = queries_of(method, 1, fractions)
    dtype = result_type(a.dtype.name, weight, is_weak=type(q) in (int, float))
    return _Request(fractions, method, dtype, fractions.shape + (1,) * bool(keepdims))


def _bracket(request: _Request, *samples: Samples) -> tuple[Table, Brackets]:
    ranks = request.ranks(int(lens_of(samples).sum()))
    return ranks, bracket(samples, ranks, ranks + 1)


def _select(plan: tuple[Table, Brackets], index: int, columns: tuple[Chunk]) -> _Candidates:
    (_, brackets), (items,) = plan, columns
    return _between(items, *cut(Order.ASCENDING, brackets, index, items))


def _locate(request: _Request, edges: Table) -> tuple[Table, Table]:
    return request.ranks(int(edges[-1])), edges


def _pick(plan: tuple[Table, Table], index: int, items: Chunk) -> _Candidates:
    """In a chunk of the sorted array, a rank's bracket is its item alone."""
    ranks, edges = plan
    positions = ranks - edges[index]
    return _between(items, *np.clip([positions, positions + 1], 0, len(items)))


def _between(items: Chunk, starts: Table, ends: Table) -> _Candidates:
    """Where brackets overlap, an item is taken once."""
    earlier = np.concatenate([[0], ends[:-1]])
    starts = np.maximum(starts, earlier)
    spans = np.stack([starts, ends], axis=1)[starts < ends].tolist()
    taken = joined([items[:0], *(items[start:end] for start, end in spans)])
    return taken, np.cumsum(starts - earlier)


def _join(*found: _Candidates) -> _Candidates:
    return joined([items for items, _ in found]), np.sum([left for _, left in found], axis=0)


def _answer(request: _Request, plan: tuple[Table, object], *found: _Candidates) -> Chunk:
    (ranks, _), (candidates, left_out) = plan, _join(*found)
    items = ww.sort(candidates)[ranks - left_out]
    queries = among(ranks.tolist(), request.queries(int(ranks[-1]) + 1))
    kind = kind_of(items)
    results = _native.blend(kind.take(items), 0, queries, request.dtype)
    return kind.give(_native.reshape(results, request.shape))
