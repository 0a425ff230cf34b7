/* Lives of a process, for tests/tools/test_process.py to watch. The first argument picks one. */
#include "basics.kp.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static kp_device *device;
static kp_queue *queue;
static int *x;
static char **arguments;

static void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, kp_last_error());
    _exit(1);
}
#define MUST(call) require((call) == KP_OK, #call)

static void start(void) {
    MUST(kp_device_open(NULL, &device));
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &queue));
    x = kp_alloc(device, KP_MEM_DEVICE, 4096);
    MUST(kp_memset(queue, x, 0, 4096));
}

static int first_value(void) {
    int value = -1;
    MUST(kp_copy(queue, &value, x, sizeof value));
    MUST(kp_queue_wait(queue));
    return value;
}

static void add_one(void) {
    MUST(add_launch(queue, kp_over(1024), 1024, 1, x));
}

static void describe(void) {
    kp_device_info info;
    start();
    add_one();
    MUST(kp_device_get_info(device, &info));
    printf("%s:%d %s workers=%d value=%d\n", info.backend, info.index, info.target, info.compute_units,
           first_value());
}

static void list_mappings(void) {
    describe();
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        fputs(line, stdout);
    if (maps)
        fclose(maps);
}

/* Runs the kernel `mark(int *)` of each blob, with all of them loaded, and prints what each wrote. */
static void run_blobs(void) {
    start();
    kp_launch launch = kp_over(1);
    for (; *arguments; arguments++) {
        kp_module *module = NULL;
        kp_kernel *kernel = NULL;
        MUST(kp_module_load_file(device, *arguments, &module));
        MUST(kp_module_kernel(module, "mark", &kernel));
        MUST(
            kp_enqueue_kernel(queue, kernel, &launch, 1, (const void *[]){(void *)&x}, (size_t[]){sizeof x}));
        kp_module_release(module);
        printf("%d\n", first_value());
    }
}

static void fork_in_between(void) {
    start();
    add_one();
    pid_t child = fork();
    if (child == 0) {
        kp_device *again;
        require(add_launch(queue, kp_over(1), 1, 1, x) == KP_ERR_FORKED &&
                    kp_queue_wait(queue) == KP_ERR_FORKED && kp_device_open(NULL, &again) == KP_ERR_FORKED &&
                    !kp_alloc(device, KP_MEM_DEVICE, 1),
                "the child");
        kp_queue_release(queue);
        kp_device_release(device);
        /* OpenCL runtimes join their threads at exit, and a child has none. */
        (getenv("OCL_ICD_VENDORS") ? _exit : exit)(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    add_one();
    require(status == 0 && first_value() == 2, "the parent");
}

static kp_status never_return(void *unused) {
    while (!unused)
        pause();
    return KP_OK;
}

static void exit_with_work_pending(void) {
    start();
    add_one();
    first_value();
    kp_queue *stuck;
    MUST(kp_queue_create(device, KP_QUEUE_ASYNC, &stuck));
    MUST(kp_enqueue_host(stuck, never_return, NULL));
    for (int i = 0; i < 2000; i++) {
        MUST(add_launch(stuck, kp_over(1), 1, 1, x));
        add_one();
    }
}

static void free_late(void) {
    MUST(kp_free(device, x));
    kp_queue_release(queue);
    kp_device_release(device);
}

static void free_at_exit(void) {
    atexit(free_late);
    start();
    add_one();
    first_value();
}

static void release_in_any_order(void) {
    start();
    kp_module *module;
    kp_kernel *kernel;
    kp_task *task;
    kp_launch launch = kp_over(1);
    MUST(kp_module_load_file(device, SMALL_BLOB, &module));
    MUST(kp_module_kernel(module, "saxpy", &kernel));
    MUST(kp_fill(queue, x, &(float){1}, sizeof(float), 8));
    MUST(kp_task_create(kernel, &launch, 4,
                        (const void *[]){&(kp_idx){1}, &(float){2}, (void *)&(int *){x + 1}, (void *)&x},
                        (size_t[]){8, 4, 8, 8}, &task));
    kp_device_release(device);
    kp_module_release(module);
    kp_kernel_release(kernel);
    MUST(kp_enqueue(queue, task));
    kp_task_release(task);
    require(first_value() == 0x40400000, "the result is 3.0F");
}

static size_t count_mappings(void) {
    size_t lines = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[1024]; maps && fgets(line, sizeof line, maps);)
        lines++;
    if (maps)
        fclose(maps);
    return lines;
}

static void load_many_times(void) {
    size_t mappings = 0, heap = 0;
    for (int round = 0; round < 100; round++) {
        release_in_any_order();
        MUST(kp_free(device, x));
        kp_queue_release(queue);
        usleep(2000);
        if (round == 20)
            mappings = count_mappings(), heap = mallinfo2().uordblks;
    }
    require(count_mappings() < mappings + 20 && mallinfo2().uordblks < heap + 100000, "no growth");
}

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static atomic_long enqueued;

static kp_status wait_at_gate(void *unused) {
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
    return unused ? KP_ERR_TASK : KP_OK;
}

static void *enqueue_many(void *count) {
    for (; enqueued < *(long *)count; enqueued++)
        MUST(add_launch(queue, kp_frames(1, 1), 1, 1, x));
    return NULL;
}

/* Prints how many tasks the queue took before it pushed back. With an argument, memory is capped. */
static void flood(void) {
    long count = 1200000, before = -1;
    pthread_t thread;
    start();
    add_one();
    pthread_mutex_lock(&gate);
    MUST(kp_enqueue_host(queue, wait_at_gate, NULL));
    if (*arguments)
        setrlimit(RLIMIT_DATA, &(struct rlimit){80 << 20, 80 << 20});
    require(!pthread_create(&thread, NULL, enqueue_many, &count), "a thread");
    for (; before != enqueued; usleep(500000))
        before = enqueued;
    pthread_mutex_unlock(&gate);
    pthread_join(thread, NULL);
    require(first_value() == count + 1, "the count");
    printf("%ld\n", before);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"describe", describe},
                     {"mappings", list_mappings},
                     {"blobs", run_blobs},
                     {"fork", fork_in_between},
                     {"exit", exit_with_work_pending},
                     {"atexit", free_at_exit},
                     {"release", release_in_any_order},
                     {"reload", load_many_times},
                     {"flood", flood}};
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (!strcmp(argv[1], scenarios[i].name)) {
            arguments = argv + 2;
            scenarios[i].run();
            return 0;
        }
    return 2;
}
