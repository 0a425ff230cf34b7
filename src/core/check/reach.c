#include "checks.h"
#include "ledger.h"
#include "policy.h"

#include <stdio.h>
#include <string.h>

typedef struct kp_launch_check {
    kp_check services;
    const kp_kernel *kernel;
    const unsigned char *args;
    uint64_t frees;
} kp_launch_check;

static const kp_launch_check *whole(const kp_check *services) {
    return (const kp_launch_check *)services;
}

static const char *pointer_argument(const kp_launch_check *check, uint32_t index) {
    const char *p;
    memcpy((void *)&p, check->args + check->kernel->spec->pointers[index].offset, sizeof p);
    return p;
}

static bool is_within(const void *p, const void *start, size_t bytes) {
    return (uintptr_t)p - (uintptr_t)start <= bytes;
}

/* Memory of a device that is not checked is known only while it lives, and has no number. */
static bool find_entry(const kp_launch_check *check, const void *p, kp_ledger_entry *out) {
    *out = (kp_ledger_entry){.number = 0};
    return kp_ledger_find(p, check->frees, out) || kp_registry_find(p, 1, &out->info);
}

static bool is_foreign(const kp_launch_check *check, const kp_pointer_info *info) {
    return info->kind == KP_MEM_DEVICE && info->device != check->kernel->device;
}

static kp_reach find(const kp_check *services, const void *p, const void **out_start, size_t *out_bytes) {
    const kp_module *module = whole(services)->kernel->module;
    kp_ledger_entry entry = {
        .info = {.device = module->device, .base = module->globals, .bytes = module->globals_bytes}};
    if (!(module->globals && is_within(p, module->globals, module->globals_bytes)) &&
        !find_entry(whole(services), p, &entry))
        return KP_REACH_UNKNOWN;
    *out_start = entry.info.base;
    *out_bytes = entry.info.bytes;
    return entry.is_freed || is_foreign(whole(services), &entry.info) ? KP_REACH_FORBIDDEN : KP_REACH_ALLOWED;
}

/* Names the first argument that points into this range. */
static void append_argument(const kp_launch_check *check, const void *start, size_t bytes, char *text,
                            size_t size) {
    const kp_blob_kernel *spec = check->kernel->spec;
    for (uint32_t i = 0; i < spec->pointer_count; i++)
        if (is_within(pointer_argument(check, i), start, bytes)) {
            kp_append(text, size, ", argument '%s'", spec->pointers[i].name);
            return;
        }
}

static void describe(const kp_check *services, const void *p, char *text, size_t size) {
    enum { NULL_PAGE_BYTES = 4096 };
    static const char *const kinds[] = {"device", "pinned", "managed"};
    const kp_launch_check *check = whole(services);
    const kp_module *module = check->kernel->module;
    kp_ledger_entry entry;
    if (module->globals && is_within(p, module->globals, module->globals_bytes)) {
        snprintf(text, size, "the module's variables (%zu bytes)", module->globals_bytes);
    } else if ((uintptr_t)p < NULL_PAGE_BYTES) {
        snprintf(text, size, "address %zu, through a NULL pointer", (size_t)(uintptr_t)p);
    } else if (!find_entry(check, p, &entry)) {
        snprintf(text, size, "host memory (at %p", p);
        append_argument(check, p, 0, text, size);
        kp_append(text, size,
                  "), which is in no kport allocation, so a GPU cannot reach it; use kp_alloc and kp_copy");
    } else {
        const kp_pointer_info *info = &entry.info;
        snprintf(text, size, entry.number ? "allocation %" PRIu64 : "an allocation", entry.number);
        kp_append(text, size, " (%zu bytes of %s memory at %p", info->bytes, kinds[info->kind], info->base);
        append_argument(check, info->base, info->bytes, text, size);
        kp_append(text, size, ")%s",
                  entry.is_freed ? ", which was freed before this launch: a use after free" : "");
        if (is_foreign(check, info))
            kp_append(text, size, ", which belongs to %s:%d", info->device->info.backend,
                      info->device->info.index);
    }
}

static bool stops(const kp_check *services, kp_finding_kind kind, const char *place, const char *text) {
    return kp_policy_stops(whole(services)->kernel->spec->name, kind, place, text);
}

static kp_status check_arguments(const kp_launch_check *check) {
    const kp_blob_kernel *spec = check->kernel->spec;
    for (uint32_t i = 0; i < spec->pointer_count; i++) {
        const void *p = pointer_argument(check, i), *start;
        size_t bytes;
        if (p && find(&check->services, p, &start, &bytes) != KP_REACH_ALLOWED) {
            char name[KP_MESSAGE_BYTES / 2];
            describe(&check->services, p, name, sizeof name);
            return kp_fail(KP_ERR_KERNEL, "%s%sthe launch passes %s", spec->place, *spec->place ? ": " : "",
                           name);
        }
    }
    return KP_OK;
}

kp_status kp_start_checked_launch(kp_queue *queue, const kp_launch_command *command) {
    static atomic_bool has_advised;
    const kp_kernel *kernel = command->kernel;
    kp_launch_check check = {
        {sizeof(kp_check), find, describe, stops}, kernel, command->args, command->stamp};
    /* A checked image tells which pointers are followed, and where. */
    if (!kernel->is_instrumented && !atomic_exchange(&has_advised, true))
        kp_say("KPORT_CHECK: kernel '%s' has no checked image, so only arguments and limits are checked; "
               "compile it with `kportcc --check` for bounds, races and lines",
               kernel->spec->name);
    if (!kernel->is_instrumented)
        KP_TRY(check_arguments(&check));
    return kp_start_launch(queue, command, &check.services);
}
