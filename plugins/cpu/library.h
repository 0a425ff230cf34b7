#ifndef KP_CPU_LIBRARY_H
#define KP_CPU_LIBRARY_H

#include "common.h"

/* Loads a shared object from memory. dlclose() the handle. */
kp_status kp_library_load(const void *bytes, size_t size, void **out_handle);

/* debug_file.c: loads an image that has debug information from a file that stays. NULL if it has none, or
 * there is no place for it. */
void *kp_debug_file_load(const void *bytes, size_t size);

#endif
