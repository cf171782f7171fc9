"""Streams, allocators and graphs of PyTorch and CuPy, and their own results on long arrays."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from compare import assert_same
from frameworks import needs_gpu

import warpwise as ww

pytestmark = needs_gpu

#: All of these only queue work.
CALLS = [
    lambda a: ww.sort(a, None, return_index=True),
    lambda a: ww.argsort(a.T),
    lambda a: ww.topk(a, 40),
    lambda a: ww.cumsum(a),
    lambda a: ww.cummax(a, 0),
    lambda a: ww.sum(a, initial=3),
    lambda a: ww.argmin(a, 1),
    lambda a: ww.median(a),
    lambda a: ww.quantile(a, [0.1, 0.7], 1),
    lambda a: ww.searchsorted(ww.sort(a[0]), [0.5, 3]),
    lambda a: ww.histogram(a, 700, (-2, 2)),
    lambda a: ww.segment_sort(a[0], [0, 9, 5000]),
    lambda a: ww.segment_topk(a[0], [0, 2, 5000], 3),
    lambda a: ww.segment_scan(a[0], ww.sort(ww.argmax(a, 1)), check=False),
    lambda a: ww.segment_reduce(a[0], [0, 9, 5000], "max"),
]


def matrix(seed):
    return np.random.default_rng(seed).integers(-99, 99, (30, 10_000)).astype(np.float32) / 8


def assert_results(xp, results, a):
    for call, result in zip(CALLS, results, strict=True):
        expected = call(a)
        assert_same(xp, result, tuple(expected) if isinstance(expected, tuple) else expected)


def test_a_graph_replays_every_call(on_gpu):
    a = on_gpu.put(matrix(0))
    with on_gpu.capture() as replay:
        results = [call(a) for call in CALLS]
    for seed in (1, 2):
        a[...] = on_gpu.put(matrix(seed))
        replay()
        assert_results(on_gpu, results, matrix(seed))


def test_calls_follow_the_current_stream_and_do_not_wait(on_gpu):
    a, later = on_gpu.put(matrix(0)), on_gpu.put(matrix(1))
    assert_results(on_gpu, [call(a) for call in CALLS], matrix(0))
    with on_gpu.busy_stream() as has_run:
        a[...] = later
        results = [call(a) for call in CALLS]
        assert not has_run()
    assert_results(on_gpu, results, matrix(1))


def test_other_threads_run_while_a_call_waits(on_gpu):
    a, ticks = on_gpu.put(np.arange(5)), []
    ww.unique(a)
    ticker = threading.Thread(target=lambda: [ticks.append(time.sleep(0.01)) for _ in range(10)])
    with on_gpu.busy_stream():
        ticker.start()
        ww.unique(a)
        assert len(ticks) == 10


def test_memory_is_the_callers_and_only_the_result_stays(on_gpu):
    a = on_gpu.put(np.arange(1 << 20) % 1024)
    before = on_gpu.bytes_in_use()
    result = ww.sort(a)
    assert on_gpu.bytes_in_use() - before == 8 << 20
    result = ww.unique(a)
    assert on_gpu.bytes_in_use() - before == 8 * len(result)


def test_all_works_after_running_out_of_memory(on_gpu):
    a = on_gpu.put(np.array([2.0, 1]))
    with pytest.raises(MemoryError):
        ww.sort(on_gpu.module.broadcast_to(a, (1 << 36, 2)))
    assert ww.sort(a).tolist() == [1, 2]


def test_threads_call_at_once(on_gpu):
    def work(seed):
        a = on_gpu.put(matrix(seed))
        assert_results(on_gpu, [call(a) for call in CALLS], matrix(seed))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(16))) == [None] * 16


def test_two_frameworks_in_one_call_are_refused():
    import cupy
    import torch

    with pytest.raises(ValueError, match="tensor on cuda:0, and another a CuPy array"):
        ww.searchsorted(torch.ones(2, device="cuda"), cupy.ones(2))


@pytest.mark.parametrize("shape", [(5_000_001,), (64, 131_072), (70_001, 33)])
@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "int64"])
def test_pytorchs_own_results(shape, dtype):
    import torch

    torch.manual_seed(0)
    # Rounding makes ties, and zeros of both signs.
    a = (torch.randn(shape, device="cuda") * 20).round().to(getattr(torch, dtype))
    values, indices = a.sort(stable=True, descending=True)
    assert all(map(torch.equal, ww.sort(a, descending=True, return_index=True), (values, indices)))
    assert all(map(torch.equal, ww.topk(a, 20), (values[..., :20], indices[..., :20])))
    assert torch.equal(ww.argmax(a, -1), a.argmax(-1))
    assert torch.equal(ww.cumsum(a, -1, torch.float64), a.double().cumsum(-1))
    found = ww.unique(a, return_inverse=True, return_counts=True)
    assert all(map(torch.equal, found, a.unique(return_inverse=True, return_counts=True)))


@pytest.mark.parametrize("name", ["sort", "argsort", "cumsum", "median", "bincount", "flatnonzero"])
def test_cupys_own_results(name):
    import cupy

    a = cupy.random.default_rng(0).integers(0, 3_000_000, 9_000_001)
    cupy.testing.assert_array_equal(getattr(ww, name)(a), getattr(cupy, name)(a))
