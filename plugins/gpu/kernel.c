/* Modules, functions and launches. docs/blob.md has the calling convention. */
#include "gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DYNAMIC_ALIGNMENT = 256, LOG_BYTES = 1024, TAIL_PARAMS = sizeof(kp_gpu_tail) / sizeof(uint64_t) };

typedef struct gpu_entry {
    gpu_function function;
    const kp_entry *spec;
    uint64_t most_shared;
    _Atomic uint64_t allowed_shared;
} gpu_entry;

static kp_status load_image(void *device, const kp_image *image, void **out_image) {
    char log[LOG_BYTES] = "", doing[LOG_BYTES + 64];
    gpu_jit_option options[] = {kp_vendor.log_buffer, kp_vendor.log_size};
    void *values[] = {log, (void *)(uintptr_t)(sizeof log - 1)};
    gpu_module module = NULL;
    gpu_result code;
    KP_GPU_ON(device, &code,
              gpu.load_module(&module, image->bytes, kp_vendor.log_buffer ? 2 : 0, options, values));
    snprintf(doing, sizeof doing, "%s%sloading it", log, *log ? "; " : "");
    KP_TRY(kp_gpu_check(code, doing));
    *out_image = module;
    return KP_OK;
}

static void unload_image(void *device, void *image) {
    kp_gpu_release(device, gpu.unload_module, image);
}

static gpu_result find_function(const kp_gpu_device *device, void *image, gpu_entry *entry,
                                kp_kernel_attrs *attrs) {
    int threads = 0, shared = 0, local = 0;
    gpu_result code = gpu.get_function(&entry->function, image, entry->spec->symbol);
    code = code ? code : gpu.get_function_attribute(&threads, GPU_FUNCTION_THREADS, entry->function);
    code = code ? code : gpu.get_function_attribute(&shared, GPU_FUNCTION_SHARED, entry->function);
    code = code ? code : gpu.get_function_attribute(&local, GPU_FUNCTION_LOCAL, entry->function);
    code =
        code ? code : gpu.get_function_attribute(&attrs->registers, GPU_FUNCTION_REGISTERS, entry->function);
    if (threads < attrs->max_block_threads)
        attrs->max_block_threads = threads;
    attrs->static_shared_bytes = (uint64_t)shared;
    attrs->local_bytes = (uint64_t)local;
    attrs->isa_version =
        kp_vendor.is_hip ? 0 : (int32_t)strtol(device->info.target + strlen("sm_"), NULL, 10);
    uint64_t taken = ((uint64_t)shared + DYNAMIC_ALIGNMENT - 1) / DYNAMIC_ALIGNMENT * DYNAMIC_ALIGNMENT;
    entry->most_shared = device->info.max_shared_bytes > taken ? device->info.max_shared_bytes - taken : 0;
    attrs->max_dynamic_shared_bytes = entry->most_shared;
    atomic_init(&entry->allowed_shared,
                kp_vendor.default_shared_bytes > taken ? kp_vendor.default_shared_bytes - taken : 0);
    return code;
}

static kp_status load_entry(void *device, void *image, const kp_entry *spec, kp_kernel_attrs *attrs,
                            void **out_entry) {
    gpu_entry found = {.spec = spec};
    gpu_result code;
    KP_GPU_ON(device, &code, find_function(device, image, &found, attrs));
    char doing[256];
    snprintf(doing, sizeof doing, "looking up '%.200s'", spec->symbol);
    KP_TRY(kp_gpu_check(code, doing));
    gpu_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return kp_fail_memory("a kernel");
    memcpy(entry, &found, sizeof found);
    *out_entry = entry;
    return KP_OK;
}

static void unload_entry(void *device, void *entry) {
    (void)device;
    free(entry);
}

/* The limit is the function's, for all threads. It only ever goes to the top, so they need no lock. */
static gpu_result allow_shared(const kp_dispatch *dispatch) {
    gpu_entry *entry = dispatch->entry;
    if (dispatch->shared_bytes <= atomic_load(&entry->allowed_shared))
        return 0;
    gpu_result code = kp_vendor_allow_shared(entry->function, (int)entry->most_shared);
    if (!code)
        atomic_store(&entry->allowed_shared, entry->most_shared);
    return code;
}

static gpu_result blocks_per_unit(const kp_dispatch *dispatch, int *out_count) {
    kp_vec threads = dispatch->div.threads;
    gpu_result code = allow_shared(dispatch);
    return code ? code
                : gpu.get_occupancy(out_count, ((gpu_entry *)dispatch->entry)->function,
                                    (int)(threads.x * threads.y * threads.z), dispatch->shared_bytes);
}

static kp_status max_active_blocks(void *device, const kp_dispatch *dispatch, kp_idx *out_count) {
    int count = 0;
    gpu_result code;
    KP_GPU_ON(device, &code, blocks_per_unit(dispatch, &count));
    KP_TRY(kp_gpu_check(code, "asking for the occupancy"));
    *out_count = (kp_idx)count * ((kp_gpu_device *)device)->info.compute_units;
    return KP_OK;
}

#define GRID(dispatch, stream)                                                                               \
    ((gpu_entry *)(dispatch)->entry)->function, (unsigned)(dispatch)->div.blocks.x,                          \
        (unsigned)(dispatch)->div.blocks.y, (unsigned)(dispatch)->div.blocks.z,                              \
        (unsigned)(dispatch)->div.threads.x, (unsigned)(dispatch)->div.threads.y,                            \
        (unsigned)(dispatch)->div.threads.z, (unsigned)(dispatch)->shared_bytes, stream

/* This launch takes a pointer to each parameter, and no buffer. */
static gpu_result start_cooperative(void *stream, const kp_dispatch *dispatch, char *buffer, size_t tail_at) {
    const kp_entry *spec = ((gpu_entry *)dispatch->entry)->spec;
    void *params[KP_MAX_ARG_BYTES + TAIL_PARAMS];
    for (uint32_t i = 0; i < spec->arg_count; i++)
        params[i] = buffer + spec->args[i].offset;
    for (size_t i = 0; i < TAIL_PARAMS; i++)
        params[spec->arg_count + i] = buffer + tail_at + i * sizeof(uint64_t);
    return gpu.launch_cooperative(GRID(dispatch, stream), params);
}

static gpu_result start(void *stream, const kp_dispatch *dispatch) {
    const kp_entry *spec = ((gpu_entry *)dispatch->entry)->spec;
    gpu_result code = allow_shared(dispatch);
    if (code)
        return code;
    _Alignas(64) char buffer[KP_MAX_ARG_BYTES + sizeof(kp_gpu_tail)];
    kp_vec elems = dispatch->div.elems;
    kp_gpu_tail tail = {elems.x, elems.y, elems.z, dispatch->globals, dispatch->report};
    size_t tail_at = (spec->arg_bytes + 7) & ~7U,
           size = spec->kind == KP_ENTRY_PLAIN ? spec->arg_bytes : tail_at + sizeof tail;
    memcpy(buffer, dispatch->args, spec->arg_bytes);
    memcpy(buffer + tail_at, &tail, sizeof tail);
    if (dispatch->cooperative)
        return start_cooperative(stream, dispatch, buffer, tail_at);
    /* Before ROCm 6, a buffer is the one way that HIP documents. */
    void *extra[] = {(void *)1, buffer, (void *)2, &size, (void *)kp_vendor.extra_end};
    return gpu.launch(GRID(dispatch, stream), NULL, size ? extra : NULL);
}

static kp_status launch(void *device, void *stream, const kp_dispatch *dispatch) {
    gpu_result code;
    KP_GPU_ON(device, &code, start(stream, dispatch));
    return code ? kp_gpu_fail(code, "the launch", true) : KP_OK;
}

void kp_gpu_add_kernels(kp_backend *backend) {
    backend->rank_image = kp_vendor_rank_image;
    backend->load_image = load_image;
    backend->unload_image = unload_image;
    backend->load_entry = load_entry;
    backend->unload_entry = unload_entry;
    backend->max_active_blocks = max_active_blocks;
    backend->launch = launch;
}
