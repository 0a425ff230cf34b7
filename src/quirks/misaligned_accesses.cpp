// LLVM 22.1, AMDGPU: the back end cuts most misaligned accesses into aligned pieces, but not all. We know of
// no report. Each is cut here, by way of a variable that then becomes registers.
#include "shared/gpu.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

void split_if_misaligned(Instruction *access) {
    Type *type = getLoadStoreType(access);
    const Align alignment = getLoadStoreAlignment(access);
    const uint64_t bytes = access->getDataLayout().getTypeStoreSize(type);
    if (alignment >= std::min<uint64_t>(bytes, 4))
        return;
    const bool is_volatile = access->isVolatile();
    const uint64_t step = commonAlignment(alignment, bytes).value();
    IRBuilder<> b(&*access->getFunction()->getEntryBlock().begin());
    Value *copy = b.CreateAlloca(type), *from = getLoadStorePointerOperand(access), *to = copy;
    Type *piece = b.getIntNTy(static_cast<unsigned>(8 * step));
    const bool is_load = isa<LoadInst>(access);
    b.SetInsertPoint(access);
    if (!is_load) {
        b.CreateStore(access->getOperand(0), copy);
        std::swap(from, to);
    }
    for (uint64_t at = 0; at < bytes; at += step)
        b.CreateStore(
            b.CreateLoad(piece, b.CreateInBoundsPtrAdd(from, b.getInt64(at)), is_volatile && is_load),
            b.CreateInBoundsPtrAdd(to, b.getInt64(at)), is_volatile && !is_load);
    if (is_load)
        access->replaceAllUsesWith(b.CreateLoad(type, copy));
    access->eraseFromParent();
}

} // namespace

void split_misaligned_accesses(LLVMModuleRef module) {
    if (!quirk_is_on("misaligned_accesses"))
        return;
    for_each(all<LoadInst>(module), split_if_misaligned);
    for_each(all<StoreInst>(module), split_if_misaligned);
}
