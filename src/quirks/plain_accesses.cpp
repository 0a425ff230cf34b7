// LLVM 22.1, SPIR-V: the back end makes an atomic load or store a plain one (llvm 185696), which a runtime
// may move, merge or take out of a loop. It becomes volatile, and fences give it its order.
#include "kportcc/ir/memory.hpp"
#include "shared/gpu.hpp"

using namespace llvm;
using namespace kport;

namespace {

template <class Access> void keep(LLVMModuleRef module) {
    for (Access *access : all<Access>(module))
        if (access->isAtomic()) {
            fence_around(access, access->getOrdering());
            access->setVolatile(true);
        }
}

} // namespace

void keep_atomic_accesses(LLVMModuleRef module) {
    if (!quirk_is_on("plain_accesses"))
        return;
    keep<LoadInst>(module);
    keep<StoreInst>(module);
}
