// PoCL 7.1 and Intel's CPU runtime 2026.2 do not honour a large alignment of local memory. We know of no
// report. A shared array that needs over 16 bytes of it is made longer, and its start is rounded up.
#include "kportcc/ir/memory.hpp"
#include "kportcc/ir/operations.h"
#include "shared/list.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace kport {

void align_shared_arrays(Module &module) {
    constexpr Align honoured = Align::Constant<16>();
    for (GlobalVariable &array : module.globals()) {
        const Align wanted = array.getAlign().valueOrOne();
        if (!is_shared_array(wrap(&array)) || array.isDeclaration() || wanted <= honoured)
            continue;
        const uint64_t size = module.getDataLayout().getTypeAllocSize(array.getValueType());
        array.replaceInitializer(
            UndefValue::get(words_for(size + wanted.value(), honoured, module.getContext())));
        array.setAlignment(honoured);
        convertUsersOfConstantsToInstructions({&array});
        DenseMap<Function *, Value *> starts;
        for (Use *use : to_vector(make_pointer_range(array.uses()))) {
            Function *f = cast<Instruction>(use->getUser())->getFunction();
            Value *&start = starts[f];
            if (!start) {
                IRBuilder<NoFolder> b(f->getContext());
                b.SetInsertPointPastAllocas(f);
                Value *address = b.CreatePtrToInt(&array, b.getInt64Ty());
                start = b.CreateInBoundsPtrAdd(&array, b.CreateAnd(b.CreateNeg(address), wanted.value() - 1));
            }
            use->set(start);
        }
    }
}

} // namespace kport
