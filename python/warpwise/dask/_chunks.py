"""What the functions take, and what they do alike to chunks of NumPy and of CuPy."""

from __future__ import annotations

import operator
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np
from dask.array.core import Array
from numpy.lib.array_utils import normalize_axis_index

from .. import _dtypes

#: An array of NumPy or CuPy. NumPy's functions hand the latter over to CuPy's.
Chunk: TypeAlias = Any


def check_input(a: object, axis: SupportsIndex | None) -> None:
    if not isinstance(a, Array):
        raise TypeError(
            f"a must be a Dask array, and is a {type(a).__qualname__}; "
            "use `dask.array.from_array`, or the function in `warpwise`"
        )
    if a.ndim != 1:
        raise ValueError(f"a must have one dimension, and has {a.ndim}; `a.ravel()` has one")
    if axis is not None:
        normalize_axis_index(operator.index(axis), 1)
    kinds = (np.ndarray, getattr(sys.modules.get("cupy"), "ndarray", np.ndarray))
    if not isinstance(a._meta, kinds) or isinstance(a._meta, np.ma.MaskedArray):
        kind = type(a._meta).__qualname__
        raise TypeError(f"chunks must be plain arrays of NumPy or CuPy, and each is a {kind}")
    _dtypes.supported_name(a.dtype)


def known_len(a: Array) -> int | None:
    """There is none after a step such as `x[x > 0]`."""
    return None if np.isnan(a.shape[0]) else int(a.shape[0])


def joined(parts: Sequence[Chunk]) -> Chunk:
    """A new array even if there is one part, so it keeps no other alive."""
    return np.concatenate(parts, dtype=parts[0].dtype)
