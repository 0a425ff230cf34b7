/* Kernels as users write them. Each is here three times, under one name: in kport's C, in CUDA, and as one
 * writes it for a CPU with OpenMP. */
#ifndef KP_BENCH_REAL_WORKS_H
#define KP_BENCH_REAL_WORKS_H

/* A work has `m` rows, mostly of WIDE elements. The small size fits in the caches. */
enum { WIDE = 1000, FEW_ROWS = 240, MANY_ROWS = 32 * FEW_ROWS };
enum { CELLS = 4096, NEIGHBOURS = 16, CENTRES = 8, FEATURES = 4, DEPTH = 6, HEAD = 32, TABLE = 1024 };

typedef struct particle {
    float x, y, z, vx, vy, vz, mass;
    int kind;
} particle;

typedef struct atom {
    float x, y, z, charge;
} atom;

/* How a CUDA kernel is launched. */
#define ROWS_OF(count, threads) kp_threads(((count) + (threads) - 1) / (threads), threads)
#define TILES(nx, ny, tx, ty)                                                                                \
    kp_threads_nd(KP_VEC(((nx) + (tx) - 1) / (tx), ((ny) + (ty) - 1) / (ty)), KP_VEC(tx, ty))
#define STRIDING kp_threads(32, 256)
#define OVER(...) kp_over_nd(KP_VEC(__VA_ARGS__))

/* X(name, label, arguments, launch in C, launch in CUDA, buffers...), where `n` is WIDE * m, and `b` has the
 * buffers. */
// clang-format off
#define REAL_WORKS(X, m, n)                                                                                  \
    X(total, "atomic adds to one float", (n, b[0], b[1]), OVER(n), ROWS_OF(n, 256),                          \
      {CLEARED_FLOATS, 1}, {WHOLE_FLOATS, n})                                                                \
    X(filter, "slots from one counter", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 256),                     \
      {SLOTS, n}, {FLOATS, n}, {CLEARED_COUNTERS, 1})                                                        \
    X(deposit, "charge deposit", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 128),                            \
      {CLEARED_FLOATS, CELLS + 1}, {FLOATS, n}, {FLOATS, n})                                                 \
    X(brightest, "atomic maximum of each cell", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 256),             \
      {CLEARED_COUNTERS, CELLS}, {FLOATS, n}, {COLUMNS, n})                                                  \
    X(swap_axes, "axes permuted by / and %", (WIDE / 10, 10, m, b[0], b[1]), OVER(n), ROWS_OF(n, 256),       \
      {FLOATS, n}, {FLOATS, n})                                                                              \
    X(median, "3 x 3 median of bytes", (WIDE, m, b[0], b[1]), OVER(WIDE, m), TILES(WIDE, m, 16, 16),         \
      {BYTES, n}, {BYTES, n})                                                                                \
    X(lattice, "D2Q9 lattice step", (WIDE / 4, m, b[0], b[1]), OVER(WIDE / 4, m), TILES(WIDE / 4, m, 32, 4), \
      {FLOATS, n / 4 * 9}, {FLOATS, n / 4 * 9})                                                              \
    X(blend4, "float4", (n / 4, b[0], b[1], b[2]), OVER(n / 4), ROWS_OF(n / 4, 256),                         \
      {FLOATS, n}, {FLOATS, n}, {FLOATS, n})                                                                 \
    X(normals, "float3", (n / 4, b[0], b[1], b[2]), OVER(n / 4), ROWS_OF(n / 4, 256),                        \
      {FLOATS, n / 4 * 3}, {FLOATS, n / 4 * 3}, {FLOATS, n / 4 * 3})                                         \
    X(forces, "neighbour forces on structs", (n / NEIGHBOURS, b[0], b[1], b[2]), OVER(n / NEIGHBOURS),       \
      ROWS_OF(n / NEIGHBOURS, 128), {FLOATS, n / 4}, {FLOATS, n / 4}, {NEAR_INDICES, n})                     \
    X(push, "particles in an array of structs", (n / 8, b[0]), OVER(n / 8), ROWS_OF(n / 8, 256),             \
      {FLOATS, n})                                                                                           \
    X(matmul, "matmul tiled in registers", (m / 15 * 16, 256, 256, b[0], b[1], b[2]),                        \
      TILES(256 / 4, m / 15 * 4, 16, 16), TILES(256 / 4, m / 15 * 4, 16, 16),                                \
      {FLOATS, m / 15 * 16 * 256}, {FLOATS, m / 15 * 16 * 256}, {FLOATS, 256 * 256})                         \
    X(grey, "RGB bytes to grey", (WIDE, m, b[0], b[1]), OVER(WIDE, m), TILES(WIDE, m, 16, 16),               \
      {BYTES, n}, {BYTES, 3 * n})                                                                            \
    X(sobel, "Sobel", (WIDE, m, b[0], b[1]), OVER(WIDE, m), TILES(WIDE, m, 16, 16), {BYTES, n}, {BYTES, n})  \
    X(by_columns, "x down the columns", (m, WIDE, b[0], b[1], b[2]), OVER(m, WIDE), TILES(m, WIDE, 16, 16),  \
      {FLOATS, n}, {FLOATS, n}, {FLOATS, n})                                                                 \
    X(thin_grid, "a 3-D grid whose x is short", (DEPTH, WIDE / 8, m, b[0], b[1]), OVER(DEPTH, WIDE / 8, m),  \
      kp_threads_nd(KP_VEC(1, (WIDE / 8 + 7) / 8, m / 4), KP_VEC(8, 8, 4)),                                  \
      {FLOATS, n / 8 * DEPTH}, {FLOATS, n / 8 * DEPTH})                                                      \
    X(row_products, "a thread for each row", (4 * m, WIDE / 4, b[0], b[1], b[2]), OVER(4 * m),               \
      ROWS_OF(4 * m, 64), {FLOATS, 4 * m}, {FLOATS, n}, {FLOATS, WIDE / 4})                                  \
    X(plain_sum, "a plain float sum", (n, b[0], b[1]), OVER(n), STRIDING,                                    \
      {CLEARED_FLOATS, 1}, {WHOLE_FLOATS, n})                                                                \
    X(striding_map, "grid-stride map", (n, b[0], b[1], b[2]), OVER(n), STRIDING,                             \
      {FLOATS, n}, {FLOATS, n}, {FLOATS, n})                                                                 \
    X(striding_dot, "grid-stride dot product", (n, b[0], b[1], b[2]), OVER(n), STRIDING,                     \
      {CLEARED_FLOATS, 1}, {WHOLE_FLOATS, n}, {FLOATS, n})                                                   \
    X(halves, "half floats", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 256),                                \
      {HALVES, n}, {HALVES, n}, {HALVES, n})                                                                 \
    X(nearest, "the nearest of k centres", (n / 4, CENTRES, FEATURES, b[0], b[1], b[2]), OVER(n / 4),        \
      ROWS_OF(n / 4, 256), {COUNTERS, n / 4}, {FLOATS, n}, {FLOATS, CENTRES * FEATURES})                     \
    X(layer_norm, "layer norm", (m, WIDE, b[0], b[1], b[2]), OVER(m), kp_threads(m, 256),                    \
      {FLOATS, n}, {FLOATS, n}, {FLOATS, WIDE})                                                              \
    X(attention, "attention", (m, 128, b[0], b[1], b[2]), OVER(m), ROWS_OF(m, 64),                           \
      {FLOATS, m * HEAD}, {FLOATS, m * HEAD}, {FLOATS, 128 * HEAD})                                          \
    X(hashes, "hashing", (n, b[0], b[1]), OVER(n), ROWS_OF(n, 256), {COUNTERS, n}, {COLUMNS, n})             \
    X(frontier, "a step of a graph search", (n / NEIGHBOURS, b[0], b[1], b[2]), OVER(n / NEIGHBOURS),        \
      ROWS_OF(n / NEIGHBOURS, 256), {COUNTERS, n / NEIGHBOURS}, {COINS, n / NEIGHBOURS}, {NEAR_INDICES, n})  \
    X(philox, "Philox", (n / 4, b[0]), OVER(n / 4), ROWS_OF(n / 4, 256), {COUNTERS, n})                      \
    X(look_up, "table look-ups", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 256),                            \
      {FLOATS, n}, {FLOATS, n}, {FLOATS, TABLE + 1})                                                         \
    X(wavefront, "a step of a wavefront", (n, b[0], b[1], b[2]), OVER(n), ROWS_OF(n, 256),                   \
      {COUNTERS, n}, {COLUMNS, n}, {BYTES, n})                                                               \
    X(small_launch, "a small launch", (4 * m, b[0], b[1]), OVER(4 * m), ROWS_OF(4 * m, 256),                 \
      {FLOATS, 4 * m}, {FLOATS, 4 * m})                                                                      \
    X(decay, "math on doubles", (n / 8, b[0], b[1]), OVER(n / 8), ROWS_OF(n / 8, 256),                       \
      {DOUBLES, n / 8}, {DOUBLES, n / 8})
// clang-format on

#define UNWRAP(...) __VA_ARGS__

#endif
