/* Reads a module's variables, and notes where each function is. */
#include "ptx.h"

#include <stdlib.h>

typedef struct reader {
    ptx_module *module;
    cursor at;
    symbol *variables;
} reader;

/* Goes past the next `;`, or the next braces, whichever comes first. True for braces. */
static bool skip_definition(cursor *at) {
    for (int depth = 0;;) {
        token t = next_token(at);
        if (!t.length)
            fault(BAD_IMAGE, "the text is cut short");
        depth += (*t.start == '{') - (*t.start == '}');
        if (!depth && (*t.start == ';' || *t.start == '}'))
            return *t.start == '}';
    }
}

static void read_function(reader *r, bool is_entry) {
    symbol f = {.kind = FUNCTION_SYMBOL, .text = r->at, .is_entry = is_entry};
    if (accept(&r->at, "("))
        r->at += strcspn(r->at, ")") + 1;
    f.name = next_token(&r->at);
    if (skip_definition(&r->at))
        declare(r->module->memory, &r->module->names, f);
}

static void read_variable(reader *r, symbol_kind kind) {
    symbol v = read_declaration(&r->at, kind);
    if (accept(&r->at, "="))
        v.text = r->at;
    if (skip_definition(&r->at))
        expect(&r->at, ";");
    if (kind == CONSTANT_VARIABLE || kind == GLOBAL_VARIABLE) {
        region *all = &r->module->variables[kind == GLOBAL_VARIABLE];
        v.address = round_up(all->bytes, v.alignment);
        all->bytes = v.address + symbol_bytes(&v);
        v.next = r->variables;
    }
    symbol *added = declare(r->module->memory, &r->module->names, v);
    if (kind == CONSTANT_VARIABLE || kind == GLOBAL_VARIABLE)
        r->variables = added;
}

/* A number, an address, or `0xFF00(address)` for one byte of an address. */
static u64 read_value(const ptx_module *m, cursor *at) {
    u64 value = 0;
    if (is_number(peek_token(*at))) {
        value = read_number(at);
        if (value && accept(at, "(")) {
            value = (read_value(m, at) & value) >> __builtin_ctzll(value);
            expect(at, ")");
        }
    } else if (accept(at, "generic")) {
        expect(at, "(");
        value = read_value(m, at);
        expect(at, ")");
    } else {
        token name = next_token(at);
        const symbol *v = look_up(&m->names, name);
        if (!v || (v->kind != CONSTANT_VARIABLE && v->kind != GLOBAL_VARIABLE))
            refuse("unknown variable", name);
        value = v->address;
    }
    return accept(at, "+") || is(peek_token(*at), "-") ? value + read_number(at) : value;
}

static void initialise(const ptx_module *m, const symbol *v) {
    cursor at = v->text;
    accept(&at, "{");
    for (u64 i = 0; i < v->count && (i == 0 || accept(&at, ",")); i++) {
        u64 value = read_value(m, &at);
        memcpy((char *)v->address + i * v->element_bytes, &value, v->element_bytes);
    }
}

static void place_variables(ptx_module *m, symbol *variables) {
    enum { ALIGNMENT = 4096, MOST_CONSTANT_BYTES = 64 << 10 };
    if (m->variables[0].bytes > MOST_CONSTANT_BYTES)
        fault(BAD_IMAGE, "over 64 KiB of constants");
    for (region *r = m->variables; r < m->variables + LENGTH(m->variables); r++)
        r->start = round_up((uintptr_t)take(m->memory, r->bytes + ALIGNMENT), ALIGNMENT);
    for (symbol *v = variables; v; v = v->next)
        v->address += m->variables[v->kind == GLOBAL_VARIABLE].start;
    for (const symbol *v = variables; v; v = v->next)
        if (v->text)
            initialise(m, v);
}

static void check_target(token target, const char *processor) {
    if (strtol(target.start + strlen("sm_"), NULL, 10) > strtol(processor + strlen("sm_"), NULL, 10))
        fault(NO_CODE, "PTX for %.*s is not for this device", (int)target.length, target.start);
}

void *load_ptx(pool *memory, const void *text, const char *processor) {
    ptx_module *m = take(memory, sizeof *m);
    m->memory = memory;
    m->variables[1].kind = DEVICE_REGION;
    reader r = {m, text, NULL};
    bool is_extern = false;
    for (token t; (t = next_token(&r.at)).length; is_extern = is(t, ".extern")) {
        if (is(t, ".target"))
            check_target(peek_token(r.at), processor);
        if (is(t, ".version") || is(t, ".target") || is(t, ".address_size") || is(t, ".file"))
            r.at += strcspn(r.at, "\n");
        else if (is(t, ".entry") || is(t, ".func"))
            read_function(&r, is(t, ".entry"));
        else if (is(t, ".shared"))
            read_variable(&r, is_extern ? DYNAMIC_SHARED : SHARED_VARIABLE);
        else if (is(t, ".global") || is(t, ".const"))
            read_variable(&r, is(t, ".const") ? CONSTANT_VARIABLE : GLOBAL_VARIABLE);
        else if (is(t, ".section"))
            skip_definition(&r.at);
        else if (!is(t, ".visible") && !is(t, ".weak") && !is(t, ".extern") && !is(t, ";"))
            refuse("unknown directive", t);
    }
    place_variables(m, r.variables);
    return m;
}

region find_ptx_variable(void *module, const char *name) {
    const symbol *v = look_up(&((ptx_module *)module)->names, (token){name, strlen(name)});
    return v && v->kind == CONSTANT_VARIABLE ? (region){v->address, symbol_bytes(v), CONSTANT_REGION}
                                             : (region){0};
}
