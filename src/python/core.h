/* kport._core: the calls into libkport, and the few paths that must be fast. kport/_core.pyi has the types.
 */
#ifndef KP_PYTHON_CORE_H
#define KP_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030b0000
#include <Python.h>

#include <kport/algorithms.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TYPE_SLOT(name, function) {name, __extension__(void *)(function)}
#define WITH_KEYWORDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

/* Runs a call that may block or take long, while other threads go on. */
#define WITHOUT_GIL(call)                                                                                    \
    __extension__({                                                                                          \
        PyThreadState *paused = PyEval_SaveThread();                                                         \
        __typeof__(call) returned = call;                                                                    \
        PyEval_RestoreThread(paused);                                                                        \
        returned;                                                                                            \
    })

/* module.c */
/* Raises kport's last error, and returns NULL. */
PyObject *raise_last_error(void);
PyObject *none_or_raise(kp_status status);
/* For "O&": an int, or a capsule from new_handle(). */
int to_pointer(PyObject *object, void *out_pointer);
/* Takes the pointer, also on failure. */
PyObject *new_handle(void *pointer, void (*release)(void *));
PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);
void free_instance(PyObject *self);

/* queues.c */
typedef struct queue_object {
    PyObject head;
    kp_queue *queue;
    kp_device *device;
    bool uses_host_memory, is_capturing;
} queue_object;

int add_queues(PyObject *module);
/* For "O&". */
int to_queue(PyObject *object, void *out_queue);
/* Borrowed; NULL before the first use of the default queue. */
queue_object *current_queue(void);
/* False with an exception, which may be Ctrl-C's. */
bool wait_for_queue(const queue_object *queue);

/* pending.c */
bool track_queue(queue_object *owner);
void disown_queue(const queue_object *owner);
/* Calls `release(pointer)` once all the work that is enqueued now is done. */
void release_later(void *pointer, void (*release)(void *));
/* The same for a reference to the object, which this adds. */
void keep_while_pending(PyObject *object);
void release_what_is_due(void);
int add_pending(PyObject *module);

/* launches.c */
extern PyTypeObject *launch_type;
typedef struct launch_object {
    PyObject head;
    kp_launch launch;
} launch_object;

int add_launches(PyObject *module);
/* Of `kernel[blocks, threads]`. */
PyObject *launch_of_threads(PyObject *module, PyObject *args, PyObject *keywords);

/* The others add their functions and types. */
int add_kernels(PyObject *module);
int add_calls(PyObject *module);
int add_blobs(PyObject *module);
int add_dlpack(PyObject *module);

#endif
