// LLVM 22.1, SPIR-V: it writes a copy or a fill of no bytes as OpCopyMemorySized, whose size may not be a
// constant zero. We know of no report. Such a call is dropped.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {

bool drop_empty_copies(Function &f) {
    bool has_changed = false;
    for (Instruction &i : make_early_inc_range(instructions(f)))
        if (auto *copy = dyn_cast<MemIntrinsic>(&i); copy && match(copy->getLength(), m_Zero())) {
            copy->eraseFromParent();
            has_changed = true;
        }
    return has_changed;
}

} // namespace kport
