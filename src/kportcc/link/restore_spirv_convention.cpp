// Gives functions and calls from C the calling convention that those from C++ have. C is read without it,
// since clang would refuse `int f();`.
// Expects: any IR.
// Leaves: only intrinsics with C's convention.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;
using namespace kport;

void restore_spirv_convention(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (!f.isIntrinsic() && f.getCallingConv() == CallingConv::C)
            f.setCallingConv(CallingConv::SPIR_FUNC);
    for (CallInst *call : all<CallInst>(module))
        if (call->getIntrinsicID() == Intrinsic::not_intrinsic && call->getCallingConv() == CallingConv::C)
            call->setCallingConv(CallingConv::SPIR_FUNC);
}
