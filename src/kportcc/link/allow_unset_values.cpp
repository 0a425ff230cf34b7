// Lets a thread pass or return a variable that only others have set, as to a shuffle. LLVM would conclude
// that every thread takes the branch that sets it.
// Expects: any IR.
// Leaves: `noundef` only on entries and intrinsics.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;
using namespace kport;

template <class FunctionOrCall> static void drop_promises(FunctionOrCall &holder) {
    holder.removeRetAttr(Attribute::NoUndef);
    for (unsigned n = 0; n < holder.arg_size(); n++)
        holder.removeParamAttr(n, Attribute::NoUndef);
}

void allow_unset_values(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (!f.isIntrinsic() && !is_entry(wrap(&f)))
            drop_promises(f);
    for (CallInst *call : all<CallInst>(module))
        if (call->getIntrinsicID() == Intrinsic::not_intrinsic)
            drop_promises(*call);
}
