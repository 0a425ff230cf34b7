// SPIR-V lacks the integers of odd widths that come from bit-fields and _BitInt. Each becomes 64-bit words,
// lowest first, whose spare bits are zero.
// Expects: none in a call, a vector or a constant expression, and on over 64 bits only what a bit-field
// needs.
// Leaves: integers of 1, 8, 16, 32 and 64 bits only.
#include "gpu.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

using Words = SmallVector<Value *, 2>;

unsigned bits_of(const Value *value) {
    return value->getType()->getIntegerBitWidth();
}

bool is_odd(const Value *value) {
    return value->getType()->isIntegerTy() && !is_contained({1U, 8U, 16U, 32U, 64U}, bits_of(value));
}

class Widener {
  public:
    explicit Widener(Function &f) : b(f.getContext()) {
        for (BasicBlock *block : ReversePostOrderTraversal(&f))
            for (Instruction &i : *block)
                if (is_odd(&i) || any_of(i.operands(), is_odd))
                    odd.push_back(&i);
    }

    bool run() {
        for (Instruction *i : odd)
            replace(*i);
        for (Instruction *i : odd)
            if (auto *phi = dyn_cast<PHINode>(i))
                for (BasicBlock *from : phi->blocks())
                    for (auto [wide, value] : zip(known[phi], words_of(phi->getIncomingValueForBlock(from))))
                        cast<PHINode>(wide)->addIncoming(value, from);
        for (Instruction *i : odd)
            i->dropAllReferences();
        for (Instruction *i : odd)
            i->eraseFromParent();
        return !odd.empty();
    }

  private:
    IRBuilder<> b;
    std::vector<Instruction *> odd;
    DenseMap<Value *, Words> known;

    Words words_of(Value *value) {
        if (!is_odd(value))
            return {b.CreateZExt(value, b.getInt64Ty())};
        if (!isa<Constant>(value))
            return known[value];
        EXPECT(isa<ConstantInt, UndefValue>(value));
        auto *number = dyn_cast<ConstantInt>(value);
        Words words;
        for (unsigned at = 0; at < bits_of(value); at += 64)
            words.push_back(b.getInt64(number ? number->getValue().getRawData()[at / 64] : 0));
        return words;
    }

    // With the sign in the spare bits, if it is signed.
    Words extended(Value *value, bool is_signed) {
        Words words = words_of(value);
        unsigned spare = -bits_of(value) % 64;
        if (is_signed && spare)
            words.back() = b.CreateAShr(b.CreateShl(words.back(), spare), spare);
        return words;
    }

    // The `bits` that start at `first`, which may lie below zero or past the end.
    Words slice(Value *value, bool is_signed, int first, unsigned bits) {
        Words from = extended(value, is_signed), words;
        Value *above = is_signed ? b.CreateAShr(from.back(), 63) : b.getInt64(0);
        auto word = [&](int n) -> Value * {
            return n < 0                                  ? b.getInt64(0)
                   : static_cast<size_t>(n) < from.size() ? from[static_cast<size_t>(n)]
                                                          : above;
        };
        unsigned shift = static_cast<unsigned>(first) % 64;
        for (int n = divideFloorSigned(first, 64); words.size() * 64 < bits; n++)
            words.push_back(
                shift ? b.CreateOr(b.CreateLShr(word(n), shift), b.CreateShl(word(n + 1), 64 - shift))
                      : word(n));
        return words;
    }

    Words load(LoadInst &i) {
        Words words(divideCeil(bits_of(&i), 64), b.getInt64(0));
        for (unsigned at = 0; at < bits_of(&i); at += 8) {
            Value *address = b.CreateInBoundsPtrAdd(i.getPointerOperand(), b.getInt64(at / 8));
            Value *byte = b.CreateZExt(b.CreateLoad(b.getInt8Ty(), address, i.isVolatile()), b.getInt64Ty());
            words[at / 64] = b.CreateOr(b.CreateShl(byte, at % 64), words[at / 64]);
        }
        return words;
    }

    void store(StoreInst &i) {
        Words words = words_of(i.getValueOperand());
        for (unsigned at = 0; at < bits_of(i.getValueOperand()); at += 8)
            b.CreateStore(b.CreateTrunc(b.CreateLShr(words[at / 64], at % 64), b.getInt8Ty()),
                          b.CreateInBoundsPtrAdd(i.getPointerOperand(), b.getInt64(at / 8)), i.isVolatile());
    }

    Value *compare(ICmpInst &i) {
        Words left = extended(i.getOperand(0), i.isSigned()), right = extended(i.getOperand(1), i.isSigned());
        Value *result = nullptr;
        for (size_t n = 0; n < left.size(); n++) {
            Value *here = b.CreateICmp(n + 1 < left.size() ? i.getUnsignedPredicate() : i.getPredicate(),
                                       left[n], right[n]);
            result = n ? b.CreateSelect(b.CreateICmpEQ(left[n], right[n]), result, here) : here;
        }
        return result;
    }

    Words binary(BinaryOperator &i) {
        bool is_signed =
            is_contained({Instruction::AShr, Instruction::SDiv, Instruction::SRem}, i.getOpcode());
        if (auto *distance = dyn_cast<ConstantInt>(i.getOperand(1)); distance && i.isShift()) {
            int first = static_cast<int>(distance->getLimitedValue(bits_of(&i)));
            return slice(i.getOperand(0), is_signed, i.getOpcode() == Instruction::Shl ? -first : first,
                         bits_of(&i));
        }
        EXPECT(bits_of(&i) <= 64 || i.isBitwiseLogicOp());
        Words words;
        for (auto [left, right] :
             zip(extended(i.getOperand(0), is_signed), extended(i.getOperand(1), is_signed)))
            words.push_back(b.CreateBinOp(i.getOpcode(), left, right));
        return words;
    }

    Words convert(CastInst &i) {
        Value *from = i.getOperand(0);
        bool is_signed = isa<SExtInst, SIToFPInst>(i);
        if (!from->getType()->isIntegerTy())
            return {b.CreateCast(i.getOpcode(), from, b.getInt64Ty())};
        if (!i.getType()->isIntegerTy())
            return {b.CreateCast(i.getOpcode(), extended(from, is_signed)[0], i.getType())};
        return slice(from, is_signed, 0, bits_of(&i));
    }

    Words redo(Instruction &i) {
        Words words;
        if (auto *cast = dyn_cast<CastInst>(&i))
            return convert(*cast);
        if (auto *operation = dyn_cast<BinaryOperator>(&i))
            return binary(*operation);
        switch (i.getOpcode()) {
        case Instruction::Load: return load(cast<LoadInst>(i));
        case Instruction::ICmp: return {compare(cast<ICmpInst>(i))};
        case Instruction::Freeze: return words_of(i.getOperand(0));
        default:
            EXPECT(isa<SelectInst>(i));
            for (auto [yes, no] : zip(words_of(i.getOperand(1)), words_of(i.getOperand(2))))
                words.push_back(b.CreateSelect(i.getOperand(0), yes, no));
            return words;
        }
    }

    void replace(Instruction &i) {
        b.SetInsertPoint(&i);
        if (auto *written = dyn_cast<StoreInst>(&i)) {
            store(*written);
        } else if (isa<PHINode>(i)) {
            for (unsigned at = 0; at < bits_of(&i); at += 64)
                known[&i].push_back(b.CreatePHI(b.getInt64Ty(), 2));
        } else if (Words words = redo(i); is_odd(&i)) {
            words.back() = b.CreateAnd(words.back(), UINT64_MAX >> -bits_of(&i) % 64);
            known[&i] = words;
        } else {
            i.replaceAllUsesWith(i.getType()->isIntegerTy() ? b.CreateTrunc(words[0], i.getType())
                                                            : words[0]);
        }
    }
};

} // namespace

bool lower_integers(LLVMValueRef function) {
    return Widener(*unwrap<Function>(function)).run();
}
