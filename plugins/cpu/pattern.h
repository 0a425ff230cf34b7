/* Repeats a short pattern over memory, with the widest stores that a CPU's level has. */
#ifndef KP_CPU_PATTERN_H
#define KP_CPU_PATTERN_H

#include <stddef.h>

enum { KP_LONGEST_PERIOD = 128 };

typedef struct kp_pattern {
    const void *start;
    size_t period;
    int level;
} kp_pattern;

/* The first byte is that at `offset` of the endless pattern. */
void kp_pattern_write(const kp_pattern *pattern, size_t offset, char *to, size_t bytes);

#endif
