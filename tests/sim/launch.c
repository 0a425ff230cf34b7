/* Checks a launch as the driver would, puts its arguments where the image has them, and interprets it. */
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct shape {
    uint64_t blocks[3], threads[3], shared_bytes;
    bool is_cooperative;
} shape;

typedef struct launch {
    work head;
    function *function;
    void **held; /* the allocations that it has touched */
    size_t held_count;
    shape shape;
    uint64_t seed;
    unsigned char params[];
} launch;

typedef struct running_grid {
    grid grid;
    launch *launch;
} running_grid;

static kp_sim_counts counted;

void take_counts(kp_sim_counts *out) {
    pthread_mutex_lock(&sim_lock);
    *out = counted;
    counted = (kp_sim_counts){0};
    pthread_mutex_unlock(&sim_lock);
}

static void add_counts(const kp_sim_counts *more) {
    pthread_mutex_lock(&sim_lock);
    counted.instructions += more->instructions;
    counted.bank_conflicts += more->bank_conflicts;
    for (int side = 0; side < 2; side++) {
        counted.bytes[side] += more->bytes[side];
        counted.sectors[side] += more->sectors[side];
    }
    pthread_mutex_unlock(&sim_lock);
}

int report_fault(int kind, const char *message) {
    fprintf(stderr, "the simulated card faulted: %s\n", message);
    return !IS_HIP ? kind : kind == BAD_IMAGE ? INVALID_IMAGE : kind == BAD_ADDRESS ? kind : TRAP;
}

static bool find_region(grid *g, uint64_t address, region *out) {
    launch *l = ((running_grid *)g)->launch;
    pthread_mutex_lock(&sim_lock);
    void *allocation = hold_memory(l->function->head.device, address, out);
    pthread_mutex_unlock(&sim_lock);
    if (!allocation)
        return false;
    void **held = (void **)reallocarray((void *)l->held, l->held_count + 1, sizeof *held);
    if (!held)
        abort();
    l->held = held;
    l->held[l->held_count++] = allocation;
    return true;
}

static int run_launch(work *w) {
    launch *l = (launch *)w;
    const kernel *k = &l->function->kernel;
    if (!k->interpreter)
        return report_fault(BAD_INSTRUCTION, "a cubin's machine code is not interpreted");
    running_grid r = {{k, .dynamic_shared_bytes = (uint32_t)l->shape.shared_bytes,
                       .resident_blocks = UNITS * BLOCKS_PER_UNIT, .seed = l->seed,
                       .withholds_packet = getenv("KPORT_SIM_NO_PACKET"), .find_region = find_region},
                      l};
    for (int axis = 0; axis < 3; axis++) {
        r.grid.blocks[axis] = (uint32_t)l->shape.blocks[axis];
        r.grid.threads[axis] = (uint32_t)l->shape.threads[axis];
    }
    fill_with_garbage(&r.grid, r.grid.params, k->param_bytes);
    for (uint32_t i = 0; i < k->layout.count; i++)
        memcpy(r.grid.params + k->layout.params[i].offset, l->params + k->layout.params[i].offset,
               k->layout.params[i].size);
    char message[FAULT_BYTES];
    int kind = run_grid(&r.grid, message);
    add_counts(&r.grid.counts);
    return kind ? report_fault(kind, message) : 0;
}

static void finish_launch(work *w) {
    launch *l = (launch *)w;
    l->function->module->pending--;
    for (size_t i = 0; i < l->held_count; i++)
        let_go_of_memory(l->held[i]);
    free((void *)l->held);
}

static int check_shape(const function *f, const shape *s) {
    const uint64_t *blocks = s->blocks, *threads = s->threads, most_yz = IS_HIP ? 65536 : 65535,
                   count = threads[0] * threads[1] * threads[2];
    if (!blocks[0] || !blocks[1] || !blocks[2] || !count)
        return violation(INVALID_VALUE, "an empty grid");
    if (blocks[0] > INT32_MAX || blocks[1] > most_yz || blocks[2] > most_yz ||
        (IS_HIP && blocks[0] * threads[0] > UINT32_MAX))
        return violation(INVALID_VALUE, "too many blocks");
    if (count > f->kernel.most_threads || (!IS_HIP && threads[2] > 64))
        return violation(INVALID_VALUE, "too many threads");
    if (s->shared_bytes > f->allowed_shared)
        return violation(INVALID_VALUE, "more shared memory than the function is allowed");
    if (s->is_cooperative && blocks[0] * blocks[1] * blocks[2] > (uint64_t)UNITS * BLOCKS_PER_UNIT)
        return violation(COOPERATIVE_TOO_LARGE, "too many blocks for a cooperative launch");
    return 0;
}

/* Only a buffer shows where the parameters lie. */
static int check_buffer(function *f, void **extra) {
    if (extra[0] != (void *)1 || extra[2] != (void *)2 || extra[4] != (IS_HIP ? (void *)3 : NULL))
        return violation(INVALID_VALUE, "a wrong marker in `extra`");
    if (IS_HIP || !f->kernel.interpreter)
        f->in_buffer = f->kernel.layout;
    else if (!f->in_buffer.count && !ask_ptxas_for_layout(f->module->bytes, card_name(f->head.device),
                                                          f->kernel.name, &f->in_buffer))
        return violation(INVALID_VALUE, "ptxas does not say where the parameters lie");
    if (*(size_t *)extra[3] != f->in_buffer.bytes)
        return violation(INVALID_VALUE, "%zu bytes of arguments, where the image declares %u",
                         *(size_t *)extra[3], f->in_buffer.bytes);
    return 0;
}

static int check_arguments(function *f, void **params, void **extra) {
    if ((params && extra) || (!params && !extra && f->kernel.layout.count))
        return violation(INVALID_VALUE, "arguments in both ways, or in neither");
    if (params && !TAKES_KERNEL_PARAMS)
        return violation(INVALID_VALUE, "kernelParams, which this version does not promise");
    return extra ? check_buffer(f, extra) : 0;
}

/* Each launch of a process has its own order, and a process that launches the same has the same. */
static uint64_t next_seed(void) {
    static uint64_t launches;
    const char *chosen = getenv("KPORT_SIM_SEED");
    return ((chosen ? strtoull(chosen, NULL, 0) : 0) << 32) + launches++;
}

static int hold_launch(work *w) {
    launch *l = (launch *)w;
    l->seed = next_seed();
    return WITH(l->function, FUNCTION, -1, (l->function->module->pending++, 0));
}

static int add_launch(function *f, void *stream, shape s, void **params, void **extra) {
    const layout *own = &f->kernel.layout;
    int code = check_shape(f, &s);
    code = code ? code : check_arguments(f, params, extra);
    code = code || IS_HIP ? code : reserve_stacks(f->head.device, f->kernel.stack_bytes);
    if (code)
        return code;
    launch *l = allocate(sizeof *l + own->bytes);
    *l = (launch){.head = {.run = run_launch,
                           .finish = finish_launch,
                           .hold = hold_launch,
                           .graph_bytes = s.is_cooperative ? 0 : sizeof *l + own->bytes},
                  .function = f,
                  .shape = s};
    for (uint32_t i = 0; (params || extra) && i < own->count; i++)
        memcpy(l->params + own->params[i].offset,
               params ? params[i] : (char *)extra[1] + f->in_buffer.params[i].offset, own->params[i].size);
    return add_work(stream, &l->head);
}

#define GRID                                                                                                 \
    function *f, unsigned bx, unsigned by, unsigned bz, unsigned tx, unsigned ty, unsigned tz,               \
        unsigned shared, void *stream
#define LAUNCH(is_cooperative, extra)                                                                        \
    shape s = {{bx, by, bz}, {tx, ty, tz}, shared, is_cooperative};                                          \
    RETURN(NEEDS_DEVICE,                                                                                     \
           WITH(f, FUNCTION, c.device, WITH_STREAM(stream, add_launch(f, stream, s, params, extra))))

CALL(cuLaunchKernel, hipModuleLaunchKernel, GRID, void **params, void **extra) {
    LAUNCH(false, extra);
}

/* An old HIP is usable without it. */
#ifndef SIM_OLD
CALL(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel, GRID, void **params) {
    LAUNCH(true, NULL);
}
#endif
