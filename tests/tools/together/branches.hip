// Warp operations without a mask. Each kernel runs as one block of 64 threads, and looks at 8 lanes at a time,
// so that warps of 32 and of 64 give the same.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ void
#define OWN x[threadIdx.x]

__device__ int neighbours() {
    return int(__ballot(1) >> (__lane_id() & ~7U) & 255);
}

KERNEL both_sides(int *x) {
    if (threadIdx.x % 2)
        OWN = neighbours();
    else
        OWN = -neighbours();
}

KERNEL either_condition(int *x) {
    const unsigned t = threadIdx.x % 8;
    if (t == 1 || (x[64 + t] = int(t)) > 5)
        OWN = neighbours();
    OWN += 1000 * neighbours();
}

KERNEL cases_that_fall_through(int *x) {
    switch (threadIdx.x % 4) {
    case 0: OWN = neighbours(); [[fallthrough]];
    case 1: OWN = OWN * 256 + neighbours(); break;
    case 2: break;
    default: OWN = neighbours();
    }
}

KERNEL passes_of_a_loop(int *x) {
    const unsigned t = threadIdx.x % 8;
    for (unsigned i = 0; i < t; i++) {
        if ((i + t) % 3 == 0)
            continue;
        OWN += neighbours();
    }
    OWN += 10000 * neighbours();
}

KERNEL before_a_break(int *x) {
    for (unsigned i = 0;; i++)
        if (i == threadIdx.x % 3) {
            OWN = neighbours();
            break;
        }
    OWN += 1000 * neighbours();
}

KERNEL groups_of_equal_keys(int *x) {
    const int key = int(threadIdx.x % 8 / 3);
    for (bool is_done = false; !is_done;)
        if (key == __shfl(key, __ffsll(__ballot(1)) - 1)) {
            OWN = neighbours();
            is_done = true;
        }
}

KERNEL into_a_loop_by_goto(int *x) {
    int left = 2;
    if (threadIdx.x % 2)
        goto second;
first:
    x[64 + threadIdx.x]++;
second:
    if (--left > 0)
        goto first;
    OWN = neighbours();
}

KERNEL ends_in_a_loop_with_barriers(int *x) {
    for (unsigned i = 0; i < 3; i++) {
        if (threadIdx.x % 8 == i)
            return;
        __syncthreads();
        if (threadIdx.x % 2)
            OWN += neighbours();
    }
}

KERNEL shuffle_from_the_other_side(int *x) {
    const int t = int(threadIdx.x);
    if (t % 4)
        OWN = __shfl_xor(t, 1) + 100 * __all(t % 4);
    __syncthreads();
    OWN += 1000 * __any(t % 8 == 4);
}

KERNEL breaks_from_an_inner_loop(int *x) {
    for (int i = 0; i < x[64] + 2; i++)
        for (int j = 0; j < x[64] + 3; j++) {
            OWN += __popc(neighbours());
            if (j == int(threadIdx.x % 4))
                break;
        }
}

KERNEL returns_from_a_scope_with_barriers(int *x) {
    {
        int pass = 0;
        do {
            if (threadIdx.x % 4 == 1)
                return;
            __syncthreads();
        } while (++pass < x[64] + 2);
    }
    OWN = neighbours();
}

KERNEL leaves_barriers_by_a_flag(int *x) {
    bool is_done = false;
    for (int pass = 0; pass < x[64] + 2; pass++) {
        if ((is_done = threadIdx.x % 4 == 1))
            break;
        __syncthreads();
    }
    if (!is_done)
        OWN = neighbours();
}
