/* Runs a launch. A few blocks are resident at once, and their warps take turns. The seed picks the order of
 * the blocks, which warp goes next, and for how long. */
#include "card.h"
#include "os/float_mode.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_TURN = 256, GARBAGE_WORDS = 1 << 12 };

typedef struct schedule {
    grid *grid;
    uint64_t blocks, started, next, step;
    unsigned warps_per_block, living_count;
    warp **living;
} schedule;

static uint64_t split_mix(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

uint64_t draw(grid *g) {
    return split_mix(&g->seed);
}

static uint64_t garbage[2 * GARBAGE_WORDS];

__attribute__((constructor)) static void make_garbage(void) {
    for (uint64_t i = 0, state = 0; i < LENGTH(garbage); i++)
        garbage[i] = split_mix(&state);
}

void fill_with_garbage(grid *g, void *p, size_t bytes) {
    const size_t most = sizeof garbage / 2;
    for (size_t done = 0; done < bytes; done += most)
        memcpy((char *)p + done, garbage + draw(g) % GARBAGE_WORDS,
               bytes - done < most ? bytes - done : most);
}

uint32_t thread_index(const warp *w, uint64_t lane, int axis) {
    const uint32_t *size = w->grid->threads, thread = w->first_thread + (uint32_t)lane;
    if (size[1] * size[2] == 1)
        return axis == 0 ? thread : 0;
    return axis == 0 ? thread % size[0] : axis == 1 ? thread / size[0] % size[1] : thread / size[0] / size[1];
}

static uint32_t block_threads(const grid *g) {
    return g->threads[0] * g->threads[1] * g->threads[2];
}

static void open_barrier(const grid *g, block *b) {
    if (!b->living_warps || b->arrived_warps < b->living_warps)
        return;
    if (b->aligned.threads && b->aligned.threads != block_threads(g)) {
        g->running->instruction = b->aligned.instruction;
        fault(BAD_INSTRUCTION, "only %u of the block's %u threads came to an aligned barrier together",
              b->aligned.threads, block_threads(g));
    }
    b->aligned.threads = 0;
    for (uint32_t i = 0; i * g->kernel->lanes < block_threads(g); i++)
        b->warps[i].has_arrived = b->warps[i].is_waiting = false;
    b->arrived_warps = 0;
    b->last_votes = b->votes;
    b->votes = 0;
}

void arrive(warp *w) {
    if (w->has_arrived)
        fault(HANG, "a warp came to one barrier twice");
    w->has_arrived = true;
    w->block->arrived_warps++;
    open_barrier(w->grid, w->block);
}

void await_others(warp *w) {
    w->is_waiting = w->has_arrived;
}

void end_warp(warp *w) {
    w->has_ended = true;
    w->block->living_warps--;
    w->block->arrived_warps -= w->has_arrived;
    open_barrier(w->grid, w->block);
}

static void start_block(schedule *s, block *b) {
    grid *g = s->grid;
    const kernel *k = g->kernel;
    b->index[0] = (uint32_t)(s->next % g->blocks[0]);
    b->index[1] = (uint32_t)(s->next / g->blocks[0] % g->blocks[1]);
    b->index[2] = (uint32_t)(s->next / g->blocks[0] / g->blocks[1]);
    s->next = (s->next + s->step) % s->blocks;
    s->started++;
    b->living_warps = s->warps_per_block;
    b->arrived_warps = b->votes = 0;
    fill_with_garbage(g, b->shared, b->shared_bytes);
    for (unsigned i = 0; i < s->warps_per_block; i++) {
        warp *w = s->living[s->living_count++] = &b->warps[i];
        uint32_t first = i * k->lanes, count = block_threads(g) - first;
        count = count < k->lanes ? count : k->lanes;
        *w = (warp){
            g, b, first, low_bits(count), .stacks = w->stacks, .state = w->state, .instruction = "its start"};
        fill_with_garbage(g, w->stacks, (size_t)count * k->stack_bytes);
        k->interpreter->start_warp(g->running = w);
    }
}

static block *new_block(const schedule *s) {
    grid *g = s->grid;
    block *b = take(&g->memory, sizeof *b);
    b->shared_bytes = g->kernel->shared_bytes + g->dynamic_shared_bytes;
    b->shared = take(&g->memory, b->shared_bytes);
    b->warps = take(&g->memory, s->warps_per_block * sizeof *b->warps);
    for (unsigned i = 0; i < s->warps_per_block; i++) {
        b->warps[i].stacks = take(&g->memory, (size_t)g->kernel->lanes * g->kernel->stack_bytes);
        b->warps[i].state = take(&g->memory, g->kernel->warp_bytes);
    }
    return b;
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

static void take_turn(schedule *s) {
    uint64_t chance = draw(s->grid);
    /* A barrier opens when the last warp comes, so some warp of each block is not waiting. */
    unsigned at = (uint32_t)chance % s->living_count;
    while (s->living[at]->is_waiting)
        at = at + 1 < s->living_count ? at + 1 : 0;
    warp *w = s->grid->running = s->living[at];
    s->grid->kernel->interpreter->run_warp(w, 1 + (chance >> 32) % LONGEST_TURN);
    if (!w->has_ended)
        return;
    s->living[at] = s->living[--s->living_count];
    if (!w->block->living_warps && s->started < s->blocks)
        start_block(s, w->block);
}

static void run_blocks(void *argument) {
    grid *g = argument;
    schedule s = {g, (uint64_t)g->blocks[0] * g->blocks[1] * g->blocks[2],
                  .warps_per_block = (block_threads(g) + g->kernel->lanes - 1) / g->kernel->lanes};
    if (g->kernel->interpreter->start_grid)
        g->kernel->interpreter->start_grid(g);
    /* A step with no factor in common with the count comes to each block once. */
    s.next = draw(g) % s.blocks;
    do
        s.step = 1 + draw(g) % s.blocks;
    while (common_divisor(s.step, s.blocks) != 1);
    s.living = (warp **)take(&g->memory, sizeof(warp *) * g->resident_blocks * s.warps_per_block);
    while (s.started < s.blocks && s.started < g->resident_blocks)
        start_block(&s, new_block(&s));
    while (s.living_count)
        take_turn(&s);
}

int run_grid(grid *g, char message[FAULT_BYTES]) {
    /* A card knows nothing of the host's mode. */
    kp_float_mode hosts = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    int kind = attempt(run_blocks, g, message);
    kp_swap_float_mode(hosts);
    if (kind) {
        const warp *w = g->running;
        size_t length = strlen(message);
        snprintf(message + length, FAULT_BYTES - length, ", at `%.*s` in %s, block {%u, %u, %u}, warp %u",
                 (int)strcspn(w->instruction, ";\n"), w->instruction, g->kernel->name, w->block->index[0],
                 w->block->index[1], w->block->index[2], w->first_thread / g->kernel->lanes);
    }
    empty_pool(&g->memory);
    return kind;
}
