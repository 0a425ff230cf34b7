// The iterations of a loop over elements belong to one thread, so one may read what another wrote. Each write
// is held against each other access: by `restrict`, else by a test before the loop, else by a test at the
// load or at the start of each iteration.
#include "footprints.hpp"
#include "kportcc/ir/unit.hpp"
#include "writer.hpp"

#include <kport/image.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_tests = 160, most_pairs = 20000, most_early = 100;
constexpr uint64_t longest_step = uint64_t{1} << 30;
constexpr double border_cost = 8; // its tests need whole addresses
constexpr const char *may_overlap = "its arrays may overlap; mark the pointers restrict";
constexpr const char *may_depend = "an iteration may read or overwrite what an earlier one wrote";

struct Access {
    Instruction *instruction;
    Value *pointer;
    uint64_t bytes;
    bool writes;
    std::optional<std::optional<Footprint>> footprint = {};
    Instruction *probe = nullptr;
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

class Tester : Footprints {
  public:
    Tester(const Body &analysed, unsigned lanes, ScalarEvolution &scev, AAResults &results)
        : Footprints(analysed.flow.loop, scev), body(analysed), width(lanes), aliases(results),
          top(&*loop.getHeader()->getFirstNonPHIIt()) {
        aliases.enableCrossIterationMode();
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
        found.is_only_unproved = found.obstacle == may_overlap;
        found.holds = verdict();
        return std::move(found);
    }

  private:
    const Body &body;
    const unsigned width;
    BatchAAResults aliases;
    Instruction *top; // what an iteration does first
    DenseMap<const Value *, Value *> early;
    SmallVector<Access> accesses;
    SmallPtrSet<const Metadata *, 4> scopes_of_an_iteration;
    size_t tests = 0;
    DenseMap<const Value *, std::optional<Range>> hulls;
    DenseSet<std::pair<const Value *, const Value *>> separate_arrays;
    DenseSet<std::tuple<const SCEV *, const SCEV *, uint64_t>> separate_columns;
    Independence found;

    void add(Instruction &i, Value *pointer, uint64_t bytes, bool writes) {
        // Which failed assertion comes first is as open as with threads. Printed lines keep their order.
        if (is_in_report(pointer)) {
            if (calls_atomic_that(i, is_adding_atomic))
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
            scopes_of_an_iteration.insert(declaration->getScopeList()->getOperand(0));
        if (!i.mayReadOrWriteMemory() || is_hint(i))
            return;
        auto *bulk = dyn_cast<MemIntrinsic>(&i);
        auto *length = bulk ? dyn_cast<ConstantInt>(bulk->getLength()) : nullptr;
        if (is_plain_access(i)) {
            add(i, getLoadStorePointerOperand(&i), i.getDataLayout().getTypeStoreSize(getLoadStoreType(&i)),
                isa<StoreInst>(i));
        } else if (calls_atomic(i)) {
            add(i, i.getOperand(0), i.getDataLayout().getTypeStoreSize(i.getType()), true);
        } else if (length) {
            add(i, bulk->getDest(), length->getZExtValue(), true);
            if (auto *transfer = dyn_cast<MemTransferInst>(bulk))
                add(i, transfer->getSource(), length->getZExtValue(), false);
        } else {
            found.obstacle = isa<CallInst>(i) ? text_of("it calls %s, which may touch memory",
                                                        name_of_callee(cast<CallInst>(i)).c_str())
                                              : "it has a fence or a volatile access";
        }
    }

    // The lanes of one instruction take effect in order, and some atomics need no order.
    bool keeps_order(const Access &one, const Access &other) const {
        const Instruction *i = one.instruction, *j = other.instruction;
        if (i == j && body.flow.loops.getLoopFor(i->getParent()) == &loop)
            return true;
        return calls_atomic(*i) && calls_atomic(*j) && i->use_empty() && j->use_empty() &&
               cast<CallInst>(i)->getCalledFunction() == cast<CallInst>(j)->getCalledFunction() &&
               (calls_atomic_that(*i, is_commuting_atomic) || calls_atomic_that(*i, is_adding_atomic));
    }

    // A helper's `restrict` holds within one call only.
    MemoryLocation location_of(const Access &access) const {
        AAMDNodes tags = access.instruction->getAAMetadata();
        if (tags.NoAlias) {
            SmallVector<Metadata *> lasting(tags.NoAlias->operands());
            erase_if(lasting, [&](const Metadata *scope) { return scopes_of_an_iteration.contains(scope); });
            tags.NoAlias = MDNode::get(b.getContext(), lasting);
        }
        return MemoryLocation::getBeforeOrAfter(access.pointer, tags);
    }

    bool may_alias(const Access &one, const Access &other) {
        return one.instruction == other.instruction ||
               !aliases.isNoAlias(location_of(one), location_of(other));
    }

    const std::optional<Footprint> &footprint_of(Access &access) {
        return access.footprint ? *access.footprint
                                : access.footprint.emplace(measure(access.pointer, access.bytes));
    }

    // Each iteration has a piece of memory to itself; or a column, in a table whose rows are longer than a
    // vector.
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

    // For two that move in step. Their distance is mostly the same in each row, so the test leaves the outer
    // loops too. False if they do not.
    bool keep_their_distance(const Access &write, const Access &second) {
        auto address = [&](const Access &access) {
            return evolution.getLosslessPtrToIntExpr(evolution.getSCEV(access.pointer));
        };
        const auto *walk = dyn_cast<SCEVAddRecExpr>(address(write));
        if (!walk || walk->getLoop() != &loop || write.bytes != second.bytes ||
            isa<SCEVCouldNotCompute>(address(second)))
            return false;
        const SCEV *gap = evolution.getMinusSCEV(walk, address(second)),
                   *step = walk->getStepRecurrence(evolution);
        if (!is_known_before(gap) || !is_known_before(step))
            return false;
        if (const auto *fixed = dyn_cast<SCEVConstant>(gap); fixed && !gap->isZero() &&
                                                             goes_along_array(write) &&
                                                             fixed->getAPInt().abs().ult(write.bytes * width))
            found.obstacle = may_depend;
        if (!separate_columns.contains({evolution.getNegativeSCEV(gap), step, write.bytes}) &&
            separate_columns.insert({gap, step, write.bytes}).second) {
            auto size = [&](const SCEV *number) {
                return b.CreateBinaryIntrinsic(Intrinsic::abs, expand(number), b.getFalse());
            };
            Value *apart = size(gap), *distance = size(step), *bytes = b.getInt64(write.bytes);
            // Both lie in the piece of one iteration, or no two iterations of a vector meet.
            require(b.CreateAnd(
                b.CreateICmpULT(distance, b.getInt64(longest_step)),
                b.CreateOr(b.CreateICmpULE(b.CreateAdd(apart, bytes), distance),
                           b.CreateICmpUGE(
                               apart, b.CreateAdd(b.CreateMul(distance, b.getInt64(width - 1)), bytes)))));
        }
        return true;
    }

    // A structure of arrays has too many pairs to test each. So two arrays must lie wholly apart, and within
    // one there is a test for each distance. False if this pair is not of that kind.
    bool separate_in_bulk(Access &write, Access &second) {
        const Value *array = getUnderlyingObject(write.pointer),
                    *other_array = getUnderlyingObject(second.pointer);
        if (array != other_array) {
            const std::optional<Range> one = hull_of(array), other = hull_of(other_array);
            if (one && other && separate_arrays.insert(std::minmax(array, other_array)).second)
                require(lie_apart(*one, *other));
            return one && other;
        }
        return keep_their_distance(write, second);
    }

    // Whether the load gives at the start of an iteration what it gives in its place.
    bool may_come_first(const LoadInst &load) {
        auto *read = find_if(accesses, [&](const Access &access) { return access.instruction == &load; });
        const BasicBlock *block = load.getParent();
        while (block && body.flow[block].gets_all)
            block = body.flow[block].parent;
        const std::optional<Footprint> own = read != accesses.end() ? footprint_of(*read) : std::nullopt;
        if (block || !own)
            return false;
        // A write without a footprint has a probe of its own, or is an obstacle.
        for (Access &write : accesses)
            if (write.writes && follows_a_write(&load) && may_alias(write, *read))
                if (const std::optional<Footprint> &written = footprint_of(write))
                    require(lie_apart(written->whole, own->whole));
        return true;
    }

    // The same value, worked out at the start of the iteration. Null if it cannot be.
    Value *at_start(Value *value) {
        auto *i = dyn_cast<Instruction>(value);
        if (!i || !loop.contains(i) || (isa<PHINode>(i) && i->getParent() == loop.getHeader()))
            return value;
        if (const auto [known, is_new] = early.try_emplace(i); !is_new)
            return known->second;
        const auto *load = dyn_cast<LoadInst>(i);
        if (early.size() > most_early || body.flow.loops.getLoopFor(i->getParent()) != &loop ||
            !(load ? may_come_first(*load) : isSafeToSpeculativelyExecute(i) && !i->mayReadFromMemory()) ||
            !all_of(i->operands(), [&](Value *operand) { return at_start(operand); }))
            return nullptr;
        Instruction *twin = i->clone();
        for (Use &operand : twin->operands())
            operand = at_start(operand);
        twin->dropPoisonGeneratingAnnotations();
        twin->dropUBImplyingAttrsAndUnknownMetadata();
        twin->insertBefore(top->getIterator());
        return early[i] = twin;
    }

    // For an access that data steers, and that comes too late in the iteration for a test of its own.
    bool probe(Access &access, Range avoided) {
        Value *pointer = isa<LoadInst, StoreInst>(access.instruction) ? at_start(access.pointer) : nullptr;
        if (!pointer)
            return false;
        if (!access.probe)
            access.probe =
                new LoadInst(getLoadStoreType(access.instruction), pointer, "", top->getIterator());
        found.probes.insert(access.probe);
        found.watched[access.probe].push_back(avoided);
        return true;
    }

    bool reads_first(const Access &access) const {
        return isa<LoadInst>(access.instruction) && !follows_a_write(access.instruction);
    }

    // False if there is no place for the test.
    bool keep_clear(Access &access, Range avoided) {
        if (!reads_first(access))
            return probe(access, avoided);
        found.watched[access.instruction].push_back(avoided);
        return true;
    }

    // Where data steers both, the start of the higher array is a border that neither may cross.
    bool keep_to_their_sides(Access &write, Access &second) {
        const SCEV *own = evolution.getPointerBase(evolution.getSCEV(write.pointer)),
                   *other = evolution.getPointerBase(evolution.getSCEV(second.pointer));
        if (own == other || !is_known_before(own) || !is_known_before(other))
            return false;
        Value *start = expand(own), *other_start = expand(other),
              *is_lower = b.CreateICmpULT(start, other_start),
              *border = b.CreateSelect(is_lower, other_start, start);
        auto side = [&](Value *is_upper) {
            return Range{b.CreateSelect(is_upper, border, b.getInt64(0)),
                         b.CreateSelect(is_upper, b.getInt64(INT64_MAX), border)};
        };
        found.cost += border_cost;
        return keep_clear(write, side(is_lower)) && keep_clear(second, side(b.CreateNot(is_lower)));
    }

    // For two accesses of which data steers at least one.
    bool test_in_each_iteration(Access &write, Access &second, bool shares_array) {
        const std::optional<Footprint> &one = footprint_of(write), &other = footprint_of(second);
        // One range serves for all that goes to another array.
        if (one && !shares_array)
            return keep_clear(second, hull_of(getUnderlyingObject(write.pointer)).value_or(one->whole));
        if (one)
            return reads_first(second) && keep_clear(second, one->whole);
        return !shares_array && (other ? probe(write, other->whole) : keep_to_their_sides(write, second));
    }

    bool goes_along_array(const Access &access) const {
        const auto *walk = dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(access.pointer));
        const auto *step = walk ? dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution)) : nullptr;
        return step && step->getAPInt().abs() == access.bytes;
    }

    void separate(Access &write, Access &second) {
        if (goes_along_array(write) && keep_their_distance(write, second))
            return;
        const bool shares_array = getUnderlyingObject(write.pointer) == getUnderlyingObject(second.pointer);
        const std::optional<Footprint> &one = footprint_of(write), &other = footprint_of(second);
        const SCEV *place = evolution.getSCEV(write.pointer);
        if (one && !one->moves && place == evolution.getSCEV(second.pointer))
            found.obstacle = may_depend;
        else if (one && other && ++tests < most_tests)
            require(b.CreateOr(lie_apart(one->whole, other->whole),
                               keep_to_their_own(write, *one, second, *other)));
        else if ((one && other) || ++tests >= most_tests ||
                 !test_in_each_iteration(write, second, shares_array))
            found.obstacle = shares_array ? may_depend : may_overlap;
    }
};

} // namespace

Independence test_independence(const Body &body, unsigned width, ScalarEvolution &evolution,
                               AAResults &aliases) {
    return Tester(body, width, evolution, aliases).run();
}

} // namespace kport
