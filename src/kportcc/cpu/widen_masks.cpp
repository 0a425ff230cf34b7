// Gives each mask lanes as wide as the data's. Without mask registers, LLVM packs a vector of booleans into
// bytes wherever it crosses a branch or fills several registers, and unpacks it at each use.
// Expects: any IR, but only the optimiser's output gains, since the optimiser would undo this.
// Leaves: such masks as vectors of integers that are 0 or -1.
#include "cpu.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kport;

namespace {

using Group = SmallSetVector<Instruction *, 16>;

bool is_mask(const Value *value) {
    return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1);
}

bool combines_masks(const Value *value) {
    const auto *i = dyn_cast<Instruction>(value);
    return i && is_mask(i) && (i->isBitwiseLogicOp() || isa<PHINode, SelectInst, FreezeInst>(i));
}

// Masks that are made from each other.
Group group_of(Instruction *first) {
    Group group;
    group.insert(first);
    for (size_t next = 0; next < group.size(); next++) {
        Instruction *member = group[next];
        for (Value *operand : member->operands())
            if (combines_masks(member) && is_mask(operand) && isa<Instruction>(operand))
                group.insert(cast<Instruction>(operand));
        for (User *user : member->users())
            if (combines_masks(user))
                group.insert(cast<Instruction>(user));
    }
    return group;
}

// That of most comparisons and blends, or 0 where the data is narrow and packed masks suit it.
unsigned lane_bits(const Group &group) {
    unsigned votes[3] = {};
    auto vote = [&](const Value *data) {
        const unsigned bits =
            data->getType()->isPtrOrPtrVectorTy() ? 64 : data->getType()->getScalarSizeInBits();
        votes[bits < 32 ? 0 : bits == 32 ? 1 : 2] += bits > 1;
    };
    for (Instruction *member : group) {
        if (isa<CmpInst>(member))
            vote(member->getOperand(0));
        for (const User *user : member->users())
            if (isa<SelectInst>(user))
                vote(user);
    }
    return votes[0] > votes[1] + votes[2] ? 0 : votes[2] > votes[1] ? 64 : 32;
}

class Widener {
  public:
    Widener(const Group &masks, unsigned bits, unsigned register_size)
        : group(masks), b(masks.front()->getContext()),
          type(masks.front()->getType()->getWithNewBitWidth(bits)), register_bits(register_size) {}

    // The members come in an order in which only a phi uses a later one.
    void run() {
        for (Instruction *member : group) {
            b.SetInsertPoint(isa<PHINode>(member) ? member->getIterator() : std::next(member->getIterator()));
            wide[member] = widen(*member);
        }
        for (Instruction *member : group)
            if (auto *phi = dyn_cast<PHINode>(member))
                for (auto [brought, from] : zip(phi->incoming_values(), phi->blocks()))
                    cast<PHINode>(wide[phi])->addIncoming(wide_form(brought), from);
        for (Instruction *member : group)
            for (Use &use : make_early_inc_range(member->uses()))
                if (!combines_masks(use.getUser()) && !own.contains(use.getUser()))
                    serve(use, wide[member]);
    }

  private:
    const Group &group;
    IRBuilder<> b;
    Type *type;
    unsigned register_bits;
    DenseMap<Value *, Value *> wide;
    SmallPtrSet<Value *, 16> own;

    Value *wide_form(Value *mask) {
        if (auto *given = dyn_cast<Argument>(mask); given && !wide.contains(mask))
            wide[mask] = new SExtInst(mask, type, "", given->getParent()->front().getFirstInsertionPt());
        return isa<Constant>(mask) ? b.CreateSExt(mask, type) : wide.lookup(mask);
    }

    Value *widen(Instruction &member) {
        auto operand = [&](unsigned n) { return wide_form(member.getOperand(n)); };
        if (isa<PHINode>(member))
            return b.CreatePHI(type, member.getNumOperands());
        if (Value *same = getSplatValue(&member))
            return b.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                       b.CreateSExt(same, type->getScalarType()));
        if (!combines_masks(&member)) {
            // The fence keeps the code generator from packing it again.
            Value *lanes = b.CreateSExt(&member, type);
            own.insert(lanes);
            Type *reals =
                type->getWithNewType(type->getScalarSizeInBits() == 32 ? b.getFloatTy() : b.getDoubleTy());
            return b.CreateBitCast(b.CreateArithmeticFence(b.CreateBitCast(lanes, reals), reals), type);
        }
        if (isa<FreezeInst>(member))
            return b.CreateFreeze(operand(0));
        if (!isa<SelectInst>(member))
            return b.CreateBinOp(static_cast<Instruction::BinaryOps>(member.getOpcode()), operand(0),
                                 operand(1));
        if (!is_mask(member.getOperand(0)))
            return b.CreateSelect(member.getOperand(0), operand(1), operand(2));
        if (match(member.getOperand(1), m_AllOnes()))
            return b.CreateOr(operand(0), operand(2));
        return b.CreateOr(b.CreateAnd(operand(0), operand(1)),
                          b.CreateAnd(b.CreateNot(operand(0)), operand(2)));
    }

    // Whether any lane is on, or all are, needs only one register.
    void fold_for(Instruction &test, Value *lanes, bool wants_all) {
        unsigned count = cast<FixedVectorType>(type)->getNumElements();
        for (; count * type->getScalarSizeInBits() > register_bits && count % 2 == 0; count /= 2)
            lanes =
                b.CreateBinOp(wants_all ? Instruction::And : Instruction::Or,
                              b.CreateShuffleVector(lanes, createSequentialMask(0, count / 2, 0)),
                              b.CreateShuffleVector(lanes, createSequentialMask(count / 2, count / 2, 0)));
        test.setOperand(0, b.CreateBitCast(b.CreateIsNeg(lanes), b.getIntNTy(count)));
        test.setOperand(1, ConstantInt::getSigned(b.getIntNTy(count), wants_all ? -1 : 0));
    }

    void serve(Use &use, Value *lanes) {
        auto *user = cast<Instruction>(use.getUser());
        if (isa<BitCastInst>(user))
            for (User *test : make_early_inc_range(user->users()))
                if (CmpPredicate order;
                    match(test, m_ICmp(order, m_Specific(user), m_CombineOr(m_Zero(), m_AllOnes()))) &&
                    ICmpInst::isEquality(order)) {
                    b.SetInsertPoint(cast<Instruction>(test));
                    fold_for(*cast<Instruction>(test), lanes, match(test->getOperand(1), m_AllOnes()));
                }
        b.SetInsertPoint(user);
        if (isa<SExtInst>(user))
            user->replaceAllUsesWith(b.CreateSExtOrTrunc(lanes, user->getType()));
        else if (isa<ZExtInst>(user))
            user->replaceAllUsesWith(b.CreateNeg(b.CreateSExtOrTrunc(lanes, user->getType())));
        use = b.CreateIsNeg(lanes);
    }
};

void widen_masks_in(Function &f, const Machine &machine) {
    removeUnreachableBlocks(f);
    MapVector<Instruction *, size_t> order;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f))
        for (Instruction &i : *block)
            if (is_mask(&i))
                order.insert({&i, order.size()});
    SmallPtrSet<Instruction *, 32> seen;
    for (Instruction *mask : make_first_range(order)) {
        // The first half of a splat.
        if (seen.contains(mask) || isa<InsertElementInst>(mask))
            continue;
        auto members = group_of(mask).takeVector();
        seen.insert_range(members);
        sort(members,
             [&](Instruction *one, Instruction *other) { return order.lookup(one) < order.lookup(other); });
        const Group group(members.begin(), members.end());
        const unsigned bits = lane_bits(group),
                       lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
        const bool is_packed =
            lanes * bits > machine.bits || any_of(group, [](Instruction *member) {
                return member->isUsedOutsideOfBlock(member->getParent()) || isa<PHINode>(member);
            });
        if (bits && is_packed &&
            !(group.size() == 1 && mask->hasOneUse() && isa<SelectInst>(mask->user_back())))
            Widener(group, bits, machine.bits).run();
    }
}

} // namespace

void widen_masks(unit *u) {
    const Machine machine = machine_of(*u);
    if (machine.has_mask_registers || u->program->options.level == 0)
        return;
    for (Function &f : *unwrap(u->module))
        if (!f.isDeclaration())
            widen_masks_in(f, machine);
    run_passes(u, "function(adce)");
}
