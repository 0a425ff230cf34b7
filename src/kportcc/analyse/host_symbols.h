/* What a source names, and no device has. */
#ifndef KPORTCC_HOST_SYMBOLS_H
#define KPORTCC_HOST_SYMBOLS_H

#include "kportcc/ir/symbols.h"

/* Whether neither a source, kport nor the math library defines it. */
bool is_missing(LLVMValueRef global);
/* An error if the variable's initialiser leads to anything but tables and device variables. */
void refuse_host_addresses(const program *p, LLVMValueRef global, place where);

#endif
