"""JAX, and any other library of the array API standard."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from frameworks import needs_gpu

import warpwise as ww

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
on_each_device = pytest.mark.parametrize("platform", ["cpu", pytest.param("gpu", marks=needs_gpu)])


@on_each_device
@pytest.mark.parametrize("x64", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "uint8", "bool"])
def test_results_are_jax_arrays_on_the_same_device(platform, x64, dtype):
    import jax

    with jax.enable_x64(x64):
        a = jax.device_put(np.arange(24).reshape(4, 6) % 5, jax.devices(platform)[0]).astype(dtype)
        for name, items in ("sort", a), ("argsort", a), ("max", a), ("unique", a), ("sort", a[:0]):
            found, expected = getattr(ww, name)(items), getattr(jax.numpy, name)(items)
            assert isinstance(found, jax.Array) and found.device == a.device
            np.testing.assert_array_equal(np.asarray(found), np.asarray(expected), strict=True)


def test_a_tracer_is_refused():
    import jax

    with pytest.raises(TypeError, match="Tracer"):
        jax.jit(ww.sort)(jax.numpy.ones(2))


@needs_gpu
def test_jax_may_drop_and_reuse_its_arrays_at_once():
    import jax

    device = jax.devices("gpu")[0]
    keys = jax.random.permutation(jax.random.key(0), 1 << 24).block_until_ready()
    before = device.memory_stats()["bytes_in_use"]
    steps = [jax.numpy.diff(ww.sort(keys * step)).max() for step in range(1, 21)]
    assert [int(step) for step in steps] == list(range(1, 21))
    deadline = time.monotonic() + 30
    while device.memory_stats()["bytes_in_use"] - before >= keys.nbytes:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.skipif("WARPWISE_BIN" not in os.environ, reason="needs the command, as WARPWISE_BIN")
def test_the_checker_finds_the_streams_in_order():
    program = Path(__file__).with_name("driver_arrays.py")
    command = [os.environ["WARPWISE_BIN"], "run", sys.executable, program]
    done = subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and " 0 findings" in done.stderr, done.stderr
    assert done.stdout == "[5, 7, 9] [2, 0, 1]\n"
