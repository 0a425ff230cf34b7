/* The kernels for CPUs work on rows of 64 bytes, in blocks of one thread. A narrower CPU takes a row in
 * pieces. */
#ifndef KP_ALGORITHMS_KERNELS_CPU_ROWS_H
#define KP_ALGORITHMS_KERNELS_CPU_ROWS_H

#include "parts.h"

#define IN_ROW(T) (ROW_BYTES / (int)sizeof(T))
#define VECTOR(T, count) T __attribute__((ext_vector_type(count)))

/* Nothing launches these kernels with more threads, so that code is left empty. */
#define ONLY_FOR_ONE_THREAD()                                                                                \
    if (!KP_SINGLE_THREAD_BLOCK)                                                                             \
    return

/* These take any alignment. */
#define READ(variable, from) __builtin_memcpy(&(variable), from, sizeof(variable))
#define WRITE(to, variable) __builtin_memcpy(to, &(variable), sizeof(variable))

#endif
