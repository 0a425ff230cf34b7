// Cuts a long loop into segments, in each of which its guesses hold: `i < n` stays true, `i / n` stays the
// same, a clamp does nothing and an int does not wrap. So the edges of a row come apart from its middle, as
// in code written for a CPU, and no vector has to test them.
// Expects: any IR.
// Leaves: each such loop inside a loop over segments, with those values as plain counters. If a guess may
// fail for long, a loose copy without them takes the iterations that no long segment has.
#include "kportcc/cpu/cpu.hpp"
#include "writer.hpp"

#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr size_t most_instructions = 1500;
constexpr unsigned most_loops = 32;       // each analyses the whole function anew
constexpr uint64_t shortest_segment = 12; // a shorter one costs more to set up than it saves
constexpr uint64_t shortest_period = 64;  // of `i & 15` and its kin, which whole vectors keep to
constexpr uint64_t longest_burst = 4096;  // of the loose copy, before it looks for a segment again
constexpr unsigned usual_width = 8;

class Segmenter {
  public:
    explicit Segmenter(const Body &analysed)
        : body(analysed), loop(body.flow.loop), shapes(body, usual_width), b(loop.getHeader()->getContext()) {
        for (auto [phi, step] : body.inductions)
            if (!shapes[phi].varies)
                foreseeable.insert(phi);
        for (BasicBlock *block : body.flow.order)
            for (Instruction &i : *block)
                if (can_foresee(i))
                    foreseeable.insert(&i);
        for (BasicBlock *block : body.flow.order)
            for (Instruction &i : *block)
                if (Value *pointer = getLoadStorePointerOperand(&i))
                    want(pointer);
                else if (i.isTerminator() ? block != loop.getLoopLatch() : calls_atomic(i))
                    want(i.getOperand(0));
                else if (i.isIntDivRem())
                    want(&i);
    }

    bool gains() const {
        return !slopes.empty();
    }

    void run(Value *iterations) {
        BasicBlock *before = loop.getLoopPreheader(), *exit = loop.getExitBlock();
        head = before->splitBasicBlock(before->getTerminator(), "segment");
        b.SetInsertPoint(head->getTerminator());
        b.SetCurrentDebugLocation(loop.getHeader()->getTerminator()->getDebugLoc());
        PHINode *done = b.CreatePHI(b.getInt64Ty(), 2, "passed"),
                *burst = b.CreatePHI(b.getInt64Ty(), 2, "burst");
        done->addIncoming(b.getInt64(0), before);
        burst->addIncoming(b.getInt64(1), before);
        BasicBlock *after = exit->splitBasicBlock(exit->getFirstNonPHIIt(), "segments.end");
        resume_phis(before, exit, done);

        Value *left = b.CreateSub(iterations, done), *reach = left, *is_on = b.getTrue();
        bool may_fail = false;
        for (Instruction *i : wanted)
            may_fail |= foresee(*i, reach, is_on);
        Value *length = reach, *next_burst = burst, *is_steady = nullptr;
        if (may_fail) {
            is_steady = b.CreateAnd(is_on, b.CreateICmpUGE(reach, least(left, b.getInt64(shortest_segment))));
            length = b.CreateSelect(is_steady, reach, least(left, burst));
            next_burst = b.CreateSelect(is_steady, b.getInt64(1),
                                        least(b.CreateShl(burst, 1), b.getInt64(longest_burst)));
        }
        Value *counter = count_to(length);
        if (may_fail)
            add_loose_copy(is_steady);
        steady_values(counter);

        exit->getTerminator()->eraseFromParent();
        b.SetInsertPoint(exit);
        Value *next = b.CreateNUWAdd(done, length);
        b.CreateCondBr(b.CreateICmpULT(next, iterations), head, after)
            ->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
        done->addIncoming(next, exit);
        burst->addIncoming(next_burst, exit);
    }

  private:
    const Body &body;
    Loop &loop;
    const Shapes shapes;
    IRBuilder<> b;
    BasicBlock *head = nullptr;
    SmallPtrSet<const Value *, 32> foreseeable, seen;
    SmallSetVector<Instruction *, 32> wanted; // each after its operands
    MapVector<Instruction *, Slope> slopes;
    DenseMap<Value *, Value *> starts; // what each is in the segment's first iteration

    Value *least(Value *one, Value *other) {
        return b.CreateBinaryIntrinsic(Intrinsic::umin, one, other);
    }

    std::optional<Slope> slope_of(const Instruction &i) const {
        const bool moves =
            any_of(i.operands(), [&](const Use &operand) { return shapes[operand].stride != 0; });
        return moves ? shapes.slope_of(i) : std::nullopt;
    }

    bool can_foresee(const Instruction &i) const {
        if (shapes[&i].varies || isa<PHINode>(i) || i.mayReadOrWriteMemory() ||
            !i.getType()->isIntOrPtrTy() || !(i.isIntDivRem() || isSafeToSpeculativelyExecute(&i)))
            return false;
        const std::optional<Slope> slope = slope_of(i);
        if (slope && slope->period &&
            slope->period / static_cast<uint64_t>(shapes[i.getOperand(0)].stride) < shortest_period)
            return false;
        return all_of(i.operands(), [&](const Use &operand) {
            return loop.isLoopInvariant(operand) || foreseeable.contains(operand);
        });
    }

    // A guess matters only on the way to an address, a branch or a division.
    void want(Value *value) {
        auto *i = dyn_cast<Instruction>(value);
        if (!i || !loop.contains(i) || shapes[i].varies || !seen.insert(i).second ||
            (isa<PHINode>(i) && i->getParent() == loop.getHeader()))
            return;
        for (Value *operand : i->operands())
            want(operand);
        if (!foreseeable.contains(i))
            return;
        wanted.insert(i);
        if (const std::optional<Slope> slope = slope_of(*i))
            slopes[i] = *slope;
    }

    // Each segment starts where the one before has ended.
    void resume_phis(BasicBlock *before, BasicBlock *exit, Value *done) {
        for (PHINode &phi : loop.getHeader()->phis()) {
            Value *start = phi.getIncomingValueForBlock(head);
            const auto *induction =
                find_if(body.inductions, [&](Induction each) { return each.phi == &phi; });
            if (induction != body.inductions.end()) {
                starts[&phi] = advance(b, b.CreateFreeze(start), done, induction->step);
            } else {
                PHINode *kept = PHINode::Create(phi.getType(), 2, phi.getName(), head->begin()),
                        *left = PHINode::Create(phi.getType(), 2, "", exit->begin());
                left->addIncoming(phi.getIncomingValueForBlock(loop.getLoopLatch()), loop.getLoopLatch());
                kept->addIncoming(start, before);
                kept->addIncoming(left, exit);
                starts[&phi] = kept;
            }
            phi.setIncomingValueForBlock(head, starts[&phi]);
        }
    }

    Value *start_of(Value *value) const {
        return starts.lookup_or(value, value);
    }

    // For operands that stay the same. The loop may never come to it, so it must not trap here.
    Value *divide_safely(Instruction &division) {
        Value *dividend = b.CreateFreeze(start_of(division.getOperand(0))),
              *divisor = b.CreateFreeze(start_of(division.getOperand(1)));
        const auto operation = static_cast<Instruction::BinaryOps>(division.getOpcode());
        const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
        Value *one = ConstantInt::get(division.getType(), 1);
        Value *may_trap =
            is_signed ? b.CreateICmpULE(b.CreateAdd(divisor, one), one) : b.CreateIsNull(divisor);
        Value *result = b.CreateBinOp(operation, dividend, b.CreateSelect(may_trap, one, divisor));
        return operation == Instruction::SDiv ? b.CreateSelect(may_trap, b.CreateNeg(result), result)
                                              : result;
    }

    // Whether its guess may fail for long.
    bool foresee(Instruction &i, Value *&reach, Value *&is_on) {
        const auto *found = slopes.find(&i);
        if (found == slopes.end()) {
            Value *start = i.isIntDivRem() ? divide_safely(i)
                                           : first_lane_of(b, shapes, i,
                                                           [&](Value *operand) { return start_of(operand); });
            starts[&i] = start;
            return false;
        }
        const Slope slope = found->second;
        const Leeway leeway =
            measure_slope(b, shapes, i, slope, [&](Value *operand) { return start_of(operand); });
        starts[&i] = leeway.first;
        is_on = b.CreateAnd(leeway.is_on, is_on);
        for (Value *distance : leeway.distances) {
            Value *steps = b.CreateUDiv(
                b.CreateZExt(distance, b.getInt64Ty()),
                b.getInt64(static_cast<uint64_t>(std::abs(shapes[i.getOperand(slope.operand)].stride))));
            reach = b.CreateNUWAdd(least(b.CreateSub(reach, b.getInt64(1)), steps), b.getInt64(1));
        }
        return may_fail_for_long(i, slope);
    }

    // As a loop over threads must.
    Value *count_to(Value *length) {
        const IRBuilderBase::InsertPointGuard guard(b);
        BasicBlock *latch = loop.getLoopLatch();
        auto *back = cast<BranchInst>(latch->getTerminator());
        PHINode *counter = PHINode::Create(b.getInt64Ty(), 2, "in_segment", loop.getHeader()->begin());
        b.SetInsertPoint(back);
        Value *next = b.CreateAdd(counter, b.getInt64(1), "", true, true);
        counter->addIncoming(b.getInt64(0), head);
        counter->addIncoming(next, latch);
        back->setCondition(b.CreateICmpULT(next, length));
        if (back->getSuccessor(0) != loop.getHeader())
            back->swapSuccessors();
        return counter;
    }

    void add_loose_copy(Value *is_steady) {
        const BlockList copy = copy_loop(loop, ".loose", [&](const Loop &part) {
            return loop_with(b.getContext(), {is_loose, stays_rolled, has_its_vectors}, part.getLoopID());
        });
        ReplaceInstWithInst(head->getTerminator(),
                            BranchInst::Create(loop.getHeader(), copy.front(), is_steady));
    }

    void steady_values(Value *counter) {
        b.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
        for (Instruction *i : wanted) {
            const int64_t stride = shapes[i].stride;
            if (!stride || slopes.contains(i) || isa<SelectInst, FreezeInst>(i))
                i->replaceAllUsesWith(stride ? advance(b, starts[i], counter, stride) : starts[i]);
        }
        loop.setLoopID(loop_with(b.getContext(), is_steady_segment, loop.getLoopID()));
    }
};

bool may_be_long(Loop &loop, const Machine &machine) {
    return is_candidate(loop, machine) && loop.isInnermost() && !is_over_warps(loop) && has_long_runs(loop);
}

bool try_to_cut(Loop &loop, FunctionAnalysisManager &analyses, const Machine &machine) {
    Function &f = *loop.getHeader()->getParent();
    size_t size = 0;
    for (const BasicBlock *block : loop.blocks())
        size += block->size();
    std::optional<Body> body;
    if (size > most_instructions || examine(loop, analyses, machine, body).reason || !body)
        return false;
    Segmenter segmenter(*body);
    if (!segmenter.gains())
        return false;
    segmenter.run(count_iterations(loop, analyses.getResult<ScalarEvolutionAnalysis>(f)));
    return true;
}

} // namespace

void cut_into_segments(unit *u) {
    const Machine machine = machine_of(*u);
    // Hardly any processor runs the baseline image, and segments take time to compile.
    if (!machine.is_wanted || (u->family == FAMILY_X86 && !machine.has_masked_moves))
        return;
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    for (Function &f : *unwrap(u->module)) {
        if (f.isDeclaration())
            continue;
        BlockList heads;
        for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
            if (may_be_long(*loop, machine) && heads.size() < most_loops)
                heads.push_back(loop->getHeader());
        bool has_changed = false;
        for (const BasicBlock *head : heads) {
            auto &loops = analyses.getResult<LoopAnalysis>(f);
            simplifyLoop(loops.getLoopFor(head), &analyses.getResult<DominatorTreeAnalysis>(f), &loops,
                         nullptr, nullptr, nullptr, false);
            has_changed |= try_to_cut(*loops.getLoopFor(head), analyses, machine);
            analyses.clear();
        }
        if (has_changed)
            run_on(f, "verify,adce");
    }
}
