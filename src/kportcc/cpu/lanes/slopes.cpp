// Operations that keep a stride only within some range: which they are, and where that range ends.
#include "body.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

// A thread's place in its row, or near it.
bool is_small(const Value *value, const Loop &loop, bool is_signed) {
    const Value *place = nullptr;
    const APInt *gap = nullptr;
    if (!is_over_threads(loop) || value->getType()->getScalarSizeInBits() < 32)
        return false;
    if (match(value, m_Add(m_Value(place), m_APInt(gap))) && gap->isSignedIntN(16) &&
        (is_signed || gap->isNonNegative()))
        value = place;
    if (match(value, m_Trunc(m_Value(place))))
        value = place;
    return isa<PHINode>(value) && cast<PHINode>(value)->getParent() == loop.getHeader();
}

class Surveyor {
  public:
    Surveyor(IRBuilder<> &builder, Instruction &sloping, Slope its_slope, int64_t stride, bool is_small,
             function_ref<Value *(Value *)> first)
        : b(builder), i(sloping), slope(its_slope), rises(stride >= 0), may_wrap(!is_small), twin(i.clone()) {
        for (Use &operand : twin->operands())
            if (!isa<Constant>(operand))
                operand = b.CreateFreeze(first(operand));
        twin->dropPoisonGeneratingAnnotations();
        twin->dropUBImplyingAttrsAndMetadata();
        start = twin->getOperand(slope.operand);
    }

    Leeway run() {
        Leeway found = measure();
        found.first = b.Insert(twin);
        return found;
    }

  private:
    IRBuilder<> &b;
    Instruction &i;
    const Slope slope;
    const bool rises, may_wrap;
    Instruction *twin;
    Value *start;

    Value *number(int64_t value) const {
        return ConstantInt::getSigned(start->getType(), value);
    }

    Value *other() const {
        return twin->getOperand(1 - slope.operand);
    }

    // In the way that the lanes go. It wraps around if they go away from the point.
    Value *distance_to(Value *point) {
        return rises ? b.CreateSub(point, start) : b.CreateSub(start, point);
    }

    // And before the operand wraps.
    Leeway up_to(Value *is_on, Value *distance = nullptr) {
        const unsigned bits = start->getType()->getIntegerBitWidth();
        const APInt most = slope.is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
        Leeway found{is_on};
        if (may_wrap)
            found.distances.push_back(distance_to(b.getInt(rises ? most : most + 1)));
        if (distance)
            found.distances.push_back(distance);
        return found;
    }

    Leeway measure() {
        if (isa<SelectInst>(i))
            return {slope.operand == 1 ? twin->getOperand(0) : b.CreateNot(twin->getOperand(0))};
        if (const auto *test = dyn_cast<ICmpInst>(&i))
            return of_test(slope.operand ? test->getSwappedPredicate() : test->getPredicate());
        if (const auto *bound = dyn_cast<MinMaxIntrinsic>(&i))
            return within(ICmpInst::getNonStrictPredicate(bound->getPredicate()), other());
        if (match(&i, m_Intrinsic<Intrinsic::usub_sat>()))
            return within(CmpInst::ICMP_UGE, other());
        if (match(&i, m_Intrinsic<Intrinsic::abs>())) {
            twin->setOperand(1, b.getFalse());
            return within(CmpInst::ICMP_SGE, number(0));
        }
        if (i.isIntDivRem())
            return of_division();
        if (!slope.period)
            return up_to(b.getTrue());
        return up_to(b.getTrue(), b.CreateAnd(b.CreateNot(start), slope.period - 1));
    }

    Leeway of_test(CmpInst::Predicate order) {
        if (ICmpInst::isEquality(order))
            return {b.getTrue(),
                    {b.CreateBinaryIntrinsic(Intrinsic::usub_sat, distance_to(other()), number(1))}};
        const bool other_is_above = ICmpInst::isLT(order) || ICmpInst::isGE(order);
        Value *last = b.CreateAdd(other(), number(other_is_above != rises ? 0 : rises ? -1 : 1));
        return up_to(b.getTrue(), distance_to(last));
    }

    Leeway within(CmpInst::Predicate order, Value *bound) {
        Value *is_on = b.CreateICmp(order, start, bound);
        return ICmpInst::isLE(order) == rises ? Leeway{is_on, {distance_to(bound)}} : up_to(is_on);
    }

    // The first lane may be off, so nothing here may trap.
    Leeway of_division() {
        Value *is_positive =
            b.CreateICmp(slope.is_signed ? CmpInst::ICMP_SGT : CmpInst::ICMP_NE, other(), number(0));
        twin->setOperand(1, b.CreateSelect(is_positive, other(), number(1)));
        if (!slope.moves)
            return {is_positive};
        Value *rest = b.CreateBinOp(slope.is_signed ? Instruction::SRem : Instruction::URem, start, other());
        return up_to(slope.is_signed ? b.CreateAnd(is_positive, b.CreateIsNotNeg(start)) : is_positive,
                     b.CreateAdd(other(), b.CreateNot(rest)));
    }
};

} // namespace

std::optional<Slope> Shapes::slope_of(const Instruction &i) const {
    std::optional<Slope> slope = isa<BinaryOperator>(i) ? slope_of_part(i) : slope_of_choice(i);
    if (slope)
        slope->moves = (*this)[i.getOperand(slope->operand)].stride != 0;
    return slope && (body.guesses_boldly || !may_fail_for_long(i, *slope)) ? slope : std::nullopt;
}

// The lanes then differ in their low bits only.
bool Shapes::is_aligned(Shape shape) const {
    return shape.stride > 0 && isUIntN(shape.zeros, uint64_t(shape.stride * (width - 1)));
}

std::optional<Slope> Shapes::slope_of_choice(const Instruction &i) const {
    auto stride_of = [&](unsigned operand) { return (*this)[i.getOperand(operand)].stride; };
    if (isa<SExtInst, ZExtInst>(i))
        return Slope{0, isa<SExtInst>(i), stride_of(0), is_aligned((*this)[i.getOperand(0)])};
    // As in `x > 0 ? x - 1 : last`, where the constant is for the edge.
    if (isa<SelectInst>(i) && (*this)[i.getOperand(0)].is_guess && !stride_of(0) &&
        !stride_of(1) != !stride_of(2))
        return Slope{stride_of(1) ? 1U : 2U, false, stride_of(1) + stride_of(2)};
    if (match(&i, m_Intrinsic<Intrinsic::abs>()))
        return Slope{0, true, stride_of(0)};
    if (match(&i, m_Intrinsic<Intrinsic::usub_sat>()) && !stride_of(1))
        return Slope{0, false, stride_of(0)};
    if (!isa<ICmpInst, MinMaxIntrinsic>(i) || !i.getOperand(0)->getType()->isIntegerTy() ||
        (stride_of(0) && stride_of(1)))
        return {};
    const unsigned moving = stride_of(0) ? 0 : 1;
    if (const auto *test = dyn_cast<ICmpInst>(&i))
        return Slope{moving, test->isSigned(), 0};
    return Slope{moving, cast<MinMaxIntrinsic>(i).isSigned(), stride_of(moving)};
}

// Divisions and remainders are plain while all lanes lie in one period.
std::optional<Slope> Shapes::slope_of_part(const Instruction &i) const {
    const Shape from = (*this)[i.getOperand(0)];
    if (!i.getType()->isIntegerTy() || !(*this)[i.getOperand(1)].is_uniform())
        return {};
    const auto *constant = dyn_cast<ConstantInt>(i.getOperand(1));
    const bool is_signed =
        is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, i.getOpcode());
    bool is_remainder = i.getOpcode() == Instruction::URem || i.getOpcode() == Instruction::SRem;
    uint64_t period = constant ? constant->getLimitedValue() : UINT64_MAX;
    if (i.getOpcode() == Instruction::And && constant) {
        is_remainder = period & 1;
        period = (is_remainder ? period + 1 : period) & -(is_remainder ? period + 1 : period);
    } else if (isa<LShrOperator, AShrOperator>(i) && period < 63) {
        period = uint64_t{1} << period;
        if (from.stride % int64_t(period) == 0)
            return Slope{0, is_signed, from.stride / int64_t(period), is_aligned(from)};
    } else if (!i.isIntDivRem()) {
        return {};
    }
    const auto span = static_cast<uint64_t>(from.stride * (width - 1));
    if (from.stride < 0 || span >= period)
        return {};
    return Slope{0, is_signed, is_remainder ? from.stride : 0, !i.isIntDivRem() && is_aligned(from), period};
}

bool may_fail_for_long(const Instruction &i, Slope slope) {
    return isa<SelectInst, CallInst>(i) || (i.isIntDivRem() && slope.moves);
}

Leeway measure_slope(IRBuilder<> &b, const Shapes &shapes, Instruction &i, Slope slope,
                     function_ref<Value *(Value *)> first) {
    return Surveyor(b, i, slope, shapes[i.getOperand(slope.operand)].stride,
                    is_small(i.getOperand(slope.operand), shapes.body.flow.loop, slope.is_signed), first)
        .run();
}

} // namespace kport
