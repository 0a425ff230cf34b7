// LLVM 22.1, SPIR-V: the back end keeps the alignment of a thread's variable in a signed byte, so 128 is
// negative and 256 is 0, which a runtime refuses. We know of no report. A variable that wants over 16 bytes
// finds its own place within a longer one.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr uint64_t natural_alignment = 16;

void erase_lifetimes(AllocaInst *local) {
    for (User *user : make_early_inc_range(local->users()))
        if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
            marker->eraseFromParent();
}

} // namespace

void align_variables(LLVMModuleRef module) {
    if (!quirk_is_on("large_alignments"))
        return;
    for (AllocaInst *local : all<AllocaInst>(module)) {
        uint64_t alignment = local->getAlign().value();
        if (alignment <= natural_alignment)
            continue;
        IRBuilder<> b(local);
        uint64_t size = bytes_of(*local);
        erase_lifetimes(local);
        AllocaInst *room =
            b.CreateAlloca(words_for(size + alignment, Align(natural_alignment), b.getContext()));
        room->setAlignment(Align(natural_alignment));
        Value *gap = b.CreateAnd(b.CreateNeg(b.CreatePtrToInt(room, b.getInt64Ty())), alignment - 1);
        local->replaceAllUsesWith(b.CreateInBoundsPtrAdd(room, gap));
        local->eraseFromParent();
    }
}
