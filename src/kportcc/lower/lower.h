/* The passes that come between the analysis and a family's own, each in the file of its name. They leave the
 * entries and what those reach, with kport's part inlined. */
#ifndef KPORTCC_LOWER_H
#define KPORTCC_LOWER_H

#include <llvm-c/Types.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct unit;

void strip_restrict(struct unit *u);
void untype_own_accesses(struct unit *u);
void hand_down_acc(LLVMModuleRef module);
void narrow_atomics(LLVMModuleRef module);
void lower_overflows(struct unit *u);
void forget_lines(LLVMModuleRef module);
void disguise_long_doubles(struct unit *u);
void move_tables(struct unit *u);
void plan_inlining(struct unit *u);
void lower_halves(LLVMModuleRef module);
void mend_math(LLVMModuleRef module);
void inline_into_entries(struct unit *u);
void number_sites(LLVMModuleRef module);
void connect_apart(struct unit *u);
void bind_variables(struct unit *u);
void zero_unset_values(LLVMModuleRef module);

/* Whether plan_inlining() has kept it out of line, although it needs what an entry gets. */
bool is_apart(LLVMValueRef function);

#ifdef __cplusplus
}
#endif
#endif
