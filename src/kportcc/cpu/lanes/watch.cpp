// Tests that a load or a probe keeps clear of some ranges. Nothing has been written yet in this iteration, so
// the plain loop can take over from its first lane.
#include "writer.hpp"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kport {

// The addresses are integers, one or a vector. With only their low halves, the answer may be a false alarm.
Value *Writer::overlaps(Value *addresses, int64_t bytes, Range written) {
    Type *type = addresses->getType()->getScalarType();
    auto spread = [&](Value *number) {
        number = b.CreateTrunc(number, type);
        return addresses->getType()->isVectorTy() ? b.CreateVectorSplat(width, number) : number;
    };
    Value *low = advance(b, written.low, b.getInt64(1), 1 - bytes),
          *last = advance(b, b.CreateSub(written.high, low), b.getInt64(1), -1);
    last = b.CreateBinaryIntrinsic(Intrinsic::umin, last, b.getInt64(cast<IntegerType>(type)->getBitMask()));
    return b.CreateICmpULE(b.CreateSub(addresses, spread(low)), spread(last));
}

void Writer::retreat_if(Value *condition) {
    BasicBlock *next = new_block("watch.clear");
    b.CreateCondBr(b.CreateFreeze(condition), scalar_loop, next,
                   MDBuilder(b.getContext()).createUnlikelyBranchWeights());
    b.SetInsertPoint(next);
}

void Writer::watch_row(Instruction &load, Value *start, int64_t bytes) {
    for (const Range &written : independence.watched.lookup(&load))
        retreat_if(overlaps(b.CreatePtrToInt(start, b.getInt64Ty()), bytes, written));
}

// Of each lane's address or index.
Value *Writer::low_half(Value *original) {
    Type *halves = wide(b.getInt32Ty());
    const auto *address = dyn_cast<GetElementPtrInst>(original);
    SmallMapVector<Value *, APInt, 4> scales;
    APInt offset(64, 0);
    if (!original->getType()->isPointerTy())
        return b.CreateSExtOrTrunc(afresh(original), halves);
    if (shapes[original].is_uniform())
        return b.CreateVectorSplat(width, b.CreatePtrToInt(first(original), b.getInt32Ty()));
    if (!address || !address->collectOffset(address->getDataLayout(), 64, scales, offset))
        return b.CreatePtrToInt(afresh(original), halves);
    Value *sum = b.CreateAdd(low_half(address->getOperand(0)), ConstantInt::get(halves, offset.trunc(32)));
    for (auto &[index, scale] : scales)
        sum = b.CreateAdd(sum, b.CreateMul(low_half(index), ConstantInt::get(halves, scale.trunc(32))));
    return sum;
}

// The loads of a group share each test.
void Writer::watch_lanes(const Group &loads, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(loads.front().access);
    SmallVector<Range> ranges;
    int64_t before = 0, bytes = 0;
    for (const Field &load : loads) {
        before = std::max(before, loads.front().offset - load.offset);
        bytes = std::max(bytes, load.offset - loads.front().offset + size_of(*load.access));
        for (const Range &written : independence.watched.lookup(load.access))
            if (!is_contained(ranges, written))
                ranges.push_back(written);
    }
    for (Range written : ranges) {
        written.high = advance(b, written.high, b.getInt64(1), before);
        auto look_closer = [&] {
            retreat_if(any(narrow(
                mask, overlaps(b.CreatePtrToInt(afresh(pointer), wide(b.getInt64Ty())), bytes, written))));
        };
        branch(
            "watch.far",
            b.CreateNot(b.CreateFreeze(any(narrow(mask, overlaps(low_half(pointer), bytes, written))))),
            [] {}, look_closer, true);
    }
}

} // namespace kport
