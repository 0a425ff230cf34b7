// Works out which lanes are in a branch, for the warp operations that have no mask. No target tells that: a
// card's lanes need not join again, and elsewhere they take turns. So each lane carries a mask, and where the
// lanes may part, they vote. Lanes are together in a block if they are in the same iteration of each loop
// around it.
// Expects: pointers resolved, and each kernel as a function.
// Leaves: calls of OP_FIRST_MASK, OP_LANES_THAT_COME and OP_CURRENT. An OP_CONVERGED_LANES stays only where a
// lane may hold a lock.
#include "kportcc/ir/uniformity.hpp"
#include "kportcc/link/kernels.hpp"
#include "kportcc/link/passes.h"
#include "together.hpp"

#include <kport/types.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace kport;

namespace {

// In instructions. plan_inlining() refuses a kernel that passes the second.
constexpr size_t smallest_helper = 60, most_inlined = 4000000;

struct Leads {
    Reach to_question, to_meeting, to_barrier, to_wait;
};

bool lies_within(const DILocation *at, const Loop::LocRange &range) {
    const DILocation *start = range.getStart(), *end = range.getEnd();
    while (start && at && at->getInlinedAt() != start->getInlinedAt())
        at = at->getInlinedAt();
    auto place = [](const DILocation *l) { return std::pair(l->getLine(), l->getColumn()); };
    return start && at && at->getFile() == start->getFile() && place(start) < place(at) &&
           place(at) < place(end);
}

class Tracker {
  public:
    Tracker(Function &root, const Leads &known, unsigned most_lanes)
        : f(root), leads(known), lanes(most_lanes), b(root.getContext()) {}

    void run(bool optimises) {
        removeUnreachableBlocks(f);
        look_again();
        ReversePostOrderTraversal<Function *> order(&f);
        if (containsIrreducibleCFG<BasicBlock *>(order, loops)) {
            run_on(f, "lower-switch,fix-irreducible");
            look_again();
        }
        const SmallVector<CallInst *> questions = questions_to_track();
        for (CallInst *question : questions)
            keep_in_its_loop(*question);
        if (optimises)
            run_on(f, "sroa<preserve-cfg>");
        give_loops_one_way_in_and_back();
        find_ways_out();
        for (CallInst *question : questions) {
            line = question->getDebugLoc();
            AllocaInst *mask = mask_of(question->getParent());
            while (!unfinished.empty())
                finish_loop(unfinished.pop_back_val());
            question->replaceAllUsesWith(IRBuilder<>(question).CreateLoad(b.getInt64Ty(), mask));
            question->eraseFromParent();
        }
        restore_dominance(f);
    }

  private:
    Function &f;
    const Leads &leads;
    const unsigned lanes;
    IRBuilder<> b;
    DebugLoc line;
    DominatorTree dominators;
    LoopInfo loops;
    SmallPtrSet<const BasicBlock *, 16> ways_out; // a lane there meets nobody again
    SmallPtrSet<const Value *, 32> uniform;
    DenseMap<const BasicBlock *, AllocaInst *> masks;
    SmallVector<BasicBlock *> unfinished; // heads of loops

    void look_again() {
        dominators.recalculate(f);
        loops.releaseMemory();
        loops.analyze(dominators);
    }

    // A question that need not wait for all leaves out the lanes that may be waiting for the asker's lock.
    SmallVector<CallInst *> questions_to_track() {
        const auto in_the_way = questions_under_locks(f, lanes);
        SmallVector<CallInst *> found;
        for (Instruction &i : instructions(f))
            if (is_call_of(i, OP_CONVERGED_LANES) &&
                (!in_the_way.contains(&i) || !cast<Constant>(i.getOperand(1))->isNullValue()))
                found.push_back(cast<CallInst>(&i));
        return found;
    }

    // Code before a `break` is in the loop as it was written, and gets a way back that nobody takes.
    void keep_in_its_loop(CallInst &question) {
        BasicBlock *block = question.getParent();
        for (const auto *node = dominators[block]; node; node = node->getIDom()) {
            const Loop *loop =
                loops.isLoopHeader(node->getBlock()) ? loops.getLoopFor(node->getBlock()) : nullptr;
            if (loop && loop->contains(block))
                return;
            if (loop && loop->getHeader()->phis().empty() &&
                lies_within(question.getDebugLoc(), loop->getLocRange())) {
                BasicBlock *rest = block->splitBasicBlock(question.getNextNode());
                auto *branch = BranchInst::Create(rest, loop->getHeader(), b.getTrue());
                branch->setMetadata(LLVMContext::MD_loop, loop->getLoopID());
                ReplaceInstWithInst(block->getTerminator(), branch);
                look_again();
                return;
            }
        }
    }

    void give_loops_one_way_in_and_back() {
        look_again();
        for (Loop *loop : loops.getLoopsInPreorder()) {
            MDNode *options = loop->getLoopID();
            for (const bool is_back : {false, true}) {
                Blocks from;
                for (BasicBlock *block : predecessors(loop->getHeader()))
                    if (loop->contains(block) == is_back)
                        from.insert(block);
                SplitBlockPredecessors(loop->getHeader(), from.getArrayRef(), "", &dominators, &loops);
                for (BasicBlock *block : from)
                    if (is_back)
                        block->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
            }
            if (options)
                loop->setLoopID(options);
        }
    }

    void find_ways_out() {
        const Blocks before_meeting =
            blocks_before(f, [&](const Instruction &i) { return leads.to_meeting.from(i); });
        for (BasicBlock &block : f)
            if (!before_meeting.contains(&block))
                ways_out.insert(&block);
    }

    // The last block before this one that all its lanes come from at once. Lanes that leave a loop with a
    // barrier cannot wait for those that stay.
    BasicBlock *source_of(BasicBlock *block) const {
        BasicBlock *source = dominators[block]->getIDom()->getBlock();
        for (const Loop *loop = loops.getLoopFor(source);
             loop && !loop->contains(block) &&
             none_of(loop->blocks(), [&](const BasicBlock *part) { return leads.to_barrier.from(*part); });
             loop = loop->getParentLoop())
            source = loop->getLoopPredecessor();
        return source;
    }

    // From the source on, without `block` itself.
    Blocks ways_to(BasicBlock *block) const {
        return ways_between(source_of(block), block);
    }

    static Blocks ways_between(BasicBlock *source, BasicBlock *block) {
        Blocks ways;
        ways.insert(source);
        ways.insert_range(predecessors(block));
        for (size_t next = 1; next < ways.size(); next++)
            ways.insert_range(predecessors(ways[next]));
        return ways;
    }

    bool has_barrier_after_source(const Blocks &ways) const {
        return any_of(drop_begin(ways), [&](const BasicBlock *way) { return leads.to_barrier.from(*way); });
    }

    // A lane that has skipped a barrier where others wait is on its way out, and must not wait for their
    // vote. So the ways into the block are sorted by the first place from which no barrier lies between.
    MapVector<BasicBlock *, Blocks> parted_by_barriers(BasicBlock *block) {
        MapVector<BasicBlock *, Blocks> groups;
        const Blocks ways = ways_to(block);
        if (!has_barrier_after_source(ways) || go_alike(ways))
            return groups;
        for (BasicBlock *from : predecessors(block)) {
            const auto *first = dominators[from];
            while (first->getBlock() != ways[0] && !leads.to_barrier.from(*first->getBlock()) &&
                   !has_barrier_after_source(ways_between(first->getIDom()->getBlock(), first->getBlock())))
                first = first->getIDom();
            groups[first->getBlock()].insert(from);
        }
        return groups;
    }

    static bool is_same_for_block(const CallInst &call) {
        if (is_call_of(call, OP_INDEX_ALONG))
            return isa<ConstantInt>(call.getArgOperand(0)) &&
                   cast<ConstantInt>(call.getArgOperand(0))->equalsInt(KP_GRID_BLOCKS);
        return is_call_of(call, {OP_EXTENT_ALONG, OP_CURRENT, OP_WARP_SIZE}) ||
               (isa<IntrinsicInst>(call) && call.doesNotAccessMemory());
    }

    // Whether lanes that start together take these branches alike.
    bool go_alike(const Blocks &ways) {
        SmallSetVector<Instruction *, 16> needed;
        auto add_branches = [&](const Blocks &blocks) {
            for (BasicBlock *block : blocks)
                if (block->getTerminator()->getNumSuccessors() > 1)
                    needed.insert(block->getTerminator());
        };
        add_branches(ways);
        for (size_t next = 0; next < needed.size(); next++) {
            Instruction *i = needed[next];
            if (uniform.contains(i))
                continue;
            if (isa<CallInst>(i) ? !is_same_for_block(*cast<CallInst>(i))
                                 : isa<AllocaInst>(i) || i->mayReadFromMemory())
                return false;
            if (isa<PHINode>(i) && !loops.isLoopHeader(i->getParent()))
                add_branches(ways_to(i->getParent()));
            for (Value *operand : i->operands()) {
                auto *part = dyn_cast<Instruction>(operand);
                const Loop *loop = part ? loops.getLoopFor(part->getParent()) : nullptr;
                if (loop && !loop->contains(i))
                    add_branches(Blocks(from_range, loop->blocks()));
                if (part)
                    needed.insert(part);
            }
        }
        uniform.insert_range(needed);
        return true;
    }

    AllocaInst *new_mask() {
        return IRBuilder<>(&f.getEntryBlock().front()).CreateAlloca(b.getInt64Ty());
    }

    void copy(AllocaInst *from, AllocaInst *to, BasicBlock *block) {
        b.SetInsertPoint(block->getTerminator());
        b.CreateStore(b.CreateLoad(b.getInt64Ty(), from), to);
    }

    // The variable that holds, while a lane is in the block, the lanes that are with it or have ended.
    AllocaInst *mask_of(BasicBlock *block) {
        if (AllocaInst *known = masks.lookup(block))
            return known;
        AllocaInst *mask = nullptr;
        if (block->isEntryBlock()) {
            mask = new_mask();
            Instruction &start = *block->getFirstNonPHIOrDbgOrAlloca();
            IRBuilder<>(&start).CreateStore(call_with_acc(start, OP_FIRST_MASK), mask);
        } else if (loops.isLoopHeader(block)) {
            BasicBlock *before = loops.getLoopFor(block)->getLoopPredecessor();
            mask = new_mask();
            copy(mask_of(before), mask, before);
            unfinished.push_back(block);
        } else if (const auto groups = parted_by_barriers(block); groups.size() > 1) {
            mask = new_mask();
            SmallVector<BasicBlock *> entries;
            for (const Blocks &group : make_second_range(groups))
                entries.push_back(SplitBlockPredecessors(block, group.getArrayRef(), ""));
            look_again();
            for (BasicBlock *entry : entries)
                copy(mask_of(entry), mask, entry);
        } else {
            mask = narrow(mask_of(source_of(block)), block);
        }
        return masks[block] = mask;
    }

    void finish_loop(BasicBlock *head) {
        BasicBlock *latch = loops.getLoopFor(head)->getLoopLatch();
        copy(mask_of(latch), masks[head], latch);
    }

    AllocaInst *narrow(AllocaInst *at_source, BasicBlock *block) {
        const Blocks ways = ways_to(block);
        SmallSetVector<std::pair<BasicBlock *, BasicBlock *>, 4> elsewhere;
        for (BasicBlock *from : ways)
            for (BasicBlock *to : successors(from))
                if (to != block && !ways.contains(to) && !ways_out.contains(to))
                    elsewhere.insert({from, to});
        if (elsewhere.empty() || go_alike(ways))
            return at_source;
        Instruction *branch = ways.size() == 1 && isa<BranchInst>(ways[0]->getTerminator())
                                  ? ways[0]->getTerminator()
                                  : gather(ways, block, elsewhere.getArrayRef());
        b.SetInsertPoint(branch);
        Value *key = branch->getOperand(0);
        Value *comes =
            isa<SwitchInst>(branch) || branch->getSuccessor(0) != block ? b.CreateIsNull(key) : key;
        CallInst *vote =
            call_with_acc(*branch, OP_LANES_THAT_COME,
                          {b.CreateLoad(b.getInt64Ty(), at_source), b.CreateZExt(comes, b.getInt32Ty())});
        vote->setDebugLoc(line);
        AllocaInst *mask = new_mask();
        b.CreateStore(vote, mask);
        return mask;
    }

    // As for `if (a || b)`: the lanes all pass one switch, once each knows where it goes. The block is case
    // 0.
    Instruction *gather(const Blocks &ways, BasicBlock *block,
                        ArrayRef<std::pair<BasicBlock *, BasicBlock *>> elsewhere) {
        SmallVector<BasicBlock *> edges{SplitBlockPredecessors(
            block,
            to_vector(make_filter_range(
                ways, [&](BasicBlock *from) { return is_contained(successors(from), block); })),
            "")};
        for (auto [from, to] : elsewhere)
            edges.push_back(SplitBlockPredecessors(to, from, ""));
        BasicBlock *gate = BasicBlock::Create(f.getContext(), "", &f, block);
        b.SetInsertPoint(gate);
        PHINode *way = b.CreatePHI(b.getInt32Ty(), static_cast<unsigned>(edges.size()));
        SwitchInst *choice = b.CreateSwitch(way, gate);
        for (auto [n, edge] : enumerate(edges)) {
            BasicBlock *onwards = edge->splitBasicBlock(edge->getTerminator());
            edge->getTerminator()->setSuccessor(0, gate);
            way->addIncoming(b.getInt32(static_cast<uint32_t>(n)), edge);
            if (n)
                choice->addCase(b.getInt32(static_cast<uint32_t>(n)), onwards);
            else
                choice->setDefaultDest(onwards);
        }
        look_again();
        return choice;
    }
};

unsigned most_lanes_of(const kernel &k) {
    return k.definition.source->lanes == 32 ? 32 : 64;
}

// The small ones, such as for blockDim.x, show which branches need no vote.
void inline_helpers(Function &f, const Leads &leads) {
    inline_calls(
        f,
        [&](const CallInst &call) {
            const Function &helper = *call.getCalledFunction();
            return leads.to_question.from(helper) || (leads.to_wait.from(helper) && !is_kports(helper)) ||
                   (!is_kports(helper) && helper.hasFnAttribute(Attribute::AlwaysInline) &&
                    helper.getInstructionCount() <= smallest_helper);
        },
        most_inlined);
}

} // namespace

void track_lanes(unit *u) {
    Module &module = *unwrap(u->module);
    const Function *question = function_for(&module, OP_CONVERGED_LANES);
    if (!question || question->use_empty())
        return;
    EXPECT(are_pointers_resolved(u->module));
    const Leads leads{{module, OP_CONVERGED_LANES},
                      {module, {OP_CONVERGED_LANES, OP_USES_WARP, OP_USES_BARRIER, OP_LET_OTHERS_RUN}},
                      {module, OP_USES_BARRIER},
                      {module, OP_LET_OTHERS_RUN}};
    for (const unsigned lanes : {32U, 64U})
        for (Function *f : kernel_functions(u, [&](const kernel &k) { return most_lanes_of(k) == lanes; }))
            if (leads.to_question.from(*f)) {
                inline_helpers(*f, leads);
                Tracker(*f, leads, lanes).run(may_optimise(u));
            }
}
