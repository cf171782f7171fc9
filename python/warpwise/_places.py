"""Where each method puts a quantile among sorted items.

Nine are the definitions of Hyndman and Fan (1996), and four are NumPy's own. The arithmetic is in
NumPy's order, so that a place which is nearly whole falls on the same side.
"""

from __future__ import annotations

import enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rule(enum.IntEnum):
    """How two items make a result."""

    LOW = 0
    FROM_LOW = 1
    FROM_HIGH = 2
    MEAN = 3


class Query(NamedTuple):
    rule: int
    places: tuple[int, int]
    #: That of the gap between the two items.
    weight: float


#: Their alpha and beta.
_PLOTTING_POSITIONS = {
    "interpolated_inverted_cdf": (0, 1),
    "hazen": (0.5, 0.5),
    "weibull": (0, 0),
    "median_unbiased": (1 / 3, 1 / 3),
    "normal_unbiased": (3 / 8, 3 / 8),
}
_ROUNDINGS: dict[str, Any] = {"lower": np.floor, "higher": np.ceil, "nearest": np.round}
_OTHERS = ("linear", "midpoint", "inverted_cdf", "averaged_inverted_cdf", "closest_observation")


def queries_of(method: str, count: int, q: NDArray[Any]) -> tuple[list[Query], str | None]:
    """Those for `count` items, and the type of their weights if the method interpolates."""
    q = q.reshape(-1)
    place, weight = _locate(method, count, q)
    low = np.floor(place).astype(np.int64)
    lows, highs = (np.clip(low + step, 0, count - 1).tolist() for step in (0, 1))
    if weight is None:
        return [Query(Rule.LOW, (low, low), 0.0) for low in lows], None
    # Starting from the nearer item keeps the results in order.
    is_high = weight >= 0.5
    rules = np.where(is_high, Rule.FROM_HIGH, Rule.FROM_LOW).tolist()
    weights = np.where(is_high, -(1 - weight), weight).tolist()
    return list(map(Query, rules, zip(lows, highs, strict=True), weights)), weight.dtype.name


def among(places: list[int], queries: list[Query]) -> list[Query]:
    """The same queries, of a line that has only the items at these places."""
    index = {place: at for at, place in enumerate(places)}
    return [Query(rule, (index[low], index[high]), weight) for rule, (low, high), weight in queries]


def _locate(method: str, count: int, q: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Each quantile's place, and the weight of the item after it."""
    if method in _PLOTTING_POSITIONS:
        alpha, beta = _PLOTTING_POSITIONS[method]
        place = count * q + (alpha + q * (1 - alpha - beta)) - 1
        return place, place - np.floor(place)
    if method in _ROUNDINGS:
        return _ROUNDINGS[method]((count - 1) * q), None
    if method not in _OTHERS:
        methods = ", ".join([*_OTHERS, *_PLOTTING_POSITIONS, *_ROUNDINGS])
        raise ValueError(f"{method!r} is not a valid method. Use one of: {methods}")

    place = (count - 1) * q if method in ("linear", "midpoint") else count * q - 1
    part = place - np.floor(place)
    match method:
        case "linear":
            return place, part if q.dtype.kind == "f" else None
        case "midpoint":
            return place, 0.5 * np.ceil(part)
        case "inverted_cdf":
            return np.ceil(place), None
        case "averaged_inverted_cdf":
            return place, (0.5 + 0.5 * np.ceil(part)).astype(place.dtype)
        case _:
            # Of two that are as close, it is the one whose rank from 1 is even.
            below = np.floor(place - 0.5)
            return below + ((place - 0.5 != below) | (below % 2 == 0)), None
