// Brings code into the shape that the barrier pass and the vectoriser want. LLVM's usual passes come
// afterwards.
#include "lanes.h"
#include "marks.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_inlined = 6000; // instructions

// Nothing here copies a branch, which could turn a uniform one into several that are not. A short loop that
// is unrolled keeps its arrays in registers.
constexpr const char *simplifying =
    "lower-expect,sroa,early-cse,sccp,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";
constexpr const char *unrolling =
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,adce,loop-simplify";

void inline_helpers(Function &f, function_ref<bool(CallInst &)> wanted) {
    SmallVector<CallBase *> calls;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<CallInst>(&i); call && wanted(*call))
            calls.push_back(call);
    for (size_t next = 0, added = 0; next < calls.size(); next++) {
        const Function *helper = calls[next]->getCalledFunction();
        if (!helper || helper->isDeclaration() || helper->hasFnAttribute(Attribute::NoInline) ||
            added + helper->getInstructionCount() > most_inlined)
            continue;
        added += helper->getInstructionCount();
        InlineFunctionInfo info;
        if (InlineFunction(*calls[next], info).isSuccess())
            append_range(calls, info.InlinedCallSites);
    }
}

// As where clang passes two floats in one register. Longer ones are the author's own.
bool has_only_short_vectors(Function &f) {
    bool has_any = false;
    for (const Instruction &i : instructions(f))
        if (i.getType()->isVectorTy() && (has_any = true) && i.getType()->getPrimitiveSizeInBits() > 64)
            return false;
    return has_any;
}

} // namespace

void run_on(Function &f, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(wrap(&f), passes, nullptr, options));
    LLVMDisposePassBuilderOptions(options);
}

void flatten(Function &f, function_ref<bool(CallInst &)> wanted) {
    inline_helpers(f, wanted);
    run_on(f, simplifying);
    if (has_only_short_vectors(f) || any_of(instructions(f), is_warp_operation))
        run_on(f, "scalarizer<load-store>");
    loop_over_elements(f);
    run_on(f, unrolling);
}

} // namespace kport

namespace {

SmallPtrSet<const BasicBlock *, 32> blocks_over_elements(Function &f) {
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    SmallPtrSet<const BasicBlock *, 32> found;
    for (const Loop *loop : loops.getLoopsInPreorder())
        if (findOptionMDForLoop(loop, kport::over_elements))
            found.insert_range(loop->blocks());
    return found;
}

} // namespace

bool has_element_loops(LLVMValueRef entry) {
    return !blocks_over_elements(*unwrap<Function>(entry)).empty();
}

void prepare_element_loops(LLVMValueRef entry) {
    Function &f = *unwrap<Function>(entry);
    if (const auto blocks = blocks_over_elements(f); !blocks.empty())
        kport::flatten(f, [&](CallInst &call) { return blocks.contains(call.getParent()); });
}
