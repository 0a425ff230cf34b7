// Inlines the helpers of each loop over elements, and unrolls its short loops over small arrays, since the
// vectoriser sees one function and wants values in registers. Only the simple entry's loops get its vectors.
// Expects: any IR.
// Leaves: each simple entry that has such a loop simplified, with its loops in LLVM's simple form.
#include "axes.hpp"
#include "cpu.hpp"
#include "flatten.hpp"
#include "kportcc/ir/loop_options.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kport;

namespace {

SmallPtrSet<const BasicBlock *, 32> blocks_over_elements(Function &f) {
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    SmallPtrSet<const BasicBlock *, 32> found;
    for (const Loop *loop : loops.getLoopsInPreorder())
        if (has_option(loop->getLoopID(), goes_over_elements))
            found.insert_range(loop->blocks());
    return found;
}

SmallVector<const Value *> element_counters(Function &f) {
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    SmallVector<const Value *> found;
    for (const Loop *loop : loops.getLoopsInPreorder())
        if (has_option(loop->getLoopID(), goes_over_elements) && loop->getLoopLatch()) {
            // Only the innermost gets vectors.
            erase_if(found, [&](const Value *outer) {
                return loops.getLoopFor(cast<PHINode>(outer)->getParent())->contains(loop);
            });
            for (const PHINode &phi : loop->getHeader()->phis())
                if (match(phi.getIncomingValueForBlock(loop->getLoopLatch()),
                          m_Add(m_Specific(&phi), m_One())))
                    found.push_back(&phi);
        }
    return found;
}

} // namespace

bool has_element_loops(LLVMValueRef entry) {
    return !blocks_over_elements(*unwrap<Function>(entry)).empty();
}

void prepare_for_vectors(unit *u) {
    for (Function &f : *unwrap(u->module))
        if (has_role(wrap(&f), ROLE_SIMPLE_ENTRY) && wants_vectors(*u))
            if (const auto blocks = blocks_over_elements(f); !blocks.empty()) {
                flatten(f, [&](CallInst &call) { return blocks.contains(call.getParent()); });
                unroll_walks_along_rows(f, element_counters(f));
                relate_addresses(f);
                mark_likely_rows(f, element_counters(f));
            }
}
