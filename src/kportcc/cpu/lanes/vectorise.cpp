// Takes each marked loop through the steps, and says what came of it.
#include "body.hpp"
#include "kportcc/ir/loop_remarks.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <list>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned fewest_lanes = 4, most_for_elements = 32;
// Below this cost of an iteration, the last few threads of a row are faster one by one than under a mask.
constexpr double cheap_iteration = 30;

bool is_marked(const Loop *loop, const char *option) {
    return findOptionMDForLoop(loop, option) != nullptr;
}

void remark(const Loop &loop, unsigned lanes, const char *reason) {
    const DebugLoc start = loop.getStartLoc();
    const std::string file = start ? start->getFilename().str() : "";
    const loop_remark said{{file.c_str(), start ? start.getLine() : 0, 0}, lanes, reason};
    tell_of_loop(&said);
}

// A straight body is LLVM's, which knows more about sums and about structs.
bool suits_llvm(const Body &body, const Independence &independence) {
    const Loop &loop = body.flow.loop;
    auto adds_in_order = [](const Instruction *i) {
        return !isa<PHINode, SelectInst, FCmpInst>(i) && isa<FPMathOperator>(i) && !i->hasAllowReassoc();
    };
    return !body.machine.ignores_cost && loop.getNumBlocks() == 1 && body.privates.empty() &&
           independence.watched.empty() && !independence.has_many_accesses &&
           none_of(*loop.getHeader(), calls_atomic) && none_of(body.serial, adds_in_order);
}

class Attempt {
  public:
    Attempt(Loop &marked, FunctionAnalysisManager &manager, vector_unit unit)
        : loop(marked), function(*loop.getHeader()->getParent()), analyses(manager),
          evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)), machine(unit) {}

    // Null, or why the loop stays as it is; "" if there is nothing to tell.
    const char *run() {
        auto &dominators = analyses.getResult<DominatorTreeAnalysis>(function);
        auto &loops = analyses.getResult<LoopAnalysis>(function);
        if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch() ||
            !evolution.hasLoopInvariantBackedgeTakenCount(&loop))
            return "it can end early";
        formLCSSARecursively(loop, dominators, &loops, &evolution);
        if (const Obstacle obstacle = find_obstacle_to_lanes(
                loop.getBlocks(), analyses.getResult<CycleAnalysis>(function), loop.getHeader());
            obstacle.reason && !is_marked(&loop, over_warps))
            return obstacle.reason;
        Body &body = found.emplace(Body{Flow(loop, loops, dominators), machine});
        find_privates(body);
        if (!find_carried(body, evolution))
            return "each iteration needs a value from the one before";
        return is_marked(&loop, over_threads) ? across_threads(body) : across_elements(body);
    }

    // A loop over threads is only written by this, which needs no analysis. No value leaves such a loop, so
    // all of a function's can be judged first.
    void finish() {
        if (for_threads)
            for_threads();
    }

  private:
    Loop &loop;
    Function &function;
    FunctionAnalysisManager &analyses;
    ScalarEvolution &evolution;
    const vector_unit machine;
    std::optional<Body> found;
    std::function<void()> for_threads;

    const char *across_threads(Body &body) {
        const auto warp = static_cast<unsigned>(getIntLoopAttribute(&loop, over_warps));
        const auto most = static_cast<unsigned>(getIntLoopAttribute(&loop, over_threads));
        body.machine.is_wanted &= most != 0;
        const Choice choice = choose_width(body, evolution, warp ? warp : fewest_lanes, warp ? warp : most);
        if (!warp && !choice.pays())
            return "vectors would be no faster";
        Value *threads =
            cast<Instruction>(loop.getLoopLatch()->getTerminator()->getOperand(0))->getOperand(1);
        for_threads = [=, &body] {
            write(body, choice, threads, Independence(), warp || choice.scalar_cost > cheap_iteration);
        };
        return nullptr;
    }

    const char *across_elements(Body &body) {
        Choice choice = choose_width(body, evolution, fewest_lanes, most_for_elements);
        if (!choice.pays())
            return loop.isInnermost() ? "" : "vectors would be no faster";
        const Independence independence =
            test_independence(body, choice.width, evolution, analyses.getResult<AAManager>(function));
        const scope_exit tidy([&] {
            for (Instruction *probe : independence.probes)
                probe->eraseFromParent();
        });
        if (independence.obstacle || suits_llvm(body, independence))
            return independence.obstacle ? independence.obstacle : "";
        choice.vector_cost += machine.ignores_cost ? 0 : independence.cost;
        if (!choice.pays())
            return "to test whether its arrays overlap costs too much; mark the pointers restrict";
        Type *number = Type::getInt64Ty(function.getContext());
        Value *iterations = SCEVExpander(evolution, "", false)
                            .expandCodeFor(evolution.getTripCountFromExitCount(
                                               evolution.getBackedgeTakenCount(&loop), number, &loop),
                                           number, loop.getLoopPreheader()->getTerminator());
        straighten_carried(body);
        return write(body, choice, iterations, independence, false);
    }

    const char *write(Body &body, const Choice &choice, Value *iterations, const Independence &independence,
                      bool masks_the_rest) {
        for (const Loop *part : loop.getLoopsInPreorder())
            remark(*part, choice.width, "");
        addStringMetadataToLoop(&loop, "llvm.loop.isvectorized", 1);
        give_lanes_their_privates(body, choice.width);
        write_vector_loop(Shapes(body, choice.width), iterations, independence, masks_the_rest);
        return nullptr;
    }
};

bool is_wanted(Loop *loop, vector_unit machine) {
    if (is_marked(loop, over_threads))
        return is_marked(loop, over_warps) || (machine.is_wanted && getIntLoopAttribute(loop, over_threads));
    auto is_over_elements = [](const Loop *part) { return is_marked(part, over_elements); };
    return machine.is_wanted && has_role(wrap(loop->getHeader()->getParent()), ROLE_SIMPLE_ENTRY) &&
           is_over_elements(loop) && count_if(loop->getLoopsInPreorder(), is_over_elements) == 1;
}

bool attempt_together(ArrayRef<BasicBlock *> heads, FunctionAnalysisManager &analyses, vector_unit machine) {
    Function &f = *heads.front()->getParent();
    auto &loops = analyses.getResult<LoopAnalysis>(f);
    for (const BasicBlock *head : heads)
        simplifyLoop(loops.getLoopFor(head), &analyses.getResult<DominatorTreeAnalysis>(f), &loops, nullptr,
                     nullptr, nullptr, false);
    std::list<Attempt> attempts;
    bool has_changed = false;
    for (const BasicBlock *head : heads) {
        Loop &loop = *loops.getLoopFor(head);
        const char *reason = attempts.emplace_back(loop, analyses, machine).run();
        if (reason && *reason)
            remark(loop, 0, reason);
        has_changed |= !reason;
    }
    for (Attempt &attempt : attempts)
        attempt.finish();
    return has_changed;
}

void register_analyses(FunctionAnalysisManager &analyses) {
    analyses.registerPass([] {
        AAManager aliases;
        aliases.registerFunctionAnalysis<BasicAA>();
        aliases.registerFunctionAnalysis<ScopedNoAliasAA>();
        aliases.registerFunctionAnalysis<TypeBasedAA>();
        return aliases;
    });
    PassBuilder().registerFunctionAnalyses(analyses);
}

} // namespace

bool hoist_for_llvm(LLVMValueRef function) {
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    return hoist_steering_loads(*unwrap<Function>(function), analyses,
                                [](const Loop &loop) { return loop.isInnermost(); });
}

void vectorise_lanes(LLVMValueRef function, vector_unit machine) {
    Function &f = *unwrap<Function>(function);
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    if (machine.is_wanted)
        hoist_steering_loads(f, analyses, [&](Loop &loop) {
            Loop *lane_loop = &loop;
            while (lane_loop && !is_wanted(lane_loop, machine))
                lane_loop = lane_loop->getParentLoop();
            return lane_loop && !is_marked(&loop, over_threads) && (lane_loop == &loop || loop.isInnermost());
        });
    BlockList heads;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
        if (is_wanted(loop, machine))
            heads.push_back(loop->getHeader());
    bool has_changed = false;
    for (ArrayRef<BasicBlock *> left = heads; !left.empty();) {
        const bool are_over_threads =
            is_marked(analyses.getResult<LoopAnalysis>(f).getLoopFor(left.front()), over_threads);
        const size_t count = are_over_threads ? left.size() : 1;
        has_changed |= attempt_together(left.take_front(count), analyses, machine);
        left = left.drop_front(count);
        analyses.clear();
    }
    if (has_changed)
        run_on(f, "verify,mem2reg,adce,instsimplify,simplifycfg");
}
