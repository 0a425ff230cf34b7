"""Arrays and streams of PyTorch and CuPy, on the device that KPORT_BACKEND picks. Each is optional."""

import contextlib
import gc
import importlib
import importlib.util
import unittest

import kport
import numpy as np
from fixtures import TARGETS, compiled
from support import HEADER, Case

AFFINE = """KP_KERNEL void affine(kp_acc acc, kp_idx n, int times, int plus, const int *x, int *y) {
    kp_for_elements(i, acc, n) y[i] = times * x[i] + plus;
}"""
m = kport.compile(HEADER + AFFINE, targets=TARGETS)
views, tensors = compiled("views.cpp"), compiled("tensors.cu")
twice = views.twice[kport.over(8)]
device = kport.Device()
is_on_cpu = device.backend in ("pthreads", "omp")
is_on_card = device.backend in ("cuda", "hip") and not device.name.startswith("simulated ")
# On a card, so many passes over so many elements take far longer to run than to enqueue.
N, PASSES = (1 << 26, 101) if is_on_card else (1000, 5)
# A library may keep a stream's handle with the memory that it has cached, so these queues stay.
LENT = []


def if_installed(name):
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


torch = if_installed("torch")
cupy = if_installed("cupy") if is_on_card and device.backend == "cuda" else None
has_torch_card = torch and is_on_card and torch.cuda.is_available()
needs_torch = unittest.skipUnless(torch, "optional: PyTorch is not installed")


def affine(times, plus, x, y, **options):
    m.affine[kport.over(len(y))](len(y), times, plus, x, y, **options)


class OnlyInterface:
    """Hides DLPack."""

    def __init__(self, array):
        self.array = array

    @property
    def __cuda_array_interface__(self):
        return self.array.__cuda_array_interface__


class Arguments:
    """These hold wherever the arrays lie. A library gives `array`, `zeros` and `host`."""

    def same(self, array, expected):
        np.testing.assert_array_equal(self.host(array), expected)

    def grid(self, *shape):
        values = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
        return values, self.array(values)

    def test_a_kernel_takes_its_arrays(self):
        (values, x), y = self.grid(9), self.zeros(9)
        affine(3, 1, x[2:], y[:7])
        self.same(y, [*3 * values[2:] + 1, 0, 0])
        with self.assertRaisesRegex(TypeError, "affine: x .*float32"):
            affine(1, 1, self.array(np.ones(9, np.float32)), y)
        with self.assertRaisesRegex(ValueError, "affine: y"):
            affine(1, 1, x, y[::2])

    def test_views_and_accessors_take_strides(self):
        cuts = {
            "whole": lambda a: a,
            "transposed": lambda a: a.T,
            "with gaps": lambda a: a[1::2, 2::3],
            "transposed with gaps": lambda a: a.T[::2, 1:],
        }
        for name, cut in cuts.items():
            with self.subTest(name):
                (values, x), (expected, y) = self.grid(6, 8), self.grid(6, 8)
                twice(cut(x), cut(y))
                cut(expected)[...] *= 2
                self.same(y, expected)
                rows, sums = len(cut(values)), self.array(np.zeros((8, 2), np.float32))
                tensors.row_sums[1, rows](cut(self.array(values.astype(np.float32))), sums[:, 1])
                self.same(sums[:rows], [[0, total] for total in cut(values).sum(1)])

    def test_a_row_that_is_broadcast(self):
        (values, row), y = self.grid(4), self.zeros((3, 4))
        twice(self.library.broadcast_to(row, (3, 4)), y)
        self.same(y, [2 * values] * 3)

    def test_the_algorithms(self):
        values = np.random.default_rng(1).integers(-99, 99, 1000, np.int32)
        x = self.array(values)
        self.assertEqual(kport.reduce(x), values.sum())
        kport.sort(x)
        self.same(x, np.sort(values))


class Sharing(Arguments):
    """The arrays lie on kport's device. A library also gives `address`."""

    def all_are(self, array, value):
        self.assertEqual((int(array.min()), int(array.max())), (value, value))

    def busy_array(self):
        """Its elements will be PASSES, once the library's stream gets there."""
        x = self.zeros(N)
        for _ in range(PASSES):
            x += 1
        return x

    def busy_kport_array(self, **options):
        x = kport.zeros(N, np.int32)
        device.wait()
        for _ in range(PASSES):
            affine(1, 1, x, x, **options)
        return x

    def take_turns(self, theirs, ours, **options):
        """The two steps do not commute."""
        right = 0
        for step in range(PASSES):
            theirs += step
            affine(-1, 7, ours, ours, **options)
            right = 7 - (right + step)
        self.all_are(theirs, right)

    def test_dlpack_shares_memory_both_ways(self):
        values, theirs = self.grid(2, 3)
        taken = kport.from_dlpack(theirs)
        self.assertEqual((taken.address, taken.shape, taken.dtype), (self.address(theirs), (2, 3), np.int32))
        for dtype in (np.bool_, np.uint8, np.int64, np.float16, np.float64, np.complex64):
            ours = kport.asarray(values, dtype)
            given, address = self.library.from_dlpack(ours), ours.address
            del ours
            gc.collect()
            self.assertEqual((self.address(given), self.host(given).dtype), (address, dtype))
            self.same(given, values.astype(dtype))

    def test_kport_waits_for_the_librarys_work(self):
        for name, share in {"as it is": lambda x: x, "by DLPack": kport.from_dlpack}.items():
            with self.subTest(name):
                y = kport.zeros(N, np.int32)
                affine(2, 0, share(self.busy_array()), y)
                self.all_are(y.numpy(), 2 * PASSES)

    def test_the_library_waits_for_kports_work(self):
        for queue in (None, kport.Queue()):
            self.all_are(self.library.from_dlpack(self.busy_kport_array(queue=queue)), PASSES)

    def test_turns_on_an_array_that_is_given_to_each_launch(self):
        x = self.zeros(N)
        self.take_turns(x, x)

    def test_the_library_does_not_reuse_memory_that_kport_still_reads(self):
        queue, y = kport.Queue(), kport.zeros(N, np.int32)
        x = kport.from_dlpack(self.busy_array())
        for _ in range(PASSES):
            affine(1, 0, x, y, queue=queue)
        del x
        gc.collect()
        self.zeros(N)
        self.all_are(y.numpy(), PASSES)


class Streams(Sharing):
    """A library also gives `own_stream`, which is not ordered with the default one, and `foreign_stream`."""

    def test_turns_on_arrays_that_were_shared_once(self):
        theirs, ours = self.zeros(N), kport.zeros(N, np.int32)
        self.take_turns(theirs, kport.from_dlpack(theirs))
        self.take_turns(self.library.from_dlpack(ours), ours)

    def test_each_waits_for_the_other_in_a_stream_of_the_librarys_own(self):
        with self.own_stream():
            self.test_kport_waits_for_the_librarys_work()
            self.test_the_library_waits_for_kports_work()
            self.test_turns_on_an_array_that_is_given_to_each_launch()

    def test_a_queue_wraps_the_librarys_stream(self):
        with self.own_stream() as (stream, handle):
            for given in (stream, handle):
                queue, x = kport.Queue.wrap(device, given), self.zeros(N)
                self.assertEqual(queue.native, handle)
                self.take_turns(x, kport.from_dlpack(x), queue=queue)
                queue.wait()

    def test_the_library_works_in_a_queues_stream(self):
        queue, ours = kport.Queue(), kport.zeros(N, np.int32)
        LENT.append(queue)
        with self.foreign_stream(queue.native):
            self.take_turns(self.library.from_dlpack(ours), ours, queue=queue)

    @unittest.skipUnless(device.backend == "cuda", "optional: it is for cuda")
    def test_cudas_interface_both_ways(self):
        x, y = self.busy_array(), kport.zeros(N, np.int32)
        affine(2, 0, OnlyInterface(x), y)
        self.all_are(y.numpy(), 2 * PASSES)
        self.assertEqual(kport.asarray(OnlyInterface(x)).address, self.address(x))
        ours = self.busy_kport_array()
        theirs = self.from_interface(OnlyInterface(ours))
        self.all_are(theirs, PASSES)
        self.assertEqual(self.address(theirs), ours.address)
        values, grid = self.grid(3, 4)
        out = self.zeros((4, 3))
        twice(OnlyInterface(grid.T), OnlyInterface(out))
        self.same(out, 2 * values.T)


class Torch:
    library, place = torch, "cpu"

    def array(self, values):
        return torch.tensor(values, device=self.place)

    def zeros(self, shape):
        return torch.zeros(shape, dtype=torch.int32, device=self.place)

    def host(self, tensor):
        return tensor.cpu().numpy()

    def address(self, tensor):
        return tensor.data_ptr()

    def test_a_lazy_sign_is_refused_and_a_gradient_is_never_lost(self):
        x, sums = torch.ones((2, 3), device=self.place, requires_grad=True), torch.zeros(2, device=self.place)
        with self.assertRaisesRegex(ValueError, "resolve_neg"):
            tensors.row_sums[1, 2](torch.complex(x, x).detach().conj().imag, sums)
        with self.assertRaisesRegex(ValueError, "detach"):
            tensors.row_sums[1, 2](x, sums)
        with torch.no_grad():
            tensors.row_sums[1, 2](x, sums)
        self.assertEqual(sums.tolist(), [3, 3])

    def test_bfloat16(self):
        x = torch.linspace(-3, 300, 32).to(self.place, torch.bfloat16)
        right = x * 1.5
        tensors.scale[1, 32](x, 1.5)
        self.assertEqual(x.tolist(), right.tolist())
        with self.assertRaisesRegex(TypeError, "scale: x .*float16"):
            tensors.scale[1, 32](x.half(), 1.5)
        if isinstance(self, Sharing):
            back = torch.from_dlpack(kport.from_dlpack(x))
            self.assertEqual((back.dtype, back.data_ptr()), (torch.bfloat16, x.data_ptr()))


@needs_torch
@unittest.skipUnless(is_on_cpu, "optional: it is for a CPU backend")
class TorchOnCpu(Torch, Sharing, Case):
    pass


@needs_torch
@unittest.skipIf(is_on_cpu, "optional: a CPU backend copies nothing")
class TorchCopied(Torch, Arguments, Case):
    pass


@needs_torch
@unittest.skipUnless(has_torch_card, "optional: PyTorch has no card here")
class TorchOnCard(Torch, Streams, Case):
    place = f"cuda:{device.index}"

    def setUp(self):
        super().setUp()
        self.enterContext(torch.cuda.device(device.index))

    def from_interface(self, array):
        return torch.as_tensor(array, device=self.place)

    @contextlib.contextmanager
    def own_stream(self):
        stream = torch.cuda.Stream()
        with torch.cuda.stream(stream):
            yield stream, stream.cuda_stream

    def foreign_stream(self, handle):
        return torch.cuda.stream(torch.cuda.ExternalStream(handle))


@unittest.skipUnless(cupy, "optional: it needs CuPy and a card of NVIDIA's")
class CuPy(Streams, Case):
    library = cupy

    def setUp(self):
        super().setUp()
        self.enterContext(cupy.cuda.Device(device.index))

    def array(self, values):
        return cupy.array(values)

    def zeros(self, shape):
        return cupy.zeros(shape, np.int32)

    def host(self, array):
        return array.get()

    def address(self, array):
        return array.data.ptr

    def from_interface(self, array):
        return cupy.asarray(array)

    @contextlib.contextmanager
    def own_stream(self):
        with cupy.cuda.Stream(non_blocking=True) as stream:
            yield stream, stream.ptr

    def foreign_stream(self, handle):
        return cupy.cuda.ExternalStream(handle)

    def test_cudas_interface_names_a_stream(self):
        y = kport.zeros(N, np.int32)
        with self.own_stream():
            affine(2, 0, OnlyInterface(self.busy_array()), y)
            self.all_are(y.numpy(), 2 * PASSES)
            self.all_are(cupy.asarray(OnlyInterface(self.busy_kport_array())), PASSES)

    def test_a_view_takes_negative_strides(self):
        (values, x), y = self.grid(3, 4), self.zeros((3, 4))
        twice(x[::-1, ::-1], y)
        self.same(y, 2 * values[::-1, ::-1])
