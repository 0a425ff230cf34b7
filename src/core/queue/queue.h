/* A queue runs commands in order. docs/architecture.md explains who runs them, and when. */
#ifndef KP_QUEUE_H
#define KP_QUEUE_H

#include "command.h"
#include "fifo.h"

enum { KP_MAX_PENDING = 1 << 20 };

/* What a capturing queue does in place of its usual work. The graph layer fills it in. */
typedef struct kp_recorder {
    kp_status (*add)(kp_queue *queue, const kp_command *command);
    kp_status (*record)(kp_queue *queue, struct kp_mark *mark);
    /* Also for a queue that does not capture yet, if the mark is a capture's. */
    kp_status (*wait)(kp_queue *queue, const struct kp_mark *mark);
    void *(*alloc)(kp_queue *queue, kp_mem_kind kind, size_t bytes);
    kp_status (*free)(kp_queue *queue, void *p);
    kp_status (*keep_module)(kp_queue *queue, kp_module *module);
    /* Fails the capture with this thread's last error. */
    void (*spoil)(kp_queue *queue);
    /* For when the program lets go of the queue. */
    void (*leave)(kp_queue *queue);
} kp_recorder;

struct kp_queue {
    kp_refs users; /* the program's references, which together hold one of `refs` */
    kp_refs refs;
    kp_device *device;
    kp_queue_kind kind;
    _Atomic(void *) stream;
    bool owns_stream;
    atomic_bool has_outside_work; /* the program knows the stream, and may add work that the plugin misses */

    _Atomic(const kp_recorder *) recorder; /* while it captures */
    struct kp_branch *branch;              /* the recorder's own */

    /* Under the device's lock. */
    kp_queue *next;
    uint64_t number;

    /* A position counts the commands that the core holds or held; those that went straight to a stream are
     * the driver's to keep in order. */
    _Alignas(KP_CACHE_LINE) pthread_mutex_t submit_lock;
    _Atomic uint64_t pushed;
    uint64_t executed_seen; /* the producers' stale copy */
    bool has_pump;
    _Alignas(KP_CACHE_LINE) _Atomic uint64_t executed;
    atomic_bool has_runner;
    _Atomic uint64_t wake_at; /* the least position that a sleeper waits for */
    _Alignas(KP_CACHE_LINE) atomic_uint pump_state;
    atomic_bool is_closing, is_finished, is_polled;
    kp_fifo fifo;

    pthread_mutex_t lock; /* guards `error`, and sleeping on `progress` */
    pthread_cond_t progress;
    atomic_bool has_error;
    kp_error error;
    atomic_uint failures; /* how many were noted, also behind another */

    _Atomic(struct kp_reports *) reports; /* once a kernel may have asserted or printed */
    void *observed;                       /* the observers' own */
};

/* Closes a public function that enqueues: a graph must not lack a command without a word. */
static inline kp_status kp_enqueued(kp_queue *queue, kp_status status) {
    const kp_recorder *recorder = status ? queue->recorder : NULL;
    if (recorder)
        recorder->spoil(queue);
    return status;
}

/* As KP_NEED(), in such a function. */
#define KP_NEED_IN(queue, argument) KP_TRY(kp_enqueued(queue, kp_need(argument, __func__, #argument)))

/* queue.c */
void kp_queue_unref(kp_queue *queue);
/* Keeps this thread's last error for the queue's next wait, unless one is there. Returns `status`. */
kp_status kp_queue_note(kp_queue *queue, kp_status status);
/* Copies out the error that the queue holds, and returns its status. */
kp_status kp_queue_peek_error(kp_queue *queue, kp_error *out_error);
/* The same, and with `clear` the queue holds it no longer. */
kp_status kp_queue_read_error(kp_queue *queue, bool clear, kp_error *out_error);
/* Refuses a capturing queue, and fails its capture. */
kp_status kp_queue_need_running(kp_queue *queue, const char *function);
/* Waits for the stream, and notes what went wrong on it. */
kp_status kp_queue_settle(kp_queue *queue);
/* Takes a closing queue, whose work is done, off its device. */
void kp_queue_finish(kp_queue *queue);

/* runner.c */
/* Runs the command now or copies it for later; `*out_position` is 0 if it ran. On failure it never will. */
kp_status kp_submit_at(kp_queue *queue, const kp_command *command, uint64_t *out_position);
kp_status kp_submit(kp_queue *queue, const kp_command *command);
/* Blocks until the commands up to `position` have run, and runs them itself if nobody else does. */
kp_status kp_queue_reach(kp_queue *queue, uint64_t position);
/* Whether this thread is inside a command of the queue. */
bool kp_is_inside(const kp_queue *queue);
bool kp_is_inside_device(const kp_device *device);
/* For a thread that polls for a position. */
void kp_queue_nudge(kp_queue *queue, uint64_t position);
kp_status kp_pump_start(kp_queue *queue);
void kp_pump_wake(kp_queue *queue);

#endif
