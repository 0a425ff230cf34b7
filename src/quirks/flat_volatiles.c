/* LLVM 22.1, AMDGPU: infer-address-spaces leaves the address of a volatile access flat, even in a shared
 * array. That is right, but slow. The pass runs once more, while no access is volatile. We know of no report.
 */
#include "known.h"
#include "shared/gpu.h"

void place_volatile_accesses(unit *u) {
    if (!quirk_is_on("flat_volatiles"))
        return;
    values accesses = {0};
    FOR_FUNCTIONS(f, u->module)
        FOR_INSTRUCTIONS(i, f)
            if ((LLVMIsALoadInst(i) || LLVMIsAStoreInst(i)) && LLVMGetVolatile(i))
                PUSH(accesses, i);
    if (!accesses.count)
        return;
    FOR_EACH(i, accesses)
        LLVMSetVolatile(*i, false);
    run_passes(u, "function(infer-address-spaces)");
    FOR_EACH(i, accesses)
        LLVMSetVolatile(*i, true);
}
