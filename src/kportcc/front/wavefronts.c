/* A HIP source may settle the size of a wavefront while it is read, and is read once for all devices. It is
 * right only with that many lanes, so this finds the number. */
#include "frontend.h"
#include "vendors.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define CARD_MACROS "__@(GFX[0-9]*|gfx[0-9]*|AMDGCN_WAVEFRONT_SIZE*)"
#define PLATFORM_MACROS "@(_[_K]@(HIP?(CC)__|HIP_@(PLATFORM|DEVICE)_*|AMD*|CUDA*|NVCC__)|" CARD_MACROS ")"
#define SIZE_QUERIES                                                                                         \
    "@(warpSize|hipDeviceAttributeWarpSize|__AMDGCN_WAVEFRONT_SIZE*|kp_detail_wavefront_size)"
/* In lower case, without underscores. */
#define NAMES_FOR_LANES                                                                                      \
    "@(?(k|c|hip|amd|gpu)@(warp|wave?(front))|!(*max*)@(warp|wave?(front)|wf)@(size|width|sz)|"              \
    "!(*max*)@(threads|lanes)?(per|in)@(warp|wave?(front)))"

typedef struct evidence {
    bool asks_for_card;
    bool asks_for_size;
    bool has_32;        /* a name for that many lanes */
    place for_64;       /* the first that says so */
    words names_for_64; /* wherever they stand */
    place for_amd_64;   /* the first that says so for this vendor alone, or of warpSize itself */
    place wide_shuffle; /* the first that does not depend on a number of lanes */
} evidence;

static bool is_passed_over(const CXSourceRangeList *passed, const token *t) {
    for (unsigned i = 0; i < passed->count; i++)
        if (offset_of(clang_getRangeStart(passed->ranges[i])) <= t->start &&
            t->start < offset_of(clang_getRangeEnd(passed->ranges[i])))
            return true;
    return false;
}

/* The value of a literal, or 0. */
static unsigned long literal_at(const draft *d, const token *t) {
    if (t >= end_of_tokens(d) || !isdigit((unsigned char)d->old[t->start]))
        return 0;
    char *suffix;
    const unsigned long value = strtoul(d->old + t->start, &suffix, 0);
    return suffix + strspn(suffix, "uUlL") == d->old + t->end ? value : 0;
}

/* What the number is the whole value of, as in `#define N (1 << 6)`, `n = 0x40;` and `return 64;`, or "". */
static const char *name_with_value(const draft *d, const token *t, unsigned long number) {
    const bool is_shift = literal_at(d, t) == 1 && token_is(d, t + 1, "<<") && literal_at(d, t + 2) < 8;
    const token *next = is_shift ? t + 3 : t + 1;
    if ((is_shift ? 1UL << literal_at(d, t + 2) : literal_at(d, t)) != number ||
        (next < end_of_tokens(d) && !next->starts_line && !strchr(";,)}>", d->old[next->start])))
        return "";
    t -= token_is(d, t - 1, "(") || token_is(d, t - 1, "{");
    t -= token_is(d, t - 1, "=");
    return t > d->tokens.items && word_length(d->old + t[-1].start) ? text_of_token(d, t - 1) : "";
}

static bool is_name_for_lanes(const char *name) {
    if (!*name)
        return false;
    char *plain = allocate(strlen(name) + 1, 1);
    for (char *end = plain; *name; name++)
        if (*name != '_')
            *end++ = (char)tolower((unsigned char)*name);
    return matches(NAMES_FOR_LANES, plain);
}

/* Then its value is only a default. */
static bool is_parameter(const draft *d, const token *t) {
    while (t > d->tokens.items && !strchr(";{}#<(", d->old[t->start]) &&
           t->is_in_directive == t[1].is_in_directive)
        t--;
    return !t->is_in_directive && (token_is(d, t, "<") || token_is(d, t, "("));
}

static bool is_shift_count(const draft *d, const char *name) {
    FOR_EACH(t, d->tokens)
        if (token_is(d, t, name) && (token_is(d, t - 1, "<<") || token_is(d, t - 1, ">>")))
            return true;
    return false;
}

static bool has_for_others(const draft *d, const CXSourceRangeList *passed, const char *name,
                           unsigned long number) {
    for (const token *t = d->tokens.items; *name && t < end_of_tokens(d); t++)
        if (!strcmp(name_with_value(d, t, number), name) && is_passed_over(passed, t))
            return true;
    return false;
}

/* A name has what suits 64 lanes here, and what suits 32 on another platform: a size, a mask or a shift. */
static bool is_twice_others(const draft *d, const CXSourceRangeList *passed, const token *t) {
    const char *shift = name_with_value(d, t, 6);
    return has_for_others(d, passed, name_with_value(d, t, 64), 32) ||
           has_for_others(d, passed, name_with_value(d, t, 63), 31) ||
           (has_for_others(d, passed, shift, 5) && (is_shift_count(d, shift) || is_name_for_lanes(shift)));
}

/* A shuffle by 32 lanes, or within 64. */
static bool is_wide_shuffle(const draft *d, const token *name) {
    if (!starts_with(d->old + name->start, "__shfl") || !token_is(d, name + 1, "("))
        return false;
    int argument = -ends_with(text_of_token(d, name), "_sync");
    for (const token *t = name + 2, *end = closer_of(d, name + 1); t < end; t = closer_of(d, t) + 1)
        if (token_is(d, t, ",") && ++argument > 0 && literal_at(d, t + 1) == (argument == 1 ? 32 : 64) &&
            (t + 2 == end || token_is(d, t + 2, ",")))
            return true;
    return false;
}

/* Of `if (lanes > 32)` and its kin, the last token of the statement, or of the `else` after it. Else NULL. */
static const token *end_of_choice(const draft *d, const token *t) {
    if (!token_is(d, t, "if") || token_is(d, t - 1, "#"))
        return NULL;
    t += 1 + token_is(d, t + 1, "constexpr");
    const token *end = closer_of(d, t);
    bool compares = false;
    for (; t < end; t++)
        compares |= (literal_at(d, t) == 32 || literal_at(d, t) == 64) &&
                    !strchr("<%&", d->old[t[-1].start]) && !token_is(d, t - 2, "x");
    if (!compares)
        return NULL;
    do
        do
            end = closer_of(d, end + 1);
        while (end + 1 < end_of_tokens(d) && !token_is(d, end, ";") && !token_is(d, end, "}"));
    while (token_is(d, end + 1, "else"));
    return end;
}

static void weigh(evidence *e, const source *s, const draft *d) {
    const CXSourceRangeList *passed = clang_getSkippedRanges(s->parsed, d->file);
    int depth = 0, platforms_depth = 0; /* of the #if in hand, and of the outermost about the platform */
    bool is_in_condition = false;
    const token *chosen_until = d->tokens.items;
    FOR_EACH(t, d->tokens) {
        const char *word = text_of_token(d, t);
        is_in_condition &= !t->starts_line;
        if (t->is_in_directive && token_is(d, t - 1, "#") && t[-1].starts_line) {
            is_in_condition = matches("?(el)if*", word);
            depth += starts_with(word, "if") - !strcmp(word, "endif");
            platforms_depth = depth < platforms_depth ? 0 : platforms_depth;
        }
        if (is_in_condition && !platforms_depth && matches(PLATFORM_MACROS, word))
            platforms_depth = depth;
        e->asks_for_card |= *word == '_' && matches(CARD_MACROS, word);
        if (matches(SIZE_QUERIES, word))
            e->asks_for_size |= !is_passed_over(passed, t);
        if (is_name_for_lanes(name_with_value(d, t, 32)))
            e->has_32 |= !is_passed_over(passed, t);
        if (t > chosen_until && end_of_choice(d, t))
            chosen_until = end_of_choice(d, t);
        const char *name = name_with_value(d, t, 64);
        const bool is_named = is_name_for_lanes(name) && !is_parameter(d, t - 2),
                   is_wide = is_wide_shuffle(d, t);
        if (!(is_named || is_wide || (platforms_depth && is_twice_others(d, passed, t))) ||
            is_passed_over(passed, t))
            continue;
        if (is_named)
            PUSH(e->names_for_64, name);
        place *first = platforms_depth || !strcmp(name, "warpSize") ? &e->for_amd_64
                       : is_wide && t > chosen_until                ? &e->wide_shuffle
                                                                    : &e->for_64;
        if (!first->file)
            *first = place_at(clang_getLocationForOffset(s->parsed, d->file, (unsigned)t->start));
    }
}

/* Other than where it gets its value, in a directive's first name, or as the size of an array. */
static bool computes_with(const draft *d, words names) {
    FOR_EACH(name, names)
        FOR_EACH(t, d->tokens)
            if (token_is(d, t, *name) && !token_is(d, t + 1, "=") && !token_is(d, t - 2, "#") &&
                !(token_is(d, t - 1, "[") && token_is(d, t + 1, "]")))
                return true;
    return false;
}

unsigned assumed_lanes(const options *o, const source *s) {
    /* A library of the user's may ask too. */
    options with_libraries = *o;
    with_libraries.source_flags.count = 0;
    const draft_list drafts = open_drafts(&with_libraries, s);
    evidence e = {0};
    FOR_EACH(d, drafts)
        weigh(&e, s, d);
    FOR_EACH(define, o->defines)
        if (ends_with(*define, "=64") &&
            is_name_for_lanes(text_of("%.*s", (int)strlen(*define) - 3, *define)))
            e.for_amd_64 = (place){"-D", 1, 1};
    bool uses_64 = false;
    FOR_EACH(d, drafts)
        uses_64 |= computes_with(d, e.names_for_64);
    const bool knows_others = e.has_32 || (e.asks_for_size && (e.asks_for_card || !uses_64));
    if (!e.for_amd_64.file && e.wide_shuffle.file && e.has_32)
        error_at(e.wide_shuffle, "this takes a wavefront to have 64 lanes, and another line 32; give "
                                 "-D__AMDGCN_WAVEFRONT_SIZE=32 or =64");
    const place sure = e.for_amd_64.file || e.has_32 ? e.for_amd_64 : e.wide_shuffle,
                where = sure.file || knows_others ? sure : e.for_64;
    if (!where.file && e.for_64.file && e.asks_for_card)
        error_at(e.for_64, "this takes a wavefront to have 64 lanes, and other lines go by the card; give "
                           "-D__AMDGCN_WAVEFRONT_SIZE=32 or =64");
    if (!where.file)
        return e.asks_for_card ? 32 : 0;
    inform_at(where,
              "this takes a wavefront to have 64 lanes, so a device with fewer refuses the kernels that "
              "use warps; if they are right with 32, give -D__AMDGCN_WAVEFRONT_SIZE=32");
    return 64;
}
