/* Takes the types' tags from kport's own loads and stores. They reach a float as its bits, and one scratch
 * array as several types, also under -fstrict-aliasing.
 * Expects: each kernel as a function, since kport's are inlined with them.
 * Leaves: tags only in the source's functions. */
#include "kportcc/ir/unit.h"
#include "lower.h"

#include <string.h>

void untype_own_accesses(unit *u) {
    static const char *const tags[] = {"tbaa", "tbaa.struct"};
    FOR_EACH(k, u->program->kernels)
        EXPECT(find_kernel(u->module, k));
    FOR_FUNCTIONS(f, u->module)
        for (size_t n = 0; n < COUNT(tags) && has_role(f, ROLE_KPORT) && !is_kernel(u->program, f); n++) {
            const unsigned kind = LLVMGetMDKindIDInContext(ir_context(), tags[n], (unsigned)strlen(tags[n]));
            FOR_INSTRUCTIONS(i, f)
                LLVMSetMetadata(i, kind, NULL);
        }
}
