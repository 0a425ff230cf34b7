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

/* The entries of a table by masks. */
#define FOUR(f, m) f(m), f((m) + 1), f((m) + 2), f((m) + 3)
#define SIXTEEN(f, m) FOUR(f, m), FOUR(f, (m) + 4), FOUR(f, (m) + 8), FOUR(f, (m) + 12)
#define SIXTY_FOUR(f, m) SIXTEEN(f, m), SIXTEEN(f, (m) + 16), SIXTEEN(f, (m) + 32), SIXTEEN(f, (m) + 48)
#define EACH_BYTE(f) SIXTY_FOUR(f, 0), SIXTY_FOUR(f, 64), SIXTY_FOUR(f, 128), SIXTY_FOUR(f, 192)

#endif
