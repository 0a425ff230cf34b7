/* Stands in for kport's header, so that gcc can compile a generated kernel with none of kport's code. */
#ifndef KP_TEST_REFERENCE_KERNEL_H
#define KP_TEST_REFERENCE_KERNEL_H

#include "../atomics.h"
#include "../position.h"

typedef int64_t kp_idx;
typedef triple kp_vec;
typedef position *kp_acc;

enum { KP_BLOCK_THREADS = IN_BLOCK, KP_GRID_BLOCKS = OF_BLOCK, KP_GRID_THREADS = IN_GRID, LANES = 32 };

#define KP_KERNEL
#define KP_KERNEL_3D
#define KP_WARP_SIZE(...)
#define KP_SHARED(type, name, count) static type name[count]
#define kp_index(acc, level) ((acc)->index[level])
#define kp_extent(acc, level) ((acc)->extent[level])
#define kp_min(a, b) ((a) < (b) ? (a) : (b))
#define kp_max(a, b) ((a) > (b) ? (a) : (b))
#define kp_for_elements(i, acc, n)                                                                           \
    for (kp_idx i = (acc)->index[IN_GRID].x; i < (n); i += (acc)->extent[IN_GRID].x)
#define kp_for_independent_group_elements(i, acc, first, n) for (kp_idx i = first; i < (n); i++)
#define kp_atomic_add(acc, p, v, ...) UPDATE(p, v, AFTER_ADD)
#define kp_atomic_sub(acc, p, v, ...) UPDATE(p, v, AFTER_SUB)
#define kp_atomic_min(acc, p, v, ...) UPDATE(p, v, AFTER_MIN)
#define kp_atomic_max(acc, p, v, ...) UPDATE(p, v, AFTER_MAX)
#define kp_atomic_and(acc, p, v, ...) UPDATE(p, v, AFTER_AND)
#define kp_atomic_or(acc, p, v, ...) UPDATE(p, v, AFTER_OR)
#define kp_atomic_xor(acc, p, v, ...) UPDATE(p, v, AFTER_XOR)
#define kp_atomic_exchange(acc, p, v, ...) UPDATE(p, v, AFTER_EXCHANGE)
#define kp_atomic_inc(acc, p, v, ...) UPDATE(p, v, AFTER_INC)
#define kp_atomic_dec(acc, p, v, ...) UPDATE(p, v, AFTER_DEC)
#define kp_atomic_cas(acc, p, expected, v, ...) UPDATE(p, v, AFTER_CAS(expected))
#define kp_fence(acc, scope)
#define kp_sync_block(acc) kp_block_sum(acc, 0)
#define kp_sync_block_count(acc, predicate) kp_block_sum(acc, !!(predicate))
#define kp_sync_block_or(acc, predicate) (kp_sync_block_count(acc, predicate) != 0)
#define kp_block_sum(acc, v) meet(BLOCK_SUM, 0, v, 0)
#define kp_warp_lane(acc) ((acc)->lane)
#define kp_warp_sync(acc) kp_warp_ballot(acc, 0)
#define kp_warp_sync_masked(acc, mask) kp_warp_ballot_masked(acc, mask, 0)
#define kp_warp_ballot(acc, predicate) kp_warp_ballot_masked(acc, ~0U, predicate)
#define kp_warp_ballot_masked(acc, mask, predicate) meet(BALLOT, mask, !!(predicate), 0)
#define kp_warp_shuffle_xor(acc, v, partner) kp_warp_shuffle_xor_masked(acc, ~0U, v, partner)
#define kp_warp_shuffle_xor_masked(acc, mask, v, partner) meet(SHUFFLE_XOR, mask, v, partner)

#endif
