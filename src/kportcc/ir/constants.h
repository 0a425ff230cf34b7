/* The bytes of an initialiser. */
#ifndef KPORTCC_CONSTANTS_H
#define KPORTCC_CONSTANTS_H

#include "ir.h"

/* The 8 bytes at `at` are to hold the address that lies `offset` into a variable. */
typedef struct held_address {
    uint64_t at, offset;
    LLVMValueRef global;
} held_address;

typedef struct constant_bytes {
    unsigned char *bytes; /* zero where an address belongs */
    LIST(held_address) addresses;
    bool is_unknown; /* some part is neither a number nor an address */
} constant_bytes;

constant_bytes initial_bytes(LLVMValueRef global);

#endif
