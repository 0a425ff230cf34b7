/* What a launch and a wave start with, as LLVM's "User Guide for AMDGPU Backend" says, and the wave's loop.
 */
#include "amd.h"

#include <stdio.h>

static u64 hidden_value(const grid *g, item kind) {
    for (int axis = 0; axis < 3; axis++) {
        char blocks[32], threads[32];
        snprintf(blocks, sizeof blocks, "hidden_block_count_%c", 'x' + axis);
        snprintf(threads, sizeof threads, "hidden_group_size_%c", 'x' + axis);
        if (is_text(kind, blocks) || is_text(kind, threads))
            return is_text(kind, blocks) ? g->blocks[axis] : g->threads[axis];
    }
    return is_text(kind, "hidden_grid_dims")          ? 3
           : is_text(kind, "hidden_dynamic_lds_size") ? g->dynamic_shared_bytes
                                                      : 0;
}

static void start_grid(grid *g) {
    const amd_code *code = g->kernel->code;
    const struct {
        u16 header, dimensions, threads[3], reserved;
        u32 grid_threads[3], stack_bytes, shared_bytes;
        const void *descriptor, *params;
    } packet = {2,
                3,
                {(u16)g->threads[0], (u16)g->threads[1], (u16)g->threads[2]},
                0,
                {g->blocks[0] * g->threads[0], g->blocks[1] * g->threads[1], g->blocks[2] * g->threads[2]},
                g->kernel->stack_bytes,
                g->kernel->shared_bytes + g->dynamic_shared_bytes,
                code->descriptor,
                g->params};
    memcpy(g->dispatch_packet, &packet, sizeof packet);
    item param = first_of(code->params);
    for (u64 i = 0; i < number_of(code->params); i++, param = after(param))
        if (i >= g->kernel->layout.count)
            memcpy(g->params + number_of(member(param, ".offset")),
                   &(u64){hidden_value(g, member(param, ".value_kind"))},
                   LEAST(number_of(member(param, ".size")), sizeof(u64)));
}

static void set_scalars(wave *s) {
    enum { BLOCK_X = 1 << 7, BLOCK_INFO = 1 << 10, SCRATCH = 1, PACKET = 1 << 1 };
    const grid *g = s->warp->grid;
    const descriptor *d = s->code->descriptor;
    if (d->properties & PACKET && g->withholds_packet)
        fault(BAD_ADDRESS, "the kernel reads the dispatch packet, which is in the host's memory");
    /* The scratch buffer, the packet, the queue, the arguments, the launch's number, flat scratch, its size.
     */
    const struct {
        u64 value;
        unsigned count;
    } offered[] = {{SCRATCH_BASE, 4},
                   {(uintptr_t)g->dispatch_packet, 2},
                   {0, 2},
                   {(uintptr_t)g->params, 2},
                   {0, 2},
                   {SCRATCH_BASE, 2},
                   {d->stack_bytes, 1}};
    unsigned next = 0;
    for (unsigned i = 0; i < LENGTH(offered); i++)
        if (d->properties >> i & 1) {
            write_scalar(s, next, offered[i].count, offered[i].value);
            next += offered[i].count;
        }
    next = d->resources2 >> 1 & 31;
    const u32 *index = s->warp->block->index;
    if (s->code->image->generation >= 12) {
        s->scalars[TTMP + 9] = index[0];
        s->scalars[TTMP + 7] = index[2] << 16 | index[1];
    } else {
        for (int axis = 0; axis < 3; axis++)
            if (d->resources2 & (u32)BLOCK_X << axis)
                s->scalars[next++] = index[axis];
    }
    next += !!(d->resources2 & BLOCK_INFO);
    if (d->resources2 & SCRATCH && s->code->image->sets_up_scratch)
        write_scalar(s, FLAT_SCRATCH, 2, SCRATCH_BASE + SCRATCH_WAVE_OFFSET);
    else if (d->resources2 & SCRATCH)
        s->scalars[next] = SCRATCH_WAVE_OFFSET;
    write_scalar(s, EXEC, 2, s->warp->lanes);
    s->scalars[SCC] &= 1;
}

static void set_thread_ids(wave *s) {
    int axes = 1 + (int)(s->code->descriptor->resources2 >> 11 & 3);
    bool packs = s->code->image->packs_thread_ids;
    for (int axis = 0; axis < axes; axis++)
        FOR_LANES(lane, s->warp->lanes) {
            u32 index = thread_index(s->warp, lane, axis);
            if (packs && axis)
                s->vectors[0][lane] |= index << 10 * axis;
            else
                s->vectors[axis][lane] = index;
        }
}

static void start_warp(warp *w) {
    wave *s = w->state;
    const amd_code *code = w->grid->kernel->code;
    memset(s, 0, offsetof(wave, vectors));
    s->warp = w;
    s->code = code;
    s->lanes = w->grid->kernel->lanes;
    s->pc = (uintptr_t)code->descriptor + (u64)code->descriptor->entry_offset;
    fill_with_garbage(w->grid, s->scalars, sizeof s->scalars);
    fill_with_garbage(w->grid, s->vectors, code->vectors * sizeof *s->vectors);
    fill_with_garbage(w->grid, s->vectors + FIRST_ACCUMULATOR, code->accumulators * sizeof *s->vectors);
    set_scalars(s);
    set_thread_ids(s);
}

/* A wave stalls at a full counter, and LLVM leaves out the waits that this makes needless. Scalar loads come
 * back in any order, so it says nothing of them. */
static void count_issue(wave *s, unsigned counter) {
    const unsigned most = counter == SHARED_MEMORY && s->code->image->generation == 9 ? 15 : 63;
    if (++s->issued[counter] - s->finished[counter] > most && counter != SCALAR_MEMORY)
        s->finished[counter]++;
}

static void run_warp(warp *w, unsigned instructions) {
    wave *s = w->state;
    while (instructions-- && !w->is_waiting && !w->has_ended) {
        const instruction *in = instruction_at(s->code->image, s->pc, s->lanes);
        w->instruction = in->text;
        w->grid->counts.instructions++;
        s->pc += in->bytes;
        for (unsigned counter = 0; in->counters >> counter; counter++)
            if (in->counters >> counter & 1)
                count_issue(s, counter);
        in->run(s, in);
    }
}

const interpreter amd_interpreter = {load_hsaco, find_amd_kernel, start_grid, start_warp, run_warp, NULL};
