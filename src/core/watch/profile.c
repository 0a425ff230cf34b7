/* KPORT_PROFILE: sums by device and name. */
#include "span.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct total {
    struct total *next;
    const kp_device *device;
    const char *name;
    kp_span_kind kind;
    uint64_t calls, bytes;
    int64_t ns;
} total;

static void *by_name;
static total *totals;

static int compare(const void *left, const void *right) {
    const total *a = left, *b = right;
    if (a->device != b->device)
        return (uintptr_t)a->device < (uintptr_t)b->device ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
}

static total *find(const kp_span *span) {
    total key = {totals, span->queue->device, span->name, .kind = span->kind},
          **node = (total **)tfind(&key, &by_name, compare);
    if (node)
        return *node;
    size_t name_bytes = strlen(span->name) + 1;
    total *added = malloc(sizeof *added + name_bytes);
    if (!added)
        return NULL;
    *added = key;
    added->name = memcpy(added + 1, span->name, name_bytes);
    if (tsearch(added, &by_name, compare))
        return totals = added;
    free(added);
    return NULL;
}

void kp_profile_add(const kp_span *span) {
    total *sum = find(span);
    if (!sum)
        return;
    sum->calls++;
    sum->bytes += span->bytes;
    sum->ns += span->end_ns - span->start_ns;
}

static total *take_longest(void) {
    total **longest = &totals;
    for (total **link = &totals; *link; link = &(*link)->next)
        longest = (*link)->ns > (*longest)->ns ? link : longest;
    total *taken = *longest;
    *longest = taken->next;
    return taken;
}

void kp_profile_print(void) {
    fprintf(stderr, "kport profile:\n%10s %12s %12s %16s  %-12s %s\n", "calls", "total ms", "mean us",
            "bytes", "device", "name");
    while (totals) {
        const total *sum = take_longest();
        char device[64];
        snprintf(device, sizeof device, "%s:%d", sum->device->info.backend, sum->device->info.index);
        bool is_kernel = sum->kind == KP_SPAN_KERNEL;
        fprintf(stderr, "%10" PRIu64 " %12.3f %12.3f %16" PRIu64 "  %-12s %s%s%s\n", sum->calls,
                (double)sum->ns * 1e-6, (double)sum->ns * 1e-3 / (double)sum->calls, sum->bytes, device,
                is_kernel ? "" : "[", sum->name, is_kernel ? "" : "]");
    }
}
