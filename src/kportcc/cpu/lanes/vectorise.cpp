// The vectoriser. It runs a loop's whole body for several threads or elements at once, one in each lane,
// since LLVM's takes only straight, innermost loops. docs/vectors.md has an example, and the words used here.
// Expects: that each loop over threads is as the splitter wrote it. It counts from zero to a bound, no
// iteration hands anything to the next or out of the loop, and lanes can run it if it has a warp operation.
// Leaves: a vector loop in front of each loop that gains by one, or in its place, and no warp operation.
//
// This file takes each loop of candidates.cpp through four steps, and tells `--report` what came of it.
//
// 1. Can lanes run it? body.hpp declares this step and the next two.
//      obstacles.cpp     finds what has no form for lanes
//      flow.cpp          puts the blocks into the one order in which all lanes go through them
//      private.cpp       finds the variables of which each lane needs a copy
//      carried.cpp       sorts what one iteration hands to the next into inductions and a serial part
// 2. Is it faster, and at which width?
//      shapes.cpp        finds how each value differs between lanes, and which blocks need a mask
//      cost.cpp          estimates the plain loop and the vector loop from that
// 3. May iterations run at once? Those over threads always may.
//      independence.cpp  holds each write against each other access, and writes tests before the loop
//      footprints.cpp    measures what an access touches in the whole loop
// 4. Write it. writer.hpp declares this step, which takes the shapes anew and cannot refuse.
//      vector_loop.cpp   the loop over vectors, its serial part, and the way on to the plain loop
//      control.cpp       the body's branches and inner loops, built from masks.cpp
//      values.cpp        arithmetic, and the tests of guesses
//      memory.cpp        loads and stores
//      calls.cpp         calls, warp operations, and whatever goes lane by lane
//      watch.cpp         the tests of step 3 that must wait for an address
//
// hoist.cpp, with steering.cpp, is a pass of its own that comes before.
#include "body.hpp"
#include "kportcc/cpu/cpu.hpp"
#include "kportcc/ir/loop_remarks.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <list>

using namespace llvm;
using namespace kport;

namespace {

// Fewer lanes gain too little. The splitter gives the most for a loop over threads.
constexpr unsigned fewest_lanes = 4, most_for_elements = 32;
// Below this cost of an iteration, the last few threads of a row are faster one by one than under a mask.
constexpr double cheap_iteration = 30;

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
    Attempt(Loop &candidate, FunctionAnalysisManager &manager, const Machine &target_machine)
        : loop(candidate), function(*loop.getHeader()->getParent()), analyses(manager),
          evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)), machine(target_machine) {}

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
            obstacle.reason && !is_over_warps(loop))
            return obstacle.reason;
        Body &body = found.emplace(Body{Flow(loop, loops, dominators), machine});
        find_privates(body);
        if (!find_carried(body, evolution))
            return "each iteration needs a value from the one before";
        return is_over_threads(loop) ? across_threads(body) : across_elements(body);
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
    const Machine machine;
    std::optional<Body> found;
    std::function<void()> for_threads;

    const char *across_threads(Body &body) {
        const auto warp = static_cast<unsigned>(getIntLoopAttribute(&loop, over_warps));
        const auto most = static_cast<unsigned>(getIntLoopAttribute(&loop, over_threads));
        EXPECT(body.serial.empty() && body.sums.empty() && loop.getExitBlock()->phis().empty());
        const auto *goes_on = dyn_cast<ICmpInst>(loop.getLoopLatch()->getTerminator()->getOperand(0));
        EXPECT(goes_on && goes_on->getPredicate() == ICmpInst::ICMP_ULT &&
               loop.getCanonicalInductionVariable());
        body.machine.is_wanted &= most != 0;
        const Choice choice = choose_width(body, evolution, warp ? warp : fewest_lanes, warp ? warp : most);
        if (!warp && !choice.pays())
            return "vectors would be no faster";
        Value *threads = goes_on->getOperand(1);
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
            report(*part, choice.width, "");
        addStringMetadataToLoop(&loop, has_its_vectors.name, 1);
        give_lanes_their_privates(body, choice.width);
        write_vector_loop(Shapes(body, choice.width), iterations, independence, masks_the_rest);
        return nullptr;
    }
};

bool attempt_together(ArrayRef<BasicBlock *> heads, FunctionAnalysisManager &analyses,
                      const Machine &machine) {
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
        EXPECT(!reason || !is_over_warps(loop));
        if (reason && *reason)
            report(loop, 0, reason);
        has_changed |= !reason;
    }
    for (Attempt &attempt : attempts)
        attempt.finish();
    return has_changed;
}

void vectorise_in(Function &f, FunctionAnalysisManager &analyses, const Machine &machine) {
    BlockList heads;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
        if (is_candidate(*loop, machine))
            heads.push_back(loop->getHeader());
    bool has_changed = false;
    for (ArrayRef<BasicBlock *> left = heads; !left.empty();) {
        const bool are_over_threads =
            is_over_threads(*analyses.getResult<LoopAnalysis>(f).getLoopFor(left.front()));
        const size_t count = are_over_threads ? left.size() : 1;
        has_changed |= attempt_together(left.take_front(count), analyses, machine);
        left = left.drop_front(count);
        analyses.clear();
    }
    if (has_changed)
        run_on(f, "verify,mem2reg,adce,instsimplify,simplifycfg");
}

} // namespace

void vectorise(unit *u) {
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    for (Function &f : *unwrap(u->module))
        if (!f.isDeclaration() && u->program->options.level > 0)
            vectorise_in(f, analyses, machine_of(*u));
}
