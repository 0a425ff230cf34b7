/* Queues, the thread that each works for, and the one that a thread uses unless told. */
#include "core.h"

static PyTypeObject *queue_type;
static PyObject *default_queue;

/* A `with queue:` of this thread. It is in C so that Ctrl-C cannot come between its steps. */
typedef struct entered {
    struct entered *outer;
    PyObject *queue;
} entered;

static _Thread_local entered *innermost;

/* Unlike the system's, these numbers are never used again. */
static long this_thread(void) {
    static long count;
    static _Thread_local long number;
    if (!number)
        number = ++count;
    return number;
}

int to_queue(PyObject *object, void *out_queue) {
    if (!PyObject_TypeCheck(object, queue_type) || !((queue_object *)object)->queue)
        return PyErr_Format(PyExc_TypeError, "expected a kport.Queue, not %R", object) != NULL;
    *(queue_object **)out_queue = (queue_object *)object;
    return 1;
}

static PyObject *current(void) {
    return innermost ? innermost->queue : default_queue ? default_queue : Py_None;
}

queue_object *own_queue(PyObject *queue) {
    queue = queue == Py_None ? current() : queue;
    queue_object *q = PyObject_TypeCheck(queue, queue_type) ? (queue_object *)queue : NULL;
    return q && q->user == this_thread() && !q->is_capturing ? q : NULL;
}

static int create(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    queue_object *q = (queue_object *)self;
    int uses_host_memory = 0, kind = KP_QUEUE_ASYNC;
    PyObject *stream_owner = NULL;
    if (q->queue)
        return PyErr_Format(PyExc_TypeError, "the queue is made already") ? 0 : -1;
    if (!PyArg_ParseTuple(args, "O&pp|lO", to_pointer, &q->device, &uses_host_memory, &kind, &q->stream,
                          &stream_owner))
        return -1;
    void *const stream = (void *)q->stream; /* NOLINT(performance-no-int-to-ptr) */
    if (stream ? kp_queue_wrap(q->device, (kp_queue_kind)kind, stream, &q->queue)
               : kp_queue_create(q->device, (kp_queue_kind)kind, &q->queue))
        return raise_last_error() ? 0 : -1;
    q->uses_host_memory = uses_host_memory;
    q->stream_owner = Py_XNewRef(stream_owner);
    return kind == KP_QUEUE_BLOCKING || track_queue(q) ? 0 : -1;
}

static void destroy(PyObject *self) {
    queue_object *q = (queue_object *)self;
    disown_queue(q);
    /* As Python ends, another library's stream may be gone already. */
    if (Py_IsInitialized()) {
        /* So may a wrapped one be after this, and then no command may still be held back for it. */
        if (q->stream_owner && q->stream_owner != Py_None)
            WITHOUT_GIL(kp_queue_native(q->queue, &(void *){NULL}));
        kp_queue_release(q->queue);
    }
    kp_queue_release(q->direct);
    Py_XDECREF(q->stream_owner);
    free_instance(self);
}

static PyObject *enter(PyObject *self, PyObject *unused) {
    (void)unused;
    entered *e = malloc(sizeof *e);
    if (!e)
        return PyErr_NoMemory();
    *e = (entered){innermost, Py_NewRef(self)};
    innermost = e;
    return Py_NewRef(self);
}

/* Generators and coroutines may leave in any order. */
static PyObject *leave(PyObject *self, PyObject *exception) {
    (void)exception;
    entered **link = &innermost;
    while (*link && (*link)->queue != self)
        link = &(*link)->outer;
    entered *e = *link;
    if (e) {
        *link = e->outer;
        free(e);
        Py_DECREF(self);
    }
    Py_RETURN_NONE;
}

static PyObject *set_default_queue(PyObject *module, PyObject *queue) {
    (void)module;
    default_queue = default_queue ? default_queue : Py_NewRef(queue);
    Py_RETURN_NONE;
}

static PyObject *current_queue(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_NewRef(current());
}

static PyObject *thread_number(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyLong_FromLong(this_thread());
}

int add_queues(PyObject *module) {
    static PyMemberDef members[] = {{"_user", T_LONG, offsetof(queue_object, user), 0, NULL},
                                    {"_stream", T_LONG, offsetof(queue_object, stream), 0, NULL},
                                    {"_is_capturing", T_BOOL, offsetof(queue_object, is_capturing), 0, NULL},
                                    {"_has_claims", T_BOOL, offsetof(queue_object, has_claims), 0, NULL},
                                    {0}};
    static PyMethodDef methods[] = {
        {"__enter__", enter, METH_NOARGS, NULL}, {"__exit__", leave, METH_VARARGS, NULL}, {0}};
    static PyType_Slot slots[] = {TYPE_SLOT(Py_tp_init, create),
                                  TYPE_SLOT(Py_tp_dealloc, destroy),
                                  {Py_tp_members, members},
                                  {Py_tp_methods, methods},
                                  {0}};
    static PyType_Spec spec = {"kport._core.Queue", sizeof(queue_object), 0, Py_TPFLAGS_BASETYPE, slots};
    static PyMethodDef functions[] = {{"set_default_queue", set_default_queue, METH_O, NULL},
                                      {"current_queue", current_queue, METH_NOARGS, NULL},
                                      {"thread_number", thread_number, METH_NOARGS, NULL},
                                      {0}};
    queue_type = add_type(module, &spec);
    return queue_type ? PyModule_AddFunctions(module, functions) : -1;
}
