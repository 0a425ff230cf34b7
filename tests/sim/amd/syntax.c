/* Reads the disassembler's text: a mnemonic, operands between commas, and modifiers between spaces. */
#include "amd.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static bool skip(const char **at, const char *start) {
    bool is_there = !strncmp(*at, start, strlen(start));
    *at += is_there ? strlen(start) : 0;
    return is_there;
}

static bool read_named(const char *at, operand *o) {
    static const struct {
        const char *name;
        operand operand;
    } named[] = {
        {"vcc_lo", {SCALAR_OPERAND, .index = VCC, .count = 1}},
        {"vcc_hi", {SCALAR_OPERAND, .index = VCC + 1, .count = 1}},
        {"vcc", {SCALAR_OPERAND, .index = VCC, .count = 2}},
        {"exec_lo", {SCALAR_OPERAND, .index = EXEC, .count = 1}},
        {"exec_hi", {SCALAR_OPERAND, .index = EXEC + 1, .count = 1}},
        {"exec", {SCALAR_OPERAND, .index = EXEC, .count = 2}},
        {"flat_scratch_lo", {SCALAR_OPERAND, .index = FLAT_SCRATCH, .count = 1}},
        {"flat_scratch_hi", {SCALAR_OPERAND, .index = FLAT_SCRATCH + 1, .count = 1}},
        {"hwreg(HW_REG_FLAT_SCR_LO)", {SCALAR_OPERAND, .index = FLAT_SCRATCH, .count = 1}},
        {"hwreg(HW_REG_FLAT_SCR_HI)", {SCALAR_OPERAND, .index = FLAT_SCRATCH + 1, .count = 1}},
        {"m0", {SCALAR_OPERAND, .index = M0, .count = 1}},
        {"src_scc", {SCALAR_OPERAND, .index = SCC, .count = 1}},
        {"src_shared_base", {CONSTANT_OPERAND, .value = SHARED_WINDOW}},
        {"src_private_base", {CONSTANT_OPERAND, .value = PRIVATE_WINDOW}},
        {"null", {.kind = CONSTANT_OPERAND}},
        {"off", {.kind = NO_OPERAND}},
    };
    for (size_t i = 0; i < LENGTH(named); i++) {
        const char *end = at;
        if (skip(&end, named[i].name) && strchr(" ,|)", *end)) {
            *o = named[i].operand;
            return true;
        }
    }
    return false;
}

/* v7, v7.h, s[4:7], a0 or ttmp9. */
static bool read_register(const char *at, operand *o) {
    unsigned first = skip(&at, "ttmp") ? TTMP : *at == 'a' ? FIRST_ACCUMULATOR : 0;
    bool is_scalar = first == TTMP || skip(&at, "s");
    if (!is_scalar && !skip(&at, "v") && !skip(&at, "a"))
        return false;
    bool is_range = skip(&at, "[");
    if (!isdigit((unsigned char)*at))
        return false;
    char *end;
    unsigned long low = strtoul(at, &end, 10), high = is_range ? strtoul(end + 1, &end, 10) : low;
    *o = (operand){is_scalar ? SCALAR_OPERAND : VECTOR_OPERAND, .index = (u16)(first + low),
                   .count = (u16)(high - low + 1)};
    o->shift = end[0] == '.' && end[1] == 'h' ? 16 : 0;
    o->bits = *end == '.' ? 16 : 0;
    return true;
}

/* Only a constant that follows the instruction is written in hexadecimal. */
static bool read_constant(const char *at, operand *o) {
    if (!isdigit((unsigned char)at[*at == '-']))
        return false;
    char *end;
    *o = (operand){CONSTANT_OPERAND, .is_literal = at[1] == 'x', .value = strtoull(at, &end, 0)};
    o->is_real = *end == '.';
    if (o->is_real)
        o->value = from_f64(strtod(at, NULL));
    return true;
}

static bool read_operand_text(const char *at, operand *o) {
    bool is_negated = skip(&at, "neg(") || (!isdigit((unsigned char)at[1]) && skip(&at, "-"));
    bool is_absolute = skip(&at, "|"), extends_sign = skip(&at, "sext(");
    skip(&at, "lit(");
    if (!read_named(at, o) && !read_register(at, o) && !read_constant(at, o))
        return false;
    o->is_negated = is_negated;
    o->is_absolute = is_absolute;
    o->extends_sign = extends_sign;
    return true;
}

void read_spelling(const char *text, size_t length, spelling *out) {
    const char *at = text + strcspn(text, " "), *end = text + length;
    *out = (spelling){.count = 0};
    snprintf(out->mnemonic, sizeof out->mnemonic, "%.*s", (int)(at - text), text);
    while (at < end && (out->count == 0 || *at == ',') && out->count < MOST_OPERANDS) {
        at += strspn(at, ", ");
        if (!read_operand_text(at, &out->operands[out->count]))
            break;
        out->count++;
        at += strcspn(at, ", ");
    }
    snprintf(out->modifiers, sizeof out->modifiers, " %.*s ", (int)(end - at), at);
}

const char *take_modifier(spelling *s, const char *name, char value[32]) {
    char *at = s->modifiers;
    while ((at = strstr(at + 1, name)) && at[-1] != ' ') {
    }
    if (!at)
        return NULL;
    size_t length = strcspn(at, " "), skipped = LEAST(strlen(name), length);
    snprintf(value, 32, "%.*s", (int)(length - skipped), at + skipped);
    memset(at, ' ', length);
    return value;
}

bool take_flag(spelling *s, const char *name) {
    char value[32];
    return take_modifier(s, name, value);
}

s64 take_number(spelling *s, const char *name, s64 otherwise) {
    char value[32];
    return take_modifier(s, name, value) ? strtoll(value, NULL, 0) : otherwise;
}

bool replace_part(spelling *s, const char *part, const char *replacement) {
    char *at = strstr(s->mnemonic, part), rest[sizeof s->mnemonic];
    if (!at)
        return false;
    snprintf(rest, sizeof rest, "%s", at + strlen(part));
    snprintf(at, sizeof s->mnemonic - (size_t)(at - s->mnemonic), "%s%s", replacement, rest);
    return true;
}
