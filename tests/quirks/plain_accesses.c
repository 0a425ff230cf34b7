/* FAILS on spirv: code lacks "OpAtomicLoad|OpLoad .* Volatile"
 * GIVES atomic_load_and_store on 1 thread: [4] */
#include "kernels.h"

KP_KERNEL void atomic_load_and_store(kp_acc acc, int *x) {
    __atomic_store_n(x, __atomic_load_n(x + 1, __ATOMIC_ACQUIRE) + 4, __ATOMIC_RELEASE);
}
