// A loop that strides over the grid mostly runs once. An OpenCL runtime on a CPU sees that neighbouring
// threads touch neighbouring elements only outside that loop, and gathers inside it.
// Expects: any IR. It finds the loops once helpers are inlined and unused calls are gone.
// Leaves: the first iteration of each short such loop of a simple entry before that loop.
#include "gpu.hpp"
#include "kportcc/ir/loop_options.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopPeel.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;
using namespace kport;

namespace {

// A longer body hides its loads' cost, and a copy would slow the runtime's compiler.
constexpr size_t most_instructions = 300;
constexpr int most_axes = 3;
constexpr LoopOption is_peeled{"llvm.loop.peeled.count"};

// Only the entries whose threads never meet ask for this.
bool reads_global_id(const Function &entry) {
    return any_of(instructions(entry), [](const Instruction &instruction) {
        const auto *call = dyn_cast<CallInst>(&instruction);
        return call && call->getCalledOperand()->getName() == "_Z13get_global_idj" && !call->use_empty();
    });
}

// <kport/kernel/loops.h> keeps its stride loops rolled, and peelLoop marks what it leaves.
bool is_worth_peeling(const Loop *loop) {
    size_t size = 0;
    for (const BasicBlock *block : loop->blocks())
        size += block->size();
    return size <= most_instructions && has_option(loop->getLoopID(), stays_rolled) &&
           !has_option(loop->getLoopID(), is_peeled);
}

bool peel_outermost(Function &entry) {
    DominatorTree dominators(entry);
    LoopInfo loops(dominators);
    const auto found = find_if(loops, is_worth_peeling);
    if (found == loops.end())
        return false;
    Loop *loop = *found;
    const TargetLibraryInfoImpl functions(entry.getParent()->getTargetTriple());
    TargetLibraryInfo library(functions);
    AssumptionCache assumptions(entry);
    ScalarEvolution evolution(entry, library, assumptions, dominators, loops);
    simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
    formLCSSARecursively(*loop, dominators, &loops, &evolution);
    ValueToValueMapTy copies;
    return loop->isLoopSimplifyForm() && canPeel(loop) &&
           peelLoop(loop, 1, false, &loops, &evolution, dominators, &assumptions, true, copies);
}

} // namespace

bool peel_strides(LLVMValueRef function) {
    Function &entry = *unwrap<Function>(function);
    if (!has_role(function, ROLE_SIMPLE_ENTRY) || !reads_global_id(entry))
        return false;
    for (int axis = 0; axis < most_axes && peel_outermost(entry);)
        axis++;
    return true;
}
