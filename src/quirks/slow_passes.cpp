// A GPU's barriers stay in the entry, so a kernel with very many cannot be cut into pieces. Two passes of the
// back end, which only make code a little faster, then take time that grows with the square of its size.
// They are slsr and AMD's machine-scheduler, in LLVM 22.1. We know of no report. Both are left out there.
#include "slow_passes.hpp"
#include "known.h"

#include <llvm/IR/CFG.h>

using namespace llvm;

namespace kport {
namespace {

constexpr unsigned most_blocks = 800, most_ways_in = 200;

// As where a round ends. Values then live through every block, and the scheduler lists them anew for each.
bool has_wide_join(const Function &f) {
    return any_of(f, [](const BasicBlock &block) { return block.hasNPredecessorsOrMore(most_ways_in + 1); });
}

} // namespace

SlowPassGate::SlowPassGate(Module &module) : context(module.getContext()), usual(context.getOptPassGate()) {
    for (const Function &f : module) {
        if (f.size() <= most_blocks || !quirk_is_on("slow_passes"))
            continue;
        const std::string code = "function (" + f.getName().str() + ")";
        left_out.emplace("slsr", code);
        if (module.getTargetTriple().isAMDGPU() && has_wide_join(f))
            left_out.emplace("machine-scheduler", code);
    }
    context.setOptPassGate(*this);
}

SlowPassGate::~SlowPassGate() {
    context.setOptPassGate(usual);
}

bool SlowPassGate::shouldRunPass(StringRef pass, StringRef code) const {
    return !left_out.count({pass, code.str()});
}

bool SlowPassGate::isEnabled() const {
    return !left_out.empty();
}

} // namespace kport
