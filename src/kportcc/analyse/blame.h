#ifndef KPORTCC_BLAME_H
#define KPORTCC_BLAME_H

#include "kportcc/ir/ir.h"

/* An instruction, and how its kernel gets there. */
typedef struct culprit {
    const program *program;
    const kernel *kernel;
    LLVMValueRef instruction;
    const struct culprit *caller;
} culprit;
/* An error at the user's line. For C++, notes tell the calls that lead there. */
__attribute__((format(printf, 2, 3))) void blame(const culprit *c, const char *format, ...);

#endif
