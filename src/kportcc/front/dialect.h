/* What CUDA has that neither a macro nor a header can give, or refuse. */
#ifndef KPORTCC_DIALECT_H
#define KPORTCC_DIALECT_H

#include "edits.h"

void respell_tokens(const draft *d);
/* If clang's error comes from something that kport lacks, words that name it. Else NULL. */
const char *refusal_for(const char *error, const draft *d, const token *at);

#endif
