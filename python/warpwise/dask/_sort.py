"""A sample sort whose chunks come out even.

Each chunk is sorted and sampled. The samples give a bracket around the ranks of each chunk of the
result, and the items within it are that chunk's bucket. Neighbouring buckets overlap a little. Each
is sorted, and trimmed to its ranks by the count of the items before its bracket.
"""

from __future__ import annotations

import functools
import math
from typing import Literal, NamedTuple, SupportsIndex, overload

import numpy as np
from dask.array.core import Array
from dask.task_spec import TaskRef

from .._order import _check_options
from ._brackets import Brackets, Samples, Table, bracket, cut, lens_of, sample
from ._chunks import Chunk, check_input, known_len
from ._exchange import Sender, exchange
from ._graph import Graph
from ._orders import Order
from ._parcels import Parcel, Rule, Run, gather, pack, unpack

#: Each margin of a bucket is less than its chunk divided by this.
_MARGINS_PER_CHUNK = 4
#: A chunk that fills this much of its bucket is a view of it, and not a copy.
_MIN_VIEWED = 15 / 16

#: Which of the sorted items and their indices a call gives.
Wanted = Literal["values", "indices", "both"]


class _Plan(NamedTuple):
    brackets: Brackets
    #: The index of the first item of each chunk of the input.
    offsets: Table
    #: The first rank of each chunk of the result, and then the number of items.
    edges: Table


@overload
def sort(
    a: Array,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[False] = False,
) -> Array: ...
@overload
def sort(
    a: Array,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[True],
) -> tuple[Array, Array]: ...
def sort(
    a: Array,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: bool = False,
) -> Array | tuple[Array, Array]:
    """The items of `a` in order, as from `warpwise.sort`.

    The result has as many chunks as `a`, or as it has items if those are fewer, and their lengths
    differ by at most one. With `return_index`, it is a pair of that and what `argsort` gives.
    """
    check_input(a, axis)
    _check_options(kind, order, stable)
    direction = Order.DESCENDING if descending else Order.ASCENDING
    results = ordered(a, direction, "both" if return_index else "values")
    return (results[0], results[1]) if return_index else results[0]


def argsort(
    a: Array,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> Array:
    """The int64 indices that `sort` would take the items from, in the chunks that it gives."""
    check_input(a, axis)
    _check_options(kind, order, stable)
    return ordered(a, Order.DESCENDING if descending else Order.ASCENDING, "indices")[0]


def ordered(a: Array, order: Order, wanted: Wanted) -> list[Array]:
    graph, count = Graph(a, "sort", order.name, wanted), known_len(a)
    buckets = a.npartitions if count is None else max(1, min(a.npartitions, count))
    if a.npartitions == 1:
        results = [graph.add("sort-chunk", _sort_whole, order, wanted, *graph.chunks())]
    else:
        results, _ = add_sort(graph, order, wanted, buckets)

    lens = [math.nan] * buckets if count is None else np.diff(_edges(count, buckets)).tolist()
    dtypes = {"values": a.dtype, "indices": np.int64}
    if wanted != "both":
        return [graph.array(wanted, results, (tuple(lens),), dtypes[wanted])]
    columns = {name: [graph.part(it, at) for it in results] for at, name in enumerate(dtypes)}
    return [graph.array(name, columns[name], (tuple(lens),), dtypes[name]) for name in dtypes]


def add_sort(
    graph: Graph, order: Order, wanted: Wanted, buckets: int
) -> tuple[list[TaskRef], TaskRef]:
    """The tasks of the result's chunks, and that of their first ranks and the number of items."""
    chunks = sort_chunks(graph, order, with_indices=wanted != "values")
    samples = sample(graph, order, chunks, _MARGINS_PER_CHUNK * buckets)
    plan = graph.add("bracket", _plan, buckets, *samples)
    cuts = [graph.add("cut", _cut, order, plan, at, it) for at, it in enumerate(chunks)]
    trims = graph.add("trim", _trims, plan, *graph.narrow("sum-cuts", _total, cuts))

    senders: list[Sender] = [
        functools.partial(graph.add, "send", _send, plan, at, chunk, cuts[at])
        for at, chunk in enumerate(chunks)
    ]
    results = [
        graph.add("sort-bucket", _sort_bucket, order, wanted, trims, at, *inbox)
        for at, inbox in enumerate(exchange(graph, senders, buckets))
    ]
    return results, graph.part(plan, _Plan._fields.index("edges"))


def sort_chunks(graph: Graph, order: Order, *, with_indices: bool) -> list[TaskRef]:
    chunks = graph.filled_chunks()
    return [graph.add("sort-chunk", Order.sort, order, it, with_indices) for it in chunks]


def _edges(count: int, buckets: int) -> Table:
    return np.array([count * at // buckets for at in range(buckets + 1)])


def _plan(buckets: int, *samples: Samples) -> _Plan:
    lens = lens_of(samples)
    edges = _edges(int(lens.sum()), buckets)
    return _Plan(bracket(samples, edges[:-1], edges[1:]), np.cumsum(lens) - lens, edges)


def _cut(order: Order, plan: _Plan, index: int, columns: tuple[Chunk, ...]) -> Table:
    return cut(order, plan.brackets, index, columns[0])


def _total(*cuts: Table) -> Table:
    total: Table = np.sum(cuts, axis=0)
    return total


def _trims(plan: _Plan, *cuts: Table) -> Table:
    """Where each chunk of the result starts and ends in its sorted bucket."""
    before, _ = _total(*cuts)
    return np.stack([plan.edges[:-1] - before, plan.edges[1:] - before], axis=1)


def _send(
    plan: _Plan, index: int, columns: tuple[Chunk, ...], cuts: Table, rule: Rule
) -> tuple[Parcel, ...]:
    runs = [
        Run(bucket, index, start, tuple(column[start:end] for column in columns))
        for bucket, (start, end) in enumerate(cuts.T.tolist())
        if start < end
    ]
    parcels = tuple(pack(share, columns) for share in rule.split(runs))
    for _, _, *indices in parcels:
        for own in indices:
            own += int(plan.offsets[index])
    return parcels


def _sort_bucket(
    order: Order, wanted: Wanted, trims: Table, index: int, _: None, *parcels: Parcel
) -> Chunk | tuple[Chunk, Chunk]:
    # The input's order among equal keys, which the sort keeps.
    runs = sorted(unpack(parcels), key=lambda run: (run.source, run.start))
    keys, *indices = gather(runs, parcels[0][1:])
    keys, *moves = order.sort(keys, with_indices=bool(indices))
    kept = slice(*trims[index].tolist())
    if wanted == "indices":
        return indices[0][moves[0][kept]]
    values = keys[kept] if len(keys[kept]) >= _MIN_VIEWED * len(keys) else keys[kept].copy()
    return values if wanted == "values" else (values, indices[0][moves[0][kept]])


def _sort_whole(order: Order, wanted: Wanted, chunk: Chunk) -> Chunk | tuple[Chunk, ...]:
    columns = order.sort(chunk, with_indices=wanted != "values")
    return columns if wanted == "both" else columns[-1]
