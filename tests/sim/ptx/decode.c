/* From an opcode and its suffixes to a handler. A suffix that nothing takes makes the instruction unknown. */
#include "ptx.h"

#include <fenv.h>
#include <stdio.h>

enum { OPCODE_BYTES = 96 };

/* Takes one suffix out of the opcode. */
static bool take_suffix(char *opcode, const char *suffix) {
    size_t length = strlen(suffix);
    for (char *dot = opcode; (dot = strchr(dot, '.')); dot++)
        if (!strncmp(dot + 1, suffix, length) && (dot[length + 1] == '.' || !dot[length + 1])) {
            memmove(dot, dot + length + 1, strlen(dot + length + 1) + 1);
            return true;
        }
    return false;
}

/* The number, from 1, of the first in a list that the opcode has; else 0. */
static unsigned take_from_list(char *opcode, const char *const *suffixes) {
    for (unsigned i = 0; suffixes[i]; i++)
        if (take_suffix(opcode, suffixes[i]))
            return i + 1;
    return 0;
}
#define TAKE_ONE_OF(opcode, ...) take_from_list(opcode, (const char *const[]){__VA_ARGS__, NULL})

/* The letter of the type that ends the opcode. */
static char take_type(char *opcode, unsigned *out_bytes) {
    char *dot = strrchr(opcode, '.');
    if (!dot || !(*out_bytes = type_bytes(dot + 1, strlen(dot + 1))))
        return 0;
    *dot = '\0';
    return dot[1];
}

/* Only a later load overtakes a store here, so no scope and none of these orderings asks for more. */
static bool take_ordering(char *opcode) {
    TAKE_ONE_OF(opcode, "cta", "gpu", "sys", "gl");
    return TAKE_ONE_OF(opcode, "volatile", "relaxed", "acquire", "release", "acq_rel");
}

static space take_space(char *opcode, const operand *address, bool is_in_entry) {
    static const space spaces[] = {GENERIC_SPACE, GLOBAL_SPACE, GLOBAL_SPACE, SHARED_SPACE, PRIVATE_SPACE};
    if (take_suffix(opcode, "param"))
        return address->is_private || !is_in_entry ? PRIVATE_SPACE : GLOBAL_SPACE;
    return spaces[TAKE_ONE_OF(opcode, "global", "const", "shared", "local")];
}

static bool decode_load_or_store(char *opcode, bool is_in_entry, instruction *in) {
    bool is_load = *opcode == 'l';
    unsigned bytes = 0, count = 1U << TAKE_ONE_OF(opcode, "v2", "v4");
    in->is_signed = take_type(opcode, &bytes) == 's';
    const bool is_ordered = take_ordering(opcode);
    in->polls = is_ordered && is_load;
    in->lingers = is_ordered && !is_load && count == 1;
    TAKE_ONE_OF(opcode, "nc");
    TAKE_ONE_OF(opcode, "ca", "cg", "cs", "lu", "cv", "wb", "wt");
    in->run = is_load ? run_load : run_store;
    in->variant = bytes;
    in->access = (memory_access){take_space(opcode, &in->operands[is_load ? count : 0], is_in_entry),
                                 count * bytes, count * bytes, .reads = is_load, .writes = !is_load};
    return bytes && bytes <= 8 && in->count == count + 1;
}

static bool decode_atomic(char *opcode, bool is_in_entry, instruction *in) {
    static const atomic_kind kinds[] = {NOT_ATOMIC, ATOMIC_ADD, ATOMIC_SWAP, ATOMIC_CAS,
                                        ATOMIC_AND, ATOMIC_OR,  ATOMIC_XOR,  ATOMIC_MIN,
                                        ATOMIC_MAX, ATOMIC_INC, ATOMIC_DEC};
    unsigned bytes = 0;
    const unsigned halves = take_suffix(opcode, "noftz") ? TAKE_ONE_OF(opcode, "f16", "f16x2") : 0;
    const char type = take_type(opcode, &bytes);
    atomic_kind kind =
        kinds[TAKE_ONE_OF(opcode, "add", "exch", "cas", "and", "or", "xor", "min", "max", "inc", "dec")];
    if (type == 's' && (kind == ATOMIC_MIN || kind == ATOMIC_MAX))
        kind = kind == ATOMIC_MIN ? ATOMIC_SIGNED_MIN : ATOMIC_SIGNED_MAX;
    if (type == 'f')
        kind = kind != ATOMIC_ADD ? NOT_ATOMIC : bytes == 4 ? ATOMIC_FLUSHING_ADD : ATOMIC_FLOAT_ADD;
    if (halves) {
        kind = kind == ATOMIC_ADD ? ATOMIC_HALVES_ADD : NOT_ATOMIC;
        bytes = 2 * halves;
    }
    take_ordering(opcode);
    /* `red` is an `atom` with no result. */
    if (*opcode == 'r') {
        memmove(in->operands + 1, in->operands, (MOST_OPERANDS - 1) * sizeof *in->operands);
        in->operands[0].kind = DISCARDED;
    }
    in->run = run_atomic;
    in->variant = kind;
    in->polls = true;
    in->access = (memory_access){take_space(opcode, &in->operands[1], is_in_entry), bytes, bytes,
                                 .reads = true, .writes = true};
    return kind && bytes >= (halves || kind == ATOMIC_CAS ? 2 : 4);
}

static bool decode_barrier(char *opcode, instruction *in) {
    in->steers = true;
    if (!strcmp(opcode, "bar.warp.sync")) {
        in->run = run_warp_barrier;
        return take_suffix(opcode, "warp") && take_suffix(opcode, "sync");
    }
    in->run = run_barrier;
    TAKE_ONE_OF(opcode, "cta");
    in->is_aligned = take_suffix(opcode, "aligned") || !strncmp(opcode, "bar.", strlen("bar."));
    if (take_suffix(opcode, "sync"))
        return in->count == 1;
    in->variant = TAKE_ONE_OF(opcode, "popc", "and", "or");
    return take_suffix(opcode, "red") && TAKE_ONE_OF(opcode, "u32", "pred") && in->variant && in->count == 3;
}

/* `membar` is the older name of `fence.sc`. */
static bool decode_fence(char *opcode, instruction *in) {
    in->run = *opcode == 'm' || take_suffix(opcode, "sc") ? run_full_fence : run_nothing;
    take_ordering(opcode);
    return true;
}

static bool decode_warp_operation(char *opcode, instruction *in) {
    bool is_vote = *opcode == 'v';
    unsigned mode = is_vote ? TAKE_ONE_OF(opcode, "all", "any", "uni", "ballot")
                            : TAKE_ONE_OF(opcode, "idx", "up", "down", "bfly");
    in->run = is_vote ? run_vote : run_shuffle;
    in->variant = (is_vote ? ALL_VOTES : SHUFFLE_INDEX) + mode - 1;
    in->steers = true;
    return mode && take_suffix(opcode, "sync") && TAKE_ONE_OF(opcode, "b32", "pred");
}

static bool decode_across_lanes(char *opcode, instruction *in) {
    in->steers = true;
    if (!take_suffix(opcode, "sync"))
        return false;
    if (*opcode == 'r') {
        in->run = run_reduction;
        return (in->operation = find_operation(opcode + strlen("redux."))) != NULL;
    }
    in->run = run_match;
    in->variant = 32 * TAKE_ONE_OF(opcode, "b32", "b64") + take_suffix(opcode, "all");
    return in->variant > 1 && (in->variant & 1 || take_suffix(opcode, "any"));
}

static bool decode_with_carry(char *opcode, token name, instruction *in) {
    const unsigned product = TAKE_ONE_OF(opcode, "lo", "hi");
    in->run = run_with_carry;
    in->variant = product * ADDS_LOW_PRODUCT | (name.length == strlen("addc") ? TAKES_CARRY : 0U) |
                  (take_suffix(opcode, "cc") ? GIVES_CARRY : 0U) | (*opcode == 's' ? SUBTRACTS : 0U);
    in->variant |= TAKE_ONE_OF(opcode, "u64", "s64") ? HAS_64_BITS : 0U;
    return in->variant & HAS_64_BITS ? !product : take_suffix(opcode, "u32");
}

static bool decode_arithmetic(char *opcode, instruction *in) {
    if (!strncmp(opcode, "mov.b", strlen("mov.b")) && in->count > 2) {
        in->run = in->first_list ? run_unpack : run_pack;
        return take_type(opcode, &in->variant);
    }
    /* Only the form with .ftz is a mere seed. */
    if (!strcmp(opcode, "rsqrt.approx.f64"))
        take_suffix(opcode, "approx");
    in->flushes = take_suffix(opcode, "ftz");
    in->saturates = take_suffix(opcode, "sat");
    static const int roundings[] = {0, 0, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    in->rounding = roundings[TAKE_ONE_OF(opcode, "rn", "rz", "rp", "rm")];
    in->run = run_operation;
    const operation *op = in->operation = find_operation(opcode);
    unsigned sources = 0;
    while (op && sources < LENGTH(op->types) && op->types[sources])
        sources++;
    return op && in->count == 1 + sources && (!in->saturates || op->result_type == TYPE_f32);
}

static bool decode_plain(const char *opcode, instruction *in) {
    static const struct {
        const char *opcode;
        handler *run;
    } plain[] = {{"bra", run_branch},         {"bra.uni", run_branch}, {"brx.idx", run_indexed_branch},
                 {"exit", run_exit},          {"trap", run_trap},      {"activemask.b32", run_active_mask},
                 {"nanosleep.u32", run_sleep}};
    for (size_t i = 0; i < LENGTH(plain) && !in->run; i++)
        if (!strcmp(opcode, plain[i].opcode))
            in->run = plain[i].run;
    in->steers = in->run;
    return in->run;
}

static bool decode(char *opcode, bool is_in_entry, instruction *in) {
    token name = {opcode, strcspn(opcode, ".")};
    bool is_known;
    if (is(name, "ld") || is(name, "st"))
        is_known = decode_load_or_store(opcode, is_in_entry, in);
    else if (is(name, "atom") || is(name, "red"))
        is_known = decode_atomic(opcode, is_in_entry, in);
    else if (is(name, "bar") || is(name, "barrier"))
        is_known = decode_barrier(opcode, in);
    else if (is(name, "vote") || is(name, "shfl"))
        is_known = decode_warp_operation(opcode, in);
    else if (is(name, "match") || is(name, "redux"))
        return decode_across_lanes(opcode, in);
    else if (strstr(opcode, ".cc.") || is(name, "addc") || is(name, "subc") || is(name, "madc"))
        is_known = decode_with_carry(opcode, name, in);
    else if (is(name, "fence") || is(name, "membar"))
        is_known = decode_fence(opcode, in);
    else
        return decode_plain(opcode, in) || decode_arithmetic(opcode, in);
    return is_known && !strchr(opcode, '.');
}

void decode_opcode(token opcode, bool is_in_entry, instruction *in) {
    char text[OPCODE_BYTES];
    snprintf(text, sizeof text, "%.*s", (int)opcode.length, opcode.start);
    if (!decode(text, is_in_entry, in))
        refuse("unknown instruction", opcode);
}
