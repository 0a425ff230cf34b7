/* Learns what each kernel reaches, from host bitcode that is all but untouched. */
#ifndef KPORTCC_ANALYSIS_H
#define KPORTCC_ANALYSIS_H

#include "kportcc/ir/symbols.h"

/* analysis.c */
void analyse(program *p, LLVMModuleRef module);

/* marks.c: the values of KP_MAX_BLOCK, KP_WARP_SIZE and KP_SCHEDULE. */
void read_marks(program *p, LLVMModuleRef module);

/* variables.c: the offsets and first values of the device variables. */
void lay_out_variables(program *p, LLVMModuleRef module);
/* Reads the sources once more, after a change to the text of their constants. */
void renew_initial_values(program *p);

/* blame.c */
/* An instruction, and how its kernel gets there. */
typedef struct culprit {
    const program *program;
    const kernel *kernel;
    LLVMValueRef instruction;
    const struct culprit *caller;
} culprit;
/* An error at the user's line. For C++, notes tell the calls that lead there. */
__attribute__((format(printf, 2, 3))) void blame(const culprit *c, const char *format, ...);

/* refusals.c: an error at each line of a kernel that a GPU could not run. */
void refuse_unportable(const program *p, const kernel *k, LLVMValueRef function);
/* Whether neither a source, kport nor the math library defines it. */
bool is_missing(LLVMValueRef global);
/* An error if the variable's initialiser leads to anything but tables and device variables. */
void refuse_host_addresses(const program *p, LLVMValueRef global, place where);

#endif
