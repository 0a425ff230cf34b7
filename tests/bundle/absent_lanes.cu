// What a shuffle gives from a lane that does not take part, which CUDA leaves open. In a block of 40 threads,
// each holds 1000 + its number. Four of them read the one that is 8 further on, and write what they got.
#define KERNEL extern "C" __global__ void

// No compiler can foresee it, so each lane has it in a register.
__device__ int own_value(const int *x) {
    return 1000 + int(threadIdx.x) + *static_cast<const volatile int *>(x + 4);
}

KERNEL outside_the_mask(int *x) {
    const int own = own_value(x);
    if (threadIdx.x < 4)
        x[threadIdx.x] = __shfl_down_sync(0xf, own, 8);
    if (!__syncthreads_and(own))
        *x = own;
}

KERNEL in_another_branch(int *x) {
    const int own = own_value(x);
    if (threadIdx.x < 4)
        x[threadIdx.x] = __shfl_down_sync(0xf, own, 8);
    else if (threadIdx.x < 32 && !__shfl_sync(~0xfU, own, 4))
        *x = own;
}

KERNEL that_has_ended(int *x) {
    const int own = own_value(x);
    if (!__syncthreads_and(own) || threadIdx.x >= 4)
        return;
    x[threadIdx.x] = __shfl_down_sync(~0U, own, 8);
}

KERNEL past_the_blocks_end(int *x) {
    const int got = __shfl_down_sync(~0U, own_value(x), 8);
    if (threadIdx.x / 4 == 8)
        x[threadIdx.x % 4] = got;
}
