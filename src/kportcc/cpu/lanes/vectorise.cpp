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
//      slopes.cpp        finds the operations that keep a stride only within a range
//      groups.cpp        finds the accesses to neighbouring fields, which move together
//      cost.cpp          estimates the plain loop and the vector loop from that, by prices.hpp
//      bill.cpp          puts the dear parts into words
//      preference.cpp    tells whether a loop over elements had better be one over threads
// 3. May iterations run at once? Those over threads always may.
//      independence.cpp  holds each write against each other access, and writes tests before the loop
//      footprints.cpp    measures what an access touches in the whole loop
// 4. Write it. writer.hpp declares this step, which takes the shapes anew and cannot refuse.
//      vector_loop.cpp   the loop over vectors, its serial part, and the way on to the plain loop
//      control.cpp       the body's branches and inner loops, built from masks.cpp
//      values.cpp        arithmetic, and the tests of guesses
//      memory.cpp        loads and stores
//      fields.cpp        those of structs, gathers and scatters
//      rows.cpp          those whose lanes are only likely to lie in a row
//      atomics.cpp       atomics on one place
//      own_loops.cpp     inner loops that each lane runs alone
//      calls.cpp         calls, warp operations, and whatever goes lane by lane
//      watch.cpp         the tests of step 3 that must wait for an address
//
// hoist.cpp, with steering.cpp, and segments.cpp are passes of their own that come before.
#include "kportcc/cpu/cpu.hpp"
#include "kportcc/ir/loop_remarks.hpp"
#include "writer.hpp"

extern "C" {
#include "kportcc/base/remarks.h"
}

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <list>

using namespace llvm;
using namespace kport;

namespace {

// Fewer lanes gain too little. The splitter gives the most for a loop over threads.
constexpr unsigned fewest_lanes = 4;

bool adds_in_order(const Instruction *i) {
    return !isa<PHINode, SelectInst, FCmpInst>(i) && isa<FPMathOperator>(i) && !i->hasAllowReassoc();
}

bool is_sweep(const Loop &loop) {
    const Loop *around = loop.getParentLoop();
    while (around && !has_option(around->getLoopID(), over_sweeps))
        around = around->getParentLoop();
    return around;
}

// What came of a function's loops, for the choice of its kernel's division.
struct Findings {
    bool wants_threads = false, sweeps_in_vectors = false;
};

// A straight body is LLVM's if it has a sum, which LLVM keeps in vectors, or if it only streams through
// arrays.
bool suits_llvm(const Body &body, const Independence &independence, bool has_many_ends) {
    const Loop &loop = body.flow.loop;
    const Shapes shapes(body, fewest_lanes);
    auto streams = [&](const Instruction &i) {
        const Value *pointer = getLoadStorePointerOperand(&i);
        return !pointer || shapes[pointer].is_uniform() ||
               (shapes[pointer].is_exact() && shapes[pointer].stride == size_of(i) && size_of(i) >= 4);
    };
    return !body.machine.ignores_cost && loop.getNumBlocks() == 1 && body.privates.empty() &&
           independence.watched.empty() && !independence.has_many_accesses &&
           none_of(*loop.getHeader(), calls_atomic) && none_of(body.serial, adds_in_order) &&
           (!body.serial.empty() || (!has_many_ends && all_of(*loop.getHeader(), streams)));
}

class Attempt {
  public:
    Attempt(Loop &candidate, FunctionAnalysisManager &manager, const Machine &target_machine,
            unsigned kernel_rank, Findings &all)
        : loop(candidate), function(*loop.getHeader()->getParent()), analyses(manager),
          evolution(analyses.getResult<ScalarEvolutionAnalysis>(function)), machine(target_machine),
          rank(kernel_rank), findings(all) {}

    // Null, or why the loop stays as it is; "" if there is nothing to tell.
    const char *run() {
        if (const char *reason = examine(loop, analyses, machine, found).reason)
            return reason;
        EXPECT(found);
        Body &body = *found;
        const Shapes shapes(body, fewest_lanes);
        find_own_loops(body, shapes, evolution);
        find_groups(body, shapes, evolution, analyses.getResult<AAManager>(function));
        find_totals(body);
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
    const unsigned rank;
    Findings &findings;
    std::optional<Body> found;
    std::function<void()> for_threads;

    const char *across_threads(Body &body) {
        const auto warp = static_cast<unsigned>(getIntLoopAttribute(&loop, over_warps));
        const auto most = static_cast<unsigned>(getIntLoopAttribute(&loop, over_threads));
        EXPECT(body.serial.empty() && body.sums.empty() && loop.getExitBlock()->phis().empty());
        body.machine.is_wanted &= most != 0;
        // A warp has no plain loop to fall back on.
        if (warp && !body.apart.empty())
            body.forget_groups();
        const Choice choice = choose_width(body, evolution, warp ? warp : fewest_lanes, warp ? warp : most);
        findings.sweeps_in_vectors |= choice.pays() && !is_loose_copy() && is_sweep(loop);
        if (!warp && !is_worth_it(choice))
            return no_gain(body, choice);
        Value *threads = count_iterations(loop, evolution);
        Independence independence;
        if (!body.apart.empty())
            independence.holds = test_groups(body, evolution);
        const bool masks =
            warp || (has_long_runs(loop) ? masks_pay() : choice.scalar_cost > limit::cheap_iteration);
        for_threads = [=, &body] { write(body, choice, threads, independence, masks ? 1 : choice.width); };
        return nullptr;
    }

    void ask_for_threads(const Body &body) {
        findings.wants_threads |= !is_loose_copy() && has_little_else(loop, body.flow.loops);
    }

    bool is_loose_copy() const {
        return has_option(loop.getLoopID(), is_loose);
    }

    bool masks_pay() const {
        return !is_loose_copy() && (machine.has_masked_moves || !loop.isInnermost());
    }

    // A loose copy mostly runs an edge or two.
    bool is_worth_it(const Choice &choice) const {
        return choice.pays() &&
               (!is_loose_copy() || machine.ignores_cost || choice.scalar_cost > limit::cheap_iteration);
    }

    // LLVM may still take a straight loop over elements, and else gives its own reason.
    const char *no_gain(const Body &body, const Choice &choice) const {
        const std::string bill = machine.is_reported ? bill_of(Shapes(body, choice.width)) : "";
        if (is_loose_copy() ||
            (loop.isInnermost() && !is_over_threads(loop) && bill.find("for each lane") == std::string::npos))
            return "";
        return bill.empty() ? "vectors would be no faster"
                            : text_of("vectors would be no faster, and pay for: %s", bill.c_str());
    }

    const char *across_elements(Body &body) {
        Choice choice = choose_width(body, evolution, fewest_lanes, most_lanes);
        if (any_of(body.serial, adds_in_order) &&
            choice.vector_cost > choice.scalar_cost * odds::gain_without_threads)
            ask_for_threads(body);
        // Threads take their slots by the block.
        if (choice.takes_slots)
            ask_for_threads(body);
        if (!is_worth_it(choice))
            return no_gain(body, choice);
        Independence independence =
            test_independence(body, choice.width, evolution, analyses.getResult<AAManager>(function));
        const scope_exit tidy([&] {
            for (Instruction *probe : independence.probes)
                probe->eraseFromParent();
        });
        if (independence.is_only_unproved)
            ask_for_threads(body);
        // A watch needs all lanes.
        if (any_of(independence.watched, [&](const auto &watch) {
                return is_contained(body.own_loops, watch.first->getParent());
            })) {
            body.own_loops.clear();
            choice = choose_width(body, evolution, choice.width, choice.width);
        }
        // A loop along one axis alone ends with a whole vector, but for the very last run.
        const bool has_many_ends =
            rank > 1 || has_option(loop.getLoopID(), is_steady_segment) || !loop.isInnermost();
        if (independence.obstacle || suits_llvm(body, independence, has_many_ends))
            return independence.obstacle ? independence.obstacle : "";
        choice.vector_cost += machine.ignores_cost ? 0 : independence.cost;
        if (!choice.pays())
            return "to test whether its arrays overlap costs too much; mark the pointers restrict";
        if (!body.apart.empty())
            independence.holds = IRBuilder<>(loop.getLoopPreheader()->getTerminator())
                                     .CreateAnd(test_groups(body, evolution), independence.holds);
        Value *iterations = count_iterations(loop, evolution);
        straighten_carried(body);
        const bool masks =
            has_many_ends && masks_pay() && body.serial.empty() && loop.getExitBlock()->phis().empty();
        return write(body, choice, iterations, independence, masks ? choice.fewest_masked() : choice.width);
    }

    const char *write(Body &body, const Choice &choice, Value *iterations, const Independence &independence,
                      unsigned fewest_masked) {
        std::string bill = machine.is_reported ? bill_of(Shapes(body, choice.width)) : "";
        if (!independence.watched.empty())
            bill += (bill.empty() ? "" : ", ") + std::string("test of overlap in each iteration");
        for (const Loop *part : loop.getLoopsInPreorder())
            if (!is_loose_copy())
                report(*part, choice.width, part == &loop ? bill.c_str() : "");
        addStringMetadataToLoop(&loop, has_its_vectors.name, 1);
        give_lanes_their_privates(body, choice.width);
        write_vector_loop(Shapes(body, choice.width), iterations, independence, fewest_masked,
                          choice.last_width);
        return nullptr;
    }
};

bool attempt_together(ArrayRef<BasicBlock *> heads, FunctionAnalysisManager &analyses, const Machine &machine,
                      unsigned rank, Findings &findings) {
    Function &f = *heads.front()->getParent();
    auto &loops = analyses.getResult<LoopAnalysis>(f);
    for (const BasicBlock *head : heads)
        simplifyLoop(loops.getLoopFor(head), &analyses.getResult<DominatorTreeAnalysis>(f), &loops, nullptr,
                     nullptr, nullptr, false);
    std::list<Attempt> attempts;
    bool has_changed = false;
    for (const BasicBlock *head : heads) {
        Loop &loop = *loops.getLoopFor(head);
        const char *reason = attempts.emplace_back(loop, analyses, machine, rank, findings).run();
        EXPECT(!reason || !is_over_warps(loop));
        if (reason && *reason)
            report(loop, 0, reason);
        has_changed |= !reason;
    }
    for (Attempt &attempt : attempts)
        attempt.finish();
    return has_changed;
}

Findings vectorise_in(Function &f, FunctionAnalysisManager &analyses, const Machine &machine, unsigned rank) {
    BlockList heads;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
        if (is_candidate(*loop, machine))
            heads.push_back(loop->getHeader());
    Findings findings;
    bool has_changed = false;
    for (ArrayRef<BasicBlock *> left = heads; !left.empty();) {
        const bool are_over_threads =
            is_over_threads(*analyses.getResult<LoopAnalysis>(f).getLoopFor(left.front()));
        const size_t count = are_over_threads ? left.size() : 1;
        has_changed |= attempt_together(left.take_front(count), analyses, machine, rank, findings);
        left = left.drop_front(count);
        analyses.clear();
    }
    if (has_changed)
        run_on(f, "verify,mem2reg,adce,instsimplify,simplifycfg");
    return findings;
}

unsigned rank_of(const unit &u, const Function &f) {
    const kernel *k = kernel_in_role(u, f, ROLE_SIMPLE_ENTRY);
    return k ? k->spec.rank : 1;
}

} // namespace

void vectorise(unit *u) {
    FunctionAnalysisManager analyses;
    register_analyses(analyses);
    StringMap<Findings> findings;
    for (Function &f : *unwrap(u->module))
        if (!f.isDeclaration() && u->program->options.level > 0)
            findings[f.getName()] = vectorise_in(f, analyses, machine_of(*u), rank_of(*u, f));
    FOR_EACH(k, u->program->kernels)
        if (k->spec.rank == 1 && findings[symbol_in_role(ROLE_SIMPLE_ENTRY, k->spec.name)].wants_threads &&
            findings[symbol_in_role(ROLE_TO_SPLIT, k->spec.name)].sweeps_in_vectors) {
            advise_division(entry_of(*u, *k, ROLE_GENERAL_ENTRY), KP_ADVICE_THREADS);
            add_note(u->program, k, u->family, REMARK_NOTE,
                     "on a CPU kp_over gives a large launch threads that stride, and those get vectors");
        }
}
