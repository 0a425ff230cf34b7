/* The passes for host images. */
#ifndef KPORTCC_CPU_H
#define KPORTCC_CPU_H

#include "kportcc/ir/unit.h"

/* checks.c: has each access in a checked image call the checker first. */
pass add_checks;

/* barriers.c: turns each kernel's code for a thread into loops over a block. */
pass split_kernels;

/* vectors.c */
pass hold_atomics, prepare_for_vectors, vectorise, finish_masks;

/* host.c */
pass aim_at_cpu, optimise_for_cpu, emit_shared_object;
/* 1 to 4, as in x86-64-v3. */
int x86_level(const target *t);

/* vector_math.c: tells the vectoriser which calls glibc's libmvec has at the target's level. */
pass offer_vector_math;

/* streaming.c: these go before and after the optimiser. */
pass hide_streaming_stores, restore_streaming_stores;

#endif
