#include "device.h"

kp_device *kp_device_retain(kp_device *device) {
    if (device)
        kp_ref(&device->refs);
    return device;
}

void kp_device_release(kp_device *device) {
    if (device && kp_unref(&device->refs) && kp_is_running())
        device->trim(device);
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
    KP_TRY(kp_need_driver(device));
    return device->backend.available_memory(device->native, out_bytes);
}

kp_status kp_device_wait_native(kp_device *device) {
    KP_NEED(device);
    if (!device->backend.wait_device)
        return kp_fail(KP_ERR_UNSUPPORTED, "%s cannot wait for other libraries' work", device->info.backend);
    KP_TRY(kp_need_driver(device));
    return device->backend.wait_device(device->native);
}

kp_status kp_fail_exiting(const char *backend) {
    return kp_fail(
        KP_ERR_DEVICE_LOST,
        "the process is exiting, and the driver under %s may be gone; finish the work before exit, or "
        "call atexit after kp_device_open",
        backend);
}

kp_status kp_stream_wait(kp_device *device, void *stream) {
    KP_TRY(kp_need_driver(device));
    kp_status status = device->backend.wait_stream(device->native, stream);
    /* The work may still be running, and the caller is about to free what it uses. */
    if (status && status != KP_ERR_DEVICE_LOST)
        device->backend.wait_stream(device->native, stream);
    return status;
}

kp_status kp_scratch_stream_open(kp_device *device, void **out_stream) {
    *out_stream = NULL;
    KP_TRY(kp_need_driver(device));
    return kp_has_streams(device) ? device->backend.create_stream(device->native, out_stream) : KP_OK;
}

kp_status kp_scratch_stream_close(kp_device *device, void *stream, kp_status status) {
    if (!kp_has_streams(device))
        return status;
    kp_status waited = kp_stream_wait(device, stream);
    device->backend.destroy_stream(device->native, stream);
    return status ? status : waited;
}
