/* Usage: compare BLOB CASE..., linked with the plain C of that blob's cases. Runs each case by elements, by
 * threads and as one thread's loop, and reports in TAP where the device differs from the plain C. */
#include <kport/kport.h>

#include "cases.h"

#include <stdio.h>
#include <stdlib.h>

enum { ARRAYS = 3, ELEMENTS = 203, VALUES = ELEMENTS * ROW, BYTES = VALUES * 8, MOST_CASES = 1024 };

static struct plain_case {
    const char *name;
    element_step *fill, *run, *settle;
} cases[MOST_CASES];
static size_t case_count;
static uint64_t state;

void add_case(const char *name, element_step *fill, element_step *run, element_step *settle) {
    cases[case_count++] = (struct plain_case){name, fill, run, settle};
}

static const struct plain_case *case_named(const char *name) {
    for (const struct plain_case *c = cases; c < cases + case_count; c++)
        if (!strcmp(c->name, name))
            return c;
    fprintf(stderr, "there is no case %s\n", name);
    exit(2);
}

static uint64_t random_bits(void) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 32;
}

int64_t awkward_integer(unsigned bytes) {
    const uint64_t top = 1ULL << (8 * bytes - 1), any = random_bits(), power = top >> any % (8ULL * bytes);
    const uint64_t choices[] = {0,     1,         UINT64_MAX, top,      top - 1,
                                power, power - 1, -power,     any % 32, any & (power - 1)};
    const uint64_t choice = random_bits() % 16;
    return (int64_t)(choice < sizeof choices / sizeof *choices ? choices[choice] : any);
}

double awkward_real(void) {
    static const double choices[] = {0, 1, 0.5, 2.5, INFINITY, NAN, 0x1p-140, 0x1p127};
    const uint64_t choice = random_bits() % 16;
    const double size = choice < 8 ? choices[choice] : (double)(random_bits() % 100000) / 37;
    return random_bits() % 2 ? size : -size;
}

static void check(bool holds) {
    if (holds)
        return;
    fprintf(stderr, "%s\n", kp_last_error());
    exit(2);
}

static void for_each(element_step *step, int64_t count, void *const arrays[ARRAYS]) {
    for (int64_t i = 0; i < count; i++)
        step(ELEMENTS, i, arrays);
}

static uint64_t inputs[ARRAYS][VALUES], expected[ARRAYS][VALUES], found[ARRAYS][VALUES];

static void work_out(const struct plain_case *c) {
    void *const arrays[] = {expected[0], expected[1], expected[2]};
    state = 0;
    for_each(c->fill, VALUES, arrays);
    memcpy(inputs, expected, sizeof inputs);
    for_each(c->run, ELEMENTS, arrays);
    for_each(c->settle, VALUES, arrays);
}

static void launch(kp_queue *queue, kp_module *module, const char *name, kp_launch division) {
    kp_kernel *kernel = NULL;
    void *on_device[ARRAYS];
    for (int a = 0; a < ARRAYS; a++) {
        on_device[a] = kp_alloc(kp_queue_device(queue), KP_MEM_DEVICE, BYTES);
        check(on_device[a] && !kp_copy(queue, on_device[a], inputs[a], BYTES));
    }
    const void *args[] = {&(kp_idx){ELEMENTS}, (const void *)&on_device[0], (const void *)&on_device[1],
                          (const void *)&on_device[2]};
    check(!kp_module_kernel(module, name, &kernel) &&
          !kp_enqueue_kernel(queue, kernel, &division, 4, args, (size_t[]){8, 8, 8, 8}));
    for (int a = 0; a < ARRAYS; a++)
        check(!kp_copy(queue, found[a], on_device[a], BYTES) &&
              !kp_free(kp_queue_device(queue), on_device[a]));
    kp_kernel_release(kernel);
}

static bool agrees(const struct plain_case *c, const char *way) {
    for_each(c->settle, VALUES, (void *const[]){found[0], found[1], found[2]});
    for (int a = 0; a < ARRAYS; a++)
        for (int word = 0; word < VALUES; word++)
            if (found[a][word] != expected[a][word]) {
                printf("# %s %s: %c has %016llx for %016llx at byte %d\n", c->name, way, "oab"[a],
                       (unsigned long long)found[a][word], (unsigned long long)expected[a][word], 8 * word);
                return false;
            }
    return true;
}

int main(int argc, char **argv) {
    kp_device *device = NULL;
    kp_queue *queue = NULL;
    kp_module *module = NULL;
    check(argc > 2 && !kp_device_open(NULL, &device) && !kp_queue_create(device, KP_QUEUE_BLOCKING, &queue) &&
          !kp_module_load_file(device, argv[1], &module));
    for (int i = 2; i < argc; i++) {
        const struct plain_case *c = case_named(argv[i]);
        char alone[128];
        snprintf(alone, sizeof alone, "%s_alone", c->name);
        work_out(c);
        launch(queue, module, c->name, kp_frames(1, ELEMENTS));
        bool is_right = agrees(c, "by elements");
        launch(queue, module, c->name, kp_threads((ELEMENTS + 63) / 64, 64));
        is_right &= agrees(c, "by threads");
        launch(queue, module, alone, kp_threads(1, 1));
        is_right &= agrees(c, "alone");
        printf("%sok %d - %s\n", is_right ? "" : "not ", i - 1, c->name);
        fflush(stdout);
    }
    return 0;
}
