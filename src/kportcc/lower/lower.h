/* The passes that every family needs. They leave the entries and what those reach, with kport's part inlined.
 */
#ifndef KPORTCC_LOWER_H
#define KPORTCC_LOWER_H

#include "kportcc/ir/unit.h"
#include "rewrites.h"

/* source.c */
pass forget_lines, strip_restrict, untype_own_accesses;

/* tables.c: fills in the unit's tables, and adds the constants that move to the program's variables. */
pass move_tables;

/* mends.c: puts the functions of <kport/kernel/math> between the calls and the library. */
void mend_math(LLVMModuleRef module);

/* inlining.c: connect_apart() binds the helpers that were too large to inline. */
pass plan_inlining, inline_into_entries, connect_apart;
/* Carries out each OP_SITE. */
void number_sites(LLVMModuleRef module);
bool is_apart(LLVMValueRef function);

/* bind.c: carries out each OP_BIND. */
pass bind_variables;

#endif
