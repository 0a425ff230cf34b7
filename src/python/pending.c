/* Keeps other libraries' memory alive while enqueued work may use it. kp_free() does that for kport's own.
 * What is left when Python ends is never released. The GIL guards all of this. */
#include "core.h"

/* When its owner has gone, an event stands for the queue, since a stream that it wrapped may go too. */
typedef struct tracked {
    struct tracked *next;
    const queue_object *owner;
    kp_event *end;
} tracked;

/* Those of one release stand in a row, and the last has the pointer. */
typedef struct milestone {
    struct milestone *next;
    kp_event *event;
    kp_queue *queue; /* without an event, this has to be idle */
    void *pointer;
    void (*release)(void *);
} milestone;

static tracked *queues;
static milestone *oldest, *newest;

bool track_queue(queue_object *owner) {
    tracked *t = malloc(sizeof *t);
    if (!t)
        return PyErr_NoMemory();
    *t = (tracked){queues, owner, NULL};
    queues = t;
    return true;
}

static void forget_idle_orphans(void) {
    for (tracked **link = &queues, *t; (t = *link);) {
        if (t->owner || (t->end && !kp_event_is_done(t->end))) {
            link = &t->next;
            continue;
        }
        *link = t->next;
        kp_event_release(t->end);
        free(t);
    }
}

static kp_event *present_position(const queue_object *q) {
    return q->is_capturing ? NULL : new_record(q, kp_event_record);
}

void disown_queue(const queue_object *owner) {
    for (tracked *t = queues; t; t = t->next) {
        if (t->owner != owner)
            continue;
        t->owner = NULL;
        if (Py_IsInitialized() && !kp_queue_is_idle(owner->queue) && !(t->end = present_position(owner)))
            kp_queue_wait(owner->queue);
    }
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

void release_later(void *pointer, void (*release)(void *)) {
    if (!Py_IsInitialized())
        return;
    milestone *last = NULL;
    for (const tracked *t = queues; t; t = t->next) {
        if (t->owner ? kp_queue_is_idle(t->owner->queue) : kp_event_is_done(t->end))
            continue;
        last = malloc(sizeof *last);
        if (!last)
            return; /* a leak does less harm than an early release */
        kp_event *event = t->owner ? present_position(t->owner) : kp_event_retain(t->end);
        *last = (milestone){.event = event,
                            .queue = !event && t->owner ? kp_queue_retain(t->owner->queue) : NULL};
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
