// Makes the module of a C++ source like that of a C source, so that later passes know kport's functions by
// the table of operations alone.
// Expects: any IR.
// Leaves: kport's functions with the names that they have in C, and no comdat. On a GPU, no function that
// LLVM takes for the C library's.
#include "kportcc/ir/unit.hpp"
#include "mangled.hpp"
#include "passes.h"

using namespace llvm;
using namespace kport;

static bool needs_plain_name(const Function &f) {
    return f.hasLocalLinkage() ? name_in_cpp(f).starts_with("kp_")
                               : f.isDeclaration() && name_in_cpp(f).starts_with("kp_detail_");
}

void normalise_cpp(unit *u) {
    Module &module = *unwrap(u->module);
    for (GlobalObject &global : module.global_objects())
        global.setComdat(nullptr);
    for (Function &f : module) {
        if (needs_plain_name(f))
            f.setName(name_in_cpp(f).str());
        // What -ffreestanding says in C. Here that flag would hide most of the library.
        if (!is_host(u->family) && !f.isIntrinsic())
            f.addFnAttr("no-builtins");
    }
}

bool has_plain_names(LLVMModuleRef module) {
    return none_of(*unwrap(module), needs_plain_name);
}
