/* From a family's bitcode to its images. */
#ifndef KPORTCC_LOWERING_H
#define KPORTCC_LOWERING_H

#include "kportcc/ir/ir.h"

#include <llvm-c/TargetMachine.h>

typedef LIST(kp_blob_image) image_list;
typedef void image_builder(const program *p, LLVMModuleRef module, const target *t, image_list *images);

/* prepare.c: leaves only the entries and what they reach, with kport's part inlined into them. Returns what
 * move_tables() does. */
kp_blob_tables prepare_module(program *p, LLVMModuleRef module, target_family family);
bool is_entry(LLVMValueRef function);
LLVMValueRef find_entry(LLVMModuleRef module, const kernel *k, kp_entry_kind kind);
void drop_kernel(LLVMModuleRef module, const kernel *k);

/* subset.c */
void refuse_outside_subset(const program *p, LLVMModuleRef module, target_family family);

/* tables.c: adds the constants that move to `p->variables`. */
kp_blob_tables move_tables(program *p, LLVMModuleRef module, target_family family);

/* inlining.c: marks what is to be inlined. After that, connect_apart() binds the helpers that were too large.
 */
void plan_inlining(const program *p, LLVMModuleRef module);
void connect_apart(const program *p, LLVMModuleRef module);
bool is_apart(LLVMValueRef function);

/* bind.c: carries out each kp_detail_bind(). */
void bind_variables(const program *p, LLVMModuleRef module);

/* checks.c: has each access in a checked image call the checker first. */
void add_checks(LLVMModuleRef module);

/* barriers.c: for each kernel that has any, the barrier pass on the host, or the choice of rounds on a GPU.
 */
void split_kernels(const program *p, LLVMModuleRef module, target_family family);
void settle_kernels(const program *p, LLVMModuleRef module, target_family family);

/* remarks.c: gathers what `--report` prints. */
void report_target(const program *p, LLVMModuleRef module, const target *t, image_builder *build);

/* libclc.c: puts math/mends.h between the calls and the library, and links the math that the entries call. */
void mend_math(LLVMModuleRef module);
/* Sends __builtin_sinf() and its kin to the library too: a GPU's own instructions are rough. */
void route_builtin_math(LLVMModuleRef module);
void link_libclc(LLVMModuleRef module, target_family family);

/* codegen.c */
/* Also moves each function of the module to that processor. */
LLVMTargetMachineRef retarget(LLVMModuleRef module, target_family family, const char *cpu,
                              const char *features, int level);
void set_llvm_option(const char *option);
void run_passes(LLVMModuleRef module, LLVMTargetMachineRef machine, const char *passes);
void optimise(LLVMModuleRef module, LLVMTargetMachineRef machine, int level, bool vectorises);
/* An image with the module's entries, and no code yet. */
kp_blob_image describe_image(const program *p, LLVMModuleRef module, kp_image_kind kind, const target *t);
/* Uses the module up. */
bytes emit(LLVMModuleRef module, LLVMTargetMachineRef machine, LLVMCodeGenFileType type);
bytes link_shared(const char *name, bytes object, words flags);
void add_image(image_list *images, kp_blob_image image, bytes code);

/* host.c, gpu.c and spirv.c: each adds one target's images, from its own copy of the module. */
image_builder build_host, build_ptx, build_hsaco, build_spirv;

/* streaming.c: these go before and after the optimiser, on the host. */
void hide_streaming_stores(LLVMModuleRef module);
void restore_streaming_stores(LLVMModuleRef module);

/* validate.c: ends in fail_inside() if SPIRV-Tools refuses the module. */
void validate_spirv(bytes code);

/* vector_math.c: tells the vectoriser which calls glibc's libmvec has at an x86-64 level. */
void offer_vector_math(LLVMModuleRef module, int level);

#endif
