// LLVM 22.1, AMDGPU: where it makes v_perm_b32 of shifts, masks and ors, it takes the bytes that an
// arithmetic shift fills with the sign for zeros, or for bytes of the operand (llvm 198708). Such a shift
// gets a fence, if it leads to an or.
#include "shared/list.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_steps = 8;

// An add of masked parts that share no bits becomes an or.
bool joins_bytes(const User *user) {
    return match(user, m_Or(m_Value(), m_Value())) || isa<InsertElementInst>(user) ||
           match(user, m_FShl(m_Value(), m_Value(), m_Value())) ||
           match(user, m_FShr(m_Value(), m_Value(), m_Value())) ||
           match(user, m_c_Add(m_And(m_Value(), m_Constant()), m_Value()));
}

bool moves_bytes(const User *user) {
    return match(user, m_And(m_Value(), m_Constant())) || match(user, m_Shift(m_Value(), m_Constant())) ||
           match(user, m_BSwap(m_Value())) ||
           isa<CastInst, FreezeInst, ExtractElementInst, ShuffleVectorInst>(user);
}

} // namespace

bool fence_sign_bytes(Function &f) {
    SmallVector<Instruction *> shifts;
    for (Instruction &i : instructions(f))
        if (const APInt *amount = nullptr;
            is_selected_as_scalars(i) && match(&i, m_AShr(m_Value(), m_APInt(amount))) &&
            amount->urem(8) == 0 && leads_to(&i, joins_bytes, moves_bytes, most_steps))
            shifts.push_back(&i);
    for (Instruction *shift : shifts)
        fence_result(*shift);
    return !shifts.empty();
}

} // namespace kport
