#include "steps.h"
#include "kportcc/base/process.h"

#include <llvm-c/Analysis.h>
#include <string.h>

void (*watch_steps)(const step *next, unit *u);

static module_list modules_of(const unit *u) {
    return u->module ? (module_list){(LLVMModuleRef *)&u->module, 1} : u->parts;
}

void print_unit(const unit *u, FILE *out) {
    const module_list modules = modules_of(u);
    FOR_EACH(module, modules)
        fputs(LLVMPrintModuleToString(*module), out);
}

static void verify(const unit *u) {
    const module_list modules = modules_of(u);
    char *message;
    FOR_EACH(module, modules)
        if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &message))
            fail_inside(text_of("%s leaves broken IR: %s", running_pass, message));
}

static void run_once(const step *s, unit *u) {
    if (s->on_unit) {
        s->on_unit(u);
    } else if (s->on_module) {
        s->on_module(u->module);
    } else if (s->on_function) {
        FOR_FUNCTIONS(f, u->module)
            if (!LLVMIsDeclaration(f))
                s->on_function(f);
    } else {
        run_passes(u, s->llvm_passes);
    }
}

static void run_on_each_source(const step *s, const unit *u) {
    const options *o = &u->program->options;
    for (size_t i = 0; i < u->parts.count; i++) {
        const language in = i < o->sources.count ? o->sources.items[i].language : LANGUAGE_C;
        unit own = *u;
        own.module = u->parts.items[i];
        if (s->each_source & 1U << in)
            run_once(s, &own);
    }
}

void run_step(const step *s, unit *u) {
    const char *outer = running_pass;
    running_pass = s->name;
    if (s->each_source)
        run_on_each_source(s, u);
    else
        run_once(s, u);
    if (u->program->options.verifies)
        verify(u);
    running_pass = outer;
}

unsigned kind_of_image(target_family family, bool is_checked) {
    static const unsigned kinds[FAMILIES] = {PLAIN, PLAIN, PTX, AMD, SPIRV};
    return is_checked ? CHECKED : kinds[family];
}

void run_steps(step_list steps, unit *u) {
    FOR_EACH(s, steps) {
        if (!(s->images & kind_of_image(u->family, u->program->is_checked)))
            continue;
        if (!strcmp(s->name, u->program->options.print_before))
            print_unit(u, stderr);
        if (watch_steps)
            watch_steps(s, u);
        run_step(s, u);
    }
}
