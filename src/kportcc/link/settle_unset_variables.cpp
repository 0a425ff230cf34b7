// Gives a variable some value before it is set, so that a thread may branch on it. C leaves that undefined,
// and ordinary kernels do it all the same.
// Expects: the code as clang wrote it.
// Leaves: zeros in each variable that starts unset. Of pointers and long arrays, the loads that may steer a
// branch are frozen instead.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;
using namespace kport;

namespace {

// Zeros cost a longer array too much, unless all of it goes into registers.
bool has_long_array(Type *type, const DataLayout &layout) {
    return layout.getTypeAllocSize(type) > 64 &&
           (type->isArrayTy() ||
            any_of(type->subtypes(), [&](Type *part) { return has_long_array(part, layout); }));
}

// A variable, as clang has written it.
class Variable {
  public:
    explicit Variable(AllocaInst &variable)
        : storage(variable),
          bytes(storage.getAllocationSize(storage.getDataLayout()).value_or(TypeSize::getZero())),
          is_long(has_long_array(storage.getAllocatedType(), storage.getDataLayout())) {
        for (User *user : storage.users())
            if (const auto *marker = dyn_cast<LifetimeIntrinsic>(user);
                marker && marker->getIntrinsicID() == Intrinsic::lifetime_start)
                start = cast<Instruction>(user);
        visit(storage);
    }

    bool starts_unset() const {
        return bytes && !storage.use_empty() && !(first_use && sets_all(*first_use));
    }

    // A pointer that is null on some way would hide from later passes where it points on the others.
    bool takes_zeros() const {
        return !storage.getAllocatedType()->isPointerTy() && !(is_long && stays_in_memory);
    }

    void zero() const {
        IRBuilder<> b(start ? start->getNextNode() : storage.getNextNode());
        if (!start && storage.isStaticAlloca())
            b.SetInsertPointPastAllocas(storage.getFunction());
        b.SetCurrentDebugLocation(start ? start->getDebugLoc() : DebugLoc());
        // SROA keeps a variable that only a memset touches, and nothing else tidies up for SPIR-V.
        if (is_long)
            b.CreateMemSet(&storage, b.getInt8(0), bytes, storage.getAlign());
        else
            b.CreateAlignedStore(Constant::getNullValue(storage.getAllocatedType()), &storage,
                                 storage.getAlign());
    }

  private:
    AllocaInst &storage;
    const uint64_t bytes;
    const bool is_long;
    Instruction *start = nullptr, *first_use = nullptr; // the second, in the block where it starts
    bool stays_in_memory = false;

    void visit(Instruction &pointer) {
        for (User *user : pointer.users()) {
            auto *i = cast<Instruction>(user);
            if (isa<GetElementPtrInst, AddrSpaceCastInst>(i)) {
                stays_in_memory |= !all_of(drop_begin(i->operands()), IsaPred<Constant>);
                visit(*i);
            } else if (!isa<LifetimeIntrinsic>(i)) {
                stays_in_memory |= getLoadStorePointerOperand(i) != &pointer;
                if (i->getParent() == (start ? start : &storage)->getParent() &&
                    (!first_use || i->comesBefore(first_use)))
                    first_use = i;
            }
        }
    }

    bool sets_all(const Instruction &i) const {
        if (const auto *store = dyn_cast<StoreInst>(&i))
            return store->getPointerOperand()->stripPointerCasts() == &storage &&
                   i.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType()) == bytes;
        if (const auto *bulk = dyn_cast<MemIntrinsic>(&i))
            return bulk->getDest() == &storage && bulk->getLengthInBytes() == bytes;
        const auto *call = dyn_cast<CallInst>(&i);
        return call && is_long && call->hasStructRetAttr() &&
               call->getArgOperand(0)->stripPointerCasts() == &storage;
    }
};

// The loads from some variables, also by way of helpers and of other variables that hold their address.
class Readers {
  public:
    explicit Readers(ArrayRef<Value *> variables) : addresses(variables.begin(), variables.end()) {
        for (size_t next = 0; next < addresses.size(); next++)
            for (Use &use : addresses[next]->uses())
                follow(use);
    }

    std::vector<LoadInst *> loads;

  private:
    SetVector<Value *> addresses;
    SmallPtrSet<const Value *, 16> holders;

    void follow(Use &use) {
        auto *user = cast<Instruction>(use.getUser());
        const auto *call = dyn_cast<CallInst>(user);
        Function *callee = call ? call->getCalledFunction() : nullptr;
        if (auto *load = dyn_cast<LoadInst>(user))
            loads.push_back(load);
        else if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
            addresses.insert(user);
        else if (callee && use.getOperandNo() < callee->arg_size() && !needs_no_guards(wrap(callee)))
            addresses.insert(callee->getArg(use.getOperandNo()));
        else if (isa<StoreInst>(user) && use.getOperandNo() == 0)
            add_all<LoadInst>(user->getOperand(1));
        else if (isa<ReturnInst>(user))
            add_all<CallInst>(user->getFunction());
    }

    template <class Giver> void add_all(Value *holder) {
        if (holders.insert(holder).second)
            for (User *user : holder->users())
                if (isa<Giver>(user) && user->getType()->isPointerTy())
                    addresses.insert(user);
    }
};

// What is only summed or copied stays as it is, so that LLVM still knows a reduction. So does a float, which
// LLVM takes for a NaN where it is unset.
bool may_steer(LoadInst &load) {
    SmallSetVector<Value *, 8> derived;
    if (!load.getType()->isFPOrFPVectorTy())
        derived.insert(&load);
    for (size_t next = 0; next < derived.size(); next++)
        for (User *user : derived[next]->users()) {
            const bool is_handed_on = isa<StoreInst>(user)
                                          ? isa<AllocaInst>(user->getOperand(1)->stripPointerCasts())
                                          : isa<ReturnInst, CallInst>(user) && !isa<IntrinsicInst>(user);
            if (isa<CmpInst, BranchInst, SwitchInst>(user) ||
                (is_handed_on && !load.getType()->isPointerTy()))
                return true;
            if (isa<BinaryOperator, CastInst, SelectInst, PHINode, IntrinsicInst>(user))
                derived.insert(user);
        }
    return false;
}

void freeze(LoadInst &load) {
    load.setMetadata(LLVMContext::MD_noundef, nullptr);
    Value *frozen = IRBuilder<>(load.getNextNode()).CreateFreeze(&load);
    load.replaceUsesWithIf(frozen, [&](const Use &use) { return use.getUser() != frozen; });
}

} // namespace

void settle_unset_variables(LLVMModuleRef module) {
    EXPECT(is_as_written(module));
    std::vector<Variable> zeroed;
    std::vector<Value *> others;
    for (AllocaInst *storage : all<AllocaInst>(module)) {
        const Variable variable(*storage);
        if (!variable.starts_unset() || needs_no_guards(wrap(storage->getFunction())))
            continue;
        if (variable.takes_zeros())
            zeroed.push_back(variable);
        else
            others.push_back(storage);
    }
    for (const Variable &variable : zeroed)
        variable.zero();
    for (LoadInst *load : Readers(others).loads)
        if (may_steer(*load))
            freeze(*load);
}
