"""Running sums, minima and maxima."""

from __future__ import annotations

from typing import Any, SupportsIndex

from . import _dtypes, _native
from ._kinds import kind_of
from ._shapes import along, deliver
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
    kind = kind_of(a)
    x, axis = along(kind.take(a), axis)
    name = _dtypes.SUMS[x.dtype] if dtype is None else _dtypes.name_of(dtype)
    return deliver(kind, _native.scan(x, "sum", name, axis), out)


@untraced
def cummin(a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """The least item so far, as from `numpy.minimum.accumulate`. The axis is `cumsum`'s."""
    return _running("min", a, axis, out)


@untraced
def cummax(a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None) -> Any:
    """The greatest item so far, as from `numpy.maximum.accumulate`. The axis is `cumsum`'s."""
    return _running("max", a, axis, out)


def _running(operator: str, a: Any, axis: SupportsIndex | None, out: Any) -> Any:
    kind = kind_of(a)
    x, axis = along(kind.take(a), axis)
    return deliver(kind, _native.scan(x, operator, x.dtype, axis), out)
