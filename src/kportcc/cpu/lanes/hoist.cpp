// Reads a loop's bounds and arrays once, before it, where it reads them through a pointer as in `s->y[i]`. No
// vectoriser could tell otherwise where the loop goes. hoist_for_lanes does so for kport's vectoriser and the
// innermost loops of its bodies, and hoist_for_llvm for any innermost loop, within LLVM's optimiser.
// Expects: any IR.
// Leaves: each such loop twice, with a test before them that chooses: once with those loads taken out, and
// once as it was, for when it may write to their places.
#include "body.hpp"
#include "kportcc/cpu/cpu.hpp"

using namespace llvm;
using namespace kport;

void hoist_for_lanes(unit *u) {
    const Machine machine = machine_of(*u);
    if (!machine.is_wanted)
        return;
    auto is_wanted = [&](Loop &loop) {
        Loop *candidate = &loop;
        while (candidate && !is_candidate(*candidate, machine))
            candidate = candidate->getParentLoop();
        return candidate && !is_over_threads(loop) && (candidate == &loop || loop.isInnermost());
    };
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    for (Function &f : *unwrap(u->module))
        if (!f.isDeclaration())
            hoist_steering_loads(f, analyses, is_wanted);
}

bool hoist_for_llvm(LLVMValueRef function) {
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    return hoist_steering_loads(*unwrap<Function>(function), analyses,
                                [](const Loop &loop) { return loop.isInnermost(); });
}
