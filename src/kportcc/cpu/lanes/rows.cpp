// An access whose lanes mostly lie in a row, but not surely: at a clamped edge, or where an index came
// through a barrier. If they lie in one row or in two, that many masked accesses do.
#include "writer.hpp"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kport {

Indexing::Indexing(const Shapes &shapes, Value *pointer) : index(pointer) {
    auto has_lanes = [&](const Use &use) { return !shapes[use].is_uniform(); };
    while ((isa<GetElementPtrInst, SExtInst, ZExtInst>(index) ||
            (index->getType()->isIntegerTy(64) && match(index, m_Add(m_Value(), m_Value())))) &&
           count_if(cast<User>(index)->operands(), has_lanes) == 1) {
        Instruction *step = steps.emplace_back(cast<Instruction>(index));
        index = *find_if(step->operands(), has_lanes);
        SmallMapVector<Value *, APInt, 4> scales;
        if (APInt offset(64, 0); isa<GetElementPtrInst>(step) && !index->getType()->isPointerTy())
            scale = cast<GetElementPtrInst>(step)->collectOffset(step->getDataLayout(), 64, scales, offset) &&
                            scales.contains(index) && index->getType()->isIntegerTy(64)
                        ? scales[index].getSExtValue()
                        : 0;
    }
}

bool goes_by_rows(const Shapes &shapes, const Instruction &access) {
    Value *pointer = const_cast<Value *>(getLoadStorePointerOperand(&access));
    const Shape place = shapes[pointer];
    const int64_t size = size_of(access);
    // Of two elements that write to one place, the later must win.
    if (!(place.varies ? access.hasMetadata(likely_in_a_row) : place.stride == size) ||
        !packs_plainly(getLoadStoreType(&access)) || !shapes.body.machine.has_masked_form(size) ||
        (isa<StoreInst>(access) && !is_over_threads(shapes.body.flow.loop)))
        return false;
    const Indexing way(shapes, pointer);
    return way.scale > 0 && size % way.scale == 0 && count_if(way.steps, IsaPred<SExtInst, ZExtInst>) <= 1 &&
           (way.index->getType()->isPointerTy() || way.index->getType()->getIntegerBitWidth() >= 32);
}

Value *Writer::address_from(const Indexing &way, Value *index) {
    for (const Instruction *step : reverse(way.steps))
        index = copy(*step,
                     [&](Value *operand) { return shapes[operand].is_uniform() ? first(operand) : index; });
    return index;
}

Value *Writer::access_by_rows(Instruction &access, Mask mask, Formula otherwise) {
    const Indexing way(shapes, getLoadStorePointerOperand(&access));
    const int64_t size = size_of(access), unit = size / way.scale;
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), static_cast<uint64_t>(size));
    Value *indices = b.CreateFreeze(afresh(way.index));
    Value *numbers =
        way.index->getType()->isPointerTy() ? b.CreatePtrToInt(indices, wide(b.getInt64Ty())) : indices;
    Value *starts = advance(b, numbers, b.CreateStepVector(wide(b.getInt64Ty())), -unit);
    struct Row {
        Value *start;
        Mask lanes;
    };
    // That of the first of these lanes.
    auto row_among = [&](Mask left) {
        Value *lane = left ? first_on(left) : b.getInt64(0), *index = b.CreateExtractElement(indices, lane);
        Value *number = index->getType()->isPointerTy() ? b.CreatePtrToInt(index, b.getInt64Ty()) : index;
        Value *is_in_row =
            b.CreateICmpEQ(starts, b.CreateVectorSplat(width, advance(b, number, lane, -unit)));
        // A narrow index may wrap within the row.
        if (const auto *extension = find_if(way.steps, IsaPred<SExtInst, ZExtInst>);
            extension != way.steps.end())
            is_in_row = b.CreateAnd(
                is_in_row, b.CreateICmp(isa<SExtInst>(*extension) ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE,
                                        numbers, b.CreateVectorSplat(width, number)));
        return Row{advance(b, address_from(way, index), lane, -size), narrow(left, is_in_row)};
    };
    auto move = [&](Row row, Value *others) -> Value * {
        if (isa<LoadInst>(access))
            return b.CreateMaskedLoad(wide(access.getType()), row.start, alignment, row.lanes, others);
        b.CreateMaskedStore(vector(access.getOperand(0)), row.start, alignment, row.lanes);
        return nullptr;
    };
    const Row one = row_among(mask);
    Mask rest = b.CreateXor(booleans(mask), one.lanes);
    auto with_second = [&] {
        const Row other = row_among(rest);
        return choose(
            "two_rows", b.CreateNot(any(b.CreateXor(rest, other.lanes))),
            [&] { return move(other, move(one, nullptr)); }, otherwise);
    };
    return choose("one_row", b.CreateNot(any(rest)), [&] { return move(one, nullptr); }, with_second);
}

} // namespace kport
