/* Keeps other libraries' memory alive while enqueued work may use it. kp_free() does that for kport's own.
 * What is still in use when Python ends is never released. The GIL guards all of this. */
#include "core.h"

/* A queue stays here after its owner has gone, until it is idle. */
typedef struct tracked {
    struct tracked *next;
    kp_queue *queue;
    const queue_object *owner;
} tracked;

/* Those of one release stand in a row, and the last has the pointer. */
typedef struct milestone {
    struct milestone *next;
    kp_queue *queue;
    kp_event *event; /* if NULL, the queue has to be idle */
    void *pointer;
    void (*release)(void *);
} milestone;

static tracked *queues;
static milestone *oldest, *newest;

bool track_queue(queue_object *owner) {
    tracked *t = malloc(sizeof *t);
    if (!t)
        return PyErr_NoMemory();
    *t = (tracked){queues, kp_queue_retain(owner->queue), owner};
    queues = t;
    return true;
}

static void forget_idle_orphans(void) {
    for (tracked **link = &queues, *t; (t = *link);) {
        if (t->owner || !kp_queue_is_idle(t->queue)) {
            link = &t->next;
            continue;
        }
        *link = t->next;
        kp_queue_release(t->queue);
        free(t);
    }
}

void disown_queue(const queue_object *owner) {
    for (tracked *t = queues; t; t = t->next)
        t->owner = t->owner == owner ? NULL : t->owner;
    forget_idle_orphans();
}

void release_what_is_due(void) {
    forget_idle_orphans();
    while (oldest && (oldest->event ? kp_event_is_done(oldest->event) : kp_queue_is_idle(oldest->queue))) {
        /* A release may run Python code, and so come back here. */
        milestone passed = *oldest;
        free(oldest);
        oldest = passed.next;
        kp_event_release(passed.event);
        kp_queue_release(passed.queue);
        if (passed.release)
            passed.release(passed.pointer);
    }
}

static kp_event *present_position(const tracked *t) {
    kp_event *event = NULL;
    if ((t->owner && t->owner->is_capturing) || kp_event_create(kp_queue_device(t->queue), &event) ||
        !kp_event_record(event, t->queue))
        return event;
    kp_event_release(event);
    return NULL;
}

void release_later(void *pointer, void (*release)(void *)) {
    milestone *last = NULL;
    for (const tracked *t = queues; t; t = t->next) {
        if (kp_queue_is_idle(t->queue))
            continue;
        last = malloc(sizeof *last);
        if (!last)
            return; /* a leak does less harm than an early release */
        *last = (milestone){.queue = kp_queue_retain(t->queue), .event = present_position(t)};
        *(oldest ? &newest->next : &oldest) = last;
        newest = last;
    }
    if (last) {
        last->pointer = pointer;
        last->release = release;
    } else {
        release(pointer);
    }
    release_what_is_due();
}

static void drop_reference(void *object) {
    Py_DECREF((PyObject *)object);
}

void keep_while_pending(PyObject *object) {
    release_later(Py_NewRef(object), drop_reference);
}

static void drop_reference_later(void *object) {
    release_later(object, drop_reference);
}

static PyObject *guard(PyObject *module, PyObject *object) {
    (void)module;
    return new_handle(Py_NewRef(object), drop_reference_later);
}

int add_pending(PyObject *module) {
    static PyMethodDef functions[] = {{"guard", guard, METH_O, NULL}, {0}};
    return PyModule_AddFunctions(module, functions);
}
