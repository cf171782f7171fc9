"""Times `warpwise.sort` of NumPy arrays beside NumPy's own, and beside pinned copies of them.

Each result is verified. The output is Markdown.
"""

import functools
import statistics
import time
from collections.abc import Callable

import numpy as np
import torch

import warpwise as ww

GIB = 1 << 30
#: The number of uint32 keys, any cap on GPU memory, and the calls that are timed.
CASES = [
    *((1 << power, None, 21) for power in (10, 14, 16, 20, 24)),
    (1 << 28, None, 7),
    (10 * GIB // 4, GIB, 3),
]
#: NumPy takes too long over more.
MAX_NUMPY_LEN = 1 << 28


def median_us(call: Callable[[], object], calls: int) -> float:
    times = []
    for _ in range(calls):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
        del result
    return 1e6 * statistics.median(times)


def round_trip(host: torch.Tensor, device: torch.Tensor, nbytes: int) -> None:
    """More than the two hold is copied through them several times."""
    parts = [min(len(host), nbytes - start) for start in range(0, nbytes, len(host))]
    for target, source in ((device, host), (host, device)):
        for part in parts:
            target[:part].copy_(source[:part], non_blocking=True)
    torch.cuda.synchronize()


def main() -> None:
    host = torch.empty(GIB, dtype=torch.uint8, pin_memory=True)
    device = host.cuda()
    print("| Keys | Cap | `ww.sort`, µs | Pinned copies | `numpy.sort` |\n|---|---|--:|--:|--:|")
    for length, cap, calls in CASES:
        keys = np.random.default_rng(0).integers(1 << 32, size=length, dtype=np.uint32)
        ww.set_memory_cap(cap)
        result = ww.sort(keys)
        assert np.all(result[:-1] <= result[1:]) and result.sum() == keys.sum()
        del result
        ours = median_us(functools.partial(ww.sort, keys), calls)
        pinned = median_us(functools.partial(round_trip, host, device, keys.nbytes), calls)
        theirs = ""
        if length <= MAX_NUMPY_LEN:
            theirs = f"{median_us(functools.partial(np.sort, keys), min(calls, 3)):,.0f}"
        print(f"| {length:,} | {cap or ''} | {ours:,.0f} | {pinned:,.0f} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
