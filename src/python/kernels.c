/* Launches whose arguments are plain numbers and plainly right arrays. All others, and so each refusal, go to
 * Kernel._launch in Python. */
#include "core.h"

#include <float.h>
#include <math.h>

enum { MOST_PARAMS = 32 };

typedef struct array_object {
    PyObject head;
    void *address;
    kp_device *device;
    long dtype; /* a number for each */
    int is_read_only;
} array_object;

typedef struct param {
    int kind;        /* 'i', 'u', 'f' or '*'; with any other, no argument is plain */
    Py_ssize_t size; /* for a pointer, the alignment of its target */
    long dtype;      /* of that */
    int is_written;
    char format[4]; /* of a host array, in the buffer protocol */
} param;

typedef struct kernel_object {
    PyObject head;
    kp_kernel *kernel; /* of the last launch's device. Python keeps it */
    kp_device *device;
    Py_ssize_t count;
    size_t sizes[MOST_PARAMS];
    param params[MOST_PARAMS];
} kernel_object;

typedef struct call_object {
    PyObject head;
    PyObject *kernel, *launch;
} call_object;

typedef union value {
    int64_t integer;
    float single;
    double real;
    void *address;
} value;

static PyTypeObject *array_type, *call_type, *numpy_array_type;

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

/* The caller's reference keeps the memory of a host array. */
static bool take_host_array(const param *p, PyObject *argument, value *out) {
    Py_buffer view;
    if (!*p->format || !Py_IS_TYPE(argument, numpy_array_type))
        return false;
    if (PyObject_GetBuffer(argument, &view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT)) {
        PyErr_Clear();
        return false;
    }
    const bool fits = !strcmp(view.format, p->format) && !(view.readonly && p->is_written);
    out->address = view.buf;
    PyBuffer_Release(&view);
    return fits;
}

static bool take_pointer(const param *p, PyObject *argument, const queue_object *queue, value *out,
                         bool *uses_host) {
    const array_object *array = (array_object *)argument;
    bool fits = false;
    if (PyObject_TypeCheck(argument, array_type)) {
        out->address = array->address;
        fits = array->dtype == p->dtype && array->device == queue->device &&
               !(array->is_read_only && p->is_written);
    } else {
        fits = *uses_host = queue->uses_host_memory && take_host_array(p, argument, out);
    }
    return fits && !((uintptr_t)out->address & ((size_t)p->size - 1));
}

static bool take(const param *p, PyObject *argument, const queue_object *queue, value *out, bool *uses_host) {
    switch (p->kind) {
    case 'i':
    case 'u': return take_integer(p, argument, out);
    case 'f': return take_real(p, argument, out);
    case '*': return take_pointer(p, argument, queue, out, uses_host);
    default: return false;
    }
}

static PyObject *launch_in_python(const call_object *call, PyObject *args, PyObject *keywords) {
    return PyObject_CallMethod(call->kernel, "_launch", "OOO", call->launch, args,
                               keywords ? keywords : Py_None);
}

static PyObject *wait_with_host_arrays(queue_object *queue, PyObject *args) {
    Py_INCREF((PyObject *)queue);
    const bool is_done = wait_for_queue(queue);
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    if (!is_done)
        keep_while_pending(args);
    Py_DECREF((PyObject *)queue);
    PyErr_Restore(type, error, traceback);
    return is_done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *run_call(PyObject *self, PyObject *args, PyObject *keywords) {
    const call_object *call = (call_object *)self;
    const kernel_object *k = (kernel_object *)call->kernel;
    queue_object *queue = current_queue();
    if ((keywords && PyDict_Size(keywords)) || !queue || queue->is_capturing || queue->device != k->device ||
        PyTuple_Size(args) != k->count)
        return launch_in_python(call, args, keywords);
    value values[MOST_PARAMS];
    const void *places[MOST_PARAMS];
    bool uses_host = false;
    for (Py_ssize_t i = 0; i < k->count; i++) {
        places[i] = &values[i];
        if (!take(&k->params[i], PyTuple_GetItem(args, i), queue, &values[i], &uses_host))
            return launch_in_python(call, args, keywords);
    }
    if (kp_enqueue_kernel(queue->queue, k->kernel, &((launch_object *)call->launch)->launch, (size_t)k->count,
                          places, k->sizes))
        return raise_last_error();
    return uses_host ? wait_with_host_arrays(queue, args) : Py_NewRef(Py_None);
}

static void destroy_call(PyObject *self) {
    Py_DECREF(((call_object *)self)->kernel);
    Py_DECREF(((call_object *)self)->launch);
    free_instance(self);
}

static PyObject *with_launch(PyObject *self, PyObject *key) {
    const bool is_launch = Py_IS_TYPE(key, launch_type);
    if (!is_launch && !(PyTuple_Check(key) && PyTuple_Size(key) == 2))
        return PyErr_Format(PyExc_TypeError,
                            "a kernel takes [blocks, threads], or a launch such as [kport.over(n)] or "
                            "[kport.threads(blocks, threads, shared_bytes=size)], not %R",
                            key);
    PyObject *launch = is_launch ? Py_NewRef(key) : launch_of_threads(NULL, key, NULL);
    call_object *call = launch ? PyObject_New(call_object, call_type) : NULL;
    if (!call) {
        Py_XDECREF(launch);
        return NULL;
    }
    call->kernel = Py_NewRef(self);
    call->launch = launch;
    return (PyObject *)call;
}

static PyObject *prepare(PyObject *self, PyObject *args) {
    kernel_object *k = (kernel_object *)self;
    kp_device *device = NULL;
    PyObject *params = NULL;
    k->device = NULL;
    if (!PyArg_ParseTuple(args, "O&O&O!", to_pointer, &k->kernel, to_pointer, &device, &PyTuple_Type,
                          &params))
        return NULL;
    k->count = PyTuple_Size(params);
    for (Py_ssize_t i = 0; i < k->count && i < MOST_PARAMS; i++) {
        param *p = &k->params[i];
        const char *format = NULL;
        if (!PyArg_ParseTuple(PyTuple_GetItem(params, i), "Cnlps", &p->kind, &p->size, &p->dtype,
                              &p->is_written, &format))
            return NULL;
        snprintf(p->format, sizeof p->format, "%s", format);
        k->sizes[i] = p->kind == '*' ? sizeof(void *) : (size_t)p->size;
    }
    k->device = k->count <= MOST_PARAMS ? device : NULL;
    Py_RETURN_NONE;
}

static int describe_array(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    array_object *a = (array_object *)self;
    return PyArg_ParseTuple(args, "O&O&lp", to_pointer, &a->address, to_pointer, &a->device, &a->dtype,
                            &a->is_read_only)
               ? 0
               : -1;
}

int add_kernels(PyObject *module) {
    static PyMethodDef methods[] = {{"_prepare", prepare, METH_VARARGS, NULL}, {0}};
    static PyType_Slot array_slots[] = {TYPE_SLOT(Py_tp_init, describe_array), {0}};
    static PyType_Slot kernel_slots[] = {
        TYPE_SLOT(Py_mp_subscript, with_launch), {Py_tp_methods, methods}, {0}};
    static PyType_Slot call_slots[] = {
        TYPE_SLOT(Py_tp_call, run_call), TYPE_SLOT(Py_tp_dealloc, destroy_call), {0}};
    static PyType_Spec array = {"kport._core.Array", sizeof(array_object), 0, Py_TPFLAGS_BASETYPE,
                                array_slots};
    static PyType_Spec kernel = {"kport._core.Kernel", sizeof(kernel_object), 0, Py_TPFLAGS_BASETYPE,
                                 kernel_slots};
    static PyType_Spec call = {"kport._core.Call", sizeof(call_object), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                               call_slots};
    PyObject *numpy = PyImport_ImportModule("numpy");
    numpy_array_type = numpy ? (PyTypeObject *)PyObject_GetAttrString(numpy, "ndarray") : NULL;
    Py_XDECREF(numpy);
    array_type = numpy_array_type ? add_type(module, &array) : NULL;
    call_type = array_type ? add_type(module, &call) : NULL;
    return call_type && add_type(module, &kernel) ? 0 : -1;
}
