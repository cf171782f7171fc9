"""Item types, by NumPy's names, and its rules for them."""

from typing import Any

import numpy as np

FLOATS = frozenset({"float16", "bfloat16", "float32", "float64"})
UNSIGNED = frozenset({"uint8", "uint16", "uint32", "uint64"})
SIGNED = frozenset({"int8", "int16", "int32", "int64"})
INTEGERS = UNSIGNED | SIGNED
ALL = FLOATS | INTEGERS | {"bool"}

#: That of a sum of each.
SUMS = {name: name if name in FLOATS else "uint64" if name in UNSIGNED else "int64" for name in ALL}


def folded(op: str, name: str, dtype: Any = None) -> str:
    """The type of a sum, a minimum or a maximum of such items, unless `dtype` gives one."""
    if dtype is not None:
        return name_of(dtype)
    return SUMS[name] if op == "sum" else name


def name_of(dtype: Any) -> str:
    """The name of a type of NumPy, CuPy, JAX or PyTorch."""
    name = str(dtype).removeprefix("torch.")
    return name if name in ALL else np.dtype(dtype).name


def supported_name(dtype: np.dtype[Any]) -> str:
    """The name of a type of NumPy, unless warpwise takes no such items."""
    name = dtype.name
    if name not in ALL:
        raise TypeError(
            f"items of {dtype} are not supported: warpwise takes bool, integers of 8 to 64 bits, "
            "and floats of 16 to 64 bits"
        )
    return name


def stand_in(name: str) -> np.dtype[Any]:
    """A type that holds all its values, and that NumPy has without an extension."""
    return np.dtype("float32" if name == "bfloat16" else name)


def promote(first: str, second: str) -> str:
    return first if first == second else np.result_type(stand_in(first), stand_in(second)).name
