/* Finds the branches that decide whether, or how often, a thread comes to an aligned barrier. The ISA has all
 * threads of the block evaluate those alike. */
#include "ptx.h"

typedef struct flow {
    instruction *code;
    u32 first, end;
    bool *escapes; /* a way leads from there out of the function, and not through the avoided instruction */
} flow;

static bool ends_function(const instruction *in) {
    return in->run == run_exit || in->run == run_return || in->run == run_trap;
}

enum { IS_CAUGHT = 1, ESCAPES = 2 };

/* Which of the two the ways on from an instruction do. */
static unsigned ways_on(const flow *f, u32 at) {
    const instruction *in = &f->code[at];
    unsigned ways = in->has_guard ? (unsigned)IS_CAUGHT << f->escapes[at + 1] : 0;
    if (in->run != run_indexed_branch)
        return ways | (unsigned)IS_CAUGHT
                          << (ends_function(in) ||
                              f->escapes[in->run == run_branch ? in->operands[0].offset : at + 1]);
    for (u64 i = 0; i < in->operands[1].offset; i++)
        ways |= (unsigned)IS_CAUGHT << f->escapes[in->targets[i]];
    return ways;
}

static void find_escapes(const flow *f, u32 avoided) {
    memset(f->escapes + f->first, 0, f->end - f->first);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (u32 at = f->end; at-- > f->first;)
            if (at != avoided && !f->escapes[at] && ways_on(f, at) & ESCAPES)
                has_grown = f->escapes[at] = true;
    }
}

void mark_conditions(pool *scratch, instruction *code, u32 first, u32 end) {
    const flow f = {code, first, end, take(scratch, end)};
    u32 *pending = take(scratch, (end - first) * sizeof *pending), count = 0;
    for (u32 at = first; at < end; at++)
        if (code[at].is_aligned) {
            code[at].is_condition = code[at].has_guard;
            pending[count++] = at;
        }
    while (count) {
        find_escapes(&f, pending[--count]);
        for (u32 at = first; at < end; at++)
            if (!code[at].is_condition && ways_on(&f, at) == (ESCAPES | IS_CAUGHT)) {
                code[at].is_condition = true;
                pending[count++] = at;
            }
    }
}
