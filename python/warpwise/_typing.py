"""What the signatures share. Only type checkers import it."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import NDArray
from typing_extensions import TypeVar


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


#: What comes back as a NumPy array.
OnHost: TypeAlias = NDArray[Any] | np.generic | Sequence[Any] | float
#: The array of a framework, which comes back as its own kind.
A = TypeVar("A", bound=SupportsDLPack, default=NDArray[Any])
ArrayLike: TypeAlias = OnHost | SupportsDLPack
Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex] | None
