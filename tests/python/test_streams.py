"""Order with the streams of another library, which is played here through the CUDA or HIP driver."""

import ctypes
import unittest

import kport
import numpy as np
from fixtures import ArrayCase, compiled, one

m = compiled("kernels.c")
device = kport.Device()
IS_CUDA = device.backend == "cuda"
with open("/proc/self/maps") as maps:
    driver = ctypes.CDLL(
        next(line.split()[-1] for line in maps if ("libcuda." if IS_CUDA else "libamdhip64") in line)
    )
DELAY_MICROSECONDS = 40000


def call(cuda, hip, *arguments):
    assert (
        driver[cuda if IS_CUDA else hip](
            *(ctypes.c_void_p(each) if type(each) is int else each for each in arguments)
        )
        == 0
    )


def made_by(cuda, hip, *arguments):
    result = ctypes.c_void_p()
    call(cuda, hip, ctypes.byref(result), *arguments)
    return result.value


if IS_CUDA:
    call("cuCtxPushCurrent_v2", "", made_by("cuDevicePrimaryCtxRetain", "", device.index))
else:
    call("", "hipSetDevice", device.index)


class Stream:
    """One that does not wait for the default stream, or else that one."""

    def __init__(self, is_default=False):
        self.ptr = 0 if is_default else made_by("cuStreamCreate", "hipStreamCreateWithFlags", 1)

    def __del__(self):
        if self.ptr:
            call("cuStreamDestroy_v2", "hipStreamDestroy", self.ptr)

    def fill_late(self, address, value):
        delay(self.ptr)
        call("cuMemsetD32Async", "hipMemsetD32Async", address, value, 1, self.ptr)

    def read(self, address):
        found = ctypes.c_uint32()
        call(
            "cuMemcpyAsync",
            "hipMemcpyAsync",
            ctypes.byref(found),
            address,
            4,
            *([] if IS_CUDA else [4]),
            self.ptr,
        )
        call("cuStreamSynchronize", "hipStreamSynchronize", self.ptr)
        return found.value


def delay(stream):
    call("cuLaunchHostFunc", "hipLaunchHostFunc", stream, ctypes.CDLL(None).usleep, DELAY_MICROSECONDS)


class Foreign:
    def __init__(self, stream):
        self.stream, self.address = stream, made_by("cuMemAlloc_v2", "hipMalloc", 8)

    def __del__(self):
        call("cuMemFree_v2", "hipFree", self.address)


class ByInterface(Foreign):
    @property
    def __cuda_array_interface__(self):
        told = {"shape": (2,), "typestr": "<u4", "data": (self.address, False), "version": 3}
        return told | {"stream": self.stream.ptr or None}


class ByDlpack(Foreign):
    def __dlpack_device__(self):
        return 2 if IS_CUDA else 10, device.index

    def __dlpack__(self, stream):
        assert stream == int(IS_CUDA)
        memory = (ctypes.c_uint32 * 2).from_address(self.address)
        memory.owner = self
        return np.frombuffer(memory, np.uint32).__dlpack__()


class Streams(ArrayCase):
    def check_both_ways(self, stream, array, address):
        """In the default queue and in another, by a launch, a graph and a fill."""
        with kport.Queue().capture() as graph:
            m.count_then_require[one](1, 0, array)
        for queue in (device.queue, kport.Queue()):
            for work in (lambda: m.count_then_require[one](1, 0, array), graph.launch):
                with queue:
                    stream.fill_late(address, 5)
                    work()
                    self.assertEqual(array.numpy(queue)[0], 6)
                    delay(queue.native)
                    work()
                    self.assertEqual(stream.read(address), 7)
                    delay(queue.native)
                    array[:1] = 9
                    self.assertEqual(stream.read(address), 9)

    def test_arrays_of_another_library(self):
        kinds = [(ByDlpack, True)] + IS_CUDA * [(ByInterface, True), (ByInterface, False)]
        for kind, is_default in kinds:
            with self.subTest(f"{kind.__name__}, {is_default}"):
                foreign = kind(Stream(is_default))
                self.check_both_ways(foreign.stream, kport.asarray(foreign), foreign.address)
                foreign.stream.fill_late(foreign.address, 1)
                m.count_then_require[one](1, 0, foreign, queue=kport.Queue())
                self.assertEqual(foreign.stream.read(foreign.address), 2)

    def test_arrays_that_another_library_took(self):
        for is_default, is_wrapped in ((True, False), (False, False), (False, True)):
            with self.subTest(f"{is_default}, {is_wrapped}"):
                stream, array = Stream(is_default), kport.zeros(4, np.uint32)
                wrapped = is_wrapped and kport.Queue.wrap(device, stream)
                array[:2].__dlpack__(stream=stream.ptr or None)
                self.check_both_ways(stream, array, array.address)
                del stream, wrapped
                array[0] = 3
                self.assertEqual(array.numpy()[0], 3)

    @unittest.skipUnless(IS_CUDA, "optional: only CUDA has that interface")
    def test_an_array_on_another_card_is_refused_or_copied(self):
        try:
            other = kport.Device(f"cuda:{int(not device.index)}")
        except kport.Error:
            self.skipTest("optional: there is one card")
        foreign = ByInterface(Stream(True))
        foreign.stream.fill_late(foreign.address, 5)
        with other.queue:
            self.refused(ValueError, f"count is on {device}", m.count_then_require, 1, 0, foreign)
            self.assertEqual(kport.asarray(foreign).numpy()[0], 5)

    def test_the_default_queue_is_the_default_stream(self):
        stream, array = Stream(True), kport.zeros(2, np.uint32)
        stream.fill_late(array.address, 5)
        m.saxpy[one](0, 0.0, None, None)
        self.assertEqual(array.numpy(device.queue)[0], 5)

    def test_a_wrapped_stream(self):
        stream, array = Stream(), kport.zeros(2, np.uint32)
        for given in (stream, stream.ptr, ctypes.c_void_p(stream.ptr)):
            queue = kport.Queue.wrap(device, given)
            self.assertEqual(queue.native, stream.ptr)
            stream.fill_late(array.address, 5)
            m.count_then_require[1, 1, queue](1, 0, array)
            self.assertEqual(stream.read(array.address), 6)
        self.assertEqual(kport.Queue.wrap(device, 0).native, device.queue.native)
        self.assertRaisesRegex(TypeError, "stream or its handle", kport.Queue.wrap, device, "default")
        self.assertRaisesRegex(kport.Error, "no native queues", kport.Queue.wrap, kport.Device("pthreads"), 0)
        queue = kport.Queue.wrap(device, Stream())
        delay(queue.native)
        m.count_then_require[1, 1, queue](0, 0, array)
        del queue
        self.assertRaisesRegex(kport.Error, "is_well", device.wait)

    def test_order_with_a_stream_moves_no_error(self):
        array, queue = kport.zeros(2, np.uint32), kport.Queue()
        array.__dlpack__()
        m.count_then_require[1, 1, queue](0, 0, array)
        device.queue.wait()
        self.assertRaisesRegex(kport.Error, "is_well", queue.wait)
        device.wait()
