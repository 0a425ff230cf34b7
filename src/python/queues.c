/* Queues, the one that a thread uses unless told, and a wait that Ctrl-C ends. */
#include "core.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>

enum { SPIN_NS = 50000, SIGNAL_CHECK_NS = 50000000, SECOND_NS = 1000000000 };

static PyTypeObject *queue_type;
static PyObject *default_queue;
static _Thread_local PyObject *chosen_queue;

int to_queue(PyObject *object, void *out_queue) {
    if (!PyObject_TypeCheck(object, queue_type) || !((queue_object *)object)->queue)
        return PyErr_Format(PyExc_TypeError, "expected a kport.Queue, not %R", object) != NULL;
    *(queue_object **)out_queue = (queue_object *)object;
    return 1;
}

queue_object *current_queue(void) {
    return (queue_object *)(chosen_queue ? chosen_queue : default_queue);
}

/* The waiting thread and the queue's callback share it, and either may be the last. */
typedef struct arrival {
    sem_t has_come;
    atomic_bool is_left;
} arrival;

static void leave(arrival *a) {
    if (atomic_exchange(&a->is_left, true))
        free(a);
}

static void arrive(void *user, kp_status so_far) {
    (void)so_far;
    sem_post(&((arrival *)user)->has_come);
    leave(user);
}

static int64_t now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

static bool ends_soon(kp_queue *queue) {
    for (int64_t end = now_ns(CLOCK_MONOTONIC) + SPIN_NS; now_ns(CLOCK_MONOTONIC) < end;)
        if (kp_queue_is_idle(queue))
            return true;
    return false;
}

static bool comes_soon(arrival *a) {
    int64_t end = now_ns(CLOCK_REALTIME) + SIGNAL_CHECK_NS;
    return !sem_timedwait(&a->has_come, &(struct timespec){end / SECOND_NS, end % SECOND_NS});
}

/* In kp_queue_wait() a thread may run a kernel itself, and no signal ends that. So the one thread that Python
 * gives signals to first leaves the work to the queue's. If that cannot be arranged, kp_queue_wait() says
 * why. */
static bool sleep_until_idle(kp_queue *queue) {
    arrival *a = WITHOUT_GIL(ends_soon(queue)) ? NULL : calloc(1, sizeof *a);
    if (!a || sem_init(&a->has_come, 0, 0) || WITHOUT_GIL(kp_enqueue_callback(queue, arrive, a))) {
        free(a);
        return true;
    }
    bool has_come = false;
    do
        has_come = WITHOUT_GIL(comes_soon(a));
    while (!has_come && !PyErr_CheckSignals());
    leave(a);
    return has_come;
}

bool wait_for_queue(const queue_object *queue) {
    if (!queue->is_capturing && syscall(SYS_gettid) == getpid() && !sleep_until_idle(queue->queue))
        return false;
    if (WITHOUT_GIL(kp_queue_wait(queue->queue)))
        return raise_last_error();
    release_what_is_due();
    return true;
}

static int create(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    queue_object *q = (queue_object *)self;
    int uses_host_memory = 0;
    if (q->queue)
        return PyErr_Format(PyExc_TypeError, "the queue is made already") ? 0 : -1;
    if (!PyArg_ParseTuple(args, "O&p", to_pointer, &q->device, &uses_host_memory))
        return -1;
    if (kp_queue_create(q->device, KP_QUEUE_ASYNC, &q->queue))
        return raise_last_error() ? 0 : -1;
    q->uses_host_memory = uses_host_memory;
    return track_queue(q) ? 0 : -1;
}

static void destroy(PyObject *self) {
    disown_queue((queue_object *)self);
    kp_queue_release(((queue_object *)self)->queue);
    free_instance(self);
}

static PyObject *wait_for(PyObject *module, PyObject *argument) {
    (void)module;
    queue_object *q = NULL;
    return to_queue(argument, (void *)&q) && wait_for_queue(q) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *set_capturing(PyObject *module, PyObject *args) {
    (void)module;
    queue_object *q = NULL;
    int is_capturing = 0;
    if (!PyArg_ParseTuple(args, "O&p", to_queue, &q, &is_capturing))
        return NULL;
    q->is_capturing = is_capturing;
    Py_RETURN_NONE;
}

/* Returns the one before. */
static PyObject *swap(PyObject **place, PyObject *queue) {
    queue_object *checked = NULL;
    if (queue != Py_None && !to_queue(queue, (void *)&checked))
        return NULL;
    PyObject *before = *place ? *place : Py_NewRef(Py_None);
    *place = Py_XNewRef((PyObject *)checked);
    return before;
}

static PyObject *choose_queue(PyObject *module, PyObject *queue) {
    (void)module;
    return swap(&chosen_queue, queue);
}

static PyObject *set_default_queue(PyObject *module, PyObject *queue) {
    (void)module;
    return swap(&default_queue, queue);
}

static PyObject *get_current_queue(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return Py_NewRef(current_queue() ? (PyObject *)current_queue() : Py_None);
}

int add_queues(PyObject *module) {
    static PyType_Slot slots[] = {TYPE_SLOT(Py_tp_init, create), TYPE_SLOT(Py_tp_dealloc, destroy), {0}};
    static PyType_Spec spec = {"kport._core.Queue", sizeof(queue_object), 0, Py_TPFLAGS_BASETYPE, slots};
    static PyMethodDef functions[] = {{"wait", wait_for, METH_O, NULL},
                                      {"set_capturing", set_capturing, METH_VARARGS, NULL},
                                      {"choose_queue", choose_queue, METH_O, NULL},
                                      {"set_default_queue", set_default_queue, METH_O, NULL},
                                      {"current_queue", get_current_queue, METH_NOARGS, NULL},
                                      {0}};
    queue_type = add_type(module, &spec);
    return queue_type ? PyModule_AddFunctions(module, functions) : -1;
}
