// Wraps each stretch in loops over the threads: along z, along y, and along the row, which gets the vectors.
#include "block.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

// Rows of a tile are mostly 16 long.
constexpr unsigned most_lanes_in_a_tile = 16, most_lanes_in_a_line = 32;

// Not that in a helper, which would tell nothing. kport's own code has no lines.
DILocation *line_in_kernel(const Instruction &i) {
    DILocation *outermost = nullptr;
    for (DILocation *at = i.getDebugLoc(); at; at = at->getInlinedAt())
        if (at->getLine() && !at->getScope()->getSubprogram()->getName().starts_with("kp_"))
            outermost = at;
    return outermost;
}

class Wrapper {
  public:
    Wrapper(Function &f, Rows of_block, Divergence &d, const Stretch &stretch)
        : function(f), rows(of_block), divergence(d), s(stretch), b(f.getContext()) {}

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
        is_whole_row = !prefix.test || prefix.is_for_the_rest;
        BasicBlock *before = s.common.front(),
                   *after =
                       s.common.back()->splitBasicBlock(s.common.back()->getTerminator(), "threads.done");
        BasicBlock *first = before->splitBasicBlock(before->getFirstInsertionPt(), "thread");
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
        Value *any_ended = living.ask_if_any_ended(before);
        for (unsigned axis = rows.rank; axis-- > 0;)
            place[axis] = add_loop(before, last, counts[axis], axis);
        b.SetInsertPoint(before->getTerminator());
        Instruction *number = use_own_place(place);
        BasicBlock *next_thread = last->getSingleSuccessor();
        if (any_ended)
            living.skip_the_ended(any_ended, number, next_thread);
        if (living.note_ends(body, number, next_thread))
            living.return_if_all_ended(after);
        for (const BasicBlock *block : body)
            numbers[block] = number;
    }

  private:
    Function &function;
    const Rows rows;
    Divergence &divergence;
    const Stretch &s;
    IRBuilder<> b;
    Blocks body;
    bool is_whole_row = true;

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
        Value *whole = b.CreateAnd(thread_count(function, 0), -uint64_t{rows.is_usual ? rows.warp_size : 1});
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
    Value *add_loop(BasicBlock *&before, BasicBlock *last, Value *count, unsigned axis) {
        const std::string name(1, "xyz"[axis]);
        BasicBlock *inner = before->getSingleSuccessor(), *exit = last->getSingleSuccessor();
        BasicBlock *header = BasicBlock::Create(b.getContext(), "threads." + name, &function, inner),
                   *latch = BasicBlock::Create(b.getContext(), "threads." + name + ".next", &function, exit);
        before->getTerminator()->eraseFromParent();
        last->getTerminator()->setSuccessor(0, latch);
        b.SetInsertPoint(before);
        b.CreateCondBr(b.CreateIsNotNull(count), header, exit);
        b.SetInsertPoint(header);
        PHINode *index = b.CreatePHI(b.getInt64Ty(), 2, name);
        b.CreateBr(inner);
        b.SetInsertPoint(latch);
        Value *next = b.CreateAdd(index, b.getInt64(1), "", true, true);
        b.CreateCondBr(b.CreateICmpULT(next, count), header, exit)
            ->setMetadata(LLVMContext::MD_loop, hints(axis == 0));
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
                if (DILocation *own = i.isTerminator() ? nullptr : line_in_kernel(i))
                    line = own;
        return line;
    }

    MDNode *hints(bool is_row) {
        // LLVM's vectoriser cannot know that threads are independent.
        SmallVector<LoopOption, 4> options{stays_rolled, has_its_vectors};
        if (is_row)
            options.push_back({over_threads, !rows.is_usual                      ? 0
                                             : rows.are_joined && !rows.are_rare ? most_lanes
                                             : rows.rank > 1                     ? most_lanes_in_a_tile
                                                                                 : most_lanes_in_a_line});
        else
            options.push_back(over_rows);
        if (is_row && !rows.are_rare &&
            (rows.are_joined || (rows.is_usual && rows.rank == 1 && is_whole_row &&
                                 !any_in(body.getArrayRef(), is_warp_operation))))
            options.push_back(has_long_rows);
        if (is_row && any_in(body.getArrayRef(), is_warp_operation))
            options.push_back({over_warps, rows.warp_size});
        DILocation *line = last_line();
        return loop_with(b.getContext(), options,
                         line ? MDNode::get(b.getContext(), {nullptr, line}) : nullptr);
    }

    // Returns the thread's number in its block.
    Instruction *use_own_place(Value *const (&place)[3]) {
        Value *row = b.CreateAdd(b.CreateMul(place[2], thread_count(function, 1)), place[1]);
        for (BasicBlock *block : body)
            for (Instruction &i : *block)
                for (unsigned axis = 0; axis < 3; axis++)
                    i.replaceUsesOfWith(thread_index(function, axis), place[axis]);
        Value *start = rows.rank > 1 ? b.CreateMul(row, thread_count(function, 0)) : b.getInt64(0);
        return b.Insert(BinaryOperator::CreateNUWAdd(start, place[0]), "number");
    }
};

} // namespace

void make_thread_loops(Function &f, Rows rows, Divergence &divergence,
                       const std::vector<Stretch> &stretches) {
    const std::vector<AllocaInst *> lasting = lasting_variables(f, stretches);
    BasicBlock &first = f.getEntryBlock(),
               *entry = BasicBlock::Create(f.getContext(), "variables", &f, &first);
    for (Instruction &i : make_early_inc_range(first))
        if (auto *variable = dyn_cast<AllocaInst>(&i)) {
            i.moveBefore(*entry, entry->end());
            if (is_of_whole_block(i))
                IRBuilder<>(entry).CreateStore(Constant::getNullValue(variable->getAllocatedType()),
                                               variable);
            else
                i.setMetadata(for_one_iteration, MDNode::get(f.getContext(), {}));
        }
    BranchInst::Create(&first, entry);
    const Living living(f, rows.rank);
    DenseMap<const BasicBlock *, Instruction *> numbers;
    for (const Stretch &s : stretches)
        Wrapper(f, rows, divergence, s).wrap(living, numbers);
    // A little longer than needed, or all would start in one set of the cache.
    for (AllocaInst *variable : lasting)
        make_copies(*variable, most_threads + 16, *entry,
                    [&](Instruction &user) { return numbers.lookup(user.getParent()); });
}

} // namespace kport
