"""The orders that items are put in."""

from __future__ import annotations

import enum

import numpy as np
from numpy.typing import NDArray

import warpwise as ww

from .._kinds import to_numpy
from ._chunks import Chunk

LEAST_CODE, GREATEST_CODE = np.iinfo(np.int64).min, np.iinfo(np.int64).max


class Order(enum.Enum):
    """Each is stable. The two zeros are equal, and so are all NaNs."""

    ASCENDING = enum.auto()
    DESCENDING = enum.auto()
    #: That of `topk`, which descends from the NaNs. In the others they come last.
    GREATEST_FIRST = enum.auto()

    def sort(self, chunk: Chunk, with_indices: bool) -> tuple[Chunk, ...]:
        """The sorted items, and then their indices if those are wanted."""
        if self is Order.GREATEST_FIRST:
            return tuple(ww.topk(chunk, len(chunk)))[: 1 + with_indices]
        descending = self is Order.DESCENDING
        if with_indices:
            return tuple(ww.sort(chunk, descending=descending, return_index=True))
        return (ww.sort(chunk, descending=descending),)

    def codes(self, few: Chunk) -> NDArray[np.int64]:
        """Integers on the host that ascend in this order, and are equal where the items are."""
        items = to_numpy(few)
        if items.dtype.kind == "f":
            # A signalling NaN is invalid to a cast.
            with np.errstate(invalid="ignore"):
                wide = items.astype(np.float64)
            magnitudes = np.abs(wide).view(np.int64)
            codes = np.where(wide < 0, -magnitudes, magnitudes)
            codes[np.isnan(wide)] = LEAST_CODE if self is Order.DESCENDING else GREATEST_CODE
        elif items.dtype.kind == "u":
            codes = items.astype(np.int64) ^ LEAST_CODE
        else:
            codes = items.astype(np.int64)
        return codes if self is Order.ASCENDING else ~codes
