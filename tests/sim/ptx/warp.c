/* A warp's registers, and which of its lanes run. Each lane has its own place in the code, as from Volta on.
 * Those at the lowest place go first, which brings them together again. */
#include "ptx.h"

/* Lanes that have polled memory this often may be waiting for others of their own warp. */
enum { PATIENCE = 64 };

size_t ptx_warp_bytes(u32 registers) {
    return sizeof(ptx_warp) + registers * (sizeof(u64[LANES]) + sizeof(bool));
}

static u64 *filled_register(ptx_warp *s, u32 index) {
    if (!s->is_filled[index])
        fill_with_garbage(s->warp->grid, s->registers[index], sizeof *s->registers);
    s->is_filled[index] = true;
    return s->registers[index];
}

static u64 uniform_value(const warp *w, const operand *o) {
    switch (o->kind) {
    case PARAMS_ADDRESS: return (uintptr_t)w->grid->params;
    case DYNAMIC_SHARED_ADDRESS: return w->grid->kernel->shared_bytes;
    case THREAD_COUNT: return w->grid->threads[o->index];
    case BLOCK_INDEX: return w->block->index[o->index];
    case BLOCK_COUNT: return w->grid->blocks[o->index];
    default: return 0;
    }
}

const u64 *read_operand(ptx_warp *s, const operand *o, u64 spare[LANES]) {
    if (o->kind == REGISTER_OPERAND) {
        const u64 *values = filled_register(s, o->index), offset = o->offset, flip = o->is_negated;
        if (!offset && !flip)
            return values;
        for (unsigned lane = 0; lane < LANES; lane++)
            spare[lane] = (values[lane] + offset) ^ flip;
    } else if (o->kind == THREAD_INDEX || o->kind == LANE_NUMBER) {
        for (unsigned lane = 0; lane < LANES; lane++)
            spare[lane] = o->kind == LANE_NUMBER ? lane : thread_index(s->warp, lane, (int)o->index);
    } else if (o->kind == LANES_BELOW) {
        for (unsigned lane = 0; lane < LANES; lane++)
            spare[lane] = low_bits(lane);
    } else {
        const u64 value = uniform_value(s->warp, o) + o->offset;
        for (unsigned lane = 0; lane < LANES; lane++)
            spare[lane] = value;
    }
    return spare;
}

void write_operand(ptx_warp *s, const operand *o, const u64 values[LANES], u32 mask) {
    if (o->kind != REGISTER_OPERAND)
        return;
    if (mask == UINT32_MAX) {
        s->is_filled[o->index] = true;
        memcpy(s->registers[o->index], values, sizeof *s->registers);
        return;
    }
    u64 *restrict to = filled_register(s, o->index);
    for (u64 lane = 0; lane < LANES; lane++)
        to[lane] = (u64)mask >> lane & 1 ? values[lane] : to[lane];
}

static u32 lanes_where(ptx_warp *s, const operand *predicate) {
    u64 spare[LANES], mask = 0;
    const u64 *values = read_operand(s, predicate, spare);
    for (u64 lane = 0; lane < LANES; lane++)
        mask |= (values[lane] & 1) << lane;
    return (u32)mask;
}

/* Moves running lanes to one of the warp's other sets. */
static void park(ptx_warp *s, u32 mask, u32 pc, u32 *set) {
    for (unsigned lane = 0; lane < LANES; lane++)
        s->pcs[lane] = mask >> lane & 1 ? pc : s->pcs[lane];
    *set |= mask;
    s->active &= ~mask;
    if (set == &s->ready && mask)
        s->rejoin = LEAST(s->rejoin, pc);
}

static u32 lanes_at(const ptx_warp *s, u32 set, u32 pc) {
    u32 mask = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        mask |= (u32)(s->pcs[lane] == pc) << lane;
    return mask & set;
}

static u32 lowest_place(const ptx_warp *s, u32 set) {
    u32 lowest = UINT32_MAX;
    for (unsigned lane = 0; lane < LANES; lane++)
        lowest = LEAST(lowest, s->pcs[lane] | ((set >> lane & 1) - 1));
    return lowest;
}

static void choose_lanes(ptx_warp *s) {
    bool is_impatient = s->polls >= PATIENCE;
    unsigned lucky = is_impatient ? (unsigned)(draw(s->warp->grid) % LANES) : 0;
    while (is_impatient && !(s->ready >> lucky & 1))
        lucky = (lucky + 1) % LANES;
    s->pc = is_impatient ? s->pcs[lucky] : lowest_place(s, s->ready);
    s->active = lanes_at(s, s->ready, s->pc);
    s->ready &= ~s->active;
    s->rejoin = is_impatient ? UINT32_MAX : lowest_place(s, s->ready);
    s->polls = 0;
}

void run_branch(ptx_warp *s, const instruction *in, u32 mask) {
    (void)mask;
    s->pc = (u32)in->operands[0].offset;
}

void run_indexed_branch(ptx_warp *s, const instruction *in, u32 mask) {
    u64 spare[LANES];
    const u64 *indices = read_operand(s, &in->operands[0], spare);
    FOR_LANES(lane, mask) {
        if ((u32)indices[lane] >= in->operands[1].offset)
            fault(BAD_INSTRUCTION, "the index %u is past the table", (u32)indices[lane]);
        park(s, 1U << lane, in->targets[(u32)indices[lane]], &s->ready);
    }
}

void run_call(ptx_warp *s, const instruction *in, u32 mask) {
    u64 spare[LANES];
    write_operand(s, &in->operands[0], read_operand(s, &(operand){.offset = s->pc}, spare), mask);
    s->pc = (u32)in->operands[1].offset;
}

void run_return(ptx_warp *s, const instruction *in, u32 mask) {
    FOR_LANES(lane, mask)
        s->pcs[lane] = (u32)s->registers[in->operands[0].index][lane];
    s->ready |= mask;
    s->active = 0;
}

void run_exit(ptx_warp *s, const instruction *in, u32 mask) {
    (void)in;
    s->living &= ~mask;
    s->ready |= s->syncing;
    s->active = s->syncing = 0;
}

/* Other lanes may get ahead meanwhile. */
void run_sleep(ptx_warp *s, const instruction *in, u32 mask) {
    (void)in, (void)mask;
    s->polls = PATIENCE;
}

void run_trap(ptx_warp *s, const instruction *in, u32 mask) {
    (void)s, (void)in, (void)mask;
    fault(TRAP, "a trap");
}

static const instruction *instruction_of(const ptx_warp *s, unsigned lane) {
    const ptx_code *code = s->warp->grid->kernel->code;
    return &code->instructions[s->pcs[lane]];
}

/* Those that wait at an instruction of this kind, here or elsewhere. */
static u32 lanes_at_kind(const ptx_warp *s, const instruction *in) {
    u32 found = s->active;
    FOR_LANES(lane, s->syncing) {
        const instruction *there = instruction_of(s, (unsigned)lane);
        found |=
            (u32)(there->run == in->run && there->variant == in->variant && there->operation == in->operation)
            << lane;
    }
    return found;
}

/* The lanes of each mask meet by themselves. */
u32 gather_lanes(ptx_warp *s, const instruction *in, unsigned sources) {
    for (unsigned n = 0; n < sources; n++) {
        u64 spare[LANES];
        const u64 *values = read_operand(s, &in->operands[in->count - sources + n], spare);
        FOR_LANES(lane, s->active)
            s->brought[n][lane] = values[lane];
    }
    const u64 *masks = s->brought[sources - 1];
    const u32 present = lanes_at_kind(s, in);
    u32 met = 0, judged = 0;
    FOR_LANES(lane, s->active) {
        const u32 mask = (u32)masks[lane];
        if (!(mask >> lane & 1))
            fault(BAD_INSTRUCTION, "lane %u is not in its own mask", (unsigned)lane);
        if (judged >> lane & 1)
            continue;
        u32 alike = 0;
        FOR_LANES(other, present & mask)
            alike |= (u32)((u32)masks[other] == mask) << other;
        judged |= alike;
        met |= alike == (mask & s->living) ? alike : 0;
    }
    park(s, s->active & ~met, s->pc - 1, &s->syncing);
    return met;
}

static void give_results(ptx_warp *s, const instruction *in, unsigned sources, const u64 *const results[],
                         u32 mask) {
    for (unsigned n = 0; n < in->count - sources; n++)
        write_operand(s, &in->operands[n], results[n], mask);
}

void answer_lanes(ptx_warp *s, const instruction *in, unsigned sources, const u64 *const results[], u32 met) {
    give_results(s, in, sources, results, s->active);
    FOR_LANES(lane, met & ~s->active) {
        give_results(s, instruction_of(s, (unsigned)lane), sources, results, 1U << lane);
        s->syncing &= ~(1U << lane);
        park(s, 1U << lane, s->pcs[lane] + 1, &s->ready);
    }
}

static void note_ways(ptx_warp *s, const instruction *in, u32 mask) {
    u64 spare[LANES];
    const u64 *indices = in->run == run_indexed_branch ? read_operand(s, &in->operands[0], spare) : NULL;
    FOR_LANES(lane, s->active) {
        const u64 way = !(mask >> lane & 1) ? s->pc
                        : indices           ? in->targets[(u32)indices[lane] % in->operands[1].offset]
                                            : 0;
        s->ways[lane] = (s->ways[lane] + way + 1) * 0x9e3779b97f4a7c15;
    }
}

/* The count of a barrier is of the threads that said yes, or for `and` of those that said no. */
void run_barrier(ptx_warp *s, const instruction *in, u32 mask) {
    block *b = s->warp->block;
    FOR_LANES(lane, in->is_aligned ? mask : 0) {
        if (!b->aligned.threads)
            b->aligned = (aligned_barrier){in->text, s->ways[lane], 0};
        b->aligned.threads += b->aligned.instruction == in->text && b->aligned.way == s->ways[lane];
    }
    if (in->variant)
        b->votes += (u32)__builtin_popcount(
            mask & (lanes_where(s, &in->operands[2]) ^ -(u32)(in->variant == ALL_VOTES)));
    park(s, mask, s->pc, &s->at_barrier);
}

/* Its lanes may be at several instructions. */
static void leave_barrier(ptx_warp *s) {
    const u64 votes = s->warp->block->last_votes;
    s->ready = s->at_barrier;
    for (u32 lanes; s->at_barrier; s->at_barrier &= ~lanes) {
        const unsigned first = (unsigned)__builtin_ctz(s->at_barrier);
        const instruction *in = instruction_of(s, first) - 1;
        const operand result = {.offset = in->variant == COUNT_VOTES ? votes
                                          : in->variant == ALL_VOTES ? !votes
                                                                     : !!votes};
        u64 spare[LANES];
        lanes = lanes_at(s, s->at_barrier, s->pcs[first]);
        if (in->variant)
            write_operand(s, &in->operands[0], read_operand(s, &result, spare), lanes);
    }
}

static void start_warp(warp *w) {
    const ptx_code *code = w->grid->kernel->code;
    ptx_warp *s = w->state;
    *s = (ptx_warp){w,          code->start,   (u32)w->lanes,
                    UINT32_MAX, (u32)w->lanes, .is_filled = (bool *)(s->registers + code->registers)};
    memset(s->is_filled, 0, code->registers);
}

/* No lane can run. */
static void stop(ptx_warp *s) {
    publish(s);
    if (s->syncing)
        fault(HANG, "the lanes %#x wait for others of their warp that never come", s->syncing);
    if (!s->living) {
        end_warp(s->warp);
        return;
    }
    arrive(s->warp);
    await_others(s->warp);
}

static void run_warp(warp *w, unsigned instructions) {
    const ptx_code *code = w->grid->kernel->code;
    ptx_warp *s = w->state;
    publish(s);
    if (!s->active && !s->ready)
        leave_barrier(s);
    for (s->yields = false; instructions && !s->yields; instructions--) {
        if (!s->active)
            choose_lanes(s);
        const instruction *in = &code->instructions[s->pc++];
        u32 mask = in->has_guard ? s->active & lanes_where(s, &in->guard) : s->active;
        w->instruction = in->text;
        w->grid->counts.instructions += !in->is_implied;
        s->polls += in->polls && s->ready;
        if (in->is_condition)
            note_ways(s, in, mask);
        if (mask && mask != s->active && in->steers)
            park(s, s->active & ~mask, s->pc, &s->ready);
        if (mask)
            in->run(s, in, mask);
        if (s->active && (s->pc >= s->rejoin || s->polls >= PATIENCE))
            park(s, s->active, s->pc, &s->ready);
        if (!s->active && !s->ready) {
            stop(s);
            return;
        }
    }
    /* Lanes that were let ahead have had their turn. */
    s->rejoin = lowest_place(s, s->ready);
}

const interpreter ptx_interpreter = {load_ptx, compile_ptx, NULL, start_warp, run_warp, find_ptx_variable};
