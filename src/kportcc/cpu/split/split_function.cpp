// Takes one function through the steps of the splitter.
#include "block.hpp"
#include "kportcc/cpu/axes.hpp"
#include "kportcc/cpu/flatten.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace kport {
namespace {

constexpr uint64_t most_private_bytes = 16 << 10;
constexpr const char *may_never_meet = "some threads may never come back from a branch";

void state_ranges(Function &f) {
    auto limit = [&](Argument *number, uint64_t least, uint64_t most) {
        number->addAttr(Attribute::get(f.getContext(), Attribute::Range,
                                       ConstantRange(APInt(64, least), APInt(64, most + 1))));
    };
    for (unsigned axis = 0; axis < 3; axis++) {
        limit(thread_index(f, axis), 0, most_threads - 1);
        limit(thread_count(f, axis), 1, most_threads);
        if (knows_its_block(f)) {
            limit(block_size(f, axis), 1, most_threads);
            limit(block_index(f, axis), 0, INT32_MAX);
        }
    }
}

// The lanes of a warp run in step.
Obstacle find_obstacle_to_warps(Function &f, const std::vector<Stretch> &stretches) {
    CycleInfo cycles;
    cycles.compute(f);
    for (const Stretch &s : stretches)
        if (any_in(s.blocks.getArrayRef(), is_warp_operation))
            if (const Obstacle obstacle = find_obstacle_to_lanes(s.blocks.getArrayRef(), cycles);
                obstacle.reason)
                return obstacle;
    return {};
}

// In rounds, a lane that has paused would come to it later than the others.
const Instruction *find_warp_operation_after_pause(Function &f) {
    SmallSetVector<const Instruction *, 16> after;
    for (const CallInst *barrier : barriers_of(f))
        if (!cast<Constant>(barrier->getArgOperand(0))->isNullValue())
            after.insert(barrier->getNextNode());
    for (size_t next = 0; next < after.size(); next++) {
        const Instruction *i = after[next];
        if (is_warp_operation(*i))
            return i;
        if (i->isTerminator())
            for (const BasicBlock *to : successors(i))
                after.insert(&to->front());
        else if (!is_barrier(*i))
            after.insert(i->getNextNode());
    }
    return nullptr;
}

bool has_too_much(ArrayRef<AllocaInst *> variables) {
    uint64_t bytes = 0;
    for (const AllocaInst *variable : variables)
        bytes += variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero());
    return bytes > most_private_bytes;
}

} // namespace

bool is_code_of_a_thread(const Function &f) {
    return !f.isDeclaration() && f.getReturnType()->isIntegerTy(1) && f.arg_size() > 6 &&
           f.getArg(0)->getType()->isPointerTy() &&
           all_of(f.getFunctionType()->params().take_back(6),
                  [](const Type *type) { return type->isIntegerTy(64); });
}

void prepare_for_split(Function &f) {
    state_ranges(f);
    // Threads then read a large argument where it lies, and need no copy each.
    f.addParamAttr(0, Attribute::ReadOnly);
    f.addParamAttr(0, Attribute::NoAlias);
    flatten(f, [](CallInst &) { return true; });
    // These speak of one thread's run, and would hold the loops up.
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(i))
            i.eraseFromParent();
        else
            i.setMetadata(LLVMContext::MD_noalias, nullptr);
}

Outcome split_at_barriers(Function &f, Rows rows) {
    if (rows.is_usual) {
        if (!rows.are_rare)
            unroll_walks_along_rows(f, thread_index(f, 0));
        relate_addresses(f);
        if (!rows.are_rare)
            mark_likely_rows(f, thread_index(f, 0));
    }
    BasicBlock *exit = give_one_exit(f);
    // A cut would need a copy of each array for each thread, and joined rows of a tile outgrow such copies.
    const bool may_cut = rows.is_usual && none_of(f.getEntryBlock(), IsaPred<AllocaInst>);
    const bool sweeps = may_cut && rows.rank == 1 && invert_stride_loops(f, rows);
    rows.are_rare &= !sweeps;
    const bool pools_slots =
        may_cut && !rows.are_rare && (rows.rank == 1 || !rows.are_joined) && pool_slots(f);
    Divergence divergence = find_divergence(f);
    if (divergence.endless || pred_empty(exit))
        return {{may_never_meet, divergence.endless}};
    if (divergence.parts_before_barrier) {
        combine_early(f);
        let_threads_leave(f, exit);
        divergence = find_divergence(f);
    }
    const bool takes_rounds = divergence.parts_before_barrier || divergence.endless;
    if (const Instruction *late = takes_rounds ? find_warp_operation_after_pause(f) : nullptr)
        return {{"this warp operation comes after a loop that may wait for another thread", late}, true};
    if (takes_rounds && !run_in_rounds(f, exit))
        return {{"it has too many ways from one barrier to the next"}, true};
    if (takes_rounds)
        divergence = find_divergence(f);
    while (leave_together(f, divergence, exit))
        divergence = find_divergence(f);
    if (divergence.endless || divergence.parts_before_barrier)
        return {{may_never_meet, divergence.endless}};
    const std::vector<Stretch> stretches = cut_into_stretches(f, divergence);
    if (const Obstacle obstacle = find_obstacle_to_warps(f, stretches); obstacle.reason)
        return {obstacle, takes_rounds};
    carry_between_stretches(f, divergence, stretches);
    if (has_too_much(lasting_variables(f, stretches)))
        return {{"each thread keeps over 16 KiB across a barrier"}, takes_rounds};
    make_thread_loops(f, rows, divergence, stretches);
    EXPECT(none_of(instructions(f), [](const Instruction &i) { return is_barrier(i) || ends_thread(i); }));
    for (unsigned axis = 0; axis < 3; axis++)
        EXPECT(thread_index(f, axis)->use_empty());
    run_on(f, "verify");
    return {{}, takes_rounds, sweeps, pools_slots};
}

} // namespace kport
