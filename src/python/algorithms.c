/* The algorithms. On a CPU whose queue is idle, one of modest size runs on the calling thread, since to cross
 * to the queue's thread and back takes longer than the work. */
#include "core.h"

enum { REDUCE, SCAN, COMPACT, SORT };
enum { MOST_ARRAYS = 3, TYPES = KP_TYPE_DOUBLE + 1 };
/* In elements. The first is as long as other threads should wait for the GIL, and the second Ctrl-C. */
enum { MOST_WITH_GIL = 1 << 16, MOST_AT_ONCE = 1 << 24 };

typedef struct job {
    int algorithm, option;
    kp_idx n;
    int types[MOST_ARRAYS]; /* each a kp_type, or 0 */
    void *arrays[MOST_ARRAYS];
    void *result;
} job;

static PyObject *type_numbers;     /* by dtype */
static PyObject *flag_dtypes;      /* a set */
static PyObject *scalars[TYPES];   /* NumPy arrays of one element, which make its scalars */
static void *scalar_places[TYPES]; /* their memory */

static kp_status run(kp_queue *queue, const job *j) {
    void *const *a = j->arrays;
    const kp_type type = (kp_type)j->types[0];
    switch (j->algorithm) {
    case REDUCE: return kp_reduce(queue, (kp_reduction)j->option, type, j->result, a[0], j->n);
    case SCAN: return (j->option ? kp_scan_inclusive : kp_scan_exclusive)(queue, type, a[0], a[1], j->n);
    case COMPACT: return kp_compact(queue, type, a[0], j->result, a[1], a[2], j->n);
    default:
        return j->types[1] ? kp_sort_pairs(queue, type, a[0], (kp_type)j->types[1], a[1], j->n)
                           : kp_sort(queue, type, a[0], j->n);
    }
}

static int type_of(PyObject *dtype) {
    PyObject *number = PyDict_GetItem(type_numbers, dtype);
    return (int)(number ? PyLong_AsLong(number) : 0);
}

static Py_ssize_t width_of(int type) {
    return type == KP_TYPE_INT32 || type == KP_TYPE_UINT32 || type == KP_TYPE_FLOAT ? 4 : 8;
}

FUNCTION(enqueue_algorithm) {
    queue_object *q = NULL;
    job j = {0};
    PyObject *first = NULL, *second = NULL;
    TAKE("O&iilOO|O&O&O&O&", to_queue, &q, &j.algorithm, &j.option, &j.n, &first, &second, to_pointer,
         &j.result, to_pointer, &j.arrays[0], to_pointer, &j.arrays[1], to_pointer, &j.arrays[2]);
    j.types[0] = type_of(first);
    j.types[1] = type_of(second);
    return none_or_raise(WITHOUT_GIL(run(q->queue, &j)));
}

/* False for all that Python has to prepare, or to refuse. `*waits` is set if an array is NumPy's. */
static bool take_arrays(job *j, const queue_object *queue, PyObject *const *objects, Py_ssize_t count,
                        bool *waits) {
    plain_array a[MOST_ARRAYS];
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!take_array(objects[i], queue, j->algorithm == SORT || (j->algorithm != REDUCE && i == 0), &a[i],
                        NULL))
            return false;
        const bool is_flags = i == 2;
        j->types[i] = type_of(a[i].dtype);
        j->arrays[i] = a[i].start;
        const Py_ssize_t width = is_flags ? 1 : width_of(j->types[i]);
        j->n = i ? j->n : a[0].bytes / width;
        const bool has_type = is_flags               ? PySet_Contains(flag_dtypes, a[i].dtype) == 1
                              : j->algorithm == SORT ? j->types[i]
                                                     : j->types[i] && j->types[i] == j->types[0];
        if (!has_type || (*waits && a[i].is_from_elsewhere) || a[i].bytes != j->n * width ||
            (uintptr_t)a[i].start & (size_t)(width - 1))
            return false;
        *waits |= a[i].is_numpys;
    }
    return true;
}

static bool call_lock(queue_object *queue, const char *method, const char *format) {
    PyObject *lock = PyObject_GetAttrString((PyObject *)queue, "_lock");
    PyObject *result = lock ? PyObject_CallMethod(lock, method, format, 0) : NULL;
    const bool succeeded = result && result != Py_False;
    Py_XDECREF(result);
    Py_XDECREF(lock);
    return succeeded;
}

/* at_once(queue, algorithm, option, *arrays) gives the result, or None if the work has to be enqueued. No
 * other thread's work starts in the queue meanwhile: each would need the GIL, and then the queue's lock. */
static PyObject *at_once(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    queue_object *q = own_queue(args[0]);
    kp_idx result = 0;
    job j = {(int)PyLong_AsLong(args[1]), (int)PyLong_AsLong(args[2]), .result = &result};
    bool waits = j.algorithm == REDUCE || j.algorithm == COMPACT;
    if (!q || !q->uses_host_memory || !take_arrays(&j, q, args + 3, count - 3, &waits) ||
        j.n > MOST_AT_ONCE || (waits && q->has_claims) || !kp_queue_is_idle(q->queue))
        Py_RETURN_NONE;
    if (!q->direct && kp_queue_create(q->device, KP_QUEUE_BLOCKING, &q->direct))
        return raise_last_error();
    const bool locks = j.n > MOST_WITH_GIL;
    if (locks && !call_lock(q, "acquire", "i"))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    const bool failed =
        (locks ? WITHOUT_GIL(run(q->direct, &j)) : run(q->direct, &j)) || (waits && kp_queue_wait(q->queue));
    if (locks && !call_lock(q, "release", NULL))
        return NULL;
    if (failed)
        return raise_last_error();
    if (j.algorithm != REDUCE)
        return PyLong_FromLong(result);
    memcpy(scalar_places[j.types[0]], &result, (size_t)width_of(j.types[0]));
    return PySequence_GetItem(scalars[j.types[0]], 0);
}

FUNCTION(describe_types) {
    TAKE("O!O", &PyDict_Type, &type_numbers, &flag_dtypes);
    Py_INCREF(type_numbers);
    Py_INCREF(flag_dtypes);
    PyObject *empty = from_numpy("empty"), *dtype = NULL, *number = NULL;
    for (Py_ssize_t at = 0; !PyErr_Occurred() && PyDict_Next(type_numbers, &at, &dtype, &number);) {
        const int type = type_of(dtype);
        Py_buffer kept;
        scalars[type] = PyObject_CallFunction(empty, "iO", 1, dtype);
        if (scalars[type] && !PyObject_GetBuffer(scalars[type], &kept, PyBUF_WRITABLE))
            scalar_places[type] = kept.buf;
    }
    Py_XDECREF(empty);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

int add_algorithms(PyObject *module) {
    static PyMethodDef functions[] = {ADD(enqueue_algorithm),
                                      ADD(describe_types),
                                      {"at_once", (PyCFunction)(void (*)(void))at_once, METH_FASTCALL, NULL},
                                      {0}};
    return PyModule_AddFunctions(module, functions);
}
