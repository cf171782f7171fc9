"""Finding out what kind of array a caller has. A framework is imported only by its own arrays."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import Array
from . import standard
from .base import Kind, OnHost, fetch, in_byte_order_of, in_c_order, upload

__all__ = [
    "Kind",
    "OnHost",
    "fetch",
    "in_byte_order_of",
    "in_c_order",
    "kind_of",
    "lead_kind",
    "operand",
    "to_numpy",
    "upload",
]

_NUMPY = OnHost()
_finders: dict[type, Callable[[Any], Kind]] = {}


def kind_of(a: Any) -> Kind:
    finder = _finders.get(type(a)) or _finders.setdefault(type(a), _finder(a))
    return finder(a)


def _finder(a: Any) -> Callable[[Any], Kind]:
    if isinstance(a, getattr(sys.modules.get("torch"), "Tensor", ())):
        from . import tensors

        return tensors.kind_of
    if isinstance(a, getattr(sys.modules.get("cupy"), "ndarray", ())):
        from . import cupy_arrays

        return cupy_arrays.kind_of
    is_array = hasattr(a, "__dlpack_device__") and hasattr(a, "__array_namespace__")
    if is_array and not isinstance(a, np.ndarray | np.generic):
        return standard.kind_of
    if hasattr(a, "__cuda_array_interface__"):
        raise TypeError(f"a {type(a).__qualname__} is not supported; pass `cupy.asarray` of it")
    return lambda _: _NUMPY


def lead_kind(a: Any, *others: Any) -> Kind:
    """That of the first argument on a GPU, or else of `a`."""
    kinds = [kind_of(array) for array in (a, *others)]
    return next((kind for kind in kinds if kind.place is not None), kinds[0])


def operand(kind: Kind, a: Any) -> Array:
    """An argument of a call on arrays of this `kind`. It is one of them, or on the host."""
    own = kind_of(a)
    if isinstance(own, OnHost):
        items = own.items(a)
        return upload(kind.queue, *items, may_wait=kind.place is None)
    if own.place != kind.place:
        raise ValueError(f"one argument is {kind.place or 'on the host'}, and another {own.place}")
    return kind.take(a)


def to_numpy(a: Any) -> NDArray[Any]:
    """The values of an argument that has to be looked at. It waits if they are on a GPU."""
    return kind_of(a).to_numpy(a)
