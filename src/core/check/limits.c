#include "checks.h"

#include <string.h>

enum {
    MOST_SHARED_BYTES = 64 << 10,        /* AMD's, and sm_75's */
    MOST_STATIC_SHARED_BYTES = 48 << 10, /* CUDA's */
    MOST_STACK_BYTES = 128 << 10         /* AMD's, with warps of 64 */
};

void kp_limit_as_gpu(kp_device_info *info) {
    static const char note[] = ", checked as a GPU";
    info->name[sizeof info->name - sizeof note] = '\0';
    kp_append(info->name, sizeof info->name, "%s", note);
    info->max_blocks = KP_VEC(INT32_MAX, 65535, 65535);
    info->max_threads.z = kp_least(info->max_threads.z, 64);
    info->max_grid_threads = KP_VEC(UINT32_MAX, UINT32_MAX, UINT32_MAX);
    if (info->max_shared_bytes > MOST_SHARED_BYTES)
        info->max_shared_bytes = MOST_SHARED_BYTES;
    if (info->warp_sizes & 32) {
        info->warp_sizes &= 32 | 64;
        info->warp_size = 32;
    }
}

kp_status kp_check_as_gpu(const kp_kernel *kernel) {
    const kp_kernel_attrs *attrs = &kernel->attrs;
    if (attrs->static_shared_bytes > MOST_STATIC_SHARED_BYTES)
        return kp_fail(
            KP_ERR_LIMIT,
            "kernel '%s': %" PRIu64
            " bytes of static shared memory, and CUDA's limit is %d; dynamic shared memory goes further",
            kernel->spec->name, attrs->static_shared_bytes, MOST_STATIC_SHARED_BYTES);
    /* A host image's general entry may hold the variables of a whole block. */
    uint64_t stack_bytes = kernel->simple.native ? kernel->simple.entry.stack_bytes : attrs->local_bytes;
    if (stack_bytes > MOST_STACK_BYTES)
        return kp_fail(
            KP_ERR_LIMIT,
            "kernel '%s': %" PRIu64
            " bytes of stack for each thread, and HIP's limit is %d; put large arrays in device memory",
            kernel->spec->name, stack_bytes, MOST_STACK_BYTES);
    return KP_OK;
}

kp_status kp_note_refusal(kp_queue *queue, const kp_kernel *kernel, kp_status status) {
    if (status != KP_ERR_LIMIT)
        return status;
    const char *place = kernel->spec->place;
    return kp_queue_note(
        queue, kp_fail(status, "%s%s%s. Under KPORT_CHECK the limits are those that CUDA and HIP share",
                       place, *place ? ": " : "", kp_last_error()));
}
