/* LLVM 22.1, codegenprepare: it starts afresh after each change to a function's blocks, unless there are
 * 10,000 of them, so its time grows with their square. We know of no report. The limit is lowered. */
#include "known.h"
#include "shared/gpu.h"

void hurry_preparation(void) {
    if (quirk_is_on("restarts"))
        set_llvm_option("-cgpp-huge-func=800");
}
