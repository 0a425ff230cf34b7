/* Launches whose arguments are all plain. The others go to Kernel._launch in Python. */
#include "core.h"

#include <kport/plugin.h>

enum { MOST_PARAMS = 32, LAUNCHES_BETWEEN_CHECKS = 1024 };

typedef struct kernel_object {
    PyObject head;
    kp_kernel *kernel; /* of the last launch's device. Python keeps it */
    kp_device *device;
    Py_ssize_t count;
    int has_dynamic_shared;
    size_t sizes[MOST_PARAMS];
    param params[MOST_PARAMS];
} kernel_object;

typedef struct call_object {
    PyObject head;
    PyObject *kernel, *launch, *queue;
} call_object;

static PyTypeObject *call_type;

static bool overlap(const plain_array *a, const plain_array *b) {
    return a->bytes && b->bytes && a->start < b->start + b->bytes && b->start < a->start + a->bytes;
}

static bool breaks_restrict(const kernel_object *k, const plain_array *arrays) {
    for (Py_ssize_t i = 0; i < k->count; i++)
        for (Py_ssize_t j = 0; k->params[i].is_restrict && j < k->count; j++)
            if (i != j && (k->params[i].is_written || k->params[j].is_written) &&
                overlap(&arrays[i], &arrays[j]))
                return true;
    return false;
}

static PyObject *launch_in_python(const call_object *call, PyObject *args, PyObject *keywords) {
    return PyObject_CallMethod(call->kernel, "_launch", "OOOO", call->launch, call->queue, args,
                               keywords ? keywords : Py_None);
}

static PyObject *wait_with_host_arrays(queue_object *queue, PyObject *args) {
    PyObject *result = PyObject_CallMethod((PyObject *)queue, "wait", NULL);
    if (!result) {
        PyObject *type = NULL, *error = NULL, *traceback = NULL;
        PyErr_Fetch(&type, &error, &traceback);
        keep_while_pending(args);
        PyErr_Restore(type, error, traceback);
    }
    return result;
}

/* NULL unless the keywords name no more than that. */
static queue_object *queue_of(const call_object *call, PyObject *keywords) {
    if (!keywords || !PyDict_Size(keywords))
        return own_queue(call->queue);
    PyObject *named = PyDict_GetItemString(keywords, "queue");
    return named && PyDict_Size(keywords) == 1 && call->queue == Py_None ? own_queue(named) : NULL;
}

/* Asking each time would take the queue's position away from the core that advances it. */
static bool has_room(queue_object *queue) {
    return ++queue->launches % LAUNCHES_BETWEEN_CHECKS || kp_queue_backlog(queue->queue) <= MOST_BACKLOG;
}

static PyObject *run_call(PyObject *self, PyObject *args, PyObject *keywords) {
    const call_object *call = (call_object *)self;
    const kernel_object *k = (kernel_object *)call->kernel;
    const launch_object *launch = (launch_object *)call->launch;
    queue_object *queue = queue_of(call, keywords);
    if (!queue || queue->device != k->device || PyTuple_Size(args) != k->count ||
        (k->has_dynamic_shared && !launch->names_shared_bytes) || !has_room(queue))
        return launch_in_python(call, args, keywords);
    _Alignas(max_align_t) char packed[KP_MAX_ARG_BYTES];
    plain_array arrays[MOST_PARAMS];
    const void *places[MOST_PARAMS];
    bool is_plain = true, uses_host = false;
    for (Py_ssize_t i = 0; is_plain && i < k->count; i++) {
        char *place = packed + k->params[i].offset;
        places[i] = place;
        is_plain = take_argument(&k->params[i], PyTuple_GetItem(args, i), queue, place, &arrays[i]) &&
                   !PyErr_Occurred();
        uses_host |= arrays[i].is_numpys;
    }
    if (!is_plain || breaks_restrict(k, arrays)) {
        PyErr_Clear();
        return launch_in_python(call, args, keywords);
    }
    if (kp_enqueue_kernel(queue->queue, k->kernel, &launch->launch, (size_t)k->count, places, k->sizes))
        return raise_last_error();
    return uses_host ? wait_with_host_arrays(queue, args) : Py_NewRef(Py_None);
}

static void destroy_call(PyObject *self) {
    Py_DECREF(((call_object *)self)->kernel);
    Py_DECREF(((call_object *)self)->launch);
    Py_DECREF(((call_object *)self)->queue);
    free_instance(self);
}

static PyObject *with_launch(PyObject *self, PyObject *key) {
    PyObject *queue = Py_None;
    PyObject *launch = Py_IS_TYPE(key, launch_type) ? Py_NewRef(key) : launch_of_key(key, &queue);
    call_object *call = launch ? PyObject_New(call_object, call_type) : NULL;
    if (!call) {
        Py_XDECREF(launch);
        return NULL;
    }
    call->kernel = Py_NewRef(self);
    call->launch = launch;
    call->queue = Py_NewRef(queue);
    return (PyObject *)call;
}

static PyObject *prepare(PyObject *self, PyObject *args) {
    kernel_object *k = (kernel_object *)self;
    kp_device *device = NULL;
    PyObject *params = NULL;
    k->device = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O!p", to_pointer, &k->kernel, to_pointer, &device, &PyTuple_Type,
                          &params, &k->has_dynamic_shared))
        return NULL;
    k->count = PyTuple_Size(params);
    for (Py_ssize_t i = 0; i < k->count && i < MOST_PARAMS; i++) {
        param *p = &k->params[i];
        if (!PyArg_ParseTuple(PyTuple_GetItem(params, i), "Cnn|Onnnnpp", &p->kind, &p->offset, &p->size,
                              &p->dtype, &p->element_size, &p->alignment, &p->axes, &p->index_size,
                              &p->is_written, &p->is_restrict))
            return NULL;
        k->sizes[i] = (size_t)p->size;
    }
    k->device = k->count <= MOST_PARAMS ? device : NULL;
    Py_RETURN_NONE;
}

int add_kernels(PyObject *module) {
    static PyMethodDef methods[] = {{"_prepare", prepare, METH_VARARGS, NULL}, {0}};
    static PyType_Slot kernel_slots[] = {
        TYPE_SLOT(Py_mp_subscript, with_launch), {Py_tp_methods, methods}, {0}};
    static PyType_Slot call_slots[] = {
        TYPE_SLOT(Py_tp_call, run_call), TYPE_SLOT(Py_tp_dealloc, destroy_call), {0}};
    static PyType_Spec kernel = {"kport._core.Kernel", sizeof(kernel_object), 0, Py_TPFLAGS_BASETYPE,
                                 kernel_slots};
    static PyType_Spec call = {"kport._core.Call", sizeof(call_object), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               call_slots};
    call_type = add_type(module, &call);
    return call_type && add_type(module, &kernel) ? 0 : -1;
}
