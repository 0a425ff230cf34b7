/* Sixteen threads mix the host calls, on queues of their own and on shared ones, and check each result.
 * KPORT_STRESS_OPERATIONS says for how long. */
#include "basics.kp.h"
#include "testing.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, SHARED_QUEUES = 3, WORDS = 64 };

typedef struct player {
    uint64_t random;
    long operations;
    kp_queue *queue;
    kp_event *event;
    int *x, model[WORDS], seen[WORDS];
    int tasks_run, tasks_sent; /* plain, since the queues' order must guard them */
} player;

static kp_device *device;
static kp_queue *shared_queues[SHARED_QUEUES];
static kp_event *shared_event;

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s failed; the last error is: %s\n", what, kp_last_error());
    abort();
}
#define MUST(call) require((call) == KP_OK, #call)

static int draw(player *p, int count) {
    p->random = p->random * 6364136223846793005U + 1442695040888963407U;
    return (int)(p->random >> 33) % count;
}

static kp_status run_task(void *p) {
    ((player *)p)->tasks_run++;
    return KP_OK;
}

static void run_callback(void *p, kp_status so_far) {
    ((player *)p)->tasks_run += so_far == KP_OK;
}

static void add(player *p) {
    int n = draw(p, WORDS) + 1, step = draw(p, 9);
    kp_task *task = NULL;
    if (draw(p, 2)) {
        MUST(add_launch(p->queue, kp_frames(4, 16), n, step, p->x));
    } else {
        MUST(add_task(device, kp_frames(4, 16), n, step, p->x, &task));
        MUST(kp_enqueue(p->queue, task));
    }
    kp_task_release(task);
    for (int i = 0; i < n; i++)
        p->model[i] += step;
}

static void fill(player *p) {
    int at = draw(p, WORDS / 2), value = draw(p, 100000);
    MUST(kp_fill_2d(p->queue, p->x + at, 32, &value, sizeof value, 8, 3));
    for (int i = 0; i < 6; i++)
        p->model[at + i / 2 * 8 + i % 2] = value;
}

static void move_memory(player *p) {
    size_t bytes = sizeof p->model + (size_t)draw(p, 3) * 1000;
    kp_mem_kind kind = (kp_mem_kind)draw(p, 3);
    int *moved = draw(p, 4) ? kp_queue_alloc(p->queue, kind, bytes) : kp_alloc(device, kind, bytes);
    kp_pointer_info info;
    MUST(kp_pointer_query(moved, &info));
    require(info.bytes == bytes && info.kind == kind, "the query");
    MUST(kp_copy(p->queue, moved, p->x, sizeof p->model));
    MUST(draw(p, 4) ? kp_queue_free(p->queue, p->x) : kp_free(device, p->x));
    p->x = moved;
}

/* Only the event orders the old queue's work before the new one's. */
static void move_queue(player *p) {
    kp_queue *next = NULL;
    if (draw(p, 2))
        next = kp_queue_retain(shared_queues[draw(p, SHARED_QUEUES)]);
    else
        MUST(kp_queue_create(device, draw(p, 3) ? KP_QUEUE_ASYNC : KP_QUEUE_BLOCKING, &next));
    MUST(kp_event_record(p->event, p->queue));
    kp_queue_release(p->queue);
    MUST(kp_queue_wait_event(next, p->event));
    p->queue = next;
}

static void verify(player *p) {
    MUST(kp_copy(p->queue, p->seen, p->x, sizeof p->seen));
    if (draw(p, 2)) {
        MUST(kp_queue_wait(p->queue));
    } else {
        MUST(kp_event_record(p->event, p->queue));
        MUST(kp_event_wait(p->event));
        require(kp_event_is_done(p->event), "the event");
    }
    require(!memcmp(p->seen, p->model, sizeof p->seen) && p->tasks_run == p->tasks_sent, "the model");
}

static void do_something_rare(player *p) {
    kp_module *module = NULL;
    kp_device *again = NULL;
    switch (draw(p, 40)) {
    case 0: MUST(kp_device_wait(device)); break;
    case 1: MUST(kp_device_trim(device)); break;
    case 2: MUST(kp_device_open(NULL, &again)); break;
    case 3: MUST(draw(p, 8) ? KP_OK : kp_module_load_file(device, SMALL_BLOB, &module)); break;
    case 4: require(kp_free(device, p->x + 1) == KP_ERR_INVALID, "a bad free"); break;
    case 5: MUST(kp_event_record(shared_event, p->queue)); break;
    case 6: MUST(kp_queue_wait_event(p->queue, shared_event)); break;
    default: kp_queue_is_idle(p->queue);
    }
    kp_module_release(module);
    kp_device_release(again);
}

static void send_task(player *p) {
    p->tasks_sent++;
    MUST(draw(p, 2) ? kp_enqueue_host(p->queue, run_task, p)
                    : kp_enqueue_callback(p->queue, run_callback, p));
}

static void *play(void *argument) {
    static void (*const moves[])(player *) = {add,         add,         add,       add,
                                              fill,        fill,        send_task, send_task,
                                              move_memory, move_memory, verify,    do_something_rare};
    player *p = argument;
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &p->queue));
    MUST(kp_event_create(device, &p->event));
    p->x = kp_alloc(device, KP_MEM_DEVICE, sizeof p->model);
    MUST(kp_memset(p->queue, p->x, 0, sizeof p->model));
    for (long i = 0; i < p->operations; i++)
        (draw(p, 40) ? moves[draw(p, LENGTH(moves))] : move_queue)(p);
    verify(p);
    MUST(kp_free(device, p->x));
    kp_event_release(p->event);
    kp_queue_release(p->queue);
    return NULL;
}

/* Returns the bytes on the heap afterwards. */
static size_t play_round(uint64_t seed, long operations) {
    static player players[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        players[i] = (player){.random = seed * THREADS + i, .operations = operations / THREADS};
        assert_false(pthread_create(&threads[i], NULL, play, &players[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_ok(kp_device_wait(device) || kp_device_trim(device));
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

TEST(mixed_calls_give_right_results_and_no_growth) {
    const char *wanted = getenv("KPORT_STRESS_OPERATIONS");
    long operations = wanted ? strtol(wanted, NULL, 10) : 100000;
    assert_ok(kp_device_open(NULL, &device) || kp_event_create(device, &shared_event));
    for (int i = 0; i < SHARED_QUEUES; i++)
        assert_ok(kp_queue_create(device, i ? KP_QUEUE_ASYNC : KP_QUEUE_BLOCKING, &shared_queues[i]));
    size_t early = play_round(1, operations / 10), late = play_round(2, operations - operations / 10);
    /* An OpenCL runtime keeps caches of its own. */
    if (strcmp(kp_device_backend(device), "opencl") != 0)
        assert_in_range(late, 0, early + (1 << 20));
    kp_event_release(shared_event);
    for (int i = 0; i < SHARED_QUEUES; i++)
        kp_queue_release(shared_queues[i]);
    kp_device_release(device);
}

RUN_TESTS(T(mixed_calls_give_right_results_and_no_growth))
