/* kport._core: the calls into libkport, and the few paths that must be fast. kport/_core.pyi has the types.
 */
#ifndef KP_PYTHON_CORE_H
#define KP_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#define Py_LIMITED_API 0x030b0000
#include <Python.h>
#include <structmember.h>

#include <kport/algorithms.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TYPE_SLOT(name, function) {name, __extension__(void *)(function)}
#define WITH_KEYWORDS(function) (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

#define FUNCTION(name) static PyObject *name(PyObject *module __attribute__((unused)), PyObject *args)
#define TAKE(...)                                                                                            \
    if (!PyArg_ParseTuple(args, __VA_ARGS__))                                                                \
    return NULL
#define ADD(name) {#name, name, METH_VARARGS, NULL}

/* Runs a call that may block or take long, while other threads go on. */
#define WITHOUT_GIL(call)                                                                                    \
    __extension__({                                                                                          \
        PyThreadState *paused = PyEval_SaveThread();                                                         \
        __typeof__(call) returned = call;                                                                    \
        PyEval_RestoreThread(paused);                                                                        \
        returned;                                                                                            \
    })

/* module.c */
/* kport's last error, as an exception that is not raised. */
PyObject *last_error(void);
/* Raises kport's last error, and returns NULL. */
PyObject *raise_last_error(void);
PyObject *none_or_raise(kp_status status);
/* For "O&": an int, or a capsule from new_handle(). */
int to_pointer(PyObject *object, void *out_pointer);
/* Takes the pointer, also on failure. */
PyObject *new_handle(void *pointer, void (*release)(void *));
PyTypeObject *add_type(PyObject *module, PyType_Spec *spec);
void free_instance(PyObject *self);
PyObject *from_numpy(const char *name);

/* queues.c */
typedef struct queue_object {
    PyObject head;
    kp_queue *queue;
    kp_queue *direct; /* a blocking one, which runs brief work for this one while it is idle */
    kp_device *device;
    long user;              /* the thread whose work it took last */
    long stream;            /* the handle of the stream that it wraps, or 0 */
    PyObject *stream_owner; /* outlives the queue */
    unsigned launches;
    bool uses_host_memory, is_capturing;
    bool has_claims; /* an error of its work may lie with the device's Failures */
} queue_object;

/* A call blocks at 2^20 commands, where Ctrl-C does not reach. */
enum { MOST_BACKLOG = (1 << 20) - (1 << 15) };

int add_queues(PyObject *module);
/* For "O&". */
int to_queue(PyObject *object, void *out_queue);
/* The queue, or for None the current one, if this thread may enqueue there with no step of Python's.
 * Borrowed, and else NULL. */
queue_object *own_queue(PyObject *queue);

/* calls.c */
/* An event at the queue's present position, or NULL with kport's last error set. */
kp_event *new_record(const queue_object *q, kp_status (*record)(kp_event *, kp_queue *));

/* arrays.c */
enum { MOST_VIEW_AXES = 8 };

typedef struct plain_array {
    char *first;      /* the element at index 0 */
    char *start;      /* its lowest byte */
    Py_ssize_t bytes; /* from there to behind its highest */
    PyObject *dtype;  /* borrowed */
    bool is_numpys;
    bool is_from_elsewhere; /* another queue wrote it last */
} plain_array;

typedef struct layout {
    Py_ssize_t axes, shape[MOST_VIEW_AXES], strides[MOST_VIEW_AXES];
} layout;

int add_arrays(PyObject *module);
/* False, with no exception, unless the queue's work can use the array as it is, with no step of Python's.
 * Without `out_layout` it has to be contiguous. */
bool take_array(PyObject *object, const queue_object *queue, bool is_written, plain_array *out,
                layout *out_layout);

/* pending.c */
bool track_queue(queue_object *owner);
void disown_queue(const queue_object *owner);
/* Calls `release(pointer)` once all the work that is enqueued now is done. */
void release_later(void *pointer, void (*release)(void *));
/* The same for a reference to the object, which this adds. */
void keep_while_pending(PyObject *object);
void release_what_is_due(void);
int add_pending(PyObject *module);

/* arguments.c */
typedef struct param {
    int kind; /* 'b', 'i', 'u', 'f', '*', or 'v' for a view; with any other, no argument is plain */
    Py_ssize_t offset, size;
    /* The rest is for arrays, and of their elements. */
    PyObject *dtype; /* Python keeps it */
    Py_ssize_t element_size, alignment;
    Py_ssize_t axes, index_size;
    int is_written, is_restrict;
} param;

int add_arguments(void);
/* Writes the argument's bytes. False unless it is plainly right. A number may leave an exception too. */
bool take_argument(const param *p, PyObject *argument, const queue_object *queue, void *out,
                   plain_array *out_array);

/* launches.c */
extern PyTypeObject *launch_type;
typedef struct launch_object {
    PyObject head;
    kp_launch launch;
    bool names_shared_bytes;
} launch_object;

int add_launches(PyObject *module);
/* Of `kernel[blocks, threads, queue, shared_bytes]`. The queue is borrowed. */
PyObject *launch_of_key(PyObject *key, PyObject **out_queue);

/* The others add their functions and types. */
int add_kernels(PyObject *module);
int add_waits(PyObject *module);
int add_algorithms(PyObject *module);
int add_calls(PyObject *module);
int add_blobs(PyObject *module);
int add_dlpack(PyObject *module);

#endif
