// Copies a short struct, such as a float4, 16 bytes at a time where it is so aligned, as nvcc does. LLVM
// takes 8.
// Expects: any IR.
// Leaves: loads and stores of vectors in the place of each such memcpy.
#include "gpu.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace {

constexpr uint64_t widest_access = 16, longest_unrolled_copy = 128;

// LLVM's own answer stops at a cast of the address space, and every shared array has one.
Align known_alignment(const Value *pointer, const DataLayout &layout) {
    pointer = pointer->stripPointerCasts();
    const auto *address = dyn_cast<GEPOperator>(pointer);
    const unsigned bits = layout.getIndexTypeSizeInBits(pointer->getType());
    SmallMapVector<Value *, APInt, 4> steps;
    APInt offset(bits, 0);
    if (!address || !address->collectOffset(layout, bits, steps, offset))
        return pointer->getPointerAlignment(layout);
    unsigned zeros =
        std::min(Log2(known_alignment(address->getPointerOperand(), layout)), offset.countr_zero());
    for (const auto &[index, step] : steps)
        zeros = std::min(zeros, step.countr_zero() + computeKnownBits(index, layout).countMinTrailingZeros());
    return Align(uint64_t{1} << zeros);
}

// Through a cast of `&array[i]`, clang states only the alignment of the array's elements.
Align alignment_of(const MemCpyInst &copy, unsigned end) {
    const Align known = known_alignment(copy.getArgOperand(end), copy.getDataLayout());
    return std::min(std::max(copy.getParamAlign(end).valueOrOne(), known), Align(widest_access));
}

} // namespace

void widen_copies(LLVMModuleRef module) {
    for (MemCpyInst *copy : kport::all<MemCpyInst>(module)) {
        const auto *length = dyn_cast<ConstantInt>(copy->getLength());
        const uint64_t size = length ? length->getZExtValue() : UINT64_MAX;
        const Align from = alignment_of(*copy, 1), to = alignment_of(*copy, 0);
        if (size > longest_unrolled_copy || size % widest_access || copy->isVolatile() ||
            std::max(from, to) < widest_access)
            continue;
        IRBuilder<> b(copy);
        SmallVector<Value *> pieces;
        for (uint64_t at = 0; at < size; at += widest_access)
            pieces.push_back(b.CreateAlignedLoad(FixedVectorType::get(b.getInt32Ty(), 4),
                                                 b.CreateInBoundsPtrAdd(copy->getRawSource(), b.getInt64(at)),
                                                 from));
        for (auto [n, piece] : enumerate(pieces))
            b.CreateAlignedStore(
                piece, b.CreateInBoundsPtrAdd(copy->getRawDest(), b.getInt64(n * widest_access)), to);
        copy->eraseFromParent();
    }
}
