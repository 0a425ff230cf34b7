// LLVM 22.1, SPIR-V: the back end writes the index of a struct's first member as a null constant, which
// SPIR-V does not allow there. We know of no report. Such an address counts in bytes.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

#include <llvm/IR/GetElementPtrTypeIterator.h>

using namespace llvm;
using namespace kport;

namespace {

bool names_first_member(const GetElementPtrInst &address) {
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step)
        if (step.isStruct() && cast<Constant>(step.getOperand())->isNullValue())
            return true;
    return false;
}

} // namespace

void count_to_first_members(LLVMModuleRef module) {
    if (!quirk_is_on("first_members"))
        return;
    for (GetElementPtrInst *address : all<GetElementPtrInst>(module))
        if (names_first_member(*address))
            count_in_bytes(*address);
}
