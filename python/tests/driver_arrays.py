"""The least library of the array API standard, on CUDA's driver, and a program that uses it.

All its work is queued on a stream of its own, so `warpwise run` finds any gap in the order between
that and warpwise's.
"""

import ctypes
import sys
from ctypes import byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p

import numpy as np

import warpwise as ww

CUDA, INT, NON_BLOCKING = 2, 0, 1
driver, context, own_stream = ctypes.CDLL("libcuda.so.1"), c_void_p(), c_void_p()
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
int32, int64, result_type = np.dtype("i4"), np.dtype("i8"), np.result_type


def call(name, *arguments):
    assert getattr(driver, name)(*arguments) == 0, name


class ManagedTensor(ctypes.Structure):
    _fields_ = (
        *[("data", c_uint64), ("device_type", c_int32), ("device_id", c_int32), ("ndim", c_int32)],
        *[
            ("code", c_uint8),
            ("bits", c_uint8),
            ("lanes", c_uint16),
            ("shape", ctypes.POINTER(c_int64)),
        ],
        *[
            ("strides", c_void_p),
            ("offset", c_uint64),
            ("manager", c_void_p),
            ("deleter", c_void_p),
        ],
    )


class Array:
    device = 0

    def __init__(self, items):
        self.items, self.address = items, c_uint64()
        call("cuMemAlloc_v2", byref(self.address), c_size_t(items.nbytes))
        self.copy("cuMemcpyHtoDAsync_v2", self.address, c_void_p(items.ctypes.data))
        # A copy from the host may have run when it returns, and this cannot have.
        source, self.address = self.address, c_uint64()
        call("cuMemAlloc_v2", byref(self.address), c_size_t(items.nbytes))
        self.copy("cuMemcpyDtoDAsync_v2", self.address, source)
        shape = (c_int64 * 1)(items.size)
        self.tensor = ManagedTensor(self.address, CUDA, 0, 1, INT, 8 * items.itemsize, 1, shape)

    def copy(self, name, target, source):
        call(name, target, source, c_size_t(self.items.nbytes), own_stream)

    def __array_namespace__(self):
        return sys.modules[__name__]

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, stream):
        event = c_void_p()
        call("cuEventCreate", byref(event), 0)
        call("cuEventRecord", event, own_stream)
        call("cuStreamWaitEvent", c_void_p(stream), event, 0)
        exported.append(self)
        return new_capsule(ctypes.addressof(self.tensor), b"dltensor", None)

    def tolist(self):
        self.copy("cuMemcpyDtoHAsync_v2", c_void_p(self.items.ctypes.data), self.address)
        call("cuStreamSynchronize", own_stream)
        return self.items.tolist()


exported = []


def empty(shape, *, dtype, device):
    return Array(np.zeros(shape, dtype))


def from_dlpack(producer):
    producer.__dlpack__(stream=own_stream.value)
    return exported[-1]


call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuStreamCreate", byref(own_stream), NON_BLOCKING)
keys = Array(np.array([7, 9, 5], int32))
print(ww.sort(keys).tolist(), ww.argsort(keys).tolist())
