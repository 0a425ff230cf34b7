/* Loads, stores and atomics: scalar, flat, global, scratch, buffer and shared. */
#include "amd.h"

#include <stdlib.h>

typedef enum family { SCALAR, FLAT, GLOBAL, SCRATCH, BUFFER, SHARED, FAMILIES } family;

static void check_scratch(const wave *s) {
    if (read_scalar(s, FLAT_SCRATCH, 2) != SCRATCH_BASE + SCRATCH_WAVE_OFFSET)
        fault(BAD_ADDRESS, "scratch memory was not set up");
}

/* Only the scratch buffer is known. It interleaves the lanes, so its scalar offsets are for the whole wave.
 */
static u64 buffer_start(wave *s, const instruction *in) {
    values offset;
    read_operand(s, &in->data[1], 1, offset);
    u64 start = (read_scalar(s, in->base.index, 2) & low_bits(48)) - (SCRATCH_BASE + SCRATCH_WAVE_OFFSET) +
                (u32)*offset;
    if (start > UINT32_MAX)
        fault(BAD_ADDRESS, "a buffer that is not the wave's scratch memory");
    return start / s->lanes;
}

static void locate_lanes(wave *s, const instruction *in, unsigned which, u64 mask, unsigned char **out) {
    values addresses, base;
    read_operand(s, &in->address, s->lanes, addresses);
    if (in->base.count == 4)
        *base = buffer_start(s, in);
    else
        read_operand(s, &in->base, 1, base);
    const u64 start = *base + (u64)in->offsets[which],
              width = in->access.space == SHARED_SPACE || in->access.space == PRIVATE_SPACE ? UINT32_MAX
                                                                                            : UINT64_MAX;
    for (unsigned lane = 0; lane < s->lanes; lane++)
        addresses[lane] = (addresses[lane] + start) & width;
    bool reaches_scratch = in->access.space == PRIVATE_SPACE && in->base.count != 4;
    FOR_LANES(lane, in->access.space == GENERIC_SPACE ? mask : 0)
        reaches_scratch |= addresses[lane] >> 32 == PRIVATE_WINDOW >> 32;
    if (reaches_scratch)
        check_scratch(s);
    locate(s->warp, &in->access, addresses, mask, out);
}

static void hand_out_tickets(wave *s, const instruction *in) {
    for (unsigned i = 0; i < in->result.count; i++)
        for (unsigned counter = VECTOR_MEMORY; counter <= SHARED_MEMORY; counter++)
            if (in->counters >> counter & 1)
                s->vector_tickets[in->result.index + i][counter] = s->issued[counter];
}

static void run_scalar_load(wave *s, const instruction *in) {
    values address;
    unsigned char *place;
    read_operand(s, &in->address, 1, address);
    *address += read_scalar(s, in->base.index, 2) + (u64)in->offsets[0];
    locate(s->warp, &in->access, address, 1, &place);
    for (size_t i = 0; i < in->result.count; i++) {
        s->scalars[in->result.index + i] =
            (u32)load_bytes(place + 4 * i, LEAST(in->access.bytes, 4), in->variant);
        s->scalar_tickets[in->result.index + i] = s->issued[SCALAR_MEMORY];
    }
}

static void run_load(wave *s, const instruction *in) {
    const u64 mask = running_lanes(s);
    const unsigned bytes = LEAST(in->access.bytes, 4), words = in->access.bytes / bytes;
    unsigned char *places[2][MOST_LANES];
    for (unsigned which = 0; which < in->count; which++)
        locate_lanes(s, in, which, mask, places[which]);
    for (unsigned i = 0; i < in->result.count; i++) {
        u32 *to = written_vector(s, in->result.index + i);
        unsigned char *const *from = places[i / words];
        const u32 kept = in->result.bits ? 0xffff0000 >> in->result.shift : 0;
        FOR_LANES(lane, mask) {
            u32 value = (u32)load_bytes(from[lane] + 4 * (size_t)(i % words), bytes, in->variant);
            to[lane] = (to[lane] & kept) | (value << in->result.shift & ~kept);
        }
    }
    hand_out_tickets(s, in);
}

static void run_store(wave *s, const instruction *in) {
    const u64 mask = running_lanes(s);
    unsigned char *places[MOST_LANES];
    for (unsigned which = 0; which < in->count; which++) {
        const operand *data = &in->data[which];
        locate_lanes(s, in, which, mask, places);
        for (unsigned i = 0; i < data->count; i++) {
            const u32 *from = read_vector(s, data->index + i);
            FOR_LANES(lane, mask)
                store_bytes(places[lane] + 4 * (size_t)i, LEAST(in->access.bytes, 4),
                            from[lane] >> data->shift);
        }
    }
}

static void run_atomic(wave *s, const instruction *in) {
    const u64 mask = running_lanes(s);
    unsigned char *places[MOST_LANES];
    values value, expected, old = {0};
    locate_lanes(s, in, 0, mask, places);
    read_operand(s, &in->data[0], s->lanes, value);
    read_operand(s, &in->data[1], s->lanes, expected);
    FOR_LANES(lane, mask)
        old[lane] =
            update_atomically(places[lane], in->access.bytes, in->variant, value[lane], expected[lane]);
    write_operand(s, &in->result, s->lanes, mask, old);
    hand_out_tickets(s, in);
}

/* From what is left of the mnemonic, such as `_dwordx2`, `_sbyte` or `_i16`. 0 for anything else. */
static unsigned read_width(const char *rest, bool *out_is_signed) {
    static const char *const old_names[] = {"byte", "short", "dword"};
    rest += *rest == '_';
    *out_is_signed = *rest == 'i' || !strcmp(rest, "sbyte") || !strcmp(rest, "sshort");
    for (unsigned i = 0; i < LENGTH(old_names); i++) {
        const char *name = strstr(rest, old_names[i]), *times = strchr(rest, 'x');
        if (name && name <= rest + 1)
            return (1U << i) * (times ? (unsigned)strtoul(times + 1, NULL, 10) : 1);
    }
    char *end = NULL;
    unsigned long bits = *rest && strchr("biuf", *rest) ? strtoul(rest + 1, &end, 10) : 0;
    return end && !*end ? (unsigned)bits / 8 : 0;
}

/* Takes the address from the operands at `first`. A store's or an atomic's data stands after the first of
 * them. */
static void decode_address(spelling *s, family f, unsigned first, unsigned data_count, instruction *in) {
    in->address = s->operands[first];
    memcpy(in->data, &s->operands[first + 1], data_count * sizeof *in->data);
    in->base = s->operands[first + 1 + data_count];
    if (f == BUFFER)
        in->data[1] = s->operands[3];
    if (f == SCALAR) {
        in->base = s->operands[1];
        in->address = s->operands[2];
    }
}

static bool decode_transfer(spelling *s, family f, bool is_load, instruction *in) {
    bool is_pair = replace_part(s, "_2addr", "") || (*s->mnemonic == '2' && replace_part(s, "2", ""));
    s64 stride = replace_part(s, "_stride64", "") || replace_part(s, "st64", "") ? 64 : 1;
    bool is_high = replace_part(s, "_d16_hi", ""), is_half = is_high || replace_part(s, "_d16", ""),
         is_signed;
    unsigned bytes = read_width(s->mnemonic, &is_signed);
    in->run = !is_load ? run_store : f == SCALAR ? run_scalar_load : run_load;
    in->variant = is_signed;
    in->count = is_pair ? 2 : 1;
    /* Outside shared memory, an access of several words is that many accesses. */
    in->access.alignment = f == SHARED ? (bytes == 12 ? 16 : bytes) : LEAST(bytes, 4);
    in->access.bytes = bytes;
    in->access.reads = is_load;
    in->access.writes = !is_load;
    in->access.may_overrun = f == SCALAR;
    decode_address(s, f, is_load || f == BUFFER, is_load || f == BUFFER ? 0 : in->count, in);
    operand *value = is_load ? &in->result : &in->data[0];
    if (is_load || f == BUFFER)
        *value = s->operands[0];
    value->bits = is_half ? 16 : 0;
    value->shift = is_high ? 16 : 0;
    for (unsigned i = 0; is_pair && i < 2; i++)
        in->offsets[i] = take_number(s, i ? "offset1:" : "offset0:", 0) * stride * bytes;
    return bytes && (is_load || f != SCALAR);
}

static atomic_kind take_atomic_kind(spelling *s) {
    static const struct {
        const char *name;
        atomic_kind kind;
    } kinds[] = {{"cmpswap", ATOMIC_CAS},     {"cmpstore", ATOMIC_CAS},   {"cmpst", ATOMIC_CAS},
                 {"swap", ATOMIC_SWAP},       {"storexchg", ATOMIC_SWAP}, {"wrxchg", ATOMIC_SWAP},
                 {"add", ATOMIC_ADD},         {"sub", ATOMIC_SUB},        {"and", ATOMIC_AND},
                 {"xor", ATOMIC_XOR},         {"or", ATOMIC_OR},          {"smin", ATOMIC_SIGNED_MIN},
                 {"smax", ATOMIC_SIGNED_MAX}, {"umin", ATOMIC_MIN},       {"umax", ATOMIC_MAX},
                 {"min", ATOMIC_MIN},         {"max", ATOMIC_MAX},        {"inc", ATOMIC_INC},
                 {"dec", ATOMIC_DEC}};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (strstr(s->mnemonic, kinds[i].name) == s->mnemonic && replace_part(s, kinds[i].name, ""))
            return kinds[i].kind;
    return NOT_ATOMIC;
}

static bool decode_atomic(const amd_image *image, spelling *s, family f, instruction *in) {
    bool returns = replace_part(s, "_rtn", "") || take_flag(s, "glc ") || take_flag(s, "sc0 ") ||
                   take_flag(s, "th:TH_ATOMIC_RETURN ");
    bool is_system = take_flag(s, "sc1 ") || take_flag(s, "scope:SCOPE_SYS "), is_signed = false;
    atomic_kind kind = take_atomic_kind(s);
    unsigned bytes = !*s->mnemonic                 ? 4
                     : !strcmp(s->mnemonic, "_x2") ? 8
                                                   : read_width(s->mnemonic, &is_signed);
    if (is_signed && (kind == ATOMIC_MIN || kind == ATOMIC_MAX))
        kind = kind == ATOMIC_MIN ? ATOMIC_SIGNED_MIN : ATOMIC_SIGNED_MAX;
    /* Before gfx942, CDNA's float add flushes subnormals in global memory. */
    if (strchr(s->mnemonic, 'f'))
        kind = kind != ATOMIC_ADD                                     ? NOT_ATOMIC
               : bytes == 4 && f != SHARED && !image->sets_up_scratch ? ATOMIC_FLUSHING_ADD
                                                                      : ATOMIC_FLOAT_ADD;
    in->run = run_atomic;
    in->variant = kind;
    in->access = (memory_access){in->access.space,
                                 bytes,
                                 bytes,
                                 .reads = true,
                                 .writes = true,
                                 .needs_own_memory =
                                     kind > ATOMIC_CAS && (is_system || !image->has_device_atomics_on_host)};
    if (returns)
        in->result = s->operands[0];
    decode_address(s, f, returns, kind == ATOMIC_CAS && f == SHARED ? 2 : 1, in);
    if (kind == ATOMIC_CAS && f != SHARED) {
        in->data[0].count /= 2;
        in->data[1] = in->data[0];
        in->data[1].index += in->data[0].count;
    } else if (kind == ATOMIC_CAS && image->generation < 11) {
        in->data[0] = in->data[1];
        in->data[1] = s->operands[returns + 1];
    }
    return kind && bytes >= 4 && f != BUFFER && f != SCALAR;
}

static bool take_verb(spelling *s, const char *verb) {
    return strstr(s->mnemonic, verb) == s->mnemonic && replace_part(s, verb, "");
}

bool decode_memory(const amd_image *image, spelling *s, instruction *in) {
    static const char *const prefixes[FAMILIES] = {"s_", "flat_", "global_", "scratch_", "buffer_", "ds_"};
    static const space spaces[FAMILIES] = {GLOBAL_SPACE,  GENERIC_SPACE, GLOBAL_SPACE,
                                           PRIVATE_SPACE, PRIVATE_SPACE, SHARED_SPACE};
    static const char *const hints[] = {"glc ", "slc ", "dlc ",   "sc0 ",  "sc1 ",
                                        "nt ",  "th:",  "scope:", "offen "};
    family f = strstr(s->mnemonic, "s_load_") == s->mnemonic ? SCALAR : FLAT;
    while (f < FAMILIES && !take_verb(s, prefixes[f]))
        f++;
    if (f == FAMILIES)
        return false;
    in->access.space = spaces[f];
    in->offsets[0] = take_number(s, "offset:", 0);
    bool is_load = take_verb(s, "load") || take_verb(s, "read");
    bool is_store = !strstr(s->mnemonic, "xchg") && (take_verb(s, "store") || take_verb(s, "write"));
    take_verb(s, "atomic_");
    bool is_known = is_load || is_store ? decode_transfer(s, f, is_load, in) : decode_atomic(image, s, f, in);
    /* From gfx10 on, stores have a counter of their own. */
    bool counts_as_load = f != SCALAR && f != SHARED && (in->result.kind || image->generation == 9);
    in->counters = (unsigned)counts_as_load << VECTOR_MEMORY |
                   (unsigned)(f == FLAT || f == SHARED) << SHARED_MEMORY |
                   (unsigned)(f == SCALAR) << SCALAR_MEMORY;
    for (size_t i = 0; i < LENGTH(hints); i++)
        take_flag(s, hints[i]);
    return is_known;
}
