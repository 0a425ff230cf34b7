/* Launches. docs/blob.md has the calling convention. */
#include "gpu.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* The limit is the function's, for all threads. It only ever goes to the top, so they need no lock. */
static gpu_result allow_shared(const kp_dispatch *dispatch) {
    kp_gpu_entry *entry = dispatch->entry;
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
                : gpu.get_occupancy(out_count, ((kp_gpu_entry *)dispatch->entry)->function,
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
    ((kp_gpu_entry *)(dispatch)->entry)->function, (unsigned)(dispatch)->div.blocks.x,                       \
        (unsigned)(dispatch)->div.blocks.y, (unsigned)(dispatch)->div.blocks.z,                              \
        (unsigned)(dispatch)->div.threads.x, (unsigned)(dispatch)->div.threads.y,                            \
        (unsigned)(dispatch)->div.threads.z, (unsigned)kp_gpu_whole_words((dispatch)->shared_bytes), stream

static gpu_result start_with_buffer(void *stream, const kp_dispatch *dispatch, void *const *params) {
    const kp_gpu_entry *entry = dispatch->entry;
    _Alignas(64) char buffer[KP_GPU_MOST_BUFFER_BYTES];
    size_t size = entry->buffer_bytes;
    for (uint32_t i = 0; i < entry->param_count; i++)
        memcpy(buffer + entry->offsets[i], params[i], kp_gpu_param_bytes(entry->spec, i));
    void *extra[] = {(void *)1, buffer, (void *)2, &size, (void *)kp_vendor.extra_end};
    return gpu.launch(GRID(dispatch, stream), NULL, size ? extra : NULL);
}

/* Neither vendor lays parameters out as a C struct, and on CUDA their places depend on the card. */
static gpu_result start(void *stream, const kp_dispatch *dispatch) {
    const kp_gpu_entry *entry = dispatch->entry;
    const kp_entry *spec = entry->spec;
    gpu_result code = allow_shared(dispatch);
    if (code)
        return code;
    kp_vec elems = dispatch->div.elems;
    kp_gpu_tail tail = {elems.x, elems.y, elems.z, dispatch->globals, dispatch->report};
    void *params[KP_GPU_MOST_PARAMS];
    for (uint32_t i = 0; i < entry->param_count; i++)
        params[i] = i < spec->arg_count ? (char *)dispatch->args + spec->args[i].offset
                                        : (char *)&tail + (i - spec->arg_count) * sizeof(uint64_t);
    if (dispatch->cooperative)
        return gpu.launch_cooperative(GRID(dispatch, stream), params);
    return kp_vendor.extra_end ? start_with_buffer(stream, dispatch, params)
                               : gpu.launch(GRID(dispatch, stream), params, NULL);
}

static kp_status launch(void *device, void *stream, const kp_dispatch *dispatch) {
    gpu_result code;
    KP_GPU_ON(device, &code, start(stream, dispatch));
    if (!code)
        return KP_OK;
    char doing[128] = "the launch";
    uint64_t stack_bytes = ((kp_gpu_entry *)dispatch->entry)->stack_bytes;
    if (code == GPU_OUT_OF_MEMORY && stack_bytes)
        snprintf(doing, sizeof doing,
                 "the launch, which sets %" PRIu64
                 " bytes of stack aside for each thread that the card can hold,",
                 stack_bytes);
    return kp_gpu_fail(code, doing, true);
}

void kp_gpu_add_launches(kp_backend *backend) {
    backend->max_active_blocks = max_active_blocks;
    backend->launch = launch;
}
