/* Usage: compare BLOB LIBRARY KERNEL... Runs each kernel of bodies.py with kport, and as the plain C of the
 * library, and fails where they differ. On a CPU backend each array touches a guard page, at one end or the
 * other. */
#include <kport/kport.h>

#include "runtime/reference/position.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { OUT, IN, WIDE, TOTALS, ARRAYS, ROOM = 1 << 16, MOST_SHIFT = 40, APART = 99 };

typedef void plain_kernel(position *, int64_t, unsigned *, const unsigned *, unsigned *, unsigned *);

typedef struct trial {
    int64_t n, threads; /* in a block, or 0 for one thread with all the elements */
    int shift;          /* of `in` from `out`, or APART */
    bool is_at_end;
} trial;

static unsigned *rooms[ARRAYS], expected[ARRAYS][ROOM / sizeof(unsigned)];

static unsigned *copies; /* of the rooms, where the device is no CPU backend */

static void check(bool holds, const char *why) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static void lay_out(const trial *t, unsigned *arrays[ARRAYS]) {
    const int64_t words[ARRAYS] = {t->n, t->n, 4 * t->n, 8}, room = ROOM / sizeof(unsigned);
    unsigned state = (unsigned)t->n;
    for (int a = 0; a < ARRAYS; a++) {
        for (int64_t i = 0; i < room; i++)
            rooms[a][i] = (state = state * 1664525 + 1013904223) >> (i % 3 * 12);
        arrays[a] = t->is_at_end ? rooms[a] + room - words[a] : rooms[a];
    }
    if (t->shift != APART) {
        arrays[OUT] = rooms[OUT] + MOST_SHIFT;
        arrays[IN] = arrays[OUT] + t->shift;
    }
}

static void run_on_device(kp_queue *queue, kp_kernel *kernel, const trial *t, int64_t blocks,
                          unsigned *a[ARRAYS]) {
    const size_t room = ROOM / sizeof(unsigned);
    kp_launch launch = t->threads ? kp_threads(blocks, t->threads) : kp_frames(1, t->n);
    /* A GPU would give each element of the frame a thread. */
    if (copies && !t->threads)
        launch = kp_threads(1, 1);
    bool has_run = true;
    for (size_t i = 0; copies && i < ARRAYS; i++) {
        const size_t owner = i == IN && t->shift != APART ? OUT : i;
        a[i] = copies + owner * room + (a[i] - rooms[owner]);
        has_run &= !kp_copy(queue, copies + i * room, rooms[i], ROOM);
    }
    const void *args[] = {&t->n, (const void *)&a[OUT], (const void *)&a[IN], (const void *)&a[WIDE],
                          (const void *)&a[TOTALS]};
    has_run = has_run && !kp_enqueue_kernel(queue, kernel, &launch, 5, args, (size_t[]){8, 8, 8, 8, 8});
    for (size_t i = 0; copies && i < ARRAYS; i++)
        has_run = has_run && !kp_copy(queue, rooms[i], copies + i * room, ROOM);
    check(has_run, kp_last_error());
}

static bool agree(kp_queue *queue, kp_kernel *kernel, plain_kernel *plain, const trial *t) {
    unsigned *a[ARRAYS];
    const int64_t blocks = t->threads ? (t->n + t->threads - 1) / t->threads : 1,
                  all = t->threads ? blocks * t->threads : 1;
    lay_out(t, a);
    for (int64_t thread = 0; thread < all; thread++)
        plain(&(position){.index = {[IN_GRID] = {thread, 0, 0}}, .grid_threads = all}, t->n, a[OUT], a[IN],
              a[WIDE], a[TOTALS]);
    for (int i = 0; i < ARRAYS; i++)
        memcpy(expected[i], rooms[i], ROOM);
    lay_out(t, a);
    run_on_device(queue, kernel, t, blocks, a);
    for (int i = 0; i < ARRAYS; i++)
        if (memcmp(expected[i], rooms[i], ROOM) != 0)
            return false;
    return true;
}

static bool try_kernel(kp_queue *queue, kp_kernel *kernel, plain_kernel *plain, const char *name) {
    static const trial by_threads[] = {
        {1, 4, APART, false},   {70, 16, APART, true},   {100, 33, APART, false}, {128, 64, APART, false},
        {128, 64, APART, true}, {333, 128, APART, true}, {333, 100, APART, false}};
    static const trial by_elements[] = {
        {3, 0, APART, true}, {64, 0, APART, false}, {64, 0, APART, true},         {333, 0, APART, false},
        {333, 0, 0, false},  {200, 0, -1, false},   {200, 0, -MOST_SHIFT, false}, {200, 0, 5, false}};
    const bool has_threads = strstr(name, "threads");
    const trial *trials = has_threads ? by_threads : by_elements;
    const size_t count = (has_threads ? sizeof by_threads : sizeof by_elements) / sizeof *trials;
    for (const trial *t = trials; t < trials + count; t++)
        if (!agree(queue, kernel, plain, t)) {
            printf("# %s differs for n = %d, %d threads, and a shift of %d\n", name, (int)t->n,
                   (int)t->threads, t->shift);
            return false;
        }
    return true;
}

int main(int argc, char **argv) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    kp_module *module = NULL;
    check(argc > 3, "usage: compare BLOB LIBRARY KERNEL...");
    bool is_open = !kp_device_open(NULL, &device) && !kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) &&
                   !kp_module_load_file(device, argv[1], &module);
    check(is_open, kp_last_error());
    const char *backend = kp_device_backend(device);
    if (strcmp(backend, "pthreads") != 0 && strcmp(backend, "omp") != 0) {
        copies = kp_alloc(device, KP_MEM_DEVICE, sizeof expected);
        check(copies, kp_last_error());
    }
    void *library = dlopen(argv[2], RTLD_NOW);
    check(library, dlerror());
    for (int a = 0; a < ARRAYS; a++) {
        char *guarded = mmap(NULL, 3 * (size_t)ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        check(guarded != MAP_FAILED && !mprotect(guarded + ROOM, ROOM, PROT_READ | PROT_WRITE),
              "out of memory");
        rooms[a] = (unsigned *)(guarded + ROOM);
    }
    printf("1..%d\n", argc - 3);
    bool all_agree = true;
    for (int i = 3; i < argc; i++) {
        kp_kernel *kernel = NULL;
        plain_kernel *plain;
        void *symbol = dlsym(library, argv[i]);
        check(symbol && !kp_module_kernel(module, argv[i], &kernel), "a kernel is missing");
        memcpy((void *)&plain, (const void *)&symbol, sizeof symbol);
        bool agrees = try_kernel(queue, kernel, plain, argv[i]);
        printf("%sok %d - %s\n", agrees ? "" : "not ", i - 2, argv[i]);
        fflush(stdout);
        all_agree &= agrees;
        kp_kernel_release(kernel);
    }
    return !all_agree;
}
