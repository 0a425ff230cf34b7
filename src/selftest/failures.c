/* What runs after a failure, in plain queues and in replays. */
#include "basics.kp.h"
#include "harness.h"

#include <stdio.h>

enum { BRANCHES = 3, MOVES = 12, SLOTS = 256, THREADS = 8, DRAWS = 4 * SLOTS };

typedef struct task {
    int number, calls;
    bool fails;
} task;

/* One run of a random program. Each command has a slot of its own, so that none races with another. */
typedef struct play {
    const int *script;
    bool is_captured;
    int slots_used;
    int *counts, *marks; /* on the device */
    task tasks[SLOTS];
    char error[256];
    kp_status seen_by_callback;
} play;

static kp_status run_task(void *argument) {
    task *t = argument;
    char message[32];
    snprintf(message, sizeof message, "task %d", t->number);
    t->calls++;
    return t->fails ? kp_set_last_error(KP_ERR_TASK, message) : KP_OK;
}

static void note_status(void *seen, kp_status so_far) {
    *(kp_status *)seen = so_far;
}

CASE(kernels_copies_and_fills_run_after_a_failure) {
    for (int round = 0; round < 4; round++) {
        bool blocks = round & 1, asserts = round & 2;
        kp_queue *q;
        task *tasks = HOST(task, 2);
        int *x = ZEROS(int, THREADS + 2), *seen = HOST(int, THREADS + 2);
        tasks[0].fails = true;
        OK(kp_queue_create(device, blocks ? KP_QUEUE_BLOCKING : KP_QUEUE_ASYNC, &q));
        kp_status expected = asserts ? KP_ERR_KERNEL : KP_ERR_TASK;
        EQUAL(asserts ? assert_below_launch(q, kp_threads(2, THREADS / 2), 1, x)
                      : kp_enqueue_host(q, run_task, tasks),
              blocks ? expected : KP_OK);
        OK(kp_fill(q, x + THREADS, &(int){30}, sizeof *x, sizeof *x));
        OK(add_launch(q, kp_over(THREADS + 2), THREADS + 2, 5, x));
        OK(kp_enqueue_host(q, run_task, &tasks[1]));
        OK(kp_copy(q, seen, x, (THREADS + 2) * sizeof *x));
        EQUAL(kp_queue_wait(q), expected);
        for (int i = 0; i < THREADS; i++)
            EQUAL(seen[i], 5 + asserts * (1 + (i == 1)));
        CHECK(seen[THREADS] == 35 && seen[THREADS + 1] == 5 && tasks[1].calls == 0);
        kp_queue_release(q);
    }
}

static int choose(play *p, int choices) {
    return *p->script++ % choices;
}

static void give_command(play *p, kp_queue *q) {
    int slot = p->slots_used++, kind = choose(p, 16), *marks = p->marks + (size_t)slot * THREADS;
    p->tasks[slot] = (task){slot, 0, kind == 0};
    if (kind < 8)
        OK(kp_enqueue_host(q, run_task, &p->tasks[slot]));
    else if (kind < 12)
        OK(assert_below_launch(q, kp_threads(1, THREADS), kind < 10 ? slot % THREADS : -1, marks));
    else if (kind < 15)
        OK(add_launch(q, kp_over(1), 1, 1, p->counts + slot));
    else
        OK(kp_memset(q, marks, 1, sizeof *marks));
}

/* Starts and ends in `first`, and nests programs of its own `depth` deep. */
static void give_program(play *p, kp_queue *first, int depth) {
    kp_queue *queues[BRANCHES] = {first};
    int branches = 1 + choose(p, BRANCHES), joined = 1;
    if (p->is_captured) {
        queues[0] = new_queue(device, KP_QUEUE_ASYNC);
        OK(kp_queue_capture_begin(queues[0]));
    }
    for (int move = 0; move < MOVES && p->slots_used < SLOTS / 4; move++) {
        kp_queue *q = queues[choose(p, joined)];
        int kind = choose(p, 12);
        if (kind < 4 && joined < branches)
            follow(queues[joined++] = new_queue(device, KP_QUEUE_ASYNC), q);
        else if (kind == 0)
            follow(queues[choose(p, joined)], q);
        else if (kind == 4 && depth)
            give_program(p, q, depth - 1);
        else
            give_command(p, q);
    }
    for (int i = joined; --i > 0; kp_queue_release(queues[i])) {
        follow(queues[choose(p, i)], queues[i]);
        if (!p->is_captured)
            kp_queue_wait(queues[i]); /* or the device's wait could find its error */
    }
    if (p->is_captured) {
        kp_graph *graph;
        OK(kp_queue_capture_end(queues[0], &graph));
        OK(kp_enqueue_graph(first, graph));
        kp_graph_release(graph);
        kp_queue_release(queues[0]);
    }
}

static const play *perform(const int *script, bool is_captured) {
    play *p = HOST(play, 1);
    *p = (play){script, is_captured, .counts = ZEROS(int, SLOTS), .marks = ZEROS(int, (SLOTS * THREADS))};
    give_command(p, queue);
    give_program(p, queue, 2);
    give_command(p, queue);
    OK(kp_enqueue_callback(queue, note_status, &p->seen_by_callback));
    snprintf(p->error, sizeof p->error, "%s", kp_queue_wait(queue) ? kp_last_error() : "");
    return p;
}

CASE(a_replay_fails_as_plain_queues_do) {
    int *script = HOST(int, DRAWS);
    for (int round = 0; round < (is_long_run ? 400 : 60); round++) {
        for (int i = 0; i < DRAWS; i++)
            script[i] = (int)draw(0, 47);
        const play *plain = perform(script, false), *replayed = perform(script, true);
        if (strcmp(plain->error, replayed->error) != 0)
            fail_case(__FILE__, __LINE__, "'%s' in place of '%s'", replayed->error, plain->error);
        EQUAL(replayed->seen_by_callback, plain->seen_by_callback);
        for (int slot = 0; slot < SLOTS; slot++)
            EQUAL(replayed->tasks[slot].calls, plain->tasks[slot].calls);
        CHECK(!memcmp(FETCH(plain->counts, SLOTS), FETCH(replayed->counts, SLOTS), sizeof(int[SLOTS])));
        CHECK(!memcmp(FETCH(plain->marks, SLOTS * THREADS), FETCH(replayed->marks, SLOTS * THREADS),
                      sizeof(int[SLOTS][THREADS])));
    }
}

CASE(a_blocking_queue_finishes_a_replay_that_failed) {
    kp_queue *blocking = new_queue(device, KP_QUEUE_BLOCKING);
    task *tasks = HOST(task, 2);
    int *x = ZEROS(int, 1);
    kp_graph *graph;
    OK(kp_queue_capture_begin(queue));
    OK(kp_enqueue_host(queue, run_task, &tasks[0]));
    OK(add_launch(queue, kp_over(1), 1, 1, x));
    OK(kp_enqueue_host(queue, run_task, &tasks[1]));
    OK(add_launch(queue, kp_over(1), 1, 1, x));
    OK(kp_queue_capture_end(queue, &graph));
    tasks[0].fails = true;
    FAILS(kp_enqueue_graph(blocking, graph), KP_ERR_TASK, "task 0");
    CHECK(kp_queue_is_idle(blocking) && *FETCH(x, 1) == 2 && tasks[1].calls == 0);
    FAILS(kp_queue_wait(blocking), KP_ERR_TASK, "task 0");
    tasks[0].fails = false;
    OK(kp_enqueue_graph(blocking, graph));
    CHECK(*FETCH(x, 1) == 4 && tasks[1].calls == 1);
    kp_graph_release(graph);
    kp_queue_release(blocking);
}
