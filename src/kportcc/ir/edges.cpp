#include "edges.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace kport {

void split_edges(Function &f, EdgeTest *wanted) {
    CycleInfo cycles;
    cycles.compute(f);
    SmallVector<std::pair<Instruction *, unsigned>> edges;
    for (BasicBlock &from : f)
        for (unsigned n = 0; n < from.getTerminator()->getNumSuccessors(); n++)
            if (wanted(&from, from.getTerminator()->getSuccessor(n), cycles))
                edges.emplace_back(from.getTerminator(), n);
    for (auto [branch, n] : edges)
        SplitCriticalEdge(branch, n);
}

} // namespace kport
