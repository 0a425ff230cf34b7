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
    VectorLoop(const Shapes &analysed, const Independence &tests, unsigned last_width)
        : shapes(analysed), independence(tests), loop(shapes.body.flow.loop), before(loop.getLoopPreheader()),
          exit(loop.getExitBlock()), rest(BasicBlock::Create(before->getContext(), "vector.rest",
                                                             before->getParent(), loop.getHeader())),
          writer(shapes, independence, rest), b(writer.b) {
        if (last_width < shapes.width)
            narrow.emplace(shapes.body, last_width);
    }

    // For threads, where no value leaves an iteration.
    void replace_loop(Value *iterations) {
        const bool is_whole = computeKnownBits(iterations, before->getDataLayout()).countMinTrailingZeros() >=
                              Log2_32(shapes.width);
        open();
        writer.open_totals();
        if (is_whole)
            write_loop(iterations, false);
        else
            write_all(iterations);
        writer.close_totals();
        b.CreateBr(rest);
        b.SetInsertPoint(rest);
        b.CreateBr(exit);
        DeleteDeadBlocks(loop.getBlocks());
    }

    void precede_loop(Value *iterations, Value *is_allowed, unsigned fewest_masked) {
        open();
        const bool masks = fewest_masked < shapes.width;
        Value *end = whole_vectors(iterations);
        if (masks)
            end = b.CreateSelect(b.CreateICmpUGE(b.CreateSub(iterations, end), b.getInt64(fewest_masked)),
                                 iterations, end);
        Value *allowed = is_allowed ? b.CreateSelect(is_allowed, end, b.getInt64(0), "allowed") : end;
        for (PHINode &phi : loop.getHeader()->phis())
            starts[&phi] = phi.getIncomingValueForBlock(before);
        BasicBlock *wanted = new_block("vector.start");
        b.CreateCondBr(b.CreateIsNotNull(allowed), wanted, rest);
        note_ways_to_rest();
        b.SetInsertPoint(wanted);
        writer.open_totals();
        Scalars last;
        if (masks)
            write_all(end);
        else
            last = write_loop(end, false);
        writer.close_totals();
        for (PHINode &result : exit->phis())
            result.addIncoming(last.lookup(result.getIncomingValue(0)), b.GetInsertBlock());
        for (PHINode &phi : loop.getHeader()->phis())
            starts[&phi] = last.lookup(phi.getIncomingValueForBlock(loop.getLoopLatch()));
        place_inductions(end);
        b.CreateCondBr(b.CreateICmpEQ(end, iterations), exit, rest);
        note_ways_to_rest();
        b.SetInsertPoint(rest);
        for (PHINode &phi : loop.getHeader()->phis()) {
            PHINode *start = b.CreatePHI(phi.getType(), 3);
            for (BasicBlock *from : predecessors(rest))
                start->addIncoming(resumed[from][&phi], from);
            phi.setIncomingValueForBlock(before, start);
            phi.replaceIncomingBlockWith(before, rest);
        }
        b.CreateBr(loop.getHeader());
    }

  private:
    const Shapes &shapes;
    const Independence &independence;
    std::optional<Shapes> narrow; // for the last vectors
    Loop &loop;
    BasicBlock *before, *exit, *rest;
    Writer writer;
    IRBuilder<> &b;
    Scalars starts;                          // what the head's phis are in the first lane
    DenseMap<BasicBlock *, Scalars> resumed; // and in the plain loop, by the way that leads there

    BasicBlock *new_block(const Twine &name) const {
        return BasicBlock::Create(before->getContext(), name, before->getParent(), rest);
    }

    void open() {
        before->getTerminator()->eraseFromParent();
        b.SetInsertPoint(before);
        b.SetCurrentDebugLocation(loop.getHeader()->getTerminator()->getDebugLoc());
    }

    Value *whole_vectors(Value *iterations) {
        return b.CreateAnd(iterations, -uint64_t{shapes.width}, "whole");
    }

    void place_inductions(Value *done) {
        for (auto [phi, step] : shapes.body.inductions)
            starts[phi] = advance(b, phi->getIncomingValueForBlock(before), done, step);
    }

    void note_ways_to_rest() {
        for (BasicBlock *from : predecessors(rest))
            resumed.try_emplace(from, starts);
    }

    void write_vector(Writer &lanes, Value *done, Value *iterations_left) {
        place_inductions(done);
        lanes.b.SetInsertPoint(b.GetInsertBlock());
        for (const Induction &induction : shapes.body.inductions)
            lanes.define(induction.phi, starts[induction.phi]);
        lanes.write_body(iterations_left);
        b.SetInsertPoint(lanes.b.GetInsertBlock());
        note_ways_to_rest();
    }

    void write_if(const char *name, Value *condition, function_ref<void()> write) {
        BasicBlock *then = new_block(name), *after = new_block(name + Twine(".end"));
        b.CreateCondBr(condition, then, after);
        b.SetInsertPoint(then);
        write();
        b.CreateBr(after);
        b.SetInsertPoint(after);
    }

    // The last vector may have lanes to spare.
    void write_all(Value *end) {
        EXPECT(shapes.body.serial.empty() && exit->phis().empty());
        if (!writer.makes_room_for_two()) {
            write_loop(end, true);
            return;
        }
        Value *whole = whole_vectors(end);
        write_if("vector.whole", b.CreateIsNotNull(whole), [&] { write_loop(whole, false); });
        write_if("vector.last", b.CreateICmpNE(whole, end), [&] { write_last(whole, end); });
    }

    void write_last(Value *start, Value *end) {
        if (!narrow) {
            write_vector(writer, start, b.CreateSub(end, start));
            return;
        }
        const unsigned step = narrow->width;
        Writer lanes(*narrow, independence, rest);
        lanes.makes_room_for_two();
        BasicBlock *from = b.GetInsertBlock(), *top = new_block("vector.narrow"),
                   *after = new_block("vector.narrow.end");
        b.CreateBr(top);
        b.SetInsertPoint(top);
        PHINode *done = b.CreatePHI(b.getInt64Ty(), 2, "done");
        done->addIncoming(start, from);
        write_vector(lanes, done, b.CreateSub(end, done));
        Value *next = b.CreateNUWAdd(done, b.getInt64(step));
        done->addIncoming(next, b.GetInsertBlock());
        b.CreateCondBr(b.CreateICmpULT(next, end), top, after)
            ->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
        b.SetInsertPoint(after);
    }

    // For an end above zero. Gives what the last lane hands on. The code goes on after the loop.
    Scalars write_loop(Value *end, bool may_overshoot) {
        BasicBlock *from = b.GetInsertBlock(), *top = new_block("vector.loop");
        b.CreateBr(top);
        b.SetInsertPoint(top);
        PHINode *done = b.CreatePHI(b.getInt64Ty(), 2, "done");
        done->addIncoming(b.getInt64(0), from);
        for (PHINode &phi : loop.getHeader()->phis())
            if (shapes.body.serial.contains(&phi)) {
                starts[&phi] = b.CreatePHI(phi.getType(), 2);
                cast<PHINode>(starts[&phi])->addIncoming(phi.getIncomingValueForBlock(before), from);
            }
        write_vector(writer, done, may_overshoot ? b.CreateSub(end, done) : nullptr);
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
                       unsigned fewest_masked, unsigned last_width) {
    EXPECT(shapes.body.privates.empty() && shapes.body.sums.empty());
    VectorLoop vectors(shapes, independence, last_width);
    if (is_over_threads(shapes.body.flow.loop) && fewest_masked == 1 && !independence.holds)
        vectors.replace_loop(iterations);
    else
        vectors.precede_loop(iterations, independence.holds, fewest_masked);
}

} // namespace kport
