#include <cuda_bf16.h>
#include <torch/extension.h>

__global__ void row_sums(const torch::PackedTensorAccessor32<float, 2, torch::RestrictPtrTraits> x,
                         torch::PackedTensorAccessor64<float, 1> sums) {
    float sum = 0;
    for (int column = 0; column < x.size(1); column++)
        sum += x[threadIdx.x][column];
    sums[threadIdx.x] = sum;
}

__global__ void scale(__nv_bfloat16 *x, __nv_bfloat16 by) {
    x[threadIdx.x] = x[threadIdx.x] * by;
}

__global__ void swap_halves(__nv_bfloat162 *x) {
    x[threadIdx.x] = __lowhigh2highlow(x[threadIdx.x]);
}

// Each line rounds as PyTorch's classes do: a float keeps its bits, and an integer does not.
template <class T> __device__ void mix(T x, float *out) {
    out[0] = x + 0.03125F / 64;
    out[1] = x + 2049;
    out[2] = x * x - x;
    x += 0.5F;
    out[3] = x > 1 ? -x : x;
}

__global__ void mix_halves(torch::PackedTensorAccessor32<at::BFloat16, 1> wide, at::Half narrow, float *out) {
    mix(wide[0], out);
    mix(narrow, out + 4);
    wide[1] = __hmul(__nv_bfloat16(wide[0]), __float2bfloat16(__half2float(narrow)));
}

struct square {
    float values[2][2];
};

__global__ void add_trace(const square *squares, square more, float *out) {
    out[threadIdx.x] =
        squares[threadIdx.x].values[0][0] + squares[threadIdx.x].values[1][1] + more.values[1][1];
}

extern __shared__ int staged[];

__global__ void rotate(int *x) {
    staged[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = staged[(threadIdx.x + 1) % blockDim.x];
}
