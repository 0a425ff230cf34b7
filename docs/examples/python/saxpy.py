"""Usage: saxpy.py BLOB [LIBRARY]. Runs saxpy from a blob, through ctypes alone."""

import ctypes
import sys
from ctypes import (
    POINTER,
    byref,
    c_bool,
    c_char_p,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

KP_QUEUE_ASYNC = 0
KP_MEM_DEVICE = 0


class Launch(ctypes.Structure):
    _fields_ = [
        ("form", c_uint32),
        ("cooperative", c_bool),
        ("shape", c_int64 * 9),
        ("shared_bytes", c_size_t),
        ("schedule", c_int32 * 2),
        ("reserved", c_uint64 * 4),
    ]


kport = ctypes.CDLL(sys.argv[2] if len(sys.argv) > 2 else "libkport.so.1")
kport.kp_last_error.restype = kport.kp_device_backend.restype = c_char_p
kport.kp_over.argtypes, kport.kp_over.restype = [c_int64], Launch
kport.kp_alloc.argtypes, kport.kp_alloc.restype = [c_void_p, c_int, c_size_t], c_void_p
kport.kp_copy.argtypes = [c_void_p, c_void_p, c_void_p, c_size_t]
kport.kp_enqueue_kernel.argtypes = [c_void_p, c_void_p, POINTER(Launch), c_size_t, c_void_p, c_void_p]


def check(status: int) -> None:
    if status != 0:
        sys.exit(kport.kp_last_error().decode())


def upload(values: ctypes.Array[c_float]) -> c_void_p:
    """`values` must live until the copy has run."""
    pointer = c_void_p(kport.kp_alloc(device, KP_MEM_DEVICE, ctypes.sizeof(values)))
    check(kport.kp_copy(queue, pointer, values, ctypes.sizeof(values)) if pointer else kport.kp_last_status())
    return pointer


def enqueue(launch: Launch, *values: Any) -> None:
    args = (c_void_p * len(values))(*map(ctypes.addressof, values))
    sizes = (c_size_t * len(values))(*map(ctypes.sizeof, values))
    check(kport.kp_enqueue_kernel(queue, kernel, launch, len(values), args, sizes))


device, queue, module, kernel = c_void_p(), c_void_p(), c_void_p(), c_void_p()
check(kport.kp_device_open(None, byref(device)))
check(kport.kp_queue_create(device, KP_QUEUE_ASYNC, byref(queue)))
check(kport.kp_module_load_file(device, sys.argv[1].encode(), byref(module)))
check(kport.kp_module_kernel(module, b"saxpy", byref(kernel)))

n = 1000
host = (c_float * n)(*range(n))
x, y = upload(host), upload(host)
enqueue(kport.kp_over(n), c_int64(n), c_float(2), x, y)
check(kport.kp_copy(queue, host, y, ctypes.sizeof(host)))
check(kport.kp_queue_wait(queue))
print(f"y[999] = {host[999]:g} on {kport.kp_device_backend(device).decode()}")

kport.kp_free(device, x)
kport.kp_free(device, y)
kport.kp_kernel_release(kernel)
kport.kp_module_release(module)
kport.kp_queue_release(queue)
kport.kp_device_release(device)
