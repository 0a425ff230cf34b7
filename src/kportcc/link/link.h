/* Makes one module of the sources, and leaves it with no more of C++ than C has too. */
#ifndef KPORTCC_LINK_H
#define KPORTCC_LINK_H

#include "kportcc/front/frontend.h"
#include "kportcc/ir/steps.h"
#include "passes.h"

/* Takes a file for each source, and then any of kport's. Sets the symbol of each kernel and variable.
 */
LLVMModuleRef link_sources(program *p, target_family family, words bitcode);
extern const step_list link_steps;

/* Links this machine's reading once more. */
reach find_reach(program *p);

#endif
