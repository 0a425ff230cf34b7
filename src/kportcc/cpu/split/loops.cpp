#include "block.hpp"

#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

// Rows of a tile are mostly 16 long.
constexpr unsigned most_lanes_in_a_tile = 16, most_lanes_in_a_line = 32;

// Which threads have ended, in a kernel where some may.
struct Living {
    AllocaInst *flags = nullptr, *any_ended = nullptr;
    Blocks in_doubt; // those that come after an end
    BasicBlock *exit = nullptr;
};

Value *count_threads(IRBuilder<> &b, Function &f, unsigned rank) {
    Value *count = thread_count(f, 0);
    for (unsigned axis = 1; axis < rank; axis++)
        count = b.CreateMul(count, thread_count(f, axis));
    return count;
}

class Wrapper {
  public:
    Wrapper(Function &f, block_shape threads, Divergence &d, const Stretch &stretch)
        : function(f), shape(threads), divergence(d), s(stretch), b(f.getContext()) {}

    // The first block keeps the uniform phis and gets the uniform work, and the last one's branch moves after
    // the loops.
    void wrap(const Living &living, DenseMap<const BasicBlock *, Instruction *> &numbers) {
        drop_dead_code();
        bool has_work = any_of(s.blocks, [&](BasicBlock *block) {
            return any_of(*block, [&](Instruction &i) { return divergence.varies(&i); });
        });
        if (!has_work)
            return;
        Prefix prefix = find_prefix();
        BasicBlock *before = s.common.front(),
                   *after = s.common.back()->splitBasicBlock(s.common.back()->getTerminator());
        BasicBlock *first = before->splitBasicBlock(before->getFirstInsertionPt());
        body.insert(first);
        body.insert(s.blocks.begin() + 1, s.blocks.end());
        for (BasicBlock *block : s.common)
            for (Instruction &i : make_early_inc_range(*(block == before ? first : block)))
                if (!divergence.varies(&i) && !i.isTerminator())
                    i.moveBefore(before->getTerminator()->getIterator());
        BasicBlock *last = after->getSinglePredecessor();
        b.SetInsertPoint(before->getTerminator());
        Value *counts[] = {row_length(prefix), thread_count(function, 1), thread_count(function, 2)};
        Value *place[] = {b.getInt64(0), b.getInt64(0), b.getInt64(0)};
        Value *any_ended =
            living.in_doubt.contains(before) ? b.CreateLoad(b.getInt1Ty(), living.any_ended) : nullptr;
        for (unsigned axis = shape.rank; axis-- > 0;)
            place[axis] = add_loop(before, last, counts[axis], axis == 0);
        b.SetInsertPoint(before->getTerminator());
        Instruction *number = use_own_place(place);
        BasicBlock *next_thread = last->getSingleSuccessor();
        if (any_ended)
            skip_the_ended(living, any_ended, number, next_thread);
        if (note_ends(living, number, next_thread))
            return_if_all_ended(living, after);
        for (const BasicBlock *block : body)
            numbers[block] = number;
    }

  private:
    Function &function;
    const block_shape shape;
    Divergence &divergence;
    const Stretch &s;
    IRBuilder<> b;
    Blocks body;

    void drop_dead_code() {
        for (BasicBlock *block : reverse(s.blocks))
            for (Instruction &i : make_early_inc_range(reverse(*block)))
                if (divergence.varies(&i) && isInstructionTriviallyDead(&i)) {
                    divergence.values.erase(&i);
                    i.eraseFromParent();
                }
    }

    // Only if the other threads have nothing to do here.
    Prefix find_prefix() const {
        auto *entry = divergence.detours.find(s.common.front());
        auto has_effects = [](BasicBlock *block) {
            return any_of(*block, [](Instruction &i) { return i.mayHaveSideEffects(); });
        };
        if (entry == divergence.detours.end() || s.common.size() != 2 || any_of(s.common, has_effects))
            return {};
        return prefix_tested_by(function, divergence, entry->second);
    }

    Value *row_length(const Prefix &prefix) {
        Value *whole = b.CreateAnd(thread_count(function, 0), -int64_t{shape.is_usual ? shape.warp_size : 1});
        if (!prefix.test)
            return whole;
        auto wide = [&](Value *number) { return b.CreateIntCast(number, b.getInt64Ty(), prefix.is_signed); };
        Value *count = b.CreateBinaryIntrinsic(prefix.is_signed ? Intrinsic::ssub_sat : Intrinsic::usub_sat,
                                               wide(prefix.bound), wide(prefix.offset));
        if (prefix.is_signed)
            count = b.CreateBinaryIntrinsic(Intrinsic::smax, count, b.getInt64(0));
        if (prefix.is_for_the_rest)
            return b.CreateSelect(b.CreateICmpULT(count, whole), whole, b.getInt64(0));
        prefix.test->replaceUsesWithIf(b.getInt1(prefix.passing), [&](Use &use) {
            return body.contains(cast<Instruction>(use.getUser())->getParent());
        });
        return b.CreateBinaryIntrinsic(Intrinsic::umin, count, whole);
    }

    // Puts a loop around all between the ends of `before` and `last`. Afterwards `before` is inside it.
    Value *add_loop(BasicBlock *&before, BasicBlock *last, Value *count, bool is_row) {
        BasicBlock *inner = before->getSingleSuccessor(), *exit = last->getSingleSuccessor();
        BasicBlock *header = BasicBlock::Create(b.getContext(), "", &function, inner),
                   *latch = BasicBlock::Create(b.getContext(), "", &function, exit);
        before->getTerminator()->eraseFromParent();
        last->getTerminator()->setSuccessor(0, latch);
        b.SetInsertPoint(before);
        b.CreateCondBr(b.CreateIsNotNull(count), header, exit);
        b.SetInsertPoint(header);
        PHINode *index = b.CreatePHI(b.getInt64Ty(), 2);
        b.CreateBr(inner);
        b.SetInsertPoint(latch);
        Value *next = b.CreateAdd(index, b.getInt64(1), "", true, true);
        b.CreateCondBr(b.CreateICmpULT(next, count), header, exit)
            ->setMetadata(LLVMContext::MD_loop, hints(is_row));
        index->addIncoming(b.getInt64(0), before);
        index->addIncoming(next, latch);
        before = header;
        return index;
    }

    // Where a report says that the loop is.
    DILocation *last_line() const {
        DILocation *line = nullptr;
        for (BasicBlock *block : body)
            for (Instruction &i : *block)
                if (!i.isTerminator() && i.getDebugLoc() && i.getDebugLoc().getLine())
                    line = i.getDebugLoc();
        return line;
    }

    MDNode *hints(bool is_row) {
        LLVMContext &c = b.getContext();
        SmallVector<Metadata *, 4> parts{nullptr,
                                         MDNode::get(c, MDString::get(c, "llvm.loop.unroll.disable"))};
        auto add = [&](const char *option, unsigned value) {
            parts.push_back(
                MDNode::get(c, {MDString::get(c, option), ConstantAsMetadata::get(b.getInt32(value))}));
        };
        if (DILocation *line = last_line())
            parts.push_back(line);
        // LLVM's vectoriser cannot know that threads are independent.
        add("llvm.loop.isvectorized", 1);
        if (is_row)
            add(over_threads, !shape.is_usual  ? 0
                              : shape.rank > 1 ? most_lanes_in_a_tile
                                               : most_lanes_in_a_line);
        if (is_row && any_in(body.getArrayRef(), is_warp_operation))
            add(over_warps, shape.warp_size);
        MDNode *node = MDNode::getDistinct(c, parts);
        node->replaceOperandWith(0, node);
        return node;
    }

    // Returns the thread's number in its block.
    Instruction *use_own_place(Value *const (&place)[3]) {
        Value *row = b.CreateAdd(b.CreateMul(place[2], thread_count(function, 1)), place[1]);
        for (BasicBlock *block : body)
            for (Instruction &i : *block)
                for (unsigned axis = 0; axis < 3; axis++)
                    i.replaceUsesOfWith(thread_index(function, axis), place[axis]);
        Value *start = shape.rank > 1 ? b.CreateMul(row, thread_count(function, 0)) : b.getInt64(0);
        return b.Insert(BinaryOperator::CreateNUWAdd(start, place[0]));
    }

    void skip_the_ended(const Living &living, Value *any_ended, Instruction *number,
                        BasicBlock *next_thread) {
        BasicBlock *header = number->getParent(), *first = header->getSingleSuccessor();
        BasicBlock *test = BasicBlock::Create(b.getContext(), "", &function, first);
        ReplaceInstWithInst(header->getTerminator(), BranchInst::Create(test, first, any_ended));
        b.SetInsertPoint(test);
        b.CreateCondBr(b.CreateIsNotNull(b.CreateLoad(b.getInt8Ty(), b.CreatePtrAdd(living.flags, number))),
                       first, next_thread);
    }

    // The way onwards stays, though it is never taken, since phis there may name it.
    bool note_ends(const Living &living, Value *number, BasicBlock *next_thread) {
        bool has_any = false;
        for (BasicBlock *block : body)
            if (auto end = find_if(*block, ends_thread); end != block->end()) {
                b.SetInsertPoint(end);
                b.CreateStore(b.getInt8(0), b.CreatePtrAdd(living.flags, number));
                b.CreateStore(b.getTrue(), living.any_ended);
                end->eraseFromParent();
                ReplaceInstWithInst(
                    block->getTerminator(),
                    BranchInst::Create(next_thread, block->getSingleSuccessor(), b.getTrue()));
                has_any = true;
            }
        return has_any;
    }

    void return_if_all_ended(const Living &living, BasicBlock *after) {
        BasicBlock *onwards = after->splitBasicBlock(after->getTerminator());
        BasicBlock *test = BasicBlock::Create(b.getContext(), "", &function, onwards);
        after->getTerminator()->eraseFromParent();
        b.SetInsertPoint(after);
        b.CreateCondBr(b.CreateLoad(b.getInt1Ty(), living.any_ended), test, onwards);
        b.SetInsertPoint(test);
        const FunctionCallee find = function.getParent()->getOrInsertFunction(
            "memchr", b.getPtrTy(), b.getPtrTy(), b.getInt32Ty(), b.getInt64Ty());
        b.CreateCondBr(b.CreateIsNull(b.CreateCall(
                           find, {living.flags, b.getInt32(1), count_threads(b, function, shape.rank)})),
                       living.exit, onwards);
    }
};

Living start_living(Function &f, unsigned rank) {
    Living living;
    for (BasicBlock &block : f)
        if (any_of(block, ends_thread))
            living.in_doubt.insert(&block);
    if (living.in_doubt.empty())
        return living;
    living.in_doubt = blocks_from(living.in_doubt.getArrayRef());
    IRBuilder<> b(f.getEntryBlock().getTerminator());
    living.flags = b.CreateAlloca(ArrayType::get(b.getInt8Ty(), most_threads + most_lanes));
    living.flags->setMetadata(for_each_lane, MDNode::get(b.getContext(), {}));
    living.any_ended = b.CreateAlloca(b.getInt1Ty());
    b.CreateMemSet(living.flags, b.getInt8(1), count_threads(b, f, rank), Align(1));
    b.CreateStore(b.getFalse(), living.any_ended);
    b.SetInsertPoint(living.exit = BasicBlock::Create(b.getContext(), "", &f));
    b.CreateRet(b.getTrue());
    return living;
}

bool keeps_to_one_pass(AllocaInst &variable, const std::vector<Stretch> &stretches) {
    SmallSetVector<Value *, 8> pointers;
    Blocks users;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); next++)
        for (User *user : pointers[next]->users()) {
            users.insert(cast<Instruction>(user)->getParent());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
                pointers.insert(user);
        }
    return !PointerMayBeCaptured(&variable, true) && any_of(stretches, [&](const Stretch &s) {
        return set_is_subset(users, s.blocks) &&
               !blocks_from(to_vector(successors(s.common.back()))).contains(s.common.front());
    });
}

} // namespace

std::vector<AllocaInst *> lasting_variables(Function &f, const std::vector<Stretch> &stretches) {
    std::vector<AllocaInst *> found;
    for (Instruction &i : f.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&i); variable && !keeps_to_one_pass(*variable, stretches))
            found.push_back(variable);
    return found;
}

void make_thread_loops(Function &f, block_shape shape, Divergence &divergence,
                       const std::vector<Stretch> &stretches) {
    const std::vector<AllocaInst *> lasting = lasting_variables(f, stretches);
    BasicBlock &first = f.getEntryBlock(), *entry = BasicBlock::Create(f.getContext(), "", &f, &first);
    for (Instruction &i : make_early_inc_range(first))
        if (isa<AllocaInst>(i)) {
            i.moveBefore(*entry, entry->end());
            i.setMetadata(for_one_pass, MDNode::get(f.getContext(), {}));
        }
    BranchInst::Create(&first, entry);
    const Living living = start_living(f, shape.rank);
    DenseMap<const BasicBlock *, Instruction *> numbers;
    for (const Stretch &s : stretches)
        Wrapper(f, shape, divergence, s).wrap(living, numbers);
    // A little longer than needed, or all would start in one set of the cache.
    for (AllocaInst *variable : lasting)
        make_copies(*variable, most_threads + 16, *entry,
                    [&](Instruction &user) { return numbers.lookup(user.getParent()); });
}

} // namespace kport
