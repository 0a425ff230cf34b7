/* Reading and writing operands. */
#include "amd.h"

u64 running_lanes(const wave *s) {
    return s->lanes == 64 ? (u64)s->scalars[EXEC + 1] << 32 | s->scalars[EXEC] : s->scalars[EXEC];
}

u64 read_scalar(const wave *s, unsigned index, unsigned count) {
    if (index + count > SCALARS)
        fault(BAD_INSTRUCTION, "there is no s%u", index);
    if (MOST(s->scalar_tickets[index], s->scalar_tickets[index + count - 1]) > s->finished[SCALAR_MEMORY])
        fault(BAD_INSTRUCTION, "s%u is read before the wait for its load", index);
    return count == 1 ? s->scalars[index] : (u64)s->scalars[index + 1] << 32 | s->scalars[index];
}

void write_scalar(wave *s, unsigned index, unsigned count, u64 value) {
    if (index + count > SCALARS)
        fault(BAD_INSTRUCTION, "there is no s%u", index);
    s->scalars[index] = (u32)value;
    if (count > 1)
        s->scalars[index + 1] = (u32)(value >> 32);
}

u32 *written_vector(wave *s, unsigned index) {
    if (index >= s->code->vectors && index - FIRST_ACCUMULATOR >= s->code->accumulators)
        fault(BAD_INSTRUCTION, "vector register %u is past those that the kernel has", index);
    return s->vectors[index];
}

const u32 *read_vector(wave *s, unsigned index) {
    const u32 *lanes = written_vector(s, index), *tickets = s->vector_tickets[index];
    if (tickets[VECTOR_MEMORY] > s->finished[VECTOR_MEMORY] ||
        tickets[SHARED_MEMORY] > s->finished[SHARED_MEMORY])
        fault(BAD_INSTRUCTION, "v%u is read before the wait for its load", index);
    return lanes;
}

static void read_whole(wave *s, const operand *o, unsigned lanes, u64 *restrict out) {
    if (o->kind != VECTOR_OPERAND) {
        const u64 value = o->kind == SCALAR_OPERAND ? read_scalar(s, o->index, LEAST(o->count, 2)) : o->value;
        if (o->type == TYPE_bit)
            for (u64 lane = 0; lane < lanes; lane++)
                out[lane] = value >> lane & 1;
        else
            for (unsigned lane = 0; lane < lanes; lane++)
                out[lane] = value;
        return;
    }
    const u32 *low = read_vector(s, o->index), *high = o->count > 1 ? read_vector(s, o->index + 1U) : NULL;
    if (high)
        for (unsigned lane = 0; lane < lanes; lane++)
            out[lane] = (u64)high[lane] << 32 | low[lane];
    else
        for (unsigned lane = 0; lane < lanes; lane++)
            out[lane] = low[lane];
}

void read_operand(wave *s, const operand *o, unsigned lanes, values out) {
    read_whole(s, o, lanes, out);
    if (o->bits) {
        const u64 left = 64U - o->shift - o->bits, right = 64U - o->bits;
        const bool extends_sign = o->extends_sign;
        for (unsigned lane = 0; lane < lanes; lane++)
            out[lane] = extends_sign ? (u64)((s64)(out[lane] << left) >> right) : out[lane] << left >> right;
    }
    if (o->is_absolute || o->is_negated) {
        const u64 sign = UINT64_C(1) << (bits_of_type(o->type) - 1), cleared = o->is_absolute ? sign : 0,
                  flipped = o->is_negated ? sign : 0;
        for (unsigned lane = 0; lane < lanes; lane++)
            out[lane] = (out[lane] & ~cleared) ^ flipped;
    }
}

static void write_vector(u32 *restrict to, unsigned lanes, u64 mask, const u64 *from, unsigned dropped) {
    if (mask == low_bits(lanes))
        for (unsigned lane = 0; lane < lanes; lane++)
            to[lane] = (u32)(from[lane] >> dropped);
    else
        for (u64 lane = 0; lane < lanes; lane++)
            to[lane] = mask >> lane & 1 ? (u32)(from[lane] >> dropped) : to[lane];
}

static void write_part(u32 *restrict to, const operand *o, u64 mask, const u64 *from) {
    const u32 field = (u32)low_bits(o->bits) << o->shift;
    FOR_LANES(lane, mask) {
        u64 value =
            o->extends_sign ? (u64)signed_field((s64)from[lane], 0, o->bits) : from[lane] & low_bits(o->bits);
        to[lane] = (o->keeps_rest ? to[lane] & ~field : 0) | (u32)value << o->shift;
    }
}

void write_operand(wave *s, const operand *o, unsigned lanes, u64 mask, const values from) {
    if (o->kind == SCALAR_OPERAND && o->type == TYPE_bit) {
        u64 bits = 0;
        for (u64 lane = 0; lane < lanes; lane++)
            bits |= (from[lane] & 1) << lane;
        write_scalar(s, o->index, o->index == SCC ? 1 : s->lanes / 32, bits & mask);
    } else if (o->kind == SCALAR_OPERAND) {
        write_scalar(s, o->index, o->count, from[0]);
    } else if (o->kind == VECTOR_OPERAND && o->bits) {
        write_part(written_vector(s, o->index), o, mask, from);
    } else if (o->kind == VECTOR_OPERAND) {
        for (unsigned i = 0; i < o->count; i++)
            write_vector(written_vector(s, o->index + i), lanes, mask, from, 32 * i);
    }
}
