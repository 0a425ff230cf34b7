/* Captures and replays. */
#include "basics.kp.h"
#include "folds.kp.h"
#include "harness.h"
#include "loops.kp.h"
#include "warps.kp.h"

#include <kport/algorithms.h>
#include <stdio.h>

enum { N = 1000 };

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
    kp_queue *left = new_queue(device, KP_QUEUE_ASYNC), *right = new_queue(device, KP_QUEUE_BLOCKING);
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

CASE(a_replayed_scan_and_sort_start_afresh) {
    enum { KEYS = 10000 };
    int *keys = HOST(int, KEYS), *x = ZEROS(int, KEYS), *sums = ZEROS(int, KEYS);
    OK(kp_queue_capture_begin(queue));
    OK(kp_sort(queue, KP_TYPE_INT32, x, KEYS));
    OK(kp_scan_inclusive(queue, KP_TYPE_INT32, sums, x, KEYS));
    kp_graph *graph = end_capture();
    for (int replay = 0; replay < 2; replay++) {
        for (int i = 0; i < KEYS; i++)
            keys[i] = i * 77 % KEYS + replay;
        OK(kp_copy(queue, x, keys, KEYS * sizeof *x));
        OK(kp_enqueue_graph(queue, graph));
        const int *found = FETCH(sums, KEYS);
        for (int i = 0; i < KEYS; i++)
            EQUAL(found[i], i * (i + 1) / 2 + replay * (i + 1));
    }
    kp_graph_release(graph);
}

CASE(graphs_nest_to_any_depth) {
    enum { DEPTH = 30000 };
    int *x = ZEROS(int, 1), *calls = HOST(int, 1);
    OK(kp_queue_capture_begin(queue));
    void *own = kp_queue_alloc(queue, KP_MEM_DEVICE, 1);
    OK(add_launch(queue, kp_over(1), 1, 1, x));
    OK(kp_enqueue_host(queue, count_call, calls));
    kp_graph *graph = end_capture();
    for (int level = 0; level < DEPTH; level++) {
        OK(kp_queue_capture_begin(queue));
        OK(kp_enqueue_graph(queue, graph));
        kp_graph_release(graph);
        graph = end_capture();
    }
    OK(kp_enqueue_graph(queue, graph));
    kp_graph_release(graph);
    CHECK(*FETCH(x, 1) == 1 && *calls == 1);
    /* The queue's own thread may be the one that destroys them. */
    for (int waited = 0; waited < 30000 && !kp_pointer_query(own, &(kp_pointer_info){0}); waited++)
        sleep_ms(1);
    FAILS(kp_pointer_query(own, &(kp_pointer_info){0}), KP_ERR_NOT_FOUND, "no live");
}

CASE(a_captures_allocations_are_aligned_and_apart) {
    enum { BLOCKS = 300 };
    unsigned char **blocks = HOST(unsigned char *, BLOCKS), *ends = HOST(unsigned char, 2 * BLOCKS);
    size_t *sizes = HOST(size_t, BLOCKS);
    OK(kp_queue_capture_begin(queue));
    for (int i = 0; i < BLOCKS; i++) {
        sizes[i] = (size_t)draw(1, (kp_idx)1 << draw(1, 19));
        blocks[i] = kp_queue_alloc(
            queue, i % 4 || !(info.features & KP_FEATURE_MANAGED) ? KP_MEM_DEVICE : KP_MEM_MANAGED, sizes[i]);
        CHECK(blocks[i] && (uintptr_t)blocks[i] % 256 == 0);
        OK(kp_memset(queue, blocks[i], i, sizes[i]));
    }
    for (size_t i = 0; i < BLOCKS; i++)
        OK(kp_copy(queue, ends + 2 * i, blocks[i], 1) ||
           kp_copy(queue, ends + 2 * i + 1, blocks[i] + sizes[i] - 1, 1));
    kp_graph *graph = end_capture();
    OK(kp_enqueue_graph(queue, graph));
    FAILS(kp_memset(queue, blocks[9], 0, sizes[9] + 1), KP_ERR_INVALID, "overruns");
    OK(kp_queue_wait(queue));
    for (int i = 0; i < 2 * BLOCKS; i++)
        EQUAL(ends[i], i / 2 % 256);
    kp_graph_release(graph);
}

static void *borrow(kp_queue *taker, kp_queue *giver, size_t bytes) {
    void *p = kp_queue_alloc(taker, KP_MEM_DEVICE, bytes);
    kp_pointer_info found;
    OK(kp_pointer_query(p, &found));
    EQUAL(found.bytes, bytes);
    OK(giver ? kp_queue_free(giver, p) : KP_OK);
    return p;
}

CASE(a_capture_reuses_memory_only_after_its_free) {
    enum { BYTES = 200000 };
    kp_queue *left = new_queue(device, KP_QUEUE_ASYNC), *right = new_queue(device, KP_QUEUE_ASYNC);
    OK(kp_queue_capture_begin(queue));
    follow(left, queue);
    follow(right, queue);
    void *first = borrow(left, left, BYTES);
    for (size_t more = 0; more < 1000; more++)
        CHECK(borrow(left, left, BYTES + (is_checked() ? 0 : more)) == first);
    CHECK(borrow(queue, NULL, BYTES) != first && borrow(right, NULL, BYTES) != first);
    follow(queue, left);
    CHECK(borrow(right, NULL, BYTES) != first && borrow(left, left, BYTES) == first);
    CHECK(borrow(queue, NULL, BYTES) != first);
    follow(queue, left);
    follow(right, queue);
    CHECK(borrow(right, right, BYTES) == first);
    follow(queue, right);
    CHECK(borrow(queue, queue, BYTES) == first && borrow(left, NULL, BYTES) != first);
    kp_graph_release(end_capture());
    kp_queue_release(left);
    kp_queue_release(right);
}

static void never_called(void *unused, kp_status so_far) {
    (void)unused, (void)so_far;
}

CASE(a_capture_ends_with_its_first_error_and_leaves_its_queues_usable) {
    kp_queue *other = new_queue(device, KP_QUEUE_ASYNC);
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

static void check_capture_fails_with(kp_status refusal, int line) {
    char message[256];
    kp_graph *graph = NULL;
    snprintf(message, sizeof message, "%s", kp_last_error());
    OK(kp_set_last_error(KP_OK, NULL));
    check_status(kp_queue_capture_end(queue, &graph), refusal, (const char *const[]){message, NULL}, __FILE__,
                 line);
    check_equal(refusal && !graph, true, "whether it was refused", __FILE__, line);
    kp_queue_wait(queue); /* checking mode reports a limit again */
}
#define REFUSED(call) (OK(kp_queue_capture_begin(queue)), check_capture_fails_with(call, __LINE__))

CASE(a_refused_algorithm_fails_the_capture) {
    int *x = ZEROS(int, 8), *y = ZEROS(int, 8);
    float sum;
    REFUSED(kp_sort(queue, KP_TYPE_INT32, x, -1));
    REFUSED(kp_sort(queue, KP_TYPE_INT64, x + 1, 2));
    REFUSED(kp_sort_pairs(queue, KP_TYPE_INT32, x, KP_TYPE_INT32, x, 8));
    REFUSED(kp_scan_inclusive(queue, 0, x, y, 8));
    REFUSED(kp_scan_exclusive(queue, KP_TYPE_INT32, x, y, 1 << 20));
    REFUSED(kp_compact(queue, KP_TYPE_INT32, x, NULL, y, NULL, 8));
    REFUSED(kp_reduce(queue, 0, KP_TYPE_INT32, y, x, 8));
    REFUSED(kp_reduce(queue, KP_REDUCE_SUM, KP_TYPE_INT32, NULL, x, 8));
    REFUSED(kp_transform_reduce(add_all, queue, &sum, -1, NULL));
    REFUSED(kp_queue_capture_fail(queue, kp_set_last_error(KP_ERR_TASK, "a library's own")));
}

CASE(any_refused_work_fails_the_capture) {
    int *x = ZEROS(int, 8);
    kp_kernel *kernel = kernel_of(empty_kernel), *of_64 = NULL;
    kp_module *module = kp_kernel_module(kernel);
    kp_launch launch = kp_over(1);
    REFUSED(kp_enqueue_kernel(queue, NULL, &launch, 0, NULL, NULL));
    REFUSED(kp_enqueue_kernel(queue, kernel, NULL, 0, NULL, NULL));
    REFUSED(kp_enqueue(queue, NULL));
    REFUSED(sized_by_host_launch(queue, kp_over(-1), 0, x));
    if (warp_of_64_kernel(device, &of_64))
        REFUSED(warp_of_64_launch(queue, kp_threads(1, 64), 0, NULL));
    kp_kernel_release(of_64);
    REFUSED(kp_enqueue_host(queue, NULL, NULL));
    REFUSED(kp_enqueue_callback(queue, NULL, NULL));
    REFUSED(kp_enqueue_graph(queue, NULL));
    REFUSED(kp_fill(queue, x, NULL, 4, 4));
    REFUSED(kp_copy_2d(queue, NULL, 4, x, 4, 4, 1));
    REFUSED(kp_queue_alloc(queue, KP_MEM_DEVICE, SIZE_MAX) ? KP_OK : kp_last_status());
    REFUSED(kp_module_read(queue, NULL, "weights", x, 4));
    REFUSED(kp_module_write(queue, module, NULL, x, 4));
    REFUSED(weights_read(queue, NULL));
    REFUSED(kp_event_record(NULL, queue));
    REFUSED(kp_queue_wait_event(queue, NULL));
    REFUSED(kp_queue_native(queue, NULL));
    REFUSED(kp_queue_native(queue, &(void *){NULL}));
    kp_device *cpu = NULL;
    kp_event *foreign = NULL;
    if (!kp_device_open(backend_is("pthreads") ? "omp" : "pthreads", &cpu) && !kp_event_create(cpu, &foreign))
        REFUSED(kp_event_record(foreign, queue));
    kp_event_release(foreign);
    kp_device_release(cpu);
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
    again->blocking = new_queue(device, KP_QUEUE_BLOCKING);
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
