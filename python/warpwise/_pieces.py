"""Arrays on the host that do not fit the GPU, and so go through it in pieces."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import NDArray

from . import _devices, _native
from ._kinds import OnHost, in_c_order, kind_of
from ._typing import Axes

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Array = NDArray[Any]


class MustFitError(Exception):
    """This call cannot go in pieces. The message names what stands in the way."""


def or_in_pieces(fallback: Callable[..., Any]) -> Callable[[Callable[_P, _R]], Callable[_P, _R]]:
    """Gives the arguments of a call that runs out of GPU memory to `fallback`."""

    def decorate(whole: Callable[_P, _R]) -> Callable[_P, _R]:
        @functools.wraps(whole)
        def call(*args: _P.args, **kwargs: _P.kwargs) -> _R:
            with _devices.turn(args):
                try:
                    return whole(*args, **kwargs)
                except MemoryError as error:
                    # The error itself holds the arrays on the GPU, through its frames.
                    lack = str(error)
                try:
                    result: _R = fallback(*args, **kwargs)
                except MustFitError as what:
                    raise MemoryError(f"{lack}; {what} cannot go in pieces") from None
                return result

        return call

    return decorate


class Line:
    """All the items of a NumPy array, in C order."""

    def __init__(self, a: Any, axis: Axes = None) -> None:
        kind = kind_of(a)
        if type(kind) is not OnHost:
            raise MustFitError("an array that is not NumPy's")
        array, self.dtype = kind.items(a)
        if axis is not None and len(normalize_axis_tuple(axis, array.ndim)) < array.ndim:  # type: ignore[arg-type]
            raise MustFitError("work along an axis")
        self.shape: tuple[int, ...] = array.shape
        self.items: _Array = np.require(in_c_order(array), requirements="A")

    def sort(self, descending: bool, wanted: tuple[bool, bool]) -> tuple[_Array, _Array]:
        """The sorted items and their indices. One that is not wanted is empty."""
        return self._numbered(*self._native().sort(descending, wanted))

    def top_k(self, k: int, largest: bool) -> tuple[_Array, _Array]:
        return self._numbered(*self._native().top_k(k, largest))

    def scan(self, op: str, dtype: str) -> _Array:
        return np.asarray(self._folded(op, dtype).scan(op, dtype)).view(dtype)

    def reduce(self, op: str, dtype: str) -> _Array:
        """One item, unless the line has none."""
        return np.asarray(self._folded(op, dtype).reduce(op, dtype)).view(dtype)

    def run_lengths(self) -> tuple[_Array, _Array]:
        return self._numbered(*self._native().run_lengths())

    def flag_indices(self) -> _Array:
        return _int64(self._native("bool").flag_indices())

    def count_between(self, edges: _Array) -> _Array:
        return _int64(self._native().count_between(edges.astype(float).tolist()))

    def _folded(self, op: str, dtype: str) -> _native.HostLine:
        return self._native(_native.HostLine.folded_as(self.dtype, op, dtype))

    def _native(self, dtype: str | None = None) -> _native.HostLine:
        items = self.items.astype(dtype or self.dtype, copy=False)
        return _native.HostLine(_devices.default_queue(), items.view(np.uint8), items.dtype.name)

    def _numbered(self, items: object, numbers: object) -> tuple[_Array, _Array]:
        return np.asarray(items).view(self.items.dtype), _int64(numbers)


def _int64(numbers: object) -> NDArray[np.int64]:
    return np.asarray(numbers).view(np.int64)
