"""A result is the same kind of array as its input. Those that may be scalars are of any type."""

from typing import Any, Literal, SupportsIndex, TypeAlias, TypeVar, overload

from numpy.typing import NDArray

from ._devices import release_memory, set_memory_cap
from ._order import TopK, searchsorted
from ._quantile import median, quantile
from ._reduce import argmax, argmin, max, min, sum
from ._typing import ArrayLike, FrameworkArray, HostArray
from ._unique import unique

__version__: str
__all__ = [
    "TopK",
    "argmax",
    "argmin",
    "argsort",
    "bincount",
    "cummax",
    "cummin",
    "cumsum",
    "flatnonzero",
    "histogram",
    "max",
    "median",
    "min",
    "quantile",
    "release_memory",
    "searchsorted",
    "segment_reduce",
    "segment_scan",
    "segment_sort",
    "segment_topk",
    "set_memory_cap",
    "sort",
    "sum",
    "topk",
    "unique",
]

_A = TypeVar("_A", bound=FrameworkArray)
_NumPy: TypeAlias = NDArray[Any]
_Axis: TypeAlias = SupportsIndex | None
_Op: TypeAlias = Literal["sum", "min", "max"]

@overload
def sort(
    a: HostArray,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[False] = False,
) -> _NumPy: ...
@overload
def sort(
    a: HostArray,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[True],
) -> tuple[_NumPy, _NumPy]: ...
@overload
def sort(
    a: _A,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[False] = False,
) -> _A: ...
@overload
def sort(
    a: _A,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
    return_index: Literal[True],
) -> tuple[_A, _A]: ...
@overload
def argsort(
    a: HostArray,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> _NumPy: ...
@overload
def argsort(
    a: _A,
    axis: _Axis = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> _A: ...
@overload
def topk(
    a: HostArray, k: SupportsIndex, axis: _Axis = -1, largest: bool = True
) -> TopK[_NumPy]: ...
@overload
def topk(a: _A, k: SupportsIndex, axis: _Axis = -1, largest: bool = True) -> TopK[_A]: ...
@overload
def cumsum(
    a: HostArray, axis: _Axis = None, dtype: Any = None, out: _NumPy | None = None
) -> _NumPy: ...
@overload
def cumsum(a: _A, axis: _Axis = None, dtype: Any = None, out: _A | None = None) -> _A: ...
@overload
def cummin(a: HostArray, axis: _Axis = None, out: _NumPy | None = None) -> _NumPy: ...
@overload
def cummin(a: _A, axis: _Axis = None, out: _A | None = None) -> _A: ...
@overload
def cummax(a: HostArray, axis: _Axis = None, out: _NumPy | None = None) -> _NumPy: ...
@overload
def cummax(a: _A, axis: _Axis = None, out: _A | None = None) -> _A: ...
@overload
def flatnonzero(a: HostArray) -> _NumPy: ...
@overload
def flatnonzero(a: _A) -> _A: ...
@overload
def bincount(x: HostArray, /, weights: ArrayLike | None = None, minlength: int = 0) -> _NumPy: ...
@overload
def bincount(x: _A, /, weights: ArrayLike | None = None, minlength: int = 0) -> _A: ...
@overload
def histogram(
    a: HostArray,
    bins: int | str | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[_NumPy, _NumPy]: ...
@overload
def histogram(
    a: _A,
    bins: int | str | ArrayLike = 10,
    range: tuple[float, float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[_A, _A]: ...
@overload
def segment_sort(
    a: HostArray,
    offsets: ArrayLike,
    *,
    descending: bool = False,
    return_index: Literal[False] = False,
    check: bool = True,
) -> _NumPy: ...
@overload
def segment_sort(
    a: HostArray,
    offsets: ArrayLike,
    *,
    descending: bool = False,
    return_index: Literal[True],
    check: bool = True,
) -> tuple[_NumPy, _NumPy]: ...
@overload
def segment_sort(
    a: _A,
    offsets: ArrayLike,
    *,
    descending: bool = False,
    return_index: Literal[False] = False,
    check: bool = True,
) -> _A: ...
@overload
def segment_sort(
    a: _A,
    offsets: ArrayLike,
    *,
    descending: bool = False,
    return_index: Literal[True],
    check: bool = True,
) -> tuple[_A, _A]: ...
@overload
def segment_topk(
    a: HostArray, offsets: ArrayLike, k: SupportsIndex, largest: bool = True, *, check: bool = True
) -> TopK[_NumPy]: ...
@overload
def segment_topk(
    a: _A, offsets: ArrayLike, k: SupportsIndex, largest: bool = True, *, check: bool = True
) -> TopK[_A]: ...
@overload
def segment_scan(
    a: HostArray,
    offsets: ArrayLike,
    op: _Op = "sum",
    *,
    exclusive: bool = False,
    check: bool = True,
) -> _NumPy: ...
@overload
def segment_scan(
    a: _A, offsets: ArrayLike, op: _Op = "sum", *, exclusive: bool = False, check: bool = True
) -> _A: ...
@overload
def segment_reduce(
    a: HostArray, offsets: ArrayLike, op: _Op = "sum", *, check: bool = True
) -> _NumPy: ...
@overload
def segment_reduce(a: _A, offsets: ArrayLike, op: _Op = "sum", *, check: bool = True) -> _A: ...
