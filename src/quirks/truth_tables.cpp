// LLVM 22.1, AMDGPU on gfx950: v_bitop3 gets a wrong truth table where its expression uses a part twice (llvm
// 198556, whose cure was not complete).
// The instruction is not used, as on gfx942.
#include "shared/list.hpp"

using namespace llvm;

namespace kport {

bool forbid_truth_tables(Function &f) {
    const StringRef features = f.getFnAttribute("target-features").getValueAsString();
    f.addFnAttr("target-features", features.str() + (features.empty() ? "" : ",") + "-bitop3-insts");
    return true;
}

} // namespace kport
