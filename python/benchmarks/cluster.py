"""Times `warpwise.dask` beside Dask's own sort and percentile, on worker processes of this machine.

Inputs are on the workers before the clock starts. A time includes building the graph, and ends when
the workers hold the whole result, which is then verified. The output is Markdown.
"""

import argparse
import contextlib
import itertools
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np
from dask.base import compute
from dask.delayed import delayed
from distributed import Client, LocalCluster, wait
from numpy.typing import NDArray

import warpwise.dask as wd

PARTS = ("graph", "numpy", "cupy", "sort_values", "quantile")
GRAPH_CHUNKS, GRAPH_CHUNK_LEN = (100, 1000), 1 << 25
FRACTIONS = np.array([0.001, 0.25, 0.5, 0.75, 0.999])
#: The input is drawn in this many blocks, so that its values do not depend on its chunks.
BLOCKS = 256
#: A first run on so many items loads the libraries and compiles the kernels.
WARM_UP_LEN = 1 << 16
#: A figure is not measured again once its runs have taken this many seconds.
PATIENCE = 8
#: An odd number, which spreads a float's bits over a checksum.
MIXER = 0x9E3779B1
#: Dask is faster with no files in its shuffle, and with memory that is not given back at once.
SETTINGS = {
    "distributed.p2p.storage.disk": False,
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.worker.profile.enabled": False,
}

#: It takes a length and a seed, and gives the seconds of one run and a remark.
Trial = Callable[[int, int], tuple[float, str]]


class Digest(NamedTuple):
    """What shows that a chunk is a part of the sorted input."""

    items: int
    checksum: int
    ascends: bool
    ends: list[float]


def draw(length: int, seed: int, blocks: NDArray[Any]) -> NDArray[np.float32]:
    items = np.empty((len(blocks), length // BLOCKS), np.float32)
    for block, row in zip(blocks.tolist(), items, strict=True):
        np.random.default_rng([seed, block]).standard_normal(out=row, dtype=np.float32)
    return items.reshape(-1)


def floats(length: int, seed: int, chunks: int, kind: str) -> Any:
    """Standard normal ones, in chunks of NumPy or CuPy."""
    blocks = da.arange(BLOCKS, chunks=BLOCKS // chunks)
    lens = tuple(count * (length // BLOCKS) for count in blocks.chunks[0])
    meta = np.empty(0, np.float32)
    a = da.map_blocks(draw, length, seed, blocks, chunks=(lens,), meta=meta)
    if kind == "numpy":
        return a
    import cupy

    return a.map_blocks(cupy.asarray, meta=cupy.asarray(meta))


def on_host(chunk: Any) -> NDArray[Any]:
    if hasattr(chunk, "columns"):
        return np.asarray(chunk["x"])
    return chunk if isinstance(chunk, np.ndarray) else np.asarray(chunk.get())


def digest(chunk: Any) -> Digest:
    items = on_host(chunk)
    mixed = items.view(np.uint32) * np.uint32(MIXER)
    ascends = bool(np.all(items[:-1] <= items[1:]))
    ends = [*items[:1].tolist(), *items[-1:].tolist()]
    return Digest(len(items), int(mixed.sum(dtype=np.uint64)), ascends, ends)


def each_chunk(function: Callable[..., Any], collection: Any, *arguments: Any) -> list[Any]:
    chunks = collection.to_delayed(optimize_graph=False)
    return list(compute(*(delayed(function)(it, *arguments) for it in chunks)))


def verify_sort(given: Any, result: Any) -> None:
    before, after = each_chunk(digest, given), each_chunk(digest, result)
    ends = [end for it in after for end in it.ends]
    assert all(it.ascends for it in after) and ends == sorted(ends), "the result is out of order"
    assert sum(it.items for it in before) == sum(it.items for it in after), "the length changed"
    assert sum(it.checksum for it in before) == sum(it.checksum for it in after), "items changed"


def count_around(chunk: Any, values: NDArray[Any]) -> list[tuple[int, int]]:
    items = on_host(chunk)
    return [
        (int(np.count_nonzero(items < it)), int(np.count_nonzero(items <= it))) for it in values
    ]


def rank_error(a: Any, values: NDArray[Any]) -> int:
    """The most items that lie between one of the values and its true quantile."""
    below, through = np.sum(each_chunk(count_around, a, values), axis=0).T
    places = (len(a) - 1) * FRACTIONS
    return int(np.max([below - np.ceil(places), np.floor(places) + 1 - through], initial=0))


def let_cupy_travel() -> None:
    """Dask's own way to send CuPy's arrays needs RMM or Numba. With neither, it is to pickle."""
    from distributed.protocol.serialize import dask_deserialize, dask_serialize

    try:
        import distributed.protocol.cupy  # noqa: F401
    except ImportError:
        for table in (dask_serialize, dask_deserialize):
            table.register_lazy("cupy", lambda: None)


def finish_kernels() -> None:
    import cupy

    cupy.cuda.Device().synchronize()


def free_gpu_memory() -> None:
    import cupy

    cupy.get_default_memory_pool().free_all_blocks()


def settled(client: Client, collection: Any, kind: str) -> Any:
    held = collection.persist()
    wait(held)
    if kind == "cupy":
        client.run(finish_kernels)
    return held


def time_sort(client: Client, given: Any, sort: Callable[[Any], Any], kind: str) -> float:
    given = settled(client, given, kind)
    start = time.perf_counter()
    result = settled(client, sort(given), kind)
    seconds = time.perf_counter() - start
    verify_sort(given, result)
    return seconds


def our_sort(client: Client, chunks: int, kind: str) -> Trial:
    def trial(length: int, seed: int) -> tuple[float, str]:
        return time_sort(client, floats(length, seed, chunks, kind), wd.sort, kind), ""

    return trial


def sort_values(client: Client, partitions: int, shuffle: str) -> Trial:
    import dask.dataframe as dd

    def sort(frame: Any) -> Any:
        return frame.sort_values("x", ignore_index=True, shuffle_method=shuffle)

    def trial(length: int, seed: int) -> tuple[float, str]:
        frame = dd.from_dask_array(floats(length, seed, partitions, "numpy"), columns=["x"])
        return time_sort(client, frame, sort, "pandas"), ""

    return trial


def quantiles(client: Client, chunks: int, kind: str, *, exact: bool) -> Trial:
    def trial(length: int, seed: int) -> tuple[float, str]:
        a = settled(client, floats(length, seed, chunks, kind), kind)
        start = time.perf_counter()
        lazy = wd.quantile(a, FRACTIONS) if exact else da.percentile(a, 100 * FRACTIONS)
        values = on_host(lazy.compute())
        seconds = time.perf_counter() - start
        error = rank_error(a, values)
        assert not (exact and error), f"a quantile is {error} items off"
        return seconds, f"off by up to {error:,} items"

    return trial


@contextlib.contextmanager
def cluster_of(layout: str) -> Iterator[Client]:
    workers, threads = map(int, layout.split("x"))
    with (
        dask.config.set(SETTINGS),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=threads,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard, the scheduler would take a fixed port for HTTP.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            memory_limit=None,
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def trials(client: Client, layout: str, options: Any) -> Iterator[tuple[str, str, Trial]]:
    """The name, the settings and the trial of each figure that this layout is to give."""
    parts = options.parts
    if layout in options.layouts:
        for chunks in options.chunks:
            cut = f"{chunks} chunks"
            if "numpy" in parts:
                yield "`sort`, NumPy", cut, our_sort(client, chunks, "numpy")
            if "quantile" in parts:
                yield "`quantile`, NumPy", cut, quantiles(client, chunks, "numpy", exact=True)
                yield "Dask's `percentile`", cut, quantiles(client, chunks, "numpy", exact=False)
            if "cupy" in parts:
                let_cupy_travel()
                client.run(let_cupy_travel)
                yield "`sort`, CuPy", cut, our_sort(client, chunks, "cupy")
                if "quantile" in parts:
                    yield "`quantile`, CuPy", cut, quantiles(client, chunks, "cupy", exact=True)
                client.run(free_gpu_memory)
    if layout in options.dask_layouts and "sort_values" in parts:
        # One process moves nothing, and has no use for a shuffle between peers.
        shuffles = options.shuffles or (["tasks"] if layout.startswith("1x") else ["tasks", "p2p"])
        for partitions, shuffle in itertools.product(options.partitions, shuffles):
            settings = f"{partitions} partitions, {shuffle}"
            yield "Dask's `sort_values`", settings, sort_values(client, partitions, shuffle)


def report_times(options: Any) -> None:
    length, seeds = 1 << options.log2_len, itertools.count()
    ours = options.layouts if {"numpy", "cupy", "quantile"} & set(options.parts) else []
    theirs = options.dask_layouts if "sort_values" in options.parts else []
    best: dict[str, float] = {}
    say(f"| 2^{options.log2_len} floats | Workers × threads | Settings | Best, s | Runs, s | |")
    say("|---|---|---|--:|---|---|")
    for layout in dict.fromkeys([*ours, *theirs]):
        with cluster_of(layout) as client:
            for name, settings, trial in trials(client, layout, options):
                # Each run has new values, so that Dask reuses nothing of an earlier one.
                trial(min(length, WARM_UP_LEN), next(seeds))
                times: list[float] = []
                while len(times) < options.runs and sum(times) < PATIENCE:
                    seconds, remark = trial(length, next(seeds))
                    times.append(seconds)
                best[name] = min([*times, best.get(name, np.inf)])
                runs = " ".join(f"{it:.2f}" for it in times)
                say(f"| {name} | {layout} | {settings} | {min(times):.2f} | {runs} | {remark} |")
    say("")
    for work, peer in (("`sort`", "Dask's `sort_values`"), ("`quantile`", "Dask's `percentile`")):
        for name, seconds in best.items():
            if name.startswith(work) and peer in best:
                say(f"- The best time of {peer} is {best[peer] / seconds:.2f} × that of {name}.")


def report_graphs() -> None:
    calls: dict[str, Callable[[Any], Any]] = {
        "sort": wd.sort,
        "argsort": wd.argsort,
        "cumsum": wd.cumsum,
        "topk": lambda a: wd.topk(a, 100).values,
        "quantile": lambda a: wd.quantile(a, FRACTIONS),
    }
    say("| Function | Chunks | Tasks | To build, ms |\n|---|--:|--:|--:|")
    for (name, call), chunks in itertools.product(calls.items(), GRAPH_CHUNKS):
        a = da.empty(chunks * GRAPH_CHUNK_LEN, chunks=GRAPH_CHUNK_LEN, dtype=np.float32)
        start = time.perf_counter()
        result = call(a)
        milliseconds = 1e3 * (time.perf_counter() - start)
        say(f"| `{name}` | {chunks:,} | {len(result.dask) - len(a.dask):,} | {milliseconds:.0f} |")
    say("")


def say(line: str) -> None:
    print(line, flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add, counts = parser.add_argument, [1 << power for power in range(BLOCKS.bit_length())]
    add("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to measure")
    add("--log2-len", type=int, default=30, choices=range(8, 41), metavar="N", help="2^N floats")
    add("--runs", type=int, default=3, choices=range(1, 100), metavar="N", help="the most of each")
    add("--layouts", nargs="+", default=["1x16", "4x4"], help="workers x threads, for warpwise")
    add("--chunks", nargs="+", type=int, choices=counts, default=[16], help="for warpwise")
    add("--dask-layouts", nargs="+", default=["1x16", "16x1"], help="for sort_values")
    add("--partitions", nargs="+", type=int, choices=counts, default=[64], help="for sort_values")
    add("--shuffles", nargs="+", choices=["tasks", "p2p", "disk"], help="for sort_values")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    if "graph" in options.parts:
        report_graphs()
    if set(options.parts) != {"graph"}:
        report_times(options)


if __name__ == "__main__":
    main()
