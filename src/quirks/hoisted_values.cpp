// LLVM 22.1, StructurizeCFG, which AMDGPU runs: it hoists a value that costs nothing out of an `else`, and
// then also hands it to the phi on paths that did not pass there (llvm 183792). It leaves alone a value whose
// operand is made in the same block, so each such value gets a freeze.
#include "shared/list.hpp"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kport {

bool keep_values_in_branches(Function &f) {
    bool has_changed = false;
    for (BasicBlock &block : f) {
        BasicBlock *join = block.getSingleSuccessor();
        if (!join)
            continue;
        const auto is_made_here = [&](const Value *v) {
            return isa<Instruction>(v) && cast<Instruction>(v)->getParent() == &block;
        };
        for (PHINode &phi : join->phis()) {
            Value *value = phi.getIncomingValueForBlock(&block);
            if (!is_made_here(value) || isa<PHINode, BinaryOperator, CmpInst, LoadInst>(value))
                continue;
            phi.setIncomingValueForBlock(&block,
                                         new FreezeInst(value, "", block.getTerminator()->getIterator()));
            has_changed = true;
        }
    }
    return has_changed;
}

} // namespace kport
