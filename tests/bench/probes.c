/* The figures that are not a kernel's time. As a contender does, it prints a value and a checksum. */
#include "kernels.kp.h"
#include "numerics.kp.h"
#include "os/thread.h"
#include "skipping.h"
#include "tool/tool.h"

#include <ftw.h>
#include <malloc.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

static kp_device *device;
static kp_queue *queue;

static void check(kp_status status) {
    if (status)
        die("%s", kp_last_error());
}

static double seconds_since(int64_t start_ns) {
    return (double)(kp_now_ns() - start_ns) * 1e-9;
}

static double cpu_seconds(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static double first_result(void) {
    int64_t start = kp_now_ns();
    check(kp_device_open(NULL, &device));
    check(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    float *x = kp_alloc(device, KP_MEM_DEVICE, 4096), result = 0;
    check(kp_fill(queue, x, &(float){2}, sizeof *x, 4096));
    check(saxpy_launch(queue, kp_over(512), 512, x, x + 512));
    check(kp_copy(queue, &result, x, sizeof result));
    check(kp_queue_wait(queue));
    if (result != 3)
        die("saxpy gave %g", result);
    return seconds_since(start);
}

static double idle_cpu(void) {
    usleep(5000);
    double before = cpu_seconds(RUSAGE_SELF);
    usleep(200000);
    return cpu_seconds(RUSAGE_SELF) - before;
}

static kp_status hold(void *lock) {
    return pthread_mutex_lock(lock) || pthread_mutex_unlock(lock) ? KP_ERR_TASK : KP_OK;
}

static double heap_bytes(void) {
    return (double)(mallinfo2().uordblks + mallinfo2().hblkhd);
}

static double each_pending(long count, bool gives_bytes) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    check(kp_enqueue_host(queue, hold, &lock));
    double grown = -heap_bytes();
    int64_t start = kp_now_ns();
    for (long i = 0; i < count; i++)
        check(empty_launch(queue, kp_frames(1, 1)));
    grown += heap_bytes();
    pthread_mutex_unlock(&lock);
    check(kp_queue_wait(queue));
    return (gives_bytes ? grown : seconds_since(start)) / (double)count;
}

static double each_allocation(long count, bool gives_bytes) {
    void **live = (void **)allocate((size_t)count, sizeof *live);
    double grown = -heap_bytes();
    int64_t start = kp_now_ns();
    for (long i = 0; i < count; i++)
        live[i] = kp_alloc(device, KP_MEM_DEVICE, 256);
    grown += heap_bytes();
    for (long i = 0; i < count; i++)
        check(kp_memset(queue, live[i], 0, 256));
    check(kp_queue_wait(queue));
    for (long i = 0; i < count; i++)
        check(kp_free(device, live[i]));
    return (gives_bytes ? grown : seconds_since(start)) / (double)count;
}

static double compile(const char *source, const char *targets) {
    const char *command[] = {KP_KPORTCC, "-I" KP_SOURCE "/include",   "--targets", targets, source,
                             "-o",       beside_program("probe.kpb"), NULL};
    pid_t child;
    int status;
    if (posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) ||
        waitpid(child, &status, 0) < 0 || status)
        die("cannot run kportcc");
    return cpu_seconds(RUSAGE_CHILDREN);
}

#ifdef __x86_64__
#define ONE_HOST "x86-64-v3"
#else
#define ONE_HOST "host"
#endif

/* A kernel of `count` like steps, for one target that finds them hard. */
static double compile_steps(const char *what, long count) {
    static const struct shape {
        const char *name, *target, *step, *end;
    } shapes[] = {
        {"barriers", ONE_HOST, "if (x[N] > 0) { s[t] = v; kp_sync_block(acc); v += s[t ^ 1]; }", ""},
        {"returns", ONE_HOST, "s[t] = v; if (v == N) return; kp_sync_block(acc); v += s[t ^ 1];", ""},
        {"sums", "gfx90a", "v = kp_block_sum(acc, v + x[t + N]);", ""},
        {"ifs", "gfx90a", "if (x[t + N] > N) { v += x[N];", "}"},
    };
    const struct shape *shape = shapes;
    while (!ends_with(what, shape->name))
        if (++shape == shapes + COUNT(shapes))
            die("no figure is called %s", what);
    bytes source;
    FILE *text = open_text(&source);
    fputs("#include <kport/kernel.h>\nKP_KERNEL void k(kp_acc acc, int *x) {\n"
          "KP_SHARED(int, s, 1024);\nint t = kp_index(acc, KP_BLOCK_THREADS).x, v = x[t];\n",
          text);
    for (long n = 0; n < count; n++)
        fprintf(text, "#undef N\n#define N %ld\n%s\n", n, shape->step);
    for (long n = 0; n < count; n++)
        fputs(shape->end, text);
    fputs("x[t] = v;\n}\n", text);
    close_text(text);
    stage_output(beside_program("probe.c"), source);
    commit_outputs();
    return compile(beside_program("probe.c"), shape->target);
}

/* Each queue's launches have blocks for half of the workers. */
static double queues_side_by_side(long count) {
    enum { BODIES = 4096, LAUNCHES = 20, BYTES = sizeof(float[4][BODIES]) };
    kp_device_info info;
    kp_queue *queues[2];
    float *velocities[2], *bodies = kp_alloc(device, KP_MEM_DEVICE, BYTES);
    check(kp_device_get_info(device, &info));
    if (info.compute_units < 2)
        skip("it needs two workers");
    check(kp_fill(queue, bodies, &(float){1}, sizeof(float), BYTES));
    for (long i = 0; i < count; i++) {
        check(kp_queue_create(device, KP_QUEUE_ASYNC, &queues[i]));
        velocities[i] = kp_alloc(device, KP_MEM_DEVICE, BYTES);
        check(kp_memset(queue, velocities[i], 0, BYTES));
    }
    check(kp_queue_wait(queue));
    kp_idx blocks = info.compute_units / 2;
    int64_t start = kp_now_ns();
    for (long i = 0; i < LAUNCHES * count; i++)
        check(n_body_launch(queues[i % count], kp_frames(blocks, (BODIES - 1) / blocks + 1), BODIES,
                            velocities[i % count], bodies));
    check(kp_device_wait(device));
    return seconds_since(start) / LAUNCHES;
}

/* From the open, with the self-test's largest module. */
static double first_launch(void) {
    int64_t start = kp_now_ns();
    check(kp_device_open(NULL, &device));
    check(kp_queue_create(device, KP_QUEUE_BLOCKING, &queue));
    void *numbers = kp_alloc(device, KP_MEM_DEVICE, 4096);
    check(draw_numbers_launch(queue, kp_over(1), 1, 1, numbers, (double *)numbers + 256));
    return seconds_since(start);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static double first_launch_of_process(bool is_second) {
    char *cache = beside_program("cache-XXXXXX");
    if (!mkdtemp(cache) || setenv("XDG_CACHE_HOME", cache, 1))
        die("cannot make %s", cache);
    if (is_second && fork() == 0)
        _exit(first_launch() < 0);
    wait(NULL);
    double seconds = first_launch();
    nftw(cache, remove_one, 4, FTW_DEPTH | FTW_PHYS);
    return seconds;
}

static double measure(const char *what) {
    if (starts_with(what, "compile"))
        return compile(ends_with(what, "math")  ? KP_SOURCE "/tests/bench/one_math_kernel.c"
                       : ends_with(what, "-cu") ? KP_SOURCE "/tests/bench/one_cuda_kernel.cu"
                       : ends_with(what, "cpp") ? KP_SOURCE "/tests/bench/one_cpp_kernel.cpp"
                                                : KP_SOURCE "/docs/examples/first/saxpy.c",
                       "default");
    long count = strtol(what + strcspn(what, "0123456789"), NULL, 10);
    if (starts_with(what, "steps"))
        return compile_steps(what, count);
    if (ends_with(what, "-process"))
        return first_launch_of_process(starts_with(what, "second"));
    double seconds = first_result();
    if (ends_with(what, "-queue") || ends_with(what, "-queues"))
        return queues_side_by_side(starts_with(what, "two") ? 2 : 1);
    if (count)
        return (starts_with(what, "pending") ? each_pending : each_allocation)(count,
                                                                               ends_with(what, "bytes"));
    return strcmp(what, "idle") ? seconds : idle_cpu();
}

int main(int argc, char **argv) {
    if (argc != 2)
        die("the one argument names the figure");
    printf("%.6g 0\n", measure(argv[1]));
    return 0;
}
