// Takes the recursion out of libstdc++'s std::sort, since a GPU has none. With no depth left to go, it is a
// heapsort.
// Expects: any IR.
// Leaves: no call of std::__introsort_loop in itself.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/IR/Constants.h>

using namespace llvm;
using namespace kport;

bool make_sort_iterative(LLVMValueRef function) {
    Function &f = *unwrap<Function>(function);
    if (!f.getName().starts_with("_ZSt16__introsort_loop"))
        return false;
    for (Argument &depth : reverse(f.args()))
        if (depth.getType()->isIntegerTy(64) && depth.hasAttribute(Attribute::NoUndef)) {
            depth.replaceAllUsesWith(Constant::getNullValue(depth.getType()));
            run_on(f, "sroa,sccp,simplifycfg");
            return true;
        }
    return false;
}
