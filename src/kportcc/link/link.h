/* Makes one module of the sources, and leaves it with no more of C++ than C has too. */
#ifndef KPORTCC_LINK_H
#define KPORTCC_LINK_H

#include "kportcc/front/frontend.h"
#include "kportcc/ir/steps.h"
#include "passes.h"

/* link.c: takes a file for each source, and then any of kport's. Sets the symbol of each kernel and variable.
 */
LLVMModuleRef link_sources(program *p, target_family family, words bitcode);
extern const step_list link_steps;
/* Takes out what holds only for the source, such as the marks. */
void forget_source(LLVMModuleRef module);

/* Links this machine's reading once more. */
reach find_reach(program *p);

/* definitions.c: errors for what two of the sources' modules disagree on. */
void refuse_conflicts(const program *p, const LLVMModuleRef *modules);

/* settle.c */
/* Errors for what forestall_folding() has not reached. No pass may have run. */
pass refuse_lost_values;
/* Makes a direct call of each that has one target. */
pass resolve_pointers;
/* Inlines C++ as far as shows what is dead, and leaves kport's own functions as they are. */
pass tidy_cpp;
/* An atomic on shared memory needs no more than the block's scope, which on a CPU is free. */
void narrow_atomics(LLVMModuleRef module);
/* Makes a launch fail where C++ would abort. */
pass report_failures;

#endif
