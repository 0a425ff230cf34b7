// The baselines for cuda. Those here are the loops of kernels.c, which hold for any grid.
#define EACH(i, axis, first, end)                                                                            \
    for (long i = (first) + blockIdx.axis * (long)blockDim.axis + threadIdx.axis; i < (end);                 \
         i += (long)gridDim.axis * blockDim.axis)

extern "C" __global__ void empty() {}

extern "C" __global__ void saxpy(long n, float *__restrict__ y, const float *__restrict__ x) {
    EACH(i, x, 0, n)
        y[i] += 0.5F * x[i];
}

extern "C" __global__ void triad(long n, double *__restrict__ a, const double *__restrict__ b,
                                 const double *__restrict__ c) {
    EACH(i, x, 0, n)
        a[i] = b[i] + 3 * c[i];
}

extern "C" __global__ void stencil(long n, double *__restrict__ to, const double *__restrict__ u) {
    EACH(y, y, 1, n - 1)
        EACH(x, x, 1, n - 1) {
            long i = y * n + x;
            to[i] = 0.2 * (u[i] + u[i - 1] + u[i + 1] + u[i - n] + u[i + n]);
        }
}

#include "in_cuda.cu"
