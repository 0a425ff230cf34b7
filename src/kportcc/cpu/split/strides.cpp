// Turns a loop that strides by the grid or the block inside out. Left as it is, each vector would leap
// through all of memory alone. So the iterations that every thread has are copied ahead of it, into a uniform
// loop with a barrier, and each of them becomes one sweep along a row.
#include "block.hpp"
#include "kportcc/cpu/axes.hpp"
#include "kportcc/cpu/flatten.hpp"
#include "kportcc/cpu/late_updates.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_instructions = 300; // a longer body hides the leaps
constexpr unsigned most_loops = 8;
constexpr uint64_t shortest_stride = 128, fewest_sweeps = 2;
constexpr int64_t steepest_start = 64, sweeps_ahead = 4;

class Inverter {
  public:
    Inverter(Loop &striding, const Divergence &d, ScalarEvolution &scev)
        : loop(striding), before(loop.getLoopPreheader()), guard(before->getSinglePredecessor()),
          function(*before->getParent()), divergence(d), evolution(scev), expander(scev, "", false),
          b(before->getContext()) {}

    bool run() {
        if (!guard || !divergence.detours.contains(guard) || loop.getExitingBlock() != loop.getLoopLatch() ||
            any_of(*before, [](const Instruction &i) { return i.mayHaveSideEffects() || isa<PHINode>(i); }))
            return false;
        b.SetInsertPoint(guard->getTerminator());
        const std::optional<Test> entry = test_in(guard, before),
                                  repeat = test_in(loop.getLoopLatch(), loop.getHeader());
        if (!entry || !repeat || !repeat->step)
            return false;
        if (const auto *step = dyn_cast<SCEVConstant>(repeat->step);
            step && step->getAPInt().ult(shortest_stride))
            return false;
        Value *sweeps = passes_of_all(*repeat);
        Value *is_worth_it = b.CreateAnd(b.CreateIsNotNull(passes_of_all(*entry)),
                                         b.CreateICmpUGE(sweeps, b.getInt64(fewest_sweeps)));
        add_sweeps(b.CreateSelect(is_worth_it, sweeps, b.getInt64(0), "sweeps"));
        return true;
    }

  private:
    // A value that rises by `slope` from each thread to the next.
    struct Ramp {
        const SCEV *value;
        int64_t slope;
    };
    // `start + iteration * step < bound`. The last ramp is the start, and the others are its narrower parts.
    struct Test {
        SmallVector<Ramp, 2> ramps;
        const SCEV *step, *bound;
        bool is_signed;
    };

    Loop &loop;
    BasicBlock *before, *guard;
    Function &function;
    const Divergence &divergence;
    ScalarEvolution &evolution;
    SCEVExpander expander;
    IRBuilder<> b;

    bool is_uniform(const SCEV *expression) const {
        return expander.isSafeToExpandAt(expression, guard->getTerminator()) &&
               !SCEVExprContains(expression, [&](const SCEV *part) {
                   return isa<SCEVAddRecExpr>(part) ||
                          (isa<SCEVUnknown>(part) && divergence.varies(cast<SCEVUnknown>(part)->getValue()));
               });
    }

    std::optional<int64_t> slope_of(const SCEV *expression, SmallVectorImpl<Ramp> &ramps) const {
        if (is_uniform(expression))
            return 0;
        if (const auto *leaf = dyn_cast<SCEVUnknown>(expression))
            return leaf->getValue() == thread_index(function, 0) ? std::optional<int64_t>(1) : std::nullopt;
        const ArrayRef<const SCEV *> parts = expression->operands();
        const auto *factor =
            isa<SCEVMulExpr>(expression) && parts.size() == 2 ? dyn_cast<SCEVConstant>(parts[0]) : nullptr;
        if (factor ? factor->getAPInt().ugt(steepest_start)
                   : !isa<SCEVAddExpr, SCEVIntegralCastExpr>(expression))
            return {};
        int64_t slope = 0;
        for (const SCEV *part : parts) {
            const std::optional<int64_t> own = slope_of(part, ramps);
            if (!own)
                return {};
            slope += *own * (factor ? factor->getAPInt().getSExtValue() : 1);
        }
        if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(expression))
            ramps.push_back({parts.front(), slope});
        return slope <= steepest_start ? std::optional(slope) : std::nullopt;
    }

    // That which leads from one block to the other.
    std::optional<Test> test_in(BasicBlock *from, const BasicBlock *to) const {
        const auto *branch = dyn_cast<BranchInst>(from->getTerminator());
        const auto *compare =
            branch && branch->isConditional() ? dyn_cast<ICmpInst>(branch->getCondition()) : nullptr;
        if (!compare || !compare->getOperand(0)->getType()->isIntegerTy())
            return {};
        CmpInst::Predicate order =
            branch->getSuccessor(0) == to ? compare->getPredicate() : compare->getInversePredicate();
        const SCEV *start = evolution.getSCEV(compare->getOperand(0)),
                   *bound = evolution.getSCEV(compare->getOperand(1));
        if (ICmpInst::isGT(order) || ICmpInst::isGE(order)) {
            std::swap(start, bound);
            order = CmpInst::getSwappedPredicate(order);
        }
        Test test{{}, nullptr, bound, CmpInst::isSigned(order)};
        if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(start))
            start = start->operands().front();
        if (const auto *walk = dyn_cast<SCEVAddRecExpr>(start); walk && walk->getLoop() == &loop) {
            start = walk->getStart();
            test.step = walk->getStepRecurrence(evolution);
        }
        const std::optional<int64_t> slope = slope_of(start, test.ramps);
        test.ramps.push_back({start, slope.value_or(0)});
        auto is_plain = [](const SCEV *number) {
            return number->getType()->isIntegerTy(32) || number->getType()->isIntegerTy(64);
        };
        if (ICmpInst::isEquality(order) || !slope || !is_uniform(bound) || !is_plain(bound) ||
            (test.step && !is_uniform(test.step)) ||
            !all_of(test.ramps, [&](Ramp ramp) { return is_plain(ramp.value); }))
            return {};
        return test;
    }

    Value *expand(const SCEV *expression, bool is_signed = false) {
        return b.CreateIntCast(
            b.CreateFreeze(expander.expandCodeFor(expression, nullptr, b.GetInsertPoint())), b.getInt64Ty(),
            is_signed);
    }

    // Below it, signs and wrapping are of no concern.
    Value *limit_of(const SCEV *number) {
        return b.getInt64(uint64_t{1} << std::min(number->getType()->getIntegerBitWidth() - 1, 62U));
    }

    // How many times in a row all threads surely pass it.
    Value *passes_of_all(const Test &test) {
        ValueToSCEVMapTy as_first{{thread_index(function, 0), evolution.getZero(b.getInt64Ty())}};
        Value *is_plain = b.getTrue(), *last = nullptr;
        for (const Ramp &ramp : test.ramps) {
            Value *first = expand(SCEVParameterRewriter::rewrite(ramp.value, evolution, as_first));
            last = advance(b, first, b.CreateSub(thread_count(function, 0), b.getInt64(1)), ramp.slope);
            is_plain = b.CreateAnd(b.CreateICmpULT(b.CreateOr(first, last), limit_of(ramp.value)), is_plain);
        }
        Value *bound =
            b.CreateBinaryIntrinsic(test.is_signed ? Intrinsic::smin : Intrinsic::umin,
                                    expand(test.bound, test.is_signed), limit_of(test.ramps.back().value));
        Value *step = test.step ? expand(test.step) : b.getInt64(1);
        is_plain =
            b.CreateAnd({is_plain, b.CreateICmpSLT(last, bound), b.CreateICmpSGT(step, b.getInt64(0))});
        Value *more = b.CreateUDiv(b.CreateAdd(bound, b.CreateNot(last)),
                                   b.CreateBinaryIntrinsic(Intrinsic::umax, step, b.getInt64(1)));
        return b.CreateSelect(is_plain, b.CreateAdd(more, b.getInt64(1)), b.getInt64(0));
    }

    // Null if it is no counter.
    Value *step_of(PHINode &phi) {
        const auto *walk =
            evolution.isSCEVable(phi.getType()) ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(&phi)) : nullptr;
        const SCEV *step = walk && walk->getLoop() == &loop ? walk->getStepRecurrence(evolution) : nullptr;
        return step && is_uniform(step) ? expander.expandCodeFor(step, nullptr, b.GetInsertPoint()) : nullptr;
    }

    Value *counted_on(Value *start, Value *step, Value *iterations) {
        Value *way = b.CreateMul(b.CreateZExtOrTrunc(iterations, step->getType()), step);
        return start->getType()->isPointerTy() ? b.CreatePtrAdd(start, way) : b.CreateAdd(start, way);
    }

    bool is_by_grid(Value *step) const {
        return SCEVExprContains(evolution.getSCEV(step), [](const SCEV *part) {
            return isa<SCEVUnknown>(part) && isa<LoadInst>(cast<SCEVUnknown>(part)->getValue());
        });
    }

    static void fetch_ahead(LoadInst &load, int64_t stride, Value *step, Value *is_wanted) {
        IRBuilder<> at(&load);
        Value *units = at.CreateSelect(is_wanted, at.CreateZExt(step, at.getInt64Ty()), at.getInt64(0));
        at.CreateIntrinsic(Intrinsic::prefetch, at.getPtrTy(),
                           {advance(at, load.getPointerOperand(), units, stride * sweeps_ahead),
                            at.getInt32(0), at.getInt32(3), at.getInt32(1)});
    }

    // The processor does not foresee a leap over the other blocks' shares, and those end with the array.
    // After a block's own row there mostly comes the next block's, which arrives during its barriers.
    void fetch_ahead(PHINode &counter, Value *step, const ValueToValueMapTy &twins, Value *has_sweeps,
                     Value *has_more) {
        SmallPtrSet<const Value *, 8> structs;
        for (auto [load, stride] : loads_that_follow(counter, loop)) {
            const Value *place = load->getPointerOperand();
            if (memory_of(place, function) == Memory::own ||
                !structs.insert(place->stripInBoundsConstantOffsets()).second)
                continue;
            fetch_ahead(*cast<LoadInst>(twins.lookup(load)), stride, step,
                        is_by_grid(step) ? has_more : has_sweeps);
            if (!is_by_grid(step))
                fetch_ahead(*load, stride, step, has_sweeps);
        }
    }

    // Each thread still has an iteration left afterwards, so the loop and its guard stay as they are.
    void add_sweeps(Value *sweeps) {
        SmallVector<std::pair<PHINode *, Value *>> steps;
        for (PHINode &phi : loop.getHeader()->phis())
            steps.emplace_back(&phi, step_of(phi));
        ValueToValueMapTy twins;
        SmallVector<BasicBlock *> copied;
        for (BasicBlock *block : concat<BasicBlock *const>(ArrayRef(before), loop.getBlocks()))
            twins[block] = copied.emplace_back(CloneBasicBlock(block, twins, ".sweep", &function));
        remapInstructionsInBlocks(copied, twins);
        auto twin = [&](Value *value) -> Value * { return twins.count(value) ? &*twins[value] : value; };
        BasicBlock *after = guard->splitBasicBlock(guard->getTerminator(), "swept"), *head = copied[1],
                   *latch = cast<BasicBlock>(twin(loop.getLoopLatch()));
        b.SetInsertPoint(guard->getTerminator());
        Value *has_sweeps = b.CreateIsNotNull(sweeps);
        ReplaceInstWithInst(guard->getTerminator(), BranchInst::Create(copied.front(), after, has_sweeps));

        PHINode *done = PHINode::Create(b.getInt64Ty(), 2, "sweep", head->begin());
        latch->getTerminator()->eraseFromParent();
        b.SetInsertPoint(latch);
        Instruction *barrier = add_barrier(b);
        Value *next = b.CreateNUWAdd(done, b.getInt64(1));
        b.CreateCondBr(b.CreateICmpULT(next, sweeps), head, after)
            ->setMetadata(LLVMContext::MD_loop,
                          loop_with(b.getContext(), over_sweeps, finished_loop(b.getContext())));
        done->addIncoming(b.getInt64(0), copied.front());
        done->addIncoming(next, latch);

        b.SetInsertPoint(head->getFirstInsertionPt());
        Value *has_more = b.CreateICmpULE(b.CreateAdd(done, b.getInt64(sweeps_ahead)), sweeps);
        for (auto [phi, step] : steps)
            if (step)
                fetch_ahead(*phi, step, twins, has_sweeps, has_more);

        // A counter is worked out, so that the vectoriser sees its stride.
        for (auto [phi, step] : steps) {
            Value *start = phi->getIncomingValueForBlock(before), *resumed = nullptr;
            auto *copy = cast<PHINode>(twin(phi));
            if (step) {
                b.SetInsertPoint(head->getFirstInsertionPt());
                copy->replaceAllUsesWith(
                    counted_on(copy->getIncomingValueForBlock(copied.front()), step, done));
                copy->eraseFromParent();
                b.SetInsertPoint(before->getTerminator());
                resumed = counted_on(start, step, sweeps);
            } else {
                // As two phis it would be copied from one to the other in each sweep.
                AllocaInst *kept = IRBuilder<>(&function.getEntryBlock().front())
                                       .CreateAlloca(phi->getType(), nullptr, phi->getName() + ".kept");
                for (BasicBlock *from : {copied.front(), latch})
                    IRBuilder<>(from == latch ? barrier : from->getTerminator())
                        .CreateStore(copy->getIncomingValueForBlock(from), kept);
                b.SetInsertPoint(head->getFirstInsertionPt());
                copy->replaceAllUsesWith(b.CreateLoad(phi->getType(), kept));
                copy->eraseFromParent();
                b.SetInsertPoint(before->getTerminator());
                resumed = b.CreateSelect(has_sweeps, b.CreateLoad(phi->getType(), kept), start);
            }
            phi->setIncomingValueForBlock(before, resumed);
        }
    }
};

bool may_gain(const Loop &loop) {
    size_t size = 0;
    for (const BasicBlock *block : loop.blocks())
        size += block->size();
    return loop.isInnermost() && loop.getLoopPreheader() && loop.getLoopLatch() &&
           size <= most_instructions && any_in(loop.getBlocks(), IsaPred<LoadInst, StoreInst>) &&
           none_of(loop.getHeader()->phis(),
                   [](const PHINode &phi) { return phi.getType()->isIntegerTy(1); }) &&
           !any_in(loop.getBlocks(),
                   [](const Instruction &i) { return is_barrier(i) || is_warp_operation(i); });
}

// As one thread's loop it may get no vectors.
bool may_need_threads(const Loop &loop) {
    return any_in(loop.getBlocks(), [&](const Instruction &i) {
        return calls_atomic(i) ||
               (isa<PHINode>(i) && i.getParent() == loop.getHeader() && i.getType()->isFloatingPointTy());
    });
}

} // namespace

bool invert_stride_loops(Function &f, Rows rows) {
    bool has_any = false;
    SmallPtrSet<const BasicBlock *, 8> tried;
    for (bool has_changed = true; has_changed && tried.size() < most_loops;) {
        LoopAnalyses analyses(f);
        std::optional<Divergence> divergence;
        has_changed = false;
        for (Loop *loop : analyses.loops.getLoopsInPreorder())
            if (!has_changed && may_gain(*loop) && (!rows.are_rare || may_need_threads(*loop)) &&
                tried.insert(loop->getHeader()).second) {
                if (!divergence)
                    divergence = find_divergence(f, Uniformity::everywhere);
                has_changed = !divergence->endless && Inverter(*loop, *divergence, analyses.evolution).run();
            }
        has_any |= has_changed;
    }
    return has_any;
}

} // namespace kport
