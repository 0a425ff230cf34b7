// What one iteration of a loop over elements hands to the next, such as a sum or the best value so far. The
// vectors work out all that does not depend on it, and then the lanes update it in turn, so the result is the
// plain loop's.
#include "body.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

namespace kport {
namespace {

using Slice = SmallSetVector<Instruction *, 8>;

Slice dependents(PHINode &phi, const Loop &loop) {
    Slice found;
    found.insert(&phi);
    for (size_t next = 0; next < found.size(); next++)
        for (User *user : found[next]->users())
            if (loop.contains(cast<Instruction>(user)))
                found.insert(cast<Instruction>(user));
    return found;
}

bool is_in_inner_loop(const Slice &slice, const Flow &flow) {
    return any_of(slice, [&](Instruction *i) { return flow.loops.getLoopFor(i->getParent()) != &flow.loop; });
}

// Whether the first is only ever added to, in a way that may be regrouped, and read at the end of the
// iteration.
bool is_plain_sum(const Slice &slice, const Loop &loop) {
    auto is_part = [&](Value *value) { return slice.contains(dyn_cast<Instruction>(value)); };
    Value *result = cast<PHINode>(slice.front())->getIncomingValueForBlock(loop.getLoopLatch());
    return is_part(result) && all_of(drop_begin(slice), [&](Instruction *i) {
               if (i != result &&
                   any_of(i->users(), [&](User *user) { return !loop.contains(cast<Instruction>(user)); }))
                   return false;
               if (isa<PHINode, SelectInst>(i))
                   return i->getParent() != loop.getHeader() &&
                          all_of(drop_begin(i->operands(), isa<SelectInst>(i)), is_part);
               if (count_if(i->operands(), is_part) != 1 || (isa<FPMathOperator>(i) && !i->hasAllowReassoc()))
                   return false;
               if (const auto *call = dyn_cast<IntrinsicInst>(i))
                   return call->getIntrinsicID() == Intrinsic::fmuladd && is_part(i->getOperand(2));
               return is_contained({Instruction::Add, Instruction::FAdd}, i->getOpcode()) ||
                      (is_contained({Instruction::Sub, Instruction::FSub}, i->getOpcode()) &&
                       is_part(i->getOperand(0)));
           });
}

// Each iteration then sums from zero, and adds that at its end.
void sum_by_iterations(const Slice &slice, const Loop &loop) {
    auto *total = cast<PHINode>(slice.front());
    const auto add = total->getType()->isIntegerTy() ? Instruction::Add : Instruction::FAdd;
    auto is_inside = [&](Use &use) { return loop.contains(cast<Instruction>(use.getUser())); };
    total->replaceUsesWithIf(ConstantExpr::getBinOpIdentity(add, total->getType()), is_inside);
    for (Instruction *i : slice)
        i->dropPoisonGeneratingFlags();
    Value *part = total->getIncomingValueForBlock(loop.getLoopLatch());
    Value *sum = IRBuilder<>(loop.getLoopLatch()->getTerminator()).CreateBinOp(add, total, part);
    part->replaceUsesWithIf(sum, [&](Use &use) { return use.getUser() == total || !is_inside(use); });
}

class Straightener {
  public:
    explicit Straightener(Body &analysed)
        : body(analysed), loop(body.flow.loop), b(loop.getLoopLatch()->getTerminator()) {}

    void run() {
        SmallVector<Instruction *> in_order;
        for (BasicBlock *block : body.flow.order)
            for (Instruction &i : *block)
                if (body.serial.contains(&i))
                    in_order.push_back(&i);
        body.serial.clear();
        for (Instruction *i : in_order)
            if (auto *phi = dyn_cast<PHINode>(i); !phi)
                move(*i);
            else if (phi->getParent() == loop.getHeader())
                body.serial.insert(phi);
            else
                replace_by_selects(*phi);
    }

  private:
    Body &body;
    Loop &loop;
    IRBuilder<> b;

    bool is_serial(Value *value) const {
        return body.serial.contains(dyn_cast<Instruction>(value));
    }

    Instruction *add(Instruction *i) {
        i->dropUBImplyingAttrsAndMetadata();
        body.serial.insert(b.Insert(i));
        return i;
    }

    // Zero in an iteration that did not come through the block.
    Value *at_end(Value *value, BasicBlock *block) const {
        if (is_serial(value) || loop.isLoopInvariant(value))
            return value;
        SSAUpdater updater;
        updater.Initialize(value->getType(), "");
        updater.AddAvailableValue(loop.getHeader(), Constant::getNullValue(value->getType()));
        updater.AddAvailableValue(block, value);
        return updater.GetValueAtEndOfBlock(loop.getLoopLatch());
    }

    void move(Instruction &i) {
        for (Use &operand : i.operands())
            operand = at_end(operand, i.getParent());
        i.removeFromParent();
        add(&i);
    }

    void replace_by_selects(PHINode &phi) {
        BasicBlock *block = phi.getParent();
        PHINode *way = PHINode::Create(b.getInt32Ty(), 2, "", block->begin());
        PHINode *fresh = PHINode::Create(phi.getType(), 2, "", block->begin());
        SmallSetVector<Value *, 4> brought;
        brought.insert(fresh);
        for (auto [value, from] : zip(phi.incoming_values(), phi.blocks())) {
            Value *choice = is_serial(value) ? value.get() : fresh;
            brought.insert(choice);
            way->addIncoming(b.getInt32(static_cast<uint32_t>(find(brought, choice) - brought.begin())),
                             from);
            fresh->addIncoming(is_serial(value) ? Constant::getNullValue(phi.getType()) : value.get(), from);
        }
        Value *taken = at_end(way, block), *result = at_end(fresh, block);
        for (uint32_t n = 1; n < brought.size(); n++)
            result = add(SelectInst::Create(add(new ICmpInst(CmpInst::ICMP_EQ, taken, b.getInt32(n))),
                                            brought[n], result));
        phi.replaceAllUsesWith(result);
        phi.eraseFromParent();
    }
};

} // namespace

bool find_carried(Body &body, ScalarEvolution &evolution) {
    const Loop &loop = body.flow.loop;
    for (PHINode &phi : loop.getHeader()->phis()) {
        const auto *walk =
            evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
        const auto *step = walk && walk->getLoop() == &loop
                               ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution))
                               : nullptr;
        if (step && step->getAPInt().isSignedIntN(32)) {
            body.inductions.push_back({&phi, step->getAPInt().getSExtValue()});
            continue;
        }
        const Slice slice = dependents(phi, loop);
        if (is_in_inner_loop(slice, body.flow)) {
            if (!is_plain_sum(slice, loop))
                return false;
            body.sums.push_back(&phi);
        } else if (all_of(slice, [](Instruction *i) {
                       return isa<PHINode>(i) || (!i->mayReadOrWriteMemory() && !i->getType()->isStructTy() &&
                                                  isSafeToSpeculativelyExecute(i));
                   })) {
            body.serial.insert_range(slice);
        } else {
            return false;
        }
    }
    return true;
}

void straighten_carried(Body &body) {
    for (PHINode *total : body.sums) {
        sum_by_iterations(dependents(*total, body.flow.loop), body.flow.loop);
        body.serial.insert_range(dependents(*total, body.flow.loop));
    }
    body.sums.clear();
    Straightener(body).run();
}

} // namespace kport
