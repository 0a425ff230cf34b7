// PTX's faster barrier, the aligned one, is undefined unless every thread of the block takes the same way to
// it. So the unaligned one stands wherever some threads may not come.
// Expects: any IR. No later pass may change its branches.
// Leaves: an aligned barrier only where no threads can have parted before any barrier.
#include "gpu.hpp"
#include "kportcc/ir/uniformity.hpp"
#include "quirks/shared/gpu.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

using namespace llvm;
using namespace kport;

namespace {

// None for any other instruction than an aligned barrier.
Intrinsic::ID unaligned_form(const Instruction &i) {
    const auto *call = dyn_cast<IntrinsicInst>(&i);
    switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
    case Intrinsic::nvvm_barrier_cta_sync_aligned_all: return Intrinsic::nvvm_barrier_cta_sync_all;
    case Intrinsic::nvvm_barrier_cta_red_popc_aligned_all: return Intrinsic::nvvm_barrier_cta_red_popc_all;
    default: return Intrinsic::not_intrinsic;
    }
}

bool is_barrier(const Instruction &i) {
    return unaligned_form(i) != Intrinsic::not_intrinsic;
}

bool has_barrier(const BasicBlock *block) {
    return any_of(*block, is_barrier);
}

bool calls_unknown_code(const Instruction &i) {
    return isa<CallInst>(i) && !isa<IntrinsicInst>(i);
}

bool may_take_lock(const Instruction &i) {
    if (const auto *call = dyn_cast<CallInst>(&i); call && !call->isInlineAsm())
        return calls_unknown_code(i) && i.mayReadFromMemory();
    return !i.use_empty() && (i.isAtomic() || i.isVolatile() || calls_unknown_code(i));
}

// With no barrier since a lock or a flag, threads may find different values at one address without a race.
SmallPtrSet<const Instruction *, 16> loads_in_turns(Function &f) {
    SmallPtrSet<const Instruction *, 16> loads;
    SmallSetVector<const Instruction *, 16> starts;
    for (const Instruction &i : instructions(f))
        if (may_take_lock(i))
            starts.insert(i.getNextNode());
    for (size_t next = 0; next < starts.size(); next++)
        for (const Instruction *i = starts[next]; i && !is_barrier(*i); i = i->getNextNode()) {
            if (isa<LoadInst>(i))
                loads.insert(i);
            if (i->isTerminator())
                for (const BasicBlock *after : successors(i))
                    starts.insert(&after->front());
            else if (may_take_lock(*i))
                break;
        }
    return loads;
}

// Each thread has its own copy of a struct among the arguments.
bool is_changed_argument(const Value *value) {
    const auto *argument = dyn_cast<Argument>(value);
    return argument && argument->hasByValAttr() && !argument->onlyReadsMemory();
}

// Once threads may part before a barrier, some may have ended or be at another when the rest come to any
// later one.
Blocks after_partings(Function &entry) {
    expose_joins(entry);
    const auto in_turns = loads_in_turns(entry);
    auto rule = [&](const Instruction &i) {
        if (is_barrier(i))
            return InstructionUniformity::AlwaysUniform;
        return in_turns.contains(&i) || calls_unknown_code(i) || any_of(i.operands(), is_changed_argument)
                   ? InstructionUniformity::NeverUniform
                   : within_block(i);
    };
    const Uniformity threads(entry, rule);
    const PostDominatorTree post_dominators(entry);
    SmallVector<BasicBlock *> starts;
    for (BasicBlock &block : entry)
        if (threads.parts_threads(block) && any_of(ways_from(&block, post_dominators), has_barrier))
            append_range(starts, successors(&block));
    return reached_from(starts, [](const BasicBlock *) { return false; });
}

} // namespace

void unalign_barriers(LLVMModuleRef module) {
    for (Function &f : *unwrap(module)) {
        if (none_of(instructions(f), is_barrier))
            continue;
        for (BasicBlock *block : after_partings(f))
            for (Instruction &i : make_filter_range(*block, is_barrier))
                cast<CallInst>(i).setCalledFunction(
                    Intrinsic::getOrInsertDeclaration(f.getParent(), unaligned_form(i)));
    }
}
