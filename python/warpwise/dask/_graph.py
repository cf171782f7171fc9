"""Collecting the tasks of one call, and making Dask arrays of them."""

from __future__ import annotations

import collections
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from dask.array.core import Array
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, Task, TaskRef
from dask.tokenize import tokenize

_T = TypeVar("_T")

#: The most results that a task of a tree combines.
FAN_IN = 16
#: By this name, Dask's scheduler knows that a task takes no time. It then never steals one, which
#: would move the whole of its inputs.
_QUICK = "split-stage"


class Graph:
    """The tasks of one call on `a`. Equal calls have equal keys."""

    def __init__(self, a: Array, *arguments: object) -> None:
        self._input = a
        self._token = tokenize(a, *arguments)
        self._tasks: dict[Any, Task] = {}
        self._counts: collections.Counter[str] = collections.Counter()

    def chunks(self) -> list[TaskRef]:
        """Those of the input."""
        return [TaskRef((self._input.name, at)) for at in range(self._input.npartitions)]

    def filled_chunks(self) -> list[TaskRef]:
        """Those that may have items, or else the first."""
        chunks, lens = self.chunks(), self._input.chunks[0]
        return [chunk for chunk, n in zip(chunks, lens, strict=True) if n != 0] or chunks[:1]

    def add(self, step: str, function: Callable[..., object], *arguments: object) -> TaskRef:
        """A task, which Dask's dashboard lists under the name of its `step`."""
        key = (f"{step}-{self._token}", self._counts[step])
        self._counts[step] += 1
        self._tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def part(self, whole: TaskRef, index: int) -> TaskRef:
        """One item of a task's result, which can then go to another worker alone."""
        return self.add(_QUICK, operator.getitem, whole, index)

    def barrier(self, tasks: Sequence[TaskRef]) -> TaskRef:
        """A task that gives nothing, once all of these are done."""
        return self.add(_QUICK, _nothing, *tasks)

    def narrow(
        self, step: str, combine: Callable[..., object], parts: list[TaskRef], fan_in: int = FAN_IN
    ) -> list[TaskRef]:
        """Combines neighbours as a tree, up to the level below its root."""
        while len(parts) > fan_in:
            parts = [self.add(step, combine, *batch) for batch in batches(parts, fan_in)]
        return parts

    def array(
        self,
        step: str,
        results: Sequence[TaskRef],
        chunks: tuple[tuple[float, ...], ...],
        dtype: Any,
    ) -> Array:
        """The array with these chunks, which are of the input's kind."""
        a, work, name = self._input, f"tasks-{self._token}", f"warpwise-{step}-{self._token}"
        keys = [(name, *index) for index in np.ndindex(*map(len, chunks))]
        aliases: dict[Any, Alias] = {
            key: Alias(key, it.key) for key, it in zip(keys, results, strict=True)
        }
        graph = HighLevelGraph(
            {**a.dask.layers, work: self._tasks, name: aliases},
            {**a.dask.dependencies, work: set(a.__dask_layers__()), name: {work}},
        )
        meta = np.zeros((0,) * len(chunks), dtype, like=a._meta)
        return Array(graph, name, chunks, meta=meta)


def _nothing(*_: object) -> None:
    return None


def batches(items: Sequence[_T], size: int) -> list[Sequence[_T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def levels(leaves: int, fan_in: int = FAN_IN) -> int:
    """Those of a tree, without its root."""
    count = 1
    while fan_in**count < leaves:
        count += 1
    return count
