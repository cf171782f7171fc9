"""Finding, from samples of sorted chunks, a few items that must include those of given ranks.

An item is known by its code and its place, which is its chunk and its position there. So no two
are equal, ties keep their order, and a run of equal keys can be cut anywhere.

Each chunk gives regular samples. A tree merges them and thins them again, so that no table has
samples of every chunk. Keeping one item in `w` miscounts those before any cut by less than `w`, and
only downwards. The sum of those errors is known, and a bracket is wider by that much.
"""

from __future__ import annotations

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np
from dask.task_spec import TaskRef
from numpy.typing import NDArray

from ._chunks import Chunk
from ._graph import Graph, levels
from ._orders import GREATEST_CODE, LEAST_CODE, Order

Table: TypeAlias = NDArray[np.int64]

#: The low bits of a place are the position, and the others the chunk.
_POSITION_BITS = 40
#: Longer chunks give more samples than they must, as narrower brackets then save more than the
#: samples cost. That balance is at the root of (length × least count), divided by this.
_SAMPLE_THRIFT = 16


class Samples(NamedTuple):
    """Those of some neighbouring chunks, in order."""

    codes: Table
    places: Table
    #: The items that each stands for.
    weight: int
    #: The most items before any cut that the samples before it do not stand for.
    error: int
    #: That of each chunk.
    lens: Table


class Brackets(NamedTuple):
    """A row of lower cuts and one of upper cuts. Each is just before a code and a place."""

    codes: Table
    places: Table


def sample_count(chunks: int, precision: int) -> int:
    """That of each table, for which a bracket's margins are under 1 / `precision` of all items."""
    return levels(chunks) * precision


def sample(graph: Graph, order: Order, chunks: list[TaskRef], precision: int) -> list[TaskRef]:
    """The tasks that give the `Samples` of these results of `Order.sort`."""
    count = sample_count(len(chunks), precision)
    leaves = [graph.add("sample", _draw, order, count, at, it) for at, it in enumerate(chunks)]
    return graph.narrow("merge-samples", functools.partial(_thin, count), leaves)


def lens_of(samples: tuple[Samples, ...]) -> Table:
    return np.concatenate([it.lens for it in samples])


def bracket(samples: tuple[Samples, ...], starts: Table, ends: Table) -> Brackets:
    """Those that hold the items of the ranks from each of `starts` to before each of `ends`."""
    codes, places, counted = _merge(samples)
    error = sum(it.error for it in samples)
    # With a cut before all items and one after them, sample `i` is at `i + 1`.
    codes = np.concatenate([[LEAST_CODE], codes, [GREATEST_CODE]])
    places = np.concatenate([[-1], places, [GREATEST_CODE - 1]])
    counted = np.concatenate([[0], counted])
    lower = np.searchsorted(counted[:-1] + error, starts, "right")
    upper = np.searchsorted(counted, ends, "left")
    return Brackets(codes[[lower, upper]], np.stack([places[lower], places[upper] + 1]))


def cut(order: Order, brackets: Brackets, index: int, items: Chunk) -> Table:
    """How many of the sorted `items` of a chunk are before each cut.

    It bisects on the host, and reads only the items that it probes: `searchsorted` would send all
    of a NumPy chunk to the GPU, and knows neither places nor a descending order.
    """
    codes, places = brackets.codes.ravel(), brackets.places.ravel() - (index << _POSITION_BITS)
    counts = np.zeros(codes.size, np.int64)
    for bit in reversed(range(len(items).bit_length())):
        more = np.minimum(counts + (1 << bit), len(items))
        probed = order.codes(items[more - 1])
        is_before = np.where(probed == codes, more - 1 < places, probed < codes)
        counts = np.where(is_before, more, counts)
    return counts.reshape(brackets.codes.shape)


def _draw(order: Order, count: int, index: int, columns: tuple[Chunk, ...]) -> Samples:
    items = columns[0]
    lens = np.array([len(items)])
    weight = _weight(count, lens)
    positions = np.arange(weight - 1, len(items), weight)
    places = positions + (index << _POSITION_BITS)
    return Samples(order.codes(items[positions]), places, weight, weight - 1, lens)


def _thin(count: int, *samples: Samples) -> Samples:
    codes, places, counted = _merge(samples)
    lens = lens_of(samples)
    weight = _weight(count, lens)
    kept = np.searchsorted(counted, np.arange(weight, counted.max(initial=0) + 1, weight))
    error = sum(it.error for it in samples) + weight - 1
    return Samples(codes[kept], places[kept], weight, error, lens)


def _weight(count: int, lens: Table) -> int:
    """That of each of `count` or more samples of chunks of these lengths."""
    total = int(lens.sum())
    worthwhile = math.isqrt(total // len(lens) * count) // _SAMPLE_THRIFT
    return max(1, -(-total // max(count, worthwhile)))


def _merge(samples: tuple[Samples, ...]) -> tuple[Table, Table, Table]:
    """Their codes and places in order, and the running sum of their weights."""
    codes = np.concatenate([it.codes for it in samples])
    places = np.concatenate([it.places for it in samples])
    weights = np.repeat([it.weight for it in samples], [len(it.codes) for it in samples])
    # Among equal codes, the places already ascend.
    merged = np.argsort(codes, kind="stable")
    return codes[merged], places[merged], np.cumsum(weights[merged])
