// LLVM 22.1, X86, also in Intel's OpenCL runtime: where the 64-bit product of two 16-bit numbers is shifted
// right by over 16 and cut to 16 bits, combinePMULH shifts in zeros for the sign (llvm 218844).
// Such a product fits 32 bits, so it is shifted in those.
#include "shared/list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_depth = 4;

// The back end also knows this of a vector that is put together from scalars.
unsigned significant_bits(Value *v, const DataLayout &layout, unsigned depth = 0) {
    while (auto *insert = dyn_cast<InsertElementInst>(v)) {
        if (ComputeMaxSignificantBits(insert->getOperand(1), layout) > 16)
            break;
        v = insert->getOperand(0);
        if (!isa<InsertElementInst>(v))
            return std::max(16U, significant_bits(v, layout, depth));
    }
    if (isa<UndefValue>(v))
        return 1;
    const unsigned known = ComputeMaxSignificantBits(v, layout);
    const auto *i = dyn_cast<Instruction>(v);
    if (!i || depth == most_depth || (!isa<ShuffleVectorInst>(i) && i->getOpcode() != Instruction::Mul))
        return known;
    const unsigned left = significant_bits(i->getOperand(0), layout, depth + 1),
                   right = significant_bits(i->getOperand(1), layout, depth + 1);
    return std::min(known, isa<ShuffleVectorInst>(i) ? std::max(left, right) : left + right);
}

bool comes_from_product(const Value *v, unsigned depth = 0) {
    const auto *i = dyn_cast<Instruction>(v);
    return i && isa<BinaryOperator, CastInst, SelectInst, PHINode>(i) && depth < most_depth &&
           (i->getOpcode() == Instruction::Mul ||
            any_of(i->operands(), [&](const Value *from) { return comes_from_product(from, depth + 1); }));
}

Value *in_32_bits(IRBuilder<> &b, Value *wide) {
    Type *narrow = wide->getType()->getWithNewBitWidth(32);
    Value *left = nullptr, *right = nullptr;
    if (match(wide, m_Mul(m_Value(left), m_Value(right))))
        return b.CreateMul(b.CreateTrunc(left, narrow), b.CreateTrunc(right, narrow));
    return b.CreateTrunc(wide, narrow);
}

bool narrow_shift(Instruction &shift) {
    const DataLayout &layout = shift.getDataLayout();
    Type *type = shift.getType();
    Value *product = shift.getOperand(0), *amount = shift.getOperand(1), *unscaled = nullptr;
    // A runtime would make `a * b * 2 >> 32` into `a * b >> 31`.
    const APInt *scale = nullptr, *right = nullptr;
    const bool is_shifted = match(product, m_Shl(m_Value(unscaled), m_APInt(scale)));
    if ((is_shifted || match(product, m_c_Mul(m_Value(unscaled), m_Power2(scale)))) &&
        match(amount, m_APInt(right))) {
        const uint64_t left = is_shifted ? scale->getLimitedValue() : scale->logBase2();
        if (right->uge(left) && left <= type->getScalarSizeInBits() - 32) {
            product = unscaled;
            amount = ConstantInt::get(type, *right - left);
        }
    }
    if (!comes_from_product(product) || significant_bits(product, layout) > 32 ||
        computeKnownBits(product, layout).isNonNegative())
        return false;
    IRBuilder<> b(&shift);
    Value *narrow = in_32_bits(b, product), *most = ConstantInt::get(type, 31);
    amount = b.CreateTrunc(b.CreateSelect(b.CreateICmpULT(amount, most), amount, most), narrow->getType());
    Value *result = b.CreateSExt(b.CreateAShr(narrow, amount), type);
    // A runtime would make the shift out of a plain mask again.
    if (shift.getOpcode() == Instruction::LShr) {
        Value *top = b.CreateNot(b.CreateLShr(Constant::getAllOnesValue(type), shift.getOperand(1)));
        result = b.CreateXor(result, b.CreateAnd(b.CreateSExt(b.CreateAShr(narrow, 31), type), top));
    }
    shift.replaceAllUsesWith(result);
    shift.eraseFromParent();
    return true;
}

} // namespace

bool narrow_shifted_products(Function &f) {
    bool has_changed = false;
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (match(&i, m_Shr(m_Value(), m_Value())) && i.getType()->getScalarSizeInBits() > 32)
            has_changed |= narrow_shift(i);
    return has_changed;
}

} // namespace kport
