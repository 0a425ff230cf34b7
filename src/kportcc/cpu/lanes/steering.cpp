// A loop may read its bound or its arrays through a pointer, as in `s->y[i]`. Any of its stores might change
// them, so nobody can tell where the next iteration goes. Here it reads them once, beforehand, which shows
// where it writes. If that may be in the same places, a plain copy of the loop runs instead.
#include "footprints.hpp"
#include "writer.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_instructions = 3000, most_tests = 160;
constexpr unsigned most_attempts = 64; // each analyses the whole function anew
constexpr int64_t neighbourhood = 256; // places within so many bytes share a test

// Where it writes, and how many bytes. No bytes if that is not known.
std::pair<Value *, uint64_t> written_by(const Instruction &i) {
    const DataLayout &layout = i.getDataLayout();
    if (isa<StoreInst>(i) && cast<StoreInst>(i).isSimple())
        return {i.getOperand(1), layout.getTypeStoreSize(i.getOperand(0)->getType())};
    if (calls_atomic(i))
        return {i.getOperand(0), layout.getTypeStoreSize(i.getType())};
    if (const auto *bulk = dyn_cast<MemIntrinsic>(&i); bulk && isa<ConstantInt>(bulk->getLength()))
        return {bulk->getDest(), cast<ConstantInt>(bulk->getLength())->getZExtValue()};
    return {};
}

bool writes(const Instruction &i) {
    return i.mayWriteToMemory() && !is_hint(i);
}

// Whether an address or the end of a loop depends on it.
bool steers(Instruction &load, const LoopInfo &loops) {
    SmallSetVector<Instruction *, 16> derived;
    derived.insert(&load);
    for (size_t next = 0; next < derived.size() && next < most_tests; next++) {
        Instruction *i = derived[next];
        const Loop *around = loops.getLoopFor(i->getParent());
        if (i->getType()->isPointerTy() ||
            (i->isTerminator() && around && around->isLoopExiting(i->getParent())))
            return true;
        for (User *user : i->users())
            if (i->getType()->isIntegerTy())
                derived.insert(cast<Instruction>(user));
    }
    return false;
}

// A plain load that is neither of a thread's own variable, nor of a place that the loop itself sets.
bool is_plain_load(const Instruction &i, const Loop &loop) {
    const auto *load = dyn_cast<LoadInst>(&i);
    auto sets_it = [&](const User *user) {
        return isa<StoreInst>(user) && user->getOperand(1) == load->getPointerOperand() &&
               loop.contains(cast<StoreInst>(user));
    };
    return load && load->isSimple() &&
           !isa<AllocaInst, ConstantData>(getUnderlyingObject(load->getPointerOperand(), 0)) &&
           none_of(load->getPointerOperand()->users(), sets_it);
}

bool may_gain(Loop &loop, const LoopInfo &loops) {
    size_t size = 0;
    bool has_load = false;
    for (BasicBlock *block : loop.blocks())
        for (Instruction &i : *block) {
            const auto *call = dyn_cast<CallInst>(&i);
            if (++size > most_instructions || (call && (call->isConvergent() || call->cannotDuplicate())) ||
                (writes(i) ? !written_by(i).second : i.mayHaveSideEffects() && !is_hint(i)))
                return false;
            has_load |= loop.hasLoopInvariantOperands(&i) && is_plain_load(i, loop) && steers(i, loops);
        }
    return has_load && !getBooleanLoopAttribute(&loop, has_its_vectors.name);
}

class Hoisting : Footprints {
  public:
    Hoisting(Loop &steered, Function &f, FunctionAnalysisManager &analyses)
        : Footprints(steered, analyses.getResult<ScalarEvolutionAnalysis>(f)),
          loops(analyses.getResult<LoopAnalysis>(f)),
          dominators(analyses.getResult<DominatorTreeAnalysis>(f)),
          aliases(analyses.getResult<AAManager>(f)) {}

    void run() {
        LoopBlocksRPO blocks(&loop);
        blocks.perform(&loops);
        for (size_t known = SIZE_MAX; std::exchange(known, progress()) != progress();) {
            has_written = false;
            for (BasicBlock *block : blocks)
                for (Instruction &i : *block)
                    visit(i);
        }
        if (places.empty() || !try_out())
            return;
        add_plain_copy(verdict());
        for (auto [inside, value] : hoisted)
            inside->replaceAllUsesWith(value);
    }

  private:
    using Place = std::tuple<Value *, int64_t, Type *>; // a pointer, and an offset from it

    LoopInfo &loops;
    const DominatorTree &dominators;
    AAResults &aliases;
    MapVector<Value *, Value *> hoisted;
    MapVector<Place, Value *> places;
    DenseSet<Place> readable;
    DenseMap<const Value *, bool> hidden;
    // A write in the first iteration may come before these, so until the test they are no address to read
    // from.
    SmallPtrSet<const Value *, 8> doubtful;
    bool has_written = false;

    size_t progress() const {
        return hoisted.size() + readable.size();
    }

    Value *outside(Value *value) const {
        return loop.isLoopInvariant(value) ? value : hoisted.lookup(value);
    }

    void visit(Instruction &i) {
        has_written |= writes(i);
        if (hoisted.contains(&i))
            return;
        Value *value = nullptr;
        if (auto *phi = dyn_cast<PHINode>(&i))
            value = of_phi(*phi);
        else if (all_of(i.operands(), [&](Value *operand) { return outside(operand); }))
            value = isa<LoadInst>(i) ? of_load(cast<LoadInst>(i)) : may_move(i) ? copy_out(i) : nullptr;
        if (!value)
            return;
        hoisted[&i] = value;
        if (isa<LoadInst>(i) ? has_written || loops.getLoopFor(i.getParent()) != &loop : uses_doubtful(i))
            doubtful.insert(&i);
    }

    bool uses_doubtful(const Instruction &i) const {
        return any_of(i.operands(), [&](const Value *operand) { return doubtful.contains(operand); });
    }

    bool may_move(const Instruction &i) const {
        return !i.mayReadOrWriteMemory() &&
               (isSafeToSpeculativelyExecute(&i) ||
                (i.isIntDivRem() && always_runs(i.getParent()) && !uses_doubtful(i)));
    }

    Value *copy_out(const Instruction &i) {
        Instruction *twin = i.clone();
        for (Use &operand : twin->operands())
            operand = outside(operand);
        twin->dropUBImplyingAttrsAndUnknownMetadata();
        return b.Insert(twin);
    }

    // LLVM lets an iteration use what the one before has read at its end.
    Value *of_phi(PHINode &phi) {
        if (!loops.isLoopHeader(phi.getParent()) || phi.getNumIncomingValues() != 2)
            return nullptr;
        const unsigned back = loops.getLoopFor(phi.getParent())->contains(phi.getIncomingBlock(1));
        Value *start = outside(phi.getIncomingValue(1 - back)),
              *next = hoisted.lookup(phi.getIncomingValue(back));
        if (!start || !next || isa<Constant>(start) || !phi.getType()->isIntOrPtrTy())
            return nullptr;
        require(b.CreateICmpEQ(start, next));
        return start;
    }

    bool always_runs(const BasicBlock *block) const {
        BlockList ends{loop.getLoopLatch()};
        loop.getExitingBlocks(ends);
        return all_of(ends, [&](const BasicBlock *end) { return dominators.dominates(block, end); });
    }

    Value *of_load(LoadInst &load) {
        if (!is_plain_load(load, loop))
            return nullptr;
        int64_t offset = 0;
        Value *base =
            GetPointerBaseWithConstantOffset(outside(load.getPointerOperand()), offset, load.getDataLayout());
        const Place place{base, offset, load.getType()};
        if (!uses_doubtful(load) && (always_runs(load.getParent()) || isSafeToSpeculativelyExecute(&load)))
            readable.insert(place);
        if (!places.contains(place) && readable.contains(place) && steers(load, loops))
            places[place] = copy_out(load);
        return places.lookup(place);
    }

    // Asks about the loop as it would be, and leaves it as it is.
    bool try_out() {
        SmallVector<std::pair<Use *, Value *>> changed;
        for (auto [inside, value] : hoisted)
            for (Use &use : make_early_inc_range(inside->uses())) {
                changed.emplace_back(&use, inside);
                use = value;
            }
        const bool is_possible =
            is_known_before(evolution.getSymbolicMaxBackedgeTakenCount(&loop)) && separate_writes();
        for (auto [use, inside] : changed)
            *use = inside;
        return is_possible;
    }

    // A thread's own variable, to which no other pointer leads. LLVM's answer gives up after some uses.
    bool is_hidden(const Value *object) {
        const auto [known, is_new] = hidden.try_emplace(object);
        if (is_new)
            known->second = isa<AllocaInst>(object) && !PointerMayBeCaptured(object, true, UINT_MAX);
        return known->second;
    }

    bool separate_writes() {
        const DataLayout &layout = loop.getHeader()->getDataLayout();
        MapVector<std::pair<Value *, int64_t>, std::pair<int64_t, int64_t>> spans;
        for (auto [base, offset, type] : make_first_range(places)) {
            auto &[low, high] =
                spans.try_emplace({base, offset / neighbourhood}, offset, offset).first->second;
            low = std::min(low, offset);
            high = std::max(high, offset + static_cast<int64_t>(layout.getTypeStoreSize(type)));
        }
        size_t tests = 0;
        for (BasicBlock *block : loop.blocks())
            for (const Instruction &i : make_filter_range(*block, writes)) {
                const auto [pointer, bytes] = written_by(i);
                std::optional<Footprint> written;
                for (auto [place, span] : spans) {
                    if (is_hidden(getUnderlyingObject(pointer, 0)) ||
                        aliases.isNoAlias(MemoryLocation::getBeforeOrAfter(pointer),
                                          MemoryLocation::getBeforeOrAfter(place.first)))
                        continue;
                    if (++tests > most_tests || !(written = written ? written : measure(pointer, bytes)))
                        return false;
                    Value *base = b.CreatePtrToInt(place.first, b.getInt64Ty());
                    require(lie_apart(written->whole, {advance(b, base, b.getInt64(1), span.first),
                                                       advance(b, base, b.getInt64(1), span.second)}));
                }
            }
        return true;
    }

    void add_plain_copy(Value *is_needless) {
        BasicBlock *before = loop.getLoopPreheader();
        EXPECT(loop.isLCSSAForm(dominators));
        const BlockList copied =
            copy_loop(loop, ".plain", [&](const Loop &) { return finished_loop(b.getContext()); });
        b.CreateCondBr(is_needless, loop.getHeader(), copied.front(),
                       MDBuilder(b.getContext()).createLikelyBranchWeights());
        before->getTerminator()->eraseFromParent();
    }
};

} // namespace

bool hoist_steering_loads(Function &f, FunctionAnalysisManager &analyses,
                          function_ref<bool(Loop &)> is_wanted) {
    BlockList heads;
    for (Loop *loop : analyses.getResult<LoopAnalysis>(f).getLoopsInPreorder())
        if (is_wanted(*loop))
            heads.push_back(loop->getHeader());
    unsigned attempts = 0;
    for (const BasicBlock *head : heads) {
        auto &loops = analyses.getResult<LoopAnalysis>(f);
        auto &dominators = analyses.getResult<DominatorTreeAnalysis>(f);
        Loop &loop = *loops.getLoopFor(head);
        if (attempts == most_attempts || !may_gain(loop, loops))
            continue;
        attempts++;
        simplifyLoop(&loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
        formLCSSARecursively(loop, dominators, &loops, nullptr);
        if (all_of(loop.getLoopsInPreorder(), [](const Loop *part) { return part->isLoopSimplifyForm(); }))
            Hoisting(loop, f, analyses).run();
        run_on(f, "dce");
        analyses.clear();
    }
    return attempts != 0;
}

} // namespace kport
