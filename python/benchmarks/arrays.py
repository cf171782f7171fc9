"""Times warpwise beside PyTorch and CuPy on arrays of a GPU, as their users call them.

Each result is compared with the peer's first. The output is Markdown.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import cupy
import torch
from torch import Tensor

import warpwise as ww

WARM_UPS, CALLS = 3, 21
#: The calls whose host time is taken together. So few do not fill the GPU's queue.
BATCH = 100
LONG, MATRIX = 1 << 24, 1 << 26
TOP_K = [
    ((1, 131_072), 50),
    ((64, 131_072), 50),
    ((256, 131_072), 50),
    ((1024, 65_536), 2048),
    ((4096, 16_384), 100),
    ((65_536, 256), 8),
]
ROWS = [
    *((MATRIX // n, n) for n in (32, 256, 1024, 4096, 32_768, 131_072)),
    (64, 131_072),
    (1, 131_072),
]
AXES = [
    ((8, 1 << 23), 1),
    ((1 << 18, 256), 1),
    ((1 << 22, 16), 1),
    ((8192, 8192), 0),
    ((1 << 20, 64), 0),
]

Call = Callable[[Any], Any]
#: It gives microseconds.
Clock = Callable[[Call, Any], float]


class Race(NamedTuple):
    work: str
    input: Any
    ours: Call
    peer: str
    theirs: Call


def normal(*shape: int) -> Tensor:
    return torch.randn(shape, device="cuda")


def whole_arrays() -> Iterator[Race]:
    floats, ids = normal(LONG), torch.randint(1 << 20, (LONG,), device="cuda")
    flags: dict[str, Any] = {"return_inverse": True, "return_counts": True}
    yield Race("sort of floats, with indices", floats, sort_with_indices, "torch.sort", stable_sort)
    yield Race("argsort of floats", floats, ww.argsort, "torch.argsort", stable_argsort)
    yield Race("sort of floats", cupy.asarray(floats), ww.sort, "cupy.sort", cupy.sort)
    masked = floats * (normal(LONG) > 0)
    yield Race("sort with indices, half ±0", masked, sort_with_indices, "torch.sort", stable_sort)
    yield Race("argsort of ids", ids, ww.argsort, "torch.argsort", stable_argsort)
    yield Race(
        "unique ids, with inverse and counts",
        ids,
        lambda a: ww.unique(a, **flags),
        "torch.unique",
        lambda a: torch.unique(a, **flags),
    )
    yield Race("median of 2^26 - 1", normal(MATRIX - 1), ww.median, "torch.median", torch.median)


def sort_with_indices(a: Tensor) -> tuple[Tensor, Tensor]:
    return ww.sort(a, return_index=True)


def stable_sort(a: Tensor) -> tuple[Tensor, Tensor]:
    return torch.sort(a, stable=True)


def stable_argsort(a: Tensor) -> Tensor:
    return torch.argsort(a, stable=True)


def top_k(shape: tuple[int, ...], k: int) -> Race:
    work = f"top {k:,} of {named(shape)}"
    return Race(
        work, normal(*shape), lambda a: ww.topk(a, k)[0], "torch.topk", lambda a: a.topk(k)[0]
    )


def along(name: str, shape: tuple[int, ...], axis: int) -> Race:
    # Small whole numbers have exact sums.
    a, ours, theirs = (normal(*shape) * 9).round_(), getattr(ww, name), getattr(torch, name)
    work = f"{name} of {named(shape)}, axis {axis}"
    return Race(work, a, lambda a: ours(a, axis), f"torch.{name}", lambda a: theirs(a, axis))


def lines() -> Iterator[Race]:
    yield from (top_k(*case) for case in TOP_K)
    for shape in ROWS:
        yield Race(
            f"sort of {named(shape)}", normal(*shape), sort_with_indices, "torch.sort", stable_sort
        )
    yield from (along(name, *case) for name in ("cumsum", "sum", "argmax") for case in AXES)


def small_calls() -> Iterator[Race]:
    yield Race("sort with indices", normal(1024), sort_with_indices, "torch.sort", torch.sort)
    yield along("cumsum", (1024,), 0)
    yield top_k((1024,), 32)


def named(shape: tuple[int, ...]) -> str:
    return " × ".join(f"{extent:,}" for extent in shape)


def gpu_time(call: Call, a: Any) -> float:
    """Between two events, on a GPU that is idle at the first."""
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    call(a)
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3


def queued_time(call: Call, a: Any) -> float:
    """The same on a busy GPU, which hides the host's time."""
    torch.cuda._sleep(1_000_000)
    return gpu_time(call, a)


def host_time(call: Call, a: Any) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(BATCH):
        call(a)
    return (time.perf_counter() - start) / BATCH * 1e6


def medians(clock: Clock, a: Any, *calls: Call) -> list[float]:
    """The calls take turns, since the host's speed drifts."""
    rounds = [[clock(call, a) for call in calls] for _ in range(WARM_UPS + CALLS)]
    return [statistics.median(times) for times in zip(*rounds[WARM_UPS:], strict=True)]


def verify(race: Race) -> None:
    results = [call(race.input) for call in (race.ours, race.theirs)]
    for ours, theirs in zip(
        *(it if isinstance(it, tuple) else (it,) for it in results), strict=True
    ):
        if not bool((ours == theirs).all()):
            raise SystemExit(f"{race.work}: the result differs from that of {race.peer}")


def table(races: Iterator[Race], *clocks: Clock) -> None:
    columns = "".join(f" {clock.__name__}: ours, µs | the peer's (÷ ours) |" for clock in clocks)
    print(f"\n| Work | Peer |{columns}\n|---|---|{'--:|--:|' * len(clocks)}")
    for race in races:
        verify(race)
        times = [medians(clock, race.input, race.ours, race.theirs) for clock in clocks]
        cells = "".join(
            f" {ours:,.1f} | {theirs:,.1f} ({theirs / ours:.2f}) |" for ours, theirs in times
        )
        print(f"| {race.work} | `{race.peer}` |{cells}", flush=True)


def main() -> None:
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}")
    copy, read = medians(queued_time, normal(MATRIX), torch.clone, ww.sum)
    print(f"A copy of 2^26 floats takes {copy:.0f} µs, and a read {read:.0f} µs.")
    table(whole_arrays(), gpu_time, queued_time)
    table(lines(), gpu_time, queued_time)
    table(small_calls(), host_time)


if __name__ == "__main__":
    main()
