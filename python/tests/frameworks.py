"""Moving NumPy's arrays to each framework's GPU and back, with their strides."""

import contextlib
import importlib

import ml_dtypes
import numpy as np
import pytest

from warpwise import _native

try:
    HAS_GPU = bool(_native.Device.gpu(None))
except _native.NoGpuError:
    HAS_GPU = False

BUSY_CYCLES = 2 * 10**9
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs a GPU")


def open_framework(name):
    if name != "numpy" and not HAS_GPU:
        pytest.skip("needs a GPU")
    return {"numpy": NumPy, "torch": Torch, "cupy": CuPy}[name](importlib.import_module(name))


def memory_of(a):
    """The bytes of a native copy of `a` with the same strides, and where its first item is."""
    low, high = np.lib.array_utils.byte_bounds(a) if a.size else (a.ctypes.data,) * 2
    memory, offset = np.zeros(high - low, np.uint8), a.ctypes.data - low
    if a.size:
        np.ndarray(a.shape, a.dtype.newbyteorder("="), memory, offset, a.strides)[...] = a
    return memory, offset


class NumPy:
    keeps_byte_order = True

    def __init__(self, module):
        self.module = module

    def put(self, a):
        return a

    def get(self, a):
        assert isinstance(a, np.ndarray | np.generic)
        return a


class Torch(NumPy):
    keeps_byte_order = False

    def put(self, a):
        torch, dtype = self.module, getattr(self.module, a.dtype.name)
        if a.size == 0:
            return torch.empty(a.shape, dtype=dtype, device="cuda")
        a = a.copy() if min(a.strides, default=0) < 0 else a
        items = torch.from_numpy(memory_of(a)[0]).cuda().view(dtype)
        return items.as_strided(a.shape, [stride // a.itemsize for stride in a.strides])

    def get(self, a):
        assert a.is_cuda
        if a.dtype == self.module.bfloat16:
            return a.view(self.module.int16).cpu().numpy().view(ml_dtypes.bfloat16)
        return a.cpu().numpy()

    @contextlib.contextmanager
    def busy_stream(self):
        """Makes a stream current whose work waits for a second. It yields whether that has run."""
        stream = self.module.cuda.Stream()
        self.module.cuda.synchronize()
        with self.module.cuda.stream(stream):
            self.module.cuda._sleep(BUSY_CYCLES)
            yield stream.query
        stream.synchronize()

    @contextlib.contextmanager
    def capture(self):
        """It yields what replays the graph."""
        graph = self.module.cuda.CUDAGraph()
        with self.module.cuda.graph(graph):
            yield graph.replay

    def bytes_in_use(self):
        return self.module.cuda.memory_allocated()


class CuPy(NumPy):
    keeps_byte_order = False

    def put(self, a):
        memory, offset = memory_of(a)
        pointer = self.module.asarray(memory).data + offset
        return self.module.ndarray(a.shape, a.dtype.newbyteorder("="), pointer, a.strides)

    def get(self, a):
        assert isinstance(a, self.module.ndarray)
        return a.get()

    @contextlib.contextmanager
    def busy_stream(self):
        body = f"for (long long end = clock64() + {BUSY_CYCLES}; clock64() < end;) {{}}"
        spin = self.module.RawKernel(f'extern "C" __global__ void spin() {{ {body} }}', "spin")
        self.module.cuda.runtime.deviceSynchronize()
        with self.module.cuda.Stream(non_blocking=True) as stream:
            spin((1,), (1,), ())
            yield lambda: stream.done
        stream.synchronize()

    @contextlib.contextmanager
    def capture(self):
        graphs = []
        with self.module.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            try:
                yield lambda: graphs[0].launch()
            finally:
                graphs.append(stream.end_capture())

    def bytes_in_use(self):
        return self.module.get_default_memory_pool().used_bytes()
