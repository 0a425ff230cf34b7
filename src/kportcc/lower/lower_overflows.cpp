// Writes out __builtin_*_overflow in plain arithmetic. The exact result is worked out in words of 64 bits. It
// has overflowed if the narrow one, widened again, differs. Where the operands' signs differ, clang asks for
// one bit more than they have, so for up to 65.
// Expects: each result only taken apart, as clang does.
// Leaves: none of up to that width on a GPU. A CPU keeps those of the widths that it has.
#include "kportcc/ir/unit.hpp"
#include "lower.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

// In two's complement, the lowest first.
using Words = SmallVector<Value *, 3>;

class Exact {
  public:
    explicit Exact(WithOverflowInst &call)
        : b(&call), is_signed(call.isSigned()), bits(call.getLHS()->getType()->getIntegerBitWidth()),
          count(call.getBinaryOp() != Instruction::Mul ? 1 + (bits > 62)
                : bits <= 32                           ? 1
                : bits <= 64                           ? 2
                                                       : 3) {}

    std::pair<Value *, Value *> result_of(WithOverflowInst &call) {
        const Words left = widened(call.getLHS()), right = widened(call.getRHS());
        const Words exact = call.getBinaryOp() == Instruction::Mul
                                ? product(left, right)
                                : sum(left, right, call.getBinaryOp() == Instruction::Sub);
        Type *type = call.getLHS()->getType();
        Value *result = b.CreateZExtOrTrunc(exact[0], type), *differs = b.getFalse();
        if (bits > 64)
            result = b.CreateOr(result, b.CreateShl(b.CreateZExt(exact[1], type), 64));
        for (auto [wide, word] : zip(widened(result), exact))
            differs = b.CreateOr(b.CreateICmpNE(wide, word), differs);
        return {result, differs};
    }

  private:
    IRBuilder<> b;
    const bool is_signed;
    const unsigned bits, count;

    Value *as_word(Value *truth) {
        return b.CreateZExt(truth, b.getInt64Ty());
    }

    Words widened(Value *n) {
        Words words(count, is_signed
                               ? b.CreateNeg(b.CreateZExtOrTrunc(b.CreateLShr(n, bits - 1), b.getInt64Ty()))
                               : b.getInt64(0));
        words[0] = b.CreateIntCast(n, b.getInt64Ty(), is_signed);
        return words;
    }

    Words sum(const Words &left, const Words &right, bool subtracts) {
        Words words;
        Value *carry = b.getInt64(subtracts);
        for (auto [one, other] : zip(left, right)) {
            Value *part = b.CreateAdd(one, subtracts ? b.CreateNot(other) : other);
            words.push_back(b.CreateAdd(part, carry));
            carry = as_word(b.CreateOr(b.CreateICmpULT(part, one), b.CreateICmpULT(words.back(), part)));
        }
        return words;
    }

    Value *high_product(Value *x, Value *y) {
        auto low = [&](Value *n) { return b.CreateAnd(n, UINT32_MAX); };
        auto high = [&](Value *n) { return b.CreateLShr(n, 32); };
        Value *first = b.CreateAdd(b.CreateMul(high(x), low(y)), high(b.CreateMul(low(x), low(y))));
        Value *second = b.CreateAdd(b.CreateMul(low(x), high(y)), low(first));
        return b.CreateAdd(b.CreateMul(high(x), high(y)), b.CreateAdd(high(first), high(second)));
    }

    // An operand is its lowest word, less 2^64 if it is negative. Its second word is then all ones.
    Words product(const Words &x, const Words &y) {
        Value *low = b.CreateMul(x[0], y[0]), *zero = b.getInt64(0);
        if (count == 1)
            return {low};
        Words words{low, high_product(x[0], y[0]), b.CreateAnd(b.CreateAnd(x[1], y[1]), 1)};
        words = sum(words, {zero, b.CreateAnd(x[1], y[0]), zero}, true);
        words = sum(words, {zero, b.CreateAnd(y[1], x[0]), zero}, true);
        words.truncate(count);
        return words;
    }
};

void lower(WithOverflowInst &call) {
    Type *type = call.getLHS()->getType();
    if (!type->isIntegerTy() || type->getIntegerBitWidth() > (call.isSigned() ? 65U : 64U))
        return;
    const auto [result, differs] = Exact(call).result_of(call);
    for (User *user : make_early_inc_range(call.users())) {
        EXPECT(isa<ExtractValueInst>(user));
        auto *part = cast<ExtractValueInst>(user);
        part->replaceAllUsesWith(part->getIndices()[0] ? differs : result);
        part->eraseFromParent();
    }
    call.eraseFromParent();
}

} // namespace

void lower_overflows(unit *u) {
    for (WithOverflowInst *call : all<WithOverflowInst>(u->module))
        if (!is_host(u->family) || !isPowerOf2_32(call->getLHS()->getType()->getScalarSizeInBits()))
            lower(*call);
}
