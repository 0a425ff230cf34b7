/* Command queues and events. OpenCL cannot say whether a queue is idle, so this keeps each one's last event.
 */
#include "opencl.h"

#include <stdlib.h>

struct kp_cl_stream {
    kp_cl_stream *next;
    cl_command_queue queue;
    cl_event last;
};

/* Under the stream lock. */
static kp_cl_stream **link_to(kp_cl_device *device, cl_command_queue queue) {
    kp_cl_stream **link = &device->streams;
    while (*link && (*link)->queue != queue)
        link = &(*link)->next;
    return link;
}

static kp_status track(kp_cl_device *device, cl_command_queue queue) {
    pthread_mutex_lock(&device->stream_lock);
    kp_cl_stream **link = link_to(device, queue);
    if (!*link)
        *link = calloc(1, sizeof **link);
    kp_cl_stream *stream = *link;
    if (stream)
        stream->queue = queue;
    pthread_mutex_unlock(&device->stream_lock);
    return stream ? KP_OK : kp_fail_memory("a queue");
}

kp_status kp_cl_start(kp_cl_device *device, cl_command_queue queue, cl_event event) {
    pthread_mutex_lock(&device->stream_lock);
    kp_cl_stream *stream = *link_to(device, queue);
    cl_event earlier = stream ? stream->last : event;
    if (stream)
        stream->last = event;
    pthread_mutex_unlock(&device->stream_lock);
    if (earlier)
        cl.clReleaseEvent(earlier);
    return KP_CL(clFlush, queue);
}

static kp_status create_stream(void *native, void **out_stream) {
    kp_cl_device *device = native;
    const cl_ulong properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_int code = 0;
    cl_command_queue queue =
        cl.clCreateCommandQueueWithProperties(device->context, device->id, properties, &code);
    KP_TRY(kp_cl_check(code, "clCreateCommandQueueWithProperties"));
    kp_status status = track(device, queue);
    if (status)
        cl.clReleaseCommandQueue(queue);
    else
        *out_stream = queue;
    return status;
}

static void destroy_stream(void *native, void *queue) {
    kp_cl_device *device = native;
    pthread_mutex_lock(&device->stream_lock);
    kp_cl_stream **link = link_to(device, queue), *stream = *link;
    *link = stream->next;
    pthread_mutex_unlock(&device->stream_lock);
    if (stream->last)
        cl.clReleaseEvent(stream->last);
    free(stream);
    cl.clReleaseCommandQueue(queue);
}

static kp_status check_stream(void *native, void *queue) {
    kp_cl_device *device = native;
    cl_context context = NULL;
    cl_ulong properties = 0;
    KP_TRY(KP_CL(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL));
    KP_TRY(KP_CL(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    if (context != device->context || properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return kp_fail(
            KP_ERR_INVALID,
            "the queue must be in order, and in kport's context; ask a queue from kp_queue_native for that");
    return track(device, queue);
}

/* After a command was terminated, OpenCL promises nothing of the context. */
static kp_status query_event(void *native, void *event, bool *out_done) {
    (void)native;
    cl_int state = 0;
    KP_TRY(KP_CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    *out_done = state <= CL_COMPLETE;
    return state < 0
               ? kp_fail(
                     KP_ERR_DEVICE_LOST,
                     "the runtime ended a command with OpenCL error %d; the device is lost to this process",
                     state)
               : KP_OK;
}

static kp_status query_stream(void *native, void *queue, bool *out_idle) {
    kp_cl_device *device = native;
    pthread_mutex_lock(&device->stream_lock);
    cl_event last = (*link_to(device, queue))->last;
    *out_idle = true;
    kp_status status = last ? query_event(native, last, out_idle) : KP_OK;
    pthread_mutex_unlock(&device->stream_lock);
    return status;
}

static kp_status wait_stream(void *native, void *queue) {
    cl_int code = cl.clFinish(queue);
    bool is_idle;
    KP_TRY(query_stream(native, queue, &is_idle));
    return kp_cl_check(code, "clFinish");
}

static kp_status record_event(void *native, void *queue, void **out_event) {
    cl_event event = NULL;
    KP_TRY(KP_CL(clEnqueueMarkerWithWaitList, queue, 0, NULL, &event));
    cl.clRetainEvent(event);
    kp_status status = kp_cl_start(native, queue, event);
    if (status)
        cl.clReleaseEvent(event);
    else
        *out_event = event;
    return status;
}

static void destroy_event(void *native, void *event) {
    (void)native;
    cl.clReleaseEvent(event);
}

static kp_status wait_event(void *native, void *event) {
    cl_int code = cl.clWaitForEvents(1, &(cl_event){event});
    bool is_done;
    KP_TRY(query_event(native, event, &is_done));
    return kp_cl_check(code, "clWaitForEvents");
}

static kp_status time_events(void *native, void *start, void *end, double *out_seconds) {
    (void)native;
    int64_t start_ns = 0, end_ns = 0;
    KP_TRY(KP_CL(clGetEventProfilingInfo, start, CL_PROFILING_COMMAND_END, sizeof start_ns, &start_ns, NULL));
    KP_TRY(KP_CL(clGetEventProfilingInfo, end, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL));
    *out_seconds = (double)(end_ns - start_ns) * 1e-9;
    return KP_OK;
}

static kp_status stream_wait_event(void *native, void *queue, void *event) {
    cl_event barrier = NULL;
    KP_TRY(KP_CL(clEnqueueBarrierWithWaitList, queue, 1, &(cl_event){event}, &barrier));
    return kp_cl_start(native, queue, barrier);
}

void kp_cl_add_streams(kp_backend *backend) {
    backend->create_stream = create_stream;
    backend->destroy_stream = destroy_stream;
    backend->check_stream = check_stream;
    backend->wait_stream = wait_stream;
    backend->query_stream = query_stream;
    backend->record_event = record_event;
    backend->destroy_event = destroy_event;
    backend->wait_event = wait_event;
    backend->query_event = query_event;
    backend->time_events = time_events;
    backend->stream_wait_event = stream_wait_event;
}
