"""Device arrays, on the stand-in for CUDA's driver. Reading one on the host would crash."""

import ctypes
import os
from ctypes import POINTER, byref, c_int32, c_int64, c_size_t, c_uint8, c_uint16, c_uint64, c_void_p
from types import SimpleNamespace

import numpy as np
import pytest
import sheaf
from oracles import along, drawn, exact_mean, exact_sum, same

pytestmark = pytest.mark.skipif(not os.environ.get("SHEAF_STAND_IN"), reason="needs CUDA")


def on_card(x, lookahead_from=False):
    driver = ctypes.CDLL("libcuda.so.1")
    context, stream, pointer = c_void_p(), c_void_p(), c_uint64()
    size = c_size_t(x.nbytes)
    assert driver.cuInit(0) == driver.cuDevicePrimaryCtxRetain(byref(context), 0) == 0
    assert driver.cuCtxPushCurrent_v2(context) == driver.cuMemAlloc_v2(byref(pointer), size) == 0
    assert not lookahead_from or driver.cuStreamCreate(byref(stream), 1) == 0
    # The copy is left waiting in the stream.
    assert driver.cuMemcpyHtoDAsync_v2(pointer, c_void_p(x.ctypes.data), size, stream) == 0
    assert driver.cuCtxPopCurrent_v2(byref(context)) == 0
    interface = x.__array_interface__ | {"data": (pointer.value, False), "stream": stream.value}
    return SimpleNamespace(__cuda_array_interface__=interface, source=x)


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", c_uint64),
        ("place_and_rank", c_int32 * 3),
        ("code_and_bits", c_uint8 * 2),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


@pytest.mark.parametrize("lookahead_from", [False, True])
def test_the_cuda_array_interface(lookahead_from, batches):
    x = drawn("f8", (4, 6)).T
    assert sheaf.sum(on_card(x, lookahead_from)) == along(exact_sum, x, None)
    same(sheaf.mean(on_card(x), 0, where=on_card(x > 0)), along(exact_mean, x, 0, x > 0))
    with pytest.raises(TypeError, match="must be f32"):
        sheaf.Accumulator("sum", "f4").add(on_card(x))
    with pytest.raises(ValueError, match="host|CPU|device"):
        sheaf.median(on_card(x))


def test_dlpack():
    x = drawn("i4", 13)
    held = on_card(x)
    address = held.__cuda_array_interface__["data"][0]
    tensor = Tensor(address, (2, 0, 2), (0, 32), 1, (c_int64 * 2)(3, 4), (c_int64 * 2)(1, 3), 4)
    capsule_of = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)
    capsule = capsule_of(("PyCapsule_New", ctypes.pythonapi))(byref(tensor), b"dltensor", None)
    array = SimpleNamespace(__dlpack__=lambda stream: capsule, __dlpack_device__=lambda: (2, 0))
    same(sheaf.sum(array, 1), np.sum(x[1:].reshape(4, 3).T, 1))
