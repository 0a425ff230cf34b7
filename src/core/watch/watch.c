#include "watch.h"
#include "core/memory/memory.h"
#include "core/module/module.h"
#include "span.h"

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
static size_t bytes_in_reach(const kp_launch_command *command) {
    const kp_blob_kernel *spec = command->kernel->spec;
    void *counted[KP_MAX_ARG_BYTES / sizeof(void *)];
    size_t bytes = 0, count = 0;
    for (uint32_t i = 0; i < spec->pointer_count; i++) {
        const void *p;
        memcpy((void *)&p, command->args + spec->pointers[i].offset, sizeof p);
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

static void *log_command(kp_queue *queue, const kp_command *command) {
    (void)queue;
    const kp_launch_command *launch = (const kp_launch_command *)command;
    if (command->kind == KP_COMMAND_LAUNCH && is_news(launch->kernel, &launch->dispatch))
        log_division(launch->kernel, &launch->dispatch);
    return NULL;
}

static kp_span *time_launch(kp_queue *queue, const kp_launch_command *command) {
    const kp_blob_kernel *spec = command->kernel->spec;
    kp_span *span = kp_span_create(queue, KP_SPAN_KERNEL, spec->name, spec->place, command->bytes_in_reach);
    if (span)
        span->div = command->dispatch.div;
    return span;
}

static void *time_command(kp_queue *queue, const kp_command *command) {
    switch (command->kind) {
    case KP_COMMAND_LAUNCH: return time_launch(queue, (const kp_launch_command *)command);
    case KP_COMMAND_COPY:
        return kp_span_create(queue, KP_SPAN_COPY, "copy", "",
                              kp_box_bytes(((const kp_copy_command *)command)->size));
    case KP_COMMAND_FILL:
        return kp_span_create(queue, KP_SPAN_FILL, "fill", "",
                              kp_box_bytes(((const kp_fill_command *)command)->size));
    default:
        return kp_span_create(queue, KP_SPAN_HOST,
                              command->kind == KP_COMMAND_CALLBACK ? "callback" : "host task", "", 0);
    }
}

static void *log_and_time_command(kp_queue *queue, const kp_command *command) {
    log_command(queue, command);
    return time_command(queue, command);
}

kp_status kp_install_watch(const kp_settings *settings, kp_observers *observers) {
    if (!settings->profiles && !settings->trace_path) {
        observers->command_began = settings->logs ? log_command : NULL;
        return KP_OK;
    }
    observers->command_began = settings->logs ? log_and_time_command : time_command;
    observers->bytes_in_reach = bytes_in_reach;
    observers->command_ended = kp_span_close;
    observers->queue_waited = kp_spans_collect;
    observers->queue_finished = kp_spans_forget;
    return kp_spans_start(settings);
}
