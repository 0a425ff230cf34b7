#include "warp_draft.hpp"
#include "polls.hpp"
#include "quirks/shared/gpu.hpp"

#include <kport/types.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

constexpr size_t most_inlined = 4000000; // instructions
constexpr unsigned deepest_index = 8;

bool calls_op(const Value *value, ArrayRef<operation> any) {
    return isa<Instruction>(value) && is_call_of(*cast<Instruction>(value), any);
}

bool names_thread(const Value *value) {
    return calls_op(value, OP_INDEX_ALONG) &&
           !match(cast<CallInst>(value)->getArgOperand(0), m_SpecificInt(KP_GRID_BLOCKS));
}

bool names_lane(const Value *value) {
    return calls_op(value, OP_LANE) ||
           (names_thread(value) && match(cast<CallInst>(value)->getArgOperand(1), m_Zero()));
}

Value *without_casts(Value *value) {
    while (isa<ZExtInst, SExtInst, TruncInst>(value))
        value = cast<Instruction>(value)->getOperand(0);
    return value;
}

// Tells the results that neighbours have in common, though their numbers differ, as in `threadIdx.x / 32`.
struct Group {
    unsigned lanes;
    const Uniformity &by_number; // which takes all that comes from the number to vary

    bool is_multiple(Value *number, unsigned depth = deepest_index) const {
        Value *left = nullptr, *right = nullptr;
        number = without_casts(number);
        if (by_number.varies(number))
            return false;
        if (auto *constant = dyn_cast<ConstantInt>(number))
            return constant->getValue().countr_zero() >= Log2_32(lanes);
        if (depth && match(number, m_Mul(m_Value(left), m_Value(right))))
            return is_multiple(left, depth - 1) || is_multiple(right, depth - 1);
        if (depth && match(number, m_Add(m_Value(left), m_Value(right))))
            return is_multiple(left, depth - 1) && is_multiple(right, depth - 1);
        if (match(number, m_Shl(m_Value(), m_Value(right))))
            return moves_lane_out(right);
        return calls_op(number, OP_EXTENT_ALONG) &&
               match(cast<CallInst>(number)->getArgOperand(0), m_SpecificInt(KP_BLOCK_THREADS));
    }

    bool moves_lane_out(Value *shift) const {
        return isa<ConstantInt>(shift) && cast<ConstantInt>(shift)->getValue().uge(Log2_32(lanes));
    }

    // The thread's number, and maybe the start of its block or its iteration.
    bool counts_lanes(Value *number, unsigned depth = deepest_index) const {
        number = without_casts(number);
        const auto *i = dyn_cast<Instruction>(number);
        if (!i || !depth || names_lane(i))
            return names_lane(number);
        auto counts = [&](Value *part) { return counts_lanes(part, depth - 1); };
        if (const auto *phi = dyn_cast<PHINode>(i))
            return phi->getNumIncomingValues() == 2 && any_of(phi->incoming_values(), counts) &&
                   any_of(phi->incoming_values(), [&](Value *next) {
                       Value *step = nullptr;
                       return match(without_casts(next),
                                    m_c_Add(m_ZExtOrSExtOrSelf(m_Specific(phi)), m_Value(step))) &&
                              is_multiple(step);
                   });
        if (match(i, m_IRem(m_Value(), m_Value())))
            return counts(i->getOperand(0)) && is_multiple(i->getOperand(1));
        if (const APInt *bits = nullptr; match(i, m_And(m_Value(), m_APInt(bits))))
            return counts(i->getOperand(0)) && bits->countr_one() >= Log2_32(lanes);
        return i->getOpcode() == Instruction::Add &&
               ((counts(i->getOperand(0)) && is_multiple(i->getOperand(1))) ||
                (counts(i->getOperand(1)) && is_multiple(i->getOperand(0))));
    }

    bool drops_lane(const Instruction &i) const {
        if (!isa<BinaryOperator, ICmpInst>(i))
            return false;
        Value *right = i.getOperand(1);
        Value *whole = nullptr, *size = nullptr;
        if (match(&i, m_Sub(m_Value(whole), m_IRem(m_Deferred(whole), m_Value(size)))))
            return is_multiple(size) && counts_lanes(whole);
        const auto *test = dyn_cast<ICmpInst>(&i);
        const bool is_coarse =
            is_contained({Instruction::LShr, Instruction::AShr}, i.getOpcode())
                ? moves_lane_out(right)
                : (is_contained({Instruction::UDiv, Instruction::SDiv, Instruction::And}, i.getOpcode()) ||
                   (test &&
                    (ICmpInst::isLT(test->getPredicate()) || ICmpInst::isGE(test->getPredicate())))) &&
                      is_multiple(right);
        return is_coarse && counts_lanes(i.getOperand(0));
    }
};

// What an atomic gives, or a thread's own array holds.
bool is_own(const Instruction &i) {
    if (!isa<LoadInst>(i))
        return is_poll(i);
    SmallVector<const Value *> objects;
    getUnderlyingObjects(i.getOperand(0), objects, nullptr, 0);
    return any_of(objects, IsaPred<AllocaInst>);
}

InstructionUniformity by_own_number(const Instruction &i) {
    return is_own(i) || names_lane(&i) ? InstructionUniformity::NeverUniform : InstructionUniformity::Default;
}

// What all the lanes get from a vote, or from one lane, does not vary by what they bring.
void forget_brought_value(CallInst &meeting) {
    const bool is_broadcast =
        is_shuffle(meeting) && match(meeting.getArgOperand(SHUFFLE_FROM), m_ConstantInt()) &&
        cast<ConstantInt>(meeting.getArgOperand(SHUFFLE_FROM))->getZExtValue() % SHUFFLE_WAYS == FROM_INDEX;
    if (is_broadcast || is_call_of(meeting, OP_BALLOT)) {
        Use &brought = meeting.getArgOperandUse(is_broadcast ? SHUFFLE_VALUE : 2);
        brought = Constant::getNullValue(brought->getType());
    }
    // Each segment has its own source.
    if (is_broadcast) {
        IRBuilder<> b(&meeting);
        Value *lane = b.CreateCall(function_for(meeting.getModule(), OP_LANE), meeting.getArgOperand(0));
        meeting.setArgOperand(SHUFFLE_WIDTH,
                              b.CreateAnd(lane, b.CreateNeg(meeting.getArgOperand(SHUFFLE_WIDTH))));
    }
}

} // namespace

WarpDraft::WarpDraft(Function &original, unsigned lanes) : Draft(original) {
    const Reach asks_lane(*original.getParent(), OP_LANE);
    inline_calls(
        function,
        [&](const CallInst &call) {
            return !is_kports(*call.getCalledFunction()) ||
                   (asks_lane.from(call) && is_call_of(call, OP_NONE) && !is_shuffle(call) && !is_poll(call));
        },
        most_inlined);
    for (Instruction &i : instructions(function))
        if (is_call_of(i, OP_WARP_SIZE))
            i.replaceAllUsesWith(ConstantInt::get(i.getType(), lanes));
        else if (mask_of_meeting(i) || calls_atomic(i) ||
                 is_call_of(i, {OP_LET_OTHERS_RUN, OP_CONVERGED_LANES})) {
            cast<CallInst>(i).setCannotDuplicate();
            cast<CallInst>(i).setCannotMerge();
        }
    simplify_volatile_copies(function);
    run_on(function,
           "sroa,early-cse,sccp,simplifycfg,sroa,instsimplify,jump-threading,early-cse,loop(loop-rotate),"
           "simplifycfg,adce,lower-switch,loop-simplify");
    expose_joins(function);
    for (Instruction &i : instructions(function))
        if (mask_of_meeting(i))
            forget_brought_value(cast<CallInst>(i));
}

Uniformity WarpDraft::among(unsigned lanes, bool has_short_rows) const {
    const Uniformity by_number(function, by_own_number);
    return {function, [&](const Instruction &i) {
                return is_own(i) || names_lane(&i) || (has_short_rows && names_thread(&i))
                           ? InstructionUniformity::NeverUniform
                       : Group{lanes, by_number}.drops_lane(i) ? InstructionUniformity::AlwaysUniform
                                                               : InstructionUniformity::Default;
            }};
}

Uniformity WarpDraft::by_data(const Uniformity &in_warp) const {
    return {function, [&](const Instruction &i) {
                return is_own(i) || (isa<LoadInst>(i) && in_warp.varies(&i))
                           ? InstructionUniformity::NeverUniform
                           : InstructionUniformity::Default;
            }};
}

bool WarpDraft::admits_one_lane(Guard guard, unsigned lanes) const {
    const auto *test = dyn_cast<ICmpInst>(guard.first);
    if (!test || test->getPredicate() != (guard.second ? ICmpInst::ICMP_EQ : ICmpInst::ICMP_NE))
        return false;
    const Uniformity by_number(function, by_own_number);
    return !by_number.varies(test->getOperand(1)) &&
           Group{lanes, by_number}.counts_lanes(test->getOperand(0));
}

Value *mask_of_meeting(const Instruction &i) {
    if (is_shuffle(i))
        return i.getOperand(SHUFFLE_MASK);
    return is_call_of(i, {OP_BALLOT, OP_SYNC_WARP}) ? i.getOperand(1) : nullptr;
}

SmallVector<Guard> guards_of(BasicBlock *block, const Uniformity &lanes) {
    SmallVector<Guard> guards;
    for (const auto *node = lanes.dominators[block]; node; node = node->getIDom()) {
        BasicBlock *from = node->getBlock()->getSinglePredecessor();
        const Cycle *loop = from ? lanes.cycles.getCycle(from) : nullptr;
        if (from && lanes.parts_threads(*from) && (!loop || loop->contains(node->getBlock())))
            guards.emplace_back(from->getTerminator()->getOperand(0),
                                from->getTerminator()->getSuccessor(0) == node->getBlock());
    }
    return guards;
}

bool share_an_object(Value *one, Value *other) {
    SmallVector<const Value *> ones, others;
    getUnderlyingObjects(one, ones, nullptr, 0);
    getUnderlyingObjects(other, others, nullptr, 0);
    return any_of(ones, [&](const Value *a) {
        return any_of(others, [&](const Value *b) { return are_alike(a, b); });
    });
}

} // namespace kport
