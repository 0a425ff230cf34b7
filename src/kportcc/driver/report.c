/* Prints `--report`: for each kernel, first what its author can change, then what went well and what it
 * needs. */
#include "driver.h"
#include "kportcc/base/remarks.h"

#include <inttypes.h>
#include <string.h>

static int compare_places(const remark *a, const remark *b) {
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* "4 lanes on x86-64, 8 on x86-64-v3", or "". A loop has several copies, and the best counts. */
static const char *lanes_of(const program *p, remark_list all, const remark *loop) {
    const char *text = "";
    FOR_EACH(t, p->options.targets) {
        unsigned lanes = 0;
        FOR_EACH(r, all)
            if (r->kind == REMARK_LOOP && !compare_places(r, loop) && !strcmp(r->target, t->name) &&
                r->lanes > lanes)
                lanes = r->lanes;
        if (lanes)
            text = text_of("%s%s%u%s on %s", text, *text ? ", " : "", lanes, *text ? "" : " lanes", t->name);
    }
    return text;
}

/* That of its copy with the most lanes. */
static const char *bill_of(remark_list all, const remark *loop) {
    const remark *best = loop;
    FOR_EACH(r, all)
        if (r->kind == REMARK_LOOP && !compare_places(r, loop) &&
            (r->lanes > best->lanes || (r->lanes == best->lanes && !*best->text)))
            best = r;
    return *best->text ? text_of("; it pays for: %s", best->text) : "";
}

static const remark *loop_after(remark_list all, const remark *last) {
    const remark *next = NULL;
    FOR_EACH(r, all)
        if (r->kind == REMARK_LOOP && (!last || compare_places(r, last) > 0) &&
            (!next || compare_places(r, next) < 0))
            next = r;
    return next;
}

static void print_loops(const program *p, remark_list all, bool vectorised) {
    for (const remark *loop = loop_after(all, NULL); loop; loop = loop_after(all, loop)) {
        const char *lanes = lanes_of(p, all, loop);
        if (vectorised && *lanes)
            printf("    %s:%u: vectorised: %s%s\n", loop->file, loop->line, lanes, bill_of(all, loop));
        else if (!vectorised && !*lanes)
            printf("    %s:%u: not vectorised: %s\n", loop->file, loop->line, loop->text);
    }
}

static void print_notes(remark_list all, remark_kind kind) {
    words said = {0};
    FOR_EACH(r, all)
        if (r->kind == kind && !has_word(said, r->text)) {
            printf("    %s\n", r->text);
            PUSH(said, r->text);
        }
}

static void print_needs(const kernel *k, remark_list all) {
    uint64_t stack = 0;
    unsigned registers[FAMILIES] = {0};
    FOR_EACH(r, all) {
        stack = r->stack_bytes > stack ? r->stack_bytes : stack;
        if (r->registers > registers[r->family])
            registers[r->family] = r->registers;
    }
    printf("    needs %" PRIu64 " bytes of shared memory, and at most %" PRIu64 " of stack",
           k->spec.static_shared_bytes, stack);
    for (target_family family = 0; family < FAMILIES; family++)
        if (registers[family])
            printf(", %u registers on %s", registers[family], family_name(family));
    putchar('\n');
}

void print_report(const program *p) {
    FOR_EACH(k, p->kernels) {
        remark_list all = read_remarks(k);
        printf("%s:%u: kernel %s\n", k->place.file, k->place.line, k->spec.name);
        if (k->may_wait)
            printf("    %s:%u: this loop may wait for another thread, so the threads take turns\n",
                   basename(k->wait.file), k->wait.line);
        print_notes(all, REMARK_ADVICE);
        print_loops(p, all, false);
        print_loops(p, all, true);
        print_notes(all, REMARK_NOTE);
        print_needs(k, all);
    }
}
