// Finds the old CUDA sources that leave out barriers within a warp, and make the memory volatile instead.
// Expects: pointers resolved.
// Leaves: the IR as it was, and each kernel's `runs_in_step`.
#include "kportcc/link/kernels.hpp"
#include "kportcc/link/meetings/polls.hpp"
#include "kportcc/link/meetings/together.hpp"
#include "kportcc/link/meetings/warp_draft.hpp"
#include "passes.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;
using namespace kport;

namespace {

bool names_shared(const Value *value) {
    return isa<GlobalVariable>(value)
               ? is_shared_array(wrap(value))
               : isa<ConstantExpr>(value) && names_shared(cast<ConstantExpr>(value)->getOperand(0));
}

bool uses_shared(const Instruction &i) {
    return is_call_of(i, OP_DYNAMIC_SHARED) || any_of(i.operands(), names_shared);
}

bool is_in_shared(const Value *pointer) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    return any_of(objects, [](const Value *object) {
        return isa<Instruction>(object) ? is_call_of(*cast<Instruction>(object), OP_DYNAMIC_SHARED)
                                        : names_shared(object);
    });
}

// As up a tree, which all threads walk and change: what it reads is where it reads next.
bool follows_link(Instruction &read) {
    return parts_of(address_of(read), [](const Instruction &i) { return !isa<LoadInst>(i); }).contains(&read);
}

// Tells that use of volatile memory from those that are for the sake of other warps.
class Talk {
  public:
    explicit Talk(Function &f) : draft(f), lanes(draft.among()), data(draft.by_data(lanes)) {
        SmallVector<Value *> polled;
        for (Instruction &i : instructions(draft.function)) {
            if (writes_volatile(i))
                writes.push_back(&i);
            if (reads_volatile(i))
                reads.push_back(&i);
            if (is_compare_and_swap(i) || (reads_volatile(i) && is_spun_on(i)))
                polled.push_back(address_of(i));
        }
        for (Instruction *read : reads)
            if (follows_link(*read))
                links.push_back(address_of(*read));
        erase_if(reads, [&](const Instruction *read) {
            return any_of(polled, [&](Value *place) { return are_alike(place, address_of(*read)); });
        });
    }

    bool may_be_between_lanes() const {
        return any_of(concat<Instruction *const>(reads, writes),
                      [](const Instruction *i) { return is_in_shared(target_of(*i)); }) ||
               any_of(writes, [&](Instruction *write) {
                   return any_of(reads, [&](Instruction *read) { return may_pass_on(*write, *read); });
               });
    }

  private:
    const WarpDraft draft;
    const Uniformity lanes, data;
    SmallVector<Instruction *> reads, writes;
    SmallVector<Value *> links;

    static Value *target_of(const Instruction &i) {
        return i.getOperand(isa<StoreInst>(i) ? 1 : 0);
    }

    // Its loop carries nothing from one iteration to the next, and writes nothing.
    bool is_spun_on(const Instruction &read) const {
        const Cycle *loop = lanes.cycles.getCycle(read.getParent());
        return loop && none_of(loop->blocks(), [](const BasicBlock *block) {
                   return any_of(*block, IsaPred<StoreInst, PHINode>);
               });
    }

    bool may_pass_on(Instruction &write, Instruction &read) const {
        Value *to = target_of(write), *from = address_of(read);
        if (!share_an_object(to, from) || (data.varies(to) && data.varies(from)) ||
            any_of(links, [&](Value *link) { return share_an_object(link, to); }))
            return false;
        const auto of_write = guards_of(write.getParent(), lanes),
                   of_read = guards_of(read.getParent(), lanes);
        const bool is_own = are_alike(to, from) &&
                            (lanes.varies(to) || !lanes.cycles.getCycle(write.getParent())) &&
                            all_of(of_write, [&](auto guard) { return is_contained(of_read, guard); });
        // As the flag that calls a search off.
        const bool is_flag =
            !lanes.varies(to) && isa<Constant>(write.getOperand(0)) &&
            any_of(of_write, [&](auto guard) { return data.varies(guard.first); }) &&
            (lanes.cycles.getCycle(read.getParent()) || !isPotentiallyReachable(&write, &read));
        return !is_own && !is_flag;
    }
};

bool counts_on_lockstep(Function &f) {
    const Functions helpers = called_from(&f);
    auto reaches = [&](InstructionTest wanted) {
        return any_of(helpers, [&](Function *helper) {
            return !is_kports(*helper) && any_of(instructions(*helper), wanted);
        });
    };
    const bool has_shared = reaches(uses_shared);
    if (has_shared && reaches(is_block_fence))
        return true;
    const int signs = reaches(reads_volatile) + reaches(writes_volatile) + has_shared;
    return signs == 3 || (signs == 2 && Talk(f).may_be_between_lanes());
}

} // namespace

void find_lockstep(unit *u) {
    EXPECT(are_pointers_resolved(u->module));
    FOR_EACH(k, u->program->kernels)
        k->runs_in_step = is_cuda(k->definition.source) && counts_on_lockstep(function_of(u, k));
}
