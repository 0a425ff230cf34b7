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
