/* Capturing, replaying and releasing take time in proportion to a graph's size. */
#include "basics.kp.h"
#include "testing.h"

#include <time.h>

/* Work that grows with the square takes 30 times as long for each piece. */
enum { FEW = 1000, MANY = 30 * FEW, MOST_SLOWDOWN = 8 };

static kp_device *device;
static kp_queue *queue;
static int *x;

static void add_one(kp_queue *to) {
    assert_ok(add_launch(to, kp_frames(1, 1), 1, 1, x));
}

static kp_graph *end_capture(kp_queue *capturing) {
    kp_graph *graph = NULL;
    assert_ok(kp_queue_capture_end(capturing, &graph));
    return graph;
}

static void follow(kp_queue *follower, kp_queue *leader) {
    kp_event *event = NULL;
    assert_ok(kp_event_create(device, &event) || kp_event_record(event, leader) ||
              kp_queue_wait_event(follower, event));
    kp_event_release(event);
}

static kp_status fail_task(void *unused) {
    (void)unused;
    return KP_ERR_TASK;
}

/* Each of these gives the capturing queue `count` additions, and its helper is idle. */

static void allocate(kp_queue *helper, int count) {
    (void)helper;
    static void *taken[MANY];
    for (int i = 0; i < count; i++) {
        assert_non_null(
            taken[i] = kp_queue_alloc(queue, i % 3 ? KP_MEM_DEVICE : KP_MEM_PINNED, 1 + (size_t)i % 999));
        add_one(queue);
    }
    for (int i = 0; i < count; i++)
        assert_ok(kp_queue_free(queue, taken[i]));
}

static void nest_wide(kp_queue *helper, int count) {
    for (int i = 0; i < count; i += 2) {
        assert_ok(kp_queue_capture_begin(helper));
        add_one(helper);
        kp_graph *inner = end_capture(helper);
        assert_ok(kp_enqueue_graph(queue, inner));
        kp_graph_release(inner);
        add_one(queue);
    }
}

static void nest_deep(kp_queue *helper, int count) {
    kp_graph *inner = NULL;
    for (int i = 0; i < count; i++) {
        assert_ok(kp_queue_capture_begin(helper) || (inner && kp_enqueue_graph(helper, inner)));
        kp_graph_release(inner);
        add_one(helper);
        inner = end_capture(helper);
    }
    assert_ok(kp_enqueue_graph(queue, inner));
    kp_graph_release(inner);
}

static void fork_and_fail(kp_queue *helper, int count) {
    for (int i = 0; i < count; i++) {
        follow(helper, queue);
        assert_ok(kp_enqueue_host(helper, fail_task, NULL));
        assert_ok(kp_queue_free(helper, kp_queue_alloc(queue, KP_MEM_DEVICE, 64)));
        add_one(helper);
        follow(queue, helper);
    }
}

static double seconds_for_each(void (*give)(kp_queue *, int), int count) {
    kp_queue *helper = NULL;
    assert_ok(kp_device_open("pthreads", &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) ||
              kp_queue_create(device, KP_QUEUE_BLOCKING, &helper));
    x = kp_alloc(device, KP_MEM_PINNED, sizeof *x);
    *x = 0;
    add_one(queue);
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    assert_ok(kp_queue_capture_begin(queue));
    give(helper, count);
    kp_graph *graph = end_capture(queue);
    assert_int_equal(kp_enqueue_graph(queue, graph), give == fork_and_fail ? KP_ERR_TASK : KP_OK);
    kp_graph_release(graph);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    assert_int_equal(*x, 1 + count);
    kp_free(device, x);
    kp_queue_release(helper);
    kp_queue_release(queue);
    kp_device_release(device);
    return ((double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) * 1e-9) / count;
}

static void assert_in_proportion(void (*give)(kp_queue *, int)) {
    double few = seconds_for_each(give, FEW), many = seconds_for_each(give, MANY);
    for (int tries = 0; tries < 2 && many > (double)MOST_SLOWDOWN * few; tries++)
        many = seconds_for_each(give, MANY);
    print_message("# %.2f us for each of %d, and %.2f us for each of %d\n", few * 1e6, FEW, many * 1e6, MANY);
    assert_true(many <= (double)MOST_SLOWDOWN * few);
}

TEST(many_allocations) {
    assert_in_proportion(allocate);
}

TEST(many_graphs_side_by_side) {
    assert_in_proportion(nest_wide);
}

TEST(many_graphs_within_each_other) {
    assert_in_proportion(nest_deep);
}

TEST(many_forks_with_failing_tasks) {
    assert_in_proportion(fork_and_fail);
}

RUN_TESTS(T(many_allocations), T(many_graphs_side_by_side), T(many_graphs_within_each_other),
          T(many_forks_with_failing_tasks))
