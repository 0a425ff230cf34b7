// Gives the loops of <kport/kernel> the options that their pragmas stand for. `#pragma clang loop` expands
// macros, so the headers mark their loops with two pragmas that do not.
// Expects: any IR.
// Leaves: no loop with that mark.
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/loop_options.hpp"
#include "passes.h"

using namespace llvm;
using namespace kport;

namespace {

constexpr LoopOption mark{"llvm.loop.unroll_and_jam.disable"};

// The mark alone is KP_DETAIL_OVER_ELEMENTS. On a loop that stays rolled it is KP_DETAIL_NO_VECTORS.
MDNode *respelled(MDNode *loop) {
    if (!has_option(loop, stays_rolled))
        return loop_with(loop->getContext(), goes_over_elements, loop, {mark.name});
    return loop_with(loop->getContext(),
                     {{"llvm.loop.vectorize.width", 1}, {"llvm.loop.interleave.count", 1}}, loop,
                     {mark.name});
}

} // namespace

void respell_loop_hints(LLVMModuleRef module) {
    DenseMap<MDNode *, MDNode *> known;
    for (BranchInst *back : all<BranchInst>(module)) {
        MDNode *loop = back->getMetadata(LLVMContext::MD_loop);
        if (!has_option(loop, mark))
            continue;
        MDNode *&own = known[loop];
        own = own ? own : respelled(loop);
        back->setMetadata(LLVMContext::MD_loop, own);
    }
}
