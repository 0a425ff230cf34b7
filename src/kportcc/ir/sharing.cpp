#include "sharing.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace kport {
namespace {

struct Life {
    AllocaInst *variable;
    DenseSet<BasicBlock *> blocks = {}; // where it is set, read or waits to be read
    unsigned space = 0;                 // that a pointer leads into, which a GPU should still know afterwards
    bool spans_pause = false;
};

// An earlier pointer that it comes from may be in a variable too.
unsigned space_behind(const Value *pointer) {
    for (SmallPtrSet<const Value *, 4> seen;
         seen.insert(pointer = getUnderlyingObjectAggressive(pointer)).second;)
        if (const auto *load = dyn_cast<LoadInst>(pointer);
            load && isa<AllocaInst>(load->getPointerOperand()))
            for (const User *user : load->getPointerOperand()->users())
                if (isa<StoreInst>(user) && user->getOperand(0)->getType() == load->getType())
                    pointer = user->getOperand(0);
    return pointer->getType()->getPointerAddressSpace();
}

Life life_of(AllocaInst *variable, const Pauses &pauses) {
    Life life{variable};
    DenseMap<BasicBlock *, SmallVector<StoreInst *, 1>> stores;
    for (User *user : variable->users())
        if (auto *store = dyn_cast<StoreInst>(user)) {
            stores[store->getParent()].push_back(store);
            life.blocks.insert(store->getParent());
            if (store->getValueOperand()->getType()->isPointerTy())
                life.space = space_behind(store->getValueOperand());
        }
    SmallSetVector<BasicBlock *, 8> live_at_start;
    for (User *user : variable->users())
        if (auto *load = dyn_cast<LoadInst>(user))
            if (none_of(stores.lookup(load->getParent()), [&](StoreInst *s) { return s->comesBefore(load); }))
                live_at_start.insert(load->getParent());
    auto live_at_end = [&](BasicBlock *block) {
        if (!stores.contains(block))
            live_at_start.insert(block);
    };
    for (size_t next = 0; next < live_at_start.size(); next++) {
        BasicBlock *block = live_at_start[next];
        life.blocks.insert(block);
        if (const auto pause = pauses.find(block); pause != pauses.end()) {
            life.spans_pause = true;
            for_each(pause->second, live_at_end);
        } else {
            for_each(predecessors(block), live_at_end);
        }
    }
    return life;
}

bool can_share(const Life &old, const Life &life) {
    return old.variable->getAllocatedType() == life.variable->getAllocatedType() && old.space == life.space &&
           none_of(life.blocks, [&](BasicBlock *block) { return old.blocks.contains(block); });
}

} // namespace

void share_variables(ArrayRef<AllocaInst *> variables, const Pauses &pauses) {
    std::vector<Life> lives, kept;
    for (AllocaInst *variable : variables)
        lives.push_back(life_of(variable, pauses));
    for (Life &life : lives) {
        if (!life.spans_pause)
            continue;
        auto host = find_if(kept, [&](const Life &old) { return can_share(old, life); });
        if (host == kept.end()) {
            kept.push_back(std::move(life));
            continue;
        }
        host->blocks.insert_range(life.blocks);
        life.variable->replaceAllUsesWith(host->variable);
        life.variable->eraseFromParent();
    }
}

} // namespace kport
