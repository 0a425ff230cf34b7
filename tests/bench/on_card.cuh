// A contender's memory and waiting, through the CUDA runtime. One source of a program includes this.
#ifndef KP_BENCH_ON_CARD_CUH
#define KP_BENCH_ON_CARD_CUH

extern "C" {
#include "contender.h"
}

static void check(cudaError_t code) {
    if (code)
        give_up(cudaGetErrorString(code));
}

static void *on_device(size_t bytes) {
    void *p;
    check(cudaMalloc(&p, bytes));
    return p;
}

void finish_work() {
    check(cudaDeviceSynchronize());
}

void copy_out(void *to, const void *from, size_t bytes) {
    check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}

void *copy_in(const void *from, size_t bytes) {
    void *p = on_device(bytes);
    copy_out(p, from, bytes);
    return p;
}

#endif
