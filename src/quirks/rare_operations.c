/* LLVM 22.1, SPIR-V: the full optimiser makes operations that no source has, and that the back end cannot
 * write or gets wrong. We know of no report. The runtime's compiler optimises anyway, so only a few simple
 * passes run. */
#include "known.h"
#include "quirks.h"
#include "shared/gpu.h"

void tidy_for_spirv(unit *u) {
    if (!quirk_is_on("rare_operations"))
        optimise(u->module, u->machine, u->program->options.gpu_level, NULL);
    run_passes(
        u, "globaldce,cgscc(inline),function(scalarizer<load-store>,sroa,early-cse<memssa>,sccp,instsimplify,"
           "lower-constant-intrinsics,lower-expect,simplifycfg,dse,sroa,adce),globaldce");
}
