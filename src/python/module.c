/* The extension's start, its errors and its handles. */
#include "core.h"

PyObject *last_error(void) {
    const char *name = kp_status_name(kp_last_status());
    PyObject *message = PyUnicode_DecodeFSDefault(kp_last_error());
    PyObject *errors = message ? PyImport_ImportModule("kport._errors") : NULL;
    PyObject *error = errors ? PyObject_CallMethod(errors, "error_for", "sO", name, message) : NULL;
    Py_XDECREF(errors);
    Py_XDECREF(message);
    return error;
}

PyObject *raise_last_error(void) {
    PyObject *error = last_error();
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    return NULL;
}

PyObject *none_or_raise(kp_status status) {
    return status ? raise_last_error() : Py_NewRef(Py_None);
}

int to_pointer(PyObject *object, void *out_pointer) {
    *(void **)out_pointer =
        PyLong_Check(object) ? PyLong_AsVoidPtr(object) : PyCapsule_GetPointer(object, NULL);
    return !PyErr_Occurred();
}

static void drop_handle(PyObject *capsule) {
    void (*release)(void *) = __extension__(void (*)(void *)) PyCapsule_GetContext(capsule);
    release(PyCapsule_GetPointer(capsule, NULL));
}

PyObject *new_handle(void *pointer, void (*release)(void *)) {
    PyObject *capsule = PyCapsule_New(pointer, NULL, drop_handle);
    if (capsule)
        PyCapsule_SetContext(capsule, __extension__(void *) release);
    else
        release(pointer);
    return capsule;
}

PyTypeObject *add_type(PyObject *module, PyType_Spec *spec) {
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(spec);
    return type && !PyModule_AddType(module, type) ? type : NULL;
}

void free_instance(PyObject *self) {
    PyTypeObject *type = Py_TYPE(self);
    (__extension__(freefunc) PyType_GetSlot(type, Py_tp_free))(self);
    Py_DECREF((PyObject *)type);
}

PyObject *from_numpy(const char *name) {
    PyObject *numpy = PyImport_ImportModule("numpy");
    PyObject *found = numpy ? PyObject_GetAttrString(numpy, name) : NULL;
    Py_XDECREF(numpy);
    return found;
}

PyMODINIT_FUNC PyInit__core(void); /* NOLINT(bugprone-reserved-identifier) */

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "kport._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddStringConstant(module, "version", kp_version()) || add_queues(module) ||
                   add_waits(module) || add_arrays(module) || add_arguments() || add_algorithms(module) ||
                   add_pending(module) || add_launches(module) || add_kernels(module) || add_calls(module) ||
                   add_blobs(module) || add_dlpack(module)))
        Py_CLEAR(module);
    return module;
}
