"""What travels between the tasks of an exchange, and how a task splits what it has.

Nothing here compares keys. A run keeps its label on the way, and that puts it back in its place.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ._chunks import Chunk, joined

#: A table with the label and the length of each run, and then each column of all those runs. It is
#: a plain tuple, since Dask weighs and sends each array of one in that array's own way.
Parcel: TypeAlias = tuple[Chunk, ...]


class Run(NamedTuple):
    """Neighbouring items of one sorted chunk that go to one bucket."""

    bucket: int
    source: int
    #: Its position in the sorted chunk.
    start: int
    #: Views of its keys, and of their indices if those travel.
    columns: tuple[Chunk, ...]

    @property
    def length(self) -> int:
        return len(self.columns[0])

    def part(self, start: int, end: int) -> Run:
        columns = tuple(column[start:end] for column in self.columns)
        return Run(self.bucket, self.source, self.start + start, columns)


class Address(NamedTuple):
    """Splits runs among `ways` neighbouring groups of `span` buckets, from group `first` on."""

    ways: int
    span: int
    first: int

    def split(self, runs: list[Run]) -> list[list[Run]]:
        shares: list[list[Run]] = [[] for _ in range(self.ways)]
        for run in runs:
            shares[run.bucket // self.span - self.first].append(run)
        return shares


class Deal(NamedTuple):
    """Splits the items for each group of `span` buckets into `ways` equal shares."""

    ways: int
    span: int
    #: It differs among senders, so that not all give an odd item to the same share.
    turn: int

    def split(self, runs: list[Run]) -> list[list[Run]]:
        shares: list[list[Run]] = [[] for _ in range(self.ways)]
        by_bucket = sorted(runs, key=lambda run: run.bucket)
        for group, members in itertools.groupby(by_bucket, lambda run: run.bucket // self.span):
            self._deal(list(members), (self.turn + group) % self.ways, shares)
        return shares

    def _deal(self, runs: list[Run], rounding: int, shares: list[list[Run]]) -> None:
        total, dealt, way = sum(run.length for run in runs), 0, 0
        for run in runs:
            start, end = dealt, dealt + run.length
            while dealt < end:
                while (limit := ((way + 1) * total + rounding) // self.ways) <= dealt:
                    way += 1
                shares[way].append(run.part(dealt - start, limit - start))
                dealt = min(limit, end)


Rule: TypeAlias = Address | Deal


def gather(runs: list[Run], like: Sequence[Chunk]) -> list[Chunk]:
    """A copy of each column of the runs. With no runs, the columns `like` give the types."""
    return [
        joined([column[:0], *(run.columns[at] for run in runs)]) for at, column in enumerate(like)
    ]


def pack(runs: list[Run], like: Sequence[Chunk]) -> Parcel:
    table = np.array([(run.bucket, run.source, run.start, run.length) for run in runs], np.int64)
    return (table, *gather(runs, like))


def unpack(parcels: Sequence[Parcel]) -> list[Run]:
    runs = []
    for table, *columns in parcels:
        end = 0
        for bucket, source, start, length in table.tolist():
            end += length
            views = tuple(column[end - length : end] for column in columns)
            runs.append(Run(bucket, source, start, views))
    return runs
