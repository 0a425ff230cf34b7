// Each stretch runs for all threads before the next starts, so a thread's values cannot stay in registers.
#include "block.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {
namespace {

// Working an index out again is cheaper than loading it, and lets the vectoriser see that accesses are in a
// row.
constexpr int most_recomputed = 24;

class Carrier {
  public:
    Carrier(Function &f, Divergence &d, const std::vector<Stretch> &all)
        : function(f), divergence(d), stretches(all) {
        for (const Stretch &s : stretches)
            for (BasicBlock *block : s.blocks) {
                EXPECT(!stretch_of.contains(block));
                stretch_of[block] = &s;
            }
        EXPECT(stretch_of.size() == f.size());
    }

    void run() {
        for (const Stretch &s : stretches)
            for (PHINode &phi : make_early_inc_range(s.common.front()->phis()))
                if (divergence.varies(&phi))
                    demote(phi);
        for (Use *use : foreign_uses())
            use->set(available_in(*stretch_of[cast<Instruction>(use->getUser())->getParent()], use->get()));
        EXPECT(foreign_uses().empty());
    }

  private:
    Function &function;
    Divergence &divergence;
    const std::vector<Stretch> &stretches;
    DenseMap<const BasicBlock *, const Stretch *> stretch_of;
    DenseMap<Value *, AllocaInst *> variables;
    // A phi's variable holds the phi, and each value that is brought to it, until it is next written.
    struct Lodging {
        AllocaInst *variable;
        Blocks spoilers; // those that end by writing something else
    };
    DenseMap<Value *, Lodging> lodgings;
    DenseMap<std::pair<const Stretch *, Value *>, Value *> copies;
    DenseMap<const Stretch *, Instruction *> last_copy;

    template <class T> T *varying(T *value) {
        divergence.values.insert(value);
        return value;
    }

    bool is_foreign(Value *value, const Stretch &s) const {
        auto *i = dyn_cast<Instruction>(value);
        return i && divergence.varies(i) && !isa<AllocaInst>(i) && stretch_of.lookup(i->getParent()) != &s;
    }

    std::vector<Use *> foreign_uses() const {
        std::vector<Use *> found;
        for (const Stretch &s : stretches)
            for (BasicBlock *block : s.blocks)
                for (Instruction &i : *block)
                    for (Use &operand : i.operands())
                        if (is_foreign(operand, s))
                            found.push_back(&operand);
        return found;
    }

    // Memory holds a bool as a byte, which the vectoriser can handle.
    AllocaInst *new_variable(const Value &kept) {
        Type *type = kept.getType();
        IRBuilder<> b(&function.getEntryBlock().front());
        return varying(
            b.CreateAlloca(type->isIntegerTy(1) ? b.getInt8Ty() : type, nullptr, kept.getName() + ".kept"));
    }

    void store(Value *value, AllocaInst *variable, BasicBlock::iterator before) {
        IRBuilder<> b(before->getParent(), before);
        Value *wide = b.CreateZExtOrBitCast(value, variable->getAllocatedType());
        if (wide != value && isa<Instruction>(wide))
            varying(wide);
        varying(b.CreateStore(wide, variable));
    }

    Instruction *load(Type *type, AllocaInst *variable, BasicBlock::iterator before) {
        IRBuilder<> b(before->getParent(), before);
        return cast<Instruction>(varying(
            b.CreateTruncOrBitCast(varying(b.CreateLoad(variable->getAllocatedType(), variable)), type)));
    }

    void demote(PHINode &phi) {
        AllocaInst *variable = new_variable(phi);
        Blocks writers(phi.block_begin(), phi.block_end());
        Instruction *loaded = load(phi.getType(), variable, phi.getParent()->getFirstInsertionPt());
        phi.replaceAllUsesWith(loaded);
        lodgings[loaded] = {variable, writers};
        for (BasicBlock *from : writers) {
            Value *brought = phi.getIncomingValueForBlock(from);
            store(brought, variable, from->getTerminator()->getIterator());
            if (isa<Instruction>(brought) && !isa<PHINode>(brought) &&
                !is_foreign(brought, *stretch_of[from]) && !lodgings.contains(brought)) {
                lodgings[brought] = {variable, writers};
                lodgings[brought].spoilers.remove(from);
            }
        }
        divergence.values.erase(&phi);
        phi.eraseFromParent();
    }

    // The variable of a phi, if it still holds the value whenever this stretch starts. That saves a copy.
    AllocaInst *lodging_at(const Stretch &s, Instruction *value) const {
        auto found = lodgings.find(value);
        if (found == lodgings.end())
            return nullptr;
        const BasicBlock *renewal = stretch_of.lookup(value->getParent())->common.front();
        Blocks spoiled = found->second.spoilers;
        for (size_t next = 0; next < spoiled.size(); next++)
            for (BasicBlock *successor : successors(spoiled[next])) {
                if (successor == s.common.front())
                    return nullptr;
                if (successor != renewal)
                    spoiled.insert(successor);
            }
        return found->second.variable;
    }

    bool can_recompute(const Value *value, int &budget) const {
        const auto *i = dyn_cast<Instruction>(value);
        if (!i || !divergence.varies(i) || isa<AllocaInst>(i))
            return true;
        return budget-- > 0 && !isa<PHINode, FreezeInst>(i) && !i->mayReadOrWriteMemory() &&
               isSafeToSpeculativelyExecute(i) && !i->getType()->isFPOrFPVectorTy() &&
               all_of(i->operands(), [&](const Use &operand) { return can_recompute(operand, budget); });
    }

    // Copies go to the head of the stretch, in the order they are made. A uniform operand is still as it was
    // when the original ran, since it dominates the original, and that dominates the use.
    BasicBlock::iterator place_in(const Stretch &s) const {
        Instruction *last = last_copy.lookup(&s);
        return last ? std::next(last->getIterator()) : s.common.front()->getFirstInsertionPt();
    }

    Value *available_in(const Stretch &s, Value *value) {
        if (!is_foreign(value, s))
            return value;
        if (Value *known = copies.lookup({&s, value}))
            return known;
        auto *original = cast<Instruction>(value);
        Instruction *copy = nullptr;
        if (int budget = most_recomputed; can_recompute(original, budget)) {
            copy = varying(original->clone());
            for (Use &operand : copy->operands())
                operand.set(available_in(s, operand));
            copy->insertBefore(place_in(s));
        } else if (AllocaInst *lodging = lodging_at(s, original)) {
            copy = load(value->getType(), lodging, place_in(s));
        } else {
            AllocaInst *&variable = variables[value];
            if (!variable) {
                variable = new_variable(*value);
                store(value, variable,
                      isa<PHINode>(value) ? original->getParent()->getFirstInsertionPt()
                                          : std::next(original->getIterator()));
            }
            copy = load(value->getType(), variable, place_in(s));
        }
        last_copy[&s] = copy;
        return copies[{&s, value}] = copy;
    }
};

bool keeps_to_one_iteration(AllocaInst &variable, const std::vector<Stretch> &stretches) {
    SmallSetVector<Value *, 8> pointers;
    Blocks users;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); next++)
        for (User *user : pointers[next]->users()) {
            users.insert(cast<Instruction>(user)->getParent());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
                pointers.insert(user);
        }
    return !PointerMayBeCaptured(&variable, true) && any_of(stretches, [&](const Stretch &s) {
        return set_is_subset(users, s.blocks) &&
               !reached_from(to_vector(successors(s.common.back()))).contains(s.common.front());
    });
}

// The block of its last operand, if it is cheap and is all that needs one of them.
BasicBlock *earliest_place(Instruction &i, const DominatorTree &dominators) {
    if (!isa<BinaryOperator, CastInst>(i) || i.isIntDivRem() || i.isFPDivRem())
        return nullptr;
    BasicBlock *place = nullptr;
    bool frees_one = false;
    for (Value *operand : i.operands())
        if (auto *term = dyn_cast<Instruction>(operand)) {
            frees_one |= term->hasOneUse();
            place = !place || dominators.dominates(place, term->getParent()) ? term->getParent() : place;
        }
    return frees_one ? place : nullptr;
}

} // namespace

void combine_early(Function &f) {
    const DominatorTree dominators(f);
    const LoopInfo loops(dominators);
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f))
        for (Instruction &i : make_early_inc_range(*block))
            if (BasicBlock *place = earliest_place(i, dominators);
                place && place != block && loops.getLoopFor(place) == loops.getLoopFor(block))
                i.moveBefore(place->getTerminator()->getIterator());
}

std::vector<AllocaInst *> lasting_variables(Function &f, const std::vector<Stretch> &stretches) {
    std::vector<AllocaInst *> found;
    for (Instruction &i : f.getEntryBlock())
        if (auto *variable = dyn_cast<AllocaInst>(&i);
            variable && !is_of_whole_block(i) && !keeps_to_one_iteration(*variable, stretches))
            found.push_back(variable);
    return found;
}

void carry_between_stretches(Function &f, Divergence &divergence, const std::vector<Stretch> &stretches) {
    Carrier(f, divergence, stretches).run();
}

} // namespace kport
