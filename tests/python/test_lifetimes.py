"""Memory that other libraries own, and whole processes: signals, forks and exits."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import weakref

import kport
import numpy as np
from support import SOURCE, Case

KERNELS = SOURCE / "tests/python/kernels.c"
m = kport.compile(KERNELS, targets="x86-64")
one = kport.threads(1, 1)
PRELUDE = f"import kport, numpy as np\nm = kport.compile({str(KERNELS)!r}, targets='x86-64')\n"


class Lifetimes(Case):
    def test_a_deleted_array_lives_until_its_work_is_done(self):
        for place in (kport.asarray, kport.from_dlpack):
            flag, out = np.zeros(1, np.int32), kport.zeros(1, np.int32)
            values = np.arange(1 << 24, dtype=np.int32)
            alive, queue = weakref.ref(values), kport.Queue()
            shared_flag = kport.from_dlpack(flag)
            m["await"][one](shared_flag, place(values), out, queue=queue)
            del values, queue
            gc.collect()
            self.assertEqual(alive() is not None, place is kport.from_dlpack)
            flag[0] = 1
            self.assertEqual(out.numpy()[0], 12345)
            self.assertIsNone(alive())

    def test_numpy_and_jax_share_memory_both_ways(self):
        import jax.numpy as jnp

        y = kport.zeros(3, np.float32)
        x = jnp.arange(3, dtype=jnp.float32)
        self.assertEqual(kport.from_dlpack(x).address, x.unsafe_buffer_pointer())
        m.saxpy[kport.over(3)](3, 2.0, x, y)
        for library in (np, jnp):
            self.assertEqual(library.from_dlpack(y).tolist(), [0, 2, 4])
        view, address = np.from_dlpack(y), y.address
        del y
        self.assertEqual((view.ctypes.data, view.tolist()), (address, [0, 2, 4]))
        view.flags.writeable = False
        with self.assertRaisesRegex(ValueError, "y is read-only"):
            m.saxpy[one](1, 1.0, x, kport.from_dlpack(view))
        self.assertEqual(np.from_dlpack(kport.from_dlpack(view[::-2])).tolist(), [4, 0])
        with self.assertRaisesRegex(ValueError, "y is read-only"):
            m.saxpy[one](1, 1.0, x, x)
        halves = jnp.array([1.5, -2], jnp.bfloat16)
        own = kport.zeros(2, "bfloat16")
        own[::-1] = halves
        self.assertEqual(jnp.from_dlpack(own).tolist(), [-2, 1.5])

    def test_bfloat16_without_its_package_is_never_taken_for_its_bits(self):
        script = """import sys, kport
sys.modules["ml_dtypes"] = None
x = kport.zeros(2, "bfloat16")
print(kport.asarray(x.copy().numpy()).dtype == x.dtype)
for call in (lambda: x.__setitem__(0, 1.5), lambda: kport.asarray(x, "f4"), lambda: kport.asarray([1], "bfloat16")):
    try:
        call()
    except TypeError as error:
        print(error)
"""
        self.has(self.output(sys.executable, "-c", script), r"^True\n(.*ml_dtypes\n){3}$")

    def test_an_error_that_no_wait_raised_is_printed_at_the_end(self):
        script = PRELUDE + "m.require_positive[1, 1](0)"
        self.has(self.attempt(sys.executable, "-c", script).stderr, r"no wait raised .*x > 0")

    def test_a_wait_lets_other_threads_run(self):
        flag, out = np.zeros(1, np.int32), np.zeros(1, np.int32)
        threading.Timer(0.1, flag.fill, [1]).start()
        m["await"][one](flag, np.arange(20000, dtype=np.int32), out)
        self.assertEqual(out[0], 12345)

    def test_ctrl_c_ends_a_wait_and_the_process_can_end(self):
        script = (
            PRELUDE
            + """
flag = np.zeros(1, np.int32)
def interrupted(work):
    try:
        print(work.__name__, flush=True)
        work()
    except KeyboardInterrupt:
        return
    raise SystemExit("it was not interrupted")
start = lambda: m["await"][1, 1](flag, np.ones(1 << 24, np.int32), np.zeros(1, np.int32))
interrupted(start)
interrupted(start)
interrupted(kport.Event().wait)
def run_ahead():
    while True:
        m.require_positive[1, 1](1)
interrupted(run_ahead)
flag[0] = 1
kport.Device().wait()
flag = np.zeros(1 << 24, np.int32)
interrupted(start)
"""
        )
        with subprocess.Popen(
            [sys.executable, "-c", script],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            threading.Thread(target=lambda: time.sleep(60) or process.kill(), daemon=True).start()
            for line in process.stdout:
                time.sleep(2 if b"run_ahead" in line else 0.3)
                os.kill(process.pid, signal.SIGINT)
        self.assertEqual(process.returncode, 0)

    def test_multiprocessing(self):
        script = self.write(
            "pool.py",
            PRELUDE
            + """import multiprocessing
def double(module, x):
    module.saxpy[kport.over(1)](1, 1.0, x, x)
    return x
def run(method, place=np.array):
    with multiprocessing.get_context(method).Pool(2) as pool:
        try:
            print(method, [float(x[0]) for x in pool.starmap(double, [(m, place(np.float32([i]))) for i in range(3)])])
        except kport.Error as error:
            print(method, error.status, error)
if __name__ == "__main__":
    run("fork")
    kept = kport.from_dlpack(double(m, np.float32([1])))
    run("spawn")
    run("fork")
    run("fork", kport.asarray)
""",
        )
        lines = self.output(sys.executable, script, timeout=100).splitlines()
        self.assertEqual(lines[:2], ["fork [0.0, 2.0, 4.0]", "spawn [0.0, 2.0, 4.0]"])
        self.has("\n".join(lines[2:]), r"^(fork KP_ERR_FORKED .*spawn.*\n?){2}$")
