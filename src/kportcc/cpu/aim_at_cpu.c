/* Tells LLVM which processor an image is for, and how to lay out its frames.
 * Expects: any IR.
 * Leaves: the unit with a machine, and each function with that machine's attributes. */
#include "cpu.h"
#include "kportcc/emit/codegen.h"
#include "quirks/quirks.h"

void aim_at_cpu(unit *u) {
    const target *t = u->target;
    int level = x86_level(t);
    retarget(u, t->family == FAMILY_X86 ? t->name : "generic",
             level == 4 ? "+prefer-no-gather,+prefer-no-scatter" : "", u->program->options.level);
    set_frames_up_early();
    FOR_FUNCTIONS(f, u->module) {
        /* A large frame must not jump over a stack's guard. */
        set_attribute(f, "probe-stack", "inline-asm");
        set_attribute(f, "min-legal-vector-width", NULL);
        /* Else vectors are spilled to a stack that is aligned by chance, which can cost a third of the time.
         */
        if (level >= 3 && !LLVMIsDeclaration(f))
            set_number(f, "alignstack", 64);
        /* A row of threads is too short to be worth a call. */
        if (has_role(f, ROLE_SPLIT_BLOCK)) {
            set_attribute(f, "no-builtin-memcpy", "");
            set_attribute(f, "no-builtin-memmove", "");
            set_attribute(f, "no-builtin-memset", "");
        }
        if (level == 4)
            set_attribute(f, "prefer-vector-width", "512");
        if (t->family == FAMILY_X86)
            set_attribute(f, "tune-cpu", level == 1 ? "generic" : t->name);
    }
}
