/* What a blob says of itself. This opens no device, so a process can still fork after it. */
#include "core.h"

#include "blob/blob.h"

/* Makes `list` of `item` for each `i` below `count`, or NULL. */
#define FILL_LIST(list, i, count, item)                                                                      \
    PyObject *list = PyList_New((Py_ssize_t)(count));                                                        \
    for (size_t i = 0; list && i < (count); i++) {                                                           \
        PyObject *made = item;                                                                               \
        if (!made || PyList_SetItem(list, (Py_ssize_t)i, made))                                              \
            Py_CLEAR(list);                                                                                  \
    }

static PyObject *text(const char *bytes) {
    return PyUnicode_DecodeFSDefault(bytes);
}

static PyObject *describe_fields(const kp_field *f, size_t count) {
    FILL_LIST(fields, i, count,
              Py_BuildValue("NNkkkII", text(f[i].name), text(f[i].spelling), (uintptr_t)f[i].type,
                            f[i].offset, f[i].size, f[i].first_bit, f[i].bit_count))
    return fields;
}

static PyObject *describe_type(PyObject *module, PyObject *address) {
    (void)module;
    const kp_type_info *type = PyLong_AsVoidPtr(address);
    return !type ? NULL
                 : Py_BuildValue("sNkkkNN", kp_value_kind_name(type->kind), text(type->name), type->size,
                                 type->alignment, (uintptr_t)type->target,
                                 PyBool_FromLong(type->points_to_const),
                                 describe_fields(type->fields, type->field_count));
}

static PyObject *restrict_offsets(const kp_blob_kernel *k) {
    FILL_LIST(offsets, i, k->pointer_count,
              PyLong_FromLong(k->pointers[i].flags & KP_POINTER_RESTRICT ? (long)k->pointers[i].offset : -1))
    return offsets;
}

static void free_blob(void *blob) {
    kp_blob_free(blob);
    free(blob);
}

/* The types' addresses hold as long as the handle and the bytes. */
static PyObject *read_blob(PyObject *module, PyObject *bytes) {
    (void)module;
    char *start = NULL, error[KP_BLOB_ERROR_BYTES];
    Py_ssize_t size = 0;
    if (PyBytes_AsStringAndSize(bytes, &start, &size))
        return NULL;
    kp_blob *blob = malloc(sizeof *blob);
    if (!blob)
        return PyErr_NoMemory();
    kp_status status = kp_blob_read(start, (size_t)size, blob, error);
    if (status) {
        free(blob);
        return none_or_raise(kp_set_last_error(status, error));
    }
    const kp_blob_kernel *k = blob->kernels;
    const kp_blob_variable *v = blob->variables;
    FILL_LIST(kernels, i, blob->kernel_count,
              Py_BuildValue("NNINNN", text(k[i].name), text(k[i].place), k[i].rank,
                            describe_fields(k[i].params, k[i].arg_count), restrict_offsets(&k[i]),
                            PyBool_FromLong(k[i].uses & KP_USES_DYNAMIC_SHARED)))
    FILL_LIST(variables, i, kernels ? blob->variable_count : 0,
              Py_BuildValue("Nkk", text(v[i].name), (uintptr_t)v[i].type, v[i].size))
    return Py_BuildValue("NNN", new_handle(blob, free_blob), kernels, variables);
}

int add_blobs(PyObject *module) {
    static PyMethodDef functions[] = {
        {"read_blob", read_blob, METH_O, NULL}, {"describe_type", describe_type, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}
