#include "link.h"
#include "kportcc/base/process.h"
#include "kportcc/front/frontend.h"
#include "long_doubles.h"
#include "quirks/quirks.h"

#include <llvm-c/Linker.h>
#include <string.h>

static LLVMValueRef defined_as(LLVMModuleRef module, const definition *d, const char *handle_name) {
    LLVMValueRef handle = LLVMGetNamedGlobal(module, handle_name);
    if (!handle)
        return find_global(module, d->symbol);
    LLVMValueRef global = without_casts(LLVMGetInitializer(handle));
    LLVMDeleteGlobal(handle);
    return global;
}

/* Gives it a name that linking leaves alone, and keeps any pass from dropping it. */
static void pin(const program *p, const source *s, LLVMValueRef global) {
    if (global && LLVMGetLinkage(global) == LLVMInternalLinkage) {
        /* The linker's own suffixes have no leading zero. */
        set_name(global, text_of("%s.0%td", name_of(global), s - p->options.sources.items));
        LLVMSetLinkage(global, LLVMExternalLinkage);
    } else if (global && LLVMGetLinkage(global) == LLVMLinkOnceODRLinkage) {
        LLVMSetLinkage(global, LLVMWeakODRLinkage);
    }
}

/* Two kernels may be one function, so all are found before any is renamed. */
static void pin_definitions(unit *u) {
    const program *p = u->program;
    const source *first = p->options.sources.items;
    const LLVMModuleRef *modules = u->parts.items;
    FOR_EACH(k, p->kernels)
        PUSH(u->pinned, defined_as(modules[k->definition.source - first], &k->definition, kernel_handle(k)));
    FOR_EACH(v, p->variables)
        PUSH(u->pinned,
             defined_as(modules[v->definition.source - first], &v->definition, variable_handle(v)));
    const LLVMValueRef *next = u->pinned.items;
    FOR_EACH(k, p->kernels)
        pin(p, k->definition.source, *next++);
    FOR_EACH(v, p->variables)
        pin(p, v->definition.source, *next++);
}

static bool is_supplied(LLVMValueRef function) {
    static const char names[] = " div ldiv lldiv memcmp memchr strlen __mulsc3 __muldc3 __divsc3 __divdc3 ";
    static const char math_names[] = " cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp clog "
                                     "cpow cproj csin csinh csqrt ctan ctanh"
                                     " cospi cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx erfinv exp10 j0 j1 jn "
                                     "norm normcdf normcdfinv rcbrt sinpi y0 y1 yn ";
    const char *name = name_of(function), *word = text_of(" %s ", name);
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
           (strstr(names, word) || strstr(math_names, word) ||
            (ends_with(name, "f") && strstr(math_names, text_of(" %.*s ", (int)strlen(name) - 1, name))));
}

/* Few modules need any of it, and the others save a run of clang. */
static void link_supplied(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (is_supplied(f)) {
            link_library(u->module, read_module(compile_supplied(&u->program->options, u->family)));
            return;
        }
}

static void refuse_conflicts_in(unit *u) {
    refuse_conflicts(u->program, u->parts.items);
}

static void set_names_apart_in(unit *u) {
    set_names_apart(u->parts.items, u->program->options.sources.count, u->pinned.items,
                    u->program->kernels.count);
}

static void normalise_cpp_in(unit *u) {
    const options *o = &u->program->options;
    module_list in_cpp = {0};
    FOR_EACH(s, o->sources)
        if (is_cpp(s))
            PUSH(in_cpp, u->parts.items[s - o->sources.items]);
    normalise_cpp(in_cpp.items, in_cpp.count, !is_host(u->family));
}

static void place_cuda_shared_in(unit *u) {
    place_cuda_shared(u->module, !is_host(u->family));
}

static void define_arithmetic_in(unit *u) {
    define_arithmetic(u->module, u->family != FAMILY_X86 && u->family != FAMILY_SPIRV);
}

static void join_modules(unit *u) {
    const LLVMValueRef *pinned = u->pinned.items;
    FOR_EACH(k, u->program->kernels)
        k->symbol = text_of("%s", name_of(*pinned++));
    FOR_EACH(v, u->program->variables)
        v->symbol = text_of("%s", name_of(*pinned++));
    u->module = *u->parts.items;
    for (size_t i = 1; i < u->parts.count; i++)
        if (LLVMLinkModules2(u->module, u->parts.items[i]))
            fail_inside("the sources do not link");
}

static const step steps[] = {
    {ALL, RUN(mend_source), .each_source = IN_ANY},
    {ALL, RUN(refuse_conflicts_in)},
    {ALL, RUN(nest_ranges), .each_source = IN_CPP},
    {ALL, RUN(mark_failures), .each_source = IN_CPP},
    {ALL, RUN(pin_definitions)},
    {ALL, RUN(set_names_apart_in)},
    {ALL, RUN(normalise_cpp_in)},
    {ALL, RUN(forget_type_descriptions), .each_source = IN_CPP},
    {ALL, RUN(route_printf), .each_source = IN_CPP},
    {ALL, RUN(place_cuda_shared_in), .each_source = IN_CUDA | IN_HIP},
    {ALL, RUN(clamp_shifts), .each_source = IN_CUDA},
    {ALL, RUN(keep_inline_functions_apart), .each_source = IN_HIP},
    {ALL, RUN(join_modules)},

    {ALL, RUN(respell_loop_hints)},
    {ALL, RUN(resolve_aliases)},
    {ALL, RUN(link_supplied)},
    {ALL, RUN(adopt_prototypes)},
    {ALL, RUN(settle_unset_variables)},
    {ALL, RUN(fold_long_doubles)},
    {ALL, RUN(define_arithmetic_in)},
    {ALL, RUN(allow_unset_values)},
    {SPIRV, RUN(restore_spirv_convention)},
    {ALL, RUN(order_shared_arrays)},
};

const step_list link_steps = STEPS(steps);

LLVMModuleRef link_sources(program *p, target_family family, words bitcode) {
    unit u = {p, family, .module = NULL};
    FOR_EACH(path, bitcode)
        PUSH(u.parts, read_module(*path));
    run_steps(link_steps, &u);
    return u.module;
}

reach find_reach(program *p) {
    LLVMModuleRef module = link_sources(p, NATIVE_FAMILY, p->analysed);
    values roots = {0};
    FOR_EACH(k, p->kernels)
        PUSH(roots, find_kernel(module, k));
    FOR_EACH(v, p->variables)
        PUSH(roots, find_global(module, v->symbol));
    const values reached = reached_from_all(roots);
    reach found = {0};
    FOR_EACH(global, reached)
        if (LLVMIsAFunction(*global) && !LLVMIsDeclaration(*global))
            PUSH(found, (reached_function){name_of(*global), LLVMGetDebugLocLine(*global)});
    return found;
}

void forget_source(LLVMModuleRef module) {
    static const char *const lists[] = {"llvm.global.annotations", "llvm.used", "llvm.compiler.used",
                                        "llvm.global_ctors", "llvm.global_dtors"};
    for (size_t i = 0; i < COUNT(lists); i++)
        if (LLVMGetNamedGlobal(module, lists[i]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(module, lists[i]));
    LLVMSetModuleIdentifier(module, "kport", strlen("kport"));
    LLVMSetSourceFileName(module, "kport", strlen("kport"));
    LLVMSetModuleInlineAsm2(module, "", 0);
}
