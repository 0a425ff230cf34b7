#include "launches.h"
#include "core/memory/memory.h"

#include <string.h>

/* A loop of launches says it once. */
static bool is_news(const kp_kernel *kernel, const kp_dispatch *dispatch) {
    static _Atomic uint64_t said[1024];
    uint64_t hash = (uintptr_t)kernel ^ dispatch->shared_bytes << 48;
    for (size_t i = 0; i < sizeof dispatch->div; i++)
        hash = (hash ^ ((const unsigned char *)&dispatch->div)[i]) * 0x100000001b3U;
    for (const char *c = kernel->spec->name; *c; c++)
        hash = (hash ^ (unsigned char)*c) * 0x100000001b3U;
    return atomic_exchange(&said[(hash >> 32) % KP_COUNT(said)], hash) != hash;
}

static void log_division(const kp_kernel *kernel, const kp_dispatch *dispatch) {
    char division[256];
    kp_workdiv_format(dispatch->div, division, sizeof division);
    kp_log("kernel '%s' runs on %s:%d as %s, with %zu bytes of dynamic shared memory, by its %s entry",
           kernel->spec->name, kernel->device->info.backend, kernel->device->info.index, division,
           dispatch->shared_bytes, dispatch->entry == kernel->simple.native ? "simple" : "general");
}

/* The size of the allocations that the arguments point into, each counted once. */
static size_t bytes_in_reach(const kp_blob_kernel *spec, const unsigned char *args) {
    void *counted[KP_MAX_ARG_BYTES / sizeof(void *)];
    size_t bytes = 0, count = 0;
    for (uint32_t i = 0; i < spec->pointer_count; i++) {
        const void *p;
        memcpy((void *)&p, args + spec->pointers[i].offset, sizeof p);
        kp_pointer_info info;
        bool is_new = kp_registry_find(p, 1, &info);
        for (size_t j = 0; is_new && j < count; j++)
            is_new = counted[j] != info.base;
        if (is_new) {
            counted[count++] = info.base;
            bytes += info.bytes;
        }
    }
    return bytes;
}

kp_span *kp_watch_launch(kp_queue *queue, const kp_kernel *kernel, const kp_dispatch *dispatch,
                         const unsigned char *args) {
    if (queue->device->is_logged && is_news(kernel, dispatch))
        log_division(kernel, dispatch);
    if (!queue->device->is_timed)
        return NULL;
    const kp_blob_kernel *spec = kernel->spec;
    kp_span *span =
        kp_span_create(queue, KP_SPAN_KERNEL, spec->name, spec->place, bytes_in_reach(spec, args));
    if (span)
        span->div = dispatch->div;
    return span;
}
