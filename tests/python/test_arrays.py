"""Kernels, arrays, queues and algorithms from Python, on the device that KPORT_BACKEND picks."""

import collections
import functools
import pickle
import pydoc

import kport
import numpy as np
from fixtures import TARGETS, ArrayCase, compiled, floats, in_threads, one

m = compiled("kernels.c")
device = kport.Device()


class Arrays(ArrayCase):
    def test_host_arrays_are_done_at_the_return_and_device_arrays_when_read(self):
        x, y = floats(1, 2, 3), floats(10, 10, 10)
        dx, dy = kport.asarray(x), kport.asarray(y)
        for step in (1, 2, 3):
            m.saxpy[kport.over(3)](3, 2.0, x, y)
            self.same(y, 10 + 2 * step * x)
            m.saxpy[2, 2](3, 2.0, dx, dy)
        m.saxpy[kport.frames(1, 4)](np.int32(3), 1, y=dy, x=x)
        self.same(dy.numpy(), y + x)

    def test_wrong_arguments_are_refused_by_name(self):
        x, dx = floats(1, 2, 3, 4), kport.zeros(4, np.float32)
        # After a first launch, the extension sees the arguments before Python does.
        m.saxpy[one](1, 0.0, x, dx)
        frozen = floats(1)
        frozen.flags.writeable = False
        misaligned = np.zeros(9, np.uint8)[1:].view(np.float32)
        for kind, text, arguments in [
            (TypeError, "takes 4 arguments, not 3", (1, 2.0, x)),
            (TypeError, "saxpy: n takes an integer, not float", (1.0, 2.0, x, x)),
            (OverflowError, "saxpy: n takes -9", (1 << 63, 2.0, dx, dx)),
            (OverflowError, "saxpy: a cannot hold", (1, 1e39, dx, dx)),
            (OverflowError, "saxpy: a cannot hold", (1, 10**400, dx, dx)),
            (TypeError, "saxpy: a takes a real number, not str", (1, "2", x, x)),
            (TypeError, "saxpy: x takes an array of float32, not of float64", (1, 2.0, np.ones(1), x)),
            (TypeError, "saxpy: y .* not of int32", (1, 2.0, dx, kport.zeros(1, np.int32))),
            (TypeError, "saxpy: x .* not of >f4", (1, 2.0, x.astype(">f4"), x)),
            (TypeError, "saxpy: x takes an array, not list", (1, 2.0, [1.0], x)),
            (TypeError, "saxpy: x takes an array, not float32", (1, 2.0, x[0], x)),
            (ValueError, "saxpy: x is not contiguous", (1, 2.0, x[::2], x)),
            (ValueError, "saxpy: x is not contiguous", (1, 2.0, x.reshape(2, 2).T, x)),
            (ValueError, "saxpy: y is read-only", (1, 2.0, x, frozen)),
            (ValueError, "saxpy: x needs .* aligned", (1, 2.0, misaligned, x)),
            (ValueError, "saxpy: x: .* mask", (1, 2.0, np.ma.array(x), x)),
        ]:
            with self.subTest(text):
                self.refused(kind, text, m.saxpy, *arguments)
        self.same(x, [1, 2, 3, 4])
        m.saxpy[one](1, 2.0, frozen, x)
        self.assertEqual(x[0], 3)
        other = kport.Device("omp" if device.backend != "omp" else "pthreads")
        self.refused(
            ValueError, f"saxpy: y is on {other}", m.saxpy, 1, 2.0, dx, kport.asarray(x, device=other)
        )
        self.assertRaisesRegex(TypeError, "needs a launch", m.saxpy, 1, 2.0, x, x)
        self.assertRaisesRegex(TypeError, "blocks, threads", lambda: m.saxpy[3])
        self.assertRaisesRegex(AttributeError, "it has: .*saxpy", lambda: m.saxpi)
        with self.assertRaises(kport.Error) as raised:
            m.saxpy[1, 5000](1, 2.0, dx, dx)
        self.assertEqual(raised.exception.status, "KP_ERR_LIMIT")

    def test_each_kind_of_scalar(self):
        out = np.zeros(8)
        m.scalars[kport.over(8)](-128, 65535, 1 << 63, True, 0.1, 1 + 3 / 256, 2 - 3j, out)
        self.same(out, [-128, 65535, 2.0**63, 1, np.float16(0.1), 1 + 4 / 256, 2, -3])
        whole = kport.zeros(3, np.int64)
        for values in (
            (-128, 2**32 - 1, 2**63 - 1),
            (np.int64(-7), np.uint8(200), True),
            (127, 0, 0),
            (-1, 5, 2**64 - 1),
        ):
            m.integers[one](*values, whole)
            self.same(whole, [*values[:2], np.uint64(values[2]).astype(np.int64)])
        for name, values in (
            ("a", (128, 0, 0)),
            ("a", (-129, 0, 0)),
            ("b", (0, -1, 0)),
            ("b", (0, np.int8(-1), 0)),
            ("b", (0, 2**32, 0)),
            ("c", (0, 0, -1)),
        ):
            self.refused(OverflowError, f"integers: {name} takes", m.integers, *values, whole)

    def test_a_struct_takes_a_record_a_tuple_or_a_dict(self):
        tracks = np.zeros(2, m.dtype("track"))
        self.assertEqual(
            tracks.dtype, np.dtype([("x", "f4", 3), ("charge", "i1"), ("weight", "f8")], align=True)
        )
        by = {"weight": 0.5, "x": (0, 0, 3), "charge": -1}
        packed = np.array((0.5, (0, 0, 3), -1), [("weight", "f8"), ("x", "f4", 3), ("charge", "i8")])[()]
        named = collections.namedtuple("named", by)(**by)
        for value in (((0, 0, 3), -1, 0.5), by, packed, named, np.array(((0, 0, 3), -1, 0.5), tracks.dtype)):
            m.move[kport.over(2)](2, tracks, value)
        self.same(tracks["x"][:, 2], [-30, -30])
        self.same(tracks["weight"], [2.5, 2.5])
        self.refused(OverflowError, "move: by.charge", m.move, 2, tracks, {**by, "charge": 200})
        self.refused(
            ValueError, "move: by takes each of x, charge, weight", m.move, 2, tracks, {"x": (0, 0, 0)}
        )
        self.refused(ValueError, "move: by.x takes 3 values", m.move, 2, tracks, {**by, "x": (1, 2)})
        self.refused(TypeError, "move: tracks takes an array", m.move, 2, np.zeros(2, packed.dtype), by)

    def test_a_struct_with_pointers_bit_fields_and_a_union(self):
        out, values = floats(0), floats(10, 20, 30, 40, 50, 60)
        for array in (values, kport.asarray(values)):
            m.follow[one]({"next": None, "values": array, "small": 5, "negative": -200, "real": 0.5}, out)
            self.assertEqual(out[0], -139.5)
        self.refused(
            OverflowError, "from.small takes 0 to 7", m.follow, (None, values, 8, 0, {"whole": 0}), out
        )

    def test_host_arrays_that_overlap_do_so_on_the_device(self):
        x = np.zeros(5, np.int32)
        m.write_then_read[one](x[1:], x[:2], x[4:])
        self.same(x, [0, 7, 0, 0, 7])

    def test_an_extent_starts_with_x(self):
        out = kport.empty((2, 3), np.int32)
        m.number[kport.over((3, 2), schedule="dynamic", chunk=1)](3, 2, out)
        self.same(out, [[0, 1, 2], [10, 11, 12]])
        self.assertRaisesRegex(ValueError, "schedule", kport.over, 1, schedule="often")
        self.assertRaises(TypeError, kport.over, 1.5)

    def test_device_variables(self):
        self.same(m.gains.read(), [1, 2])
        m.gains.write([1, 10])
        self.addCleanup(m.gains.write, floats(1, 2))
        tracks = kport.zeros(1, m.dtype("track"))
        m.move[one](1, tracks, ((0, 0, 3), 1, 0.25))
        self.assertEqual((tracks.numpy()["x"][0, 2], m.last.read()["weight"]), (30, 0.25))
        self.assertRaisesRegex(ValueError, "gains takes 2 values", m.gains.write, [1])
        self.assertRaisesRegex(AttributeError, "gains.write", setattr, m, "gains", [3, 4])

    def test_pickles_of_one_module_share_its_variables(self):
        module = compiled("kernels.c")
        pickles = [pickle.dumps(each) for each in (module, module.gains)]
        del module
        module, gains = map(pickle.loads, pickles)
        gains.write([5, 6])
        self.same(module.gains.read(), [5, 6])

    def test_with_blocks_may_end_in_any_order(self):
        first, second = kport.Queue().__enter__(), kport.Queue().__enter__()
        first.__exit__(None, None, None)
        self.assertIs(kport.current_queue(), second)
        second.__exit__(None, None, None)
        self.assertIs(kport.current_queue(), device.queue)

    def test_views_fills_copies_and_pickles(self):
        a = kport.asarray(np.arange(6).astype(">i4").reshape(2, 3).T)
        self.same(a, [[0, 3], [1, 4], [2, 5]])
        before = a.copy()
        a[0], a[1:][-1] = 9, [7, 8]
        self.same(a.reshape(-1), [9, 9, 1, 4, 7, 8])
        self.same(pickle.loads(pickle.dumps(before))[1], [1, 4])
        self.same(kport.zeros((0, 3)), np.zeros((0, 3)))
        self.assertIs(kport.asarray(a), a)
        self.assertRaisesRegex(TypeError, "comparisons", lambda: a == 9)
        self.assertEqual(pickle.loads(pickle.dumps(m.saxpy)).rank, 1)
        self.assertRaises(IndexError, lambda: a[3])
        self.assertRaises(TypeError, kport.empty, 1, object)
        self.assertRaises(MemoryError, kport.empty, 1 << 50)

    def test_a_failed_assertion_is_the_next_waits_error(self):
        m.require_positive[one](0)
        self.assertRaisesRegex(kport.Error, r"kernels.c:\d+", device.wait)
        device.wait()

    def test_queues_events_and_a_graph_of_two_branches(self):
        first, second = kport.Queue(), kport.Queue(device)
        y, z = kport.zeros(1, np.float32), kport.zeros(1, np.float32)
        start = first.record()
        with first.capture() as graph:
            second.wait_for(first.record())
            m.saxpy[one](1, 1.0, kport.asarray(floats(2)), y)
            m.saxpy[one](1, 1.0, kport.asarray(floats(3)), z, queue=second)
            first.wait_for(second.record())
            m.saxpy[one](1, 1.0, y, z)
        self.same(z, [0])
        for _ in range(3):
            kport.asarray(floats(99))
            graph.launch(first)
        self.assertGreater(first.record().seconds_since(start), 0)
        self.same(z, [21])
        self.assertIs(kport.current_queue(), device.queue)
        with self.assertRaisesRegex(kport.Error, "capture"), first.capture() as spoilt:
            m.saxpy[one](1, 1.0, floats(1), y)
        self.assertRaisesRegex(kport.Error, "capture has failed", spoilt.launch)
        first.wait()

    def test_the_algorithms(self):
        values = np.random.default_rng(1).integers(-99, 99, 1000)
        for place in (np.array, kport.asarray):
            for dtype in (np.int32, np.float64):
                x = place(values, dtype)
                self.assertEqual(
                    [kport.reduce(x, how) for how in ("sum", "min", "max")],
                    [values.sum(), values.min(), values.max()],
                )
                self.same(kport.scan(x), values.cumsum())
                self.same(kport.compact(x, values > 0), values[values > 0])
                order = place(np.arange(1000))
                kport.sort(x, order)
                self.same(order, values.argsort(kind="stable"))
                kport.scan(x, inclusive=False, out=x)
                self.same(x[1:], np.sort(values).cumsum()[:-1])
        self.assertRaisesRegex(TypeError, "sort: keys .* not of int16", kport.sort, np.zeros(1, np.int16))
        self.assertRaisesRegex(ValueError, "keep has 2 elements", kport.compact, values, np.ones(2, bool))
        self.assertEqual(kport.reduce(np.zeros(0)), 0)

    def test_large_algorithms_and_those_behind_other_work(self):
        n = 3000 if device.is_gpu else 100000
        values = np.random.default_rng(2).integers(0, 1000, n, np.uint32)
        x = kport.asarray(values)
        for steps in (0, 3000):
            x[...] = values
            m.count_then_require[one](1, steps, x[:2])
            x[:2] = 0
            kport.sort(x)
            expected = np.sort([0, 0, *values[2:]])
            self.same(kport.scan(x), expected.cumsum())
            self.assertEqual(kport.reduce(x), expected.sum())

    def test_two_threads(self):
        def work(number, queue):
            with queue:
                x, y = floats(number), kport.zeros(1, np.float32)
                for _ in range(50):
                    m.saxpy[one](1, 1.0, x, y)
                return y.numpy()[0]

        queues = device.queue, kport.Queue(), device.queue
        self.assertEqual(
            in_threads(*(functools.partial(work, *pair) for pair in enumerate(queues))), [0, 50, 100]
        )

    def test_dlpack_and_cudas_interface(self):
        a = kport.asarray(floats(1, 2))
        self.same(np.from_dlpack(a, device="cpu"), [1, 2])
        self.assertEqual(hasattr(a, "__cuda_array_interface__"), device.backend == "cuda")
        if device.backend == "opencl":
            self.assertRaisesRegex(BufferError, "opencl", a.__dlpack__)
        elif device.is_gpu:
            self.assertEqual(kport.from_dlpack(a).address, a.address)
        if device.backend == "cuda":
            foreign = type("foreign", (), {"__cuda_array_interface__": a.__cuda_array_interface__})()
            m.saxpy[kport.over(2)](2, 1.0, a, foreign)
            self.same(a, [2, 4])

    def test_help_shows_the_signature(self):
        self.assertIn("saxpy(kp_idx n, float a, const float *x, float *y)", pydoc.render_doc(m.saxpy))

    def test_cuda_and_cpp(self):
        source = """#include <cuda_fp16.h>
template <int N> __global__ void add(const float4 *x, __half *y, __half z) { y[threadIdx.x] = x[threadIdx.x].w * N + float(z); }"""
        cuda = kport.compile(source, "cuda", instantiate={"add": "add<2>"}, targets=TARGETS)
        y = np.zeros(2, np.float16)
        cuda.add[1, 2](np.arange(8, dtype=np.float32).reshape(2, 4), y, 0.5)
        self.same(y, [6.5, 14.5])
        self.refused(TypeError, "add: x takes", cuda.add, np.zeros((4, 2), np.float32), y, 0.5)
        source = """#include <kport/kernel.hpp>
struct base { int add; };
struct derived : base { int times; };
KP_KERNEL void k(kp_acc acc, kp::view<int, 2> v, derived d) { v(1, 0) = int(v.extents[1]) * d.times + d.add; }"""
        grid = np.zeros((2, 3), np.int32)
        kport.compile(source, "c++", targets=TARGETS).k[1, 1](grid, {"add": 1, "times": 10})
        self.same(grid, [[0, 0, 0], [31, 0, 0]])
