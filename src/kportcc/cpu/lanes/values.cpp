// The lanes of each value: one scalar for a stride, a vector for what varies, and both for a guess.
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {

void Writer::define(const Value *original, Value *first_lane) {
    const Shape shape = shapes[original];
    values[original] = {first_lane};
    // A stride that is too long to follow.
    for (auto [phi, step] : shapes.body.inductions)
        if (phi == original && shape.varies)
            values[phi].all = advance(b, b.CreateVectorSplat(width, first_lane),
                                      b.CreateStepVector(wide(b.getInt64Ty())), step);
    name_lanes(*original);
}

void Writer::name_lanes(const Value &original) {
    if (!original.hasName())
        return;
    const Lanes own = values.lookup(&original);
    for (auto [part, role] : {std::pair{own.first, ".first"}, {own.holds, ".holds"}, {own.all, ".all"}})
        if (isa_and_present<Instruction>(part) && !part->hasName())
            part->setName(original.getName() + role);
}

Value *Writer::first(Value *original) {
    auto found = values.find(original);
    EXPECT(found == values.end() ? flow.loop.isLoopInvariant(original) : found->second.first != nullptr);
    return found == values.end() ? original : found->second.first;
}

Value *Writer::holds(Value *original) {
    Value *test = values.lookup(original).holds;
    return test ? test : b.getTrue();
}

Value *Writer::vector(Value *original) {
    const Shape shape = shapes[original];
    if (!shape.is_exact()) {
        Value *lanes = values.lookup(original).all;
        EXPECT(lanes);
        return lanes;
    }
    Value *base = first(original);
    if (!shape.stride)
        return b.CreateVectorSplat(width, base, original->getName());
    return advance(b, base->getType()->isPointerTy() ? base : b.CreateVectorSplat(width, base),
                   b.CreateStepVector(wide(b.getInt64Ty())), shape.stride);
}

Value *Writer::lane_of(Value *original, unsigned lane) {
    const Shape shape = shapes[original];
    if (!shape.is_exact())
        return b.CreateExtractElement(vector(original), lane);
    return shape.stride ? advance(b, first(original), b.getInt64(lane), shape.stride) : first(original);
}

// For where a guess has failed. Working the lanes out there keeps that work off the likely path.
Value *Writer::afresh(Value *original, unsigned depth) {
    auto *i = dyn_cast<Instruction>(original);
    if (!depth || !shapes[original].is_guess || isa<PHINode, LoadInst>(i) || i->isIntDivRem())
        return vector(original);
    const auto guesses =
        static_cast<unsigned>(count_if(i->operands(), [&](const Use &use) { return shapes[use].is_guess; }));
    return widen(*i, [&](Value *operand) { return afresh(operand, (depth - 1) / std::max(guesses, 1U)); });
}

Instruction *Writer::copy(const Instruction &i, function_ref<Value *(Value *)> operand) {
    Instruction *twin = i.clone();
    for (Use &use : twin->operands())
        use = operand(use);
    // These may speak of a single iteration.
    twin->setMetadata(LLVMContext::MD_noalias, nullptr);
    twin->setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    return b.Insert(twin);
}

void Writer::write(Instruction &i, Mask mask) {
    b.SetCurrentDebugLocation(i.getDebugLoc());
    const Shape shape = shapes[&i];
    auto *call = dyn_cast<CallInst>(&i);
    Value *lanes = nullptr;
    if (independence.probes.contains(&i)) {
        watch_lanes({{&i, 0}}, mask);
    } else if (is_plain_access(i)) {
        write_access(i, mask);
    } else if (is_call_of(i, OP_LANES_BALLOT)) {
        EXPECT(is_over_warps(flow.loop));
        values[&i] = {b.CreateZExt(bits(narrow(mask, vector(i.getOperand(0)))), i.getType())};
    } else if (shape.is_uniform() || isa<FenceInst>(i)) {
        values[&i] = {copy(i, [&](Value *operand) { return first(operand); })};
    } else if (!shape.varies) {
        write_strided(i, mask);
    } else if (call) {
        lanes = write_call(*call, mask);
    } else if (i.mayReadOrWriteMemory()) {
        lanes = lane_by_lane(i, mask);
    } else if (i.isIntDivRem()) {
        lanes = divide(i, mask);
    } else if (!isa<ExtractValueInst>(i)) {
        lanes = widen(i, [&](Value *operand) { return vector(operand); });
    }
    if (lanes)
        values[&i] = {nullptr, nullptr, lanes};
    name_lanes(i);
}

// The first lane may be off, so its value is worked out without the promises that hold for the others.
Value *first_lane_of(IRBuilder<> &b, const Shapes &shapes, Instruction &i,
                     function_ref<Value *(Value *)> first) {
    if (i.getOpcode() == Instruction::Or &&
        (shapes[i.getOperand(0)].stride || shapes[i.getOperand(1)].stride))
        return b.CreateAdd(first(i.getOperand(0)), first(i.getOperand(1)));
    Instruction *twin = i.clone();
    for (Use &operand : twin->operands())
        operand = first(operand);
    twin->dropPoisonGeneratingAnnotations();
    twin->dropUBImplyingAttrsAndMetadata();
    return b.Insert(twin);
}

void Writer::write_strided(Instruction &i, Mask mask) {
    Value *test = b.getTrue(), *result = nullptr;
    bool moves = false;
    for (Value *operand : i.operands()) {
        test = b.CreateAnd(holds(operand), test);
        moves |= shapes[operand].stride != 0;
    }
    const std::optional<Slope> slope = moves || i.isIntDivRem() ? shapes.slope_of(i) : std::nullopt;
    auto first_of = [&](Value *operand) { return first(operand); };
    if (slope && !slope->is_sure) {
        const Leeway leeway = measure_slope(b, shapes, i, *slope, first_of);
        const auto span =
            static_cast<uint64_t>(std::abs(shapes[i.getOperand(slope->operand)].stride) * (width - 1));
        test = b.CreateAnd(leeway.is_on, test);
        for (Value *distance : leeway.distances)
            test = b.CreateAnd(b.CreateICmpUGE(distance, ConstantInt::get(distance->getType(), span)), test);
        result = leeway.first;
    } else {
        result = first_lane_of(b, shapes, i, first_of);
    }
    Lanes lanes{result};
    if (shapes[&i].is_guess && i.isIntDivRem()) {
        auto plainly = [&] {
            return advance(b, b.CreateVectorSplat(width, result), b.CreateStepVector(wide(b.getInt64Ty())),
                           shapes[&i].stride);
        };
        lanes = {result, test, choose("guess", test, plainly, [&] { return divide(i, mask); })};
    } else if (shapes[&i].is_guess) {
        lanes = {result, test, widen(i, [&](Value *operand) { return vector(operand); })};
    }
    values[&i] = lanes;
}

Value *Writer::widen(Instruction &i, function_ref<Value *(Value *)> operand) {
    if (auto *call = dyn_cast<CallInst>(&i))
        return call_intrinsic(*call, operand);
    Instruction *twin = i.clone();
    twin->dropUnknownNonDebugMetadata();
    const bool has_lanes = any_of(i.operands(), [&](const Use &use) { return !shapes[use].is_uniform(); });
    for (Use &use : twin->operands()) {
        const bool may_stay = isa<SelectInst>(i)
                                  ? use.getOperandNo() == 0
                                  : isa<GetElementPtrInst>(i) && (has_lanes || use.getOperandNo());
        use = may_stay && shapes[use].is_uniform() ? first(use) : operand(use);
    }
    twin->mutateType(wide(i.getType()));
    return b.Insert(twin);
}

// No processor divides vectors of integers. Doubles divide those of 32 bits exactly, and never trap.
Value *Writer::divide(Instruction &i, Mask mask) {
    Value *left = afresh(i.getOperand(0)), *right = afresh(i.getOperand(1));
    const auto operation = static_cast<Instruction::BinaryOps>(i.getOpcode());
    if (isa<Constant>(right) && isSafeToSpeculativelyExecute(&i))
        return b.CreateBinOp(operation, left, right);
    if (i.getType()->getIntegerBitWidth() > 32)
        return b.CreateBinOp(operation, left, blend(mask, right, ConstantInt::get(right->getType(), 1)));
    const bool is_signed = operation == Instruction::SDiv || operation == Instruction::SRem;
    auto real = [&](Value *number) {
        return b.CreateCast(is_signed ? Instruction::SIToFP : Instruction::UIToFP, number,
                            number->getType()->getWithNewType(b.getDoubleTy()));
    };
    // A little too great, so that a whole quotient is not missed. No other one comes up to the next by that.
    auto reciprocal = [&] {
        return b.CreateVectorSplat(
            width, b.CreateFDiv(ConstantFP::get(b.getDoubleTy(), 1 + 0x1p-40), real(first(i.getOperand(1)))));
    };
    Value *ratio = shapes[i.getOperand(1)].is_uniform() ? b.CreateFMul(real(left), reciprocal())
                                                        : b.CreateFDiv(real(left), real(right));
    Value *quotient =
        b.CreateCast(is_signed ? Instruction::FPToSI : Instruction::FPToUI, ratio, left->getType());
    return operation == Instruction::SDiv || operation == Instruction::UDiv
               ? quotient
               : b.CreateSub(left, b.CreateMul(quotient, right));
}

} // namespace kport
