/* Listing, choosing and opening devices. */
#include "core/check/check.h"
#include "core/check/policy.h"
#include "core/watch/span.h"
#include "loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kp_device *open_devices;

static kp_status get_named_plugin(const char *backend, const kp_plugin **out_plugin) {
    kp_selector selector;
    KP_TRY(kp_selector_parse(backend, &selector));
    if (selector.count != 1 || selector.choices[0].index != KP_INDEX_ANY ||
        !strcmp(selector.choices[0].backend, "auto"))
        return kp_fail(KP_ERR_INVALID, "'%s' is not the name of one backend, such as 'pthreads'", backend);
    return kp_plugin_get(selector.choices[0].backend, out_plugin);
}

static kp_status describe(const kp_plugin *plugin, int index, kp_device_info *out_info) {
    int count = 0;
    KP_TRY(plugin->backend.count_devices(&count));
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

kp_status kp_device_count(const char *backend, int *out_count) {
    KP_NEED(backend);
    KP_NEED(out_count);
    const kp_plugin *plugin = NULL;
    KP_TRY(get_named_plugin(backend, &plugin));
    return plugin->backend.count_devices(out_count);
}

kp_status kp_device_describe(const char *backend, int index, kp_device_info *out_info) {
    KP_NEED(backend);
    KP_NEED(out_info);
    const kp_plugin *plugin = NULL;
    KP_TRY(get_named_plugin(backend, &plugin));
    return describe(plugin, index, out_info);
}

static void apply_settings(kp_device *device, const kp_settings *settings) {
    const kp_device_info *info = &device->info;
    device->is_checked = settings->checks && !kp_has_streams(device);
    device->is_logged = settings->logs;
    device->prefers_general = settings->prefers_general && kp_has_streams(device);
    device->is_timed = settings->profiles || settings->trace_path;
    kp_log("opened %s:%d, %s, with %d compute units; its best target is %s", info->backend, info->index,
           info->name, info->compute_units, info->target);
    if (settings->checks && !device->is_checked)
        kp_say("KPORT_CHECK: nothing is checked on %s; set KPORT_BACKEND to pthreads or omp", info->backend);
}

static kp_status open_once(const kp_plugin *plugin, const kp_device_info *info, kp_device **out_device) {
    for (kp_device *device = open_devices; device; device = device->next)
        if (device->info.index == info->index && !strcmp(device->info.backend, info->backend)) {
            *out_device = kp_device_retain(device);
            return KP_OK;
        }
    kp_settings settings;
    KP_TRY(kp_settings_read(&settings));
    KP_TRY(kp_spans_start(&settings));
    if (settings.checks)
        KP_TRY(kp_policy_set(&settings));
    kp_device *device = calloc(1, sizeof *device);
    if (!device)
        return kp_fail_memory("a device");
    kp_status status = kp_watch_process();
    if (!status)
        status = plugin->backend.open_device(info->index, &device->native);
    if (status) {
        free(device);
        return status;
    }
    atomic_init(&device->refs, 1);
    pthread_mutex_init(&device->lock, NULL);
    device->backend = plugin->backend;
    device->info = *info;
    device->prefers_elements =
        plugin->backend.prefers_elements && plugin->backend.prefers_elements(device->native);
    apply_settings(device, &settings);
    device->next = open_devices;
    *out_device = open_devices = device;
    return KP_OK;
}

/* Counts the usable devices, and stops at number `wanted` among them. Leaves the reasons for the others. */
static int scan(const kp_plugin *plugin, int count, bool gpu_only, int wanted, kp_device_info *info,
                char reasons[KP_MESSAGE_BYTES]) {
    int usable = 0;
    *reasons = '\0';
    for (int i = 0; i < count && usable != wanted + 1; i++) {
        const char *separator = *reasons ? "; " : "";
        if (describe(plugin, i, info))
            kp_append(reasons, KP_MESSAGE_BYTES, "%s%s", separator, kp_last_error());
        else if (gpu_only && !info->is_gpu)
            kp_append(reasons, KP_MESSAGE_BYTES, "%s%s is not a GPU", separator, info->name);
        else
            usable++;
    }
    return usable;
}

static kp_status pick(const kp_plugin *plugin, int index, bool gpu_only, kp_device_info *info) {
    if (index >= 0 && !gpu_only)
        return describe(plugin, index, info);
    int count = 0, wanted = index < 0 ? 0 : index;
    char reasons[KP_MESSAGE_BYTES];
    KP_TRY(plugin->backend.count_devices(&count));
    if (index == KP_INDEX_LOCAL) {
        KP_TRY(kp_local_rank(&wanted));
        int usable = scan(plugin, count, gpu_only, count, info, reasons);
        wanted = usable ? wanted % usable : 0;
    }
    if (scan(plugin, count, gpu_only, wanted, info, reasons) <= wanted)
        return kp_fail(KP_ERR_UNAVAILABLE, "%s", *reasons ? reasons : "there is no such device");
    return KP_OK;
}

static kp_status open_choice(const char *backend, int index, bool gpu_only, kp_device **out_device) {
    const kp_plugin *plugin = NULL;
    kp_device_info info;
    KP_TRY(kp_plugin_get(backend, &plugin));
    KP_TRY(pick(plugin, index, gpu_only, &info));
    pthread_mutex_lock(&lock);
    kp_status status = open_once(plugin, &info, out_device);
    pthread_mutex_unlock(&lock);
    return status;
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
            kp_log("passed over %s: %s", backend, kp_last_error());
            kp_append(reasons, KP_MESSAGE_BYTES, "\n  %s: %s", backend, kp_last_error());
            /* A mistake or a shortage on the host is no reason to settle for the next best. */
            if (status == KP_ERR_INVALID || status == KP_ERR_NOMEM || status == KP_ERR_IO)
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
    kp_status status = open_first(&parsed, reasons, out_device);
    if (status)
        return kp_fail(status, "no device for %s'%s':%s", source == 1 ? "KPORT_BACKEND=" : "",
                       sources[source], reasons);
    kp_error_restore(&before);
    return KP_OK;
}

kp_device *kp_device_retain(kp_device *device) {
    if (device)
        kp_ref(&device->refs);
    return device;
}

void kp_device_release(kp_device *device) {
    if (device && kp_unref(&device->refs) && kp_is_running())
        kp_device_trim(device);
}

const char *kp_device_backend(const kp_device *device) {
    return KP_HAS(device) ? device->info.backend : NULL;
}

kp_status kp_device_get_info(const kp_device *device, kp_device_info *out_info) {
    KP_NEED(device);
    KP_NEED(out_info);
    *out_info = device->info;
    return KP_OK;
}

bool kp_device_supports(const kp_device *device, kp_feature feature) {
    return KP_HAS(device) && feature && (device->info.features & feature) == feature;
}

kp_status kp_device_available_memory(kp_device *device, uint64_t *out_bytes) {
    KP_NEED(device);
    KP_NEED(out_bytes);
    if (!device->backend.available_memory)
        return kp_fail(KP_ERR_UNSUPPORTED, "%s does not tell how much memory is free", device->info.backend);
    return device->backend.available_memory(device->native, out_bytes);
}

kp_status kp_stream_wait(kp_device *device, void *stream) {
    kp_status status = device->backend.wait_stream(device->native, stream);
    /* The work may still be running, and the caller is about to free what it uses. */
    if (status && status != KP_ERR_DEVICE_LOST)
        device->backend.wait_stream(device->native, stream);
    return status;
}

kp_status kp_scratch_stream_open(kp_device *device, void **out_stream) {
    *out_stream = NULL;
    return kp_has_streams(device) ? device->backend.create_stream(device->native, out_stream) : KP_OK;
}

kp_status kp_scratch_stream_close(kp_device *device, void *stream, kp_status status) {
    if (!kp_has_streams(device))
        return status;
    kp_status waited = kp_stream_wait(device, stream);
    device->backend.destroy_stream(device->native, stream);
    return status ? status : waited;
}
