// Works out what is constant in long double, and has each function inlined that takes or gives one, so that a
// kernel may use such constants although no GPU computes with them.
// Expects: any IR.
// Leaves: no instruction that computes with constant long doubles alone.
#include "kportcc/ir/ir.hpp"
#include "long_doubles.h"
#include "passes.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

bool is_long_double(LLVMTypeRef type) {
    return unwrap(type)->isX86_FP80Ty() || unwrap(type)->isFP128Ty();
}

bool computes_with_long_double(LLVMValueRef instruction) {
    const Instruction *i = unwrap<Instruction>(instruction);
    if (!is_long_double(wrap(i->getType())) &&
        none_of(i->operand_values(), [](const Value *v) { return is_long_double(wrap(v->getType())); }))
        return false;
    if (const auto *call = dyn_cast<CallInst>(i))
        return !call->getCalledFunction() || call->getCalledFunction()->isDeclaration();
    return !isa<LoadInst, StoreInst, PHINode, SelectInst, ReturnInst, ExtractValueInst, InsertValueInst,
                FreezeInst>(i);
}

void fold_long_doubles(LLVMModuleRef module) {
    for (Function &f : *unwrap(module)) {
        for (Instruction &i : make_early_inc_range(instructions(f)))
            if (Constant *value = computes_with_long_double(wrap(&i))
                                      ? ConstantFoldInstruction(&i, f.getDataLayout())
                                      : nullptr) {
                i.replaceAllUsesWith(value);
                i.eraseFromParent();
            }
        if (any_of(f.getFunctionType()->subtypes(), [](Type *part) { return is_long_double(wrap(part)); })) {
            f.removeFnAttr(Attribute::OptimizeNone);
            f.removeFnAttr(Attribute::NoInline);
            f.addFnAttr(Attribute::AlwaysInline);
        }
    }
}
