/* Memory, from the plain allocator only: GPU-aware MPI libraries have failed on stream-ordered pools. */
#include "gpu.h"

#include <stdio.h>

static kp_status available_memory(void *device, uint64_t *out_bytes) {
    size_t available = 0, total = 0;
    gpu_result code;
    KP_GPU_ON(device, &code, gpu.get_free_memory(&available, &total));
    KP_TRY(kp_gpu_check(code, "asking for the free memory"));
    *out_bytes = available;
    return KP_OK;
}

static kp_status allocate(void *device, kp_mem_kind kind, size_t bytes, void **out_p) {
    const size_t room = kp_gpu_whole_words(bytes);
    void *p = NULL;
    gpu_result code;
    KP_GPU_ON(device, &code,
              kind == KP_MEM_DEVICE   ? gpu.alloc(&p, room)
              : kind == KP_MEM_PINNED ? gpu.alloc_host(&p, room, GPU_HOST_PORTABLE | GPU_HOST_MAPPED)
                                      : gpu.alloc_managed(&p, room, GPU_ATTACH_GLOBAL));
    if (code) {
        char doing[64];
        snprintf(doing, sizeof doing, "allocating %zu bytes", bytes);
        return kp_gpu_check(code, doing);
    }
    *out_p = p;
    return KP_OK;
}

static void release(void *device, kp_mem_kind kind, void *p) {
    kp_gpu_release(device, kind == KP_MEM_PINNED ? gpu.free_host : gpu.free, p);
}

static kp_status copy(void *device, void *stream, void *to, const void *from, size_t bytes) {
    KP_GPU_RETURN(device, "a copy", kp_vendor_copy(to, from, bytes, stream));
}

/* A driver may refuse a pitch that is large, or not of its own choosing. */
static gpu_result copy_any_rows(void *stream, char *to, size_t to_pitch, const char *from, size_t from_pitch,
                                size_t row_bytes, size_t rows) {
    gpu_result code = (to_pitch | from_pitch) > INT32_MAX
                          ? GPU_INVALID_VALUE
                          : kp_vendor_copy_rows(to, to_pitch, from, from_pitch, row_bytes, rows, stream);
    if (code != GPU_INVALID_VALUE)
        return code;
    code = 0;
    for (size_t row = 0; row < rows && !code; row++)
        code = kp_vendor_copy(to + row * to_pitch, from + row * from_pitch, row_bytes, stream);
    return code;
}

static kp_status copy_rows(void *device, void *stream, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t row_bytes, size_t rows) {
    KP_GPU_RETURN(device, "a 2-D copy",
                  copy_any_rows(stream, to, to_pitch, from, from_pitch, row_bytes, rows));
}

static kp_status fill(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes) {
    KP_GPU_RETURN(device, "a fill",
                  pattern_bytes == 1   ? gpu.fill8(p, (unsigned char)pattern, bytes, stream)
                  : pattern_bytes == 2 ? gpu.fill16(p, (unsigned short)pattern, bytes / 2, stream)
                                       : gpu.fill32(p, pattern, bytes / 4, stream));
}

void kp_gpu_add_memory(kp_backend *backend) {
    backend->available_memory = available_memory;
    backend->alloc = allocate;
    backend->free = release;
    backend->copy = copy;
    backend->copy_rows = copy_rows;
    backend->fill = fill;
}
