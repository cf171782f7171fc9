"""Sums, extremes, and where those are."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

from . import _dtypes, _native
from ._kinds import kind_of, lead_kind, operand
from ._pieces import Line, MustFitError, or_in_pieces
from ._shapes import concatenate, deliver, full, reduction
from ._tracing import untraced
from ._typing import ArrayLike, Axes

_NAMES = {"min": "minimum", "max": "maximum"}


@untraced
def sum(
    a: ArrayLike,
    axis: Axes = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> Any:
    """The sum over some axes, as from `numpy.sum`.

    Floats are added as a tree, and half floats in float32, so the rounding differs from NumPy's.
    """
    dtype = getattr(out, "dtype", None) if dtype is None else dtype
    return _reduce("sum", a, axis, dtype, out, keepdims, initial, where)


@untraced
def min(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> Any:
    """The least item over some axes, or a NaN if there is one, as from `numpy.min`."""
    return _reduce("min", a, axis, None, out, keepdims, initial, where)


@untraced
def max(
    a: ArrayLike,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: float | None = None,
    where: ArrayLike = True,
) -> Any:
    """The greatest item over some axes, or a NaN if there is one, as from `numpy.max`."""
    return _reduce("max", a, axis, None, out, keepdims, initial, where)


@untraced
def argmin(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """The index of the first least item, or of the first NaN, as from `numpy.argmin`."""
    return _locate("argmin", a, axis, out, keepdims)


@untraced
def argmax(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> Any:
    """The index of the first greatest item, or of the first NaN, as from `numpy.argmax`."""
    return _locate("argmax", a, axis, out, keepdims)


def _reduce_in_pieces(
    op: str, a: Any, axis: Axes, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any
) -> Any:
    if where is not True:
        raise MustFitError("a reduction with `where`")
    line = Line(a, axis)
    name = _dtypes.folded(op, line.dtype, dtype)
    total = line.reduce(op, name).reshape([1 if extent else 0 for extent in line.shape])
    return _reduce_whole(op, total, axis, name, out, keepdims, initial, where)


def _reduce_whole(
    op: str, a: Any, axis: Axes, dtype: Any, out: Any, keepdims: bool, initial: Any, where: Any
) -> Any:
    kind = kind_of(a) if where is True else lead_kind(a, where)
    x = kind.take(a) if where is True else operand(kind, a)
    name = _dtypes.folded(op, x.dtype, dtype)
    needs_initial = op != "sum" and initial is None

    if where is not True:
        mask = operand(kind, where)
        if mask.dtype != "bool":
            raise TypeError(f"where must have items of bool, not of {mask.dtype}")
        if needs_initial:
            raise ValueError(f"a {_NAMES[op]} has no identity, so `where` needs `initial`")
        chosen = full(x.queue, x.shape, 0 if op == "sum" else initial, x.dtype)
        _native.assign(chosen, x, mask.broadcast_to(x.shape))
        x = chosen

    lines = reduction(x, _scalar_axis(axis, x.ndim), keepdims)
    if needs_initial and lines.line_len == 0:
        raise ValueError(
            f"zero-size array to reduction operation {_NAMES[op]} which has no identity"
        )
    if initial is None:
        return deliver(kind, _native.reduce(lines.x, op, name, lines.axis, lines.shape), out)
    row = (1, *lines.shape)
    both = concatenate(
        full(x.queue, row, initial, name), _native.reduce(lines.x, op, name, lines.axis, row)
    )
    return deliver(kind, _native.reduce(both, op, name, 0, lines.shape), out)


_reduce = or_in_pieces(_reduce_in_pieces)(_reduce_whole)


def _locate(name: str, a: Any, axis: SupportsIndex | None, out: Any, keepdims: bool) -> Any:
    kind = kind_of(a)
    x = kind.take(a)
    axis = None if axis is None else operator.index(axis)
    lines = reduction(x, _scalar_axis(axis, x.ndim), keepdims)
    if lines.line_len == 0:
        raise ValueError(f"attempt to get {name} of an empty sequence")
    return deliver(
        kind, _native.arg_reduce(lines.x, name == "argmax", lines.axis, lines.shape), out
    )


def _scalar_axis(axis: Axes, ndim: int) -> Axes:
    """NumPy lets these reduce a scalar along its first or last axis."""
    return None if ndim == 0 and axis in (0, -1) else axis
