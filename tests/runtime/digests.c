/* Usage: compare A.kpb B.kpb KERNEL... Runs each `kernel(unsigned, unsigned *)` in several shapes: A's on the
 * device of KPORT_BACKEND, and B's on pthreads. */
#include <kport/kport.h>

#include <stdio.h>
#include <string.h>

enum { BLOCKS = 3, BYTES = BLOCKS * sizeof(unsigned[1024]) };

typedef struct side {
    kp_queue *queue;
    kp_module *module;
    unsigned *out;
} side;

static bool set_up(side *s, const char *selector, const char *path) {
    kp_device *device;
    if (kp_device_open(selector, &device) || kp_queue_create(device, KP_QUEUE_BLOCKING, &s->queue) ||
        kp_module_load_file(device, path, &s->module))
        return false;
    s->out = kp_alloc(device, KP_MEM_PINNED, BYTES);
    return s->out;
}

static kp_status run(const side *s, const char *name, kp_vec threads) {
    kp_kernel *kernel = NULL;
    kp_launch launch = kp_threads_nd(KP_VEC(BLOCKS), threads);
    const unsigned seed = (unsigned)threads.x;
    memset(s->out, 0, BYTES);
    kp_status status = kp_module_kernel(s->module, name, &kernel);
    if (!status)
        status =
            kp_enqueue_kernel(s->queue, kernel, &launch, 2, (const void *[]){&seed, (const void *)&s->out},
                              (size_t[]){sizeof seed, sizeof s->out});
    kp_kernel_release(kernel);
    return status;
}

int main(int argc, char **argv) {
    const kp_vec shapes[] = {{2, 1, 1}, {33, 1, 1}, {1, 5, 1},  {16, 4, 1},
                             {5, 3, 2}, {64, 1, 1}, {256, 2, 2}};
    side a, b;
    bool has_failed = argc < 3 || !set_up(&a, NULL, argv[1]) || !set_up(&b, "pthreads", argv[2]);
    for (int i = 3; i < argc && !has_failed; i++)
        for (const kp_vec *shape = shapes; shape < shapes + sizeof shapes / sizeof *shapes && !has_failed;
             shape++) {
            has_failed = run(&a, argv[i], *shape) || run(&b, argv[i], *shape);
            if (!has_failed && memcmp(a.out, b.out, BYTES) != 0) {
                fprintf(stderr, "%s differs with %ld x %ld x %ld threads\n", argv[i], shape->x, shape->y,
                        shape->z);
                return 1;
            }
        }
    if (has_failed)
        fprintf(stderr, "%s\n", kp_last_error());
    else
        printf("%d agree\n", argc - 3);
    return has_failed;
}
