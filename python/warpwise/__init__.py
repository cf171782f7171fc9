"""Sort, top-k, scan and reduce on NVIDIA GPUs, for PyTorch, CuPy, JAX and NumPy.

A function with NumPy's name has NumPy's arguments, result types and ties. Its result is the same
kind of array as its input, on the same device.

>>> import warpwise as ww
>>> ww.argsort([30, 10, 20])
array([1, 2, 0])
"""

from ._count import bincount, flatnonzero, histogram
from ._devices import release_memory, set_memory_cap
from ._native import VERSION
from ._order import TopK, argsort, searchsorted, sort, topk
from ._quantile import median, quantile
from ._reduce import argmax, argmin, max, min, sum
from ._scan import cummax, cummin, cumsum
from ._segments import segment_reduce, segment_scan, segment_sort, segment_topk
from ._unique import unique

__version__: str = VERSION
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
