// Where threads take turns or run in step, one that spins would keep the thread that it waits for from
// running. So each way round a loop that may wait gets a call of OP_LET_OTHERS_RUN.
#include "polls.hpp"
#include "together.hpp"

#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr size_t most_inlined = 20000; // instructions

using Edge = std::pair<Instruction *, unsigned>;
// For the way round each loop that waits, whether it may be trying locks.
using Waits = MapVector<Edge, bool>;

BasicBlock *put_block_on(Edge edge) {
    auto [branch, n] = edge;
    return branch->getNumSuccessors() == 1 ? branch->getParent() : SplitKnownCriticalEdge(branch, n);
}

bool opens_lock(const Instruction &i) {
    const auto *update = dyn_cast<AtomicRMWInst>(&i);
    if (update)
        return !is_contained({AtomicRMWInst::Add, AtomicRMWInst::FAdd}, update->getOperation());
    return calls_atomic_that(i, is_clearing_atomic) ||
           (isa<StoreInst>(i) && (i.isVolatile() || i.isAtomic()));
}

bool is_update(const Instruction &i) {
    return isa<AtomicRMWInst>(i) || (calls_atomic(i) && !calls_atomic_that(i, is_swapping_atomic));
}

// An atomic with 0 only reads.
bool may_take_lock(const Instruction &i) {
    return writes_volatile(i) ||
           (is_poll(i) && !isa<LoadInst>(i) &&
            (is_compare_and_swap(i) || !PatternMatch::match(i.getOperand(1), PatternMatch::m_Zero())));
}

bool is_fence(const Instruction &i) {
    return isa<FenceInst>(i) || is_call_of(i, OP_USES_FENCE);
}

class Finder {
  public:
    explicit Finder(Module &module)
        : calls{Reach(module, is_poll, Reach::outside_kport), Reach(module, OP_USES_BARRIER),
                Reach(module, is_fence)},
          openers(module, opens_lock, Reach::outside_kport),
          updaters(module, is_update, Reach::outside_kport), together(module, [](const Instruction &i) {
              return i.isAtomic() || is_poll(i) || facts_of(operation_called(wrap(&i)))->threads_talk;
          }) {}

    Releases releases_of(const Function &kernel) const {
        return {calls.fences.from(kernel), openers.from(kernel), updaters.from(kernel)};
    }

    Waits ways_round_waits(Function &f, Releases releases) const {
        CycleInfo cycles;
        cycles.compute(f);
        SmallVector<Edge> ways;
        for (const Cycle *outermost : cycles.toplevel_cycles())
            for (const Cycle *loop : depth_first(outermost))
                if (any_of(loop->blocks(), [&](const BasicBlock *block) { return may_poll(*block); }))
                    add_ways_round(*loop, ways);
        return ways.empty() ? Waits() : those_that_wait(f, ways, releases);
    }

  private:
    const Calls calls;
    const Reach openers, updaters, together;

    bool may_poll(const BasicBlock &block) const {
        return any_of(block, is_poll) || any_of(block, is_fence) || calls.polls.from(block) ||
               calls.fences.from(block);
    }

    static void add_ways_round(const Cycle &loop, SmallVector<Edge> &ways) {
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
        run_on(draft.function, "sroa,early-cse,simplifycfg,sroa,instcombine<no-verify-fixpoint>,simplifycfg,"
                               "loop(loop-rotate),instcombine<no-verify-fixpoint>,jump-threading");
        CycleInfo cycles;
        cycles.compute(draft.function);
        const Polls polls(draft.function, calls, releases);
        Waits waiting;
        for (User *user : make_early_inc_range(marker->users())) {
            auto *call = cast<CallInst>(user);
            if (const Cycle *loop = cycles.getCycle(call->getParent()); loop && polls.may_wait(*loop))
                waiting[ways[cast<ConstantInt>(call->getArgOperand(0))->getZExtValue()]] |=
                    any_of(loop->blocks(), [&](const BasicBlock *block) {
                        return any_of(*block, may_take_lock) || calls.polls.from(*block);
                    });
            call->eraseFromParent();
        }
        marker->eraseFromParent();
        return waiting;
    }
};

} // namespace

void pause_in_waits(LLVMValueRef *kernels, size_t count) {
    Module &module = *unwrap<Function>(*kernels)->getParent();
    const Finder finder(module);
    MapVector<Function *, Releases> functions;
    for (LLVMValueRef kernel : ArrayRef(kernels, count)) {
        const Releases own = finder.releases_of(*unwrap<Function>(kernel));
        for (Function *f : called_from(unwrap<Function>(kernel))) {
            functions[f].by_fence |= own.by_fence;
            functions[f].by_write |= own.by_write;
            functions[f].by_update |= own.by_update;
        }
    }
    SmallVector<Waits::value_type> ways;
    for (auto [f, releases] : functions)
        if (!f->isDeclaration() && !is_kports(*f))
            append_range(ways, finder.ways_round_waits(*f, releases));
    for (auto [way, tries_locks] : ways)
        call_with_acc(*put_block_on(way)->getTerminator(), OP_LET_OTHERS_RUN,
                      IRBuilder<>(module.getContext()).getInt32(tries_locks));
}
