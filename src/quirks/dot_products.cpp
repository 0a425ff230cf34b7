// LLVM 22.1, AMDGPU: it makes v_dot4 of a sum of products of bytes. On its way down the sum it takes any
// operation for an add, as in `a * b + (c * d | e)` (llvm 198412). It also takes a factor for a byte if it
// cannot tell what the second byte is, as in `x & 0xfff`. And it cuts a sum of 64 bits to 32.
// Each product that it might take by mistake gets a fence. True sums of products of bytes keep the
// instruction, and their other terms get fences, so that the adds stay adds.
#include "shared/list.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

bool is_byte(const Value *v, const DataLayout &layout) {
    return computeKnownBits(v, layout).countMaxActiveBits() <= 8 || ComputeMaxSignificantBits(v, layout) <= 8;
}

// The back end follows bytes through these operations.
bool passes_for_byte(const Value *v, const DataLayout &layout) {
    if (isa<Constant>(v))
        return false;
    if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(v))
        return is_byte(v, layout) || passes_for_byte(cast<Instruction>(v)->getOperand(0), layout);
    // It makes shifts and ors of a product with some constants.
    if (const Value *factor;
        match(v, m_Mul(m_Value(factor), m_Constant())) && passes_for_byte(factor, layout))
        return true;
    return is_byte(v, layout) || isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(v) ||
           match(v, m_Shift(m_Value(), m_Constant())) || match(v, m_And(m_Value(), m_Constant())) ||
           match(v, m_Or(m_Value(), m_Value())) || match(v, m_BSwap(m_Value())) ||
           match(v, m_FShl(m_Value(), m_Value(), m_Constant())) ||
           match(v, m_FShr(m_Value(), m_Value(), m_Constant()));
}

bool only_moves(const Value *v) {
    return isa<CastInst, ExtractElementInst, ShuffleVectorInst>(v);
}

Value *origin_of(Value *v) {
    return only_moves(v) ? origin_of(cast<Instruction>(v)->getOperand(0)) : v;
}

// The back end would move a shift or a negation from a factor to the product.
bool is_plain_byte(Value *v, const DataLayout &layout) {
    const Value *origin = origin_of(v);
    return is_byte(v, layout) &&
           (!isa<BinaryOperator, SelectInst>(origin) || match(origin, m_Shr(m_Value(), m_Value())) ||
            match(origin, m_And(m_Value(), m_Value())));
}

// Whether it is only added, in at most 32 bits, or kept. Collects those adds.
bool is_only_added(Value *v, SetVector<Instruction *> &adds) {
    return all_of(v->users(), [&](User *user) {
        if (match(user, m_Add(m_Value(), m_Value()))) {
            if (user->getType()->getScalarSizeInBits() > 32)
                return false;
            adds.insert(cast<Instruction>(user));
            return true;
        }
        if (match(user, m_Intrinsic<Intrinsic::vector_reduce_add>()))
            return user->getType()->getScalarSizeInBits() <= 32;
        return isa<StoreInst, PHINode>(user) ||
               (only_moves(user) && !isa<TruncInst>(user) && is_only_added(user, adds));
    });
}

void fence_other_terms(SetVector<Instruction *> &adds, const SmallPtrSetImpl<Value *> &products) {
    for (size_t next = 0; next < adds.size(); next++) {
        Instruction *add = adds[next];
        is_only_added(add, adds);
        for (Use &term : add->operands()) {
            Value *origin = origin_of(term);
            if (match(origin, m_Add(m_Value(), m_Value())))
                adds.insert(cast<Instruction>(origin));
            else if (!isa<Constant>(term) && !products.contains(origin) && is_selected_as_scalars(*term))
                term.set(fenced(term, add->getIterator()));
        }
    }
}

} // namespace

bool fence_false_dot_products(Function &f) {
    const DataLayout &layout = f.getDataLayout();
    SmallVector<Instruction *> false_products;
    SmallPtrSet<Value *, 16> products;
    SetVector<Instruction *> adds;
    for (Instruction &i : instructions(f)) {
        if (i.getOpcode() != Instruction::Mul || !is_selected_as_scalars(i) ||
            !all_of(i.operands(), [&](const Value *v) { return passes_for_byte(v, layout); }))
            continue;
        if (all_of(i.operands(), [&](Value *v) { return is_plain_byte(v, layout); }) &&
            is_only_added(&i, adds))
            products.insert(&i);
        else
            false_products.push_back(&i);
    }
    for (Instruction *product : false_products)
        fence_result(*product);
    const bool has_several =
        products.size() > 1 || any_of(products, [](Value *v) { return v->getType()->isVectorTy(); });
    if (has_several)
        fence_other_terms(adds, products);
    return has_several || !false_products.empty();
}

} // namespace kport
