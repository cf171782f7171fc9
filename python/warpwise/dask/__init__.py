"""Sort, top-k, running sum and exact quantiles of 1-D Dask arrays of NumPy or CuPy chunks.

Calls are lazy: each only builds a graph. Dask schedules it, and each worker runs the kernels on its
own GPU, or on the emulator. Results and ties are those of the functions in `warpwise`.

>>> import dask.array as da
>>> import warpwise.dask as wd
>>> wd.argsort(da.from_array([30, 10, 20], chunks=2)).compute()
array([1, 2, 0])
"""

try:
    import dask.array  # noqa: F401
except ImportError as error:
    raise ImportError(
        "warpwise.dask needs Dask; install warpwise with its extra, as `warpwise[dask]`"
    ) from error

from ._quantile import quantile
from ._scan import cumsum
from ._sort import argsort, sort
from ._topk import topk

__all__ = ["argsort", "cumsum", "quantile", "sort", "topk"]
