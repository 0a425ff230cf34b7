/* Fails each of kport's allocations and thread creations in turn, each time in a new process. */
#include "basics.kp.h"
#include "failing_libc.h"
#include "sync.kp.h"
#include "testing.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ABSORBED = 10, REPORTED, NOT_REACHED, WRONG };

static kp_status do_nothing(void *unused) {
    (void)unused;
    return KP_OK;
}

/* Each launch is one block on a blocking queue, so that what a worker keeps is this thread's, and goes with
 * it. */
static bool launch_all(kp_queue *queue, kp_task **task, int *x) {
    kp_device_info info;
    kp_device_get_info(kp_queue_device(queue), &info);
    kp_launch cooperative = kp_threads(info.is_gpu || !strcmp(info.backend, "opencl") ? 1 : 2, 2);
    cooperative.cooperative = true;
    return !(kp_memset(queue, x, 0, 256) ||
             add_task(kp_queue_device(queue), kp_frames(1, 8), 8, 3, x, task) || kp_enqueue(queue, *task) ||
             tree_sum_launch(queue, kp_threads(1, 4), 8, x, x + 8) ||
             rotate_grid_launch(queue, cooperative, 1, x) ||
             (info.is_gpu ? some_stack_launch : deep_stack_launch)(queue, kp_threads(1, 1), 1, x + 16) ||
             assert_below_launch(queue, kp_threads(1, 1), 5, x + 32));
}

static bool replay_two_branches(kp_queue *queue, kp_queue *other, kp_event *event, int *x) {
    kp_graph *graph = NULL;
    if (kp_queue_capture_begin(queue))
        return false;
    (void)(!kp_queue_alloc(queue, KP_MEM_DEVICE, 64) || kp_event_record(event, queue) ||
           kp_queue_wait_event(other, event) || add_launch(other, kp_frames(1, 1), 1, 100, x + 8) ||
           kp_event_record(event, other) || kp_queue_wait_event(queue, event));
    bool is_fine = !kp_queue_capture_end(queue, &graph) && !kp_enqueue_graph(queue, graph);
    kp_graph_release(graph);
    return is_fine;
}

static void *use_everything(void *out_status) {
    kp_device *device = NULL;
    kp_queue *blocking = NULL, *queue = NULL;
    kp_event *event = NULL;
    kp_module *module = NULL;
    kp_task *task = NULL;
    int *x = NULL, *cached = NULL, total = 0, outside[4];
    bool is_fine = !(kp_device_open(NULL, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &blocking) ||
                     kp_queue_create(device, KP_QUEUE_ASYNC, &queue) || kp_event_create(device, &event) ||
                     kp_module_load_file(device, SMALL_BLOB, &module));
    x = is_fine ? kp_alloc(device, KP_MEM_DEVICE, 256) : NULL;
    cached = x ? kp_queue_alloc(queue, KP_MEM_DEVICE, 256) : NULL;
    is_fine = cached && launch_all(blocking, &task, x) && replay_two_branches(blocking, queue, event, x) &&
              !(kp_enqueue_host(queue, do_nothing, NULL) || kp_copy(queue, &total, x + 8, sizeof total) ||
                kp_memset(queue, outside, 0, sizeof outside) || kp_event_record(event, queue) ||
                kp_queue_wait_event(blocking, event) || kp_queue_wait(queue));
    *(kp_status *)out_status = !is_fine ? kp_last_status() : total == 124 ? KP_OK : KP_ERR_TASK;
    if (!is_fine && kp_last_status() != KP_ERR_NOMEM)
        fprintf(stderr, "%s\n", kp_last_error());
    if (device)
        kp_device_wait(device);
    if (queue) {
        kp_queue_free(queue, cached);
        kp_free(device, x);
    }
    kp_task_release(task);
    kp_module_release(module);
    kp_event_release(event);
    kp_queue_release(queue);
    kp_queue_release(blocking);
    return device;
}

static kp_status in_a_thread(void) {
    pthread_t thread;
    kp_status status = KP_ERR_TASK;
    void *device = NULL;
    if (!pthread_create(&thread, NULL, use_everything, &status))
        pthread_join(thread, &device);
    if (device)
        kp_device_trim(device);
    kp_device_release(device);
    return status;
}

/* What stays for the process: plugins, devices and the embedded modules. Queues' threads free theirs late. */
static long blocks_that_stay(long expected) {
    for (int waited = 0; live_blocks() > expected && waited < (expected ? 10000 : 300); waited++)
        usleep(1000);
    return live_blocks();
}

static int fail_one(long calls_before, long expected_blocks) {
    fail_libc_call(calls_before);
    kp_status status = in_a_thread();
    bool was_reached = fail_libc_call(-1) < 0;
    if ((status && status != KP_ERR_NOMEM) || in_a_thread() ||
        blocks_that_stay(expected_blocks) != expected_blocks)
        return WRONG;
    return !was_reached ? NOT_REACHED : status ? REPORTED : ABSORBED;
}

static int exit_status(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(each_shortage_is_an_error_that_leaks_nothing) {
    long *staying = mmap(NULL, sizeof *staying, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = fork();
    if (child == 0) {
        kp_status status = in_a_thread();
        *staying = blocks_that_stay(0);
        _exit((int)status);
    }
    assert_int_equal(exit_status(child), KP_OK);
    const long expected_blocks = *staying;
    int reported = 0;
    assert_in_range(expected_blocks, 1, 500);
    for (long calls = 0, outcome = 0; outcome != NOT_REACHED; calls++) {
        child = fork();
        if (child == 0)
            _exit(fail_one(calls, expected_blocks));
        outcome = exit_status(child);
        if (outcome < ABSORBED || outcome > NOT_REACHED)
            fail_msg("with call %ld failed, the outcome is %ld", calls, outcome);
        reported += outcome == REPORTED;
    }
    assert_in_range(reported, 50, 10000);
}

TEST(a_replay_on_a_cpu_allocates_nothing) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    kp_graph *graph = NULL;
    assert_int_equal(kp_device_open("pthreads", &device), KP_OK);
    int *x = kp_alloc(device, KP_MEM_PINNED, sizeof *x);
    *x = 0;
    assert_false(kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) || kp_queue_capture_begin(queue) ||
                 add_launch(queue, kp_frames(1, 1), 1, 1, x) || add_launch(queue, kp_frames(1, 1), 1, 2, x) ||
                 kp_queue_capture_end(queue, &graph) || kp_enqueue_graph(queue, graph));
    fail_libc_call(0);
    for (int replay = 0; replay < 1000; replay++)
        assert_int_equal(kp_enqueue_graph(queue, graph), KP_OK);
    assert_int_equal(fail_libc_call(-1), 0);
    assert_int_equal(*x, 3003);
    kp_graph_release(graph);
    kp_free(device, x);
    kp_queue_release(queue);
    kp_device_release(device);
}

/* The first forks, so it must come before a device is opened. */
RUN_TESTS(T(each_shortage_is_an_error_that_leaks_nothing), T(a_replay_on_a_cpu_allocates_nothing))
