// Loads and stores. Where two lanes write to one place, the higher wins, as it would in the plain loop.
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace kport {
namespace {

constexpr int64_t most_fields = 4;

// In a vector, other types lie closer than in an array.
bool packs_plainly(Type *type) {
    return type->isPointerTy() ||
           (type->getScalarSizeInBits() >= 8 && isPowerOf2_32(type->getScalarSizeInBits()));
}

int64_t size_of(const Instruction &access) {
    return static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
}

bool is_own(const Value *pointer, bool is_backwards) {
    const auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(pointer, 0));
    return variable && variable->hasMetadata(for_each_lane) && !is_backwards;
}

Instruction *like(const Instruction &access, Instruction *twin) {
    twin->copyMetadata(access, {LLVMContext::MD_tbaa});
    if (isa<StoreInst>(twin))
        twin->copyMetadata(access, {LLVMContext::MD_nontemporal});
    return isa<LoadInst>(access) ? twin : nullptr;
}

} // namespace

void Writer::write_access(Instruction &access, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(&access);
    const Shape place = shapes[pointer], shape = shapes[&access];
    Value *single = nullptr;
    BasicBlock *likely = nullptr;
    auto plainly = [&] {
        Value *result = access_strided(access, mask);
        if (result && !place.stride && !shape.is_uniform())
            result = b.CreateVectorSplat(width, single = result);
        likely = b.GetInsertBlock();
        return result;
    };
    auto otherwise = [&] {
        watch_lanes(access, mask);
        return place.varies ? access_scattered(access, mask) : lane_by_lane(access, mask);
    };
    Value *result = place.varies     ? otherwise()
                    : place.is_guess ? choose("guess", holds(pointer), plainly, otherwise)
                                     : plainly();
    if (shape.is_uniform()) {
        values[&access] = {result};
    } else if (shape.is_guess && place.is_guess) {
        PHINode *first_lane = b.CreatePHI(access.getType(), 2);
        for (BasicBlock *from : predecessors(b.GetInsertBlock()))
            first_lane->addIncoming(from == likely ? single : Constant::getNullValue(access.getType()), from);
        values[&access] = {first_lane, holds(pointer), result};
    } else {
        values[&access] = {single, nullptr, result};
    }
}

// A load from one place gives one value.
Value *Writer::access_strided(Instruction &access, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(&access), *start = first(pointer);
    const int64_t stride = shapes[pointer].stride, size = size_of(access), span = stride * (width - 1);
    auto *store = dyn_cast<StoreInst>(&access);
    if (independence.watched.contains(&access))
        watch_row(access, advance(b, start, b.getInt64(1), std::min<int64_t>(span, 0)),
                  std::abs(span) + size);
    if (!stride && !store)
        return copy(access, [&](Value *) { return start; });
    if (!stride) {
        Value *stored = store->getValueOperand();
        stored = shapes[stored].is_uniform() ? first(stored)
                                             : b.CreateExtractElement(vector(stored), last_on(mask));
        return like(access, b.CreateAlignedStore(stored, start, store->getAlign()));
    }
    if (!packs_plainly(getLoadStoreType(&access)))
        return lane_by_lane(access, mask);
    if (std::abs(stride) == size)
        return mask ? access_unless_full(access, mask) : access_row(access, nullptr, stride < 0);
    if (mask)
        return access_scattered(access, mask);
    if (!store && stride > 0 && stride % size == 0 && stride <= most_fields * size && stride / size <= width)
        return load_every(access, static_cast<unsigned>(stride / size));
    Value *result = store ? vector(store->getValueOperand()) : PoisonValue::get(wide(access.getType()));
    for (unsigned lane = 0; lane < width; lane++) {
        Instruction *one = copy(access, [&](Value *operand) {
            return operand == pointer ? advance(b, start, b.getInt64(lane), stride)
                                      : b.CreateExtractElement(result, lane);
        });
        result = store ? result : b.CreateInsertElement(result, one, lane);
    }
    return store ? nullptr : result;
}

// A masked store is slow on some processors, and others have none.
Value *Writer::access_unless_full(Instruction &access, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(&access);
    const bool is_backwards = shapes[pointer].stride < 0;
    const bool has_masked_form = machine.has_mask_registers ||
                                 (machine.has_masked_moves && size_of(access) >= 4) ||
                                 is_own(pointer, is_backwards);
    auto masked = [&] {
        return has_masked_form ? access_row(access, mask, is_backwards) : lane_by_lane(access, mask);
    };
    if (is_in_rare_copy || machine.has_mask_registers || is_own(pointer, is_backwards) ||
        (has_masked_form && isa<LoadInst>(access)))
        return masked();
    return choose("full", all(mask), [&] { return access_row(access, nullptr, is_backwards); }, masked);
}

Value *Writer::access_row(Instruction &access, Mask mask, bool is_backwards) {
    Value *pointer = getLoadStorePointerOperand(&access), *start = first(pointer);
    const bool needs_mask = mask && !is_own(pointer, is_backwards);
    auto turn = [&](Value *lanes) { return is_backwards ? b.CreateVectorReverse(lanes) : lanes; };
    if (is_backwards)
        start = advance(b, start, b.getInt64(width - 1), -size_of(access));
    Type *type = wide(getLoadStoreType(&access));
    const Align alignment =
        commonAlignment(getLoadStoreAlignment(&access), static_cast<uint64_t>(size_of(access)));
    if (isa<LoadInst>(access))
        return turn(needs_mask
                        ? like(access, b.CreateMaskedLoad(type, start, alignment, turn(booleans(mask))))
                        : like(access, b.CreateAlignedLoad(type, start, alignment)));
    Value *stored = turn(vector(access.getOperand(0)));
    if (needs_mask)
        return like(access, b.CreateMaskedStore(stored, start, alignment, turn(booleans(mask))));
    if (mask)
        stored = blend(mask, stored, b.CreateAlignedLoad(type, start, alignment));
    return like(access, b.CreateAlignedStore(stored, start, alignment));
}

// One field of each struct in a row. The last vector steps back, so as to end with the last lane's field.
Value *Writer::load_every(Instruction &load, unsigned step) {
    const Align alignment =
        commonAlignment(getLoadStoreAlignment(&load), static_cast<uint64_t>(size_of(load)));
    const unsigned last_start = (step - 1) * (width - 1);
    SmallVector<Value *> parts;
    for (unsigned part = 0; part < step; part++)
        parts.push_back(
            b.CreateAlignedLoad(wide(load.getType()),
                                advance(b, first(load.getOperand(0)),
                                        b.getInt64(std::min(part * width, last_start)), size_of(load)),
                                alignment));
    SmallVector<int> picks;
    for (unsigned at = 0; at < width * step; at += step)
        picks.push_back(static_cast<int>(at < (step - 1) * width ? at : at + step - 1));
    return b.CreateShuffleVector(concatenateVectors(b, parts), picks);
}

// A lane that is off repeats the access of one that is on, so there is no branch.
Value *Writer::access_scattered(Instruction &access, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(&access), *index = pointer;
    auto *store = dyn_cast<StoreInst>(&access);
    const Align alignment = getLoadStoreAlignment(&access);
    Value *result = store ? vector(store->getValueOperand()) : PoisonValue::get(wide(access.getType()));
    if (machine.has_mask_registers && size_of(access) >= 4 && packs_plainly(getLoadStoreType(&access)))
        return like(access, store ? b.CreateMaskedScatter(result, afresh(pointer), alignment, booleans(mask))
                                  : b.CreateMaskedGather(result->getType(), afresh(pointer), alignment,
                                                         booleans(mask)));
    // Each address is worked out apart, from the narrowest index.
    SmallVector<Instruction *> steps;
    auto has_lanes = [&](const Use &use) { return !shapes[use].is_uniform(); };
    while (isa<GetElementPtrInst, SExtInst, ZExtInst>(index) &&
           count_if(cast<User>(index)->operands(), has_lanes) == 1) {
        steps.push_back(cast<Instruction>(index));
        index = *find_if(steps.back()->operands(), has_lanes);
    }
    Value *indices = afresh(index);
    if (mask) {
        Value *lane = store ? last_on(mask) : first_on(mask);
        auto repeat = [&](Value *lanes) {
            return blend(mask, lanes, b.CreateVectorSplat(width, b.CreateExtractElement(lanes, lane)));
        };
        indices = repeat(indices);
        result = store ? repeat(result) : result;
    }
    for (unsigned lane = 0; lane < width; lane++) {
        Value *address = b.CreateExtractElement(indices, lane);
        for (const Instruction *step : reverse(steps))
            address = copy(*step, [&](Value *operand) {
                return shapes[operand].is_uniform() ? first(operand) : address;
            });
        if (store)
            like(access, b.CreateAlignedStore(b.CreateExtractElement(result, lane), address, alignment));
        else
            result = b.CreateInsertElement(
                result, like(access, b.CreateAlignedLoad(access.getType(), address, alignment)), lane);
    }
    return store ? nullptr : result;
}

} // namespace kport
