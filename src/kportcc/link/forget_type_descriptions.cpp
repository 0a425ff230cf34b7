// What a source may hold for the host's code, and no GPU has.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

static bool is_in_vtable(const User *user) {
    if (isa<GlobalVariable>(user))
        return user->getName().starts_with("_ZTV") || user->getName().starts_with("_ZTC");
    return isa<Constant>(user) && any_of(user->users(), is_in_vtable);
}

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

void forget_type_descriptions(LLVMModuleRef module) {
    for (GlobalVariable &global : unwrap(module)->globals())
        if (global.getName().starts_with("_ZTI")) {
            global.replaceUsesWithIf(Constant::getNullValue(global.getType()),
                                     [](const Use &use) { return is_in_vtable(use.getUser()); });
            global.setInitializer(nullptr);
            global.setLinkage(GlobalValue::ExternalLinkage);
        }
    for (Function &f : *unwrap(module))
        if (f.getName().starts_with("_ZNKSt9type_info"))
            f.deleteBody();
}
