/* What the fast paths know of an array, kport's or NumPy's. */
#include "core.h"

/* Python keeps the objects that it names. */
typedef struct array_object {
    PyObject head;
    char *start;
    Py_ssize_t bytes; /* -1 unless it is contiguous */
    kp_device *device;
    PyObject *dtype;
    int is_read_only;
    struct array_object *whole; /* the array that this is a view of, or itself. The rest counts only there */
    long writer;                /* the thread whose work wrote to it last */
    long stream; /* where another library works on it: 0 for nowhere, a handle, or -1 for several */
} array_object;

static PyTypeObject *array_type, *numpy_array_type;
static PyObject *dtype_name;

/* The caller's reference keeps the memory, and the dtype. */
static bool take_host_array(PyObject *object, bool is_written, plain_array *out) {
    Py_buffer view;
    PyObject *dtype = PyObject_GetAttr(object, dtype_name);
    Py_XDECREF(dtype);
    if (!dtype || PyObject_GetBuffer(object, &view, PyBUF_C_CONTIGUOUS | (is_written ? PyBUF_WRITABLE : 0))) {
        PyErr_Clear();
        return false;
    }
    *out = (plain_array){view.buf, view.len, dtype, true};
    PyBuffer_Release(&view);
    return true;
}

bool take_array(PyObject *object, const queue_object *queue, bool is_written, plain_array *out) {
    if (Py_IS_TYPE(object, numpy_array_type))
        return queue->uses_host_memory && take_host_array(object, is_written, out);
    array_object *a = PyObject_TypeCheck(object, array_type) ? (array_object *)object : NULL;
    if (!a || a->device != queue->device || a->bytes < 0 || (a->is_read_only && is_written))
        return false;
    /* Work that kport holds back would be overtaken by the other library's. */
    if (a->whole->stream && (a->whole->stream != queue->stream || kp_queue_backlog(queue->queue)))
        return false;
    if (is_written)
        a->whole->writer = queue->user;
    *out = (plain_array){a->start, a->bytes, a->dtype, false};
    return true;
}

static int describe(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    array_object *a = (array_object *)self;
    return PyArg_ParseTuple(args, "O&nO&OpO!", to_pointer, &a->start, &a->bytes, to_pointer, &a->device,
                            &a->dtype, &a->is_read_only, array_type, &a->whole)
               ? 0
               : -1;
}

int add_arrays(PyObject *module) {
    static PyMemberDef members[] = {{"_writer", T_LONG, offsetof(array_object, writer), 0, NULL},
                                    {"_stream", T_LONG, offsetof(array_object, stream), 0, NULL},
                                    {0}};
    static PyType_Slot slots[] = {TYPE_SLOT(Py_tp_init, describe), {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"kport._core.Array", sizeof(array_object), 0, Py_TPFLAGS_BASETYPE, slots};
    dtype_name = PyUnicode_InternFromString("dtype");
    numpy_array_type = dtype_name ? (PyTypeObject *)from_numpy("ndarray") : NULL;
    array_type = numpy_array_type ? add_type(module, &spec) : NULL;
    return array_type ? 0 : -1;
}
