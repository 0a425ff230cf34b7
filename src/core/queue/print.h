#ifndef KP_PRINT_H
#define KP_PRINT_H

#include <stdint.h>
#include <stdio.h>

/* Formats kp_printf's records. A kernel may have scribbled on them, so nothing in them is trusted. */
void kp_print_records(FILE *out, const uint64_t *words, size_t count);

#endif
