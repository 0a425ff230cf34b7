// A struct that a kernel takes by value and indexes would be copied by each thread. If nothing writes the
// copy, this reads the argument where it lies. LLVM does so only for the first one.
#include "flatten.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace kport {
namespace {

std::optional<int64_t> offset_in(const Value *whole, const Value *pointer, const DataLayout &layout) {
    int64_t offset = 0;
    return GetPointerBaseWithConstantOffset(pointer, offset, layout) == whole ? std::optional(offset)
                                                                              : std::nullopt;
}

// Null if it writes something else than what lies in memory.
const Value *source_of(const Instruction &write) {
    if (const auto *copy = dyn_cast<MemCpyInst>(&write))
        return copy->getSource();
    const auto *load = isa<StoreInst>(write) ? dyn_cast<LoadInst>(write.getOperand(0)) : nullptr;
    return load ? load->getPointerOperand() : nullptr;
}

// Where the variable starts among the arguments, if each write to it brings its own part from there. It finds
// those writes, and the marks of its lifetime.
std::optional<int64_t> find_original(AllocaInst &variable, const Argument &all,
                                     SmallVectorImpl<Instruction *> &needless) {
    const DataLayout &layout = variable.getDataLayout();
    std::optional<int64_t> start;
    for (SmallVector<Value *> pointers{&variable}; !pointers.empty();)
        for (const Use &use : pointers.pop_back_val()->uses()) {
            auto *user = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst>(user)) {
                pointers.push_back(user);
            } else if (isa<LifetimeIntrinsic>(user)) {
                needless.push_back(user);
            } else if (!isa<LoadInst>(user) && !(isa<MemCpyInst>(user) && use.getOperandNo() == 1)) {
                const Value *source = user->isVolatile() ? nullptr : source_of(*user);
                const std::optional<int64_t> from = source ? offset_in(&all, source, layout) : std::nullopt,
                                             to = offset_in(&variable, use, layout);
                if (!from || !to || start.value_or(*from - *to) != *from - *to)
                    return {};
                start = *from - *to;
                needless.push_back(user);
            }
        }
    return start;
}

bool read_in_place(AllocaInst &variable, Argument &all) {
    SmallVector<Instruction *> needless;
    const std::optional<int64_t> start = find_original(variable, all, needless);
    const std::optional<TypeSize> size = variable.getAllocationSize(variable.getDataLayout());
    if (!start || *start < 0 || !size)
        return false;
    const auto offset = static_cast<uint64_t>(*start);
    if (offset + *size > all.getDereferenceableBytes() ||
        commonAlignment(all.getParamAlign().valueOrOne(), offset) < variable.getAlign())
        return false;
    for (Instruction *i : needless)
        i->eraseFromParent();
    IRBuilder<> b(variable.getParent(), variable.getParent()->getFirstNonPHIOrDbgOrAlloca());
    variable.replaceAllUsesWith(b.CreateInBoundsPtrAdd(&all, b.getInt64(offset)));
    variable.eraseFromParent();
    return true;
}

} // namespace

void read_arguments_in_place(Function &f) {
    Argument &all = *f.getArg(0);
    // A copy of a copy has its turn in the next round.
    for (bool has_changed = all.hasNoAliasAttr() && all.onlyReadsMemory(); std::exchange(has_changed, false);)
        for (Instruction &i : f.getEntryBlock())
            if (auto *variable = dyn_cast<AllocaInst>(&i); variable && read_in_place(*variable, all)) {
                has_changed = true;
                break;
            }
}

} // namespace kport
