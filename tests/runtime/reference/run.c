/* Usage: reference-run LIBRARY KERNEL... Prints what `digests` should. Each thread is a coroutine. */
#include "../shapes.h"
#include "kport/kernel.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <ucontext.h>

typedef struct thread {
    struct position position;
    meeting waits_at;
    unsigned mask, value, answer;
    int partner;
    ucontext_t context;
    char stack[1 << 15];
} thread;

static thread threads[MOST_THREADS], *running;
static ucontext_t scheduler;
static void (*kernel)(kp_acc, unsigned, unsigned *);
static unsigned out[WORDS];

unsigned meet(meeting kind, unsigned mask, unsigned value, int partner) {
    thread *self = running;
    self->waits_at = kind;
    self->mask = mask;
    self->value = value;
    self->partner = partner;
    swapcontext(&self->context, &scheduler);
    return self->answer;
}

static void live(void) {
    kernel(&running->position, (unsigned)running->position.extent[IN_BLOCK].x, out);
    meet(ENDED, 0, 0, 0);
}

static bool is_at_warp(const thread *t) {
    return t->waits_at == BALLOT || t->waits_at == SHUFFLE_XOR;
}

static bool is_named(const thread *t, int number, int count) {
    return number < count && is_at_warp(&threads[number]) && t->mask >> (unsigned)number % LANES & 1;
}

/* Each lane that it names has come with the same mask. */
static bool is_ready(const thread *t, int count) {
    for (int lane = 0, first = (int)(t - threads) - t->position.lane; lane < LANES; lane++)
        if (is_named(t, first + lane, count) && threads[first + lane].mask != t->mask)
            return false;
    return is_at_warp(t);
}

static unsigned warp_answer(int number, int count) {
    const thread *t = &threads[number];
    int other = number ^ t->partner, first = number - t->position.lane;
    if (t->waits_at == SHUFFLE_XOR)
        return is_named(t, other, count) ? threads[other].value : t->value;
    unsigned votes = 0;
    for (int lane = 0; lane < LANES; lane++)
        votes |= (is_named(t, first + lane, count) ? threads[first + lane].value : 0) << lane;
    return votes;
}

/* Warp operations go first, since a barrier needs the threads that wait at them. False when all have ended.
 */
static bool answer(int count) {
    bool warps_wait = false, any_lives = false;
    unsigned sum = 0;
    for (const thread *t = threads; t < threads + count; t++) {
        warps_wait |= is_at_warp(t);
        any_lives |= t->waits_at != ENDED;
        sum += t->value;
    }
    static bool goes_on[MOST_THREADS];
    for (int i = 0; i < count; i++) {
        threads[i].answer = is_at_warp(&threads[i]) ? warp_answer(i, count) : sum;
        goes_on[i] = warps_wait ? is_ready(&threads[i], count) : threads[i].waits_at == BLOCK_SUM;
    }
    for (int i = 0; i < count; i++)
        threads[i].waits_at = goes_on[i] ? NOWHERE : threads[i].waits_at;
    return any_lives;
}

static void start(thread *t, int block, const int shape[3]) {
    int i = (int)(t - threads);
    t->position = (struct position){{{i % shape[0], i / shape[0] % shape[1], i / shape[0] / shape[1]},
                                     {block, 0, 0},
                                     {block * shape[0] + i % shape[0], 0, 0}},
                                    {[IN_BLOCK] = {shape[0], shape[1], shape[2]}},
                                    {1, 1, 1},
                                    i % LANES};
    t->waits_at = NOWHERE;
    getcontext(&t->context);
    t->context.uc_stack = (stack_t){.ss_sp = t->stack, .ss_size = sizeof t->stack};
    makecontext(&t->context, live, 0);
}

static void run_block(int block, const int shape[3]) {
    int count = shape[0] * shape[1] * shape[2];
    for (int i = 0; i < count; i++)
        start(&threads[i], block, shape);
    do
        for (running = threads; running < threads + count; running++)
            if (running->waits_at == NOWHERE)
                swapcontext(&scheduler, &running->context);
    while (answer(count));
}

int main(int argc, char **argv) {
    void *library = dlopen(argv[1], RTLD_NOW);
    for (int i = 2; i < argc; i++) {
        void *symbol = library ? dlsym(library, argv[i]) : NULL;
        if (!symbol) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        memcpy((void *)&kernel, (const void *)&symbol, sizeof symbol);
        for (int number = 0, shape[3]; number < SHAPES; number++) {
            find_shape(argv[i], number, shape);
            memset(out, 0, sizeof out);
            for (int block = 0; block < BLOCKS; block++)
                run_block(block, shape);
            print_digest(argv[i], shape, out);
        }
    }
    return 0;
}
