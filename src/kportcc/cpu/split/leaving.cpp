// A thread that ends early would make every later barrier one that only some threads reach. So it runs the
// rest of its code on the spot, and calls OP_END_THREAD. To the analysis it then goes on with the others, and
// the loops skip it.
#include "block.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

// Gives the edge a copy of all that follows it, which ends in the block that this returns.
BasicBlock *copy_way_out(BasicBlock *from, unsigned edge, const Blocks &rest) {
    BasicBlock *first = from->getTerminator()->getSuccessor(edge), *end = nullptr;
    ValueToValueMapTy copies;
    SmallVector<BasicBlock *> copied;
    for (BasicBlock *block : rest)
        copies[block] = copied.emplace_back(CloneBasicBlock(block, copies, ".leaving", block->getParent()));
    for (auto [block, copy] : zip(rest, copied)) {
        for (PHINode &phi : copy->phis())
            phi.removeIncomingValueIf(
                [&, block = block](unsigned n) {
                    return !rest.contains(phi.getIncomingBlock(n)) &&
                           (block != first || phi.getIncomingBlock(n) != from);
                },
                false);
        end = isa<ReturnInst>(copy->getTerminator()) ? copy : end;
    }
    remapInstructionsInBlocks(copied, copies);
    first->removePredecessor(from, true);
    from->getTerminator()->setSuccessor(edge, copied.front());
    return end;
}

} // namespace

BasicBlock *give_one_exit(Function &f) {
    removeUnreachableBlocks(f);
    BasicBlock *exit = BasicBlock::Create(f.getContext(), "exit", &f);
    ReturnInst::Create(f.getContext(), ConstantInt::getTrue(f.getContext()), exit);
    for (BasicBlock &block : f)
        if (&block != exit && succ_empty(&block))
            ReplaceInstWithInst(block.getTerminator(), BranchInst::Create(exit));
    return exit;
}

void end_thread(BasicBlock *block, BasicBlock *onwards) {
    block->getTerminator()->eraseFromParent();
    IRBuilder<> b(block);
    b.CreateCall(block->getModule()->getOrInsertFunction(facts_of(OP_END_THREAD)->symbol, b.getVoidTy()));
    b.CreateBr(onwards);
}

void let_threads_leave(Function &f, BasicBlock *exit) {
    run_on(f, "lower-switch");
    const Blocks before_meeting = blocks_before(f, is_barrier);
    for (BasicBlock *from : before_meeting)
        for (unsigned edge = 0; from->getTerminator()->getNumSuccessors() == 2 && edge < 2; edge++) {
            BasicBlock *out = from->getTerminator()->getSuccessor(edge),
                       *on = from->getTerminator()->getSuccessor(1 - edge);
            if (before_meeting.contains(out) || !before_meeting.contains(on))
                continue;
            // Lanes that leave by different ways must still meet in one copy of a warp operation.
            const Blocks rest = reached_from(out);
            if (!rest.contains(exit) ||
                any_of(rest, [](BasicBlock *block) { return any_of(*block, is_warp_operation); }))
                continue;
            BasicBlock *onwards = SplitBlockPredecessors(on, from, "");
            onwards->setName("onwards");
            end_thread(copy_way_out(from, edge, rest), onwards);
            break;
        }
    // A loop may have lost its only way out, which the analysis needs.
    for (CallInst *barrier : barriers_of(f)) {
        BasicBlock *before = barrier->getParent(), *after = before->splitBasicBlock(barrier, "barrier");
        ReplaceInstWithInst(before->getTerminator(),
                            BranchInst::Create(exit, after, ConstantInt::getFalse(f.getContext())));
    }
    EliminateUnreachableBlocks(f);
}

bool leave_together(Function &f, const Divergence &divergence, BasicBlock *exit) {
    Blocks inside;
    for (const auto &entry : divergence.detours)
        inside.insert_range(entry.second.inside);
    bool has_changed = false;
    for (BasicBlock &block : f)
        for (Instruction &i : make_early_inc_range(block))
            if (ends_thread(i) && !inside.contains(&block)) {
                i.eraseFromParent();
                block.getSingleSuccessor()->removePredecessor(&block, true);
                block.getTerminator()->setSuccessor(0, exit);
                has_changed = true;
            }
    EliminateUnreachableBlocks(f);
    return has_changed;
}

Living::Living(Function &f, unsigned rank) {
    for (BasicBlock &block : f)
        if (any_of(block, ends_thread))
            in_doubt.insert(&block);
    if (in_doubt.empty())
        return;
    in_doubt = reached_from(in_doubt.getArrayRef());
    IRBuilder<> b(f.getEntryBlock().getTerminator());
    flags = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), most_threads + most_lanes), nullptr, "living");
    cast<AllocaInst>(flags)->setMetadata(for_each_lane, MDNode::get(b.getContext(), {}));
    any_ended = b.CreateAlloca(b.getInt1Ty(), nullptr, "any_ended");
    threads = thread_count(f, 0);
    for (unsigned axis = 1; axis < rank; axis++)
        threads = b.CreateMul(threads, thread_count(f, axis));
    b.CreateMemSet(flags, b.getInt8(1), threads, Align(1));
    b.CreateStore(b.getFalse(), any_ended);
    exit = BasicBlock::Create(b.getContext(), "all_ended", &f);
    ReturnInst::Create(b.getContext(), b.getTrue(), exit);
}

Value *Living::ask_if_any_ended(BasicBlock *block) const {
    IRBuilder<> b(block->getTerminator());
    return in_doubt.contains(block) ? b.CreateLoad(b.getInt1Ty(), any_ended) : nullptr;
}

void Living::skip_the_ended(Value *any, Instruction *number, BasicBlock *next_thread) const {
    BasicBlock *header = number->getParent(), *first = header->getSingleSuccessor();
    IRBuilder<> b(BasicBlock::Create(any->getContext(), "is_living", first->getParent(), first));
    ReplaceInstWithInst(header->getTerminator(), BranchInst::Create(b.GetInsertBlock(), first, any));
    b.CreateCondBr(b.CreateIsNotNull(b.CreateLoad(b.getInt8Ty(), b.CreatePtrAdd(flags, number))), first,
                   next_thread);
}

// The way onwards stays, though it is never taken, since phis there may name it.
bool Living::note_ends(const Blocks &body, Value *number, BasicBlock *next_thread) const {
    bool has_any = false;
    for (BasicBlock *block : body)
        if (auto end = find_if(*block, ends_thread); end != block->end()) {
            IRBuilder<> b(&*end);
            b.CreateStore(b.getInt8(0), b.CreatePtrAdd(flags, number));
            b.CreateStore(b.getTrue(), any_ended);
            end->eraseFromParent();
            ReplaceInstWithInst(block->getTerminator(),
                                BranchInst::Create(next_thread, block->getSingleSuccessor(), b.getTrue()));
            has_any = true;
        }
    return has_any;
}

void Living::return_if_all_ended(BasicBlock *block) const {
    BasicBlock *onwards = block->splitBasicBlock(block->getTerminator(), "some_live");
    BasicBlock *test = BasicBlock::Create(block->getContext(), "find_living", block->getParent(), onwards);
    block->getTerminator()->eraseFromParent();
    IRBuilder<> b(block);
    b.CreateCondBr(b.CreateLoad(b.getInt1Ty(), any_ended), test, onwards);
    b.SetInsertPoint(test);
    const FunctionCallee find = block->getModule()->getOrInsertFunction("memchr", b.getPtrTy(), b.getPtrTy(),
                                                                        b.getInt32Ty(), b.getInt64Ty());
    b.CreateCondBr(b.CreateIsNull(b.CreateCall(find, {flags, b.getInt32(1), threads})), exit, onwards);
}

} // namespace kport
