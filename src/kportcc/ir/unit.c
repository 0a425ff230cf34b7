#include "unit.h"

void run_passes(const unit *u, const char *passes) {
    run_llvm_passes(u->module, NULL, passes, u->machine);
}

values kernels_that(const unit *u, bool (*wanted)(const kernel *k)) {
    values found = {0};
    FOR_EACH(k, u->program->kernels)
        if (!wanted || wanted(k))
            PUSH(found, find_kernel(u->module, k));
    return found;
}

values entries_that(const unit *u, bool (*wanted)(const kernel *k)) {
    values found = {0};
    FOR_EACH(k, u->program->kernels)
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++)
            if (!wanted || wanted(k))
                PUSH(found, find_entry(u->module, k, kind));
    return found;
}

bool may_optimise(const unit *u) {
    return !u->program->is_checked && (!is_host(u->family) || u->program->options.level > 0);
}
