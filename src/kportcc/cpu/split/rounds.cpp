// The last resort, where nothing shows that all threads go the same way to a barrier. The function becomes
// one loop around one barrier, in which each thread runs from where it stood to its next barrier.
#include "block.hpp"
#include "kportcc/ir/sharing.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_copied = 200000; // instructions

// What the first block works out needs no slot for each thread.
void hoist_indices(Function &f) {
    BasicBlock &entry = f.getEntryBlock();
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f))
        for (Instruction &i : make_early_inc_range(*block))
            if (block != &entry && i.getType()->isIntOrPtrTy() && !isa<PHINode>(i) &&
                !i.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&i) &&
                all_of(i.operands(), [&](const Use &operand) {
                    return !isa<Instruction>(operand) || cast<Instruction>(operand)->getParent() == &entry;
                })) {
                i.dropUBImplyingAttrsAndMetadata();
                i.moveBefore(entry.getTerminator()->getIterator());
            }
}

// Afterwards a block can be copied alone.
void demote_all_but_entry(Function &f, const Pauses &pauses) {
    SmallVector<Instruction *> shared;
    SmallVector<PHINode *> phis;
    for (BasicBlock &block : drop_begin(f))
        for (Instruction &i : block) {
            if (i.isUsedOutsideOfBlock(&block) || any_of(i.users(), IsaPred<PHINode>))
                shared.push_back(&i);
            if (auto *phi = dyn_cast<PHINode>(&i))
                phis.push_back(phi);
        }
    SmallVector<AllocaInst *> variables;
    for (Instruction *i : shared)
        variables.push_back(DemoteRegToStack(*i));
    for (PHINode *phi : phis)
        variables.push_back(DemotePHIToStack(phi));
    erase(variables, nullptr);
    share_variables(variables, pauses);
}

class Rounds {
  public:
    Rounds(Function &f, BasicBlock *exit) : b(f.getContext()), loops(DominatorTree(f)) {
        BasicBlock &entry = f.getEntryBlock(), *head = BasicBlock::Create(b.getContext(), "round", &f);
        meeting = BasicBlock::Create(b.getContext(), "round.end", &f);
        b.SetInsertPoint(&entry.front());
        state = b.CreateAlloca(b.getInt32Ty(), nullptr, "resumes_at");
        b.CreateStore(b.getInt32(0), state);
        starts.insert(entry.getSingleSuccessor());
        entry.getTerminator()->setSuccessor(0, head);
        b.SetInsertPoint(head);
        // The analysis then takes it for each thread's own, and cuts no round short.
        Value *own_zero = b.CreateAnd(b.CreateTrunc(thread_index(f, 0), b.getInt32Ty()), uint64_t{0});
        choice = b.CreateSwitch(b.CreateOr(b.CreateLoad(b.getInt32Ty(), state), own_zero), meeting);
        b.SetInsertPoint(meeting);
        b.CreateCall(function_for(f.getParent(), OP_SPLIT_BARRIER), b.getFalse());
        b.CreateCondBr(b.getFalse(), exit, head);
    }

    bool run() {
        for (uint32_t n = 0; n < starts.size() && copied <= most_copied; n++)
            choice->addCase(b.getInt32(n), copy_from(starts[n]));
        return copied <= most_copied;
    }

  private:
    // A thread may resume in the middle of a loop. The rest of that iteration is copied apart from the
    // iterations after it, so that every loop keeps one way in, and lanes of one iteration stay together. So
    // a place is a block, and the innermost loop whose iteration began in an earlier round.
    using Place = std::pair<BasicBlock *, const Loop *>;

    IRBuilder<> b;
    LoopInfo loops;
    BasicBlock *meeting;
    AllocaInst *state;
    SwitchInst *choice;
    Blocks starts;
    MapVector<Place, BasicBlock *> copies;
    size_t copied = 0;

    static Place follow(Place from, BasicBlock *to) {
        const Loop *resumed = from.second;
        while (resumed && (!resumed->contains(to) || resumed->getHeader() == to))
            resumed = resumed->getParentLoop();
        return {to, resumed};
    }

    BasicBlock *copy_from(BasicBlock *start) {
        const size_t known = copies.size();
        auto copy_of = [&](Place place) {
            BasicBlock *&copy = copies[place];
            if (!copy) {
                ValueToValueMapTy values;
                copy = CloneBasicBlock(place.first, values, ".in_round", start->getParent());
                remapInstructionsInBlocks(copy, values);
                copied += copy->size();
            }
            return copy;
        };
        BasicBlock *first = copy_of({start, loops.getLoopFor(start)});
        for (size_t next = known; next < copies.size(); next++) {
            const auto [place, copy] = copies.begin()[static_cast<ptrdiff_t>(next)];
            Instruction *end = copy->getTerminator();
            if (isa<ReturnInst>(end)) {
                end_thread(copy, meeting);
            } else if (is_barrier(copy->front())) {
                BasicBlock *after = place.first->getSingleSuccessor();
                starts.insert(after);
                copy->front().eraseFromParent();
                IRBuilder<>(end).CreateStore(
                    b.getInt32(static_cast<uint32_t>(find(starts, after) - starts.begin())), state);
                end->setSuccessor(0, meeting);
            } else {
                for (unsigned n = 0; n < end->getNumSuccessors(); n++)
                    end->setSuccessor(n, copy_of(follow(place, end->getSuccessor(n))));
            }
        }
        return first;
    }
};

} // namespace

bool run_in_rounds(Function &f, BasicBlock *exit) {
    Pauses pauses;
    for (CallInst *barrier : barriers_of(f)) {
        BasicBlock *own = barrier->getParent()->splitBasicBlock(barrier, "barrier");
        pauses[own->splitBasicBlock(barrier->getNextNode(), "resume")] = {own};
    }
    f.getEntryBlock().splitBasicBlock(f.getEntryBlock().getTerminator(), "start");
    hoist_indices(f);
    demote_all_but_entry(f, pauses);
    if (!Rounds(f, exit).run())
        return false;
    EliminateUnreachableBlocks(f);
    run_on(f, "mem2reg,dce");
    return true;
}

} // namespace kport
