#ifndef KPORTCC_AMD_REGISTERS_H
#define KPORTCC_AMD_REGISTERS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The vector registers that an entry takes, in an HSACO that kportcc has just made. */
unsigned amd_registers(const char *code, size_t size, const char *entry);

#ifdef __cplusplus
}
#endif
#endif
