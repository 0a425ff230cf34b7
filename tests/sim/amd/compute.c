/* The instructions that only compute, scalar and vector. scalar.c and vector.c have their meanings. */
#include "amd.h"

#include <stdio.h>

static operand relative_to_m0(const wave *s, operand o) {
    o.index = (u16)LEAST(o.index + (u64)s->scalars[M0], VECTORS);
    return o;
}

static void compute(wave *s, const computation *c, unsigned relative, unsigned lanes, values result,
                    values flag) {
    const operation *op = c->operation;
    static const values unused;
    values read[4];
    const u64 *sources[4] = {unused, unused, unused, unused};
    for (unsigned i = 0; i < LENGTH(read) && op->types[i]; i++) {
        if (i == 0 && relative & RELATIVE_SOURCE)
            read_operand(s, (operand[]){relative_to_m0(s, c->sources[0])}, lanes, read[0]);
        else
            read_operand(s, &c->sources[i], lanes, read[i]);
        sources[i] = read[i];
    }
    op->result(lanes, result, sources);
    if (op->flag)
        op->flag(lanes, flag, sources);
    if (c->clamps)
        c->clamps->result(lanes, result,
                          (const u64 *[]){memcpy(*read, result, sizeof *read), unused, unused, unused});
}

static void run_computation(wave *s, const instruction *in) {
    const u64 mask = in->is_scalar ? 1 : running_lanes(s);
    const unsigned lanes = in->is_scalar ? 1
                           : mask >> 32  ? 64
                                         : 32,
                   relative = in->variant | (in->is_scalar ? 0 : s->relative);
    values results[2], flags[2];
    for (unsigned i = 0; i < in->count; i++)
        compute(s, &in->parts[i], relative, lanes, results[i], flags[i]);
    for (unsigned i = 0; i < in->count; i++) {
        const computation *c = &in->parts[i];
        write_operand(s, relative & RELATIVE_RESULT ? (operand[]){relative_to_m0(s, c->result)} : &c->result,
                      lanes, mask, results[i]);
        if (c->operation->flag)
            write_operand(s, &c->flag, lanes, mask, flags[i]);
    }
}

static operand scalar(unsigned index, unsigned count) {
    return (operand){SCALAR_OPERAND, .index = (u16)index, .count = (u16)count};
}

/* A constant's bits depend on the type that it is taken as. */
static operand typed(operand o, value_type type) {
    o.type = type;
    unsigned bits = bits_of_type(type);
    if (o.is_real)
        o.value = bits == 64   ? o.value
                  : bits == 32 ? from_f32((f32)to_f64(o.value))
                               : from_f16((f16)to_f64(o.value));
    else if (o.is_literal && o.value <= UINT32_MAX)
        o.value = type == TYPE_f64 ? o.value << 32 : type == TYPE_s64 ? (u64)(s32)o.value : o.value;
    o.is_real = o.is_literal = false;
    return o;
}

/* Later generations renamed much. The tables have the older names. */
static void use_old_name(spelling *s) {
    static const char *const changes[][2] = {{"v_dual_", "v_"},
                                             {"v_s_", "v_"},
                                             {"_e32", ""},
                                             {"_e64", ""},
                                             {"_sdwa", ""},
                                             {"_nc_", "_"},
                                             {"_legacy_u", "_u"},
                                             {"_legacy_i", "_i"},
                                             {"_legacy_f16", "_f16"},
                                             {"_not1_", "n2_"},
                                             {"_not0_", "n1_"},
                                             {"s_add_co_ci", "s_addc"},
                                             {"s_sub_co_ci", "s_subb"},
                                             {"v_add_co_ci", "v_addc_co"},
                                             {"v_sub_co_ci", "v_subb_co"},
                                             {"v_subrev_co_ci", "v_subbrev_co"},
                                             {"v_mad_co_", "v_mad_"}};
    for (size_t i = 0; i < LENGTH(changes); i++)
        replace_part(s, changes[i][0], changes[i][1]);
    if (*s->mnemonic == 's')
        replace_part(s, "_co_", "_");
}

/* `[0,1,1]` as bits, the first lowest. */
static unsigned take_bits(spelling *s, const char *name, unsigned otherwise, unsigned *out_count) {
    char value[32];
    unsigned bits = 0, count = 0;
    if (!take_modifier(s, name, value))
        return otherwise;
    for (const char *at = value; at[0] && at[1]; at += 2)
        bits |= (unsigned)(at[1] == '1') << count++;
    if (out_count)
        *out_count = count;
    return bits;
}

static void take_selection(spelling *s, const char *name, operand *o) {
    char value[32];
    if (!take_modifier(s, name, value) || *value == 'D')
        return;
    o->bits = *value == 'B' ? 8 : 16;
    o->shift = (u8)(o->bits * (value[strlen("BYTE_")] - '0'));
}

/* The parts of registers that op_sel and SDWA choose. */
static void take_selections(spelling *s, bool zeroes_high_half, computation *c) {
    unsigned count = 0, high = take_bits(s, "op_sel:", 0, &count);
    if (bits_of_type(c->result.type) == 16) {
        c->result.bits = 16;
        c->result.keeps_rest = !zeroes_high_half;
    }
    for (unsigned i = 0; i < count; i++) {
        operand *o = i + 1 < count ? &c->sources[i] : &c->result;
        if (high >> i & 1)
            o->bits = o->shift = 16;
    }
    take_selection(s, "src0_sel:", &c->sources[0]);
    take_selection(s, "src1_sel:", &c->sources[1]);
    take_selection(s, "dst_sel:", &c->result);
    char unused[32];
    if (take_modifier(s, "dst_unused:UNUSED_", unused)) {
        c->result.keeps_rest = !strcmp(unused, "PRESERVE");
        c->result.extends_sign = !strcmp(unused, "SEXT");
    }
}

static const operation *find_with_clamp(spelling *s, computation *c) {
    char name[sizeof s->mnemonic + 16];
    const operation *op = find_operation(s->mnemonic);
    /* A scalar unit that has floats takes them as the vector unit does. */
    if (!op && *s->mnemonic == 's' && strstr(s->mnemonic, "_f") && replace_part(s, "s_", "v_"))
        op = find_operation(s->mnemonic);
    if (!op || !take_flag(s, "clamp "))
        return op;
    snprintf(name, sizeof name, "clamp_f%u", bits_of_type(op->result_type));
    if (is_float_type(op->result_type))
        return (c->clamps = find_operation(name)) ? op : NULL;
    snprintf(name, sizeof name, "%s.clamp", s->mnemonic);
    return find_operation(name);
}

/* A source that the text leaves out is the condition, or else the result's own register. */
static bool assign_operands(spelling *s, bool is_scalar, computation *c) {
    bool sets_exec = replace_part(s, "v_cmpx_", "v_cmp_");
    const operation *op = c->operation = find_with_clamp(s, c);
    if (!op)
        return false;
    const operand condition = is_scalar ? scalar(SCC, 1) : scalar(VCC, 2), *next = s->operands;
    c->result = sets_exec ? scalar(EXEC, 2) : is_scalar && op->result_type == TYPE_bit ? condition : *next++;
    c->flag = typed(op->flag && !is_scalar ? *next++ : condition, TYPE_bit);
    c->result.type = op->result_type;
    for (unsigned i = 0; i < LENGTH(op->types) && op->types[i]; i++)
        c->sources[i] = typed(next < s->operands + s->count ? *next++
                              : op->types[i] == TYPE_bit    ? condition
                                                            : c->result,
                              op->types[i]);
    if (strstr(s->mnemonic, "bitop"))
        c->sources[3] = (operand){CONSTANT_OPERAND, .value = (u64)take_number(s, "bitop3:", 0)};
    return next == s->operands + s->count;
}

static operand half_of(operand o, bool is_high, unsigned bits) {
    if (bits == 16) {
        o.bits = 16;
        o.shift = is_high ? 16 : 0;
        o.keeps_rest = true;
    } else {
        o.index = (u16)(o.index + is_high);
        o.count = 1;
        o.value = is_high ? 0 : o.value;
    }
    return o;
}

static bool decode_packed(spelling *s, instruction *in) {
    bool is_move = replace_part(s, "v_mov_b32", "v_first_b32");
    const unsigned chosen[] = {take_bits(s, "op_sel:", 0, NULL), take_bits(s, "op_sel_hi:", 7, NULL)},
                   negated[] = {take_bits(s, "neg_lo:", 0, NULL), take_bits(s, "neg_hi:", 0, NULL)};
    computation whole = {0};
    if (!assign_operands(s, false, &whole))
        return false;
    unsigned bits = bits_of_type(whole.result.type);
    for (unsigned half = 0; half < 2; half++) {
        computation *c = memcpy(&in->parts[in->count++], &whole, sizeof whole);
        c->result = half_of(whole.result, half, bits);
        for (unsigned i = 0; i < 3; i++) {
            c->sources[i] = half_of(whole.sources[i], chosen[half] >> i & 1, bits);
            c->sources[i].is_negated = negated[half] >> i & 1;
        }
        if (is_move)
            c->sources[0] = c->sources[1] = half_of(whole.sources[half], chosen[0] >> half & 1, bits);
    }
    return true;
}

static void add_move(instruction *in, operand to, operand from) {
    in->parts[in->count++] =
        (computation){find_operation(to.count == 2 ? "s_mov_b64" : "s_mov_b32"), to, .sources = {from}};
}

bool decode_computation(const amd_image *image, spelling *s, instruction *in) {
    /* On gfx9 only the instructions that came with op_sel keep the other half of a 16-bit result. */
    bool zeroes_high_half =
        image->generation == 9 &&
        (strstr(s->mnemonic, "_e32") || strstr(s->mnemonic, "_e64") || strstr(s->mnemonic, "_legacy"));
    in->run = run_computation;
    in->is_scalar |= strstr(s->mnemonic, "v_s_") == s->mnemonic;
    use_old_name(s);
    /* Here the bits say which sources have a sign. */
    if (!strcmp(s->mnemonic, "v_dot4_i32_iu8") && take_bits(s, "neg_lo:", 0, NULL) == 3)
        replace_part(s, "_iu8", "_i8");
    if (replace_part(s, "v_pk_", "v_"))
        return decode_packed(s, in);
    in->variant = replace_part(s, "_movreld_", "_mov_")   ? RELATIVE_RESULT
                  : replace_part(s, "_movrels_", "_mov_") ? RELATIVE_SOURCE
                                                          : 0;
    if (replace_part(s, "v_swap_", "v_mov_")) {
        spelling back = *s;
        back.operands[0] = s->operands[1];
        back.operands[1] = s->operands[0];
        decode_computation(image, &back, in);
    }
    if (replace_part(s, "_saveexec", "")) {
        operand exec = scalar(EXEC, s->operands[0].count);
        add_move(in, s->operands[0], exec);
        s->operands[0] = s->operands[s->count++] = exec;
    }
    computation *c = &in->parts[in->count++];
    if (!assign_operands(s, in->is_scalar, c))
        return false;
    take_selections(s, zeroes_high_half, c);
    return true;
}
