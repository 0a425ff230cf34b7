// Intel's CPU runtime 2026.2 can lose whole warps of a block that runs in rounds, when it sees where each
// thread will resume. We know of no report. The number of that place is read from volatile memory.
#include "shared/gpu.hpp"

void kport::hide_way_back(llvm::LoadInst &way_back) {
    way_back.setVolatile(quirk_is_on("lost_warps"));
}
