// The passes of a loop over elements belong to one thread, so one may read what another wrote. Each write is
// held against each other access: by `restrict` and types, else by a test before the loop, else by a test at
// the load.
#include "writer.hpp"

#include <kport/image.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_tests = 160, most_pairs = 20000;
constexpr const char *may_overlap = "its arrays may overlap; mark the pointers restrict";
constexpr const char *may_depend = "a pass may read or overwrite what an earlier one wrote";

// The bytes that an access touches in the first pass, and how far they move from each pass to the next.
struct Footprint {
    Value *low, *high, *stride, *distance;
    Range whole;
    bool moves;
    Value *inner_stride = nullptr; // if it is in one inner loop
};

struct Access {
    Instruction *instruction;
    Value *pointer;
    uint64_t bytes;
    bool writes;
    std::optional<std::optional<Footprint>> footprint = {};
};

// An entry's first parameter is its kp_cpu_grid.
bool is_in_report(const Value *pointer) {
    const auto *load = dyn_cast<LoadInst>(getUnderlyingObject(pointer, 0));
    int64_t offset = 0;
    return load &&
           GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) ==
               load->getFunction()->getArg(0) &&
           offset == offsetof(kp_cpu_grid, report);
}

class Tester {
  public:
    Tester(const Body &analysed, unsigned lanes, ScalarEvolution &scev, AAResults &results)
        : body(analysed), loop(body.flow.loop), width(lanes), evolution(scev), guesses(scev, loop),
          aliases(results), expander(scev, "", false), b(loop.getLoopPreheader()->getTerminator()) {
        aliases.enableCrossIterationMode();
        found.holds = b.getTrue();
    }

    Independence run() {
        for (BasicBlock *block : body.flow.order)
            for (Instruction &i : *block)
                collect(i);
        SmallVector<std::pair<Access *, Access *>> pairs;
        for (auto *one = accesses.begin(); one != accesses.end() && !found.obstacle; ++one)
            for (auto *other = one; other != accesses.end() && pairs.size() < most_pairs; ++other)
                if ((one->writes || other->writes) && !keeps_order(*one, *other) && may_alias(*one, *other))
                    pairs.emplace_back(one->writes ? one : other, one->writes ? other : one);
        if (pairs.size() == most_pairs)
            found.obstacle = "it has too many reads and writes";
        found.has_many_accesses = pairs.size() >= most_tests;
        for (auto [write, second] : pairs)
            if (!found.obstacle && !(found.has_many_accesses && separate_in_bulk(*write, *second)))
                separate(*write, *second);
        require(b.CreateNot(expander.expandCodeForPredicate(&guesses.getPredicate(), &*b.GetInsertPoint())));
        return std::move(found);
    }

  private:
    const Body &body;
    Loop &loop;
    const unsigned width;
    ScalarEvolution &evolution;
    PredicatedScalarEvolution guesses;
    BatchAAResults aliases;
    SCEVExpander expander;
    IRBuilder<> b;
    SmallVector<Access> accesses;
    SmallPtrSet<const Metadata *, 4> scopes_of_a_pass;
    size_t tests = 0;
    DenseMap<const Value *, std::optional<Range>> hulls;
    DenseSet<std::pair<const Value *, const Value *>> separate_arrays;
    DenseSet<std::tuple<const SCEV *, const SCEV *, uint64_t>> separate_columns;
    Independence found;

    void add(Instruction &i, Value *pointer, uint64_t bytes, bool writes) {
        // Which failed assertion comes first is as open as with threads. Printed lines keep their order.
        if (is_in_report(pointer)) {
            if (calls_atomic(i) && is_adding_atomic(wrap(cast<CallInst>(i).getCalledFunction())))
                found.obstacle = "it prints";
            return;
        }
        SmallVector<const Value *, 2> objects;
        getUnderlyingObjects(pointer, objects, nullptr, 0);
        if (!all_of(objects, [&](const Value *object) {
                const auto *table = dyn_cast<GlobalVariable>(object);
                return (table && table->isConstant()) ||
                       body.privates.contains(dyn_cast<AllocaInst>(const_cast<Value *>(object)));
            }))
            accesses.push_back({&i, pointer, bytes, writes});
    }

    void collect(Instruction &i) {
        if (const auto *declaration = dyn_cast<NoAliasScopeDeclInst>(&i))
            scopes_of_a_pass.insert(declaration->getScopeList()->getOperand(0));
        if (!i.mayReadOrWriteMemory() || is_hint(i))
            return;
        auto *bulk = dyn_cast<MemIntrinsic>(&i);
        auto *length = bulk ? dyn_cast<ConstantInt>(bulk->getLength()) : nullptr;
        if (isa<LoadInst, StoreInst>(i) && !i.isVolatile() && !i.isAtomic()) {
            add(i, getLoadStorePointerOperand(&i), i.getDataLayout().getTypeStoreSize(getLoadStoreType(&i)),
                isa<StoreInst>(i));
        } else if (calls_atomic(i)) {
            add(i, i.getOperand(0), i.getDataLayout().getTypeStoreSize(i.getType()), true);
        } else if (length) {
            add(i, bulk->getDest(), length->getZExtValue(), true);
            if (auto *transfer = dyn_cast<MemTransferInst>(bulk))
                add(i, transfer->getSource(), length->getZExtValue(), false);
        } else {
            found.obstacle = "it has a fence, a volatile access, or a call that touches memory";
        }
    }

    // The lanes of one instruction take effect in order, and some atomics need no order.
    bool keeps_order(const Access &one, const Access &other) const {
        const Instruction *i = one.instruction, *j = other.instruction;
        if (i == j && body.flow.loops.getLoopFor(i->getParent()) == &loop)
            return true;
        return calls_atomic(*i) && calls_atomic(*j) && i->use_empty() && j->use_empty() &&
               cast<CallInst>(i)->getCalledFunction() == cast<CallInst>(j)->getCalledFunction() &&
               is_commuting_atomic(wrap(cast<CallInst>(i)->getCalledFunction()));
    }

    // A helper's `restrict` holds within one call only.
    MemoryLocation location_of(const Access &access) const {
        AAMDNodes tags = access.instruction->getAAMetadata();
        if (tags.NoAlias) {
            SmallVector<Metadata *> lasting(tags.NoAlias->operands());
            erase_if(lasting, [&](const Metadata *scope) { return scopes_of_a_pass.contains(scope); });
            tags.NoAlias = MDNode::get(b.getContext(), lasting);
        }
        return MemoryLocation::getBeforeOrAfter(access.pointer, tags);
    }

    bool may_alias(const Access &one, const Access &other) {
        return one.instruction == other.instruction ||
               !aliases.isNoAlias(location_of(one), location_of(other));
    }

    void require(Value *test) {
        found.holds = b.CreateAnd(b.CreateFreeze(test), found.holds);
    }

    Value *expand(const SCEV *expression) {
        Value *value = expander.expandCodeFor(expression, nullptr, b.GetInsertPoint());
        return b.CreateFreeze(value->getType()->isPointerTy() ? b.CreatePtrToInt(value, b.getInt64Ty())
                                                              : b.CreateZExt(value, b.getInt64Ty()));
    }

    bool is_known_before(const SCEV *expression) const {
        return !isa<SCEVCouldNotCompute>(expression) && evolution.isLoopInvariant(expression, &loop) &&
               expander.isSafeToExpandAt(expression, &*b.GetInsertPoint());
    }

    // Stretches a range by all the steps of a loop. The limits keep the product from wrapping.
    Range stretch(Range range, Value *stride, const SCEV *steps) {
        Value *count = expand(steps);
        require(
            b.CreateICmpULT(b.CreateOr(count, b.CreateBinaryIntrinsic(Intrinsic::abs, stride, b.getFalse())),
                            b.getInt64(uint64_t{1} << 30)));
        Value *way = b.CreateMul(count, stride);
        return {b.CreateAdd(range.low, b.CreateBinaryIntrinsic(Intrinsic::smin, way, b.getInt64(0))),
                b.CreateAdd(range.high, b.CreateBinaryIntrinsic(Intrinsic::smax, way, b.getInt64(0)))};
    }

    std::optional<Footprint> measure(const Access &access) {
        const SCEV *start = evolution.getSCEV(access.pointer), *stride = evolution.getZero(b.getInt64Ty());
        SmallVector<std::pair<const SCEV *, const SCEV *>> inner;
        if (!evolution.isLoopInvariant(start, &loop) && !isa<SCEVAddRecExpr>(start))
            if (const SCEV *likely = guesses.getAsAddRec(access.pointer))
                start = likely;
        for (const SCEVAddRecExpr *walk;
             (walk = dyn_cast<SCEVAddRecExpr>(start)) && loop.contains(walk->getLoop());
             start = walk->getStart()) {
            const SCEV *step = walk->getStepRecurrence(evolution);
            const SCEV *steps = evolution.getSymbolicMaxBackedgeTakenCount(walk->getLoop());
            if (!is_known_before(steps))
                steps = evolution.getConstantMaxBackedgeTakenCount(walk->getLoop());
            if (const auto *most = dyn_cast<SCEVConstant>(steps);
                (most && !most->getAPInt().isIntN(30)) || !is_known_before(steps) || !is_known_before(step))
                return {};
            if (walk->getLoop() == &loop)
                stride = step;
            else
                inner.emplace_back(step, steps);
        }
        if (!is_known_before(start))
            return {};
        Value *low = expand(start), *move = expand(stride);
        Range range{low, b.CreateAdd(low, b.getInt64(access.bytes))};
        for (auto [step, steps] : inner)
            range = stretch(range, expand(step), steps);
        return Footprint{range.low,
                         range.high,
                         move,
                         b.CreateBinaryIntrinsic(Intrinsic::abs, move, b.getFalse()),
                         stretch(range, move, evolution.getBackedgeTakenCount(&loop)),
                         !stride->isZero(),
                         inner.size() == 1 ? expand(inner.front().first) : nullptr};
    }

    const std::optional<Footprint> &footprint_of(Access &access) {
        return access.footprint ? *access.footprint : access.footprint.emplace(measure(access));
    }

    // Each pass has a piece of memory to itself; or a column, in a table whose rows are longer than a vector.
    Value *keep_to_their_own(const Access &write, const Footprint &one, const Access &second,
                             const Footprint &other) {
        Value *extent = b.CreateSub(b.CreateBinaryIntrinsic(Intrinsic::umax, one.high, other.high),
                                    b.CreateBinaryIntrinsic(Intrinsic::umin, one.low, other.low));
        Value *test =
            b.CreateAnd(b.CreateICmpEQ(one.stride, other.stride), b.CreateICmpULE(extent, one.distance));
        if (!one.inner_stride || evolution.getSCEV(write.pointer) != evolution.getSCEV(second.pointer))
            return test;
        Value *row = b.CreateBinaryIntrinsic(Intrinsic::abs, one.inner_stride, b.getFalse());
        return b.CreateOr(
            test, b.CreateAnd(b.CreateICmpUGE(one.distance, b.getInt64(std::max(write.bytes, second.bytes))),
                              b.CreateICmpUGE(row, b.CreateMul(one.distance, b.getInt64(width)))));
    }

    // In the vector loop, where both sides of a branch run.
    bool follows_a_write(const Instruction *load) const {
        const Flow &flow = body.flow;
        const BasicBlock *block = load->getParent();
        const auto inner = find_if(loop, [&](const Loop *part) { return part->contains(block); });
        return any_of(accesses, [&](const Access &access) {
            const Instruction *write = access.instruction;
            return access.writes &&
                   ((inner != loop.end() && (*inner)->contains(write)) ||
                    (write->getParent() == block ? write->comesBefore(load)
                                                 : flow[write->getParent()].position < flow[block].position));
        });
    }

    // All that the loop touches of an array.
    std::optional<Range> hull_of(const Value *array) {
        const auto [known, is_new] = hulls.try_emplace(array);
        std::optional<Range> &hull = known->second;
        for (Access &access : accesses) {
            if (!is_new || getUnderlyingObject(access.pointer) != array)
                continue;
            const std::optional<Footprint> &footprint = footprint_of(access);
            if (!footprint)
                return hull = std::nullopt;
            const Range own = footprint->whole, rest = hull.value_or(own);
            hull = {b.CreateBinaryIntrinsic(Intrinsic::umin, own.low, rest.low),
                    b.CreateBinaryIntrinsic(Intrinsic::umax, own.high, rest.high)};
        }
        return hull;
    }

    // A structure of arrays has too many pairs to test each. So two arrays must lie wholly apart, and within
    // one there is a test for each distance. False if this pair is not of that kind.
    bool separate_in_bulk(Access &write, Access &second) {
        const Value *array = getUnderlyingObject(write.pointer),
                    *other_array = getUnderlyingObject(second.pointer);
        if (array != other_array) {
            const std::optional<Range> one = hull_of(array), other = hull_of(other_array);
            if (one && other && separate_arrays.insert(std::minmax(array, other_array)).second)
                require(b.CreateOr(b.CreateICmpULE(one->high, other->low),
                                   b.CreateICmpULE(other->high, one->low)));
            return one && other;
        }
        const auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(write.pointer));
        const SCEV *gap =
            evolution.getMinusSCEV(evolution.getSCEV(write.pointer), evolution.getSCEV(second.pointer));
        const std::optional<Footprint> &footprint = footprint_of(write);
        if (!walk || walk->getLoop() != &loop || !is_known_before(gap) || write.bytes != second.bytes ||
            !footprint)
            return false;
        const SCEV *step = walk->getStepRecurrence(evolution);
        if (!separate_columns.contains({evolution.getNegativeSCEV(gap), step, write.bytes}) &&
            separate_columns.insert({gap, step, write.bytes}).second) {
            Value *apart = b.CreateBinaryIntrinsic(Intrinsic::abs, expand(gap), b.getFalse()),
                  *bytes = b.getInt64(write.bytes);
            Value *distance = footprint->distance;
            // Both lie in the piece of one pass, or no two passes of a vector meet.
            require(b.CreateOr(
                b.CreateICmpULE(b.CreateAdd(apart, bytes), distance),
                b.CreateICmpUGE(apart, b.CreateAdd(b.CreateMul(distance, b.getInt64(width - 1)), bytes))));
        }
        return true;
    }

    void separate(Access &write, Access &second) {
        const bool shares_array = getUnderlyingObject(write.pointer) == getUnderlyingObject(second.pointer);
        const std::optional<Footprint> &one = footprint_of(write), &other = footprint_of(second);
        const SCEV *place = evolution.getSCEV(write.pointer);
        if (one && !one->moves && place == evolution.getSCEV(second.pointer))
            found.obstacle = may_depend;
        else if (one && other && ++tests < most_tests)
            require(b.CreateOr({b.CreateICmpULE(one->whole.high, other->whole.low),
                                b.CreateICmpULE(other->whole.high, one->whole.low),
                                keep_to_their_own(write, *one, second, *other)}));
        else if (one && isa<LoadInst>(second.instruction) && !follows_a_write(second.instruction) &&
                 ++tests < most_tests)
            found.watched[second.instruction].push_back(one->whole);
        else
            found.obstacle = shares_array ? may_depend : may_overlap;
    }
};

} // namespace

Independence test_independence(const Body &body, unsigned width, ScalarEvolution &evolution,
                               AAResults &aliases) {
    return Tester(body, width, evolution, aliases).run();
}

} // namespace kport
