/* Queues, host tasks and events. */
#include "basics.kp.h"
#include "harness.h"

#include <pthread.h>
#include <sched.h>

static kp_event *recorded_in(kp_queue *in) {
    kp_event *event;
    OK(kp_event_create(kp_queue_device(in), &event));
    OK(kp_event_record(event, in));
    return event;
}

static kp_status raise_flag(void *flag) {
    atomic_store((atomic_bool *)flag, true);
    return KP_OK;
}

static kp_status count_call(void *count) {
    atomic_fetch_add((atomic_int *)count, 1);
    return KP_OK;
}

static kp_status fail_task(void *unused) {
    (void)unused;
    return KP_ERR_TASK;
}

static void note_status(void *seen, kp_status so_far) {
    *(int *)seen += 100 + (int)so_far;
}

CASE(a_blocking_queue_returns_after_the_work) {
    kp_queue *blocking = new_queue(device, KP_QUEUE_BLOCKING);
    int *x = ZEROS(int, 1000), last = 0;
    atomic_int calls = 0;
    OK(add_launch(blocking, kp_over(1000), 1000, 5, x));
    OK(kp_copy(blocking, &last, x + 999, sizeof last));
    OK(kp_enqueue_host(blocking, count_call, &calls));
    CHECK(last == 5 && calls == 1 && kp_queue_is_idle(blocking));
    FAILS(kp_enqueue_host(blocking, fail_task, NULL), KP_ERR_TASK, "host task");
    FAILS(kp_queue_wait(blocking), KP_ERR_TASK, "host task");
    OK(kp_queue_wait(blocking));
    kp_queue_release(blocking);
}

CASE(an_async_queue_makes_progress_alone) {
    volatile int *seen = kp_alloc(device, KP_MEM_PINNED, sizeof *seen);
    ONLY_IF(seen, "the device has no pinned memory");
    int *x = ZEROS(int, 1);
    atomic_bool *has_run = HOST(atomic_bool, 1);
    sleep_ms(5);
    OK(add_launch(queue, kp_over(1), 1, 9, x));
    OK(kp_copy(queue, (int *)seen, x, sizeof *x));
    OK(kp_enqueue_host(queue, raise_flag, has_run));
    CHECK(comes_true(has_run));
    EQUAL(*seen, 9);
    OK(kp_free(device, (int *)seen));
}

static kp_status count_call_and_linger(void *count) {
    int calls = atomic_fetch_add((atomic_int *)count, 1);
    for (volatile int i = 0; i < calls; i++) {
    }
    return KP_OK;
}

/* Each task is a little longer, so some end just as the waiter falls asleep. A lost wake-up hangs. */
CASE(a_wait_never_misses_the_end_of_the_work) {
    atomic_int *calls = HOST(atomic_int, 1);
    for (int round = 0; round < 3000; round++) {
        OK(kp_enqueue_host(queue, count_call_and_linger, calls));
        while (atomic_load(calls) == round)
            sched_yield();
        OK(kp_queue_wait(queue));
        CHECK(kp_queue_is_idle(queue));
    }
}

CASE(a_failed_host_task_skips_tasks_but_no_callback) {
    atomic_int *calls = HOST(atomic_int, 1);
    int *seen = HOST(int, 2);
    OK(kp_enqueue_callback(queue, note_status, &seen[0]));
    OK(kp_enqueue_host(queue, fail_task, NULL));
    OK(kp_enqueue_host(queue, count_call, calls));
    OK(kp_enqueue_callback(queue, note_status, &seen[1]));
    FAILS(kp_device_wait(device), KP_ERR_TASK, "KP_ERR_TASK");
    FAILS(kp_queue_wait(queue), KP_ERR_TASK, "KP_ERR_TASK");
    CHECK(*calls == 0 && seen[0] == 100 && seen[1] == 100 + KP_ERR_TASK);
    OK(kp_enqueue_host(queue, count_call, calls));
    OK(kp_queue_wait(queue));
    EQUAL(*calls, 1);
}

CASE(a_held_task_delays_only_its_own_queue) {
    int *x = ZEROS(int, 2), *seen = HOST(int, 2);
    kp_queue *other = new_queue(device, KP_QUEUE_ASYNC);
    gate *g = hold(queue);
    OK(add_launch(queue, kp_over(1), 1, 1, x));
    CHECK(comes_true(&g->is_reached) && !kp_queue_is_idle(queue));
    OK(add_launch(other, kp_over(1), 1, 2, x + 1));
    OK(kp_copy(other, seen, x, 2 * sizeof *x));
    OK(kp_queue_wait(other));
    CHECK(seen[0] == 0 && seen[1] == 2 && !kp_queue_is_idle(queue));
    open_gates();
    EQUAL(*FETCH(x, 1), 1);
    CHECK(kp_queue_is_idle(queue));
    kp_queue_release(other);
}

typedef struct inside {
    kp_queue *own;
    int *x;
    kp_status waited, device_waited;
    atomic_bool is_done;
} inside;

static kp_status call_kport(void *argument) {
    inside *task = argument;
    task->waited = kp_queue_wait(task->own);
    task->device_waited = kp_device_wait(device);
    kp_queue *other;
    kp_status status = kp_queue_create(device, KP_QUEUE_BLOCKING, &other);
    if (status)
        return status;
    status = add_launch(other, kp_over(1), 1, 3, task->x);
    kp_queue_release(other);
    kp_queue_release(task->own);
    atomic_store(&task->is_done, true);
    return status;
}

CASE(a_host_task_may_call_kport_and_release_its_queue) {
    for (kp_queue_kind kind = KP_QUEUE_ASYNC; kind <= KP_QUEUE_BLOCKING; kind++) {
        inside *task = HOST(inside, 1);
        task->own = new_queue(device, kind);
        task->x = ZEROS(int, 1);
        OK(kp_enqueue_host(task->own, call_kport, task));
        CHECK(comes_true(&task->is_done));
        CHECK(task->waited == KP_ERR_DEADLOCK && task->device_waited == KP_ERR_DEADLOCK);
        EQUAL(*FETCH(task->x, 1), 3);
    }
}

CASE(a_released_queue_still_runs_its_work) {
    kp_queue *released = new_queue(device, KP_QUEUE_ASYNC);
    int *x = ZEROS(int, 1);
    atomic_int *calls = HOST(atomic_int, 1);
    atomic_bool *is_done = HOST(atomic_bool, 1);
    hold(released);
    for (int i = 0; i < 500; i++) {
        OK(add_launch(released, kp_over(1), 1, 1, x));
        OK(kp_enqueue_host(released, count_call, calls));
    }
    OK(kp_enqueue_host(released, raise_flag, is_done));
    kp_queue_release(released);
    EQUAL(*calls, 0);
    open_gates();
    CHECK(comes_true(is_done));
    CHECK(*calls == 500 && *FETCH(x, 1) == 500);
}

static void *block_at_gate(void *g) {
    kp_queue *blocking = NULL;
    if (!kp_queue_create(device, KP_QUEUE_BLOCKING, &blocking))
        kp_enqueue_host(blocking, wait_at_gate, g);
    kp_queue_release(blocking);
    return NULL;
}

static void *open_soon(void *g) {
    sleep_ms(30);
    atomic_store(&((gate *)g)->is_open, true);
    return NULL;
}

CASE(a_device_wait_covers_a_task_in_a_blocking_queue) {
    gate *g = new_gate();
    pthread_t blocked, opener;
    CHECK(!pthread_create(&blocked, NULL, block_at_gate, g));
    CHECK(comes_true(&g->is_reached));
    CHECK(!pthread_create(&opener, NULL, open_soon, g));
    OK(kp_device_wait(device));
    bool had_passed = atomic_load(&g->is_passed);
    pthread_join(blocked, NULL);
    pthread_join(opener, NULL);
    CHECK(had_passed);
}

CASE(a_wait_binds_to_the_record_in_force) {
    kp_queue *second = new_queue(device, KP_QUEUE_ASYNC);
    int *x = ZEROS(int, 1), *seen = HOST(int, 1);
    hold(queue);
    OK(add_launch(queue, kp_over(1), 1, 6, x));
    kp_event *event = recorded_in(queue);
    OK(kp_queue_wait_event(second, event));
    OK(kp_copy(second, seen, x, sizeof *x));
    OK(kp_event_record(event, second));
    sleep_ms(5);
    CHECK(!kp_event_is_done(event) && !kp_queue_is_idle(second));
    open_gates();
    OK(kp_event_wait(event));
    CHECK(*seen == 6 && kp_event_is_done(event));
    OK(kp_queue_wait(second));
    kp_event_release(event);
    kp_queue_release(second);
}

CASE(events_order_two_queues_without_the_host) {
    enum { N = 1 << 18, ROUNDS = 20 };
    kp_queue *queues[] = {queue, new_queue(device, KP_QUEUE_ASYNC)};
    int *x = ZEROS(int, N);
    for (int round = 0; round < ROUNDS; round++) {
        OK(add_launch(queues[round % 2], kp_over(N), N, 1, x));
        kp_event *event = recorded_in(queues[round % 2]);
        OK(kp_queue_wait_event(queues[1 - round % 2], event));
        kp_event_release(event);
    }
    kp_queue_release(queues[1]);
    x = FETCH(x, N);
    for (int i = 0; i < N; i++)
        EQUAL(x[i], ROUNDS);
}

CASE(an_event_carries_order_and_errors_across_backends) {
    kp_device *cpu;
    ONLY_IF(kp_device_open(backend_is("pthreads") ? "omp" : "pthreads", &cpu) == KP_OK,
            "there is no second backend");
    kp_queue *queues[] = {queue, new_queue(cpu, KP_QUEUE_ASYNC)};
    for (int from = 0; from < 2; from++) {
        int *seen = HOST(int, 1);
        hold(queues[from]);
        OK(kp_enqueue_host(queues[from], fail_task, NULL));
        kp_event *event = recorded_in(queues[from]);
        FAILS(kp_event_record(event, queues[!from]), KP_ERR_INVALID, "device");
        OK(kp_queue_wait_event(queues[!from], event));
        OK(kp_enqueue_callback(queues[!from], note_status, seen));
        open_gates();
        FAILS(kp_queue_wait(queues[!from]), KP_ERR_TASK, "host task");
        EQUAL(*seen, 100 + KP_ERR_TASK);
        FAILS(kp_event_wait(event), KP_ERR_TASK, "host task");
        FAILS(kp_queue_wait(queues[from]), KP_ERR_TASK, "host task");
        kp_event_release(event);
    }
    FAILS(kp_enqueue_kernel(queues[1], kernel_of(empty_kernel), (kp_launch[]){kp_over(1)}, 0, NULL, NULL),
          KP_ERR_INVALID, "loaded on");
    kp_device_release(cpu);
    kp_queue_release(queues[1]);
}

CASE(an_event_receives_a_failed_assertion) {
    OK(assert_below_launch(queue, kp_threads(1, 4), 2, ZEROS(int, 4)));
    kp_event *event = recorded_in(queue);
    FAILS(kp_event_wait(event), KP_ERR_KERNEL, "i != limit");
    FAILS(kp_queue_wait(queue), KP_ERR_KERNEL, "i != limit");
    kp_event_release(event);
}

CASE(events_are_timed) {
    kp_event *fresh;
    double seconds = 0, before = seconds_now();
    OK(kp_event_create(device, &fresh));
    CHECK(kp_event_is_done(fresh));
    OK(kp_event_wait(fresh));
    OK(kp_queue_wait_event(queue, fresh));
    kp_event *start = recorded_in(queue);
    gate *g = hold(queue);
    kp_event *end = recorded_in(queue);
    FAILS(kp_event_elapsed(start, end, &seconds), KP_ERR_NOT_READY, "kp_event_wait");
    FAILS(kp_event_elapsed(fresh, end, &seconds), KP_ERR_INVALID, "never recorded");
    CHECK(comes_true(&g->is_reached));
    sleep_ms(20);
    open_gates();
    OK(kp_event_wait(end));
    OK(kp_event_elapsed(start, end, &seconds));
    CHECK(seconds > 0.019 && seconds < (seconds_now() - before) * 1.01);
    kp_event_release(fresh);
    kp_event_release(start);
    kp_event_release(end);
}

CASE(an_event_can_take_the_error_of_the_work_before_it) {
    kp_event *taken, *later;
    OK(kp_event_create(device, &taken));
    hold(queue);
    OK(kp_enqueue_host(queue, fail_task, NULL));
    OK(kp_event_take_error(taken, queue));
    CHECK(kp_queue_backlog(queue) == 3);
    later = recorded_in(queue);
    open_gates();
    FAILS(kp_event_wait(taken), KP_ERR_TASK, "host task");
    OK(kp_event_wait(later));
    OK(kp_queue_wait(queue));
    CHECK(kp_queue_backlog(queue) == 0);
    kp_event_release(taken);
    kp_event_release(later);
}

CASE(a_native_queue_can_be_wrapped) {
    void *native = &native, *again;
    kp_queue *wrapped;
    if (is_cpu_backend()) {
        FAILS(kp_queue_wrap(device, KP_QUEUE_ASYNC, native, &wrapped), KP_ERR_UNSUPPORTED,
              "no native queues");
        return;
    }
    int *x = ZEROS(int, 100000);
    OK(kp_queue_native(queue, &native));
    OK(kp_queue_wrap(device, KP_QUEUE_ASYNC, native, &wrapped));
    OK(kp_queue_native(wrapped, &again));
    CHECK(again == native);
    for (int i = 0; i < 10; i++)
        OK(add_launch(i % 2 ? queue : wrapped, kp_over(100000), 100000, 1, x));
    kp_queue_release(wrapped);
    EQUAL(*FETCH(x + 99999, 1), 10);
}

CASE(null_handles_are_refused_or_ignored) {
    kp_device *again;
    kp_queue_release(NULL);
    kp_event_release(NULL);
    kp_module_release(NULL);
    kp_kernel_release(NULL);
    kp_task_release(NULL);
    kp_device_release(NULL);
    FAILS(kp_queue_wait(NULL), KP_ERR_INVALID, "kp_queue_wait", "NULL");
    FAILS(kp_enqueue(queue, NULL), KP_ERR_INVALID, "task");
    FAILS(kp_enqueue_host(queue, NULL, NULL), KP_ERR_INVALID, "fn");
    FAILS(kp_event_record(NULL, queue), KP_ERR_INVALID, "event");
    FAILS(kp_device_open(info.backend, NULL), KP_ERR_INVALID, "out_device");
    CHECK(!kp_alloc(NULL, KP_MEM_DEVICE, 1) && !kp_queue_is_idle(NULL) && !kp_event_is_done(NULL) &&
          !kp_device_backend(NULL));
    OK(kp_device_open(info.backend, &again));
    CHECK((again == device || info.index > 0) && kp_last_status() == KP_ERR_INVALID);
    kp_device_release(again);
}
