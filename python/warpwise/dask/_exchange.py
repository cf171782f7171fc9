"""The tasks that carry runs from every chunk to every bucket: a Clos network.

Few chunks send straight to the buckets. Many would take a task for each pair, so they go in stages:

1. Each group of neighbouring chunks deals its items evenly among some planes.
2. Each plane is a smaller exchange, from the groups of chunks to the groups of buckets.
3. Each plane hands a group's items to its buckets.

Routing by the digits of the bucket alone would save a stage. But then some order of the input sends
a whole group of chunks through one task. Here a task has an equal share of one group, of chunks or
of buckets, whatever the keys are.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from dask.task_spec import TaskRef

from ._graph import Graph, batches, levels
from ._parcels import Address, Deal, Rule, forward

#: The most parcels that a task sends or receives.
MAX_FAN = 64
#: The chunks' worth that a task between two stages has. Two take half the tasks that one would.
_LOAD = 2

#: It adds the task that splits some runs into parcels by a rule.
Sender: TypeAlias = Callable[[Rule], TaskRef]


def exchange(graph: Graph, senders: list[Sender], buckets: int) -> list[list[TaskRef]]:
    """The parcels that arrive at each bucket."""
    return _connect(graph, senders, buckets, 1, _LOAD)


def _connect(
    graph: Graph, senders: list[Sender], targets: int, span: int, load: int
) -> list[list[TaskRef]]:
    """The same for `targets` that are `span` buckets each."""

    def send(sender: Sender, rule: Rule) -> list[TaskRef]:
        parcels = sender(rule)
        return [graph.part(parcels, way) for way in range(rule.ways)]

    def relay(parcels: Sequence[TaskRef]) -> Sender:
        return lambda rule: graph.add("relay", forward, rule, *parcels)

    width = max(len(senders), targets)
    if width <= MAX_FAN:
        sent = [send(sender, Address(targets, span, 0)) for sender in senders]
        return [list(parcels) for parcels in zip(*sent, strict=True)]

    group = min(MAX_FAN, math.ceil(width ** (1 / levels(width, MAX_FAN))))
    planes, groups = math.ceil(group / load), batches(range(targets), group)
    dealt = [send(sender, Deal(planes, span * group, at)) for at, sender in enumerate(senders)]
    arrivals: list[list[TaskRef]] = [[] for _ in range(targets)]
    for plane in zip(*dealt, strict=True):
        relays = [relay(parcels) for parcels in batches(plane, group)]
        crossed = _connect(graph, relays, len(groups), span * group, 1)
        for members, parcels in zip(groups, crossed, strict=True):
            handed = send(relay(parcels), Address(len(members), span, members[0]))
            for target, parcel in zip(members, handed, strict=True):
                arrivals[target].append(parcel)
    return arrivals
