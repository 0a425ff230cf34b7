/* The passes of this stage. Each is in the file of its name, but for the two pairs. */
#ifndef KPORTCC_LINK_PASSES_H
#define KPORTCC_LINK_PASSES_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct unit;

/* On the sources' own modules. */
void refuse_conflicts(struct unit *u);
void nest_ranges(LLVMModuleRef module);
void pin_definitions(struct unit *u);
void set_names_apart(struct unit *u);
bool make_sort_iterative(LLVMValueRef function);
void normalise_cpp(struct unit *u);
void forget_type_descriptions(LLVMModuleRef module);
void route_printf(LLVMModuleRef module);
void place_cuda_shared(struct unit *u);
void clamp_shifts(LLVMModuleRef module);
void keep_inline_functions_apart(LLVMModuleRef module);
void join_modules(struct unit *u);

/* On the one module. */
void respell_loop_hints(LLVMModuleRef module);
void resolve_aliases(LLVMModuleRef module);
void link_supplied(struct unit *u);
void adopt_prototypes(LLVMModuleRef module);
void settle_unset_variables(LLVMModuleRef module);
void fold_long_doubles(LLVMModuleRef module);
void define_arithmetic(struct unit *u);
void allow_unset_values(LLVMModuleRef module);
void restore_spirv_convention(LLVMModuleRef module);
void order_shared_arrays(LLVMModuleRef module);
void refuse_lost_values(struct unit *u);
void forget_source(LLVMModuleRef module);
void resolve_pointers(struct unit *u);
void tidy_cpp(struct unit *u);

/* In meetings/: those that a kernel needs, and its source does not have. */
void pause_in_waits(struct unit *u);
void pause_in_all_waits(
    struct unit *u); /* the same for the analysis, which learns by it which kernels wait */
void keep_warps_in_step(struct unit *u);
void track_lanes(struct unit *u);

/* failures.cpp */
void mark_failures(LLVMModuleRef module);
void report_failures(struct unit *u);

/* layouts.cpp */
void note_layouts(struct unit *u);
void refuse_other_layouts(struct unit *u);

/* What passes expect. Each test is in the file of the pass that changes its answer. */
/* From pin_definitions() on. */
bool are_definitions_pinned(const struct unit *u);
/* From normalise_cpp() on: kport's functions have the names that they have in C. */
bool has_plain_names(LLVMModuleRef module);
/* Until forget_source(), before which nothing is optimised. */
bool is_as_written(LLVMModuleRef module);
/* From resolve_pointers() on: a function's only uses are calls of it. */
bool are_pointers_resolved(LLVMModuleRef module);

/* refuse_lost_values.cpp: whether clang has folded numbers into no value, as it does with `7 / 0`. */
bool has_lost_values(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
#endif
