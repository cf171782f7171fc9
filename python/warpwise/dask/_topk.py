"""Top-k, as a tree of the best of neighbouring chunks."""

from __future__ import annotations

import functools
import operator
from typing import SupportsIndex, TypeAlias

import numpy as np
from dask.array.core import Array

import warpwise as ww

from ._chunks import Chunk, check_input, joined, known_len
from ._graph import FAN_IN, Graph
from ._orders import Order
from ._sort import ordered

#: The best values of some chunks, their indices from the first of those, and the items in them.
_Best: TypeAlias = tuple[Chunk, Chunk, int]

#: The chunks' worth of candidates that a task may merge.
_LOAD = 2


def topk(
    a: Array, k: SupportsIndex, axis: SupportsIndex | None = -1, largest: bool = True
) -> ww.TopK[Array]:
    """The `k` greatest or least items, best first, and their int64 indices, as `warpwise.topk`.

    Of equal items the first wins, and a NaN counts as the greatest. Compute both results in one
    call, as `dask.compute(*topk(a, k))`, so that they share the work.
    """
    check_input(a, axis)
    k, largest, count = operator.index(k), bool(largest), known_len(a)
    _check_k(k, count)
    fan_in = FAN_IN
    if count is not None:
        longest = max(a.chunks[0])
        if k > longest:
            # No task may hold that many, so they are the first chunks of a sort.
            order = Order.GREATEST_FIRST if largest else Order.ASCENDING
            return ww.TopK(*(column[:k] for column in ordered(a, order, "both")))
        fan_in = min(FAN_IN, _LOAD * longest // k) if k else FAN_IN

    graph, merge = Graph(a, "topk", k, largest), functools.partial(_merge, k, largest)
    leaves = [graph.add("topk-chunk", _best, k, largest, it) for it in graph.filled_chunks()]
    tops = graph.narrow("topk-merge", merge, leaves, fan_in)
    best = graph.add("topk-root", _finish, k, largest, *tops)
    values, indices = graph.part(best, 0), graph.part(best, 1)
    return ww.TopK(
        graph.array("values", [values], ((k,),), a.dtype),
        graph.array("indices", [indices], ((k,),), np.int64),
    )


def _check_k(k: int, count: int | None) -> None:
    if k < 0 or (count is not None and k > count):
        known = "" if count is None else f", {count}"
        raise ValueError(f"k is {k}, and must be from 0 to the array's length{known}")


def _best(k: int, largest: bool, chunk: Chunk) -> _Best:
    values, indices = ww.topk(chunk, min(k, len(chunk)), largest=largest)
    return values, indices, len(chunk)


def _merge(k: int, largest: bool, *parts: _Best) -> _Best:
    """The parts are in the input's order, so of equal items the first still wins."""
    if len(parts) == 1:
        return parts[0]
    count, origins = 0, []
    for _, indices, items in parts:
        origins.append(indices + count)
        count += items
    values, chosen, _ = _best(k, largest, joined([values for values, _, _ in parts]))
    return values, joined(origins)[chosen], count


def _finish(k: int, largest: bool, *parts: _Best) -> tuple[Chunk, Chunk]:
    values, indices, count = _merge(k, largest, *parts)
    _check_k(k, count)
    return values, indices
