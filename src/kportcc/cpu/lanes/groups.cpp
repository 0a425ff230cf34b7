// Finds the loads, and the stores, that touch neighbouring fields and may be made at one moment.
#include "footprints.hpp"
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_tests = 24, longest_block = 3000;
constexpr int64_t widest_group = 256; // bytes

struct Place {
    Value *base;
    int64_t offset = 0, size;

    explicit Place(Instruction &access) : size(size_of(access)) {
        base = GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), offset,
                                                access.getDataLayout());
    }
    bool misses(const Place &other) const {
        return offset + size <= other.offset || other.offset + other.size <= offset;
    }
};

class Grouper {
  public:
    Grouper(Body &analysed, const Shapes &its_shapes, ScalarEvolution &scev, AAResults &results)
        : body(analysed), shapes(its_shapes), evolution(scev), aliases(results) {}

    void visit(BasicBlock &block) {
        MapVector<std::tuple<Value *, int64_t, unsigned>, Group> open;
        for (Instruction &i : block) {
            if (!may_join(i))
                continue;
            const Place place(i);
            Group &group = open[{place.base, place.size, i.getOpcode()}];
            if (!group.empty() && !admits(group, i))
                close(group);
            if (isa<StoreInst>(i))
                waiting[&i] = group;
            group.push_back({&i, place.offset});
        }
        for (Group &group : make_second_range(open))
            close(group);
    }

  private:
    Body &body;
    const Shapes &shapes;
    ScalarEvolution &evolution;
    AAResults &aliases;
    DenseMap<const Instruction *, Group> waiting; // the earlier stores that are made no sooner than this one

    bool may_join(const Instruction &i) const {
        if (!is_plain_access(i) || getLoadStoreType(&i)->isPointerTy() ||
            !packs_plainly(getLoadStoreType(&i)))
            return false;
        const Value *pointer = getLoadStorePointerOperand(&i);
        const Shape place = shapes[pointer];
        return size_of(i) <= 8 && !shapes.is_private(pointer) &&
               (place.varies ? !goes_by_rows(shapes, i) : std::abs(place.stride) > size_of(i));
    }

    void close(Group &group) {
        if (group.size() > 1) {
            for (const Field &field : group)
                body.group_numbers[field.access] = body.groups.size();
            body.groups.push_back(group);
        }
        group.clear();
    }

    // A load moves up to the first of its group, and the stores move down to the last.
    bool admits(const Group &group, Instruction &access) {
        const Place place(access);
        const int64_t gap = place.offset - group.front().offset;
        if (gap % place.size || std::abs(gap) >= widest_group ||
            any_of(group, [&](const Field &field) { return field.offset == place.offset; }))
            return false;
        const size_t known = body.apart.size();
        const bool is_load = isa<LoadInst>(access);
        auto lets_pass = [&](Instruction &between) {
            return is_load
                       ? may_pass(access, between) &&
                             all_of(waiting.lookup(&between),
                                    [&](const Field &store) { return may_pass(access, *store.access); })
                       : all_of(group, [&](const Field &field) { return may_pass(*field.access, between); });
        };
        Instruction *from = (is_load ? group.front() : group.back()).access;
        if (all_of(make_range(std::next(from->getIterator()), access.getIterator()), lets_pass))
            return true;
        while (body.apart.size() > known)
            body.apart.pop_back();
        return false;
    }

    bool may_pass(Instruction &moved, Instruction &between) {
        if (!is_plain_access(between))
            return is_prefetch(between) || (!between.mayHaveSideEffects() && !between.mayReadFromMemory());
        if (isa<LoadInst>(moved) && isa<LoadInst>(between))
            return true;
        const Place one(moved), other(between);
        if (one.base == other.base)
            return one.misses(other);
        if (aliases.isNoAlias(MemoryLocation::get(&moved), MemoryLocation::get(&between)))
            return true;
        if (getUnderlyingObject(one.base) == getUnderlyingObject(other.base) || !has_footprint(one.base) ||
            !has_footprint(other.base))
            return false;
        return require_apart(one, other);
    }

    // A lane's own variable is not there yet before the loop.
    bool has_footprint(Value *pointer) {
        return !shapes.is_private(pointer) && Footprints(body.flow.loop, evolution).can_measure(pointer);
    }

    // One test serves all the fields of two structs.
    bool require_apart(const Place &one, const Place &other) {
        auto cover = [](Span &span, const Place &place) {
            span.low = std::min(span.low, place.offset);
            span.high = std::max(span.high, place.offset + place.size);
        };
        for (auto &[first, second] : body.apart)
            for (auto [own, others] : {std::pair{&first, &second}, {&second, &first}})
                if (own->base == one.base && others->base == other.base) {
                    cover(*own, one);
                    cover(*others, other);
                    return true;
                }
        body.apart.push_back({{one.base, one.offset, one.offset + one.size},
                              {other.base, other.offset, other.offset + other.size}});
        return body.apart.size() <= most_tests;
    }
};

} // namespace

void find_groups(Body &body, const Shapes &shapes, ScalarEvolution &evolution, AAResults &aliases) {
    Grouper grouper(body, shapes, evolution, aliases);
    for (BasicBlock *block : body.flow.order)
        if (block->size() <= longest_block && !is_contained(body.own_loops, block))
            grouper.visit(*block);
}

Value *test_groups(const Body &body, ScalarEvolution &evolution) {
    Footprints footprints(body.flow.loop, evolution);
    for (auto [one, other] : body.apart)
        footprints.require(footprints.lie_apart(footprints.range_of(one), footprints.range_of(other)));
    return footprints.verdict();
}

} // namespace kport
