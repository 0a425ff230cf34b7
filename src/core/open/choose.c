/* Listing and choosing devices. */
#include "core/base/guest.h"
#include "core/base/settings.h"
#include "core/check/checks.h"
#include "open.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kp_status get_named_plugin(const char *backend, kp_plugin **out_plugin) {
    kp_selector selector;
    KP_TRY(kp_selector_parse(backend, &selector));
    if (selector.count != 1 || selector.choices[0].index != KP_INDEX_ANY ||
        !strcmp(selector.choices[0].backend, "auto"))
        return kp_fail(KP_ERR_INVALID, "'%s' is not the name of one backend, such as 'pthreads'", backend);
    return kp_plugin_get(selector.choices[0].backend, out_plugin);
}

static kp_status describe(kp_plugin *plugin, int index, kp_device_info *out_info) {
    int count = 0;
    KP_TRY(kp_plugin_count_devices(plugin, &count));
    if (index < 0 || index >= count)
        return kp_fail(KP_ERR_UNAVAILABLE,
                       "there is no device %d: %s has %d, numbered from 0 (`kport devices` lists them)",
                       index, plugin->name, count);
    kp_device_info info = {.index = index};
    snprintf(info.backend, sizeof info.backend, "%s", plugin->name);
    KP_TRY(plugin->backend.describe_device(index, &info));
    kp_settings settings;
    KP_TRY(kp_settings_read(&settings));
    if (settings.checks && !plugin->backend.create_stream)
        kp_limit_as_gpu(&info);
    *out_info = info;
    return KP_OK;
}

/* Without one every library fails to load, which looks like a machine with no driver. */
static kp_status blame_descriptors(kp_status status) {
    int probe = open("/", O_PATH | O_CLOEXEC);
    if (probe >= 0)
        close(probe);
    else if (errno == EMFILE || errno == ENFILE)
        return kp_fail(KP_ERR_IO, "no file descriptor is free (%s); close some, or raise `ulimit -n`",
                       strerror(errno));
    return status;
}

kp_status kp_device_count(const char *backend, int *out_count) {
    KP_NEED(backend);
    KP_NEED(out_count);
    kp_plugin *plugin = NULL;
    kp_visit visit;
    kp_visit_begin(&visit);
    kp_status status = get_named_plugin(backend, &plugin);
    if (!status)
        status = kp_plugin_count_devices(plugin, out_count);
    kp_visit_end(&visit);
    return status ? blame_descriptors(status) : KP_OK;
}

kp_status kp_device_describe(const char *backend, int index, kp_device_info *out_info) {
    KP_NEED(backend);
    KP_NEED(out_info);
    kp_plugin *plugin = NULL;
    kp_visit visit;
    kp_visit_begin(&visit);
    kp_status status = get_named_plugin(backend, &plugin);
    if (!status)
        status = describe(plugin, index, out_info);
    kp_visit_end(&visit);
    return status ? blame_descriptors(status) : KP_OK;
}

/* A mistake or a shortage on the host is no reason to settle for the next best device. */
static bool ends_search(kp_status status) {
    return status == KP_ERR_INVALID || status == KP_ERR_NOMEM || status == KP_ERR_IO ||
           status == KP_ERR_FORKED;
}

typedef struct search {
    kp_plugin *plugin;
    bool gpu_only;
    int count, usable;
    char reasons[KP_MESSAGE_BYTES]; /* against the others */
} search;

/* Counts the usable devices, and stops at number `wanted` among them. */
static kp_status scan(search *s, int wanted, kp_device_info *info) {
    s->usable = 0;
    *s->reasons = '\0';
    for (int i = 0; i < s->count && s->usable != wanted + 1; i++) {
        const char *separator = *s->reasons ? "; " : "";
        kp_status status = describe(s->plugin, i, info);
        if (ends_search(status))
            return status;
        if (status)
            kp_append(s->reasons, sizeof s->reasons, "%s%s", separator, kp_last_error());
        else if (s->gpu_only && !info->is_gpu)
            kp_append(s->reasons, sizeof s->reasons, "%s%s is not a GPU", separator, info->name);
        else
            s->usable++;
    }
    return KP_OK;
}

static kp_status pick(kp_plugin *plugin, int index, bool gpu_only, kp_device_info *info) {
    if (index >= 0 && !gpu_only)
        return describe(plugin, index, info);
    search s = {plugin, .gpu_only = gpu_only};
    int wanted = index < 0 ? 0 : index;
    KP_TRY(kp_plugin_count_devices(plugin, &s.count));
    if (index == KP_INDEX_LOCAL) {
        KP_TRY(kp_local_rank(&wanted));
        KP_TRY(scan(&s, s.count, info));
        wanted = s.usable ? wanted % s.usable : 0;
    }
    KP_TRY(scan(&s, wanted, info));
    return s.usable > wanted
               ? KP_OK
               : kp_fail(KP_ERR_UNAVAILABLE, "%s", *s.reasons ? s.reasons : "there is no such device");
}

static kp_status open_choice(const char *backend, int index, bool gpu_only, kp_device **out_device) {
    kp_plugin *plugin = NULL;
    kp_device_info info;
    KP_TRY(kp_plugin_get(backend, &plugin));
    KP_TRY(pick(plugin, index, gpu_only, &info));
    return kp_open_described(plugin, &info, out_device);
}

static kp_status open_first(const kp_selector *selector, char reasons[KP_MESSAGE_BYTES],
                            kp_device **out_device) {
    static const char *const best_first[] = {"cuda", "hip", "opencl", "pthreads"};
    for (int i = 0; i < selector->count; i++) {
        const kp_choice *choice = &selector->choices[i];
        bool automatic = !strcmp(choice->backend, "auto");
        for (size_t j = 0; j < (automatic ? KP_COUNT(best_first) : 1); j++) {
            const char *backend = automatic ? best_first[j] : choice->backend;
            bool gpu_only = automatic && !strcmp(backend, "opencl");
            kp_status status = open_choice(backend, choice->index, gpu_only, out_device);
            if (status == KP_OK)
                return KP_OK;
            status = blame_descriptors(status);
            kp_log("passed over %s: %s", backend, kp_last_error());
            kp_append(reasons, KP_MESSAGE_BYTES, "\n  %s: %s", backend, kp_last_error());
            if (ends_search(status))
                return status;
        }
    }
    return KP_ERR_UNAVAILABLE;
}

kp_status kp_device_open(const char *selector, kp_device **out_device) {
    KP_NEED(out_device);
    const char *const sources[] = {selector, getenv("KPORT_BACKEND"), "auto"};
    kp_selector parsed = {0};
    size_t source = 0;
    for (;; source++) {
        if (sources[source] && kp_selector_parse(sources[source], &parsed))
            return kp_fail(KP_ERR_INVALID, "%s%s", source ? "KPORT_BACKEND: " : "", kp_last_error());
        if (parsed.count || source == KP_COUNT(sources) - 1)
            break;
    }
    kp_log("choosing a device for '%s', which is %s", sources[source],
           source == 0   ? "the program's selector"
           : source == 1 ? "KPORT_BACKEND"
                         : "the default");
    kp_error before;
    kp_error_save(&before);
    char reasons[KP_MESSAGE_BYTES] = "";
    kp_visit visit;
    kp_visit_begin(&visit);
    kp_status status = open_first(&parsed, reasons, out_device);
    kp_visit_end(&visit);
    if (status == KP_ERR_UNAVAILABLE)
        return kp_fail(status, "no device for %s'%s':%s", source == 1 ? "KPORT_BACKEND=" : "",
                       sources[source], reasons);
    KP_TRY(status);
    kp_error_restore(&before);
    return KP_OK;
}
