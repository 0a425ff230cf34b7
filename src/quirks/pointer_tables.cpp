// LLVM 22.1, SPIR-V: the back end guesses what each pointer points to. It goes wrong in a table of them, and
// may take a variable that holds one for a single byte. We know of no report. Such a variable becomes plain
// words, and an address within one counts in bytes.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

using namespace llvm;

namespace {

bool holds_pointer(Type *type) {
    return type->isPointerTy() || any_of(type->subtypes(), holds_pointer);
}

} // namespace

void respell_pointer_tables(LLVMModuleRef module) {
    if (quirk_is_on("pointer_tables"))
        kport::respell_memory(module, holds_pointer);
}
