/* Learns what each kernel reaches, from host bitcode that is all but untouched. */
#ifndef KPORTCC_ANALYSIS_H
#define KPORTCC_ANALYSIS_H

#include "kportcc/ir/steps.h"

void analyse(program *p, LLVMModuleRef module);
extern const step_list analysis_steps;

/* Reads the sources once more, after a change to the text of their constants. */
void renew_initial_values(program *p);

#endif
