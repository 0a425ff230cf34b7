/* The cuda or hip plugin on its simulated driver: threads, the caller's context, and each call failed. */
#include <kport/algorithms.h>

#include "simulated.h"

#include <pthread.h>

enum { N = 1000 };

static bool uses_drivers_graphs(void) {
    return !is_hip() || getenv("KPORT_HIP_GRAPHS");
}

static kp_status do_nothing(void *unused) {
    (void)unused;
    return KP_OK;
}

static kp_status replay_two_branches(kp_queue *queue, kp_queue *other, kp_event *event, kp_kernel *kernel,
                                     int *x) {
    kp_graph *graph = NULL;
    kp_launch launch = kp_threads(1, 64);
    kp_idx n = N;
    int step = 1;
    if (kp_queue_capture_begin(queue))
        return kp_last_status();
    void *own = kp_queue_alloc(queue, KP_MEM_DEVICE, 64);
    (void)(!own || kp_event_record(event, queue) || kp_queue_wait_event(other, event) ||
           kp_memset(queue, own, 0, 64) ||
           kp_enqueue_kernel(other, kernel, &launch, 3, (const void *[]){&n, &step, (void *)&x},
                             (size_t[]){8, 4, 8}) ||
           kp_event_record(event, other) || kp_queue_wait_event(queue, event));
    bool has_failed = kp_queue_capture_end(queue, &graph) || kp_enqueue_graph(other, graph) ||
                      kp_enqueue_graph(queue, graph);
    kp_status status = has_failed ? kp_last_status() : KP_OK;
    char message[256];
    snprintf(message, sizeof message, "%s", kp_last_error());
    kp_graph_release(graph);
    return status ? kp_set_last_error(status, message) : KP_OK;
}

/* Goes through every slot of the plugin. It stops at the first failure, and gives all back. */
static kp_status use_everything(int index) {
    char selector[16];
    snprintf(selector, sizeof selector, "%s:%d", backend(), index);
    kp_device *device = NULL;
    kp_queue *queue = NULL, *other = NULL;
    kp_event *event = NULL;
    kp_module *module = NULL;
    kp_kernel *kernel = NULL;
    kp_launch launch = kp_threads(2, 64);
    launch.cooperative = true;
    launch.shared_bytes = 60000;
    kp_idx n = N;
    int step = 5, *x = NULL, *pinned = NULL, *managed = NULL;
    uint64_t available;
    double seconds;
    bool has_failed = kp_device_open(selector, &device) || kp_device_available_memory(device, &available) ||
                      kp_queue_create(device, KP_QUEUE_ASYNC, &queue) ||
                      kp_queue_create(device, KP_QUEUE_BLOCKING, &other) || kp_event_create(device, &event) ||
                      kp_module_load_file(device, BASICS_BLOB, &module) ||
                      kp_module_kernel(module, "add", &kernel);
    x = has_failed ? NULL : kp_alloc(device, KP_MEM_DEVICE, N * sizeof *x);
    pinned = x ? kp_alloc(device, KP_MEM_PINNED, N * sizeof *x) : NULL;
    managed = pinned ? kp_queue_alloc(queue, KP_MEM_MANAGED, 64) : NULL;
    has_failed = !managed || kp_memset(queue, managed, 0, 64) ||
                 kp_fill(queue, x, &(int){1000}, sizeof *x, N * sizeof *x) ||
                 kp_enqueue_kernel(queue, kernel, &launch, 3, (const void *[]){&n, &step, (void *)&x},
                                   (size_t[]){8, 4, 8}) ||
                 kp_queue_wait(queue) || replay_two_branches(queue, other, event, kernel, x) ||
                 kp_event_record(event, queue) || kp_queue_wait_event(other, event) ||
                 kp_copy_2d(other, pinned, 400, x, 400, 40, 10) || kp_event_wait(event) ||
                 kp_event_elapsed(event, event, &seconds) || kp_enqueue_host(queue, do_nothing, NULL) ||
                 kp_copy(queue, pinned, x, 8) || kp_queue_wait(queue);
    kp_status status = has_failed ? kp_last_status() : pinned[909] == 1007 ? KP_OK : KP_ERR_TASK;
    if (status && !strstr(kp_last_error(), "error 999") && !strstr(kp_last_error(), "pending"))
        status = KP_ERR_TASK;
    if (device) {
        kp_device_wait(device);
        kp_free(device, x);
        kp_free(device, pinned);
        kp_free(device, managed);
    }
    kp_kernel_release(kernel);
    kp_module_release(module);
    kp_event_release(event);
    kp_queue_release(queue);
    kp_queue_release(other);
    kp_device_release(device);
    return status;
}

static void assert_nothing_is_left(void) {
    /* A queue's own thread gives its stream back. */
    for (int waited = 0; control()->live_objects() && waited < 10000; waited++)
        usleep(1000);
    assert_int_equal(control()->live_objects(), 0);
}

TEST(each_driver_call_fails_in_turn) {
    int failures = 0;
    for (long calls = 0, left = -1; left < 0; calls++) {
        control()->fail_call(calls);
        kp_status status = use_everything(0);
        assert_nothing_is_left();
        left = control()->fail_call(-1);
        if (status == KP_ERR_TASK || status == KP_ERR_DEVICE_LOST || (status && left >= 0))
            fail_msg("with call %ld failed: %s", calls, kp_last_error());
        failures += status != KP_OK;
    }
    assert_in_range(failures, 40, 10000);
    long before = control()->graph_launches;
    assert_ok(use_everything(0));
    assert_int_equal(control()->graph_launches - before, uses_drivers_graphs() ? 2 : 0);
}

static void *use_a_device(void *index) {
    kp_status status = KP_OK;
    for (int round = 0; round < 5 && !status; round++)
        status = use_everything((int)(intptr_t)index % 2);
    return (void *)(intptr_t)status;
}

TEST(two_devices_work_at_once_from_many_threads) {
    pthread_t threads[6];
    for (size_t i = 0; i < LENGTH(threads); i++)
        assert_false(pthread_create(&threads[i], NULL, use_a_device, (void *)i));
    for (size_t i = 0; i < LENGTH(threads); i++) {
        void *status;
        pthread_join(threads[i], &status);
        assert_null(status);
    }
    assert_nothing_is_left();
}

TEST(the_callers_own_device_stays_current) {
    void *context = NULL, *after = &after;
    int device = -1;
    assert_ok(use_everything(1));
    if (is_hip()) {
        assert_false(DRIVER(none, hipGetDevice, &device) || device != 0 || DRIVER(none, hipSetDevice, 1));
        assert_ok(use_everything(0));
        assert_false(DRIVER(none, hipGetDevice, &device) || device != 1);
        return;
    }
    assert_false(DRIVER(cuCtxGetCurrent, none, &after) || after);
    assert_false(DRIVER(cuDevicePrimaryCtxRetain, none, &context, 1) ||
                 DRIVER(cuCtxPushCurrent_v2, none, context));
    assert_ok(use_everything(0));
    assert_false(DRIVER(cuCtxPopCurrent_v2, none, &after) || after != context);
}

TEST(a_wrapped_stream_is_checked_and_stays_the_callers) {
    kp_device *devices[2];
    kp_queue *owner, *wrapped;
    void *stream = NULL;
    assert_ok(kp_device_open(is_hip() ? "hip:0" : "cuda:0", &devices[0]) ||
              kp_device_open(is_hip() ? "hip:1" : "cuda:1", &devices[1]));
    assert_ok(kp_queue_create(devices[0], KP_QUEUE_ASYNC, &owner) || kp_queue_native(owner, &stream));
    assert_int_equal(kp_queue_wrap(devices[1], KP_QUEUE_ASYNC, stream, &wrapped), KP_ERR_INVALID);
    assert_ok(kp_queue_wrap(devices[0], KP_QUEUE_ASYNC, stream, &wrapped));
    kp_queue_release(wrapped);
    assert_ok(kp_queue_wait(owner));
    kp_queue_release(owner);
    assert_nothing_is_left();
}

/* Both drivers take the legacy stream to be that of the caller's current device. */
TEST(the_legacy_stream_can_be_wrapped_on_any_device) {
    for (int index = 0; index < 2; index++) {
        kp_device *device;
        kp_queue *wrapped;
        assert_ok(kp_device_open(index ? (is_hip() ? "hip:1" : "cuda:1") : backend(), &device));
        int *x = kp_alloc(device, KP_MEM_DEVICE, sizeof *x), value = 0;
        assert_ok(kp_queue_wrap(device, KP_QUEUE_BLOCKING, KP_DEFAULT_STREAM, &wrapped));
        assert_ok(kp_memset(wrapped, x, 1, sizeof *x) || kp_copy(wrapped, &value, x, sizeof *x));
        assert_int_equal(value, 0x01010101);
        kp_free(device, x);
        kp_queue_release(wrapped);
        kp_device_release(device);
    }
}

TEST(a_stack_that_cuda_cannot_set_aside_is_named) {
    kp_device *device;
    kp_queue *queue;
    kp_module *module;
    kp_kernel *kernel;
    assert_ok(kp_device_open(backend(), &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_BLOCKING, &queue));
    assert_ok(kp_module_load_file(device, BASICS_BLOB, &module));
    assert_ok(kp_module_kernel(module, "deep_stack", &kernel));
    int step = 1, *x = kp_alloc(device, KP_MEM_PINNED, sizeof *x);
    kp_launch launch = kp_threads(1, 1);
    kp_status status =
        kp_enqueue_kernel(queue, kernel, &launch, 2, (const void *[]){&step, (void *)&x}, (size_t[]){4, 8});
    if (is_hip()) {
        assert_true(status == KP_OK && *x == 24999);
    } else {
        assert_int_equal(status, KP_ERR_NOMEM);
        assert_has(kp_last_error(), "100000 bytes of stack aside for each thread");
    }
    kp_free(device, x);
    kp_kernel_release(kernel);
    kp_module_release(module);
    kp_queue_release(queue);
    kp_device_release(device);
}

TEST(a_replayed_memset_is_lost_only_in_hips_own_graphs) {
    kp_device *device;
    kp_queue *queue;
    kp_graph *graph;
    assert_ok(kp_device_open(backend(), &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_BLOCKING, &queue));
    int *x = kp_alloc(device, KP_MEM_PINNED, sizeof *x);
    *x = 7;
    assert_ok(kp_queue_capture_begin(queue) || kp_memset(queue, x, 0, sizeof *x));
    assert_ok(kp_queue_capture_end(queue, &graph));
    assert_ok(kp_enqueue_graph(queue, graph));
    assert_int_equal(*x, is_hip() && uses_drivers_graphs() ? 7 : 0);
    kp_graph_release(graph);
    kp_free(device, x);
    kp_queue_release(queue);
    kp_device_release(device);
}

TEST(a_capture_asks_the_driver_for_few_allocations) {
    kp_device *device;
    kp_queue *queue;
    assert_ok(kp_device_open(backend(), &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_ASYNC, &queue) || kp_queue_capture_begin(queue));
    for (size_t i = 0; i < 10000; i++)
        assert_non_null(kp_queue_alloc(queue, KP_MEM_DEVICE, i % 2000));
    assert_in_range(control()->live_objects(), 2, 40);
    kp_queue_release(queue);
    assert_nothing_is_left();
    kp_device_release(device);
}

/* These come last, since the library's modules stay loaded. */
TEST(captured_sorts_share_their_scratch_memory) {
    enum { KEYS = 50000, SORTS = 1000 };
    kp_device *device;
    kp_queue *queue;
    uint64_t before, after;
    assert_ok(kp_device_open(backend(), &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    int *keys = kp_alloc(device, KP_MEM_DEVICE, (KEYS + SORTS) * sizeof *keys);
    assert_ok(kp_device_available_memory(device, &before) || kp_queue_capture_begin(queue));
    for (int i = 0; i < SORTS; i++)
        assert_ok(kp_sort(queue, KP_TYPE_INT32, keys, KEYS + i));
    assert_ok(kp_device_available_memory(device, &after));
    assert_in_range(before - after, KEYS * sizeof *keys, 1 << 20);
    kp_queue_release(queue);
    kp_free(device, keys);
    kp_device_release(device);
}

TEST(a_sort_that_fails_loses_no_pair) {
    kp_device *device;
    kp_queue *queue;
    assert_ok(kp_device_open(backend(), &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    int *keys = kp_alloc(device, KP_MEM_PINNED, 2 * (N * sizeof *keys)), *values = keys + N, failures = 0;
    for (long calls = 0, left = -1; left < 0; calls++) {
        for (int i = 0; i < N; i++)
            values[i] = -(keys[i] = i * 77 % N);
        control()->fail_call(calls);
        kp_status status = kp_sort_pairs(queue, KP_TYPE_INT32, keys, KP_TYPE_INT32, values, N);
        left = control()->fail_call(-1);
        kp_status waited = kp_queue_wait(queue);
        failures += status || waited;
        bool is_seen[N] = {false};
        for (int i = 0; i < N; i++) {
            assert_true(values[i] == -keys[i] && !is_seen[keys[i]] && (status || waited || keys[i] == i));
            is_seen[keys[i]] = true;
        }
        assert_ok(kp_device_trim(device));
    }
    assert_in_range(failures, 12, 10000);
    kp_free(device, keys);
    kp_queue_release(queue);
}

RUN_TESTS(T(each_driver_call_fails_in_turn), T(two_devices_work_at_once_from_many_threads),
          T(the_callers_own_device_stays_current), T(a_wrapped_stream_is_checked_and_stays_the_callers),
          T(the_legacy_stream_can_be_wrapped_on_any_device), T(a_stack_that_cuda_cannot_set_aside_is_named),
          T(a_replayed_memset_is_lost_only_in_hips_own_graphs),
          T(a_capture_asks_the_driver_for_few_allocations), T(captured_sorts_share_their_scratch_memory),
          T(a_sort_that_fails_loses_no_pair))
