// LLVM 22.1, AMDGPU: where it moves a thread's variable to shared memory, it reads the block's size from the
// dispatch packet. That is right, but slow, since the packet is in the host's memory. The entry's
// kp_gpu_sizes is read instead. We know of no report.
#include "shared/list.hpp"

#include <kport/image.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kport {
namespace {

// Of words of 32 bits. The first has x in its lower half and y in its upper, and the second has z.
enum { X_AND_Y_OFFSET = 4, Z_OFFSET = 8 };

// -1 for a load of anything else.
int64_t offset_in_packet(const LoadInst &load) {
    APInt offset(load.getDataLayout().getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
    const auto *base = dyn_cast<IntrinsicInst>(
        load.getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(load.getDataLayout(), offset));
    return base && base->getIntrinsicID() == Intrinsic::amdgcn_dispatch_ptr && load.getType()->isIntegerTy(32)
               ? offset.getSExtValue()
               : -1;
}

Value *threads_along(IRBuilder<> &b, size_t axis) {
    const Function &entry = *b.GetInsertBlock()->getParent();
    Value *sizes = entry.getArg(unsigned(entry.arg_size() - 1 - sizeof(kp_gpu_tail) / sizeof(uint64_t)));
    return b.CreateLoad(
        b.getInt32Ty(),
        b.CreateInBoundsPtrAdd(sizes, b.getInt64(offsetof(kp_gpu_sizes, threads) + axis * sizeof(uint32_t))));
}

} // namespace

bool read_sizes_from_arguments(Function &f) {
    if (f.getCallingConv() != CallingConv::AMDGPU_KERNEL)
        return false;
    SmallVector<WeakTrackingVH> replaced;
    for (Instruction &i : instructions(f)) {
        const int64_t offset = isa<LoadInst>(i) ? offset_in_packet(cast<LoadInst>(i)) : -1;
        if (offset != X_AND_Y_OFFSET && offset != Z_OFFSET)
            continue;
        IRBuilder<> b(&i);
        Value *word = threads_along(b, offset == Z_OFFSET ? KP_Z : KP_X);
        i.replaceAllUsesWith(offset == Z_OFFSET ? word
                                                : b.CreateOr(word, b.CreateShl(threads_along(b, KP_Y), 16)));
        replaced.emplace_back(&i);
    }
    if (replaced.empty())
        return false;
    RecursivelyDeleteTriviallyDeadInstructions(replaced);
    f.addFnAttr("amdgpu-no-dispatch-ptr");
    return true;
}

} // namespace kport
