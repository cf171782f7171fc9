"""What the signatures share."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray


class FrameworkArray(Protocol):
    """An array of PyTorch, CuPy, JAX or their kin."""

    @property
    def device(self) -> Any: ...
    @property
    def shape(self) -> tuple[int, ...]: ...


#: What comes back as a NumPy array.
HostArray: TypeAlias = NDArray[Any] | np.generic | Sequence[Any] | float
ArrayLike: TypeAlias = HostArray | FrameworkArray
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
#: It takes a shape, the strides of C order and a type, and returns a new array and its address.
Allocator: TypeAlias = Callable[[tuple[int, ...], tuple[int, ...], str], tuple[object, int]]
