// LLVM 22.1, NVPTX and AMDGPU: three passes reckon with a signed index of under 32 bits as if it could not
// wrap, so `p[(int8_t)(k + 1)]` is read at 128. They are SeparateConstOffsetFromGEP (llvm 221381), SLSR (llvm
// 204278) and LoadStoreVectorizer (llvm 223500). Such an index gets a freeze, which they cannot see through.
// One of 32 bits wraps only 2^31 elements away.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kport {

bool freeze_narrow_indices(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        if (!isa<SExtInst>(i) || i.getOperand(0)->getType()->getScalarSizeInBits() >= 32 ||
            isa<FreezeInst>(i.getOperand(0)) || !is_index(&i))
            continue;
        i.setOperand(0, new FreezeInst(i.getOperand(0), "", i.getIterator()));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
