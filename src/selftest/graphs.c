/* Captures and replays. */
#include "basics.kp.h"
#include "harness.h"

#include <kport/algorithms.h>

enum { N = 1000 };

static kp_queue *other_queue(kp_queue_kind kind) {
    kp_queue *created;
    OK(kp_queue_create(device, kind, &created));
    return created;
}

static void follow(kp_queue *follower, kp_queue *leader) {
    kp_event *event;
    OK(kp_event_create(device, &event));
    OK(kp_event_record(event, leader));
    OK(kp_queue_wait_event(follower, event));
    kp_event_release(event);
}

static kp_graph *end_capture(void) {
    kp_graph *graph;
    OK(kp_queue_capture_end(queue, &graph));
    return graph;
}

static kp_status count_call(void *count) {
    ++*(int *)count;
    return KP_OK;
}

CASE(a_graph_runs_only_when_replayed_and_outlives_its_handle) {
    int *x = ZEROS(int, N), *step = HOST(int, N), *calls = HOST(int, 1);
    OK(kp_queue_capture_begin(queue));
    OK(kp_copy(queue, x, step, sizeof *x));
    OK(add_launch(queue, kp_over(N), N, 5, x));
    OK(kp_enqueue_host(queue, count_call, calls));
    kp_graph *graph = end_capture();
    CHECK(FETCH(x, N)[N - 1] == 0 && *calls == 0);
    *step = 100;
    hold(queue);
    for (int replay = 0; replay < 3; replay++)
        OK(kp_enqueue_graph(queue, graph));
    kp_graph_release(graph);
    open_gates();
    x = FETCH(x, N);
    CHECK(x[0] == 105 && x[N - 1] == 15 && *calls == 3);
}

CASE(a_graphs_branches_keep_their_order) {
    kp_queue *left = other_queue(KP_QUEUE_ASYNC), *right = other_queue(KP_QUEUE_BLOCKING);
    const kp_idx n = is_simulated() ? N : 100 * N;
    float *a = ZEROS(float, n), *b = ZEROS(float, n), *c = ZEROS(float, n);
    const size_t bytes = (size_t)n * sizeof *a;
    OK(kp_queue_capture_begin(queue));
    OK(kp_fill(queue, a, &(float){1}, sizeof *a, bytes));
    follow(left, queue);
    follow(right, left);
    for (int i = 0; i < 3; i++)
        OK(saxpy_launch(left, kp_over(n), n, 1, a, b));
    OK(saxpy_launch(right, kp_frames(1, 64), n, 10, a, c));
    follow(right, left);
    kp_queue_release(left);
    OK(saxpy_launch(right, kp_over(n), n, 100, b, c));
    follow(queue, right);
    OK(kp_copy(queue, a, c, bytes));
    kp_graph *graph = end_capture();
    for (int replay = 1; replay <= 20; replay++) {
        OK(kp_enqueue_graph(replay % 2 ? queue : right, graph));
        if (replay % 5)
            continue;
        OK(kp_device_wait(device));
        const float *sums = FETCH(a, n);
        for (kp_idx i = 0; i < n; i++)
            EQUAL(sums[i], 10 * replay + 150 * replay * (replay + 1));
    }
    kp_graph_release(graph);
    kp_queue_release(right);
}

CASE(a_graph_holds_algorithms_variables_graphs_and_its_own_memory) {
    int *x = ZEROS(int, N), *sum = HOST(int, 1);
    float *written = HOST(float, 3), *read = HOST(float, 3);
    OK(kp_queue_capture_begin(queue));
    OK(add_launch(queue, kp_over(N), N, -1, x));
    kp_graph *inner = end_capture();
    OK(kp_queue_capture_begin(queue));
    OK(kp_enqueue_graph(queue, inner));
    kp_graph_release(inner);
    int *own = kp_queue_alloc(queue, KP_MEM_DEVICE, N * sizeof *own);
    OK(kp_scan_inclusive(queue, KP_TYPE_INT32, own, x, N));
    OK(kp_sort(queue, KP_TYPE_INT32, own, N));
    OK(kp_sort(queue, KP_TYPE_INT32, own, N));
    OK(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT32, sum, own, 2));
    OK(weights_write(queue, written));
    OK(weights_read(queue, read));
    kp_graph *graph = end_capture();
    OK(kp_device_trim(device));
    for (int replay = 1; replay <= 3; replay++) {
        memcpy(written, (float[]){1, 2, (float)replay}, 3 * sizeof *written);
        OK(kp_enqueue_graph(queue, graph));
        EQUAL(FETCH(own, N)[N - 1], -replay);
        CHECK(*sum == -replay * (2 * N - 1) && read[2] == (float)replay);
    }
    FAILS(kp_free(device, own), KP_ERR_INVALID, "goes with its graph");
    kp_graph_release(graph);
    OK(kp_device_wait(device));
    FAILS(kp_pointer_query(own, &(kp_pointer_info){0}), KP_ERR_NOT_FOUND, "no live");
}

static void never_called(void *unused, kp_status so_far) {
    (void)unused, (void)so_far;
}

CASE(a_capture_ends_with_its_first_error_and_leaves_its_queues_usable) {
    kp_queue *other = other_queue(KP_QUEUE_ASYNC);
    kp_event *event;
    kp_graph *graph = NULL;
    int *x = ZEROS(int, 1);
    OK(kp_event_create(device, &event));
    OK(kp_event_record(event, other));
    FAILS(kp_queue_capture_end(queue, &graph), KP_ERR_INVALID, "not capturing");
#define SPOILS(call, message)                                                                                \
    OK(kp_queue_capture_begin(queue));                                                                       \
    FAILS(call, KP_ERR_INVALID, message);                                                                    \
    FAILS(kp_memset(queue, x, 0, 1 << 20), KP_ERR_INVALID, "fill");                                          \
    FAILS(kp_queue_capture_end(queue, &graph), KP_ERR_INVALID, message)
    SPOILS(kp_queue_wait(queue), "capturing");
    SPOILS(add_launch(queue, kp_over(-1), 1, 1, x), "negative");
    SPOILS(kp_copy(queue, x, x, sizeof *x), "overlap");
    SPOILS(kp_enqueue_callback(queue, never_called, NULL), "exactly once");
    SPOILS(kp_queue_free(queue, x), "each replay");
    SPOILS(kp_queue_wait_event(queue, event), "outside its capture");
    SPOILS(kp_event_record(event, queue) ? KP_OK : kp_event_wait(event), "recorded in a capture");
    FAILS(kp_queue_wait_event(other, event), KP_ERR_INVALID, "has ended");
    OK(kp_queue_capture_begin(queue));
    FAILS(kp_queue_capture_begin(queue), KP_ERR_INVALID, "already");
    follow(other, queue);
    follow(queue, other);
    OK(add_launch(other, kp_over(1), 1, 1, x));
    FAILS(kp_queue_capture_end(other, &graph), KP_ERR_INVALID, "only joined");
    FAILS(kp_queue_capture_end(queue, &graph), KP_ERR_INVALID, "was not waited for");
    OK(add_launch(other, kp_over(1), 1, 7, x));
    OK(kp_queue_wait(other));
    CHECK(!graph && *FETCH(x, 1) == 7);
    OK(kp_queue_capture_begin(other));
    follow(queue, other);
    kp_queue_release(other);
    OK(kp_queue_wait(queue));
    kp_event_release(event);
}

typedef struct nesting {
    kp_queue *blocking;
    kp_graph *graph;
} nesting;

static kp_status replay_again(void *argument) {
    return kp_enqueue_graph(((nesting *)argument)->blocking, ((nesting *)argument)->graph);
}

CASE(a_replay_reports_its_failures_in_its_own_queue) {
    nesting *again = HOST(nesting, 1);
    again->blocking = other_queue(KP_QUEUE_BLOCKING);
    int *x = ZEROS(int, 8), *calls = HOST(int, 1);
    OK(kp_queue_capture_begin(queue));
    OK(assert_below_launch(queue, kp_threads(1, 8), 5, x));
    OK(kp_enqueue_host(queue, count_call, calls));
    kp_graph *graph = end_capture();
    FAILS(kp_enqueue_graph(again->blocking, graph), KP_ERR_KERNEL, "kp_assert");
    FAILS(kp_queue_wait(again->blocking), KP_ERR_KERNEL, "kp_assert");
    EQUAL(*calls, 0);
    kp_graph_release(graph);
    OK(kp_queue_capture_begin(queue));
    OK(kp_enqueue_host(queue, replay_again, again));
    again->graph = end_capture();
    OK(kp_enqueue_graph(queue, again->graph));
    FAILS(kp_queue_wait(queue), KP_ERR_DEADLOCK, "replay of that graph");
    kp_graph_release(again->graph);
    kp_queue_release(again->blocking);
}
