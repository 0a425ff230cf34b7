/* The entries that kportcc wraps around each kernel; only its generated code includes this.
 * docs/blob.md has their calling conventions. */
#ifndef KPORT_KERNEL_ENTRY_H
#define KPORT_KERNEL_ENTRY_H

#include <kport/kernel.h>
#include <kport/kernel/lowered.h>

/* kportcc replaces this call: after it, device variables lie in `globals`, a host image's shared memory lies
 * in `shared`, and KP_SINGLE_THREAD_BLOCK is `is_single`. */
void kp_detail_bind(void *globals, void *shared, int is_single);

/* Axes beyond the rank are constants. */
#define KP_DETAIL_RANKED(rank, rest, x, y, z)                                                                \
    ((kp_vec){(kp_idx)(x), rank > 1 ? (kp_idx)(y) : rest, rank > 2 ? (kp_idx)(z) : rest})

#ifdef KP_DETAIL_CPU
#include <kport/kernel/target/cpu_entry.h>
#else
#include <kport/kernel/target/gpu_entry.h>
#endif

#endif
