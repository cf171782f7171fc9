"""What the signatures share."""

from collections.abc import Sequence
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
