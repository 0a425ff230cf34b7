// Most kernels without barriers ask only where a thread is in the grid, as `blockIdx.x * blockDim.x +
// threadIdx.x`. Neighbouring blocks can then run as one, whose threads count on past the first block's end.
#include "block.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

constexpr size_t most_terms = 16, most_lengths = 6;
// <kport/kernel/target/cpu_entry.h> joins no blocks that start beyond it.
constexpr uint64_t last_block_start = INT32_MAX - 2047;

// A sum of products of values, with factors that wrap. No factor is zero.
using Polynomial = std::map<SmallVector<const Value *, 2>, uint64_t>;

Polynomial constant(uint64_t number) {
    return number ? Polynomial{{{}, number}} : Polynomial();
}

Polynomial sum(Polynomial one, const Polynomial &other, uint64_t sign = 1) {
    for (const auto &[values, factor] : other)
        if (!(one[values] += sign * factor))
            one.erase(values);
    return one;
}

Polynomial product(const Polynomial &one, const Polynomial &other) {
    Polynomial result;
    for (const auto &[values, factor] : one)
        for (const auto &[other_values, other_factor] : other) {
            SmallVector<const Value *, 2> all = values;
            all.append(other_values);
            sort(all);
            result = sum(result, {{all, factor * other_factor}});
        }
    return result;
}

Polynomial expanded(const Value *value, unsigned depth = 4) {
    const Value *left = nullptr, *right = nullptr;
    uint64_t number = 0;
    if (match(value, m_ConstantInt(number)) && value->getType()->getIntegerBitWidth() <= 64)
        return constant(static_cast<uint64_t>(cast<ConstantInt>(value)->getSExtValue()));
    if (match(value, m_Trunc(m_Value(left))))
        return expanded(left, depth);
    if (depth && match(value, m_AddLike(m_Value(left), m_Value(right))))
        return sum(expanded(left, depth - 1), expanded(right, depth - 1));
    if (depth && match(value, m_Mul(m_Value(left), m_Value(right))))
        return product(expanded(left, depth / 2), expanded(right, depth / 2));
    if (depth && match(value, m_Shl(m_Value(left), m_ConstantInt(number))) && number < 64)
        return product(expanded(left, depth - 1), constant(uint64_t{1} << number));
    return {{{value}, 1}};
}

// Follows by how much each value changes if a thread is said to be one block earlier, and a block's length
// further on in it.
class Shift {
  public:
    Shift(Function &f, unsigned axis, const Polynomial &length)
        : function(f), places{expanded(thread_index(f, axis)), expanded(block_index(f, axis)),
                              product(expanded(block_index(f, axis)), length)} {
        changes[thread_index(f, axis)] = length;
        changes[block_index(f, axis)] = constant(UINT64_MAX);
    }

    bool changes_nothing() {
        for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
            for (Instruction &i : *block) {
                const std::optional<Polynomial> change = change_of(i);
                if (!change || change->size() > most_terms)
                    return false;
                changes[&i] = *change;
            }
        return all_of(instructions(function), [&](const Instruction &i) {
            return !isa<PHINode>(i) ||
                   all_of(i.operands(), [&](const Value *brought) { return of(brought) == of(&i); });
        });
    }

    // A part of a sum may now overflow, or point outside its array.
    void mend_promises(bool is_of_any_length) const {
        for (Instruction &i : instructions(function)) {
            if (all_of(i.operands(), [&](const Value *operand) { return of(operand).empty(); }) ||
                is_place(&i) || isa<PossiblyDisjointInst>(i))
                continue;
            // The thread's place in the grid, which fits an int. By a written length that the blocks do not
            // have, it may not.
            if (is_of_any_length && i.getOpcode() == Instruction::Add && of(&i).empty() &&
                is_place(i.getOperand(0)) && is_place(i.getOperand(1))) {
                i.setHasNoSignedWrap();
                i.setHasNoUnsignedWrap();
            } else {
                i.dropPoisonGeneratingFlags();
            }
        }
    }

  private:
    Function &function;
    const Polynomial places[3]; // which stay within 31 bits
    DenseMap<const Value *, Polynomial> changes;

    Polynomial of(const Value *value) const {
        return changes.lookup(value);
    }

    bool is_place(const Value *value) const {
        const Value *start = nullptr;
        if (match(value, m_UMin(m_Value(start), m_SpecificInt(last_block_start))))
            value = start;
        return value->getType()->getScalarSizeInBits() >= 32 && is_contained(places, expanded(value));
    }

    // Whether it gives its first operand, since that is small.
    bool keeps_place(const Instruction &i) const {
        const APInt *mask = nullptr;
        if (!is_place(i.getOperand(0)))
            return false;
        if (match(&i, m_And(m_Value(), m_APInt(mask))))
            return (*mask | computeKnownBits(i.getOperand(0), i.getDataLayout()).Zero).countr_one() >= 31;
        return isa<SExtInst, ZExtInst>(i) ? i.getType()->getIntegerBitWidth() <= 64 : is_place(&i);
    }

    std::optional<Polynomial> change_of(Instruction &i) const {
        if (isa<PHINode>(i)) {
            const auto *known = find_if(i.operands(), [&](const Value *brought) {
                return !isa<Instruction>(brought) || changes.contains(brought);
            });
            return of(*known);
        }
        if (all_of(i.operands(), [&](const Value *operand) { return of(operand).empty(); }))
            return Polynomial();
        Value *left = i.getOperand(0), *right = i.getOperand(i.getNumOperands() - 1);
        uint64_t shift = 0;
        if (match(&i, m_AddLike(m_Value(), m_Value())) || i.getOpcode() == Instruction::Sub)
            return sum(of(left), of(right), i.getOpcode() == Instruction::Sub ? UINT64_MAX : 1);
        if (i.getOpcode() == Instruction::Mul && (of(left).empty() || of(right).empty()))
            return of(left).empty() ? product(expanded(left), of(right)) : product(of(left), expanded(right));
        if (match(&i, m_Shl(m_Value(), m_ConstantInt(shift))) && shift < 64)
            return product(of(left), constant(uint64_t{1} << shift));
        if (isa<TruncInst>(i) || keeps_place(i))
            return of(left);
        SmallMapVector<Value *, APInt, 4> scales;
        const auto *address = dyn_cast<GetElementPtrInst>(&i);
        if (APInt offset(64, 0); !address || !address->collectOffset(i.getDataLayout(), 64, scales, offset))
            return {};
        Polynomial change = of(left);
        for (auto &[index, scale] : scales) {
            if (!index->getType()->isIntegerTy(64) && !of(index).empty())
                return {};
            change = sum(change, of(index), scale.getZExtValue());
        }
        return change;
    }
};

// Those by which the block's index may be multiplied, in place of the block's size.
SmallSetVector<uint64_t, 8> written_lengths(Function &f, unsigned axis) {
    SmallSetVector<uint64_t, 8> found;
    for (const Instruction &i : instructions(f))
        if (i.getOpcode() == Instruction::Mul || i.getOpcode() == Instruction::Shl)
            if (const Polynomial whole = expanded(&i); whole.size() == 1 && found.size() < most_lengths)
                if (const auto &[values, factor] = *whole.begin();
                    is_contained(values, block_index(f, axis)) && factor <= most_threads)
                    found.insert(factor);
    return found;
}

} // namespace

int join_blocks(Function &f, unsigned axis) {
    auto can_join = [&](const Polynomial &length) {
        Shift shift(f, axis, length);
        if (!shift.changes_nothing())
            return false;
        shift.mend_promises(length == expanded(block_size(f, axis)));
        return true;
    };
    if (can_join(expanded(block_size(f, axis))))
        return any_length;
    for (const uint64_t length : written_lengths(f, axis))
        if (can_join(constant(length)))
            return static_cast<int>(length);
    return 0;
}

} // namespace kport
