/* SVM or USM. Runtimes refuse an alignment of 256, so each allocation is a little larger, and is rounded up.
 */
#include "opencl.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

typedef struct block {
    char *aligned;
    size_t slot; /* in the device's `starts` */
} block;

static char *aligned(void *start) {
    return (char *)start + -(uintptr_t)start % KP_ALLOC_ALIGNMENT;
}

static int compare(const void *left, const void *right) {
    const block *a = left, *b = right;
    return (a->aligned > b->aligned) - (a->aligned < b->aligned);
}

static block *find(kp_cl_device *device, void *p) {
    return *(block **)tfind(&(block){.aligned = p}, &device->blocks_by_address, compare);
}

static bool remember(kp_cl_device *device, void *start) {
    if (device->block_count == device->block_capacity) {
        void **grown =
            (void **)reallocarray((void *)device->starts, 2 * device->block_capacity + 16, sizeof *grown);
        if (!grown)
            return false;
        device->starts = grown;
        device->block_capacity = 2 * device->block_capacity + 16;
    }
    block *added = malloc(sizeof *added);
    if (added)
        *added = (block){aligned(start), device->block_count};
    if (!added || !tsearch(added, &device->blocks_by_address, compare)) {
        free(added);
        return false;
    }
    device->starts[device->block_count++] = start;
    device->memory_changes++;
    return true;
}

static void *forget(kp_cl_device *device, void *p) {
    block *gone = find(device, p);
    void *start = device->starts[gone->slot], *last = device->starts[--device->block_count];
    device->starts[gone->slot] = last;
    find(device, aligned(last))->slot = gone->slot;
    tdelete(gone, &device->blocks_by_address, compare);
    free(gone);
    device->memory_changes++;
    return start;
}

static void *ask_runtime(kp_cl_device *device, kp_mem_kind kind, size_t bytes) {
    if (device->has_usm && kind == KP_MEM_PINNED)
        return device->usm.clHostMemAllocINTEL(device->context, NULL, bytes, 0, NULL);
    if (device->has_usm)
        return (kind == KP_MEM_DEVICE
                    ? device->usm.clDeviceMemAllocINTEL
                    : device->usm.clSharedMemAllocINTEL)(device->context, device->id, NULL, bytes, 0, NULL);
    cl_ulong for_host =
        CL_MEM_SVM_FINE_GRAIN_BUFFER | (device->svm & CL_DEVICE_SVM_ATOMICS ? CL_MEM_SVM_ATOMICS : 0);
    return cl.clSVMAlloc(device->context, CL_MEM_READ_WRITE | (kind == KP_MEM_DEVICE ? 0 : for_host), bytes,
                         0);
}

static void give_back(kp_cl_device *device, void *start) {
    if (device->has_usm)
        device->usm.clMemFreeINTEL(device->context, start);
    else
        cl.clSVMFree(device->context, start);
}

static kp_status allocate(void *native, kp_mem_kind kind, size_t bytes, void **out_p) {
    kp_cl_device *device = native;
    if (kind != KP_MEM_DEVICE && !device->has_usm && !(device->svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER))
        return kp_fail(KP_ERR_UNSUPPORTED, "pinned memory needs fine-grained SVM or USM, and the device has "
                                           "neither; use KP_MEM_DEVICE and kp_copy");
    size_t padded = bytes + KP_ALLOC_ALIGNMENT;
    void *start = padded <= device->most_alloc_bytes ? ask_runtime(device, kind, padded) : NULL;
    if (!start)
        return kp_fail(KP_ERR_NOMEM,
                       "the OpenCL runtime cannot give %zu bytes; its limit for one allocation is %" PRIu64,
                       bytes, device->most_alloc_bytes - KP_ALLOC_ALIGNMENT);
    pthread_rwlock_wrlock(&device->memory_lock);
    bool is_known = remember(device, start);
    pthread_rwlock_unlock(&device->memory_lock);
    if (!is_known) {
        give_back(device, start);
        return kp_fail_memory("the record of an allocation");
    }
    *out_p = aligned(start);
    return KP_OK;
}

static void release(void *native, kp_mem_kind kind, void *p) {
    (void)kind;
    kp_cl_device *device = native;
    pthread_rwlock_wrlock(&device->memory_lock);
    void *start = forget(device, p);
    pthread_rwlock_unlock(&device->memory_lock);
    give_back(device, start);
}

static kp_status copy(void *native, void *stream, void *to, const void *from, size_t bytes) {
    kp_cl_device *device = native;
    cl_event event = NULL;
    KP_TRY(kp_cl_check((device->has_usm ? device->usm.clEnqueueMemcpyINTEL : cl.clEnqueueSVMMemcpy)(
                           stream, false, to, from, bytes, 0, NULL, &event),
                       "a copy"));
    return kp_cl_start(device, stream, event);
}

static kp_status fill(void *native, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes) {
    kp_cl_device *device = native;
    cl_event event = NULL;
    KP_TRY(kp_cl_check((device->has_usm ? device->usm.clEnqueueMemFillINTEL : cl.clEnqueueSVMMemFill)(
                           stream, p, &pattern, pattern_bytes, bytes, 0, NULL, &event),
                       "a fill"));
    return kp_cl_start(device, stream, event);
}

void kp_cl_add_memory(kp_backend *backend) {
    backend->alloc = allocate;
    backend->free = release;
    backend->copy = copy;
    backend->fill = fill;
}
