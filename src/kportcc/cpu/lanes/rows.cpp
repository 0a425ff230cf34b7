// An access whose lanes mostly lie in a row, but not surely: at a clamped edge, or where an index came through a
// barrier. It takes the first lane that is left, with all that lie in one row with it, until none is left.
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
            scale = cast<GetElementPtrInst>(step)->collectOffset(step->getDataLayout(), 64, scales, offset) && scales.contains(index) &&
                            index->getType()->isIntegerTy(64)
                        ? scales[index].getSExtValue() : 0;
    }
}

bool goes_by_rows(const Shapes &shapes, const Instruction &access) {
    Value *pointer = const_cast<Value *>(getLoadStorePointerOperand(&access));
    const Shape place = shapes[pointer];
    const int64_t size = size_of(access);
    // Of two elements that write to one place, the later must win.
    if (!(place.varies ? access.hasMetadata(likely_in_a_row) : place.stride == size) || !packs_plainly(getLoadStoreType(&access)) ||
        !shapes.body.machine.has_masked_form(size) || (isa<StoreInst>(access) && !is_over_threads(shapes.body.flow.loop)))
        return false;
    const Indexing way(shapes, pointer);
    return way.scale > 0 && size % way.scale == 0 && count_if(way.steps, IsaPred<SExtInst, ZExtInst>) <= 1 &&
           (way.index->getType()->isPointerTy() || way.index->getType()->getIntegerBitWidth() >= 32);
}

Value *Writer::address_from(const Indexing &way, Value *index) {
    for (const Instruction *step : reverse(way.steps))
        index = copy(*step, [&](Value *operand) { return shapes[operand].is_uniform() ? first(operand) : index; });
    return index;
}

Value *Writer::access_by_rows(Instruction &access, Mask mask) {
    const Indexing way(shapes, getLoadStorePointerOperand(&access));
    const int64_t size = size_of(access), unit = size / way.scale;
    Type *type = wide(getLoadStoreType(&access));
    Value *indices = b.CreateFreeze(afresh(way.index));
    Value *numbers = way.index->getType()->isPointerTy() ? b.CreatePtrToInt(indices, wide(b.getInt64Ty())) : indices;
    Value *starts = advance(b, numbers, b.CreateStepVector(wide(b.getInt64Ty())), -unit);
    Value *stored = isa<StoreInst>(access) ? vector(access.getOperand(0)) : nullptr;
    BasicBlock *before = b.GetInsertBlock(), *top = new_block("each_row");
    b.CreateBr(top);
    b.SetInsertPoint(top);
    PHINode *left = b.CreatePHI(mask_type, 2), *so_far = stored ? nullptr : b.CreatePHI(type, 2);
    Value *lane = first_on(left), *index = b.CreateExtractElement(indices, lane);
    Value *number = index->getType()->isPointerTy() ? b.CreatePtrToInt(index, b.getInt64Ty()) : index;
    Mask in_row = b.CreateAnd(left, b.CreateICmpEQ(starts, b.CreateVectorSplat(width, advance(b, number, lane, -unit))));
    // A narrow index may wrap within the row.
    if (const auto *extension = find_if(way.steps, IsaPred<SExtInst, ZExtInst>); extension != way.steps.end())
        in_row = b.CreateAnd(in_row, b.CreateICmp(isa<SExtInst>(*extension) ? CmpInst::ICMP_SGE : CmpInst::ICMP_UGE, numbers,
                                                  b.CreateVectorSplat(width, number)));
    Value *start = advance(b, address_from(way, index), lane, -size), *result = nullptr;
    const Align alignment = commonAlignment(getLoadStoreAlignment(&access), static_cast<uint64_t>(size));
    if (stored) {
        b.CreateMaskedStore(stored, start, alignment, in_row);
    } else {
        result = b.CreateMaskedLoad(type, start, alignment, in_row, so_far);
        so_far->addIncoming(Constant::getNullValue(type), before);
        so_far->addIncoming(result, top);
    }
    Mask rest = b.CreateXor(left, in_row);
    left->addIncoming(booleans(mask), before);
    left->addIncoming(rest, top);
    BasicBlock *after = new_block("each_row.end");
    b.CreateCondBr(any(rest), top, after)->setMetadata(LLVMContext::MD_loop, finished_loop(b.getContext()));
    b.SetInsertPoint(after);
    return result;
}

} // namespace kport
