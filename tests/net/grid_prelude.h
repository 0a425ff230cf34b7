/* What a source of grids.py has after prelude.h. */
#ifdef IN_CUDA
#define IN_BLOCK_ALONG(axis) ((u32)threadIdx.axis)
#define BLOCK_ALONG(axis) ((u32)blockIdx.axis)
#define SIZE_ALONG(axis) ((u32)blockDim.axis)
#define PLACE_ALONG(axis) (BLOCK_ALONG(axis) * SIZE_ALONG(axis) + IN_BLOCK_ALONG(axis))
#define ALL_THREADS ((u32)gridDim.x * SIZE_ALONG(x))
#define ATOMIC(op, Op, p, v) atomic##Op(p, v)
#else
#define IN_BLOCK_ALONG(axis) kp_index(acc, KP_BLOCK_THREADS).axis
#define BLOCK_ALONG(axis) kp_index(acc, KP_GRID_BLOCKS).axis
#define SIZE_ALONG(axis) kp_extent(acc, KP_BLOCK_THREADS).axis
#define PLACE_ALONG(axis) kp_index(acc, KP_GRID_THREADS).axis
#define ALL_THREADS GRID_THREADS
#define ATOMIC(op, Op, p, v) kp_atomic_##op(acc, p, v)
#endif

#define PARTS(T, count)                                                                                      \
    typedef struct {                                                                                         \
        T parts[count];                                                                                      \
    } T##x##count;
#define ALL_PARTS(T) PARTS(T, 2) PARTS(T, 3) PARTS(T, 4) PARTS(T, 5) PARTS(T, 8)
ALL_PARTS(u8) ALL_PARTS(u16) ALL_PARTS(u32) ALL_PARTS(u64) ALL_PARTS(f32) ALL_PARTS(f64)

#ifdef __KPORTCC__
#ifdef __cplusplus
#define FOR_ELEMENTS(i, n) for (kp_idx i : kp::uniform_elements(acc, n))
#define FOR_BOX(p, x, y, z) for (kp_vec p : kp::uniform_elements_nd(acc, KP_VEC(x, y, z)))
#else
#define FOR_ELEMENTS(i, n) kp_for_elements(i, acc, n)
#define FOR_BOX(p, x, y, z) kp_for_elements_nd(p, acc, KP_VEC(x, y, z))
#endif
#else
/* As the manual has it: a run of consecutive indices, and then a stride by the grid's elements. */
#define FOR_RUNS(at, axis, n)                                                                                \
    for (at = here.index[IN_GRID].axis * here.elems.axis; at < (n);                                          \
         at += (at + 1) % here.elems.axis ? 1 : (here.extent[IN_GRID].axis - 1) * here.elems.axis + 1)
#define FOR_ELEMENTS(i, n)                                                                                   \
    i64 i;                                                                                                   \
    FOR_RUNS(i, x, n)
#define FOR_BOX(p, nx, ny, nz)                                                                               \
    triple p;                                                                                                \
    FOR_RUNS(p.z, z, nz) FOR_RUNS(p.y, y, ny) FOR_RUNS(p.x, x, nx)
#endif
