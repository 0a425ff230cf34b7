// Loads and stores. Where two lanes write to one place, the higher wins, as it would in the plain loop.
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>

using namespace llvm;

namespace kport {
namespace {

constexpr uint64_t page_bytes = 4096;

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
    if (const Group *group = shapes.body.group_of(access)) {
        write_group(*group, access, mask);
        return;
    }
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
    // Few lanes may be on.
    auto apart = [&] {
        return place.varies && !(mask && isa<StoreInst>(access)) ? access_alone(access, place, mask)
                                                                 : lane_by_lane(access, mask);
    };
    auto otherwise = [&] {
        watch_lanes({{&access, 0}}, mask);
        return goes_by_rows(shapes, access) ? access_by_rows(access, mask, apart) : apart();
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
    return access_alone(access, shapes[pointer], mask);
}

Value *Writer::access_alone(Instruction &access, Shape place, Mask mask) {
    const Values loaded = move_fields({{&access, 0}}, {&access, 0}, place, mask);
    return loaded.empty() ? nullptr : loaded.front();
}

// Its loads are made with the first, and its stores with the last.
void Writer::write_group(const Group &group, Instruction &access, Mask mask) {
    const Field &anchor = isa<LoadInst>(access) ? group.front() : group.back();
    if (anchor.access != &access)
        return;
    watch_lanes(group, mask);
    Value *pointer = getLoadStorePointerOperand(&access);
    const Shape place = shapes[pointer];
    SmallVector<AllocaInst *> results;
    for (const Field &field : isa<LoadInst>(access) ? ArrayRef(group) : ArrayRef<Field>())
        results.push_back(new_variable(wide(field.access->getType())));
    auto move = [&](Shape known) {
        for (auto [lanes, result] : zip(move_fields(group, anchor, known, mask), results))
            b.CreateStore(lanes, result);
    };
    if (!place.varies && place.is_guess)
        branch("guess", holds(pointer), [&] { move(place); }, [&] { move({true}); }, true);
    else
        move(place);
    for (auto [field, result] : zip(group, results))
        values[field.access] = {nullptr, nullptr, b.CreateLoad(result->getAllocatedType(), result)};
}

// A masked store is slow on some processors, and others have none.
Value *Writer::access_unless_full(Instruction &access, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(&access);
    const bool is_backwards = shapes[pointer].stride < 0;
    const bool has_masked_form = machine.has_masked_form(size_of(access)) || is_own(pointer, is_backwards);
    if (!has_masked_form && isa<LoadInst>(access) && !is_backwards)
        return load_within_page(access, mask);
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

// Some lane is on, so the page can be read. LLVM must not see from which variable, whose end this may pass.
Value *Writer::load_within_page(Instruction &load, Mask mask) {
    Value *start = first(load.getOperand(0));
    Value *is_within = b.CreateICmpULE(b.CreateAnd(b.CreatePtrToInt(start, b.getInt64Ty()), page_bytes - 1),
                                       b.getInt64(page_bytes - width * static_cast<uint64_t>(size_of(load))));
    auto whole = [&] {
        CallInst *hidden = b.CreateCall(
            InlineAsm::get(FunctionType::get(b.getPtrTy(), b.getPtrTy(), false), "", "=r,0", false), start);
        hidden->setDoesNotAccessMemory();
        hidden->setDoesNotThrow();
        return b.CreateAlignedLoad(wide(load.getType()), hidden, Align(1));
    };
    return choose("in_page", is_within, whole, [&] { return lane_by_lane(load, mask); });
}

} // namespace kport
