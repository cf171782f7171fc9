"""NumPy's rules for axes, constants and `out`."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import NDArray

from . import _dtypes, _native
from ._kinds import Kind, kind_of, upload
from ._native import Array, Queue
from ._typing import Axes


def flat(x: Array) -> Array:
    return x if x.ndim == 1 else _native.reshape(x, (x.size,))


def along(x: Array, axis: SupportsIndex | None) -> tuple[Array, int]:
    """The array and its axis. With none, or with no dimensions, it is flattened."""
    if axis is None or x.ndim == 0:
        return flat(x), normalize_axis_index(axis or 0, 1)  # type: ignore[arg-type]
    return x, normalize_axis_index(axis, x.ndim)  # type: ignore[arg-type]


class Reduction(NamedTuple):
    """An array whose reduced axes are one, and the shape of the result."""

    x: Array
    axis: int
    shape: tuple[int, ...]

    @property
    def line_len(self) -> int:
        return self.x.shape[self.axis]


def reduction(x: Array, axis: Axes, keepdims: bool) -> Reduction:
    shape, every = x.shape, range(x.ndim)
    if axis is None:
        return Reduction(flat(x), 0, (1,) * x.ndim if keepdims else ())
    if type(axis) is int:
        axis = normalize_axis_index(axis, x.ndim)
        return Reduction(x, axis, shape[:axis] + (1,) * bool(keepdims) + shape[axis + 1 :])
    axes = sorted(normalize_axis_tuple(axis, x.ndim))  # type: ignore[arg-type]
    kept = [index for index in every if index not in axes]
    reduced = tuple(1 if at in axes else shape[at] for at in (every if keepdims else kept))
    line_len = math.prod(shape[index] for index in axes)
    if axes and axes[-1] - axes[0] < len(axes):
        merged = (*shape[: axes[0]], line_len, *shape[axes[-1] + 1 :])
        return Reduction(_native.reshape(x, merged), axes[0], reduced)
    rows = _native.reshape(x.transpose(kept + axes), (math.prod(reduced), line_len))
    return Reduction(rows, 1, reduced)


def full(queue: Queue, shape: tuple[int, ...], value: Any, dtype: str) -> Array:
    """A new array, of which each item is `value`."""
    item = np.array(value, _dtypes.stand_in(dtype))
    if item.ndim:
        raise ValueError(f"a scalar is needed, and {value!r} is not one")
    on_device = _native.cast(upload(queue, item, item.dtype.name), dtype)
    return _native.copy(on_device.broadcast_to(shape))


def concatenate(*parts: Array) -> Array:
    """Joins arrays of one type along their first axis."""
    first, start = parts[0], 0
    shape = (sum(part.shape[0] for part in parts), *first.shape[1:])
    joined = _native.empty(first.queue, shape, first.dtype)
    for part in parts:
        _native.assign(joined.part(start, start + part.shape[0]), part)
        start += part.shape[0]
    return joined


def deliver(kind: Kind, x: Array, out: Any) -> Any:
    """Gives a result back, or writes it to `out`."""
    if out is None:
        return kind.give(x)
    _check_out(kind, x.shape, out)
    out[...] = kind_of(out).give(x)
    return out


def deliver_from_host(result: NDArray[Any], out: Any) -> Any:
    """The same for a result that is NumPy's already."""
    if out is None:
        return result
    _check_out(kind_of(result), result.shape, out)
    out[...] = result
    return out


def _check_out(kind: Kind, shape: tuple[int, ...], out: Any) -> None:
    if not hasattr(out, "shape") or kind_of(out).place != kind.place:
        raise TypeError(f"out must be {kind.place or 'an array on the host'}, as the input is")
    if tuple(out.shape) != shape:
        raise ValueError(f"out has the shape {tuple(out.shape)}, and the result {shape}")
