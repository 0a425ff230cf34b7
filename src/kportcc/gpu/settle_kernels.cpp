// Chooses, for each kernel whose threads meet, between the target's own barriers and rounds
// (<kport/kernel/target/rounds.h>). For rounds it makes a thread's code resumable.
// Expects: entries that hold all their meetings, and that no optimiser has seen whole.
// Leaves: none of that header's markers and questions. An entry that takes rounds only for PoCL's sake has a
// twin that does not.
#include "gpu.hpp"
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/sharing.hpp"
#include "kportcc/ir/uniformity.hpp"
#include "quirks/shared/gpu.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr operation any_meeting[] = {OP_MEET_BLOCK, OP_MEET_WARP};

bool calls(const BasicBlock *block, ArrayRef<operation> any) {
    return any_of(*block, [&](const Instruction &i) { return is_call_of(i, any); });
}

bool has_barrier(const BasicBlock *block) {
    return calls(block, OP_MEET_BLOCK);
}

bool writes(const BasicBlock *block) {
    return any_of(*block,
                  [](const Instruction &i) { return i.mayWriteToMemory() && !isa<LifetimeIntrinsic>(i); });
}

bool may_end_after_writing(BasicBlock *start) {
    SmallVector<BasicBlock *> writers(make_filter_range(reached_from(start, has_barrier), writes));
    return any_of(reached_from(writers, has_barrier), [](BasicBlock *block) { return succ_empty(block); });
}

bool writes_while_leaving(BasicBlock *branch) {
    for (BasicBlock *stay : successors(branch))
        for (BasicBlock *leave : successors(branch))
            if (stay != leave && may_end_after_writing(leave) &&
                any_of(reached_from(stay, [](const BasicBlock *) { return false; }), has_barrier))
                return true;
    return false;
}

// The branches at which threads may part, and not join again before a meeting of that kind.
struct Partings {
    std::vector<BasicBlock *> before_barrier, before_warp;
};

Partings find_partings(Function &entry) {
    expose_joins(entry);
    const Uniformity threads(entry, within_block);
    const PostDominatorTree post_dominators(entry);
    Partings found;
    for (BasicBlock &block : entry) {
        if (!threads.parts_threads(block))
            continue;
        const Blocks apart = ways_from(&block, post_dominators);
        if (any_of(apart, has_barrier))
            found.before_barrier.push_back(&block);
        if (any_of(apart, [](BasicBlock *inside) { return calls(inside, OP_MEET_WARP); }))
            found.before_warp.push_back(&block);
    }
    return found;
}

// Null where the target's own barriers will do, as NVIDIA's always do. AMD's lanes run in step, so what one
// does on its way out may be put off until its warp ends. In OpenCL every thread of the block must come.
const char *reason_for_rounds(const kernel &k, const Partings &partings, target_family family) {
    if (family == FAMILY_PTX)
        return nullptr;
    if (k.may_wait)
        return "a loop may wait for another thread";
    if (k.apart.file)
        return "the lanes of a mask may meet in two places";
    if (family == FAMILY_AMD)
        return any_of(partings.before_barrier, writes_while_leaving)
                   ? "a thread may write to memory and end while others wait"
                   : nullptr;
    return partings.before_barrier.empty() && partings.before_warp.empty() ? nullptr
                                                                           : "threads may part before one";
}

std::vector<Instruction *> calls_of(Function &f, ArrayRef<operation> any) {
    std::vector<Instruction *> found;
    for (Instruction &i : instructions(f))
        if (is_call_of(i, any))
            found.push_back(&i);
    return found;
}

void answer(Function &f, operation question, bool value) {
    for (Instruction *call : calls_of(f, question)) {
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), value));
        call->eraseFromParent();
    }
}

void erase_calls(Function &f, ArrayRef<operation> any) {
    for (Instruction *call : calls_of(f, any))
        call->eraseFromParent();
}

// Returns the block that now follows. The marker's own is left without an end.
BasicBlock *cut_at(Instruction *marker, IRBuilder<> &b) {
    BasicBlock *before = marker->getParent(), *after = before->splitBasicBlock(marker);
    before->getTerminator()->eraseFromParent();
    marker->eraseFromParent();
    b.SetInsertPoint(before);
    return after;
}

// An optimiser would have taken the markers for calls that return.
void make_resumable(Function &f, target_family family) {
    answer(f, OP_TAKES_ROUNDS, true);
    answer(f, OP_LANES_MAY_END, false);
    const std::vector<Instruction *> pause_markers = calls_of(f, OP_PAUSE),
                                     resume_markers = calls_of(f, OP_RESUME);
    EXPECT(pause_markers.size() == 1 && resume_markers.size() == 1);
    IRBuilder<> b(&*f.getEntryBlock().begin());
    Value *last_meeting = b.CreateAlloca(b.getInt32Ty());
    b.CreateStore(b.getInt32(0), last_meeting);
    BasicBlock *paused = cut_at(pause_markers.front(), b);
    b.CreateBr(paused);
    BasicBlock *start = cut_at(resume_markers.front(), b);
    LoadInst *way_back = b.CreateLoad(b.getInt32Ty(), last_meeting);
    SwitchInst *resume = b.CreateSwitch(way_back, start);
    Pauses pauses;
    for (Instruction *meeting : calls_of(f, any_meeting)) {
        ConstantInt *number = b.getInt32(resume->getNumCases() + 1);
        BasicBlock *after = cut_at(meeting, b);
        resume->addCase(number, after);
        pauses[after] = {b.GetInsertBlock()};
        b.CreateStore(number, last_meeting);
        b.CreateBr(paused);
    }
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (i.isLifetimeStartOrEnd())
            i.eraseFromParent();
    std::vector<AllocaInst *> variables;
    if (family == FAMILY_AMD)
        variables = part_cases(*resume, paused, pauses);
    else
        hide_way_back(*way_back);
    append_range(variables, restore_dominance(f));
    share_variables(variables, pauses);
    run_on(f, "sroa,sccp,simplifycfg,adce");
}

// Else the optimiser could move a store from before the branch onto the way out.
void hold_stores_before(BasicBlock *branch) {
    IRBuilder<> b(branch->getTerminator());
    b.CreateFence(AtomicOrdering::Release, b.getContext().getOrInsertSyncScopeID("wavefront"));
    b.CreateIntrinsic(Intrinsic::amdgcn_wave_barrier, {});
}

// Returns advice for the report if the entry takes rounds, else null.
const char *settle(Function &direct, const kernel &k, target_family family) {
    ValueToValueMapTy copies;
    Function &in_rounds = *CloneFunction(&direct, copies);
    answer(direct, OP_TAKES_ROUNDS, false);
    erase_calls(direct, {OP_PAUSE, OP_RESUME});
    run_on(direct, "sroa,sccp,simplifycfg,sroa,early-cse,sccp,simplifycfg,adce");
    const Partings partings = find_partings(direct);
    const char *reason = reason_for_rounds(k, partings, family);
    const bool is_for_pocl =
        !reason && family == FAMILY_SPIRV && may_skip_any(direct, calls_of(direct, any_meeting));
    answer(direct, OP_LANES_MAY_END, !partings.before_warp.empty());
    erase_calls(direct, any_meeting);
    if (family == FAMILY_AMD)
        for_each(partings.before_barrier, hold_stores_before);

    if (!reason && !is_for_pocl) {
        in_rounds.eraseFromParent();
        return nullptr;
    }
    make_resumable(in_rounds, family);
    in_rounds.takeName(&direct);
    if (is_for_pocl) {
        direct.setName(in_rounds.getName() + DIRECT_TWIN);
        return "on PoCL its barriers run in rounds: a branch or an iteration of a loop may skip one";
    }
    direct.eraseFromParent();
    return text_of("on %s its barriers run in rounds: %s", family_name(family), reason);
}

} // namespace

void settle_kernels(unit *u) {
    FOR_EACH(k, u->program->kernels) {
        if (!threads_meet(k))
            continue;
        for (const kp_entry_kind kind : {KP_ENTRY_GENERAL, KP_ENTRY_SIMPLE}) {
            LLVMValueRef entry = find_entry(u->module, k, kind);
            EXPECT(entry);
            const char *advice = settle(*unwrap<Function>(entry), *k, u->family);
            if (advice && kind == KP_ENTRY_SIMPLE)
                add_note(u->program, k, u->family, REMARK_ADVICE, advice);
        }
    }
}
