#include "axes.hpp"
#include "lanes/writer.hpp"

#include <llvm/IR/PatternMatch.h>

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {
namespace {

// Of an access whose lanes lie apart, over that of one in a row.
constexpr double scattered_load = 8, scattered_store = 12;
constexpr double inner_iterations = 8;

// As it mostly is, but for edges and wrapping. None if it is not a constant.
class LikelyStrides {
  public:
    explicit LikelyStrides(ArrayRef<const Value *> counters) {
        for (const Value *counter : counters)
            known[counter] = 1;
    }

    std::optional<double> of(const Value *value) {
        const auto *i = dyn_cast<Instruction>(value);
        // A loop's own step then counts as none.
        if (const auto [found, is_new] = known.try_emplace(value, 0); !is_new || !i)
            return found->second;
        const std::optional<double> stride = work_out(*i);
        return known[value] = stride;
    }

  private:
    DenseMap<const Value *, std::optional<double>> known;

    std::optional<double> work_out(const Instruction &i) {
        SmallVector<double, 3> strides;
        for (const Value *operand : i.operands()) {
            const std::optional<double> stride = isa<SelectInst>(i) && strides.empty() ? 0 : of(operand);
            if (!stride)
                return {};
            strides.push_back(*stride);
        }
        const auto moving = find_if(strides, [](double stride) { return stride != 0; });
        const APInt *number = nullptr;
        if (moving == strides.end())
            return 0;
        if (match(&i, m_AddLike(m_Value(), m_Value())) || i.getOpcode() == Instruction::Sub)
            return i.getOpcode() == Instruction::Sub ? strides[0] - strides[1] : strides[0] + strides[1];
        if (match(&i, m_Mul(m_Value(), m_APInt(number))))
            return strides[0] * number->signedRoundToDouble();
        if (i.isShift() && match(i.getOperand(1), m_APInt(number)))
            return std::ldexp(strides[0], int(number->getLimitedValue(64)) * (i.getOpcode() == Instruction::Shl ? 1 : -1));
        if (isa<CastInst, PHINode, SelectInst, FreezeInst, MinMaxIntrinsic>(i) ||
            is_contained({Instruction::And, Instruction::SRem, Instruction::URem}, i.getOpcode()))
            return *moving;
        SmallMapVector<Value *, APInt, 4> scales;
        const auto *address = dyn_cast<GetElementPtrInst>(&i);
        if (APInt offset(64, 0); !address || !address->collectOffset(i.getDataLayout(), 64, scales, offset))
            return {};
        double stride = strides[0];
        for (auto &[index, scale] : scales)
            stride += of(index).value_or(0) * scale.signedRoundToDouble();
        return stride;
    }
};

} // namespace

double cost_along(ArrayRef<const Value *> counters, ArrayRef<BasicBlock *> blocks, const LoopInfo &loops) {
    LikelyStrides strides(counters);
    double sum = 0;
    for (const BasicBlock *block : blocks)
        for (const Instruction &i : *block) {
            const std::optional<double> stride = is_plain_access(i) ? strides.of(getLoadStorePointerOperand(&i)) : 0;
            if (stride == 0)
                continue;
            const bool is_dense = stride && std::abs(*stride) <= static_cast<double>(most_fields * size_of(i));
            sum += (is_dense ? 1 : isa<StoreInst>(i) ? scattered_store : scattered_load) *
                   std::pow(inner_iterations, loops.getLoopDepth(block));
        }
    return sum;
}

} // namespace kport
