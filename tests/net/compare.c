/* Usage: compare BLOB LIBRARY KERNEL... Runs each kernel with kport, and as gcc's code in the library, on the
 * same awkward inputs, and says in TAP where they differ. On a CPU each array touches a guard page, at one
 * end or the other. */
#include <kport/kport.h>

#include "runtime/reference/plan.h"

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ARENA = 1 << 25,
    MOST_SHIFT = 40,
    COLUMN = 256,
    MOST_ULP = 8,
    NUMBERS = 3,
    TRIALS = 7,
    TRIALS_ON_A_CARD = 3
};

typedef struct trial {
    int64_t n, width;
    int64_t threads; /* in a block, or 0 for a frame */
    int shift;       /* of an array from the one that it overlaps */
    bool overlaps, is_at_end;
    int64_t rows; /* of a box's plane, or 0 for a line */
    triple block;
} trial;

static const trial trials[TRIALS] = {
    {203, 72, 64, 0, false, true, 0, {0}}, {70, 61, 33, -1, true, false, 0, {0}},
    {128, 23, 0, 5, true, false, 0, {0}},  {1, 1, 4, 0, true, false, 0, {0}},
    {64, 64, 16, 0, false, true, 0, {0}},  {256, 6, 128, -MOST_SHIFT, true, false, 0, {0}},
    {150, 33, 0, 0, true, false, 0, {0}},
};

#define BOX(x, y, z, threads, overlaps, is_at_end, ...)                                                      \
    {                                                                                                        \
        (int64_t)(x) * (y) * (z), x, threads, 0, overlaps, is_at_end, y, {                                   \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
static const trial box_trials[TRIALS] = {
    BOX(45, 7, 3, 32, false, true, 16, 8, 4),    BOX(3, 5, 70, 7, true, false, 2, 3, 4),
    BOX(1, 1, 1, 64, false, true, 16, 8, 4),     BOX(1301, 5, 2, 128, false, true, 64, 2, 1),
    BOX(5, 1100, 2, 256, true, false, 16, 8, 4), BOX(64, 64, 3, 96, false, false, 5, 7, 1),
    BOX(19, 14, 37, 1, true, true, 16, 1, 4),
};

/* Each array has a room of whole pages in the arena, with a guard page after it. */
typedef struct layout {
    struct room {
        size_t start, size;
    } rooms[MOST_ARRAYS];
    size_t starts[MOST_ARRAYS], lengths[MOST_ARRAYS], size;
} layout;

static char *arena, inputs[ARENA];
static _Alignas(double) char expected[ARENA];
static char *copy; /* of the arena, where the device cannot use that */
static position *here;
static uint64_t state;
static size_t page;

static void check(bool holds, const char *why) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", why);
    exit(2);
}

static uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

static uint64_t awkward_integer(int size) {
    const uint64_t top = 1ULL << (8 * size - 1), any = random_bits(), choice = random_bits();
    const uint64_t power = top >> (choice >> 8) % (8ULL * (unsigned)size);
    const uint64_t choices[] = {0,         1,      UINT64_MAX, top,         top - 1,          power,
                                power - 1, -power, any % 32,   ~(any % 32), any & (power - 1)};
    return choice % 16 < sizeof choices / sizeof *choices ? choices[choice % 16] : any;
}

/* Of any size, but mostly near the least or the largest that its type has. Half of them have few digits. */
static double extreme_float(size_t size) {
    const int least = size == sizeof(float) ? -149 : -1074, most = size == sizeof(float) ? 120 : 1016;
    const uint64_t any = random_bits(), range = (uint64_t)(most - least);
    const int step = (int)((any >> 16) % (any & 0x300 ? range >> (2 + (any >> 12) % 6) : range));
    const double few = (double)(any % (any >> 62 ? 256 : 4)), all = (double)random_bits() * 0x1p-56;
    return ldexp(any & 1ULL << 61 ? few : all, any & 0xc00 ? least + step : most - step);
}

static double awkward_float(size_t size) {
    const uint64_t choice = random_bits() % 32, any = random_bits();
    const bool is_float = size == sizeof(float);
    const double least = is_float ? FLT_TRUE_MIN : DBL_TRUE_MIN, normal = is_float ? FLT_MIN : DBL_MIN;
    const double subnormal = normal * ((double)(any % 1000) / 1000), most = is_float ? FLT_MAX : DBL_MAX;
    const double choices[] = {0,         1,         0.5,    2.5,  0x1p31,   0x1p63, least,
                              subnormal, subnormal, normal, most, INFINITY, NAN};
    const double value = choice < sizeof choices / sizeof *choices ? choices[choice]
                         : choice < 22 ? extreme_float(size)
                                       : (double)(any % (any & 1U << 30 ? 100000 : 1000)) / 37;
    return any >> 63 ? value : -value;
}

/* In some stretches the values are few, and some repeat those of an earlier column, so that they are often
 * equal. */
static void fill(char *at, size_t bytes, const array_plan *array) {
    const size_t size = array->kind == RECORDS ? 1U << random_bits() % 3 : (size_t)array->size;
    bool are_few = false;
    for (size_t k = 0; k < bytes / size; k++) {
        are_few = k % 32 ? are_few : random_bits() % 5 == 0;
        const int few = (int)(random_bits() % 3) - 1;
        const double wide = array->kind != FLOATS ? 0 : are_few ? few : awkward_float(size);
        const float narrow = (float)wide;
        const uint64_t whole = array->kind == ZEROS ? 0
                               : are_few            ? (uint64_t)few
                                                    : awkward_integer((int)size);
        const void *real = size == sizeof wide ? (const void *)&wide : (const void *)&narrow;
        memcpy(at + k * size, array->kind == FLOATS ? real : &whole, size);
        const size_t back = COLUMN * (1 + random_bits() % 8);
        if (back <= k)
            memcpy(at + k * size, at + (k - back) * size, size);
    }
}

static layout lay_out(const plan *p, const trial *t) {
    layout l = {.size = page};
    for (int a = 0; a < p->count; a++) {
        const array_plan *array = &p->arrays[a];
        const size_t size = (size_t)array->size, length = (size_t)(array->each * t->n + array->more) * size;
        const size_t room = (length + 2 * size * MOST_SHIFT + page - 1) / page * page;
        l.rooms[a] = (struct room){l.size, room};
        l.starts[a] = l.size + (t->is_at_end ? room - length : 0);
        l.lengths[a] = length;
        l.size += room + page;
    }
    check(l.size <= ARENA, "the arrays are too large");
    for (int a = 0; a < p->count && t->overlaps; a++) {
        const int other = p->arrays[a].overlaps, size = p->arrays[a].size;
        if (other != APART) {
            l.starts[other] = l.rooms[other].start + (size_t)(MOST_SHIFT * size);
            l.starts[a] = l.rooms[other].start + (size_t)((MOST_SHIFT - t->shift) * size);
        }
    }
    return l;
}

static void guard(const plan *p, const layout *l, int protection) {
    for (int a = 0; a < p->count; a++)
        check(!mprotect(arena + l->rooms[a].start - page, page, protection) &&
                  !mprotect(arena + l->rooms[a].start + l->rooms[a].size, page, protection),
              "out of memory");
}

static bool is_nan(const void *at, size_t size) {
    return size == sizeof(float) ? isnan(*(const float *)at) : isnan(*(const double *)at);
}

/* The bits of floats of one sign count them. */
static bool are_near(const char *one, const char *other, size_t size) {
    uint64_t x = 0, y = 0;
    memcpy(&x, one, size);
    memcpy(&y, other, size);
    return (x > y ? x - y : y - x) <= MOST_ULP;
}

/* Nothing defines which NaN an operation gives. */
static void forgive_floats(const plan *p, const layout *l) {
    for (int a = 0; a < p->count; a++) {
        const content kind = p->arrays[a].kind;
        const size_t size = (size_t)p->arrays[a].size, end = l->starts[a] + l->lengths[a];
        for (size_t at = l->starts[a]; (kind == FLOATS || kind == INEXACT) && at < end; at += size)
            if (is_nan(expected + at, size) ? is_nan(arena + at, size)
                                            : kind == INEXACT && !is_nan(arena + at, size) &&
                                                  are_near(arena + at, expected + at, size))
                memcpy(arena + at, expected + at, size);
    }
}

/* Each block has one thread, so that no barrier waits. */
unsigned meet(meeting kind, unsigned mask, unsigned value, int partner) {
    (void)kind, (void)mask, (void)partner;
    return value;
}

static void run_plain(const plan *p, const trial *t, unsigned any, const layout *l) {
    void *arrays[MOST_ARRAYS];
    for (int a = 0; a < p->count; a++)
        arrays[a] = arena + l->starts[a];
    const int64_t all = p->launches == ONE_THREAD || p->launches == ONE_THREAD_OF_ELEMENTS ? 1 : t->n;
    for (int64_t thread = 0; thread < all; thread++) {
        *here =
            (position){.index = {[OF_BLOCK] = {thread, 0, 0}, [IN_GRID] = {thread, 0, 0}},
                       .extent = {[IN_BLOCK] = {1, 1, 1}, [OF_BLOCK] = {all, 1, 1}, [IN_GRID] = {all, 1, 1}}};
        p->call(t->n, t->width, any, arrays);
    }
}

/* Each thread in turn, in the division that the device has. */
static void run_plain_grid(const plan *p, const trial *t, kp_workdiv div, const layout *l) {
    void *arrays[MOST_ARRAYS];
    for (int a = 0; a < p->count; a++)
        arrays[a] = arena + l->starts[a];
    const triple size = {div.threads.x, div.threads.y, div.threads.z},
                 all = {div.blocks.x * size.x, div.blocks.y * size.y, div.blocks.z * size.z};
    for (int64_t thread = 0; thread < all.x * all.y * all.z; thread++) {
        const triple at = {thread % all.x, thread / all.x % all.y, thread / all.x / all.y};
        *here = (position){.index = {[IN_BLOCK] = {at.x % size.x, at.y % size.y, at.z % size.z},
                                     [OF_BLOCK] = {at.x / size.x, at.y / size.y, at.z / size.z},
                                     [IN_GRID] = at},
                           .extent = {[IN_BLOCK] = size,
                                      [OF_BLOCK] = {div.blocks.x, div.blocks.y, div.blocks.z},
                                      [IN_GRID] = all},
                           .elems = {div.elems.x, div.elems.y, div.elems.z}};
        p->call(t->n, t->width, (unsigned)t->rows, arrays);
    }
}

static int64_t parts(int64_t n, int64_t size) {
    return (n + size - 1) / size;
}

static kp_launch launch_over_box(division launches, const trial *t) {
    const kp_vec box = KP_VEC(t->width, t->rows, t->n / t->width / t->rows);
    kp_vec block = KP_VEC(t->block.x, t->block.y, t->block.z);
    /* A source may have these sizes written out. In a smaller block it then leaves cells out. */
    if (launches == WRITTEN_BLOCKS)
        block.x = block.x < 16 ? block.x : 16;
    const kp_vec size = launches == WRITTEN_BLOCKS ? KP_VEC(16, 8, 4) : block;
    const bool is_chosen = t->threads % 32 == 0 && t->threads != 96;
    switch (launches) {
    case COVERED_LINE: return kp_threads(parts(t->n, t->threads), t->threads);
    case STRIDING: return kp_threads(t->block.y + 1, t->threads);
    case BLOCK_A_ROW: return kp_threads(box.y * box.z, t->threads);
    case OVER_LINE:
        return is_chosen ? kp_over(t->n)
                         : kp_exact((kp_workdiv){KP_VEC(3), KP_VEC(t->threads),
                                                 KP_VEC(t->threads == 1 ? 777 : block.z)});
    /* The runs of the others are shorter than the box. */
    case OVER_BOX:
        return is_chosen
                   ? kp_over_nd(box)
                   : kp_exact((kp_workdiv){KP_VEC(t->threads == 96 ? 64 : 2, 2, 2), KP_VEC(1),
                                           KP_VEC(t->threads == 1 ? 9 : 1, t->threads == 7 ? 1 : 20, 13)});
    default:
        return kp_threads_nd(KP_VEC(parts(box.x, size.x), parts(box.y, size.y), parts(box.z, size.z)), block);
    }
}

static kp_launch launch_of(division launches, const trial *t) {
    if (t->rows)
        return launch_over_box(launches, t);
    const int64_t threads = t->threads ? t->threads : t->n, blocks = (t->n + threads - 1) / threads;
    if (launches == ONE_THREAD)
        return kp_threads(1, 1);
    if (launches == ONE_THREAD_OF_ELEMENTS)
        return kp_exact((kp_workdiv){KP_VEC(1), KP_VEC(1), KP_VEC(t->n)});
    if (launches == ANY_ELEMENTS)
        return kp_exact(
            (kp_workdiv){KP_VEC(2), KP_VEC(t->threads ? t->threads / 2 : 1), KP_VEC(t->threads ? 3 : 50)});
    if (launches == ANY_THREADS)
        return t->threads ? kp_threads(t->is_at_end ? blocks : 2, threads) : kp_frames(1, t->n);
    return kp_threads(blocks, threads);
}

static void run_on_device(kp_queue *queue, kp_kernel *kernel, const plan *p, const trial *t, unsigned any,
                          const layout *l) {
    void *arrays[MOST_ARRAYS];
    const void *args[NUMBERS + MOST_ARRAYS] = {&t->n, &t->width, &any};
    size_t sizes[NUMBERS + MOST_ARRAYS] = {sizeof t->n, sizeof t->width, sizeof any};
    for (int a = 0; a < p->count; a++) {
        arrays[a] = (copy ? copy : arena) + l->starts[a];
        args[NUMBERS + a] = (const void *)&arrays[a];
        sizes[NUMBERS + a] = sizeof *arrays;
    }
    const kp_launch launch = launch_of(p->launches, t);
    if (copy)
        check(!kp_copy(queue, copy, arena, l->size), kp_last_error());
    else
        guard(p, l, PROT_NONE);
    check(!kp_enqueue_kernel(queue, kernel, &launch, (unsigned)(NUMBERS + p->count), args, sizes),
          kp_last_error());
    if (copy)
        check(!kp_copy(queue, arena, copy, l->size), kp_last_error());
    else
        guard(p, l, PROT_READ | PROT_WRITE);
}

static void show_difference(const plan *p, const trial *t, const layout *l) {
    size_t at = 0;
    int a = 0;
    while (arena[at] == expected[at])
        at++;
    while (a + 1 < p->count && l->rooms[a + 1].start <= at)
        a++;
    const size_t size = p->arrays[a].kind == RECORDS ? 1 : (size_t)p->arrays[a].size;
    unsigned long long found = 0, right = 0;
    at -= at % size;
    memcpy(&found, arena + at, size);
    memcpy(&right, expected + at, size);
    printf("# %s[%ld] is %#llx, and gcc gives %#llx, for n = %d\n", p->arrays[a].name,
           (long)(at - l->starts[a]) / p->arrays[a].size, found, right, (int)t->n);
}

static bool agrees(kp_queue *queue, kp_kernel *kernel, const plan *p, const trial *t) {
    const layout l = lay_out(p, t);

    const unsigned any = (unsigned)(t->rows ? (uint64_t)t->rows : awkward_integer(sizeof any));
    memset(arena, 0, l.size);
    for (int a = 0; a < p->count; a++) {
        const size_t margin = t->overlaps ? (size_t)p->arrays[a].size * 2 * MOST_SHIFT : 0;
        fill(arena + (t->overlaps ? l.rooms[a].start : l.starts[a]), l.lengths[a] + margin, &p->arrays[a]);
    }
    memcpy(inputs, arena, l.size);
    const kp_launch launch = launch_of(p->launches, t);
    kp_workdiv div;
    check(!kp_launch_resolve(kernel, &launch, &div), kp_last_error());
    if (t->rows)
        run_plain_grid(p, t, div, &l);
    else
        run_plain(p, t, any, &l);
    memcpy(expected, arena, l.size);
    memcpy(arena, inputs, l.size);
    run_on_device(queue, kernel, p, t, any, &l);
    forgive_floats(p, &l);
    if (!memcmp(arena, expected, l.size))
        return true;
    show_difference(p, t, &l);
    return false;
}

int main(int argc, char **argv) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    kp_module *module = NULL;
    check(argc > 3, "usage: compare BLOB LIBRARY KERNEL...");
    const bool is_open = !kp_device_open(NULL, &device) &&
                         !kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) &&
                         !kp_module_load_file(device, argv[1], &module);
    check(is_open, kp_last_error());
    const char *backend = kp_device_backend(device);
    if (getenv("KPORT_CHECK") || (strcmp(backend, "pthreads") != 0 && strcmp(backend, "omp") != 0)) {
        copy = kp_alloc(device, KP_MEM_DEVICE, ARENA);
        check(copy, kp_last_error());
    }
    void *library = dlopen(argv[2], RTLD_NOW);
    check(library, dlerror());
    here = dlsym(library, "here");
    page = (size_t)sysconf(_SC_PAGESIZE);
    arena = mmap(NULL, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    check(arena != MAP_FAILED, "out of memory");
    printf("1..%d\n", argc - 3);
    bool all_agree = true;
    for (int i = 3; i < argc; i++) {
        char symbol[256];
        snprintf(symbol, sizeof symbol, "plan_of_%s", argv[i]);
        const plan *p = dlsym(library, symbol);
        kp_kernel *kernel = NULL;
        check(p && here, "a plan is missing");
        check(!kp_module_kernel(module, argv[i], &kernel), kp_last_error());
        state = 0;
        for (const char *c = argv[i]; *c; c++)
            state = random_bits() + (uint64_t)*c;
        bool is_right = true;
        for (int t = 0; t < (copy ? TRIALS_ON_A_CARD : TRIALS) && is_right; t++)
            is_right = agrees(queue, kernel, p, p->launches < COVERED_BOX ? &trials[t] : &box_trials[t]);
        printf("%sok %d - %s\n", is_right ? "" : "not ", i - 2, argv[i]);
        fflush(stdout);
        all_agree &= is_right;
        kp_kernel_release(kernel);
    }
    return !all_agree;
}
