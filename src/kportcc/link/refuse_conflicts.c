/* Gives an error, at both lines, for what two sources disagree on. The linker would tell neither, or take
 * it silently.
 * Expects: any IR.
 * Leaves: no name defined twice, and none used as another kind of thing or with another size than it has. */
#include "kportcc/front/frontend.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

#include <inttypes.h>

typedef struct symbol {
    const source *source;
    LLVMValueRef global;
} symbol;

static place place_of(symbol s) {
    const place found = place_of_symbol(s.source, name_of(s.global));
    return found.line || !LLVMIsAFunction(s.global) ? found : place_in_ir(s.global, found);
}

static bool is_strong(LLVMValueRef global) {
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

static bool has_other_size(LLVMValueRef declared, LLVMValueRef defined) {
    return LLVMTypeIsSized(LLVMGlobalGetValueType(declared)) && size_of_global(declared) &&
           size_of_global(declared) != size_of_global(defined);
}

static void compare(symbol own, symbol defined) {
    const char *name = source_name(own.global);
    const bool is_used = LLVMIsDeclaration(own.global) && LLVMGetFirstUse(own.global);
    if (is_strong(own.global) && defined.source < own.source)
        error_at(place_of(own),
                 "'%s' is defined in both %s and %s; keep one definition, and declare it extern elsewhere, "
                 "or make it static",
                 name, defined.source->path, own.source->path);
    else if (is_used && !LLVMIsAFunction(own.global) != !LLVMIsAFunction(defined.global))
        error_at(place_of(own), "'%s' is a function in one source, and a variable in another", name);
    else if (is_used && !LLVMIsAFunction(own.global) && has_other_size(own.global, defined.global))
        error_at(place_of(own), "'%s' has %" PRIu64 " bytes here, and %" PRIu64 " where it is defined", name,
                 size_of_global(own.global), size_of_global(defined.global));
    else
        return;
    note_at(place_of(defined), "%s defines it here", defined.source->path);
}

static void compare_with_others(const program *p, const LLVMModuleRef *modules, symbol own) {
    FOR_EACH(s, p->options.sources) {
        LLVMValueRef other = find_global(modules[s - p->options.sources.items], name_of(own.global));
        if (s != own.source && other && is_strong(other))
            compare(own, (symbol){s, other});
    }
}

void refuse_conflicts(unit *u) {
    const program *p = u->program;
    const LLVMModuleRef *modules = u->parts.items;
    FOR_EACH(s, p->options.sources) {
        LLVMModuleRef module = modules[s - p->options.sources.items];
        FOR_FUNCTIONS(f, module)
            compare_with_others(p, modules, (symbol){s, f});
        FOR_GLOBALS(g, module)
            compare_with_others(p, modules, (symbol){s, g});
    }
    stop_on_errors();
}
