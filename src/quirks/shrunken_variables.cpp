// LLVM 22.1, SPIRVEmitIntrinsics. A variable or a struct parameter shrinks, often to one byte: where a
// pointer is loaded straight from it, the back end guesses its type anew, from whichever use comes next. It
// never does that to the result of a getelementptr, so each such load gets a step of zero bytes.
// We know of no report.
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace kport {

bool shield_variables(Function &f) {
    bool has_changed = false;
    for (Instruction &i : instructions(f)) {
        auto *load = dyn_cast<LoadInst>(&i);
        if (!load || !load->getType()->isPointerTy() || isa<GetElementPtrInst>(load->getPointerOperand()))
            continue;
        IRBuilder<> b(load);
        load->setOperand(
            0, b.Insert(GetElementPtrInst::Create(b.getInt8Ty(), load->getPointerOperand(), b.getInt64(0))));
        has_changed = true;
    }
    return has_changed;
}

} // namespace kport
