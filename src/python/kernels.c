/* Launches whose arguments are plain numbers and plainly right arrays. All others, and so each refusal, go to
 * Kernel._launch in Python. */
#include "core.h"

#include <float.h>
#include <math.h>

enum { MOST_PARAMS = 32, LAUNCHES_BETWEEN_CHECKS = 1024 };

typedef struct param {
    int kind;        /* 'i', 'u', 'f' or '*'; with any other, no argument is plain */
    Py_ssize_t size; /* for a pointer, the alignment of its target */
    PyObject *dtype; /* of that. Python keeps it */
    int is_written, is_restrict;
} param;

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

typedef union value {
    int64_t integer;
    float single;
    double real;
    void *address;
} value;

static PyTypeObject *call_type;

static bool take_integer(const param *p, PyObject *argument, value *out) {
    int overflow = 0;
    if (!PyLong_CheckExact(argument))
        return false;
    out->integer = PyLong_AsLongAndOverflow(argument, &overflow);
    const int bits = 8 * (int)p->size - (p->kind == 'i');
    const int64_t high = out->integer >> (bits < 64 ? bits : 63);
    return !overflow && (high == 0 || (high == -1 && p->kind == 'i'));
}

static bool take_real(const param *p, PyObject *argument, value *out) {
    if (!PyFloat_Check(argument))
        return false;
    const double real = out->real = PyFloat_AsDouble(argument);
    if (p->size == sizeof(float) && fabs(real) <= FLT_MAX)
        out->single = (float)real;
    return p->size == sizeof(double) || (p->size == sizeof(float) && fabs(real) <= FLT_MAX);
}

static bool take(const param *p, PyObject *argument, const queue_object *queue, value *out,
                 plain_array *array) {
    *array = (plain_array){0};
    switch (p->kind) {
    case 'i':
    case 'u': return take_integer(p, argument, out);
    case 'f': return take_real(p, argument, out);
    case '*':
        if (!take_array(argument, queue, p->is_written, array))
            return false;
        out->address = array->start;
        return !((uintptr_t)array->start & ((size_t)p->size - 1)) &&
               PyObject_RichCompareBool(array->dtype, p->dtype, Py_EQ) == 1;
    default: return false;
    }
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
    value values[MOST_PARAMS];
    plain_array arrays[MOST_PARAMS];
    const void *places[MOST_PARAMS];
    bool uses_host = false;
    for (Py_ssize_t i = 0; i < k->count; i++) {
        places[i] = &values[i];
        if (!take(&k->params[i], PyTuple_GetItem(args, i), queue, &values[i], &arrays[i]))
            return launch_in_python(call, args, keywords);
        uses_host |= arrays[i].is_numpys;
    }
    if (breaks_restrict(k, arrays))
        return launch_in_python(call, args, keywords);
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
        if (!PyArg_ParseTuple(PyTuple_GetItem(params, i), "CnOpp", &p->kind, &p->size, &p->dtype,
                              &p->is_written, &p->is_restrict))
            return NULL;
        k->sizes[i] = p->kind == '*' ? sizeof(void *) : (size_t)p->size;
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
