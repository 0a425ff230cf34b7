/* Breaks each contract that a simulated driver enforces, to show that it would be caught. */
#include "blob/blob.h"
#include "simulated.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>

#define assert_caught(call, part)                                                                            \
    do {                                                                                                     \
        assert_int_not_equal(call, 0);                                                                       \
        assert_has(control()->take_violation(), part);                                                       \
    } while (0)

static void *stream, *module, *function;
static kp_blob blob;
static int *memory;

/* As aligned as either driver wants it. The first stays for good, and the others until the next call. */
static const char *image_for(const char *target) {
    _Alignas(4096) static char copies[2][1 << 20];
    static int used;
    const kp_blob_image *image = blob.images;
    while (strcmp(image->code.target, target) != 0)
        image++;
    assert_true(image->code.size < sizeof *copies);
    return memcpy(copies[used++ > 0], image->code.bytes, image->code.size + 1);
}

static void enter_device(int index) {
    void *context;
    assert_false(is_hip() ? DRIVER(none, hipSetDevice, index)
                          : DRIVER(cuDevicePrimaryCtxRetain, none, &context, index) ||
                                DRIVER(cuCtxPushCurrent_v2, none, context));
}

TEST(nothing_works_before_the_start) {
    int count;
    control()->tolerates = true;
    assert_caught(DRIVER(cuDeviceGetCount, hipGetDeviceCount, &count), "before the driver was started");
    static void *bytes;
    size_t size;
    char error[KP_BLOB_ERROR_BYTES];
    assert_false(kp_read_file(BASICS_BLOB, &bytes, &size, error) || kp_blob_read(bytes, size, &blob, error) ||
                 DRIVER(cuInit, hipInit, 0));
    enter_device(0);
    assert_false(DRIVER(cuStreamCreate, hipStreamCreateWithFlags, &stream, 1) ||
                 DRIVER(cuMemAlloc_v2, hipMalloc, &memory, 64L) ||
                 DRIVER(cuModuleLoadDataEx, hipModuleLoadDataEx, &module,
                        image_for(is_hip() ? "gfx1100" : "sm_70"), 0, NULL, NULL) ||
                 DRIVER(cuModuleGetFunction, hipModuleGetFunction, &function, module, "kp_general_add"));
}

/* Only an HSACO takes the sizes. */
typedef struct add_arguments {
    kp_idx n;
    int step;
    int *x;
    kp_gpu_sizes sizes;
    kp_gpu_tail tail;
} add_arguments;

static size_t buffer_bytes(void) {
    return sizeof(add_arguments) - (is_hip() ? 0 : sizeof(kp_gpu_sizes));
}

static int launch_with_buffer(size_t size, uintptr_t end) {
    add_arguments arguments = {1, 7, memory, {{1, 1, 1}, {1, 1, 1}}, {1, 1, 1, NULL, NULL}};
    if (!is_hip())
        memmove((char *)&arguments + offsetof(add_arguments, sizes), &arguments.tail, sizeof arguments.tail);
    void *extra[] = {(void *)1, &arguments, (void *)2, &size, (void *)end};
    return DRIVER(cuLaunchKernel, hipModuleLaunchKernel, function, 1L, 1L, 1L, 1L, 1L, 1L, 0L, stream, NULL,
                  extra);
}

static int launch_with_params(kp_vec blocks, kp_idx threads, kp_idx shared, int *x) {
    add_arguments a = {
        1, 7, x, {{(uint32_t)blocks.x, 1, 1}, {(uint32_t)threads, 1, 1}}, {1, 1, 1, NULL, NULL}};
    void *params[9] = {&a.n, &a.step, (void *)&a.x, &a.sizes};
    for (size_t i = 0; i < sizeof a.tail / sizeof(uint64_t); i++)
        params[3 + is_hip() + i] = (char *)&a.tail + i * sizeof(uint64_t);
    return DRIVER(cuLaunchKernel, hipModuleLaunchKernel, function, blocks.x, blocks.y, blocks.z, threads, 1L,
                  1L, shared, stream, params, NULL);
}

static int plain_launch(kp_vec blocks, kp_idx threads, kp_idx shared) {
    return launch_with_params(blocks, threads, shared, memory);
}

static int wait_stream(void) {
    return DRIVER(cuStreamSynchronize, hipStreamSynchronize, stream);
}

static void *ask_for_stream(void *out_code) {
    *(int *)out_code = DRIVER(cuStreamQuery, hipStreamQuery, stream);
    return NULL;
}

TEST(contexts_belong_to_threads_and_handles_to_devices) {
    int code = 0;
    pthread_t thread;
    assert_false(pthread_create(&thread, NULL, ask_for_stream, &code) || pthread_join(thread, NULL));
    if (!is_hip()) {
        assert_caught(code, "no context");
        assert_caught(DRIVER(cuMemAlloc, none, &code, 4), "unversioned");
    }
    enter_device(1);
    assert_caught(plain_launch(KP_VEC(1), 1, 0), "another device");
    enter_device(0);
    assert_caught(DRIVER(cuStreamQuery, hipStreamQuery, module), "stale");
    assert_caught(DRIVER(cuStreamCreate, hipStreamCreateWithFlags, &thread, 0), "legacy");
    assert_caught(
        DRIVER(cuModuleLoadDataEx, hipModuleLoadDataEx, &thread, image_for("gfx90a"), 0, NULL, NULL),
        "not for this device");
    assert_caught(
        DRIVER(cuModuleLoadDataEx, hipModuleLoadDataEx, &thread, image_for("sm_70") + 4, 0, NULL, NULL),
        "less aligned");
}

TEST(launch_limits_and_layouts_are_kept) {
    assert_false(plain_launch(KP_VEC(1), 1024, 48 << 10));
    assert_caught(plain_launch(KP_VEC(0), 1, 0), "empty");
    assert_caught(plain_launch(KP_VEC(1), 1025, 0), "too many threads");
    assert_caught(plain_launch(is_hip() ? KP_VEC(4194304) : KP_VEC(1, 65536), 1024, 0), "too many blocks");
    assert_caught(plain_launch(KP_VEC(1), 1, (is_hip() ? 64 << 10 : 48 << 10) + 1), "shared memory");
    /* Without ptxas, nothing says what CUDA's buffer should hold. */
    assert_caught(launch_with_buffer(buffer_bytes() - 4, is_hip() ? 3 : 0), is_hip() ? "the image declares 88"
                                                                            : HAS_PTXAS
                                                                                ? "the image declares 64"
                                                                                : "ptxas");
    assert_caught(launch_with_buffer(buffer_bytes(), is_hip() ? 0 : 3), "marker");
    assert_caught(DRIVER(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel, function, 5L, 1L, 1L,
                         1L, 1L, 1L, 0L, stream, NULL),
                  "cooperative");
    assert_false(wait_stream());
}

static atomic_bool is_open;
static int code_in_callback;

static void hold_and_call(void *unused) {
    (void)unused;
    while (!atomic_load(&is_open))
        usleep(100);
    ask_for_stream(&code_in_callback);
}

TEST(streams_are_asynchronous_and_guard_what_is_pending) {
    void *event = NULL, *unused_event = NULL;
    float milliseconds;
    assert_false(DRIVER(cuEventCreate, hipEventCreateWithFlags, &event, 0) ||
                 DRIVER(cuEventCreate, hipEventCreateWithFlags, &unused_event, 0) ||
                 DRIVER(cuLaunchHostFunc, hipLaunchHostFunc, stream, hold_and_call, NULL) ||
                 plain_launch(KP_VEC(1), 1, 0) ||
                 DRIVER(cuMemsetD8Async, hipMemsetD8Async, memory, 0, 64L, stream) ||
                 DRIVER(cuEventRecord, hipEventRecord, event, stream));
    assert_int_equal(DRIVER(cuStreamQuery, hipStreamQuery, stream), 600);
    assert_int_equal(DRIVER(cuEventQuery, hipEventQuery, event), 600);
    assert_caught(DRIVER(cuMemFree_v2, hipFree, memory), "pending work");
    assert_caught(DRIVER(cuModuleUnload, hipModuleUnload, module), "launches pending");
    assert_caught(DRIVER(cuEventElapsedTime, hipEventElapsedTime, &milliseconds, event, event),
                  "pending event");
    assert_caught(DRIVER(cuEventElapsedTime, hipEventElapsedTime, &milliseconds, event, unused_event),
                  "never recorded");
    if (is_hip())
        assert_caught(DRIVER(none, hipEventRecord, event, stream), "recorded again");
    atomic_store(&is_open, true);
    assert_false(wait_stream());
    assert_caught(code_in_callback, "from a callback");
}

TEST(memory_rules_are_kept) {
    void *p;
    assert_caught(DRIVER(cuMemAlloc_v2, hipMalloc, &p, 0L), "0 bytes");
    assert_caught(DRIVER(cuMemAllocAsync, hipMallocAsync, &p, 8L, stream), "pool");
    assert_caught(DRIVER(cuMemAllocManaged, hipMallocManaged, &p, 1L << 40, 1), "more managed memory");
    assert_caught(DRIVER(cuMemFreeHost, hipHostFree, memory), "wrong call");
    assert_caught(DRIVER(cuMemFree_v2, hipFree, (memory + 1)), "foreign");
    assert_caught(DRIVER(cuMemsetD8Async, hipMemsetD8Async, memory, 0, 65L, stream), "outside");
    assert_caught(DRIVER(cuMemsetD32Async, hipMemsetD32Async, ((char *)memory + 2), 0, 1L, stream),
                  "not aligned");
    /* The system call reads as the host would, and says so without a signal. */
    int ends[2];
    assert_false(pipe(ends));
    assert_int_equal(write(ends[1], memory, 1), -1);
    assert_int_equal(write(ends[1], &p, 1), 1);
}

TEST(a_forked_child_may_not_call) {
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(!wait_stream() || !strstr(control()->take_violation(), "fork"));
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

TEST(a_fault_sticks_and_skips_callbacks) {
    void *p;
    code_in_callback = 0;
    atomic_store(&is_open, false);
    assert_false(DRIVER(cuLaunchHostFunc, hipLaunchHostFunc, stream, hold_and_call, NULL) ||
                 launch_with_params(KP_VEC(1), 1, 0, (int *)&p) ||
                 DRIVER(cuLaunchHostFunc, hipLaunchHostFunc, stream, abort, NULL));
    atomic_store(&is_open, true);
    assert_int_equal(wait_stream(), 700);
    assert_int_equal(DRIVER(cuMemAlloc_v2, hipMalloc, &p, 8L), 700);
    enter_device(1);
    assert_false(DRIVER(cuMemAlloc_v2, hipMalloc, &p, 8L));
}

/* In this order: the first sets up, and the last ruins the device. */
RUN_TESTS(T(nothing_works_before_the_start), T(contexts_belong_to_threads_and_handles_to_devices),
          T(launch_limits_and_layouts_are_kept), T(streams_are_asynchronous_and_guard_what_is_pending),
          T(memory_rules_are_kept), T(a_forked_child_may_not_call), T(a_fault_sticks_and_skips_callbacks))
