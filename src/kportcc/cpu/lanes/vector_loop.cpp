// The loop over vectors. The iterations that are left over run under a mask, or else in the plain loop.
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kport {
namespace {

using Scalars = DenseMap<Value *, Value *>;

class VectorLoop {
  public:
    VectorLoop(const Shapes &analysed, const Independence &independence)
        : shapes(analysed), loop(shapes.body.flow.loop), before(loop.getLoopPreheader()),
          exit(loop.getExitBlock()), top(new_block("vector.loop")), rest(new_block("vector.rest")),
          writer(shapes, independence, rest), b(writer.b) {}

    // For threads, where no value leaves an iteration.
    void replace_loop(Value *iterations) {
        EXPECT(shapes.body.serial.empty() && exit->phis().empty());
        const bool is_whole = computeKnownBits(iterations, before->getDataLayout()).countMinTrailingZeros() >=
                              Log2_32(shapes.width);
        open();
        write_loop(iterations, !is_whole);
        b.CreateBr(rest);
        b.SetInsertPoint(rest);
        b.CreateBr(exit);
        DeleteDeadBlocks(loop.getBlocks());
    }

    void precede_loop(Value *iterations, Value *is_allowed) {
        open();
        Value *whole = b.CreateAnd(iterations, -uint64_t{shapes.width}, "whole");
        const Scalars last = write_loop(
            is_allowed ? b.CreateSelect(is_allowed, whole, b.getInt64(0), "allowed") : whole, false);
        BasicBlock *finished = b.GetInsertBlock();
        b.CreateCondBr(b.CreateICmpEQ(whole, iterations), exit, rest);
        for (PHINode &result : exit->phis())
            result.addIncoming(last.lookup(result.getIncomingValue(0)), finished);
        b.SetInsertPoint(rest);
        for (PHINode &phi : loop.getHeader()->phis()) {
            PHINode *start = b.CreatePHI(phi.getType(), 3);
            for (BasicBlock *from : predecessors(rest))
                start->addIncoming(from == before ? phi.getIncomingValueForBlock(before)
                                   : from == finished
                                       ? last.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch()))
                                       : starts[&phi],
                                   from);
            phi.setIncomingValueForBlock(before, start);
            phi.replaceIncomingBlockWith(before, rest);
        }
        b.CreateBr(loop.getHeader());
    }

  private:
    const Shapes &shapes;
    Loop &loop;
    BasicBlock *before, *exit, *top, *rest;
    Writer writer;
    IRBuilder<> &b;
    Scalars starts; // what the head's phis are in the first lane

    BasicBlock *new_block(const char *name) const {
        return BasicBlock::Create(before->getContext(), name, before->getParent(), loop.getHeader());
    }

    void open() {
        before->getTerminator()->eraseFromParent();
        b.SetInsertPoint(before);
        b.SetCurrentDebugLocation(loop.getHeader()->getTerminator()->getDebugLoc());
    }

    // Gives what the last lane hands on. The code goes on after the loop.
    Scalars write_loop(Value *end, bool may_overshoot) {
        b.CreateCondBr(b.CreateIsNotNull(end), top, rest);
        b.SetInsertPoint(top);
        PHINode *done = b.CreatePHI(b.getInt64Ty(), 2, "done");
        done->addIncoming(b.getInt64(0), before);
        for (PHINode &phi : loop.getHeader()->phis())
            if (shapes.body.serial.contains(&phi)) {
                starts[&phi] = b.CreatePHI(phi.getType(), 2);
                cast<PHINode>(starts[&phi])->addIncoming(phi.getIncomingValueForBlock(before), before);
            }
        for (auto [phi, step] : shapes.body.inductions)
            writer.define(phi, starts[phi] = advance(b, phi->getIncomingValueForBlock(before), done, step));
        writer.write_body(may_overshoot ? b.CreateSub(end, done) : nullptr);
        const Scalars last = may_overshoot ? Scalars() : write_serial_part();
        Value *next = b.CreateNUWAdd(done, b.getInt64(shapes.width), "done.next");
        done->addIncoming(next, b.GetInsertBlock());
        for (PHINode &phi : loop.getHeader()->phis())
            if (shapes.body.serial.contains(&phi))
                cast<PHINode>(starts[&phi])
                    ->addIncoming(last.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch())),
                                  b.GetInsertBlock());
        BasicBlock *after = new_block("vector.done");
        b.CreateCondBr(b.CreateICmpULT(next, end), top, after)
            ->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
        b.SetInsertPoint(after);
        return last;
    }

    Scalars write_serial_part() {
        Scalars now = starts;
        unsigned lane = 0;
        auto current = [&](Value *value) {
            return shapes.body.serial.contains(dyn_cast<Instruction>(value)) ? now[value]
                                                                             : writer.lane_of(value, lane);
        };
        for (;; lane++) {
            for (Instruction *i : shapes.body.serial)
                if (!isa<PHINode>(i)) {
                    EXPECT(i->getParent() == loop.getLoopLatch());
                    Instruction *twin = i->clone();
                    for (Use &operand : twin->operands())
                        operand = current(operand);
                    now[i] = b.Insert(twin);
                }
            if (lane + 1 == shapes.width)
                break;
            Scalars handed_on;
            for (Instruction *i : shapes.body.serial)
                if (auto *phi = dyn_cast<PHINode>(i))
                    handed_on[phi] = current(phi->getIncomingValueForBlock(loop.getLoopLatch()));
            now = std::move(handed_on);
        }
        Scalars last;
        for (BasicBlock *block : {loop.getHeader(), exit})
            for (const PHINode &phi : block->phis()) {
                Value *brought = phi.getIncomingValueForBlock(loop.getLoopLatch());
                last[brought] = current(brought);
            }
        return last;
    }
};

} // namespace

Value *advance(IRBuilder<> &b, Value *start, Value *steps, int64_t stride) {
    Value *distance = b.CreateMul(steps, ConstantInt::getSigned(steps->getType(), stride));
    return start->getType()->isPtrOrPtrVectorTy()
               ? b.CreatePtrAdd(start, distance)
               : b.CreateAdd(start, b.CreateSExtOrTrunc(distance, start->getType()));
}

MDNode *finished_loop(LLVMContext &context) {
    return loop_with(context, {stays_rolled, has_its_vectors});
}

void write_vector_loop(const Shapes &shapes, Value *iterations, const Independence &independence,
                       bool masks_the_rest) {
    EXPECT(shapes.body.privates.empty() && shapes.body.sums.empty());
    VectorLoop vectors(shapes, independence);
    if (masks_the_rest)
        vectors.replace_loop(iterations);
    else
        vectors.precede_loop(iterations, independence.holds);
}

} // namespace kport
