// Where two accesses of a block lie a constant apart, as `a[3 * i]` and `a[3 * i + 1]` do, the second's
// address becomes the first's plus that constant. The vectoriser then sees the fields of a struct, and has
// one index to follow for them all.
#include "flatten.hpp"
#include "kportcc/ir/ir.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_steps = 24;

// How a value comes to 64 bits.
enum class Extension { none, sign, zero };

// A pointer, plus multiples of values, plus a constant. All of it wraps.
class Address {
  public:
    using Terms = std::map<std::pair<const Value *, Extension>, uint64_t>;
    Terms terms;
    uint64_t offset = 0;

    Address(Value *pointer, const DataLayout &layout) {
        for (GEPOperator *step; (step = dyn_cast<GEPOperator>(pointer));
             pointer = step->getPointerOperand()) {
            SmallMapVector<Value *, APInt, 4> scales;
            APInt constant(64, 0);
            if (++steps > most_steps || !step->collectOffset(layout, 64, scales, constant) ||
                any_of(scales, [](const auto &term) { return !term.first->getType()->isIntegerTy(64); }))
                break;
            offset += constant.getZExtValue();
            for (auto &[index, scale] : scales)
                add(index, scale.getZExtValue(), Extension::none);
        }
        terms[{pointer, Extension::none}]++;
    }

  private:
    unsigned steps = 0;

    static uint64_t extended(const APInt &constant, Extension how) {
        return how == Extension::sign ? static_cast<uint64_t>(constant.getSExtValue())
                                      : constant.getZExtValue();
    }

    // Whether the extension may go to its operands.
    static bool is_exact(const Value *value, Extension how) {
        const auto *operation = dyn_cast<OverflowingBinaryOperator>(value);
        if (!operation)
            return match(value, m_DisjointOr(m_Value(), m_Value()));
        return how == Extension::none ||
               (how == Extension::sign ? operation->hasNoSignedWrap() : operation->hasNoUnsignedWrap());
    }

    void add(Value *value, uint64_t scale, Extension how) {
        Value *left = nullptr, *right = nullptr;
        const APInt *constant = nullptr;
        const bool has_parts = ++steps <= most_steps && is_exact(value, how);
        if (match(value, m_APInt(constant))) {
            offset += scale * extended(*constant, how);
        } else if (how == Extension::none && match(value, m_ZExtOrSExt(m_Value(left)))) {
            add(left, scale, match(value, m_SExtLike(m_Value())) ? Extension::sign : Extension::zero);
        } else if (has_parts && match(value, m_AddLike(m_Value(left), m_Value(right)))) {
            add(left, scale, how);
            add(right, scale, how);
        } else if (has_parts && match(value, m_Sub(m_Value(left), m_Value(right)))) {
            add(left, scale, how);
            add(right, -scale, how);
        } else if (has_parts && match(value, m_Mul(m_Value(left), m_APInt(constant)))) {
            add(left, scale * extended(*constant, how), how);
        } else if (has_parts && match(value, m_Shl(m_Value(left), m_APInt(constant))) && constant->ult(64)) {
            add(left, scale << constant->getZExtValue(), how);
        } else {
            terms[{value, how}] += scale;
        }
    }
};

} // namespace

void relate_addresses(Function &f) {
    for (BasicBlock &block : f) {
        std::map<Address::Terms, std::pair<Value *, uint64_t>> firsts;
        for (Instruction &access : block) {
            Value *pointer = getLoadStorePointerOperand(&access);
            if (!pointer || !isa<Instruction>(pointer))
                continue;
            const Address own(pointer, f.getDataLayout());
            const auto [first, offset] = firsts.try_emplace(own.terms, pointer, own.offset).first->second;
            if (own.terms.size() == 1 || first == pointer)
                continue;
            IRBuilder<> b(&access);
            access.setOperand(isa<StoreInst>(access),
                              own.offset == offset
                                  ? first
                                  : b.CreateInBoundsPtrAdd(first, b.getInt64(own.offset - offset)));
        }
    }
    run_on(f, "dce");
}

} // namespace kport
