// Takes out aliases and ifuncs, which a source may hold for the host's code, and no GPU has.
// Expects: any IR.
// Leaves: in place of each alias what it names, and of each ifunc a function that is not defined.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

using namespace llvm;

void resolve_aliases(LLVMModuleRef module) {
    Module &m = *unwrap(module);
    for (GlobalAlias &alias : make_early_inc_range(m.aliases())) {
        alias.replaceAllUsesWith(alias.getAliasee());
        alias.eraseFromParent();
    }
    for (GlobalIFunc &chosen : make_early_inc_range(m.ifuncs())) {
        Function *declared =
            Function::Create(cast<FunctionType>(chosen.getValueType()), GlobalValue::ExternalLinkage, "", m);
        declared->takeName(&chosen);
        chosen.replaceAllUsesWith(declared);
        chosen.eraseFromParent();
    }
}
