/* Runs kport's own vectoriser, which is in lanes/. */
#include "cpu.h"
#include "lanes/lanes.h"

/* Until vectorise() an atomic is one call, which touches only what it points to. */
void hold_atomics(unit *u) {
    enum { READS_AND_WRITES_ARGUMENTS = 3 };
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_ATOMIC) && u->program->options.level > 0) {
            clear_flag(f, WHOLE_FUNCTION, "alwaysinline");
            set_flag(f, "noinline");
            set_number(f, "memory", READS_AND_WRITES_ARGUMENTS);
        }
}

static bool are_wanted(const options *o) {
    return o->level > 1 && o->vectors != VECTORS_NEVER;
}

void prepare_for_vectors(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_SIMPLE_ENTRY) && are_wanted(&u->program->options))
            prepare_element_loops(f);
}

static vector_unit vectors_of(const unit *u) {
    const int level = x86_level(u->target);
    return (vector_unit){.bits = level == 4   ? 512
                                 : level == 3 ? 256
                                              : 128,
                         .has_masked_moves = level >= 3,
                         .has_mask_registers = level == 4,
                         .is_wanted = are_wanted(&u->program->options),
                         .ignores_cost = u->program->options.vectors == VECTORS_ALWAYS};
}

void vectorise(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (!LLVMIsDeclaration(f) && u->program->options.level > 0)
            vectorise_lanes(f, vectors_of(u));
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_ATOMIC)) {
            clear_flag(f, WHOLE_FUNCTION, "memory");
            clear_flag(f, WHOLE_FUNCTION, "noinline");
            set_flag(f, "alwaysinline");
        }
    run_passes(u, "always-inline");
}

void finish_masks(unit *u) {
    if (vectors_of(u).has_mask_registers || u->program->options.level == 0)
        return;
    FOR_FUNCTIONS(f, u->module)
        if (!LLVMIsDeclaration(f))
            widen_masks(f, vectors_of(u));
    run_passes(u, "function(adce)");
}
