/* The passes for host images. Each has a file of its name, unless another is given. */
#ifndef KPORTCC_CPU_H
#define KPORTCC_CPU_H

#include "kportcc/ir/unit.h"

#include <string.h>

/* Once for each family. */
pass add_checks, prepare_for_vectors, widen_indices, mark_late_updates;
pass split_kernels; /* split/ */

/* For each image. */
pass aim_at_cpu, offer_vector_math, put_off_updates, optimise_for_cpu, widen_masks, emit_shared_object;
pass vectorise;         /* lanes/ */
pass cut_into_segments; /* lanes/segments.cpp */

/* hold_atomics.c: these go before inlining, and after the vectoriser. */
pass hold_atomics, release_atomics;

/* convert_halves.cpp: these go before inlining, and before the vectoriser. */
pass hold_halves, convert_halves;

/* lanes/hoist.cpp: one goes before kport's vectoriser, and one before LLVM's. */
pass hoist_for_lanes;
bool hoist_for_llvm(LLVMValueRef function);

/* streaming.c: these go before and after the optimiser. */
pass hide_streaming_stores, restore_streaming_stores;

/* prepare_for_vectors.cpp: whether it has kp_for_elements, or one of its kin. */
bool has_element_loops(LLVMValueRef entry);

/* An attribute of a general entry: a KP_ADVICE_ number, for `kp_over`. */
#define DIVISION_ADVICE "kport-division"

/* 1 to 4, as in x86-64-v3. */
static inline int x86_level(const target *t) {
    const char *suffix = strstr(t->name, "-v");
    return suffix ? suffix[2] - '0' : 1;
}

#endif
