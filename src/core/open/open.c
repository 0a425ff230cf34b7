#include "open.h"
#include "core/check/checks.h"
#include "core/watch/watch.h"

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kp_device *open_devices;

static kp_status set_up(kp_device *device) {
    const kp_device_info *info = &device->info;
    kp_settings settings;
    KP_TRY(kp_settings_read(&settings));
    device->prefers_general = settings.prefers_general && kp_has_streams(device);
    KP_TRY(kp_install_watch(&settings, &device->observers));
    if (settings.checks)
        KP_TRY(kp_install_checks(&settings, device));
    KP_TRY(kp_watch_process());
    KP_TRY(device->backend.open_device(info->index, &device->native));
    device->prefers_elements =
        device->backend.prefers_elements && device->backend.prefers_elements(device->native);
    kp_log("opened %s:%d, %s, with %d compute units; its best target is %s", info->backend, info->index,
           info->name, info->compute_units, info->target);
    return KP_OK;
}

static kp_status open_once(const kp_plugin *plugin, const kp_device_info *info, kp_device **out_device) {
    for (kp_device *device = open_devices; device; device = device->next)
        if (device->info.index == info->index && !strcmp(device->info.backend, info->backend)) {
            *out_device = kp_device_retain(device);
            return KP_OK;
        }
    kp_device *device = calloc(1, sizeof *device);
    if (!device)
        return kp_fail_memory("a device");
    device->backend = plugin->backend;
    device->info = *info;
    device->trim = kp_device_trim;
    kp_status status = set_up(device);
    if (status) {
        free(device);
        return status;
    }
    atomic_init(&device->refs, 1);
    pthread_mutex_init(&device->lock, NULL);
    device->next = open_devices;
    *out_device = open_devices = device;
    return KP_OK;
}

kp_status kp_open_described(const kp_plugin *plugin, const kp_device_info *info, kp_device **out_device) {
    pthread_mutex_lock(&lock);
    kp_status status = open_once(plugin, info, out_device);
    pthread_mutex_unlock(&lock);
    return status;
}
