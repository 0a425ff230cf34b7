#include "blocks.hpp"

#include <llvm/IR/CFG.h>

using namespace llvm;

namespace kport {

Blocks blocks_before(Function &f, function_ref<bool(const Instruction &)> wanted) {
    Blocks found;
    for (BasicBlock &block : f)
        if (any_of(block, wanted))
            found.insert(&block);
    for (size_t next = 0; next < found.size(); next++)
        found.insert_range(predecessors(found[next]));
    return found;
}

Blocks reached_from(ArrayRef<BasicBlock *> starts, function_ref<bool(const BasicBlock *)> is_closed) {
    Blocks reached;
    auto visit = [&](BasicBlock *block) {
        if (!reached.contains(block) && !(is_closed && is_closed(block)))
            reached.insert(block);
    };
    for_each(starts, visit);
    for (size_t next = 0; next < reached.size(); next++)
        for_each(successors(reached[next]), visit);
    return reached;
}

} // namespace kport
