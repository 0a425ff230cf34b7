// Intel's CPU runtime 2026.2: outside its vectors, `(float)(int)x` is -0 for an `x` between -1 and 0. We know
// of no report. The integer gets a term that is always zero, which the runtime cannot know.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace kport {

bool hide_round_trips(Function &f) {
    constexpr unsigned most_steps = 6;
    SmallVector<Instruction *> casts;
    for (Instruction &i : instructions(f))
        if (isa<FPToSIInst>(i) && i.getType()->isIntegerTy() &&
            leads_to(&i, IsaPred<SIToFPInst>, IsaPred<SelectInst, PHINode, CastInst, FreezeInst>, most_steps))
            casts.push_back(&i);
    for (Instruction *cast : casts)
        hide_from_runtime(*cast);
    return !casts.empty();
}

} // namespace kport
