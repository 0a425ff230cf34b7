/* A HIP source may settle the size of a wavefront while it is read, and is read once for all devices. It is
 * right only with that many lanes, so this finds the number. */
#include "frontend.h"
#include "vendors.h"

#include <ctype.h>
#include <string.h>

#define CARD_MACROS "__@(GFX[0-9]*|gfx[0-9]*|AMDGCN_WAVEFRONT_SIZE*)"
#define PLATFORM_MACROS "@(_[_K]@(HIP?(CC)__|HIP_@(PLATFORM|DEVICE)_*|AMD*|CUDA*|NVCC__)|" CARD_MACROS ")"
/* In lower case, without underscores. */
#define NAMES_FOR_LANES                                                                                      \
    "@(?(k|c|hip|amd|gpu)@(warp|wave?(front))|!(*max*)@(warp|wave?(front)|wf)@(size|width|sz)|"              \
    "!(*max*)@(threads|lanes)?(per|in)@(warp|wave?(front)))"

typedef struct evidence {
    bool asks_for_card;
    bool knows_others; /* it asks for the size, or has a name for 32 lanes */
    place for_64;      /* the first that says so */
    place for_amd_64;  /* the first that says so for this vendor alone, or of warpSize itself */
} evidence;

static bool is_passed_over(const CXSourceRangeList *passed, const token *t) {
    for (unsigned i = 0; i < passed->count; i++)
        if (offset_of(clang_getRangeStart(passed->ranges[i])) <= t->start &&
            t->start < offset_of(clang_getRangeEnd(passed->ranges[i])))
            return true;
    return false;
}

/* What the number is the whole value of, as in `#define N (64)`, `n = 64;` and `return 64;`, or "". */
static const char *name_with_value(const draft *d, const token *t, const char *number) {
    if (!starts_with(d->old + t->start, number) || !matches("+([0-9])*([uUlL])", text_of_token(d, t)) ||
        isdigit((unsigned char)d->old[t->start + strlen(number)]) ||
        (t + 1 < end_of_tokens(d) && !t[1].starts_line && !strchr(";,)}>", d->old[t[1].start])))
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

static bool is_32_for_others(const draft *d, const CXSourceRangeList *passed, const char *name) {
    FOR_EACH(t, d->tokens)
        if (!strcmp(name_with_value(d, t, "32"), name) && is_passed_over(passed, t))
            return true;
    return false;
}

/* A shuffle by 32 lanes, or within 64. */
static bool is_wide_shuffle(const draft *d, const token *name) {
    if (!starts_with(d->old + name->start, "__shfl") || !token_is(d, name + 1, "("))
        return false;
    int argument = -ends_with(text_of_token(d, name), "_sync");
    for (const token *t = name + 2, *end = closer_of(d, name + 1); t < end; t = closer_of(d, t) + 1)
        if (token_is(d, t, ",") && ++argument > 0 && token_is(d, t + 1, argument == 1 ? "32" : "64") &&
            (t + 2 == end || token_is(d, t + 2, ",")))
            return true;
    return false;
}

static void weigh(evidence *e, const source *s, const draft *d) {
    const CXSourceRangeList *passed = clang_getSkippedRanges(s->parsed, d->file);
    int depth = 0, platforms_depth = 0; /* of the #if in hand, and of the outermost about the platform */
    bool is_in_condition = false;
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
        const bool asks_for_size =
            matches("@(warpSize|hipDeviceAttributeWarpSize|__AMDGCN_WAVEFRONT_SIZE*)", word);
        if (asks_for_size || is_name_for_lanes(name_with_value(d, t, "32")))
            e->knows_others |= !is_passed_over(passed, t);
        const char *name = name_with_value(d, t, "64");
        const bool says_64 =
            (is_name_for_lanes(name) && !is_parameter(d, t - 2)) ||
            (platforms_depth && (is_wide_shuffle(d, t) || (*name && is_32_for_others(d, passed, name))));
        place *first = platforms_depth || !strcmp(name, "warpSize") ? &e->for_amd_64 : &e->for_64;
        if (says_64 && !first->file && !is_passed_over(passed, t))
            *first = place_at(clang_getLocationForOffset(s->parsed, d->file, (unsigned)t->start));
    }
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
    const place where = e.for_amd_64.file || e.knows_others ? e.for_amd_64 : e.for_64;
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
