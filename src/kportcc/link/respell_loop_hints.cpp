// `#pragma clang loop` expands macros, so <kport/kernel> marks its loops with two pragmas that do not.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/Analysis/LoopInfo.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr StringRef mark = "llvm.loop.unroll_and_jam.disable";

MDNode *option(LLVMContext &context, const char *name, unsigned bits, unsigned value) {
    Constant *number = ConstantInt::get(IntegerType::get(context, bits), value);
    return MDNode::get(context, {MDString::get(context, name), ConstantAsMetadata::get(number)});
}

// The mark alone is KP_DETAIL_OVER_ELEMENTS. On a loop that stays rolled it is KP_DETAIL_NO_VECTORS.
MDNode *respelled(MDNode *loop) {
    LLVMContext &context = loop->getContext();
    if (!findOptionMDForLoopID(loop, "llvm.loop.unroll.disable"))
        return makePostTransformationMetadata(context, loop, mark,
                                              option(context, "llvm.loop.distribute.enable", 1, 0));
    return makePostTransformationMetadata(context, loop, mark,
                                          {option(context, "llvm.loop.vectorize.width", 32, 1),
                                           option(context, "llvm.loop.interleave.count", 32, 1)});
}

} // namespace

void respell_loop_hints(LLVMModuleRef module) {
    DenseMap<MDNode *, MDNode *> known;
    for (BranchInst *back : all<BranchInst>(module)) {
        MDNode *loop = back->getMetadata(LLVMContext::MD_loop);
        if (!findOptionMDForLoopID(loop, mark))
            continue;
        MDNode *&own = known[loop];
        own = own ? own : respelled(loop);
        back->setMetadata(LLVMContext::MD_loop, own);
    }
}
