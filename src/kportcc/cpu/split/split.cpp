#include "split.h"
#include "block.hpp"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr uint64_t most_private_bytes = 16 << 10;

// Nothing here copies a branch, which could turn a uniform one into several that are not. A short loop that
// is unrolled keeps its sums in registers.
constexpr const char *tidying =
    "sroa,early-cse,sccp,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-unroll-full),sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce,"
    "loop-simplify";

void state_ranges(Function &f) {
    auto limit = [&](Argument *number, uint64_t least, uint64_t most) {
        number->addAttr(Attribute::get(f.getContext(), Attribute::Range,
                                       ConstantRange(APInt(64, least), APInt(64, most + 1))));
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        limit(thread_index(f, axis), 0, most_threads - 1);
        limit(thread_count(f, axis), 1, most_threads);
    }
}

void tidy(Function &f) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMCantFail(LLVMRunPassesOnFunction(wrap(&f), tidying, nullptr, options));
    LLVMDisposePassBuilderOptions(options);
    // These speak of one thread's run, and would hold the loops up.
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(i))
            i.eraseFromParent();
        else
            i.setMetadata(LLVMContext::MD_noalias, nullptr);
}

const char *find_obstacle(Function &f, const Divergence &divergence, Instruction *&blamed) {
    blamed = divergence.endless;
    if (blamed)
        return "some threads may never come back from a branch";
    for (const auto &entry : divergence.detours)
        for (BasicBlock *block : entry.second.inside)
            if (any_of(*block, is_barrier)) {
                blamed = entry.first->getTerminator();
                return "threads may part at a branch that leads to a barrier or a warp operation";
            }
    uint64_t private_bytes = 0;
    for (Instruction &i : instructions(f))
        if (auto *variable = dyn_cast<AllocaInst>(&i))
            private_bytes +=
                variable->isStaticAlloca()
                    ? variable->getAllocationSize(f.getDataLayout()).value_or(TypeSize::getZero())
                    : most_private_bytes + 1;
    return private_bytes > most_private_bytes ? "each thread has over 16 KiB of arrays" : nullptr;
}

} // namespace

const char *split_at_barriers(LLVMValueRef function, unsigned rank, LLVMValueRef *out_blamed) {
    Function &f = *unwrap<Function>(function);
    state_ranges(f);
    tidy(f);
    Divergence divergence = find_divergence(f);
    Instruction *blamed = nullptr;
    const char *obstacle = find_obstacle(f, divergence, blamed);
    *out_blamed = wrap(blamed);
    if (obstacle)
        return obstacle;
    std::vector<Stretch> stretches = cut_into_stretches(f, divergence);
    carry_between_stretches(f, divergence, stretches);
    make_thread_loops(f, rank, divergence, stretches);
    return nullptr;
}
