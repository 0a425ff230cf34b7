// LLVM 22.1, InstCombine: it adds the exponents of ldexp(ldexp(x, a), b) in 32 bits, which may overflow. We
// know of no report in LLVM's tracker. Both are brought into a range where that cannot happen, and that is
// still wider than any number's.
#include "shared/list.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace PatternMatch;

namespace kport {
namespace {

constexpr unsigned most_bits = 24;
constexpr int64_t bound = 1 << 12;

bool limit_exponent(CallInst &call) {
    Value *exponent = call.getArgOperand(1);
    if (ComputeMaxSignificantBits(exponent, call.getDataLayout()) <= most_bits)
        return false;
    IRBuilder<> b(&call);
    exponent = b.CreateBinaryIntrinsic(Intrinsic::smax, exponent,
                                       ConstantInt::getSigned(exponent->getType(), -bound));
    call.setArgOperand(1, b.CreateBinaryIntrinsic(Intrinsic::smin, exponent,
                                                  ConstantInt::getSigned(exponent->getType(), bound)));
    return true;
}

} // namespace

bool limit_chained_exponents(Function &f, FunctionAnalysisManager &) {
    bool has_changed = false;
    for (Instruction &i : instructions(f))
        if (match(&i, m_Intrinsic<Intrinsic::ldexp>(m_Intrinsic<Intrinsic::ldexp>()))) {
            has_changed |= limit_exponent(cast<CallInst>(i));
            has_changed |= limit_exponent(*cast<CallInst>(i.getOperand(0)));
        }
    return has_changed;
}

} // namespace kport
