/* Waits that Ctrl-C ends. They raise nothing else of their own: an error of the work is their result. */
#include "core.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>

enum { SPIN_NS = 50000, BACKLOG_CHECK_NS = 100000, SIGNAL_CHECK_NS = 50000000, SECOND_NS = 1000000000 };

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

/* Give one of the two. The queue's thread may need this very core. */
static bool ends_soon(kp_queue *queue, kp_event *event) {
    for (int64_t end = now_ns(CLOCK_MONOTONIC) + SPIN_NS; now_ns(CLOCK_MONOTONIC) < end; sched_yield())
        if (queue ? kp_queue_is_idle(queue) : kp_event_is_done(event))
            return true;
    return false;
}

static bool comes_soon(arrival *a) {
    int64_t end = now_ns(CLOCK_REALTIME) + SIGNAL_CHECK_NS;
    return !sem_timedwait(&a->has_come, &(struct timespec){end / SECOND_NS, end % SECOND_NS});
}

/* In kport's waits a thread may run a kernel itself, and no signal ends that. So the one thread that Python
 * gives signals to leaves the work to the queue's. */
static bool gets_signals(void) {
    return syscall(SYS_gettid) == getpid();
}

/* False with an exception. */
static bool sleep_until_passed(kp_queue *queue) {
    arrival *a = calloc(1, sizeof *a);
    if (!a)
        return PyErr_NoMemory();
    sem_init(&a->has_come, 0, 0);
    if (kp_enqueue_callback(queue, arrive, a)) {
        free(a);
        return raise_last_error();
    }
    bool has_come = false;
    do
        has_come = WITHOUT_GIL(comes_soon(a));
    while (!has_come && !PyErr_CheckSignals());
    leave(a);
    return has_come;
}

static bool run_until_passed(const queue_object *q) {
    kp_event *event = new_record(q, kp_event_record);
    if (!event)
        return raise_last_error();
    WITHOUT_GIL(kp_event_wait(event));
    kp_event_release(event);
    return true;
}

/* Waits for the queue's work so far, and leaves its error there. The GIL keeps a capture from starting
 * between the test for one and what is enqueued. */
FUNCTION(reach) {
    queue_object *q = NULL;
    TAKE("O&", to_queue, &q);
    const bool sleeps = !kp_queue_is_idle(q->queue) && gets_signals();
    if (sleeps ? WITHOUT_GIL(ends_soon(q->queue, NULL)) : kp_queue_is_idle(q->queue))
        Py_RETURN_NONE;
    return q->is_capturing || (sleeps ? sleep_until_passed(q->queue) : run_until_passed(q))
               ? Py_NewRef(Py_None)
               : NULL;
}

/* For a queue that was reached. */
FUNCTION(settle) {
    queue_object *q = NULL;
    TAKE("O&", to_queue, &q);
    if (WITHOUT_GIL(kp_queue_wait(q->queue)))
        return last_error();
    release_what_is_due();
    Py_RETURN_NONE;
}

static bool sleep_until_done(kp_device *device, kp_event *event) {
    kp_queue *waiter = NULL;
    const bool is_done =
        kp_queue_create(device, KP_QUEUE_ASYNC, &waiter) || kp_queue_wait_event(waiter, event)
            ? raise_last_error() != NULL
            : sleep_until_passed(waiter);
    kp_queue_release(waiter);
    return is_done;
}

FUNCTION(wait_event) {
    kp_device *device = NULL;
    kp_event *event = NULL;
    TAKE("O&O&", to_pointer, &device, to_pointer, &event);
    if (!kp_event_is_done(event) && gets_signals() && !WITHOUT_GIL(ends_soon(NULL, event)) &&
        !sleep_until_done(device, event))
        return NULL;
    return WITHOUT_GIL(kp_event_wait(event)) ? last_error() : Py_NewRef(Py_None);
}

FUNCTION(wait_for_backlog) {
    queue_object *q = NULL;
    unsigned long most = MOST_BACKLOG;
    TAKE("O&|k", to_queue, &q, &most);
    while (kp_queue_backlog(q->queue) > most && !kp_queue_is_idle(q->queue)) {
        WITHOUT_GIL(nanosleep(&(struct timespec){0, BACKLOG_CHECK_NS}, NULL));
        if (PyErr_CheckSignals())
            return NULL;
    }
    Py_RETURN_NONE;
}

int add_waits(PyObject *module) {
    static PyMethodDef functions[] = {ADD(reach), ADD(settle), ADD(wait_event), ADD(wait_for_backlog), {0}};
    return PyModule_AddFunctions(module, functions);
}
