// On Intel's runtime the address is random, and right by chance in one run of 32.
// FAILS on pocl: wrong value
// GIVES shared_pages on 2 threads: [5, 6]
// ONLY on pocl intel
struct alignas(4096) page {
    int first;
};

__global__ void shared_pages(int *x) {
    __shared__ char before[3], between[3];
    __shared__ page one[2], other[2];
    const void *volatile places[] = {one, other, before, between};
    one[threadIdx.x].first = 5, other[1 - threadIdx.x].first = threadIdx.x;
    __syncthreads();
    x[threadIdx.x] = (int)((size_t)places[threadIdx.x] % 4096) + one[1].first + other[1 - threadIdx.x].first;
}
