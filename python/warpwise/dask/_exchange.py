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

import functools
import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

from dask.task_spec import TaskRef

from ._graph import Graph, batches, levels
from ._parcels import Address, Deal, Parcel, Rule, pack, unpack

#: The most parcels that a task sends or receives.
MAX_FAN = 64
#: The chunks' worth that a task between two stages has. Two take half the tasks that one would.
_LOAD = 2

#: It adds the task that splits some runs into parcels by a rule.
Sender: TypeAlias = Callable[[Rule], TaskRef]
#: The last arguments of a task that receives: a barrier, and then its parcels.
Inbox: TypeAlias = tuple[TaskRef, ...]


def exchange(graph: Graph, senders: Sequence[Sender], buckets: int) -> list[Inbox]:
    """What arrives at each bucket."""
    return _connect(graph, senders, buckets, 1, _LOAD)


def _connect(
    graph: Graph, senders: Sequence[Sender], targets: int, span: int, load: int
) -> list[Inbox]:
    """The same for `targets` that are `span` buckets each."""
    width = max(len(senders), targets)
    if width <= MAX_FAN:
        return _deliver(graph, [send(Address(targets, span, 0)) for send in senders], targets)

    def relays(inboxes: Sequence[Inbox]) -> list[Sender]:
        return [functools.partial(_relay, graph, inbox) for inbox in inboxes]

    group = min(MAX_FAN, math.ceil(width ** (1 / levels(width, MAX_FAN))))
    planes, groups = math.ceil(group / load), batches(range(targets), group)
    deals = [send(Deal(planes, span * group, turn)) for turn, send in enumerate(senders)]
    dealt = [_deliver(graph, neighbours, planes) for neighbours in batches(deals, group)]
    crossed = [
        _connect(graph, relays(plane), len(groups), span * group, 1)
        for plane in zip(*dealt, strict=True)
    ]
    arrivals = []
    for members, inboxes in zip(groups, zip(*crossed, strict=True), strict=True):
        rule = Address(len(members), span, members[0])
        arrivals += _deliver(graph, [send(rule) for send in relays(inboxes)], rule.ways)
    return arrivals


def _deliver(graph: Graph, sent: Sequence[TaskRef], ways: int) -> list[Inbox]:
    """Takes each sender's parcels apart, for the receivers that those senders share.

    The receivers wait until all are apart. Dask would else take one parcel from each sender at a
    time, and a worker that has spilled would read all that was sent again for each receiver.
    """
    parcels = [[graph.part(whole, way) for way in range(ways)] for whole in sent]
    apart = graph.barrier([graph.barrier(own) for own in parcels])
    return [(apart, *column) for column in zip(*parcels, strict=True)]


def _relay(graph: Graph, inbox: Inbox, rule: Rule) -> TaskRef:
    return graph.add("relay", _forward, rule, *inbox)


def _forward(rule: Rule, _: None, *parcels: Parcel) -> tuple[Parcel, ...]:
    return tuple(pack(runs, parcels[0][1:]) for runs in rule.split(unpack(parcels)))
