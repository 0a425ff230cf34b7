/* Links the modules of the sources into one.
 * Expects: the definitions pinned.
 * Leaves: the unit's module, and the symbol of each kernel and device variable in it. */
#include "kportcc/base/process.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

#include <llvm-c/Linker.h>

void join_modules(unit *u) {
    EXPECT(are_definitions_pinned(u));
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
