// Finds the atomic updates that may wait in a worker's table, for put_off_updates. It looks while each
// thread's end is still in sight.
// Expects: any IR, but it finds only atomics that are held as calls, in simple entries and in split kernels.
// Leaves: an attribute of late_updates.hpp on each such call.
#include "cpu.hpp"
#include "lanes/marks.hpp"
#include "late_updates.hpp"

extern "C" {
#include "kportcc/base/remarks.h"
}

#include <kport/image.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned most_updates = 64;

// The code of a block has the kernel's arguments before an entry's parameters.
const Argument *grid_of(const Function &f) {
    return f.getArg(has_role(wrap(&f), ROLE_TO_SPLIT));
}

bool is_field_of_grid(const Value *loaded, int64_t wanted, const Function &f) {
    const auto *load = dyn_cast<LoadInst>(loaded);
    int64_t offset = 0;
    return load &&
           GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, f.getDataLayout()) ==
               grid_of(f) &&
           offset == wanted;
}

Memory memory_of_object(const Value *object, const Function &f) {
    auto holds_arguments = [&](const Value *memory) {
        return (memory == f.getArg(0) && memory != grid_of(f)) ||
               is_field_of_grid(memory, offsetof(kp_cpu_grid, args), f);
    };
    const auto *table = dyn_cast<GlobalVariable>(object);
    const auto *load = dyn_cast<LoadInst>(object);
    const Value *holder = load ? getUnderlyingObject(load->getPointerOperand(), 0) : nullptr;
    if (isa<AllocaInst, Argument>(object) || (table && table->isConstant()) || holds_arguments(object) ||
        holder == std::next(grid_of(f)))
        return Memory::own;
    return holder && (holds_arguments(holder) || is_field_of_grid(object, offsetof(kp_cpu_grid, globals), f))
               ? Memory::device
               : Memory::unknown;
}

// Then a pointer that was read from memory may lead to it.
bool has_own_memory(const kernel &k, const Function &f) {
    return has_shared_memory(k) || k.spec.uses & KP_USES_REPORT ||
           any_of(instructions(f),
                  [](const Instruction &i) { return isa<AllocaInst>(i) && PointerMayBeCaptured(&i, true); });
}

// The next thread need not see the update, unless it is of the same warp.
bool starts_next_thread(const BasicBlock *from, const BasicBlock *to) {
    MDNode *options = from->getTerminator()->getMetadata(LLVMContext::MD_loop);
    return (has_option(options, {over_threads}) || has_option(options, over_rows)) &&
           !has_option(options, {over_warps}) && to == from->getTerminator()->getSuccessor(0);
}

const Value *array_of(const Value *pointer) {
    return getUnderlyingObject(pointer, 0);
}

// As in a search for shortest paths, whose threads get on faster if they see each other's minima at once.
bool steers_kernel(const CallInst &update) {
    return !calls_atomic_that(update, is_adding_atomic) &&
           any_of(instructions(*update.getFunction()), [&](const Instruction &i) {
               return isa<LoadInst>(i) && array_of(place_of(i)) == array_of(place_of(update));
           });
}

// Whether it has marked any.
bool mark_in(Function &f, const kernel &k) {
    SmallVector<CallInst *> updates;
    for (Instruction &i : instructions(f))
        if (is_unused_update(i) && isa<ConstantInt>(i.getOperand(2)) && !is_plain_update(cast<CallInst>(i)))
            updates.push_back(cast<CallInst>(&i));
    if (updates.empty() || updates.size() > most_updates)
        return false;
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    for (CallInst *update : updates) {
        if (steers_kernel(*update))
            continue;
        const Memory memory = memory_of(update->getArgOperand(0), f);
        // A simple entry's outermost loop is over its blocks, which are few.
        if (memory == Memory::own || (memory == Memory::unknown && has_own_memory(k, f)) ||
            (is_entry(wrap(&f)) && loops.getLoopDepth(update->getParent()) < 2))
            continue;
        std::vector<Instruction *> after = instructions_after(update, starts_next_thread);
        erase_if(after, [&](const Instruction *i) { return !could_tell(*i, *update); });
        // A loop that has no update would only pay, and so would a thread that comes back to the same array.
        auto is_cheap_to_watch = [&](const Instruction *i) {
            const Loop *around = loops.getLoopFor(i->getParent());
            return place_of(*i) &&
                   (calls_atomic(*i) || array_of(place_of(*i)) != array_of(place_of(*update))) &&
                   (!around ||
                    any_of(updates, [&](const CallInst *other) { return around->contains(other); }));
        };
        if (all_of(after, is_cheap_to_watch))
            update->addFnAttr(
                Attribute::get(f.getContext(), after.empty() ? is_last_update : is_followed_update));
    }
    return any_of(updates, [](const CallInst *update) { return may_be_late(*update); });
}

} // namespace

namespace kport {

RecurKind combination_of(const Instruction &i) {
    if (calls_atomic_that(i, is_adding_atomic))
        return i.getType()->isFloatingPointTy() ? RecurKind::FAdd : RecurKind::Add;
    if (!calls_atomic(i))
        return RecurKind::None;
    const StringRef name = subject_of(wrap(cast<CallInst>(i).getCalledFunction()), ROLE_ATOMIC);
    constexpr std::pair<StringRef, RecurKind> others[] = {
        {"min_i", RecurKind::SMin}, {"min_u", RecurKind::UMin}, {"max_i", RecurKind::SMax},
        {"max_u", RecurKind::UMax}, {"and_", RecurKind::And},   {"or_", RecurKind::Or},
        {"xor_", RecurKind::Xor}};
    for (auto [start, kind] : others)
        if (name.starts_with(start))
            return kind;
    return RecurKind::None;
}

Memory memory_of(const Value *pointer, const Function &f) {
    if (!is_entry(wrap(&f)) && !has_role(wrap(&f), ROLE_TO_SPLIT))
        return Memory::unknown;
    SmallVector<const Value *, 2> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    const SmallVector<Memory, 2> each(
        map_range(objects, [&](const Value *object) { return memory_of_object(object, f); }));
    return !each.empty() && all_equal(each) ? each.front() : Memory::unknown;
}

Value *place_of(const Instruction &access) {
    const auto *call = dyn_cast<IntrinsicInst>(&access);
    const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (isa<LoadInst>(access) || calls_atomic(access) || id == Intrinsic::masked_load)
        return access.getOperand(0);
    return isa<StoreInst>(access) || id == Intrinsic::masked_store ? access.getOperand(1) : nullptr;
}

bool could_tell(const Instruction &i, const Instruction &update) {
    if (!i.mayReadOrWriteMemory() || isa<AssumeInst, NoAliasScopeDeclInst, LifetimeIntrinsic>(i) ||
        is_prefetch(i) || is_warp_operation(i) ||
        (is_unused_update(i) && i.getType() == update.getType() &&
         combination_of(i) == combination_of(update)))
        return false;
    const Function &f = *i.getFunction();
    auto may_be_there = [&](const Value *pointer) {
        const Memory one = memory_of(pointer, f), other = memory_of(update.getOperand(0), f);
        return one == other || one == Memory::unknown || other == Memory::unknown;
    };
    if (const auto *bulk = dyn_cast<MemIntrinsic>(&i))
        return may_be_there(bulk->getDest()) ||
               (isa<MemTransferInst>(bulk) && may_be_there(bulk->getArgOperand(1)));
    return !place_of(i) || i.isAtomic() || may_be_there(place_of(i));
}

std::vector<Instruction *>
instructions_after(ArrayRef<Instruction *> starts,
                   function_ref<bool(const BasicBlock *, const BasicBlock *)> is_cut) {
    SetVector<Instruction *, std::vector<Instruction *>> found;
    for (Instruction *start : starts)
        found.insert(start->getNextNode());
    for (size_t next = 0; next < found.size(); next++) {
        Instruction *i = found[next];
        if (!i->isTerminator())
            found.insert(i->getNextNode());
        else
            for (BasicBlock *to : successors(i))
                if (!is_cut(i->getParent(), to))
                    found.insert(&to->front());
    }
    return found.takeVector();
}

} // namespace kport

void mark_late_updates(unit *u) {
    for (Function &f : *unwrap(u->module))
        for (const role way : {ROLE_SIMPLE_ENTRY, ROLE_TO_SPLIT})
            // Another thread may be waiting for the update.
            if (const kernel *k = kernel_in_role(*u, f, way);
                k && !k->may_wait && u->program->options.level > 1)
                if (mark_in(f, *k))
                    add_note(u->program, k, u->family, REMARK_NOTE,
                             "on a CPU each worker gathers atomics whose results are unused, and makes them "
                             "later");
    if (none_of(all<CallInst>(u->module), [](const CallInst *call) { return may_be_late(*call); }))
        release_table(*unwrap(u->module));
}
