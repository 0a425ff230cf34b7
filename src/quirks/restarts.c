/* LLVM 22.1, codegenprepare: after a change it goes over all of a function's blocks again, unless there are
 * 10,000 of them, so its time grows with their square or more. We know of no report. That limit is lowered.
 */
#include "known.h"
#include "shared/gpu.h"

void hurry_preparation(void) {
    if (quirk_is_on("restarts"))
        set_llvm_option("-cgpp-huge-func=800");
}
