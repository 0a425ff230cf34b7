#include "block.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

using Arrays = MapVector<AllocaInst *, AllocaInst *>;

class Wrapper {
  public:
    Wrapper(Function &f, Divergence &d, const Stretch &stretch)
        : function(f), divergence(d), s(stretch), b(f.getContext()) {}

    // The first block keeps the uniform phis and gets the uniform work, and the last one's branch moves after
    // the loops.
    void wrap(unsigned rank, const Arrays &arrays) {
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
        for (unsigned axis = rank; axis-- > 0;)
            place[axis] = add_loop(before, last, counts[axis], axis == 0);
        b.SetInsertPoint(&first->front());
        use_own_place(place, arrays);
    }

  private:
    Function &function;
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
        if (!prefix.test)
            return thread_count(function, 0);
        Value *count = prefix.is_signed
                           ? b.CreateBinaryIntrinsic(Intrinsic::smax, prefix.count,
                                                     Constant::getNullValue(prefix.count->getType()))
                           : prefix.count;
        prefix.test->replaceUsesWithIf(b.getTrue(), [&](Use &use) {
            return body.contains(cast<Instruction>(use.getUser())->getParent());
        });
        return b.CreateBinaryIntrinsic(Intrinsic::umin, b.CreateZExtOrTrunc(count, b.getInt64Ty()),
                                       thread_count(function, 0));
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

    // Threads are independent between barriers, so a row needs no facts about aliases. The exceptions are
    // atomics, which are volatile at block scope. A row is short, so one vector at a time is enough.
    MDNode *hints(bool is_row) {
        LLVMContext &c = b.getContext();
        SmallVector<Metadata *, 4> parts{nullptr,
                                         MDNode::get(c, MDString::get(c, "llvm.loop.unroll.disable"))};
        if (DILocation *line = last_line())
            parts.push_back(line);
        if (is_row) {
            MDNode *group = MDNode::getDistinct(c, {});
            for (BasicBlock *block : body)
                for (Instruction &i : *block)
                    if (isa<LoadInst, StoreInst>(i) && !i.isVolatile() && !i.isAtomic())
                        i.setMetadata(LLVMContext::MD_access_group, group);
            parts.push_back(MDNode::get(c, {MDString::get(c, "llvm.loop.parallel_accesses"), group}));
            parts.push_back(MDNode::get(
                c, {MDString::get(c, "llvm.loop.interleave.count"), ConstantAsMetadata::get(b.getInt32(1))}));
        }
        MDNode *node = MDNode::getDistinct(c, parts);
        node->replaceOperandWith(0, node);
        return node;
    }

    void use_own_place(Value *const (&place)[3], const Arrays &arrays) {
        Value *number = place[2];
        for (unsigned axis = 2; axis-- > 0;)
            number = b.CreateAdd(b.CreateMul(number, thread_count(function, axis), "", true, true),
                                 place[axis], "", true, true);
        DenseMap<Value *, Value *> own;
        for (unsigned axis = 0; axis < 3; axis++)
            own[thread_index(function, axis)] = place[axis];
        for (BasicBlock *block : body)
            for (Instruction &i : *block)
                for (Use &operand : i.operands()) {
                    AllocaInst *array = arrays.lookup(dyn_cast<AllocaInst>(operand));
                    if (array && !own.contains(operand))
                        own[operand] = b.CreateInBoundsGEP(array->getAllocatedType()->getArrayElementType(),
                                                           array, number);
                    if (Value *replacement = own.lookup(operand))
                        operand.set(replacement);
                }
    }
};

} // namespace

void make_thread_loops(Function &f, unsigned rank, Divergence &divergence,
                       const std::vector<Stretch> &stretches) {
    Arrays arrays;
    for (Instruction &i : f.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&i))
            arrays[variable] = nullptr;
    BasicBlock *entry = BasicBlock::Create(f.getContext(), "", &f, &f.getEntryBlock());
    IRBuilder<> b(entry);
    for (auto &[variable, array] : arrays) {
        uint64_t bytes = alignTo(variable->getAllocationSize(f.getDataLayout()).value_or(TypeSize::getZero()),
                                 variable->getAlign());
        // A little longer than needed, or all would start in one set of the cache.
        array = b.CreateAlloca(ArrayType::get(ArrayType::get(b.getInt8Ty(), bytes), most_threads + 16));
        array->setAlignment(std::max(variable->getAlign(), Align(64)));
        variable->moveAfter(array);
    }
    b.CreateBr(entry->getNextNode());
    for (const Stretch &s : stretches)
        Wrapper(f, divergence, s).wrap(rank, arrays);
}

} // namespace kport
