/* The instructions that compute, that reach memory, and that pass values between lanes. */
#include "ptx.h"

#include <fenv.h>

typedef u64 values[LANES] __attribute__((aligned(64)));

void run_nothing(ptx_warp *s, const instruction *in, u32 mask) {
    (void)s, (void)in, (void)mask;
}

static const u64 *flush(const u64 *from, u64 *to) {
    for (unsigned lane = 0; lane < LANES; lane++)
        to[lane] = from_flushed(to_f32(from[lane]));
    return to;
}

void run_operation(ptx_warp *s, const instruction *in, u32 mask) {
    static const values unused;
    const operation *op = in->operation;
    values spares[4], out;
    const u64 *sources[4] = {unused, unused, unused, unused};
    for (unsigned i = 0; i + 1 < in->count; i++) {
        sources[i] = read_operand(s, &in->operands[i + 1], spares[i]);
        if (in->flushes && op->types[i] == TYPE_f32)
            sources[i] = flush(sources[i], spares[i]);
    }
    if (in->rounding)
        fesetround(in->rounding);
    op->result(LANES, out, sources);
    if (in->rounding)
        fesetround(FE_TONEAREST);
    if (in->flushes && op->result_type == TYPE_f32)
        flush(out, out);
    for (unsigned lane = 0; in->saturates && lane < LANES; lane++)
        out[lane] = from_f32((f32)least_number(most_number(to_f32(out[lane]), 0), 1));
    write_operand(s, &in->operands[0], out, mask);
}

void run_with_carry(ptx_warp *s, const instruction *in, u32 mask) {
    values spares[3], out = {0};
    const u64 *first = read_operand(s, &in->operands[1], spares[0]),
              *second = read_operand(s, &in->operands[2], spares[1]),
              *last = read_operand(s, &in->operands[in->count - 1], spares[2]);
    FOR_LANES(lane, mask) {
        const u64 product = (u64)(u32)first[lane] * (u32)second[lane];
        const unsigned bits = in->variant & HAS_64_BITS ? 64 : 32;
        const u128 a = low_bits(bits) & (in->variant & ADDS_HIGH_PRODUCT  ? product >> 32
                                         : in->variant & ADDS_LOW_PRODUCT ? product
                                                                          : first[lane]);
        const u128 b =
            (u128)(last[lane] & low_bits(bits)) + (in->variant & TAKES_CARRY && s->carries >> lane & 1);
        const u128 sum = in->variant & SUBTRACTS ? a - b : a + b;
        out[lane] = (u64)sum;
        if (in->variant & GIVES_CARRY)
            s->carries = (s->carries & ~(1U << lane)) | (u32)(sum >> bits & 1) << lane;
    }
    write_operand(s, &in->operands[0], out, mask);
}

void run_pack(ptx_warp *s, const instruction *in, u32 mask) {
    unsigned bits = 8 * in->variant / (in->count - 1U);
    values spare, out = {0};
    for (unsigned i = 0; i + 1 < in->count; i++) {
        const u64 *part = read_operand(s, &in->operands[i + 1], spare);
        for (unsigned lane = 0; lane < LANES; lane++)
            out[lane] |= (part[lane] & low_bits(bits)) << i * bits;
    }
    write_operand(s, &in->operands[0], out, mask);
}

void run_unpack(ptx_warp *s, const instruction *in, u32 mask) {
    values spare, out;
    const u64 *whole = read_operand(s, &in->operands[in->first_list], spare);
    for (unsigned i = 0; i < in->first_list; i++) {
        for (unsigned lane = 0; lane < LANES; lane++)
            out[lane] = whole[lane] >> i * (8 * in->variant / in->first_list);
        write_operand(s, &in->operands[i], out, mask);
    }
}

static void locate_operand(ptx_warp *s, const instruction *in, const operand *address, u32 mask,
                           unsigned char **out) {
    values spare;
    const u64 *addresses = read_operand(s, address, spare);
    /* A parameter is the same for all, and most of a small kernel's loads are of those. */
    if (address->kind == PARAMS_ADDRESS) {
        locate(s->warp, &in->access, addresses, 1, out);
        for (unsigned lane = 1; lane < LANES; lane++)
            out[lane] = out[0];
        return;
    }
    for (unsigned lane = 0; address->bytes == 4 && lane < LANES; lane++)
        spare[lane] = (u32)addresses[lane];
    locate(s->warp, &in->access, address->bytes == 4 ? spare : addresses, mask, out);
}

void publish(ptx_warp *s) {
    FOR_LANES(lane, s->late.lanes)
        store_bytes(s->late.places[lane], s->late.bytes, s->late.values[lane]);
    s->late.lanes = 0;
}

void run_full_fence(ptx_warp *s, const instruction *in, u32 mask) {
    (void)in, (void)mask;
    publish(s);
}

static bool reads_late_store(const late_store *late, unsigned char *const *places, unsigned bytes, u32 mask) {
    FOR_LANES(writer, late->lanes)
        FOR_LANES(lane, mask)
            if ((uintptr_t)places[lane] + bytes - 1 - (uintptr_t)late->places[writer] <
                bytes + late->bytes - 1)
                return true;
    return false;
}

void run_load(ptx_warp *s, const instruction *in, u32 mask) {
    unsigned char *places[LANES];
    values out = {0};
    locate_operand(s, in, &in->operands[in->count - 1], mask, places);
    if (reads_late_store(&s->late, places, in->access.bytes, mask))
        publish(s);
    /* The load has overtaken the store, and another warp gets the chance to do the same. */
    s->yields = s->late.lanes && in->polls;
    for (size_t i = 0; i + 1 < in->count; i++) {
        FOR_LANES(lane, mask)
            out[lane] = load_bytes(places[lane] + i * in->variant, in->variant, in->is_signed);
        write_operand(s, &in->operands[i], out, mask);
    }
}

void run_store(ptx_warp *s, const instruction *in, u32 mask) {
    unsigned char *places[LANES];
    values spare;
    publish(s);
    locate_operand(s, in, &in->operands[0], mask, in->lingers ? s->late.places : places);
    if (in->lingers) {
        memcpy(s->late.values, read_operand(s, &in->operands[1], spare), sizeof s->late.values);
        s->late.bytes = in->variant;
        s->late.lanes = mask;
        return;
    }
    for (size_t i = 0; i + 1 < in->count; i++) {
        const u64 *stored = read_operand(s, &in->operands[i + 1], spare);
        FOR_LANES(lane, mask)
            store_bytes(places[lane] + i * in->variant, in->variant, stored[lane]);
    }
}

void run_atomic(ptx_warp *s, const instruction *in, u32 mask) {
    unsigned char *places[LANES];
    values spares[2], out = {0};
    publish(s);
    locate_operand(s, in, &in->operands[1], mask, places);
    const u64 *first = read_operand(s, &in->operands[2], spares[0]),
              *second = in->variant == ATOMIC_CAS ? read_operand(s, &in->operands[3], spares[1]) : first;
    const block *b = s->warp->block;
    FOR_LANES(lane, mask) {
        /* A float add flushes subnormals in global memory only. */
        bool keeps = in->variant == ATOMIC_FLUSHING_ADD &&
                     (uintptr_t)places[lane] - (uintptr_t)b->shared < b->shared_bytes;
        out[lane] = update_atomically(places[lane], in->access.bytes, keeps ? ATOMIC_FLOAT_ADD : in->variant,
                                      second[lane], first[lane]);
    }
    write_operand(s, &in->operands[0], out, mask);
}

void run_private_copy(ptx_warp *s, const instruction *in, u32 mask) {
    FOR_LANES(lane, mask) {
        unsigned char *stack = s->warp->stacks + lane * s->warp->grid->kernel->stack_bytes;
        memcpy(stack + in->operands[0].offset, stack + in->operands[1].offset, in->operands[2].offset);
    }
}

/* shfl d[|p], value, lane, clamp, members */
void run_shuffle(ptx_warp *s, const instruction *in, u32 mask) {
    if (!(mask = gather_lanes(s, in, 4)))
        return;
    values out, found = {0};
    const u64 *brought = s->brought[0], *steps = s->brought[1], *clamps = s->brought[2];
    fill_with_garbage(s->warp->grid, out, sizeof out);
    FOR_LANES(lane, mask) {
        int own = (int)lane, step = (int)(steps[lane] & 31), segment = (int)(clamps[lane] >> 8 & 31);
        int first = own & segment, edge = first | (int)(clamps[lane] & 31 & ~(u64)segment);
        int other = in->variant == SHUFFLE_UP     ? own - step
                    : in->variant == SHUFFLE_DOWN ? own + step
                    : in->variant == SHUFFLE_XOR  ? own ^ step
                                                  : first | (step & ~segment);
        found[lane] = in->variant == SHUFFLE_UP ? other >= edge : other <= edge;
        other = found[lane] ? other : own;
        if ((mask & s->brought[3][lane]) >> other & 1)
            out[lane] = brought[other];
    }
    answer_lanes(s, in, 4, (const u64 *const[]){out, found}, mask);
}

void run_vote(ptx_warp *s, const instruction *in, u32 mask) {
    if (!(mask = gather_lanes(s, in, 2)))
        return;
    values out = {0};
    const u64 *votes = s->brought[0], *members = s->brought[1];
    u64 ballot = 0;
    FOR_LANES(lane, mask)
        ballot |= (votes[lane] & 1) << lane;
    FOR_LANES(lane, mask) {
        u64 voters = members[lane] & mask, yes = ballot & voters;
        out[lane] = in->variant == BALLOT_VOTES ? yes
                    : in->variant == ANY_VOTES  ? yes != 0
                                                : yes == voters || (in->variant == SAME_VOTES && !yes);
    }
    answer_lanes(s, in, 2, (const u64 *const[]){out}, mask);
}

/* match d[|p], value, members. The variant has the value's bits, and 1 more for `all`. */
void run_match(ptx_warp *s, const instruction *in, u32 mask) {
    if (!(mask = gather_lanes(s, in, 2)))
        return;
    values out = {0}, are_same = {0};
    const u64 *brought = s->brought[0], *members = s->brought[1];
    FOR_LANES(lane, mask) {
        FOR_LANES(other, mask & members[lane])
            out[lane] |= (u64) !((brought[lane] ^ brought[other]) & low_bits(in->variant & ~1U)) << other;
        are_same[lane] = out[lane] == (mask & members[lane]);
        out[lane] = in->variant & 1 && !are_same[lane] ? 0 : out[lane];
    }
    answer_lanes(s, in, 2, (const u64 *const[]){out, are_same}, mask);
}

void run_reduction(ptx_warp *s, const instruction *in, u32 mask) {
    if (!(mask = gather_lanes(s, in, 2)))
        return;
    values out = {0};
    const u64 *brought = s->brought[0], *members = s->brought[1];
    FOR_LANES(lane, mask) {
        out[lane] = brought[lane];
        FOR_LANES(other, mask & members[lane] & ~(1U << lane)) {
            const u64 so_far = out[lane];
            in->operation->result(1, &out[lane],
                                  (const u64 *const[]){&so_far, &brought[other], &so_far, &so_far});
        }
    }
    answer_lanes(s, in, 2, (const u64 *const[]){out}, mask);
}

void run_warp_barrier(ptx_warp *s, const instruction *in, u32 mask) {
    if ((mask = gather_lanes(s, in, 1)))
        answer_lanes(s, in, 1, NULL, mask);
}

void run_active_mask(ptx_warp *s, const instruction *in, u32 mask) {
    values spare;
    write_operand(s, &in->operands[0], read_operand(s, &(operand){.offset = mask}, spare), mask);
}
