#include "opt.h"

#include <stdlib.h>
#include <string.h>

/* A fact without a value sets these bits in a field. */
typedef struct fact {
    const char *name;
    size_t offset, size;
    uint64_t bits;
} fact;

typedef LIST(const fact) fact_list;

#define FIELD(type, member) offsetof(type, member), sizeof(((type *)0)->member)

static const fact kernel_facts[] = {
    {"rank", FIELD(kernel, spec.rank), 1},
    {"warp_sizes", FIELD(kernel, spec.warp_sizes), 32},
    {"max_block", FIELD(kernel, spec.max_block), 1},
    {"static_shared_bytes", FIELD(kernel, spec.static_shared_bytes), 1},
    {"thread_axes", FIELD(kernel, thread_axes), 1},
    {"barrier", FIELD(kernel, spec.uses), KP_USES_BARRIER},
    {"warp", FIELD(kernel, spec.uses), KP_FEATURE_WARP},
    {"double", FIELD(kernel, spec.uses), KP_FEATURE_DOUBLE},
    {"atomic64", FIELD(kernel, spec.uses), KP_FEATURE_ATOMIC64},
    {"report", FIELD(kernel, spec.uses), KP_USES_REPORT},
    {"threads", FIELD(kernel, spec.uses), KP_USES_THREADS},
    {"dynamic_shared", FIELD(kernel, spec.uses), KP_USES_DYNAMIC_SHARED},
    {"threads_talk", FIELD(kernel, threads_talk), true},
    {"has_masks", FIELD(kernel, has_masks), true},
    {"may_wait", FIELD(kernel, may_wait), true},
    {"runs_in_step", FIELD(kernel, runs_in_step), true},
};

static const fact variable_facts[] = {
    {"offset", FIELD(variable, spec.offset), 0},
    {"size", FIELD(variable, spec.size), 1},
    {"constant", FIELD(variable, spec.flags), KP_VARIABLE_CONSTANT},
    {"is_read_only", FIELD(variable, is_read_only), true},
    {"holds_pointers", FIELD(variable, holds_pointers), true},
};

static const fact variant_facts[] = {
    {"warp_size", FIELD(variant, warp_size), 32},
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

static void set_facts(void *subject, fact_list known, char *rest) {
    for (char *value; (value = strsep(&rest, ","));) {
        const fact *f = find_fact(known, strsep(&value, "="));
        char *field = (char *)subject + f->offset, *end;
        /* Every host is little-endian. */
        uint64_t number = 0;
        memcpy(&number, field, f->size);
        number = value ? strtoull(value, &end, 0) : number | f->bits;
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
