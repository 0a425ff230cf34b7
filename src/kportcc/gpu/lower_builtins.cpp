// Writes out, in plain arithmetic, the builtins for which OpenCL's SPIR-V has no instruction.
// Expects: none of them on a vector.
// Leaves: no reversal of bits or bytes, funnel shift or mask of a pointer, and no atomic arithmetic on
// floats.
#include "gpu.hpp"

#include <llvm/CodeGen/AtomicExpandUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

unsigned bits_of(const Value *integer) {
    EXPECT(integer->getType()->isIntegerTy());
    return integer->getType()->getIntegerBitWidth();
}

// Swaps the halves of the number, then of each half, and so on down to parts of `least` bits.
Value *reversed(IRBuilder<> &b, Value *n, unsigned least) {
    unsigned bits = bits_of(n);
    for (unsigned part = bits / 2; part >= least; part /= 2) {
        Value *low = b.getInt(APInt::getSplat(bits, APInt::getLowBitsSet(2 * part, part)));
        n = b.CreateOr(b.CreateShl(b.CreateAnd(n, low), part), b.CreateAnd(b.CreateLShr(n, part), low));
    }
    return n;
}

Value *funnel_shift(IRBuilder<> &b, IntrinsicInst &call) {
    Value *high = call.getOperand(0), *low = call.getOperand(1);
    unsigned most = bits_of(&call) - 1;
    Value *distance = b.CreateAnd(call.getOperand(2), most), *rest = b.CreateXor(distance, most);
    if (call.getIntrinsicID() == Intrinsic::fshl)
        return b.CreateOr(b.CreateShl(high, distance), b.CreateLShr(b.CreateLShr(low, 1), rest));
    return b.CreateOr(b.CreateShl(b.CreateShl(high, 1), rest), b.CreateLShr(low, distance));
}

Value *written_out(IntrinsicInst &call) {
    IRBuilder<> b(&call);
    switch (call.getIntrinsicID()) {
    case Intrinsic::bitreverse: return reversed(b, call.getOperand(0), 1);
    case Intrinsic::bswap: return reversed(b, call.getOperand(0), 8);
    case Intrinsic::fshl:
    case Intrinsic::fshr: return funnel_shift(b, call);
    case Intrinsic::ptrmask: {
        Value *address = b.CreatePtrToInt(call.getOperand(0), b.getInt64Ty());
        return b.CreatePtrAdd(call.getOperand(0),
                              b.CreateSub(b.CreateAnd(address, call.getOperand(1)), address));
    }
    default: return nullptr;
    }
}

void swap_bits(IRBuilderBase &b, Value *address, Value *expected, Value *wanted, Align alignment,
               AtomicOrdering order, SyncScope::ID scope, Value *&has_swapped, Value *&seen, Instruction *) {
    Type *bits = b.getIntNTy(wanted->getType()->getScalarSizeInBits());
    Value *old = b.CreateBitCast(expected, bits);
    Value *found =
        b.CreateExtractValue(b.CreateAtomicCmpXchg(address, old, b.CreateBitCast(wanted, bits), alignment,
                                                   order, AtomicOrdering::Monotonic, scope),
                             0);
    has_swapped = b.CreateICmpEQ(found, old);
    seen = b.CreateBitCast(found, wanted->getType());
}

} // namespace

void lower_builtins(LLVMModuleRef module) {
    for (AtomicRMWInst *update : kport::all<AtomicRMWInst>(module))
        if (update->isFloatingPointOperation())
            expandAtomicRMWToCmpXchg(update, swap_bits);
    for (Function &f : *unwrap(module))
        for (Instruction &i : make_early_inc_range(instructions(f))) {
            auto *call = dyn_cast<IntrinsicInst>(&i);
            if (Value *result = call ? written_out(*call) : nullptr) {
                i.replaceAllUsesWith(result);
                i.eraseFromParent();
            }
        }
}
