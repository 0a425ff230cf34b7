/* Streams and events. Each record gets a new event, since HIP does not define recording a pending one. */
#include "gpu.h"

static kp_status create_stream(void *device, void **out_stream) {
    KP_GPU_RETURN(device, "creating a stream", gpu.create_stream(out_stream, GPU_NON_BLOCKING));
}

static void destroy_stream(void *device, void *stream) {
    kp_gpu_release(device, gpu.destroy_stream, stream);
}

static kp_status wait_stream(void *device, void *stream) {
    KP_GPU_RETURN(device, "waiting for a stream", gpu.wait_stream(stream));
}

static kp_status wait_device(void *device) {
    KP_GPU_RETURN(device, "waiting for the device", gpu.wait_device());
}

static kp_status query(void *device, gpu_result (*call)(void *), void *handle, bool *out_done) {
    gpu_result code;
    KP_GPU_ON(device, &code, call(handle));
    *out_done = code == 0;
    return code == GPU_NOT_READY ? KP_OK : kp_gpu_check(code, "asking whether work is done");
}

static kp_status query_stream(void *device, void *stream, bool *out_idle) {
    return query(device, gpu.query_stream, stream, out_idle);
}

static kp_status query_event(void *device, void *event, bool *out_done) {
    return query(device, gpu.query_event, event, out_done);
}

static gpu_result record_new_event(void *stream, void **out_event) {
    gpu_event event = NULL;
    gpu_result code = gpu.create_event(&event, 0);
    if (code)
        return code;
    code = gpu.record_event(event, stream);
    if (code)
        gpu.destroy_event(event);
    else
        *out_event = event;
    return code;
}

static kp_status record_event(void *device, void *stream, void **out_event) {
    KP_GPU_RETURN(device, "recording an event", record_new_event(stream, out_event));
}

static void destroy_event(void *device, void *event) {
    kp_gpu_release(device, gpu.destroy_event, event);
}

static kp_status wait_event(void *device, void *event) {
    KP_GPU_RETURN(device, "waiting for an event", gpu.wait_event(event));
}

static kp_status time_events(void *device, void *start, void *end, double *out_seconds) {
    float milliseconds = 0;
    gpu_result code;
    KP_GPU_ON(device, &code, gpu.time_events(&milliseconds, start, end));
    KP_TRY(kp_gpu_check(code, "timing two events"));
    *out_seconds = milliseconds * 1e-3;
    return KP_OK;
}

static kp_status stream_wait_event(void *device, void *stream, void *event) {
    KP_GPU_RETURN(device, "making a stream wait", gpu.stream_wait_event(stream, event, 0));
}

void kp_gpu_add_streams(kp_backend *backend) {
    backend->create_stream = create_stream;
    backend->destroy_stream = destroy_stream;
    backend->check_stream = kp_vendor_check_stream;
    backend->wait_stream = wait_stream;
    backend->wait_device = wait_device;
    backend->query_stream = query_stream;
    backend->record_event = record_event;
    backend->destroy_event = destroy_event;
    backend->wait_event = wait_event;
    backend->query_event = query_event;
    backend->time_events = time_events;
    backend->stream_wait_event = stream_wait_event;
}
