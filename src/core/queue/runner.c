/* Gets commands run: by the caller, by a thread that waits for them, or by the queue's own pump thread. */
#include "os/thread.h"
#include "retire.h"

#include <sched.h>
#include <string.h>

enum { PUMP_AWAKE, PUMP_NAPPING, PUMP_ASLEEP };

/* While launches keep coming the pump polls, which spares each of them a system call. */
enum { NAP_NS = 200000, WAIT_SPIN_NS = 3000, LINGER_NS = 30000 };

typedef struct frame {
    const kp_queue *queue;
    const struct frame *outer;
} frame;

static _Thread_local const frame *innermost;

bool kp_is_inside(const kp_queue *queue) {
    for (const frame *f = innermost; f; f = f->outer)
        if (f->queue == queue)
            return true;
    return false;
}

bool kp_is_inside_device(const kp_device *device) {
    for (const frame *f = innermost; f; f = f->outer)
        if (f->queue->device == device)
            return true;
    return false;
}

static kp_status fail_deadlock(void) {
    return kp_fail(KP_ERR_DEADLOCK,
                   "a host task or callback may not wait for its own queue, as that would "
                   "never end; use another queue, or an async one that it does not wait for");
}

static kp_status run(kp_queue *queue, const kp_command *command) {
    frame here = {queue, innermost};
    if (command->is_on_host)
        innermost = &here;
    kp_status status = kp_queue_note(queue, kp_perform(queue, command));
    innermost = here.outer;
    kp_command_drop(command);
    return status;
}

static void wake_sleepers(kp_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    atomic_store(&queue->wake_at, UINT64_MAX);
    pthread_cond_broadcast(&queue->progress);
    pthread_mutex_unlock(&queue->lock);
}

static void advance(kp_queue *queue, uint64_t position) {
    KP_ANNOUNCE(&queue->executed, position);
    if (position >= atomic_load(&queue->wake_at))
        wake_sleepers(queue);
}

void kp_pump_wake(kp_queue *queue) {
    if (atomic_load(&queue->pump_state) != PUMP_AWAKE &&
        atomic_exchange(&queue->pump_state, PUMP_AWAKE) != PUMP_AWAKE)
        kp_futex_wake_all(&queue->pump_state);
}

static bool can_run(kp_queue *queue) {
    return queue->kind == KP_QUEUE_ASYNC && !atomic_load(&queue->has_runner) &&
           atomic_load(&queue->executed) < atomic_load(&queue->pushed);
}

/* False if another thread is running the queue. */
static bool try_run_to(kp_queue *queue, uint64_t position, bool is_pump) {
    if (!can_run(queue) || atomic_exchange(&queue->has_runner, true))
        return false;
    uint64_t done = atomic_load_explicit(&queue->executed, memory_order_relaxed);
    while (done < position && (!is_pump || kp_is_running())) {
        run(queue, kp_fifo_pop(&queue->fifo));
        advance(queue, ++done);
    }
    KP_ANNOUNCE(&queue->has_runner, false);
    if (done < atomic_load(&queue->pushed)) {
        if (atomic_load(&queue->wake_at) != UINT64_MAX)
            wake_sleepers(queue);
        kp_pump_wake(queue);
    }
    return true;
}

static void sleep_until(kp_queue *queue, uint64_t position) {
    for (int64_t end = kp_now_ns() + WAIT_SPIN_NS; kp_now_ns() < end; kp_cpu_relax())
        if (atomic_load(&queue->executed) >= position || can_run(queue))
            return;
    pthread_mutex_lock(&queue->lock);
    if (position < atomic_load(&queue->wake_at))
        KP_ANNOUNCE(&queue->wake_at, position);
    if (atomic_load(&queue->executed) < position && !can_run(queue))
        pthread_cond_wait(&queue->progress, &queue->lock);
    pthread_mutex_unlock(&queue->lock);
}

kp_status kp_queue_reach(kp_queue *queue, uint64_t position) {
    while (atomic_load(&queue->executed) < position) {
        if (try_run_to(queue, position, false))
            continue;
        if (kp_is_inside(queue))
            return fail_deadlock();
        sleep_until(queue, position);
    }
    return KP_OK;
}

void kp_queue_nudge(kp_queue *queue, uint64_t position) {
    if (!kp_is_running()) {
        try_run_to(queue, position, false); /* the pump has stopped */
    } else if (!atomic_load(&queue->has_runner)) {
        kp_pump_wake(queue);
    }
    if (!atomic_load_explicit(&queue->is_polled, memory_order_relaxed))
        atomic_store_explicit(&queue->is_polled, true, memory_order_relaxed);
}

/* A thread that polls for its work runs none itself, and is likely to come back with more at once. */
static bool gets_more_soon(kp_queue *queue) {
    if (!atomic_exchange_explicit(&queue->is_polled, false, memory_order_relaxed))
        return false;
    for (int64_t end = kp_now_ns() + LINGER_NS; kp_now_ns() < end; sched_yield())
        if (can_run(queue))
            return true;
    return false;
}

/* The next push starts another. The reference keeps kp_queue_release() from counting on this one meanwhile.
 */
static bool try_end_pump(kp_queue *queue) {
    size_t users = atomic_load(&queue->users);
    if (!users || !atomic_compare_exchange_strong(&queue->users, &users, users + 1))
        return false;
    pthread_mutex_lock(&queue->submit_lock);
    bool ends = atomic_load(&queue->executed) == atomic_load(&queue->pushed);
    queue->has_pump = !ends;
    pthread_mutex_unlock(&queue->submit_lock);
    kp_queue_release(queue);
    if (ends)
        kp_queue_unref(queue);
    return ends;
}

static void *pump(void *argument) {
    kp_queue *queue = argument;
    pthread_setname_np(pthread_self(), "kport-queue");
    for (uint64_t seen = 0; kp_is_running() && !atomic_load(&queue->is_closing);) {
        uint64_t pushed = atomic_load(&queue->pushed);
        if (try_run_to(queue, pushed, true))
            continue;
        kp_collect(queue->device);
        if (gets_more_soon(queue))
            continue;
        unsigned rest = pushed == seen ? PUMP_ASLEEP : PUMP_NAPPING;
        seen = pushed;
        KP_ANNOUNCE(&queue->pump_state, rest);
        bool is_wanted = can_run(queue) || atomic_load(&queue->is_closing) ||
                         kp_futex_wait(&queue->pump_state, rest, rest == PUMP_NAPPING ? NAP_NS : KP_IDLE_NS);
        atomic_store(&queue->pump_state, PUMP_AWAKE);
        if (!is_wanted && rest == PUMP_ASLEEP && try_end_pump(queue))
            return NULL;
    }
    for (uint64_t pushed;
         kp_is_running() && (pushed = atomic_load(&queue->pushed)) > atomic_load(&queue->executed);)
        if (!try_run_to(queue, pushed, true))
            sleep_until(queue, pushed);
    if (kp_is_running()) {
        if (!atomic_load(&queue->is_finished)) {
            kp_queue_settle(queue);
            kp_queue_finish(queue);
        }
        kp_queue_unref(queue);
    }
    return NULL;
}

kp_status kp_pump_start(kp_queue *queue) {
    if (queue->has_pump)
        return KP_OK;
    pthread_t thread;
    kp_ref(&queue->refs);
    queue->has_pump = true;
    int code = kp_thread_start(&thread, pump, queue);
    if (code) {
        queue->has_pump = false;
        kp_unref(&queue->refs);
        return kp_fail(KP_ERR_NOMEM, "cannot start a queue's thread: %s", strerror(code));
    }
    pthread_detach(thread);
    return KP_OK;
}

static kp_status submit_blocking(kp_queue *queue, const kp_command *command, uint64_t *out_position) {
    if (pthread_mutex_trylock(&queue->submit_lock)) {
        if (kp_is_inside(queue))
            return fail_deadlock();
        pthread_mutex_lock(&queue->submit_lock);
    }
    /* A host task may release the queue. */
    bool is_held = command->is_on_host;
    if (is_held)
        kp_ref(&queue->refs);
    uint64_t position = atomic_load_explicit(&queue->pushed, memory_order_relaxed) + 1;
    atomic_store_explicit(&queue->pushed, position, memory_order_release);
    kp_status status = run(queue, command);
    if (!status && kp_has_streams(queue->device))
        status = kp_queue_settle(queue);
    *out_position = 0;
    advance(queue, position);
    pthread_mutex_unlock(&queue->submit_lock);
    if (is_held)
        kp_queue_unref(queue);
    return status;
}

/* The position that must be reached before another push, or 0. */
static uint64_t back_pressure(kp_queue *queue, uint64_t pushed) {
    if (pushed - queue->executed_seen < KP_MAX_PENDING)
        return 0;
    queue->executed_seen = atomic_load(&queue->executed);
    if (pushed - queue->executed_seen < KP_MAX_PENDING || kp_is_inside(queue))
        return 0;
    return pushed - KP_MAX_PENDING + KP_MAX_PENDING / 16;
}

/* Nobody sees these happen, but by a later command or a wait. */
static bool can_wait_for_nap(const kp_command *command) {
    return !command->is_on_host && command->kind <= KP_COMMAND_GRAPH;
}

/* Under the submit lock. Sets `*out_wait` instead of submitting if the queue is full. */
static kp_status submit_async(kp_queue *queue, const kp_command *command, uint64_t *out_position,
                              uint64_t *out_wait) {
    uint64_t pushed = atomic_load_explicit(&queue->pushed, memory_order_relaxed);
    if (kp_has_streams(queue->device) && !command->is_on_host && atomic_load(&queue->executed) == pushed) {
        *out_position = 0;
        return run(queue, command);
    }
    *out_wait = back_pressure(queue, pushed);
    if (*out_wait)
        return KP_OK;
    KP_TRY(kp_pump_start(queue));
    void *slot = kp_fifo_push(&queue->fifo, command->size);
    if (!slot) {
        if (atomic_load(&queue->executed) == pushed || kp_is_inside(queue))
            return kp_fail_memory("a queue's pending work");
        *out_wait = pushed;
        return KP_OK;
    }
    memcpy(slot, command, command->size);
    *out_position = pushed + 1;
    KP_ANNOUNCE(&queue->pushed, pushed + 1);
    if (!can_wait_for_nap(command) || atomic_load(&queue->pump_state) == PUMP_ASLEEP)
        kp_pump_wake(queue);
    return KP_OK;
}

kp_status kp_submit_at(kp_queue *queue, const kp_command *command, uint64_t *out_position) {
    const kp_recorder *recorder = queue->recorder;
    if (recorder)
        return kp_enqueued(queue, recorder->add(queue, command));
    if (queue->kind == KP_QUEUE_BLOCKING)
        return submit_blocking(queue, command, out_position);
    /* The command may release the queue before this call is out of it. */
    bool is_held = command->is_on_host;
    if (is_held)
        kp_ref(&queue->refs);
    kp_status status;
    uint64_t wait;
    do {
        wait = 0;
        pthread_mutex_lock(&queue->submit_lock);
        status = submit_async(queue, command, out_position, &wait);
        pthread_mutex_unlock(&queue->submit_lock);
    } while (wait && (status = kp_queue_reach(queue, wait)) == KP_OK);
    if (is_held)
        kp_queue_unref(queue);
    return status;
}

kp_status kp_submit(kp_queue *queue, const kp_command *command) {
    uint64_t position;
    return kp_submit_at(queue, command, &position);
}
