// Where threads take turns or run in step, one that spins would keep the thread that it waits for from
// running. So a loop that may wait gives way between its iterations. polls.cpp judges the loops.
// Expects: pointers resolved, and each kernel as a function.
// Leaves: calls of OP_LET_OTHERS_RUN and OP_CURRENT on each way back in such a loop.
#include "kportcc/ir/uniformity.hpp"
#include "kportcc/link/kernels.hpp"
#include "kportcc/link/passes.h"
#include "polls.hpp"
#include "together.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kport;

namespace {

constexpr size_t most_inlined = 20000; // instructions

using Edge = std::pair<Instruction *, unsigned>;
// As <kport/kernel/lowered.h> has them.
enum { TRIES_LOCKS = 1, SELDOM_WAITS = 2 };
using Waits = MapVector<Edge, unsigned>;

BasicBlock *put_block_on(Edge edge) {
    auto [branch, n] = edge;
    return branch->getNumSuccessors() == 1 ? branch->getParent() : SplitKnownCriticalEdge(branch, n);
}

// It may be the call of a wrapper, such as atomicAdd(p, -1).
bool adds_negative(const Instruction &i, const Reach &counters) {
    return (isa<AtomicRMWInst>(i) || calls_atomic_that(i, is_counting_atomic) || counters.from(i)) &&
           any_of(i.operands(),
                  [](Value *operand) { return match(operand, m_CombineOr(m_Negative(), m_Neg(m_Value()))); });
}

bool opens_lock(const Instruction &i) {
    if (const auto *update = dyn_cast<AtomicRMWInst>(&i))
        return !is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation());
    return calls_atomic_that(i, is_clearing_atomic) || writes_volatile(i) ||
           (isa<StoreInst>(i) && i.isAtomic());
}

// The places where a kernel compares and swaps. A loop is one place however often its function is called, and
// a plain wrapper is one for each call.
class SwapCount {
  public:
    size_t of(const Function &kernel) {
        const size_t outside = outside_loops(kernel);
        return outside + in_loops;
    }

  private:
    DenseMap<const Function *, size_t> known;
    size_t in_loops = 0;

    size_t outside_loops(const Function &f) {
        if (const auto [found, is_new] = known.try_emplace(&f); !is_new)
            return found->second;
        size_t outside = 0;
        for (const Instruction &i : instructions(f)) {
            const Function *callee = callee_in(i);
            const size_t count = is_compare_and_swap(i)          ? 1
                                 : callee && !is_kports(*callee) ? outside_loops(*callee)
                                                                 : 0;
            if (count)
                (is_in_loop(*i.getParent()) ? in_loops : outside) += count;
        }
        return known[&f] = outside;
    }

    static bool is_in_loop(const BasicBlock &block) {
        auto *own = const_cast<BasicBlock *>(&block);
        return reached_from(to_vector(successors(own)), [](const BasicBlock *) { return false; })
            .contains(own);
    }
};

bool is_update(const Instruction &i) {
    return isa<AtomicRMWInst>(i) || (calls_atomic(i) && !calls_atomic_that(i, is_swapping_atomic));
}

// An atomic with 0 only reads.
bool may_take_lock(const Instruction &i) {
    return writes_volatile(i) ||
           (is_poll(i) && !isa<LoadInst>(i) && (is_compare_and_swap(i) || !match(i.getOperand(1), m_Zero())));
}

bool is_fence(const Instruction &i) {
    return isa<FenceInst>(i) || is_call_of(i, OP_USES_FENCE);
}

class Finder {
  public:
    explicit Finder(Module &module)
        : calls{Reach(module, is_poll, Reach::outside_kport), Reach(module, OP_USES_BARRIER),
                Reach(module, is_fence)},
          counters(
              module, [](const Instruction &i) { return calls_atomic_that(i, is_counting_atomic); },
              Reach::outside_kport),
          openers(
              module, [&](const Instruction &i) { return opens_lock(i) || adds_negative(i, counters); },
              Reach::outside_kport),
          updaters(module, is_update, Reach::outside_kport), together(module, [](const Instruction &i) {
              return i.isAtomic() || is_poll(i) || facts_of(operation_called(wrap(&i)))->threads_talk;
          }) {}

    Releases releases_of(const Function &kernel) const {
        return {calls.fences.from(kernel), openers.from(kernel), updaters.from(kernel),
                SwapCount().of(kernel)};
    }

    Waits ways_back_in_waits(Function &f, Releases releases) const {
        CycleInfo cycles;
        cycles.compute(f);
        SmallVector<Edge> ways;
        for (const Cycle *outermost : cycles.toplevel_cycles())
            for (const Cycle *loop : depth_first(outermost))
                if (any_of(loop->blocks(), [&](const BasicBlock *block) { return may_poll(*block); }))
                    add_ways_back(*loop, ways);
        return ways.empty() ? Waits() : those_that_wait(f, ways, releases);
    }

  private:
    const Calls calls;
    const Reach counters, openers, updaters, together;

    bool may_poll(const BasicBlock &block) const {
        return any_of(block, is_poll) || any_of(block, is_fence) || calls.polls.from(block) ||
               calls.fences.from(block);
    }

    bool may_try_locks(const Cycle &loop) const {
        return any_of(loop.blocks(), [&](const BasicBlock *block) {
            return any_of(*block, may_take_lock) || calls.polls.from(*block);
        });
    }

    static void add_ways_back(const Cycle &loop, SmallVector<Edge> &ways) {
        for (BasicBlock *from : loop.blocks())
            for (auto [n, to] : enumerate(successors(from)))
                if (to == loop.getHeader() && isa<BranchInst, SwitchInst>(from->getTerminator()))
                    ways.emplace_back(from->getTerminator(), n);
    }

    // A marker on each shows in which loop of the optimised draft it ends up.
    Waits those_that_wait(Function &f, ArrayRef<Edge> ways, Releases releases) const {
        Draft draft(f);
        IRBuilder<> b(f.getContext());
        Function *marker = Function::Create(FunctionType::get(b.getVoidTy(), b.getInt64Ty(), false),
                                            GlobalValue::ExternalLinkage, "", f.getParent());
        marker->setOnlyAccessesInaccessibleMemory();
        marker->addFnAttr(Attribute::NoMerge);
        for (auto [number, way] : enumerate(ways)) {
            b.SetInsertPoint(put_block_on({draft.copy_of(way.first), way.second})->getTerminator());
            b.CreateCall(marker, b.getInt64(number));
        }
        // What kport's own operations wait for is their concern.
        inline_calls(
            draft.function,
            [&](const CallInst &call) {
                return !is_kports(*call.getCalledFunction()) ||
                       !(together.from(call) || is_poll(call) ||
                         facts_of(operation_called(wrap(&call)))->threads_talk);
            },
            most_inlined);
        simplify_volatile_copies(draft.function);
        run_on(draft.function, "sroa,early-cse,simplifycfg,sroa,instcombine<no-verify-fixpoint>,simplifycfg,"
                               "loop(loop-rotate),instcombine<no-verify-fixpoint>,jump-threading");
        CycleInfo cycles;
        cycles.compute(draft.function);
        const Polls polls(draft.function, calls, releases);
        Waits waiting;
        for (User *user : make_early_inc_range(marker->users())) {
            auto *call = cast<CallInst>(user);
            const Cycle *loop = cycles.getCycle(call->getParent());
            if (const Waiting verdict = loop ? polls.judge(*loop) : Waiting::no; verdict != Waiting::no)
                waiting[ways[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()]] |=
                    (verdict == Waiting::unlikely ? SELDOM_WAITS : 0) |
                    (may_try_locks(*loop) ? TRIES_LOCKS : 0);
            call->eraseFromParent();
        }
        marker->eraseFromParent();
        return waiting;
    }
};

void add_pauses(const unit *u, const Functions &kernels) {
    if (kernels.empty())
        return;
    EXPECT(are_pointers_resolved(u->module));
    Module &module = *unwrap(u->module);
    const Finder finder(module);
    MapVector<Function *, Releases> functions;
    for (Function *root : kernels) {
        const Releases own = finder.releases_of(*root);
        for (Function *f : called_from(root)) {
            functions[f].by_fence |= own.by_fence;
            functions[f].by_write |= own.by_write;
            functions[f].by_update |= own.by_update;
            functions[f].swaps = std::max(functions[f].swaps, own.swaps);
        }
    }
    SmallVector<Waits::value_type> ways;
    for (auto [f, releases] : functions)
        if (!f->isDeclaration() && !is_kports(*f))
            append_range(ways, finder.ways_back_in_waits(*f, releases));
    for (auto [way, how] : ways)
        call_with_acc(*put_block_on(way)->getTerminator(), OP_LET_OTHERS_RUN,
                      IRBuilder<>(module.getContext()).getInt32(how));
}

} // namespace

void pause_in_waits(unit *u) {
    add_pauses(u, kernel_functions(u, [](const kernel &k) { return k.may_wait; }));
}

void pause_in_all_waits(unit *u) {
    add_pauses(u, kernel_functions(u));
}
