#include "link.h"
#include "kportcc/base/process.h"
#include "kportcc/front/frontend.h"
#include "quirks/quirks.h"
#include "long_doubles.h"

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

/* Two kernels may be one function, so all are found before any is renamed. The variables follow the kernels.
 */
static const LLVMValueRef *pin_definitions(const program *p, const LLVMModuleRef *modules) {
    const source *first = p->options.sources.items;
    LLVMValueRef *found = (LLVMValueRef *)allocate(p->kernels.count + p->variables.count, sizeof *found),
                 *next = found;
    FOR_EACH(k, p->kernels)
        *next++ = defined_as(modules[k->definition.source - first], &k->definition, kernel_handle(k));
    FOR_EACH(v, p->variables)
        *next++ = defined_as(modules[v->definition.source - first], &v->definition, variable_handle(v));
    next = found;
    FOR_EACH(k, p->kernels)
        pin(p, k->definition.source, *next++);
    FOR_EACH(v, p->variables)
        pin(p, v->definition.source, *next++);
    return found;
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
static void link_supplied(const options *o, LLVMModuleRef module, target_family family) {
    FOR_FUNCTIONS(f, module)
        if (is_supplied(f)) {
            link_library(module, read_module(compile_supplied(o, family)));
            return;
        }
}

LLVMModuleRef link_sources(program *p, target_family family, words bitcode) {
    LLVMModuleRef *modules = (LLVMModuleRef *)allocate(bitcode.count, sizeof *modules);
    LIST(LLVMModuleRef) in_cpp = {0};
    for (size_t i = 0; i < bitcode.count; i++) {
        modules[i] = read_module(bitcode.items[i]);
        mend_source(modules[i]);
    }
    FOR_EACH(s, p->options.sources)
        if (is_cpp(s))
            PUSH(in_cpp, modules[s - p->options.sources.items]);
    refuse_conflicts(p, modules);
    FOR_EACH(module, in_cpp) {
        nest_ranges(*module);
        mark_failures(*module);
    }
    const LLVMValueRef *pinned = pin_definitions(p, modules);
    set_names_apart(modules, p->options.sources.count, pinned, p->kernels.count);
    normalise_cpp(in_cpp.items, in_cpp.count, !is_host(family));
    FOR_EACH(module, in_cpp) {
        forget_type_descriptions(*module);
        route_printf(*module);
    }
    FOR_EACH(s, p->options.sources) {
        if (is_cuda(s))
            place_cuda_shared(modules[s - p->options.sources.items], !is_host(family));
        if (s->language == LANGUAGE_CUDA)
            clamp_shifts(modules[s - p->options.sources.items]);
        if (s->language == LANGUAGE_HIP)
            keep_inline_functions_apart(modules[s - p->options.sources.items]);
    }
    FOR_EACH(k, p->kernels)
        k->symbol = text_of("%s", name_of(*pinned++));
    FOR_EACH(v, p->variables)
        v->symbol = text_of("%s", name_of(*pinned++));
    for (size_t i = 1; i < bitcode.count; i++)
        if (LLVMLinkModules2(*modules, modules[i]))
            fail_inside("the sources do not link");
    respell_loop_hints(*modules);
    resolve_aliases(*modules);
    link_supplied(&p->options, *modules, family);
    adopt_prototypes(*modules);
    settle_unset_variables(*modules);
    fold_long_doubles(*modules);
    define_arithmetic(*modules, family != FAMILY_X86 && family != FAMILY_SPIRV);
    allow_unset_values(*modules);
    if (family == FAMILY_SPIRV)
        restore_spirv_convention(*modules);
    order_shared_arrays(*modules);
    return *modules;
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
