/* The memory slots of a CPU backend. */
#ifndef KP_CPU_MEMORY_H
#define KP_CPU_MEMORY_H

#include "common.h"

kp_status kp_cpu_available_memory(void *device, uint64_t *out_bytes);
kp_status kp_cpu_alloc(void *device, kp_mem_kind kind, size_t bytes, void **out_p);
void kp_cpu_free(void *device, kp_mem_kind kind, void *p);
kp_status kp_cpu_copy(void *device, void *stream, void *to, const void *from, size_t bytes);
kp_status kp_cpu_copy_rows(void *device, void *stream, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t row_bytes, size_t rows);
kp_status kp_cpu_fill(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes);

#endif
