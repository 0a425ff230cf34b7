// An ordinary CUDA program, which nvcc builds. kportcc takes its kernel, and skips the rest.
#include <cuda_runtime.h>
#include <stdio.h>

// The tile has one column more, so that a column of it lies in different banks.
template <class T, int Tile>
__global__ void transpose(T *to, const T *from, unsigned rows, unsigned columns) {
    __shared__ T tile[Tile][Tile + 1];
    const unsigned x = blockIdx.x * Tile, y = blockIdx.y * Tile;
    if (x + threadIdx.x < columns && y + threadIdx.y < rows)
        tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * columns + x + threadIdx.x];
    __syncthreads();
    if (y + threadIdx.x < rows && x + threadIdx.y < columns)
        to[(x + threadIdx.y) * rows + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
    float *from, *to;
    cudaMallocManaged(&from, 6 * sizeof *from);
    cudaMallocManaged(&to, 6 * sizeof *to);
    from[1] = 1;
    transpose<float, 16><<<1, dim3(16, 16)>>>(to, from, 2, 3);
    cudaDeviceSynchronize();
    printf("%g\n", to[2]);
}
