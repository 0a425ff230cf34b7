/* Stands in for kport's header, so that gcc can compile a generated kernel with none of kport's code. */
#ifndef KP_TEST_REFERENCE_KERNEL_H
#define KP_TEST_REFERENCE_KERNEL_H

#include <stdint.h>

typedef struct kp_vec {
    int64_t x, y, z;
} kp_vec;

enum { KP_BLOCK_THREADS, KP_GRID_BLOCKS, KP_GRID_THREADS, LANES = 32 };

typedef struct position {
    kp_vec index[3], threads;
    int lane;
} *kp_acc;

typedef enum meeting { NOWHERE, BLOCK_SUM, BALLOT, SHUFFLE_XOR, ENDED } meeting;

unsigned meet(meeting kind, unsigned value, int partner);

#define KP_KERNEL
#define KP_KERNEL_3D
#define KP_WARP_SIZE(...)
#define KP_SHARED(type, name, count) static type name[count]
#define kp_index(acc, level) ((acc)->index[level])
#define kp_extent(acc, level) ((acc)->threads)
#define kp_atomic_add(acc, p, v, scope) (*(p) += (v))
#define kp_sync_block(acc) meet(BLOCK_SUM, 0, 0)
#define kp_sync_block_count(acc, predicate) meet(BLOCK_SUM, !!(predicate), 0)
#define kp_sync_block_or(acc, predicate) (kp_sync_block_count(acc, predicate) != 0)
#define kp_block_sum(acc, v) meet(BLOCK_SUM, v, 0)
#define kp_warp_lane(acc) ((acc)->lane)
#define kp_warp_ballot(acc, predicate) meet(BALLOT, !!(predicate), 0)
#define kp_warp_shuffle_xor(acc, v, partner) meet(SHUFFLE_XOR, v, partner)

#endif
