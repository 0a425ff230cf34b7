/* Programs that kport must be a good guest in, for tests/tools/test_guest.py. The first argument picks one.
 */
#include "os/float_mode.h"

#include <kport/kport.h>

#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COUNT = 1 << 22, MIB = 1 << 20 };

static kp_device *device;
static kp_queue *queue;
static kp_kernel *saxpy;
static kp_idx count = COUNT;
static float *x, *y;
static const char *option;

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, kp_last_error());
    _exit(1);
}
#define MUST(call) require((call) == KP_OK, #call)

static void start(void) {
    kp_module *module = NULL;
    kp_device_info info;
    MUST(kp_device_open(NULL, &device));
    MUST(kp_device_get_info(device, &info));
    count = info.is_gpu ? 4096 : count;
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    MUST(kp_module_load_file(device, SMALL_BLOB, &module));
    MUST(kp_module_kernel(module, "saxpy", &saxpy));
    kp_module_release(module);
    x = kp_alloc(device, KP_MEM_DEVICE, (size_t)count * sizeof *x);
    y = kp_alloc(device, KP_MEM_DEVICE, (size_t)count * sizeof *y);
}

static kp_status launch(kp_queue *on, float factor, kp_idx n, float *to) {
    kp_launch over = kp_over(n);
    return kp_enqueue_kernel(on, saxpy, &over, 4, (const void *[]){&n, &factor, (void *)&x, (void *)&to},
                             (size_t[]){8, 4, 8, 8});
}

/* By their bits, since this thread may take a subnormal for 0. */
static void check_product(float factor, float value, uint32_t product) {
    static uint32_t results[COUNT];
    size_t bytes = (size_t)count * sizeof *x;
    MUST(kp_fill(queue, x, &value, sizeof value, bytes));
    MUST(kp_memset(queue, y, 0, bytes));
    MUST(launch(queue, factor, count, y));
    MUST(kp_copy(queue, results, y, bytes));
    MUST(kp_queue_wait(queue));
    for (kp_idx i = 0; i < count; i++)
        require(results[i] == product, "each product");
}

static void work(void) {
    check_product(2, 3, 0x40c00000);
}

static void set_odd_float_mode(void) {
#ifdef __x86_64__
    kp_set_float_mode(kp_get_float_mode() | 0x8040);
#else
    kp_set_float_mode(kp_get_float_mode() | 1 << 24);
#endif
    fesetround(FE_DOWNWARD);
}

static void float_mode(void) {
    bool is_set_early = !strcmp(option, "before");
    if (is_set_early)
        set_odd_float_mode();
    kp_float_mode own = kp_get_float_mode();
    start();
    require(kp_get_float_mode() == own, "the mode after the open");
    set_odd_float_mode();
    own = kp_get_float_mode();
    for (int round = 0; round < 3; round++) {
        check_product(0.5F, 0x1p-126F, 0x00400000);
        check_product(-0x1.000002p0F, 0x1.000002p0F, 0xbf800002);
    }
    require(kp_get_float_mode() == own && fegetround() == FE_DOWNWARD, "the mode after the launches");
}

static volatile sig_atomic_t caught;

static void on_signal(int number) {
    caught = number;
}

static void handlers_and_affinity(void) {
    struct sigaction before[NSIG] = {0}, after;
    cpu_set_t cpus, cpus_after;
    signal(SIGUSR1, on_signal);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    sched_getaffinity(0, sizeof cpus, &cpus);
    start();
    work();
    for (int number = 1; number < NSIG; number++)
        require(sigaction(number, NULL, &after) || after.sa_handler == before[number].sa_handler,
                strsignal(number));
    raise(SIGUSR1);
    require(caught == SIGUSR1, "the handler ran");
    require(!sched_getaffinity(0, sizeof cpus, &cpus_after) && CPU_EQUAL(&cpus, &cpus_after), "the affinity");
}

/* Prints what the child's open gave. */
static void count_and_fork(void) {
    int devices = 0, status = -1;
    MUST(kp_device_count(option, &devices));
    if (fork() == 0) {
        if (!kp_device_open(NULL, &device))
            start(), work();
        _exit(dprintf(STDOUT_FILENO, "%s\n", kp_status_name(kp_last_status())) < 0);
    }
    wait(&status);
    require(status == 0, "the child");
    start();
    work();
}

static int count_threads(void) {
    int threads = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));)
        threads += *task->d_name != '.';
    if (tasks)
        closedir(tasks);
    return threads;
}

/* Prints the most threads that there were. */
static void many_queues(void) {
    enum { QUEUES = 8, PART = COUNT / QUEUES };
    kp_queue *queues[QUEUES];
    int most = 0;
    start();
    work();
    for (int i = 0; i < QUEUES; i++)
        MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &queues[i]));
    for (int round = 0; round < 20; round++) {
        for (kp_idx i = 0; i < QUEUES; i++)
            MUST(launch(queues[i], 1, PART, y + i * PART));
        usleep(5000);
        most = count_threads() > most ? count_threads() : most;
    }
    MUST(kp_device_wait(device));
    for (kp_idx i = 0; i < COUNT; i++)
        require(y[i] == 66, "each sum");
    printf("%d\n", most);
}

/* Prints the threads before and after a pause, and after more work. */
static void pause_and_go_on(void) {
    start();
    work();
    int busy = count_threads();
    for (int waited = 0; count_threads() > 1 && waited < 2000; waited++)
        usleep(10000);
    int idle = count_threads(), again = 0;
    for (int round = 0; round < 50 && again < busy; round++, again = count_threads())
        work();
    printf("%d %d %d\n", busy, idle, again);
}

static size_t heap_mib(void) {
    return (mallinfo2().uordblks + mallinfo2().hblkhd) / MIB;
}

static kp_status wait_for_byte(void *descriptor) {
    char byte;
    return read(*(int *)descriptor, &byte, 1) == 1 ? KP_OK : KP_ERR_TASK;
}

/* Prints the MiB that are held after a buffer has grown, and after a trim, while another queue is blocked. */
static void growing_buffer(void) {
    kp_queue *blocked;
    int ends[2];
    MUST(kp_device_open(NULL, &device));
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &blocked));
    require(!pipe(ends), "a pipe");
    MUST(kp_enqueue_host(blocked, wait_for_byte, ends));
    size_t before = heap_mib();
    for (size_t bytes = 4096; bytes <= (size_t)40 * MIB; bytes += bytes / 16) {
        void *p = kp_queue_alloc(queue, KP_MEM_DEVICE, bytes);
        MUST(kp_memset(queue, p, 1, bytes));
        MUST(kp_queue_free(queue, p));
    }
    MUST(kp_queue_free(queue, kp_alloc(device, KP_MEM_DEVICE, 1)));
    MUST(kp_queue_wait(queue));
    size_t grown = heap_mib() - before;
    MUST(kp_device_trim(device));
    printf("%zu %zu\n", grown, heap_mib() - before);
}

static kp_event *pending;

/* Prints what a launch and its wait gave. */
static void work_at_exit(void) {
    while (!kp_event_is_done(pending))
        sched_yield();
    kp_status status = launch(queue, 1, count, y);
    kp_event_record(pending, queue);
    while (!kp_event_is_done(pending) || !kp_queue_is_idle(queue))
        sched_yield();
    puts(kp_status_name(status ? status : kp_queue_wait(queue)));
}

static void exit_handler(void) {
    atexit(work_at_exit);
    start();
    work();
    MUST(kp_event_create(device, &pending));
    for (int i = 0; i < 20; i++)
        MUST(launch(queue, 1, 64, y));
    MUST(kp_event_record(pending, queue));
}

static void end_main_thread(void) {
    start();
    work();
    if (!strcmp(option, "released")) {
        kp_kernel_release(saxpy);
        kp_queue_release(queue);
        kp_device_release(device);
    }
    pthread_exit(NULL);
}

static void without_descriptors(void) {
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32});
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    printf("%s: ", kp_status_name(kp_device_open(NULL, &device)));
    puts(kp_last_error());
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {
        {"float-mode", float_mode}, {"handlers", handlers_and_affinity}, {"fork", count_and_fork},
        {"queues", many_queues},    {"pause", pause_and_go_on},          {"grow", growing_buffer},
        {"atexit", exit_handler},   {"pthread-exit", end_main_thread},   {"no-files", without_descriptors}};
    option = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++)
        if (!strcmp(argv[1], programs[i].name)) {
            programs[i].run();
            return 0;
        }
    return 2;
}
