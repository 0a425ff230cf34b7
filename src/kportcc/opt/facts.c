#include "opt.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A flag sets these bits in a field. A number has none. */
typedef struct fact {
    const char *name;
    size_t offset, size;
    uint64_t bits;
} fact;

typedef LIST(const fact) fact_list;

#define FIELD(type, member) offsetof(type, member), sizeof(((type *)0)->member)

static const fact kernel_facts[] = {
    {"rank", FIELD(kernel, spec.rank), 0},
    {"warp_sizes", FIELD(kernel, spec.warp_sizes), 0},
    {"max_block", FIELD(kernel, spec.max_block), 0},
    {"static_shared_bytes", FIELD(kernel, spec.static_shared_bytes), 0},
    {"thread_axes", FIELD(kernel, thread_axes), 0},
    {"schedule", FIELD(kernel, spec.schedule.kind), 0},
    {"chunk", FIELD(kernel, spec.schedule.chunk), 0},
    {"wait_line", FIELD(kernel, wait.line), 0},
    {"apart_line", FIELD(kernel, apart.line), 0},
    {"barrier", FIELD(kernel, spec.uses), KP_USES_BARRIER},
    {"warp", FIELD(kernel, spec.uses), KP_FEATURE_WARP},
    {"double", FIELD(kernel, spec.uses), KP_FEATURE_DOUBLE},
    {"atomic64", FIELD(kernel, spec.uses), KP_FEATURE_ATOMIC64},
    {"report", FIELD(kernel, spec.uses), KP_USES_REPORT},
    {"threads", FIELD(kernel, spec.uses), KP_USES_THREADS},
    {"dynamic_shared", FIELD(kernel, spec.uses), KP_USES_DYNAMIC_SHARED},
    {"indirect", FIELD(kernel, spec.uses), KP_USES_INDIRECT},
    {"threads_talk", FIELD(kernel, threads_talk), true},
    {"has_masks", FIELD(kernel, has_masks), true},
    {"may_wait", FIELD(kernel, may_wait), true},
    {"runs_in_step", FIELD(kernel, runs_in_step), true},
    {"is_apart_in_rows", FIELD(kernel, is_apart_in_rows), true},
};

static const fact variable_facts[] = {
    {"offset", FIELD(variable, spec.offset), 0},
    {"size", FIELD(variable, spec.size), 0},
    {"initial_size", FIELD(variable, spec.initial_size), 0},
    {"constant", FIELD(variable, spec.flags), KP_VARIABLE_CONSTANT},
    {"is_read_only", FIELD(variable, is_read_only), true},
    {"holds_pointers", FIELD(variable, holds_pointers), true},
};

static const fact variant_facts[] = {
    {"warp_size", FIELD(variant, warp_size), 0},
    {"warp", FIELD(variant, features), KP_FEATURE_WARP},
    {"double", FIELD(variant, features), KP_FEATURE_DOUBLE},
    {"atomic64", FIELD(variant, features), KP_FEATURE_ATOMIC64},
    {"is_direct", FIELD(variant, is_direct), true},
};

static const fact *find_fact(fact_list known, const char *name) {
    const char *names = "";
    FOR_EACH(f, known) {
        if (!strcmp(f->name, name))
            return f;
        names = text_of("%s %s", names, f->name);
    }
    die("'%s' is not a fact; they are:%s", name, names);
}

static uint64_t field_of(const void *subject, const fact *f) {
    /* Every host is little-endian. */
    uint64_t number = 0;
    memcpy(&number, (const char *)subject + f->offset, f->size);
    return number;
}

static void set_facts(void *subject, fact_list known, char *rest) {
    for (char *value; (value = strsep(&rest, ","));) {
        const fact *f = find_fact(known, strsep(&value, "="));
        char *field = (char *)subject + f->offset, *end;
        const uint64_t number = value ? strtoull(value, &end, 0) : field_of(subject, f) | f->bits;
        if (value && (*end || end == value))
            die("%s is '%s', which is no number", f->name, value);
        memcpy(field, &number, f->size);
    }
}

void describe_kernel(program *p, const char *text) {
    char *rest = text_of("%s", text);
    const char *name = strsep(&rest, ",");
    const source *first = p->options.sources.items;
    kernel k = {.spec = {.name = name, .rank = 1},
                .place = {first->path, 1, 1},
                .definition = {first, name, name},
                .symbol = name,
                .thread_axes = 1};
    set_facts(&k, (fact_list){kernel_facts, COUNT(kernel_facts)}, rest);
    PUSH(p->kernels, k);
}

void describe_variable(program *p, const char *text) {
    char *rest = text_of("%s", text);
    const char *name = strsep(&rest, ",");
    const source *first = p->options.sources.items;
    variable v = {
        .spec.name = name, .place = {first->path, 1, 1}, .definition = {first, name, name}, .symbol = name};
    set_facts(&v, (fact_list){variable_facts, COUNT(variable_facts)}, rest);
    PUSH(p->variables, v);
}

void describe_variant(variant *v, const char *text) {
    set_facts(v, (fact_list){variant_facts, COUNT(variant_facts)}, text_of("%s", text));
}

static void print_subject(const char *kind, const char *name, const void *subject, fact_list known) {
    printf("%s %s", kind, name);
    FOR_EACH(f, known)
        if (field_of(subject, f) & f->bits)
            printf(",%s", f->name);
        else if (field_of(subject, f) && !f->bits)
            printf(",%s=%" PRIu64, f->name, field_of(subject, f));
    putchar('\n');
}

void print_facts(const program *p) {
    FOR_EACH(k, p->kernels)
        print_subject("kernel", k->spec.name, k, (fact_list){kernel_facts, COUNT(kernel_facts)});
    FOR_EACH(v, p->variables)
        print_subject("variable", v->spec.name, v, (fact_list){variable_facts, COUNT(variable_facts)});
}
