/* What is left to do under --only. */
#include "driver.h"
#include "kportcc/front/frontend.h"
#include "kportcc/ir/origins.h"

#include <string.h>

/* "gfx11-generic" serves "gfx1103". */
static bool is_generic_for(const char *name, const char *device) {
    const size_t length = strcspn(name, "-");
    return ends_with(name, "-generic") && strlen(device) == length + 2 && !strncmp(name, device, length);
}

static target_list targets_for(target_list all, const char *device) {
    target_list exact = {0}, others = {0};
    FOR_EACH(t, all) {
        const bool runs_on_later = (t->family == FAMILY_X86 && starts_with(device, "x86-64")) ||
                                   (t->family == FAMILY_PTX && starts_with(device, "sm_"));
        if (!strcmp(t->name, device))
            PUSH(exact, *t);
        else if (runs_on_later && strverscmp(t->name, device) < 0)
            others = (target_list){t, 1};
        else if (is_generic_for(t->name, device))
            PUSH(others, *t);
    }
    return exact.count ? exact : others;
}

/* Well below the limits of every GPU. */
enum { SAFE_SHARED_BYTES = 40 << 10, SAFE_STACK_BYTES = 64 << 10 };

static bool is_near_a_limit(const program *p, LLVMModuleRef module) {
    FOR_EACH(k, p->kernels) {
        const values reached = reached_from(find_kernel(module, k));
        uint64_t stack = 0;
        FOR_EACH(function, reached)
            FOR_INSTRUCTIONS(i, *function)
                stack += LLVMIsAAllocaInst(i) ? variable_bytes(LLVMGetModuleDataLayout(module), i) : 0;
        if (stack > SAFE_STACK_BYTES || k->spec.static_shared_bytes > SAFE_SHARED_BYTES)
            return true;
    }
    return false;
}

static bool fails_on_warnings(words flags) {
    FOR_EACH(flag, flags)
        if (starts_with(*flag, "-Werror"))
            return true;
    return false;
}

choice choose_work(const program *p, LLVMModuleRef analysed) {
    const options *o = &p->options;
    /* Some of what is said comes only from building an image. */
    if (!o->only || o->reports || *o->print_before || fails_on_warnings(o->warning_flags) ||
        fails_on_warnings(o->own_error_flags) || is_near_a_limit(p, analysed))
        return (choice){o->targets, o->targets};
    const target_list built = targets_for(o->targets, o->only);
    FOR_EACH(s, o->sources)
        if (!reads_alike_everywhere(o, s))
            return (choice){built, o->targets};
    return (choice){built, built.count ? built : (target_list){o->targets.items, 1}};
}
