/* The figures that are not a kernel's time. As a contender does, it prints a value and a checksum. */
#include "kernels.kp.h"
#include "os/thread.h"
#include "tool/tool.h"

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

static double compile(const char *source) {
    const char *command[] = {KP_KPORTCC, "-I" KP_SOURCE "/include",   source,
                             "-o",       beside_program("probe.kpb"), NULL};
    pid_t child;
    int status;
    if (posix_spawn(&child, *command, NULL, NULL, (char *const *)command, environ) ||
        waitpid(child, &status, 0) < 0 || status)
        die("cannot run kportcc");
    return cpu_seconds(RUSAGE_CHILDREN);
}

static double measure(const char *what) {
    if (starts_with(what, "compile"))
        return compile(ends_with(what, "math") ? KP_SOURCE "/tests/bench/one_math_kernel.c"
                                               : KP_SOURCE "/docs/examples/first/saxpy.c");
    double seconds = first_result();
    long count = strtol(what + strcspn(what, "0123456789"), NULL, 10);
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
