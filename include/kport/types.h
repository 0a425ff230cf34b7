/* The types that host code and kernels share. Valid C11 and C++. */
#ifndef KPORT_TYPES_H
#define KPORT_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The first number of the headers' version. kp_version() gives the library's. */
#define KP_VERSION_MAJOR 0
/** The second. */
#define KP_VERSION_MINOR 2
/** The third. */
#define KP_VERSION_PATCH 0

/** An index or a count. */
typedef int64_t kp_idx;

/** An extent or a position. x varies fastest. */
typedef struct kp_vec {
    kp_idx x, y, z;
} kp_vec;

/** A grid holds blocks, a block holds threads, a thread holds elements. */
typedef struct kp_workdiv {
    kp_vec blocks, threads, elems;
} kp_workdiv;

/** What is counted, and within what: KP_BLOCK_THREADS is the threads of a block. */
typedef enum kp_level {
    KP_GRID_BLOCKS = 0,
    KP_GRID_THREADS = 1,
    KP_GRID_ELEMS = 2,
    KP_BLOCK_THREADS = 3,
    KP_BLOCK_ELEMS = 4,
    KP_THREAD_ELEMS = 5
} kp_level;

/** An axis of a kp_vec. */
typedef enum kp_axis { KP_X = 0, KP_Y = 1, KP_Z = 2 } kp_axis;

/** How a CPU backend deals out blocks. Other backends ignore it. */
typedef enum kp_schedule_kind {
    KP_SCHEDULE_DEFAULT = 0, /**< the kernel's mark, else KP_SCHEDULE_AUTO */
    KP_SCHEDULE_STATIC = 1,
    KP_SCHEDULE_DYNAMIC = 2,
    KP_SCHEDULE_GUIDED = 3,
    KP_SCHEDULE_AUTO = 4,
    KP_SCHEDULE_RUNTIME = 5 /**< from OMP_SCHEDULE */
} kp_schedule_kind;

/** A kind of schedule, and how many blocks it deals out at once. */
typedef struct kp_schedule {
    kp_schedule_kind kind;
    int32_t chunk; /**< in blocks; 0 is the kind's default */
} kp_schedule;

#ifdef __cplusplus
#define KP_DETAIL_VEC(x, y, z, ...) (kp_vec{kp_idx(x), kp_idx(y), kp_idx(z)})
#else
#define KP_DETAIL_VEC(x, y, z, ...) ((kp_vec){(kp_idx)(x), (kp_idx)(y), (kp_idx)(z)})
#endif

/** KP_VEC(x[, y[, z]]) is an extent: the rest is 1. */
#define KP_VEC(...) KP_DETAIL_VEC(__VA_ARGS__, 1, 1, 1)
/** KP_AT(x[, y[, z]]) is a position: the rest is 0. */
#define KP_AT(...) KP_DETAIL_VEC(__VA_ARGS__, 0, 0, 0)

#endif
