"""Running sums, minima and maxima."""

from __future__ import annotations

from typing import Any, SupportsIndex

from . import _dtypes, _native
from ._kinds import kind_of
from ._pieces import Line, or_in_pieces
from ._shapes import along, deliver, deliver_from_host
from ._tracing import needs_operator, untraced
from ._typing import ArrayLike


def cumsum(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: Any = None, out: Any = None
) -> Any:
    """The running sum, as from `numpy.cumsum`.

    Floats are added as a tree, and half floats in float32, so the rounding differs from NumPy's.
    For a tensor it has a gradient, and `torch.compile` can trace it.
    """
    if dtype is None and out is not None:
        dtype = getattr(out, "dtype", None)
    if needs_operator(a):
        from .torch import _cumsum

        return _cumsum(a, axis, dtype, out)
    return plain_cumsum(a, axis, dtype, out)


def plain_cumsum(a: Any, axis: SupportsIndex | None, dtype: Any, out: Any) -> Any:
    return _scan("sum", a, axis, dtype, out)


@untraced
def cummin(a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """The least item so far, as from `numpy.minimum.accumulate`. The axis is `cumsum`'s."""
    return _scan("min", a, axis, None, out)


@untraced
def cummax(a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """The greatest item so far, as from `numpy.maximum.accumulate`. The axis is `cumsum`'s."""
    return _scan("max", a, axis, None, out)


def _scan_in_pieces(op: str, a: Any, axis: SupportsIndex | None, dtype: Any, out: Any) -> Any:
    line = Line(a, axis)
    return deliver_from_host(line.scan(op, _dtypes.folded(op, line.dtype, dtype)), out)


@or_in_pieces(_scan_in_pieces)
def _scan(op: str, a: Any, axis: SupportsIndex | None, dtype: Any, out: Any) -> Any:
    kind = kind_of(a)
    x, axis = along(kind.take(a), axis)
    return deliver(kind, _native.scan(x, op, _dtypes.folded(op, x.dtype, dtype), axis), out)
