// Intel's CPU runtime 2026.2: where a helper stays out of line, and takes a struct by value whose last word
// has 3, 5, 6 or 7 bytes, all threads of a vector but the first pass wrong members. Those are the structs
// that the x86-64 ABI passes as an integer of an odd width. We know of no report. Such a struct goes by its
// address, and the helper copies it.
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {

bool copy_odd_arguments(Function &f) {
    constexpr uint64_t word = 8, most_in_registers = 2 * word;
    if (f.isDeclaration() || f.getCallingConv() == CallingConv::SPIR_KERNEL)
        return false;
    bool has_changed = false;
    for (Argument &parameter : f.args()) {
        Type *type = parameter.getParamByValType();
        const uint64_t bytes = type ? f.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
        if (bytes > most_in_registers || popcount(bytes % word) <= 1)
            continue;
        const Align alignment = parameter.getParamAlign().valueOrOne();
        IRBuilder<> b(&f.getEntryBlock().front());
        AllocaInst *own = b.CreateAlloca(type);
        own->setAlignment(std::max(alignment, own->getAlign()));
        parameter.replaceAllUsesWith(own);
        b.SetInsertPointPastAllocas(&f);
        b.CreateMemCpy(own, alignment, &parameter, alignment, bytes);
        parameter.removeAttr(Attribute::ByVal);
        for (User *call : f.users())
            cast<CallInst>(call)->removeParamAttr(parameter.getArgNo(), Attribute::ByVal);
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
