// Leaves all that `typeid` needs undefined, so that the analysis finds a kernel's use of it, and a class with
// virtual functions does not bring it along.
// Expects: any IR.
// Leaves: each type_info and its methods only declared, and none in a vtable.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

static bool is_in_vtable(const User *user) {
    if (isa<GlobalVariable>(user))
        return user->getName().starts_with("_ZTV") || user->getName().starts_with("_ZTC");
    return isa<Constant>(user) && any_of(user->users(), is_in_vtable);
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
