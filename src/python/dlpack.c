/* Capsules of DLPack, the array libraries' way to share memory, with and without a version. */
#include "core.h"

enum { MOST_AXES = 64, READ_ONLY = 1, IS_COPIED = 2 };

typedef struct tensor {
    void *data;
    int32_t device_type, device_id, axes;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} tensor;

typedef struct unversioned {
    tensor tensor;
    void *context;
    void (*deleter)(struct unversioned *);
} unversioned;

typedef struct versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct versioned *);
    uint64_t flags;
    tensor tensor;
} versioned;

typedef struct exported {
    unversioned unversioned;
    versioned versioned;
    PyObject *owner;
    int64_t shape[MOST_AXES], strides[MOST_AXES];
} exported;

static const char *const names[] = {"dltensor", "dltensor_versioned"};
static const char *const used_names[] = {"used_dltensor", "used_dltensor_versioned"};

/* The consumer may call this on any thread. */
static void delete_exported(exported *e) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(e->owner);
        PyGILState_Release(state);
    }
    free(e);
}

static void delete_unversioned(unversioned *managed) {
    delete_exported(managed->context);
}

static void delete_versioned(versioned *managed) {
    delete_exported(managed->context);
}

static void delete_unless_used(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, names[0]))
        delete_unversioned(PyCapsule_GetPointer(capsule, names[0]));
    else if (PyCapsule_IsValid(capsule, names[1]))
        delete_versioned(PyCapsule_GetPointer(capsule, names[1]));
}

static PyObject *to_dlpack(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *owner = NULL, *shape = NULL, *strides = NULL;
    tensor t = {.lanes = 1};
    int has_version = 0, is_read_only = 0, is_copied = 0;
    if (!PyArg_ParseTuple(args, "OO&(ii)(bb)O!O!ppp", &owner, to_pointer, &t.data, &t.device_type,
                          &t.device_id, &t.code, &t.bits, &PyTuple_Type, &shape, &PyTuple_Type, &strides,
                          &has_version, &is_read_only, &is_copied))
        return NULL;
    if (PyTuple_Size(shape) > MOST_AXES)
        return PyErr_Format(PyExc_BufferError, "the array has over %d axes", MOST_AXES);
    exported *e = malloc(sizeof *e);
    if (!e)
        return PyErr_NoMemory();
    t.axes = (int32_t)PyTuple_Size(shape);
    t.shape = e->shape;
    t.strides = e->strides;
    for (int axis = 0; axis < t.axes; axis++) {
        t.shape[axis] = PyLong_AsLong(PyTuple_GetItem(shape, axis));
        t.strides[axis] = PyLong_AsLong(PyTuple_GetItem(strides, axis));
    }
    e->owner = Py_NewRef(owner);
    e->unversioned = (unversioned){t, e, delete_unversioned};
    e->versioned = (versioned){
        1, 0, e, delete_versioned, (is_read_only ? READ_ONLY : 0U) | (is_copied ? IS_COPIED : 0U), t};
    PyObject *capsule = PyCapsule_New(has_version ? (void *)&e->versioned : (void *)&e->unversioned,
                                      names[has_version], delete_unless_used);
    if (!capsule)
        delete_exported(e);
    return capsule;
}

static void release_unversioned(void *managed) {
    if (((unversioned *)managed)->deleter)
        ((unversioned *)managed)->deleter(managed);
}

static void release_versioned(void *managed) {
    if (((versioned *)managed)->deleter)
        ((versioned *)managed)->deleter(managed);
}

static void release_unversioned_later(void *managed) {
    release_later(managed, release_unversioned);
}

static void release_versioned_later(void *managed) {
    release_later(managed, release_versioned);
}

static PyObject *numbers(const int64_t *values, int32_t count) {
    return values ? PyBytes_FromStringAndSize((const char *)values, count * (Py_ssize_t)sizeof *values)
                  : PyBytes_FromString("");
}

static PyObject *from_dlpack(PyObject *module, PyObject *capsule) {
    (void)module;
    const bool has_version = PyCapsule_IsValid(capsule, names[1]);
    void *managed = PyCapsule_GetPointer(capsule, names[has_version]);
    if (!managed)
        return NULL;
    const versioned *v = has_version ? managed : NULL;
    if (v && v->major != 1)
        return PyErr_Format(PyExc_BufferError, "the array has DLPack version %u, and kport knows version 1",
                            v->major);
    const tensor *t = v ? &v->tensor : &((unversioned *)managed)->tensor;
    PyCapsule_SetName(capsule, used_names[has_version]);
    return Py_BuildValue("k(iii)NNNN", (uintptr_t)t->data + t->byte_offset, t->code, t->bits, t->lanes,
                         numbers(t->shape, t->axes), numbers(t->strides, t->axes),
                         v ? PyBool_FromLong((long)(v->flags & READ_ONLY)) : Py_NewRef(Py_None),
                         new_handle(managed, v ? release_versioned_later : release_unversioned_later));
}

int add_dlpack(PyObject *module) {
    static PyMethodDef functions[] = {
        {"to_dlpack", to_dlpack, METH_VARARGS, NULL}, {"from_dlpack", from_dlpack, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}
