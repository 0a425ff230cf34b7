/* libkport's functions, one for one. A handle is a capsule, and an address is an int. */
#include "core.h"

#include <kport/plugin.h>

#define RELEASER(kind)                                                                                       \
    static void release_##kind(void *handle) {                                                               \
        kp_##kind##_release(handle);                                                                         \
    }

RELEASER(device)
RELEASER(event)
RELEASER(graph)
RELEASER(module)
RELEASER(kernel)

static PyObject *describe(const kp_device_info *info) {
    return Py_BuildValue("siNsNIK", info->backend, info->index, PyUnicode_DecodeFSDefault(info->name),
                         info->target, PyBool_FromLong(info->is_gpu), info->features,
                         (unsigned long long)info->memory_bytes);
}

FUNCTION(open_device) {
    const char *selector = NULL;
    kp_device *device = NULL;
    kp_device_info info;
    TAKE("z", &selector);
    if (WITHOUT_GIL(kp_device_open(selector, &device)) || kp_device_get_info(device, &info))
        return raise_last_error();
    return Py_BuildValue("NN", new_handle(device, release_device), describe(&info));
}

FUNCTION(wait_native) {
    kp_device *device = NULL;
    TAKE("O&", to_pointer, &device);
    return none_or_raise(WITHOUT_GIL(kp_device_wait_native(device)));
}

FUNCTION(is_idle) {
    queue_object *q = NULL;
    TAKE("O&", to_queue, &q);
    return PyBool_FromLong(kp_queue_is_idle(q->queue));
}

FUNCTION(native_stream) {
    queue_object *q = NULL;
    void *stream = NULL;
    TAKE("O&", to_queue, &q);
    return WITHOUT_GIL(kp_queue_native(q->queue, &stream)) ? raise_last_error() : PyLong_FromVoidPtr(stream);
}

kp_event *new_record(const queue_object *q, kp_status (*record)(kp_event *, kp_queue *)) {
    kp_event *event = NULL;
    if (!kp_event_create(q->device, &event) && !record(event, q->queue))
        return event;
    kp_event_release(event);
    return NULL;
}

FUNCTION(record_event) {
    queue_object *q = NULL;
    int takes_error = 0;
    TAKE("O&|p", to_queue, &q, &takes_error);
    kp_event *event = new_record(q, takes_error ? kp_event_take_error : kp_event_record);
    return event ? new_handle(event, release_event) : raise_last_error();
}

FUNCTION(is_done) {
    kp_event *event = NULL;
    TAKE("O&", to_pointer, &event);
    return PyBool_FromLong(kp_event_is_done(event));
}

FUNCTION(elapsed) {
    kp_event *start = NULL, *end = NULL;
    double seconds = 0;
    TAKE("O&O&", to_pointer, &start, to_pointer, &end);
    return kp_event_elapsed(start, end, &seconds) ? raise_last_error() : PyFloat_FromDouble(seconds);
}

FUNCTION(enqueue_wait) {
    queue_object *q = NULL;
    kp_event *event = NULL;
    TAKE("O&O&", to_queue, &q, to_pointer, &event);
    return none_or_raise(kp_queue_wait_event(q->queue, event));
}

FUNCTION(begin_capture) {
    queue_object *q = NULL;
    TAKE("O&", to_queue, &q);
    return none_or_raise(kp_queue_capture_begin(q->queue));
}

FUNCTION(end_capture) {
    queue_object *q = NULL;
    kp_graph *graph = NULL;
    TAKE("O&", to_queue, &q);
    return WITHOUT_GIL(kp_queue_capture_end(q->queue, &graph)) ? raise_last_error()
                                                               : new_handle(graph, release_graph);
}

FUNCTION(enqueue_graph) {
    queue_object *q = NULL;
    kp_graph *graph = NULL;
    TAKE("O&O&", to_queue, &q, to_pointer, &graph);
    return none_or_raise(WITHOUT_GIL(kp_enqueue_graph(q->queue, graph)));
}

static void free_memory(void *address) {
    kp_pointer_info info;
    if (!kp_pointer_query(address, &info))
        kp_free(info.device, address);
}

FUNCTION(allocate) {
    kp_device *device = NULL;
    Py_ssize_t bytes = 0;
    TAKE("O&n", to_pointer, &device, &bytes);
    void *address = WITHOUT_GIL(kp_alloc(device, KP_MEM_DEVICE, (size_t)(bytes ? bytes : 1)));
    return address ? Py_BuildValue("kN", (uintptr_t)address, new_handle(address, free_memory))
                   : raise_last_error();
}

FUNCTION(copy) {
    queue_object *q = NULL;
    void *to = NULL, *from = NULL;
    Py_ssize_t bytes = 0;
    size_t rows = 1, to_pitch = 0, from_pitch = 0;
    TAKE("O&O&O&n|kkk", to_queue, &q, to_pointer, &to, to_pointer, &from, &bytes, &rows, &to_pitch,
         &from_pitch);
    return none_or_raise(
        WITHOUT_GIL(kp_copy_2d(q->queue, to, to_pitch, from, from_pitch, (size_t)bytes, rows)));
}

FUNCTION(fill) {
    queue_object *q = NULL;
    void *to = NULL;
    const char *pattern = NULL;
    Py_ssize_t pattern_bytes = 0, bytes = 0;
    size_t rows = 1, pitch = 0;
    TAKE("O&O&y#n|kk", to_queue, &q, to_pointer, &to, &pattern, &pattern_bytes, &bytes, &rows, &pitch);
    return none_or_raise(
        WITHOUT_GIL(kp_fill_2d(q->queue, to, pitch, pattern, (size_t)pattern_bytes, (size_t)bytes, rows)));
}

FUNCTION(load_module) {
    kp_device *device = NULL;
    const char *bytes = NULL;
    Py_ssize_t size = 0;
    kp_module *loaded = NULL;
    TAKE("O&y#", to_pointer, &device, &bytes, &size);
    return WITHOUT_GIL(kp_module_load(device, bytes, (size_t)size, &loaded))
               ? raise_last_error()
               : new_handle(loaded, release_module);
}

FUNCTION(find_kernel) {
    kp_module *loaded = NULL;
    const char *name = NULL;
    kp_kernel *kernel = NULL;
    TAKE("O&s", to_pointer, &loaded, &name);
    return kp_module_kernel(loaded, name, &kernel) ? raise_last_error() : new_handle(kernel, release_kernel);
}

FUNCTION(copy_variable) {
    queue_object *q = NULL;
    kp_module *loaded = NULL;
    const char *name = NULL;
    void *host = NULL;
    Py_ssize_t bytes = 0;
    int is_write = 0;
    TAKE("O&O&sO&np", to_queue, &q, to_pointer, &loaded, &name, to_pointer, &host, &bytes, &is_write);
    return none_or_raise(WITHOUT_GIL(is_write ? kp_module_write(q->queue, loaded, name, host, (size_t)bytes)
                                              : kp_module_read(q->queue, loaded, name, host, (size_t)bytes)));
}

FUNCTION(launch) {
    queue_object *q = NULL;
    kp_kernel *kernel = NULL;
    PyObject *how = NULL, *values = NULL;
    TAKE("O&O&O!O!", to_queue, &q, to_pointer, &kernel, launch_type, &how, &PyTuple_Type, &values);
    const void *places[KP_MAX_ARG_BYTES];
    size_t sizes[KP_MAX_ARG_BYTES], count = 0;
    for (; count < KP_MAX_ARG_BYTES && (Py_ssize_t)count < PyTuple_Size(values); count++)
        if (!PyArg_Parse(PyTuple_GetItem(values, (Py_ssize_t)count), "y#", &places[count], &sizes[count]))
            return NULL;
    return none_or_raise(WITHOUT_GIL(
        kp_enqueue_kernel(q->queue, kernel, &((launch_object *)how)->launch, count, places, sizes)));
}

int add_calls(PyObject *module) {
    static PyMethodDef functions[] = {ADD(open_device),
                                      ADD(wait_native),
                                      ADD(is_idle),
                                      ADD(native_stream),
                                      ADD(record_event),
                                      ADD(is_done),
                                      ADD(elapsed),
                                      ADD(enqueue_wait),
                                      ADD(begin_capture),
                                      ADD(end_capture),
                                      ADD(enqueue_graph),
                                      ADD(allocate),
                                      ADD(copy),
                                      ADD(fill),
                                      ADD(load_module),
                                      ADD(find_kernel),
                                      ADD(copy_variable),
                                      ADD(launch),
                                      {0}};
    return PyModule_AddFunctions(module, functions);
}
