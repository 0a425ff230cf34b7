// clang starts a local array or struct by a copy from a constant. A shared array has no constant address, so
// a copy from a constant that holds one becomes stores.
// Expects: clang's code, in which such a copy is of the whole constant.
// Leaves: no copy from a private constant that points into shared memory.
#include "initialisers.h"
#include "ir.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

bool points_into_shared(const Constant *value) {
    if (isa<GlobalValue>(value))
        return is_shared_array(wrap(value));
    return !isa<BlockAddress>(value) && any_of(value->operands(), [](const Use &part) {
        return points_into_shared(cast<Constant>(part));
    });
}

void store_each_part(IRBuilder<> &b, Constant *value, Value *to, Align alignment) {
    if (!value->getType()->isAggregateType()) {
        b.CreateAlignedStore(value, to, alignment);
        return;
    }
    for (unsigned n = 0; Constant *part = value->getAggregateElement(n); n++) {
        Value *indices[] = {b.getInt32(0), b.getInt32(n)};
        int64_t offset =
            b.GetInsertBlock()->getDataLayout().getIndexedOffsetInType(value->getType(), indices);
        store_each_part(b, part, b.CreateInBoundsGEP(value->getType(), to, indices),
                        commonAlignment(alignment, static_cast<uint64_t>(offset)));
    }
}

} // namespace

void expand_shared_initialisers(LLVMModuleRef module) {
    for (MemCpyInst *copy : all<MemCpyInst>(module)) {
        auto *table = dyn_cast<GlobalVariable>(copy->getSource());
        if (!table || !table->hasPrivateLinkage() || !points_into_shared(table->getInitializer()))
            continue;
        EXPECT(copy->getLengthInBytes() ==
               table->getDataLayout().getTypeAllocSize(table->getValueType()).getFixedValue());
        IRBuilder<> b(copy);
        store_each_part(b, table->getInitializer(), copy->getRawDest(), copy->getDestAlign().valueOrOne());
        copy->eraseFromParent();
    }
}
