// Intel's CPU runtime 2026.2, its vectoriser. The threads of a vector share one variable, which none has set,
// where a branch depends on its address: a test for null, say, or an assertion of its alignment. It happens
// once the runtime has moved that branch out of a loop. So the answer is given here where it is known, and
// otherwise the address goes through memory, where that vectoriser follows it. We know of no report.
#include "shared/list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

using Objects = SmallVector<const Value *>;

Objects objects_of(const Value *pointer) {
    Objects objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    return objects;
}

// The runtime inlines too, so a parameter, or a pointer that a variable holds, may turn out to be a
// variable's address.
bool may_be_private(const Value *pointer) {
    constexpr unsigned in_private = 0, in_generic = 4;
    SmallPtrSet<const Value *, 8> seen;
    for (Objects left = objects_of(pointer); !left.empty();) {
        const Value *object = left.pop_back_val();
        if (isa<Constant>(object) || !seen.insert(object).second ||
            !is_contained({in_private, in_generic}, object->getType()->getPointerAddressSpace()))
            continue;
        if (!isa<LoadInst>(object))
            return true;
        append_range(left, objects_of(cast<LoadInst>(object)->getPointerOperand()));
    }
    return false;
}

bool is_private(const Value *pointer) {
    return all_of(objects_of(pointer), IsaPred<AllocaInst>);
}

// The runtime works out how two addresses in one object differ, which loops over an array depend on.
bool may_share_object(const Value *one, const Value *other) {
    const Objects others = objects_of(other);
    return any_of(objects_of(one), [&](const Value *object) { return is_contained(others, object); });
}

bool is_only_for_distance(const Instruction &number) {
    return all_of(number.users(), [](const User *user) {
        const Value *end = nullptr, *start = nullptr;
        return match(user, m_Sub(m_PtrToInt(m_Value(end)), m_PtrToInt(m_Value(start)))) &&
               may_share_object(end, start);
    });
}

class Hider {
    Function &f;
    Value *slot = nullptr;

    // Right after the pointer is made, which is seldom in a loop.
    Value *number_of(Value *pointer) {
        IRBuilder<> b(&f.getEntryBlock().front());
        if (isa<Constant>(pointer))
            return b.CreatePtrToInt(pointer, b.getInt64Ty());
        slot = slot ? slot : b.CreateAlloca(b.getInt64Ty());
        if (auto *made = dyn_cast<Instruction>(pointer))
            b.SetInsertPoint(made->getInsertionPointAfterDef().value_or(made->getIterator()));
        else
            b.SetInsertPointPastAllocas(&f);
        b.CreateStore(pointer, slot, true);
        return b.CreateLoad(b.getInt64Ty(), slot, true);
    }

    Value *instead_of_comparison(ICmpInst &test) {
        Value *one = test.getOperand(0), *other = test.getOperand(1);
        if (!one->getType()->isPointerTy())
            return nullptr;
        const bool is_with_null = isa<ConstantPointerNull>(one) || isa<ConstantPointerNull>(other);
        const bool has_variable = is_private(one) || is_private(other);
        if (is_with_null && has_variable && test.isEquality())
            return ConstantInt::getBool(test.getType(), test.getPredicate() == ICmpInst::ICMP_NE);
        if (is_with_null ? !may_be_private(one) && !may_be_private(other)
                         : !has_variable || may_share_object(one, other))
            return nullptr;
        Value *first = number_of(one), *second = number_of(other);
        return IRBuilder<>(&test).CreateICmp(test.getPredicate(), first, second);
    }

  public:
    explicit Hider(Function &function) : f(function) {}

    // Null where it may stay.
    Value *instead_of(Instruction &i) {
        if (auto *test = dyn_cast<ICmpInst>(&i))
            return instead_of_comparison(*test);
        if (!isa<PtrToIntInst>(i) || !may_be_private(i.getOperand(0)) || is_only_for_distance(i))
            return nullptr;
        return IRBuilder<>(&i).CreateTrunc(number_of(i.getOperand(0)), i.getType());
    }
};

} // namespace

bool hide_private_addresses(Function &f) {
    Hider hider(f);
    SmallVector<std::pair<Instruction *, Value *>> changes;
    for (Instruction &i : instructions(f))
        if (Value *replacement = hider.instead_of(i))
            changes.emplace_back(&i, replacement);
    for (auto [old, replacement] : changes) {
        old->replaceAllUsesWith(replacement);
        old->eraseFromParent();
    }
    return !changes.empty();
}

} // namespace kport
