"""Who gets an error, and what a capture replays, on the device that KPORT_BACKEND picks."""

import concurrent.futures
import contextlib
import gc
import tracemalloc

import kport
import numpy as np
from fixtures import ArrayCase, compiled, floats, in_threads, one

m = compiled("kernels.c")
device = kport.Device()
other_device = kport.Device("omp" if device.backend != "omp" else "pthreads")
count = m.count_then_require[one]


def fails(call, *arguments):
    try:
        call(*arguments)
    except kport.Error as error:
        assert "is_well" in str(error), error
        return True
    return False


class Errors(ArrayCase):
    def tearDown(self):
        device.wait()

    def test_each_thread_gets_its_own(self):
        shared_queue = kport.Queue()
        ways = {
            "a host array": lambda is_well: count(is_well, 300, np.zeros(2, np.uint32)),
            "the queue": lambda is_well: count(is_well, 300, kport.zeros(2, "u4")) or device.queue.wait(),
            "the device": lambda is_well: count(is_well, 300, kport.zeros(2, "u4")) or device.wait(),
            "a read": lambda is_well: count(is_well, 300, y := kport.zeros(2, "u4")) or y.numpy(),
            "a sum": lambda is_well: count(is_well, 300, y := kport.zeros(2, "u4")) or kport.reduce(y),
            "a read of another queue": lambda is_well: (
                count(is_well, 300, y := kport.zeros(2, "u4"), queue=shared_queue) or y.numpy()
            ),
        }
        for name, way in ways.items():
            with self.subTest(name):
                threads = [
                    lambda is_well=is_well, way=way: sum(fails(way, is_well) for _ in range(25))
                    for is_well in (0, 1, 0)
                ]
                self.assertEqual(in_threads(*threads), [25, 0, 25])

    def test_threads_still_share_the_default_queues_order(self):
        y = kport.zeros(2, np.uint32)
        in_threads(*[lambda: [count(1, 50, y) for _ in range(50)]] * 3)
        self.assertEqual(y.numpy()[0], 150)

    def test_that_of_a_thread_that_has_ended_goes_to_the_next_wait(self):
        for wait in (device.wait, device.queue.wait, kport.zeros(1).numpy):
            in_threads(lambda: count(0, 0, kport.zeros(2, "u4")))
            self.assertEqual([fails(wait), fails(wait)], [True, False])

    def test_who_reads_what_a_failed_thread_wrote_hears_of_it(self):
        y, other = kport.zeros(2, "u4"), kport.zeros(2, "u4")
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            pool.submit(count, 0, 0, y).result()
            self.assertEqual([fails(other.numpy), fails(y[:1].numpy), fails(y.numpy)], [False, True, False])
            self.assertTrue(pool.submit(fails, device.wait).result())

    def test_an_event_has_the_error_that_was_set_aside(self):
        before = kport.Event()
        count(0, 0, kport.zeros(2, "u4"))
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            self.assertFalse(pool.submit(lambda: fails(kport.Event().wait)).result())
        self.assertEqual(
            [fails(before.wait), fails(kport.Event().wait), fails(device.wait)], [False, True, False]
        )

    def test_an_event_raises_an_error_once_and_hides_no_later_one(self):
        y = kport.zeros(2, "u4")
        count(0, 0, y)
        first = kport.Event()
        self.assertEqual([fails(first.wait), fails(kport.Event().wait)], [True, False])
        count(0, 0, y)
        self.assertEqual([fails(first.wait), fails(device.wait), fails(device.wait)], [True, True, False])

    def test_a_sum_waits_for_the_queue_that_wrote_its_array(self):
        queue, y = kport.Queue(), kport.zeros(2, "u4")
        for total in (1, 2, 3):
            count(1, 3000 if device.is_gpu else 3000000, kport.zeros(2, "u4"), queue=queue)
            count(1, 0, y, queue=queue)
            self.assertEqual(kport.reduce(y[:1]), total)

    def test_no_queues_error_is_lost(self):
        for is_idle in (True, False):
            y, queues = kport.zeros(2, "u4"), [kport.Queue() for _ in range(3)]
            for queue in queues:
                count(0, 1000, kport.zeros(2, "u4"), queue=queue)
            while is_idle and not all(queue.is_idle for queue in queues):
                pass
            del queues[1:], queue
            self.assertEqual([fails(y.numpy) for _ in range(4)], [True, True, True, False])

    def test_host_arrays_have_what_a_failed_kernel_wrote(self):
        y = np.zeros(2, np.uint32)
        self.assertTrue(fails(count, 0, 0, y))
        count(0, 0, kport.zeros(2, "u4"))
        self.assertTrue(fails(count, 1, 0, y))
        self.assertEqual(y[0], 2)

    def test_events_and_dropped_queues_leave_nothing_behind(self):
        def grown_by(rounds):
            for _ in range(rounds):
                kport.Event().wait()
                kport.Queue().record()
            gc.collect()
            return tracemalloc.get_traced_memory()[0]

        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        before = grown_by(50)
        self.assertLess(grown_by(1000) - before, 30000)


class Captures(ArrayCase):
    def test_new_arrays_start_afresh_in_each_replay(self):
        queue, start = kport.Queue(), np.uint32([10, 0])
        with queue.capture() as graph:
            arrays = [kport.zeros(2, np.uint32), kport.asarray(start), kport.asarray([20, 0], "u4").copy()]
            start[0] = 99
            for array in arrays:
                count(1, 0, array)
            sums = kport.scan(kport.asarray(floats(1, 2, 3)))
            keys = kport.asarray(floats(3, 1, 2))
            m.saxpy[one](1, 1.0, sums[2:], keys)
            kport.sort(keys)
        for _ in range(3):
            graph.launch(queue)
            self.assertEqual([array.numpy()[0] for array in arrays], [1, 11, 21])
            self.same(keys, [1, 2, 9])

    def test_what_cannot_be_replayed_is_refused(self):
        here, there = kport.zeros(2, np.float32), kport.zeros(2, np.float32, device=other_device)
        for name, call in {
            "zeros elsewhere": lambda: kport.zeros(1, device=other_device),
            "a copy to elsewhere": lambda: kport.asarray([1], device=other_device),
            "a copy from elsewhere": lambda: kport.asarray(there),
            "an assignment from elsewhere": lambda: here.__setitem__(..., there),
            "a fill elsewhere": lambda: there.__setitem__(..., 1),
            "a sort elsewhere": lambda: kport.sort(there),
            "a conversion": lambda: kport.asarray(here, np.float64),
            "a sum": lambda: kport.reduce(here),
            "a sort of the host's": lambda: kport.sort(floats(2, 1)),
            "a wait": device.wait,
        }.items():
            with self.subTest(name), self.assertRaisesRegex(kport.Error, "captur"), kport.Queue().capture():
                call()

    def test_a_refused_algorithm_fails_the_capture(self):
        keys = kport.zeros(4, np.int32)
        with (
            self.assertRaisesRegex(kport.Error, "overlaps"),
            kport.Queue().capture(),
            contextlib.suppress(kport.Error),
        ):
            kport.sort(keys, keys)

    def test_another_threads_work_is_not_swallowed(self):
        y = kport.zeros(2, np.uint32)
        count(1, 3000, y)
        with device.queue.capture() as graph:
            count(1, 0, y)
            refusal, waited = in_threads(
                lambda: count(1, 0, y), lambda: device.wait() or y.numpy(kport.Queue())[0]
            )
        self.assertRegex(str(refusal), "another thread is capturing")
        graph.launch()
        self.assertEqual((waited, y.numpy()[0]), (1, 2))

    def test_errors_before_a_capture_and_in_a_replay(self):
        queue, y = kport.Queue(), kport.zeros(2, np.uint32)
        count(0, 0, y, queue=queue)
        with queue.capture() as graph:
            count(0, 0, y)
            count(1, 0, y)
        self.assertEqual([fails(queue.wait), fails(queue.wait)], [True, False])
        graph.launch(queue)
        self.assertTrue(fails(y.numpy))
        self.assertEqual(y.numpy()[0], 3)
        with contextlib.suppress(kport.Error), queue.capture(), queue.capture():
            self.fail("a queue captured twice")
        queue.wait()
