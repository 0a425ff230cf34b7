/* Keeps each atomic one call until the vectoriser has run. A call touches only what it points to, and the
 * lanes can make it in turn; its loop of compare-and-swap would tell the vectoriser neither.
 * Expects: atomics whose first parameter is the address.
 * Leaves: hold_atomics leaves them out of line, and release_atomics inlined. */
#include "cpu.h"
#include "kportcc/base/expect.h"

enum { READS_AND_WRITES_ARGUMENTS = 3 };

void hold_atomics(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_ATOMIC) && u->program->options.level > 0) {
            EXPECT(LLVMCountParams(f) &&
                   LLVMGetTypeKind(LLVMTypeOf(LLVMGetParam(f, 0))) == LLVMPointerTypeKind);
            clear_flag(f, WHOLE_FUNCTION, "alwaysinline");
            set_flag(f, "noinline");
            set_number(f, "memory", READS_AND_WRITES_ARGUMENTS);
        }
}

/* The functions that the splitter has left are inlined along with them. */
void release_atomics(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_ATOMIC)) {
            clear_flag(f, WHOLE_FUNCTION, "memory");
            clear_flag(f, WHOLE_FUNCTION, "noinline");
            set_flag(f, "alwaysinline");
        }
    run_passes(u, "always-inline");
}
