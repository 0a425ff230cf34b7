"""Strides, tensors, bfloat16, restrict and dynamic shared memory, on the device that KPORT_BACKEND picks."""

import importlib.util
import random
import unittest

import kport
import numpy as np
from fixtures import ArrayCase, compiled, floats, one

m, views, tensors = map(compiled, ("kernels.c", "views.cpp", "tensors.cu"))
device = kport.Device()
needs_bfloat16 = unittest.skipUnless(importlib.util.find_spec("ml_dtypes"), "ml_dtypes is not installed")
CUTS = [
    lambda a: a[:3, :4],
    lambda a: a[1::2, ::2][:3],
    lambda a: a.T[2:5, 1:5],
    lambda a: a[4:1:-1, ::-2],
    lambda a: a.reshape(4, 2, 8)[:, 1, 2:5].T,
]


def numbered(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


class Strides(ArrayCase):
    def test_a_view_takes_any_layout_and_the_gaps_stay(self):
        for place in (np.array, kport.asarray):
            for read, written in zip(CUTS, [*CUTS[1:], CUTS[0]], strict=True):
                source, target, expected = place(numbered(8, 8)), place(-numbered(8, 8)), -numbered(8, 8)
                written(expected)[...] = 2 * read(numbered(8, 8))
                views.twice[kport.over(4)](read(source), written(target))
                self.same(target, expected)

    def test_views_of_one_array_and_of_a_broadcast(self):
        x = numbered(2, 4)
        views.twice[one](x[:, ::2], x[:, 1::2])
        self.same(x, [[0, 0, 2, 4], [4, 8, 6, 12]])
        views.twice[one](np.broadcast_to(numbered(4), (2, 4)), x)
        self.same(x, [[0, 2, 4, 6]] * 2)
        views.twice[one](x[:0], x[:0, ::2])
        self.refused(ValueError, "to is read-only", views.twice, x, np.broadcast_to(x, (2, 4)))

    def test_an_element_of_several_numbers_has_no_gaps(self):
        x, out = np.arange(12, dtype=np.float32).reshape(3, 4) ** 2, np.zeros(3, np.float32)
        views.differences[one](x[::-1, 2:], out)
        self.same(out, [21, 13, 5])
        self.refused(ValueError, "pairs has gaps within", views.differences, x[:, ::2], out)
        self.refused(ValueError, "not whole elements", views.differences, x.reshape(4, 3)[:, :2], out)
        self.refused(ValueError, "1 axes, not of 2", views.differences, x.reshape(3, 2, 2), out)

    def test_a_pointer_refuses_gaps_with_advice_that_keeps_writes(self):
        for place in (np.array, kport.asarray):
            x = place(floats(1, 2, 3, 4))
            self.refused(ValueError, "x is not contiguous.*copy$", m.saxpy, 2, 1.0, x[::2], x[:2])
            self.refused(ValueError, "y is not contiguous.*assign that back", m.saxpy, 2, 1.0, x[:2], x[::2])
            self.assertRaisesRegex(ValueError, "keys is not contiguous.*back", kport.sort, x[::-1])

    def test_indices_fills_and_copies_are_numpys(self):
        rng = random.Random(1)

        def cut(lengths):
            parts = []
            for length in lengths:
                step = rng.choice((1, 1, 2, -1, -2))
                first = rng.randrange(6 - (length - 1) * abs(step))
                chosen = range(first, 6, abs(step))[:length][:: step // abs(step)]
                parts.append(slice(chosen.start, chosen.stop if chosen.stop >= 0 else None, chosen.step))
            return tuple(parts)

        host = numbered(6, 6, 6)
        array = kport.asarray(host)
        for _ in range(40):
            lengths, axes = [rng.randint(1, 3) for _ in range(3)], rng.sample(range(3), 3)
            to, source = cut([lengths[axis] for axis in axes]), cut(lengths)
            self.same(array[source].transpose(axes), host[source].transpose(axes))
            self.assertEqual(array[source].T.shape, host[source].T.shape)
            array[to] = array[source].transpose(axes)
            host[to] = host[source].transpose(axes).copy()
            array[source] = host[source] = rng.choice(
                (rng.randrange(99), numbered(*lengths), numbered(lengths[2]))
            )
            self.same(array, host)
        self.same(array[1, ..., None, -2], host[1, ..., None, -2])
        self.assertEqual(array[1, 2, 3].numpy(), host[1, 2, 3])
        array[:2, :, 0] = array[5, 5]
        self.same(array[:2, :, 0], [host[5, 5]] * 2)
        self.assertRaisesRegex(ValueError, "copy", array.T.reshape, -1)
        self.assertRaises(TypeError, lambda: array[[0, 1]])

    def test_copies_with_gaps_keep_bit_fields(self):
        dtype = m.dtype("node")
        numbers = np.arange(4 * dtype.itemsize, dtype=np.uint8).reshape(4, -1)
        nodes = numbers.view(dtype)[:, 0]
        array = kport.asarray(nodes[::-1])
        array[:2] = array[3:1:-1]
        self.same(array[::-1].numpy().view(np.uint8).reshape(4, -1), numbers[[0, 1, 1, 0]])

    def test_structs_as_cupy_takes_them(self):
        squares, out = np.arange(8, dtype=np.float32).reshape(2, 2, 2), np.zeros(2, np.float32)
        more = squares[1].reshape(4).view(tensors.dtype("square"))
        tensors.add_trace[1, 2](squares, more, out)
        self.same(out, [10, 18])
        m.saxpy[one](np.array([(1,)], [("x", "i8")]), 1.0, floats(5), out)
        self.same(out, [15, 18])
        self.refused(
            TypeError, "squares takes", tensors.add_trace, squares.reshape(8)[:6].reshape(2, 3), more, out
        )

    def test_a_tensor_goes_to_an_accessor(self):
        host = np.arange(12, dtype=np.float32).reshape(3, 4)
        for place in (np.array, kport.asarray):
            x, sums = place(host), place(np.zeros(8, np.float32))
            tensors.row_sums[1, 4](x.T, sums[::2])
            self.same(sums, [12, 0, 15, 0, 18, 0, 21, 0])
        self.refused(TypeError, "x takes an array of float32", tensors.row_sums, np.zeros((1, 1)), floats(0))
        huge = np.lib.stride_tricks.as_strided(host, (1 << 16, 1 << 15), (0, 0))
        self.refused(
            OverflowError, "x is too large for indices of 32 bits", tensors.row_sums, huge, floats(0)
        )

    @needs_bfloat16
    def test_bfloat16(self):
        x = kport.asarray([1.5, -2, 3, 256], "bfloat16")
        for array in (x.numpy(), x):
            tensors.scale[1, 4](array, x.dtype.type(0.5))
            tensors.swap_halves[1, 2](array.reshape(2, 2))
            self.same(np.asarray(array).astype(np.float32), [-1, 0.75, 128, 1.5])
        wide, out = kport.asarray([1.0625, 0, 0], "bfloat16"), np.zeros(8, np.float32)
        tensors.mix_halves[one](wide[::2], 3.0, out)
        self.same(out, [1.0625 + 2**-11, 2048, 0.0625, -1.5625, 3 + 2**-11, 2052, 6, -3.5])
        self.assertEqual(float(wide[2]), 3.1875)
        bits = np.uint16([0x3F80])
        tensors.scale[one](bits, 2.0)
        self.same(bits, [0x4000])
        self.refused(
            TypeError, "x takes an array of bfloat16, not of float16", tensors.scale, np.zeros(1, "f2"), 1
        )
        self.refused(TypeError, "y takes an array of float32, not of bfloat16", m.saxpy, 1, 1.0, floats(1), x)


class Promises(ArrayCase):
    def test_restrict_arrays_share_no_element_that_is_written(self):
        for place in (np.array, kport.asarray):
            x = place(floats(1, 2, 3, 4))
            # The second time, the extension sees the arguments before Python does.
            for _ in range(2):
                m.add_apart[one](2, x[:2], x[:2], x[2:])
                self.same(x, [1, 2, 2, 4])
                self.refused(
                    ValueError, "x is restrict, and shares memory with sum", m.add_apart, 1, x, floats(0), x
                )
                self.refused(ValueError, "y is restrict, .* sum", m.add_apart, 1, x[:1], x[1:3], x[2:])
            pairs = place(np.arange(8, dtype=np.float32).reshape(4, 2))
            views.differences[one](pairs[::2], pairs[1])
            self.same(pairs[1], [1, 1])
            self.refused(ValueError, "out is restrict", views.differences, pairs[::2], pairs[2])

    def test_dynamic_shared_memory_has_to_be_given(self):
        x, queue = kport.asarray(numbered(4)), kport.Queue()
        for _ in range(2):
            m.reverse[1, 4, None, 16](4, x)
            tensors.rotate[1, 4, 0, 16](x)
            for call in (m.reverse[1, 4], m.reverse[1, 4, queue], m.reverse[kport.over(4)]):
                self.assertRaisesRegex(ValueError, "reverse uses dynamic shared memory", call, 4, x)
            self.refused(ValueError, "rotate uses dynamic", tensors.rotate, x)
        self.same(x, [0, 1, 2, 3])
        m.reverse[kport.threads(1, 4, shared_bytes=0)](0, x)
        m.reverse[kport.frames(1, 4, shared_bytes=16)](4, x)
        self.same(x, [3, 2, 1, 0])

    def test_the_queue_in_the_brackets_takes_the_work(self):
        queue = kport.Queue()
        for _ in range(2):
            m.require_positive[[1], (1, 1), queue](0)
            device.queue.wait()
            self.assertRaises(kport.Error, queue.wait)
        self.assertRaisesRegex(TypeError, "kport.Queue", m.require_positive[1, 1, 7], 1)
        self.assertRaisesRegex(TypeError, "brackets", m.require_positive[1, 1, queue], 1, queue=queue)
        self.assertRaisesRegex(ValueError, "negative", lambda: m.reverse[1, 1, None, -1])

    def test_the_algorithms_refuse_the_same_arrays_everywhere(self):
        misaligned, x = np.zeros(17, np.uint8)[1:].view(np.int32), numbered(4)
        for algorithm in (kport.sort, kport.reduce, kport.scan):
            self.assertRaisesRegex(ValueError, "aligned to 4 bytes", algorithm, misaligned)
        self.assertRaisesRegex(kport.Error, "overlaps", kport.sort, x, x)
        self.assertRaisesRegex(kport.Error, "overlaps", kport.scan, x[:3], out=x[1:])
        self.assertRaisesRegex(TypeError, "out takes an array of int32", kport.scan, x, out=np.zeros(4, "u4"))
        self.assertRaisesRegex(TypeError, "keep takes", kport.compact, x, x)
        self.same(x, numbered(4))
