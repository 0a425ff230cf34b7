/* Arguments that are plain numbers or plainly right arrays. All others, and so each refusal, are left to
 * _arguments.py. */
#include "core.h"

#include <float.h>
#include <math.h>

static PyTypeObject *numpy_integer, *numpy_real;

static bool is_integer(PyObject *argument) {
    return PyLong_Check(argument) || PyObject_TypeCheck(argument, numpy_integer);
}

static bool take_integer(const param *p, PyObject *argument, void *out) {
    int overflow = 0;
    if (!is_integer(argument))
        return false;
    const int64_t value = PyLong_AsLongAndOverflow(argument, &overflow);
    const int bits = p->kind == 'b' ? 1 : 8 * (int)p->size - (p->kind == 'i');
    const int64_t high = value >> (bits < 64 ? bits : 63);
    memcpy(out, &value, (size_t)p->size);
    return !overflow && (high == 0 || (high == -1 && p->kind == 'i'));
}

static bool take_real(const param *p, PyObject *argument, void *out) {
    if (!PyFloat_Check(argument) && !is_integer(argument) && !PyObject_TypeCheck(argument, numpy_real))
        return false;
    const double real = PyFloat_AsDouble(argument);
    if (p->size == sizeof real)
        return memcpy(out, &real, sizeof real);
    return p->size == sizeof(float) && fabs(real) <= FLT_MAX &&
           memcpy(out, &(float){(float)real}, sizeof(float));
}

/* A view is a pointer, the extents, and the strides in elements. */
static bool write_layout(const param *p, const layout *l, Py_ssize_t span_bytes, char *out) {
    const size_t index_size = (size_t)p->index_size;
    Py_ssize_t count = 1;
    if (l->axes != p->axes)
        return false;
    for (Py_ssize_t axis = 0; axis < l->axes; axis++) {
        const Py_ssize_t stride = l->strides[axis] / p->element_size;
        if (l->strides[axis] % p->element_size)
            return false;
        count *= l->shape[axis];
        memcpy(out + axis * p->index_size, &l->shape[axis], index_size);
        memcpy(out + (l->axes + axis) * p->index_size, &stride, index_size);
    }
    return index_size == sizeof count || (count <= INT32_MAX && span_bytes / p->element_size <= INT32_MAX);
}

static bool take_pointer(const param *p, PyObject *argument, const queue_object *queue, void *out,
                         plain_array *array) {
    layout l;
    if (argument == Py_None && p->kind == '*')
        return memset(out, 0, sizeof(void *));
    if (!take_array(argument, queue, p->is_written, array, p->kind == 'v' ? &l : NULL) ||
        (uintptr_t)array->first & ((size_t)p->alignment - 1) ||
        PyObject_RichCompareBool(array->dtype, p->dtype, Py_EQ) != 1)
        return false;
    memcpy(out, (void *)&array->first, sizeof array->first);
    return p->kind == '*' || write_layout(p, &l, array->bytes, (char *)out + sizeof array->first);
}

bool take_argument(const param *p, PyObject *argument, const queue_object *queue, void *out,
                   plain_array *out_array) {
    *out_array = (plain_array){0};
    switch (p->kind) {
    case 'b':
    case 'i':
    case 'u': return take_integer(p, argument, out);
    case 'f': return take_real(p, argument, out);
    case '*':
    case 'v': return take_pointer(p, argument, queue, out, out_array);
    default: return false;
    }
}

int add_arguments(void) {
    numpy_integer = (PyTypeObject *)from_numpy("integer");
    numpy_real = numpy_integer ? (PyTypeObject *)from_numpy("floating") : NULL;
    return numpy_real ? 0 : -1;
}
