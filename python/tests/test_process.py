"""Importing, inputs on the host, threads, forks and running out of memory."""

import ast
import doctest
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from frameworks import HAS_GPU, needs_gpu
from interpreter import run

import warpwise as ww

on_emulator = pytest.mark.skipif(HAS_GPU, reason="needs the emulator")

FORK = """
    import os, sys, warpwise as ww
    {before}
    if (child := os.fork()) == 0:
        try:
            print(ww.sort([2, 1]), flush=True)
        except RuntimeError as error:
            print(error, flush=True)
        sys.exit()
    os.waitpid(child, 0)
    print(ww.sort([4, 3]))
"""


def test_importing_loads_no_framework_and_no_driver():
    program = """
        import sys, warpwise
        print({"torch", "cupy", "jax", "dask"} & set(sys.modules), end=" ")
        print("libcuda" in open("/proc/self/maps").read())
    """
    assert run(program).stdout == "set() False\n"


def test_setting_the_cap_loads_no_driver():
    program = """
        import warpwise as ww
        ww.set_memory_cap(1 << 70)
        ww.release_memory()
        print(ww._devices._gpus, ww._devices._has_no_gpu, end=" ")
        print("libcuda" in open("/proc/self/maps").read())
    """
    assert run(program).stdout == "{} False False\n"


def test_one_warning_gives_the_reason_for_the_emulator():
    done = run(
        "import warpwise as ww; print(ww.sort([2, 1]), ww.sum([2, 1]))", CUDA_VISIBLE_DEVICES=""
    )
    assert done.stdout == "[1 2] 3\n"
    assert done.stderr.count("RuntimeWarning: no NVIDIA GPU is available: ") == 1


def test_each_function_has_a_docstring_and_the_example_holds():
    assert all(getattr(ww, name).__doc__ for name in ww.__all__)
    assert doctest.testmod(ww) == (0, 2)


def test_the_stub_exports_what_the_package_does():
    stub = ast.parse(Path(ww.__file__).with_suffix(".pyi").read_text())
    (exports,) = (it.value for it in stub.body if ast.unparse(it).startswith("__all__"))
    assert ast.literal_eval(exports) == ww.__all__


@pytest.mark.parametrize(
    "a", [[[3, 1], [2, 0]], (2.5, 1), range(3, 0, -1), [], [True, False], bytearray(b"ba")]
)
def test_what_numpy_can_make_an_array_of(a):
    np.testing.assert_array_equal(ww.sort(a), np.sort(a), strict=True)


def test_items_that_are_not_aligned():
    a = np.frombuffer(b"\0" + np.array([3.0, 1, 2]).tobytes(), offset=1)
    assert ww.sort(a).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("a", "cause"),
    [
        ([1j], "complex128"),
        (["b", "a"], "U1"),
        ([2**70], "object"),
        (np.array(["2020-01-01"], "M8[D]"), "datetime64"),
        (np.ma.array([1, 2], mask=[0, 1]), "mask"),
    ],
)
def test_what_is_refused(a, cause):
    with pytest.raises(TypeError, match=cause):
        ww.sort(a)


def test_threads_call_at_once():
    arrays = [np.random.default_rng(seed).normal(size=3000 + seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        for a, order in zip(arrays, pool.map(ww.argsort, arrays), strict=True):
            np.testing.assert_array_equal(order, np.argsort(a))


@on_emulator
def test_other_threads_run_during_a_call():
    sorter = threading.Thread(target=ww.sort, args=(np.arange(300_000)[::-1].copy(),))
    times = [time.perf_counter()]
    sorter.start()
    while sorter.is_alive():
        time.sleep(0.001)
        times.append(time.perf_counter())
    assert np.diff(times).max() < (times[-1] - times[0]) / 2


def test_all_works_after_running_out_of_memory():
    with pytest.raises(MemoryError, match="bytes needed"):
        ww.segment_topk([1.0], [0, 1], 1 << 37)
    assert ww.sort([2, 1]).tolist() == [1, 2]


def test_the_emulator_works_in_a_forked_child():
    done = run(FORK.format(before="ww.sort([1])"), CUDA_VISIBLE_DEVICES="")
    assert done.stdout == "[1 2]\n[3 4]\n"


@needs_gpu
@pytest.mark.parametrize(
    "before", ["ww.sort([1])", "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)"]
)
def test_a_forked_child_is_told_why_it_has_no_gpu(before):
    error, parent = run(FORK.format(before=before)).stdout.splitlines()
    assert "forked" in error and "spawn" in error and parent == "[3 4]"
