#include "helpers.h"

#include <cuda_fp16.h>

#define ALONG(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)

__global__ void total(int n, float *sum, const float *x) {
    const int i = ALONG(x);
    if (i < n)
        atomicAdd(sum, x[i]);
}

__global__ void filter(int n, int *kept, const float *x, int *count) {
    const int i = ALONG(x);
    if (i < n && x[i] > 1)
        kept[atomicAdd(count, 1)] = i;
}

__global__ void deposit(int n, float *grid, const float *x, const float *charge) {
    const int i = ALONG(x);
    if (i >= n)
        return;
    const float place = (x[i] - 0.5F) * (CELLS - 1), q = charge[i];
    const int cell = int(place);
    atomicAdd(&grid[cell], q * (float(cell) + 1 - place));
    atomicAdd(&grid[cell + 1], q * (place - float(cell)));
}

__global__ void brightest(int n, int *most, const float *x, const int *energy) {
    const int i = ALONG(x);
    if (i < n)
        atomicMax(&most[int((x[i] - 0.5F) * (CELLS - 1))], energy[i] % 1000);
}

__global__ void swap_axes(int nx, int ny, int nz, float *out, const float *in) {
    const int i = ALONG(x);
    if (i >= nx * ny * nz)
        return;
    const int x = i % nx, y = i / nx % ny, z = i / nx / ny;
    out[(y * nz + z) * nx + x] = in[i];
}

__global__ void median(int w, int h, unsigned char *out, const unsigned char *in) {
    const int x = ALONG(x), y = ALONG(y);
    if (x < w && y < h)
        out[y * w + x] = median_at(in, w, h, x, y);
}

__global__ void lattice(int w, int h, float *out, const float *in) {
    const int x = ALONG(x), y = ALONG(y);
    if (x < w && y < h)
        collide(out, in, w, h, x, y, x == 0 ? w - 1 : x - 1, (x + 1) % w);
}

__global__ void blend4(int n, float4 *out, const float4 *a, const float4 *b) {
    const int i = ALONG(x);
    if (i < n) {
        const float4 u = a[i], v = b[i];
        out[i] = make_float4(u.x * u.w + v.x, u.y * u.w + v.y, u.z * u.w + v.z, v.w);
    }
}

static __device__ float3 cross(float3 u, float3 v) {
    return make_float3(u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x);
}

__global__ void normals(int n, float3 *out, const float3 *a, const float3 *b) {
    const int i = ALONG(x);
    if (i < n) {
        const float3 c = cross(a[i], b[i]);
        const float scale = 1 / sqrtf(c.x * c.x + c.y * c.y + c.z * c.z + 1);
        out[i] = make_float3(c.x * scale, c.y * scale, c.z * scale);
    }
}

__global__ void forces(int n, atom *out, const atom *atoms, const int *neighbours) {
    const int i = ALONG(x);
    if (i < n)
        out[i] = force_on(i, atoms, neighbours);
}

__global__ void push(int n, particle *particles) {
    const int i = ALONG(x);
    if (i < n)
        advance(&particles[i]);
}

__global__ void matmul(int rows, int columns, int inner, float *c, const float *a, const float *b) {
    __shared__ float from_a[64][16], from_b[16][64];
    const int tx = threadIdx.x, ty = threadIdx.y, top = 64 * blockIdx.y, left = 64 * blockIdx.x;
    float sums[4][4] = {};
    for (int start = 0; start < inner; start += 16) {
        for (int at = ty * 16 + tx; at < 64 * 16; at += 256) {
            from_a[at / 16][at % 16] = a[(top + at / 16) * inner + start + at % 16];
            from_b[at / 64][at % 64] = b[(start + at / 64) * columns + left + at % 64];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++) {
            float down[4], across[4];
            for (int r = 0; r < 4; r++) {
                down[r] = from_a[4 * ty + r][k];
                across[r] = from_b[k][4 * tx + r];
            }
            for (int r = 0; r < 4; r++)
                for (int s = 0; s < 4; s++)
                    sums[r][s] += down[r] * across[s];
        }
        __syncthreads();
    }
    for (int r = 0; r < 4; r++)
        for (int s = 0; s < 4; s++)
            if (top + 4 * ty + r < rows)
                c[(top + 4 * ty + r) * columns + left + 4 * tx + s] = sums[r][s];
}

__global__ void grey(int w, int h, unsigned char *out, const unsigned char *rgb) {
    const int x = ALONG(x), y = ALONG(y);
    if (x < w && y < h)
        out[y * w + x] = grey_of(&rgb[3 * (y * w + x)]);
}

__global__ void sobel(int w, int h, unsigned char *out, const unsigned char *in) {
    const int x = ALONG(x), y = ALONG(y);
    if (x > 0 && x < w - 1 && y > 0 && y < h - 1)
        out[y * w + x] = edge_at(in, w, x, y);
}

__global__ void by_columns(int rows, int columns, float *c, const float *a, const float *b) {
    const int row = ALONG(x), column = ALONG(y);
    if (row < rows && column < columns)
        c[row * columns + column] = a[row * columns + column] + 2 * b[row * columns + column];
}

__global__ void thin_grid(int nx, int ny, int nz, float *out, const float *in) {
    const int x = ALONG(x), y = ALONG(y), z = ALONG(z);
    if (x >= nx || y < 1 || y >= ny - 1 || z < 1 || z >= nz - 1)
        return;
    const int i = (z * ny + y) * nx + x;
    out[i] = diffused(in, nx, ny, i);
}

__global__ void row_products(int rows, int columns, float *y, const float *a, const float *x) {
    const int row = ALONG(x);
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = 0; k < columns; k++)
        sum += a[row * columns + k] * x[k];
    y[row] = sum;
}

__global__ void plain_sum(int n, float *sum, const float *x) {
    float own = 0;
    for (int i = ALONG(x); i < n; i += gridDim.x * blockDim.x)
        own += x[i];
    atomicAdd(sum, own);
}

__global__ void striding_map(int n, float *out, const float *a, const float *b) {
    for (int i = ALONG(x); i < n; i += gridDim.x * blockDim.x)
        out[i] = a[i] > b[i] ? a[i] - b[i] : 0.1F * a[i];
}

__global__ void striding_dot(int n, float *sum, const float *a, const float *b) {
    __shared__ float parts[256];
    float own = 0;
    for (int i = ALONG(x); i < n; i += gridDim.x * blockDim.x)
        own += a[i] * b[i];
    parts[threadIdx.x] = own;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            parts[threadIdx.x] += parts[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        atomicAdd(sum, parts[0]);
}

__global__ void halves(int n, __half *out, const __half *a, const __half *b) {
    const int i = ALONG(x);
    if (i < n)
        out[i] = __float2half(__half2float(a[i]) * 0.75F + __half2float(b[i]));
}

__global__ void nearest(int n, int count, int features, int *label, const float *points,
                        const float *centres) {
    const int i = ALONG(x);
    if (i < n)
        label[i] = nearest_to(&points[i * features], centres, count, features);
}

static __device__ float block_sum(float own) {
    __shared__ float of_warps[32];
    for (int gap = 16; gap > 0; gap /= 2)
        own += __shfl_down_sync(0xffffffff, own, gap);
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = own;
    __syncthreads();
    float sum = 0;
    for (unsigned warp = 0; warp < blockDim.x / 32; warp++)
        sum += of_warps[warp];
    return sum;
}

__global__ void layer_norm(int rows, int columns, float *out, const float *in, const float *gain) {
    const int row = blockIdx.x;
    if (row >= rows)
        return;
    const float *x = &in[row * columns];
    float sum = 0, squares = 0;
    for (int k = threadIdx.x; k < columns; k += blockDim.x) {
        sum += x[k];
        squares += x[k] * x[k];
    }
    const float mean = block_sum(sum) / float(columns);
    const float scale = 1 / sqrtf(block_sum(squares) / float(columns) - mean * mean);
    for (int k = threadIdx.x; k < columns; k += blockDim.x)
        out[row * columns + k] = (x[k] - mean) * scale * gain[k];
}

__global__ void attention(int n, int count, float *out, const float *queries, const float *keys) {
    const int i = ALONG(x);
    if (i < n)
        attend(&out[i * HEAD], &queries[i * HEAD], keys, count);
}

__global__ void hashes(int n, uint32_t *out, const uint32_t *keys) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < size_t(n))
        out[i] = hash_of(keys[i]);
}

__global__ void frontier(int n, int *is_next, const unsigned char *is_open, const int *edges) {
    const int node = blockIdx.x * 256 + threadIdx.x;
    if (node < n && is_open[node])
        visit_neighbours(is_next, edges, node);
}

__global__ void philox(int n, uint32_t *out) {
    const unsigned i = ALONG(x);
    if (i < unsigned(n))
        draw_four(&out[4 * i], i);
}

__global__ void look_up(int n, float *out, const float *x, const float *table) {
    const int i = ALONG(x);
    if (i < n)
        out[i] = interpolated(table, x[i]);
}

__global__ void wavefront(int n, int *next, const int *last, const unsigned char *cost) {
    const int i = ALONG(x);
    if (i < n)
        next[i] = cost[i] + least_of(last[max(i - 1, 0)], last[i], last[min(i + 1, n - 1)]);
}

__global__ void small_launch(int n, float *y, const float *x) {
    const int i = ALONG(x);
    if (i < n)
        y[i] = 0.5F * y[i] + x[i];
}

__global__ void decay(int n, double *out, const double *t) {
    const int i = ALONG(x);
    if (i < n)
        out[i] = decayed(t[i]);
}
