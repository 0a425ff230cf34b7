/* Says whether the runtime's compiler may fuse a product with a sum. SPIR-V has no processors.
 * Expects: any IR.
 * Leaves: the unit with its machine, and no function with a processor. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"

void aim_at_spirv(unit *u) {
    static const char fuses[] = "opencl.enable.FP_CONTRACT";
    retarget(u, "", "", 0);
    if (u->program->options.fuses)
        LLVMGetOrInsertNamedMetadata(u->module, fuses, sizeof fuses - 1);
}
