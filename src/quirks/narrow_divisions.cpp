// LLVM 22.1, AMDGPU: it divides numbers of up to 24 bits in float, which can be one too high from 23 bits on.
// It also cuts a signed quotient to the bits of the operands, where the least number over -1 needs one more
// (llvm 201186, 202753, 203436 and 204469).
// The first get 8 bits more, so that they are divided as integers. The second is negated instead.
#include "shared/list.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace kport {
namespace {

constexpr unsigned most_in_float = 24, most_exact = 22, scale = 32 - most_in_float;

bool is_signed(const Instruction &i) {
    return i.getOpcode() == Instruction::SDiv || i.getOpcode() == Instruction::SRem;
}

// As the back end counts them.
unsigned bits_of(const Value *operand, const Instruction &division, AssumptionCache &assumptions) {
    const DataLayout &layout = division.getDataLayout();
    return is_signed(division)
               ? ComputeMaxSignificantBits(operand, layout, &assumptions, &division)
               : computeKnownBits(operand, layout, &assumptions, &division).countMaxActiveBits();
}

Value *divide(IRBuilder<> &b, BinaryOperator &division, Value *dividend, Value *divisor,
              AssumptionCache &assumptions) {
    Type *type = dividend->getType();
    const auto opcode = division.getOpcode();
    // A constant divisor of up to 32 bits becomes a product.
    if (isa<Constant>(divisor) && type->getIntegerBitWidth() <= 32)
        return b.CreateBinOp(opcode, dividend, divisor);
    const unsigned bits =
        std::max(bits_of(dividend, division, assumptions), bits_of(divisor, division, assumptions));
    Value *result = nullptr;
    if (bits > most_exact + is_signed(division) && bits <= most_in_float) {
        auto scaled = [&](Value *v) {
            return b.CreateShl(b.CreateIntCast(v, b.getInt32Ty(), is_signed(division)), scale);
        };
        result = b.CreateBinOp(opcode, scaled(dividend), scaled(divisor));
        if (opcode == Instruction::SRem || opcode == Instruction::URem)
            result = is_signed(division) ? b.CreateAShr(result, scale) : b.CreateLShr(result, scale);
        return b.CreateIntCast(result, type, is_signed(division));
    }
    result = b.CreateBinOp(opcode, dividend, divisor);
    const bool is_cut =
        type->getIntegerBitWidth() > 32 || bits < std::min(type->getIntegerBitWidth(), most_in_float);
    if (opcode != Instruction::SDiv || !is_cut || isa<Constant>(divisor) ||
        computeKnownBits(divisor, division.getDataLayout()).isNonNegative())
        return result;
    return b.CreateSelect(b.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)), b.CreateNeg(dividend),
                          result);
}

} // namespace

bool mend_narrow_divisions(Function &f) {
    AssumptionCache assumptions(f);
    SmallVector<BinaryOperator *> divisions;
    for (Instruction &i : instructions(f))
        if (i.isIntDivRem())
            divisions.push_back(cast<BinaryOperator>(&i));
    for (BinaryOperator *division : divisions) {
        IRBuilder<> b(division);
        Value *dividend = division->getOperand(0), *divisor = division->getOperand(1);
        Value *result = PoisonValue::get(division->getType());
        if (const auto *vector = dyn_cast<FixedVectorType>(division->getType()))
            for (uint64_t lane = 0; lane < vector->getNumElements(); lane++) {
                Value *left = b.CreateExtractElement(dividend, lane),
                      *right = b.CreateExtractElement(divisor, lane);
                result = b.CreateInsertElement(result, divide(b, *division, left, right, assumptions), lane);
            }
        else
            result = divide(b, *division, dividend, divisor, assumptions);
        if (auto *same = dyn_cast<BinaryOperator>(result); same && same->isIdenticalToWhenDefined(division))
            same->copyIRFlags(division);
        division->replaceAllUsesWith(result);
        division->eraseFromParent();
    }
    return !divisions.empty();
}

} // namespace kport
