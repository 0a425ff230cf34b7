/* Turns a kernel, and the functions that it calls, into one array of instructions. A function comes before
 * its callers, so that lanes inside a call have the lower place, and those that skipped it wait for them. */
#include "ptx.h"

typedef struct compiler {
    ptx_module *module;
    kernel *kernel;
    ptx_code *code;
    pool scratch;
    scope placed; /* functions and shared variables, as this kernel has them */
    u32 count, capacity;
    u64 dynamic_alignment;
} compiler;

typedef struct function {
    compiler *compiler;
    symbol *head;
    cursor at;
    scope names;
    u64 frame_end;
} function;

static instruction *add_instruction(compiler *c, instruction in) {
    if (c->count == c->capacity) {
        c->capacity = 2 * c->capacity + 64;
        instruction *larger = take(&c->scratch, c->capacity * sizeof in);
        c->code->instructions =
            c->count ? memcpy(larger, c->code->instructions, c->count * sizeof in) : larger;
    }
    return memcpy(&c->code->instructions[c->count++], &in, sizeof in);
}

static symbol *add_symbol(function *f, scope *names, symbol s) {
    compiler *c = f->compiler;
    kernel *k = c->kernel;
    if (s.kind == REGISTER_SYMBOL) {
        s.address = c->code->registers;
        c->code->registers += (u32)s.count;
    } else if (s.kind == KERNEL_PARAM) {
        s.address = round_up(k->layout.bytes, s.alignment);
        k->layout.bytes = (u32)(s.address + symbol_bytes(&s));
        if (k->layout.count == MOST_PARAMS || k->layout.bytes > MOST_PARAM_BYTES || !s.count)
            refuse("no room or no size for the parameter", s.name);
        k->layout.params[k->layout.count].offset = (u32)s.address;
        k->layout.params[k->layout.count++].size = (u32)symbol_bytes(&s);
    } else if (s.kind == PRIVATE_VARIABLE) {
        s.address = round_up(f->frame_end, s.alignment);
        f->frame_end = s.address + symbol_bytes(&s);
        k->stack_bytes = (u32)MOST(k->stack_bytes, f->frame_end);
    } else if (s.kind == SHARED_VARIABLE) {
        s.address = round_up(k->shared_bytes, s.alignment);
        k->shared_bytes = (u32)(s.address + symbol_bytes(&s));
    }
    return declare(&c->scratch, names, s);
}

static const symbol *find_symbol(function *f, token name) {
    compiler *c = f->compiler;
    const symbol *s = look_up(&f->names, name);
    s = s ? s : look_up(&c->placed, name);
    if (s || !(s = look_up(&c->module->names, name)))
        return s;
    return s->kind == SHARED_VARIABLE ? add_symbol(f, &c->placed, *s) : s;
}

/* `%r7` is one of those that `%r<9>` declared. */
static bool find_numbered_register(const function *f, token name, operand *out) {
    u64 number = 0;
    for (u64 weight = 1; name.length > 1 && strchr("0123456789", name.start[name.length - 1]); weight *= 10)
        number += weight * (u64)(name.start[--name.length] - '0');
    const symbol *s = look_up(&f->names, name);
    if (!s || s->kind != REGISTER_SYMBOL || number >= s->count)
        return false;
    *out = (operand){REGISTER_OPERAND, (u32)(s->address + number), .bytes = (u8)s->element_bytes};
    return true;
}

static operand special_register(token name) {
    static const char *const vectors[] = {"%tid.", "%ntid.", "%ctaid.", "%nctaid."};
    for (unsigned i = 0; i < LENGTH(vectors); i++)
        if (name.length == strlen(vectors[i]) + 1 && !strncmp(name.start, vectors[i], name.length - 1) &&
            strchr("xyz", name.start[name.length - 1]))
            return (operand){THREAD_INDEX + i, .index = (u32)(name.start[name.length - 1] - 'x')};
    if (is(name, "%lanemask_lt"))
        return (operand){.kind = LANES_BELOW};
    if (!is(name, "%laneid"))
        refuse("unknown register", name);
    return (operand){.kind = LANE_NUMBER};
}

static operand named_operand(function *f, token name) {
    operand o = {.kind = DISCARDED};
    if (is(name, "_") || find_numbered_register(f, name, &o))
        return o;
    if (is(name, "WARP_SZ"))
        return (operand){.offset = LANES};
    const symbol *s = find_symbol(f, name);
    if (!s && *name.start == '%')
        return special_register(name);
    if (!s || s->kind == LABEL_SYMBOL)
        return (operand){LABEL_OPERAND, .offset = (uintptr_t)name.start};
    if (s->kind == REGISTER_SYMBOL)
        return (operand){REGISTER_OPERAND, (u32)s->address, .bytes = (u8)s->element_bytes};
    if (s->kind == DYNAMIC_SHARED)
        f->compiler->dynamic_alignment = MOST(f->compiler->dynamic_alignment, s->alignment);
    o.kind = s->kind == KERNEL_PARAM     ? PARAMS_ADDRESS
             : s->kind == DYNAMIC_SHARED ? DYNAMIC_SHARED_ADDRESS
                                         : CONSTANT_OPERAND;
    o.offset = s->address;
    o.is_private = s->kind == PRIVATE_VARIABLE;
    return o;
}

static operand read_one_operand(function *f) {
    bool is_address = accept(&f->at, "["), is_negated = accept(&f->at, "!");
    operand o = is_number(peek_token(f->at)) ? (operand){.offset = read_number(&f->at)}
                                             : named_operand(f, next_token(&f->at));
    o.is_negated = is_negated;
    if (accept(&f->at, "+"))
        o.offset += read_number(&f->at);
    if (is_address)
        expect(&f->at, "]");
    return o;
}

static void read_operands(function *f, instruction *in) {
    for (bool is_in_first = false; !accept(&f->at, ";");) {
        is_in_first |= accept(&f->at, "{") && !in->count;
        if (in->count == MOST_OPERANDS)
            refuse("too many operands at", peek_token(f->at));
        in->operands[in->count++] = read_one_operand(f);
        in->first_list = (u8)(in->first_list + is_in_first);
        is_in_first &= !accept(&f->at, "}");
        if (!accept(&f->at, ",") && !accept(&f->at, "|") && !is(peek_token(f->at), ";"))
            refuse("unknown operand", peek_token(f->at));
    }
}

static void add_copy(function *f, instruction call, const symbol *to, const symbol *from) {
    if (!to || !from || to->kind != PRIVATE_VARIABLE || from->kind != PRIVATE_VARIABLE ||
        symbol_bytes(to) != symbol_bytes(from))
        fault(BAD_IMAGE, "the arguments do not fit the function in '%.60s'", call.text);
    call.run = run_private_copy;
    call.is_implied = true;
    call.operands[0].offset = to->address;
    call.operands[1].offset = from->address;
    call.operands[2].offset = symbol_bytes(to);
    add_instruction(f->compiler, call);
}

/* call (result), name, (arguments); */
static void read_call(function *f, instruction call) {
    const symbol *result = NULL;
    if (accept(&f->at, "(")) {
        result = find_symbol(f, next_token(&f->at));
        expect(&f->at, ")");
        expect(&f->at, ",");
    }
    token name = next_token(&f->at);
    const symbol *callee = look_up(&f->compiler->placed, name);
    if (!callee || callee->kind != FUNCTION_SYMBOL)
        refuse("unknown function", name);
    if (accept(&f->at, ",")) {
        expect(&f->at, "(");
        for (const symbol *param = callee->params; !accept(&f->at, ")"); param = param->next) {
            add_copy(f, call, param, find_symbol(f, next_token(&f->at)));
            accept(&f->at, ",");
        }
    }
    expect(&f->at, ";");
    instruction *jump = add_instruction(f->compiler, call);
    jump->run = run_call;
    jump->steers = true;
    jump->operands[0] = (operand){REGISTER_OPERAND, .index = (u32)callee->count};
    jump->operands[1].offset = callee->address;
    if (result)
        add_copy(f, call, result, callee->result);
}

static void add_return(function *f, instruction in) {
    in.run = f->head->is_entry ? run_exit : run_return;
    in.steers = true;
    in.operands[0] = (operand){REGISTER_OPERAND, .index = (u32)f->head->count};
    add_instruction(f->compiler, in);
}

static void read_instruction(function *f, token opcode) {
    instruction in = {.text = opcode.start, .has_guard = is(opcode, "@")};
    if (in.has_guard) {
        in.guard = read_one_operand(f);
        opcode = next_token(&f->at);
    }
    if (is(opcode, "call") || is(opcode, "call.uni")) {
        read_call(f, in);
        return;
    }
    read_operands(f, &in);
    if (is(opcode, "ret") || is(opcode, "ret.uni")) {
        add_return(f, in);
        return;
    }
    decode_opcode(opcode, f->head->is_entry, &in);
    /* NVIDIA's own compiler counts on more than the ISA promises: that its threads may end before one. */
    in.is_aligned &= !f->compiler->module->is_from_nvcc;
    add_instruction(f->compiler, in);
}

static void read_directive(function *f, token t) {
    if (is(t, ".loc") || is(t, ".pragma")) {
        f->at += strcspn(f->at, "\n");
        return;
    }
    if (!is(t, ".reg") && !is(t, ".local") && !is(t, ".param") && !is(t, ".shared"))
        refuse("unknown directive", t);
    symbol s = read_declaration(&f->at, is(t, ".reg")      ? REGISTER_SYMBOL
                                        : is(t, ".shared") ? SHARED_VARIABLE
                                                           : PRIVATE_VARIABLE);
    for (add_symbol(f, &f->names, s); accept(&f->at, ","); add_symbol(f, &f->names, s))
        s.name = next_token(&f->at);
    expect(&f->at, ";");
}

static void read_label(function *f, token name) {
    symbol *label =
        add_symbol(f, &f->names, (symbol){.name = name, .kind = LABEL_SYMBOL, .address = f->compiler->count});
    if (!accept(&f->at, ".branchtargets"))
        return;
    label->text = f->at;
    do
        next_token(&f->at), label->count++;
    while (accept(&f->at, ","));
    expect(&f->at, ";");
}

/* From after a `{`. */
static void read_block(function *f) {
    u64 frame_end = f->frame_end;
    for (token t; !is(t = next_token(&f->at), "}");) {
        if (is(t, "{"))
            read_block(f);
        else if (*t.start == '.')
            read_directive(f, t);
        else if (accept(&f->at, ":"))
            read_label(f, t);
        else
            read_instruction(f, t);
    }
    f->frame_end = frame_end;
}

static const symbol *read_known_label(const function *f, cursor *at) {
    token name = next_token(at);
    const symbol *label = look_up(&f->names, name);
    if (!label || label->kind != LABEL_SYMBOL)
        refuse("unknown name", name);
    return label;
}

static void resolve_label(const function *f, instruction *in, operand *o) {
    const symbol *label = read_known_label(f, &(cursor){(cursor)o->offset});
    *o = (operand){.offset = label->text ? label->count : label->address};
    u32 *targets = label->text ? take(f->compiler->module->memory, label->count * sizeof *targets) : NULL;
    cursor at = label->text;
    for (u64 i = 0; targets && i < label->count; i++, next_token(&at))
        targets[i] = (u32)read_known_label(f, &at)->address;
    in->targets = targets;
}

static symbol *read_params(function *f) {
    symbol *first = NULL, **end = &first;
    for (bool has_list = accept(&f->at, "("); has_list && !accept(&f->at, ")"); end = &(*end)->next) {
        expect(&f->at, ".param");
        *end = add_symbol(f, &f->names,
                          read_declaration(&f->at, f->head->is_entry ? KERNEL_PARAM : PRIVATE_VARIABLE));
        accept(&f->at, ",");
    }
    return first;
}

static void read_head(function *f) {
    f->head->result = read_params(f);
    next_token(&f->at);
    f->head->params = read_params(f);
    for (token t; !is(t = next_token(&f->at), "{");) {
        u64 product = 1;
        for (; is_number(peek_token(f->at)); accept(&f->at, ","))
            product *= read_number(&f->at);
        if (is(t, ".maxntid") || is(t, ".reqntid"))
            f->compiler->kernel->most_threads = (u32)product;
        else if (!is(t, ".minnctapersm") && !is(t, ".maxnreg") && !is(t, ".noreturn"))
            refuse("unknown directive", t);
    }
}

static void compile_function(compiler *c, const symbol *source);

static void compile_callees(compiler *c, cursor at) {
    for (int depth = 0;;) {
        token t = next_token(&at);
        depth += (*t.start == '{') - (*t.start == '}');
        if (!depth && *t.start == '}')
            return;
        if (!is(t, "call") && !is(t, "call.uni"))
            continue;
        if (accept(&at, "("))
            at += strcspn(at, ",") + 1;
        const symbol *callee = look_up(&c->module->names, peek_token(at));
        if (callee && callee->kind == FUNCTION_SYMBOL)
            compile_function(c, callee);
    }
}

/* In `placed`, a function's address is its first instruction, and its count the register that it returns by.
 */
static void compile_function(compiler *c, const symbol *source) {
    symbol *head = look_up(&c->placed, source->name);
    if (head && head->text)
        refuse("recursion in", source->name);
    if (head)
        return;
    head = declare(&c->scratch, &c->placed, *source);
    compile_callees(c, source->text);
    head->text = NULL;
    head->address = c->code->start = c->count;
    head->count = c->code->registers++;
    function *f = take(&c->scratch, sizeof *f);
    *f = (function){c, head, source->text, .frame_end = c->kernel->stack_bytes};
    read_head(f);
    read_block(f);
    add_return(f, (instruction){.text = "}"});
    for (instruction *in = c->code->instructions + head->address; in < c->code->instructions + c->count; in++)
        for (operand *o = in->operands; o < in->operands + in->count; o++)
            if (o->kind == LABEL_OPERAND)
                resolve_label(f, in, o);
    mark_conditions(&c->scratch, c->code->instructions, (u32)head->address, c->count);
}

static void compile_kernel(void *argument) {
    compiler *c = argument;
    kernel *k = c->kernel;
    compile_function(c, look_up(&c->module->names, peek_token(k->name)));
    size_t bytes = c->count * sizeof(instruction);
    c->code->instructions = memcpy(take(c->module->memory, bytes), c->code->instructions, bytes);
    k->shared_bytes = (u32)round_up(k->shared_bytes, c->dynamic_alignment);
    k->param_bytes = k->layout.bytes;
    k->warp_bytes = ptx_warp_bytes(c->code->registers);
    memcpy(k->own_memory, c->module->variables, sizeof k->own_memory);
}

bool compile_ptx(void *module, const char *name, kernel *out) {
    /* Only ptxas knows how many registers a kernel takes. */
    enum { NOMINAL_REGISTERS = 32 };
    ptx_module *m = module;
    const symbol *entry = look_up(&m->names, (token){name, strlen(name)});
    if (!entry || !entry->is_entry)
        return false;
    compiler c = {m, out, take(m->memory, sizeof *c.code), .dynamic_alignment = 1};
    out->name = take_text(m->memory, name, strlen(name));
    out->lanes = LANES;
    out->registers = NOMINAL_REGISTERS;
    out->code = c.code;
    char message[FAULT_BYTES];
    int kind = attempt(compile_kernel, &c, message);
    empty_pool(&c.scratch);
    if (kind)
        fault((fault_kind)kind, "%s, in %s", message, name);
    return true;
}
