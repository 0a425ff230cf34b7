#include "body.hpp"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kport {

BlockList copy_loop(Loop &loop, const char *suffix, function_ref<MDNode *(const Loop &)> options) {
    ValueToValueMapTy twins;
    BlockList copied, exits;
    duplicate_privates(loop, twins);
    for (BasicBlock *block : loop.blocks())
        twins[block] = copied.emplace_back(CloneBasicBlock(block, twins, suffix, block->getParent()));
    remapInstructionsInBlocks(copied, twins);
    for (const Loop *part : loop.getLoopsInPreorder())
        cast<BasicBlock>(twins[part->getLoopLatch()])
            ->getTerminator()
            ->setMetadata(LLVMContext::MD_loop, options(*part));
    loop.getUniqueExitBlocks(exits);
    for (BasicBlock *exit : exits)
        for (PHINode &phi : exit->phis())
            for (unsigned n = 0, count = phi.getNumIncomingValues(); n < count; n++) {
                phi.addIncoming(phi.getIncomingValue(n), cast<BasicBlock>(twins[phi.getIncomingBlock(n)]));
                if (Use &added = phi.getOperandUse(phi.getNumOperands() - 1); twins.count(added))
                    added = twins[added];
            }
    return copied;
}

} // namespace kport
