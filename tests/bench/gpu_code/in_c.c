/* kernels.h, in kport's C. */
#include <kport/kernel.h>
#include <math.h>

#define KERNEL(name, ...) KP_KERNEL void name(kp_acc acc, __VA_ARGS__)
#define KERNEL_2D(name, ...) KP_KERNEL_2D void name(kp_acc acc, __VA_ARGS__)
#define CONSTANT KP_DEVICE_CONSTANT
#define TABLE static const
#define SHARED(type, name, count) KP_SHARED(type, name, count)
#define HALF _Float16

#define THREAD(axis) ((int)kp_index(acc, KP_BLOCK_THREADS).axis)
#define THREADS(axis) ((int)kp_extent(acc, KP_BLOCK_THREADS).axis)
#define BLOCK(axis) ((int)kp_index(acc, KP_GRID_BLOCKS).axis)
#define GRID_THREAD(axis) ((int)kp_index(acc, KP_GRID_THREADS).axis)
#define EACH(i, n) kp_for_elements(i, acc, n)

#define SYNC() kp_sync_block(acc)
#define ATOMIC_ADD(p, v) kp_atomic_add(acc, p, v)
#define ATOMIC_MAX(p, v) kp_atomic_max(acc, p, v)
#define ATOMIC_INC(p, v) kp_atomic_inc(acc, p, v)
#define BALLOT(predicate) ((unsigned)kp_warp_ballot(acc, predicate))
#define SHUFFLE(v, lane) kp_warp_shuffle(acc, v, lane)
#define SHUFFLE_UP(v, n) kp_warp_shuffle_up(acc, v, n)
#define SHUFFLE_DOWN(v, n) kp_warp_shuffle_down(acc, v, n)
#define SHUFFLE_XOR(v, n) kp_warp_shuffle_xor(acc, v, n)
#define COUNT_BITS(bits) __builtin_popcount(bits)

#include "kernels.h"
