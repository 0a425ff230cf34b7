/* What the fast paths know of an array, kport's or NumPy's. */
#include "core.h"

/* Python keeps the objects that it names. */
typedef struct array_object {
    PyObject head;
    char *first;
    Py_ssize_t bytes; /* of its elements */
    kp_device *device;
    PyObject *dtype, *shape, *strides; /* the last is None if it is contiguous */
    int is_read_only;
    struct array_object *whole; /* the array that this is a view of, or itself. The rest counts only there */
    long writer;                /* the thread whose work wrote to it last */
    long writing_queue;         /* the address of that work's queue, or 0 */
    long stream; /* where another library works on it: 0 for nowhere, a handle, or -1 for several */
} array_object;

static PyTypeObject *array_type, *numpy_array_type;
static PyObject *dtype_name;

/* The caller's reference keeps the memory, and the dtype. */
static bool take_host_array(PyObject *object, bool is_written, plain_array *out, layout *out_layout) {
    Py_buffer view;
    PyObject *dtype = PyObject_GetAttr(object, dtype_name);
    Py_XDECREF(dtype);
    const int wanted = (out_layout ? PyBUF_STRIDES : PyBUF_C_CONTIGUOUS) | (is_written ? PyBUF_WRITABLE : 0);
    if (!dtype || PyObject_GetBuffer(object, &view, wanted)) {
        PyErr_Clear();
        return false;
    }
    *out = (plain_array){view.buf, view.buf, view.len, dtype, true, false};
    for (int axis = 0; out_layout && axis < view.ndim && axis < MOST_VIEW_AXES; axis++) {
        out_layout->shape[axis] = view.shape[axis];
        out_layout->strides[axis] = view.strides[axis];
    }
    if (out_layout)
        out_layout->axes = view.ndim;
    PyBuffer_Release(&view);
    return true;
}

static void read_layout(const array_object *a, layout *out) {
    out->axes = PyTuple_Size(a->shape);
    Py_ssize_t dense = a->bytes;
    for (Py_ssize_t axis = 0; axis < out->axes && axis < MOST_VIEW_AXES; axis++) {
        out->shape[axis] = PyLong_AsSsize_t(PyTuple_GetItem(a->shape, axis));
        dense /= out->shape[axis] ? out->shape[axis] : 1;
        out->strides[axis] =
            a->strides == Py_None ? dense : PyLong_AsSsize_t(PyTuple_GetItem(a->strides, axis));
    }
}

static bool take_own_array(array_object *a, const queue_object *queue, bool is_written, plain_array *out,
                           layout *out_layout) {
    if (a->device != queue->device || (a->strides != Py_None && !out_layout) ||
        (a->is_read_only && is_written))
        return false;
    /* Work that kport holds back would be overtaken by the other library's. */
    if (a->whole->stream && (a->whole->stream != queue->stream || kp_queue_backlog(queue->queue)))
        return false;
    const bool is_from_elsewhere = a->whole->writing_queue && a->whole->writing_queue != (long)queue;
    if (is_written) {
        a->whole->writer = queue->user;
        a->whole->writing_queue = (long)queue;
    }
    *out = (plain_array){a->first, a->first, a->bytes, a->dtype, false, is_from_elsewhere};
    if (out_layout)
        read_layout(a, out_layout);
    return true;
}

/* For an array that has elements, whose bytes it starts from. */
static void find_span(plain_array *a, const layout *l) {
    for (Py_ssize_t axis = 0; axis < l->axes; axis++)
        a->bytes /= l->shape[axis];
    for (Py_ssize_t axis = 0; axis < l->axes; axis++) {
        const Py_ssize_t reach = (l->shape[axis] - 1) * l->strides[axis];
        a->start += reach < 0 ? reach : 0;
        a->bytes += labs(reach);
    }
}

bool take_array(PyObject *object, const queue_object *queue, bool is_written, plain_array *out,
                layout *out_layout) {
    const bool is_taken =
        Py_IS_TYPE(object, numpy_array_type)
            ? queue->uses_host_memory && take_host_array(object, is_written, out, out_layout)
            : PyObject_TypeCheck(object, array_type) &&
                  take_own_array((array_object *)object, queue, is_written, out, out_layout);
    if (!is_taken || !out_layout)
        return is_taken;
    if (!out->bytes || out_layout->axes > MOST_VIEW_AXES)
        return false;
    find_span(out, out_layout);
    return true;
}

static int describe(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    array_object *a = (array_object *)self;
    return PyArg_ParseTuple(args, "O&nO&OO!OpO!", to_pointer, &a->first, &a->bytes, to_pointer, &a->device,
                            &a->dtype, &PyTuple_Type, &a->shape, &a->strides, &a->is_read_only, array_type,
                            &a->whole)
               ? 0
               : -1;
}

int add_arrays(PyObject *module) {
    static PyMemberDef members[] = {
        {"_writer", T_LONG, offsetof(array_object, writer), 0, NULL},
        {"_writing_queue", T_LONG, offsetof(array_object, writing_queue), 0, NULL},
        {"_stream", T_LONG, offsetof(array_object, stream), 0, NULL},
        {0}};
    static PyType_Slot slots[] = {TYPE_SLOT(Py_tp_init, describe), {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"kport._core.Array", sizeof(array_object), 0, Py_TPFLAGS_BASETYPE, slots};
    dtype_name = PyUnicode_InternFromString("dtype");
    numpy_array_type = dtype_name ? (PyTypeObject *)from_numpy("ndarray") : NULL;
    array_type = numpy_array_type ? add_type(module, &spec) : NULL;
    return array_type ? 0 : -1;
}
