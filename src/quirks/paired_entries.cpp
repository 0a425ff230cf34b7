// LLVM 22.1, fix-irreducible: it loses a phi's value where one branch leads to two entries of the same loop.
// We know of no report. Each edge to one of several entries gets a block. AMD's back end would remove those
// before it runs that pass itself, so make_reducible runs for HSACO too.
#include "kportcc/ir/edges.hpp"
#include "shared/gpu.hpp"

using namespace llvm;

namespace {

bool leads_to_one_of_several_entries(BasicBlock *, BasicBlock *to, const CycleInfo &cycles) {
    for (const Cycle *loop = cycles.getCycle(to); loop; loop = loop->getParentCycle())
        if (!loop->isReducible() && loop->isEntry(to))
            return true;
    return false;
}

} // namespace

void kport::separate_loop_entries(Function &f) {
    if (quirk_is_on("paired_entries"))
        split_edges(f, leads_to_one_of_several_entries);
}
