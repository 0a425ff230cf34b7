// The fields of structs, and whatever else does not lie in a row. Small structs that lie in a row move by
// whole vectors and shuffles. Of any others each lane moves its own, up to 16 bytes at a time.
#include "writer.hpp"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace kport {
namespace {

// Of two rows, each group of `period` elements gives its lower or its upper half, in turns of `run` elements.
Value *unpack(IRBuilder<> &b, Value *one, Value *other, unsigned period, unsigned run, bool is_upper) {
    const unsigned count = cast<FixedVectorType>(one->getType())->getNumElements();
    SmallVector<int> picks;
    for (unsigned at = 0; at < count; at++) {
        const unsigned within = at % period;
        picks.push_back(static_cast<int>(at - within + (is_upper ? period / 2 : 0) +
                                         within / (2 * run) * run + within % run + within / run % 2 * count));
    }
    return b.CreateShuffleVector(one, other, picks);
}

// Turns each square of two or four rows over. No element leaves its 16 bytes, which is cheap everywhere.
SmallVector<Value *, 4> transposed(IRBuilder<> &b, ArrayRef<Value *> rows) {
    if (rows.size() == 2)
        return {unpack(b, rows[0], rows[1], 2, 1, false), unpack(b, rows[0], rows[1], 2, 1, true)};
    SmallVector<Value *, 4> columns;
    for (const bool is_upper : {false, true}) {
        Value *top = unpack(b, rows[0], rows[1], 4, 1, is_upper),
              *bottom = unpack(b, rows[2], rows[3], 4, 1, is_upper);
        columns.append({unpack(b, top, bottom, 4, 2, false), unpack(b, top, bottom, 4, 2, true)});
    }
    return columns;
}

Value *part_of(IRBuilder<> &b, Value *lanes, unsigned start, unsigned count) {
    return b.CreateShuffleVector(lanes, createSequentialMask(start, count, 0));
}

Value *joined(IRBuilder<> &b, ArrayRef<Value *> parts) {
    return parts.size() == 1 ? parts.front() : concatenateVectors(b, parts);
}

Align alignment_of(const Field &field) {
    return commonAlignment(getLoadStoreAlignment(field.access),
                           static_cast<uint64_t>(size_of(*field.access)));
}

// Each struct as one number, if its fields are narrow. Shifts then do better than the shuffles of AVX-512.
Type *as_words(const Piece &piece, unsigned count, const Machine &machine) {
    const Instruction &any = *piece.fields.front().access;
    const auto bits = 8 * piece.step * static_cast<unsigned>(size_of(any));
    return size_of(any) < 4 && machine.has_mask_registers && getLoadStoreType(&any)->isIntegerTy() &&
                   isPowerOf2_32(bits)
               ? FixedVectorType::get(IntegerType::get(any.getContext(), bits), count)
               : nullptr;
}

Value *interleaved(IRBuilder<> &b, const Piece &piece, ArrayRef<Value *> rows, const Machine &machine) {
    const auto *row = cast<FixedVectorType>(rows.front()->getType());
    Type *words = as_words(piece, row->getNumElements(), machine);
    if (!words)
        return b.CreateShuffleVector(joined(b, rows),
                                     createInterleaveMask(row->getNumElements(), piece.step));
    Value *structs = Constant::getNullValue(words);
    for (auto [n, field] : enumerate(rows))
        if (!isa<PoisonValue>(field))
            structs = b.CreateOr(
                b.CreateShl(b.CreateZExt(b.CreateFreeze(field), words), n * row->getScalarSizeInBits()),
                structs);
    return b.CreateBitCast(structs,
                           FixedVectorType::get(row->getElementType(), row->getNumElements() * piece.step));
}

} // namespace

std::vector<Piece> pieces_of(Group group, Shape place, bool is_masked, const Machine &machine) {
    sort(group, [](const Field &one, const Field &other) { return one.offset < other.offset; });
    const Instruction &any = *group.front().access;
    const int64_t size = size_of(any), step = place.varies || place.stride % size ? 0 : place.stride / size;
    const bool packs =
        packs_plainly(getLoadStoreType(&any)) && size <= 8 && !getLoadStoreType(&any)->isPointerTy();
    std::vector<Piece> pieces;
    for (ArrayRef<Field> left = group; !left.empty(); left = left.drop_front(pieces.back().fields.size())) {
        auto within = [&](int64_t bytes) {
            return left.take_while(
                [&](const Field &field) { return field.offset < left.front().offset + bytes; });
        };
        auto fills = [&](int64_t count) {
            return packs && within(count * size).size() == static_cast<size_t>(count);
        };
        // Without AVX-512, a shuffle across 16 bytes is dear.
        const bool turns_cheaply = !machine.has_mask_registers && !is_masked && size >= 4 && fills(16 / size);
        if (packs && !turns_cheaply && step > 1 && step <= most_fields &&
            (isa<LoadInst>(any) ? !is_masked || machine.has_masked_form(size)
                                : machine.has_mask_registers || (!is_masked && fills(step))))
            pieces.push_back({Group(within(step * size)), static_cast<unsigned>(step)});
        else if (isa<LoadInst>(any) && size < 4 && fills(16 / size))
            pieces.push_back({Group(left.take_front(static_cast<size_t>(16 / size))), 0});
        else
            pieces.push_back({Group(left.take_front(size <= 4 && fills(4) ? 4 : fills(2) ? 2 : 1)), 0});
    }
    return pieces;
}

// `anchor` is the one whose address is at hand. Gives what was loaded for each field.
Writer::Values Writer::move_fields(const Group &group, const Field &anchor, Shape place, Mask mask) {
    Value *pointer = getLoadStorePointerOperand(anchor.access);
    const bool is_store = isa<StoreInst>(anchor.access);
    DenseMap<const Instruction *, Value *> loaded;
    Values addresses;
    for (const Piece &piece : pieces_of(group, place, mask, machine)) {
        Type *type = wide(getLoadStoreType(piece.fields.front().access));
        const int64_t offset = piece.fields.front().offset - anchor.offset;
        Values lanes;
        for (const Field &field : is_store ? ArrayRef(piece.fields) : ArrayRef<Field>())
            lanes.push_back(b.CreateBitCast(vector(field.access->getOperand(0)), type));
        if (piece.step) {
            Value *start = advance(b, first(pointer), b.getInt64(1), offset);
            lanes = is_store ? store_structs(piece, start, lanes, mask) : load_structs(piece, start, mask);
        } else {
            if (addresses.empty())
                addresses = addresses_of(pointer, place, mask, is_store);
            for (Value *&stored : lanes)
                stored = repeat_for_the_off(stored, mask, true);
            const Values own(
                map_range(addresses, [&](Value *each) { return advance(b, each, b.getInt64(1), offset); }));
            lanes = is_store ? store_each(piece, own, lanes) : load_each(piece, own);
        }
        for (auto [field, result] : zip(piece.fields, lanes))
            loaded[field.access] = b.CreateBitCast(result, wide(field.access->getType()));
    }
    return is_store ? Values()
                    : Values(map_range(group, [&](const Field &field) { return loaded[field.access]; }));
}

// The elements of a register's worth of structs that the piece has, of the lanes that are on.
Value *Writer::mask_of_structs(const Piece &piece, Mask mask, unsigned start, unsigned count) {
    const int64_t size = size_of(*piece.fields.front().access);
    SmallVector<int> picks(size_t{count} * piece.step, static_cast<int>(width));
    for (const Field &field : piece.fields)
        for (unsigned lane = 0; lane < count; lane++)
            picks[size_t{lane} * piece.step +
                  static_cast<size_t>((field.offset - piece.fields.front().offset) / size)] =
                static_cast<int>(start + lane);
    return b.CreateShuffleVector(booleans(mask), Constant::getNullValue(mask_type), picks);
}

unsigned Writer::lanes_in_register(const Instruction &access) const {
    return std::min(width, machine.bits / 8 / static_cast<unsigned>(size_of(access)));
}

Writer::Values Writer::load_structs(const Piece &piece, Value *start, Mask mask) {
    const Field &lowest = piece.fields.front();
    const int64_t size = size_of(*lowest.access);
    const unsigned count = lanes_in_register(*lowest.access), all = count * piece.step;
    const auto missing =
        piece.step - 1 - static_cast<unsigned>((piece.fields.back().offset - lowest.offset) / size);
    auto load = [&](unsigned from, unsigned elements, Value *on) -> Value * {
        Type *type = FixedVectorType::get(lowest.access->getType(), elements);
        Value *address = advance(b, start, b.getInt64(from), size);
        if (on)
            return b.CreateMaskedLoad(type, address, alignment_of(lowest), on, Constant::getNullValue(type));
        return b.CreateAlignedLoad(type, address, alignment_of(lowest));
    };
    SmallVector<Values> parts(piece.fields.size());
    for (unsigned lane = 0; lane < width; lane += count) {
        const unsigned from = lane * piece.step;
        // The very last vector steps back, so as to end with the last lane's field.
        const unsigned back = !mask && lane + count == width && count > missing ? missing : 0;
        Value *structs =
            back ? joined(b,
                          {load(from, all - count, nullptr), load(from + all - count - back, count, nullptr)})
                 : load(from, all,
                        mask || (missing && lane + count == width) ? mask_of_structs(piece, mask, lane, count)
                                                                   : nullptr);
        for (auto [field, own] : zip(piece.fields, parts)) {
            if (Type *words = as_words(piece, count, machine); words && !back) {
                Value *shifted = b.CreateLShr(b.CreateBitCast(structs, words),
                                              8 * static_cast<uint64_t>(field.offset - lowest.offset));
                own.push_back(b.CreateTrunc(shifted, FixedVectorType::get(lowest.access->getType(), count)));
                continue;
            }
            SmallVector<int> picks;
            for (auto at = static_cast<unsigned>((field.offset - lowest.offset) / size); at < all;
                 at += piece.step)
                picks.push_back(static_cast<int>(at < all - count ? at : at + back));
            own.push_back(b.CreateShuffleVector(structs, picks));
        }
    }
    return Values(map_range(parts, [&](const Values &own) { return joined(b, own); }));
}

Writer::Values Writer::store_structs(const Piece &piece, Value *start, const Values &lanes, Mask mask) {
    const Field &lowest = piece.fields.front();
    const int64_t size = size_of(*lowest.access);
    const unsigned count = lanes_in_register(*lowest.access);
    for (unsigned lane = 0; lane < width; lane += count) {
        Values rows(piece.step,
                    PoisonValue::get(FixedVectorType::get(getLoadStoreType(lowest.access), count)));
        for (auto [field, stored] : zip(piece.fields, lanes))
            rows[static_cast<size_t>((field.offset - lowest.offset) / size)] =
                part_of(b, stored, lane, count);
        Value *structs = interleaved(b, piece, rows, machine),
              *address = advance(b, start, b.getInt64(uint64_t{lane} * piece.step), size);
        if (mask || piece.fields.size() < piece.step)
            b.CreateMaskedStore(structs, address, alignment_of(lowest),
                                mask_of_structs(piece, mask, lane, count));
        else
            b.CreateAlignedStore(structs, address, alignment_of(lowest));
    }
    return {};
}

// A lane that is off repeats the access of one that is on, so there is no branch.
Value *Writer::repeat_for_the_off(Value *lanes, Mask mask, bool is_store) {
    if (!mask)
        return lanes;
    return blend(
        mask, lanes,
        b.CreateVectorSplat(width, b.CreateExtractElement(lanes, is_store ? last_on(mask) : first_on(mask))));
}

Writer::Values Writer::addresses_of(Value *pointer, Shape place, Mask mask, bool is_store) {
    Values addresses;
    if (!place.varies && !mask) {
        for (unsigned lane = 0; lane < width; lane++)
            addresses.push_back(advance(b, first(pointer), b.getInt64(lane), place.stride));
        return addresses;
    }
    const Indexing way(shapes, pointer);
    Value *indices = repeat_for_the_off(afresh(way.index), mask, is_store);
    for (unsigned lane = 0; lane < width; lane++)
        addresses.push_back(address_from(way, b.CreateExtractElement(indices, lane)));
    return addresses;
}

Writer::Values Writer::load_each(const Piece &piece, const Values &addresses) {
    const Field &lowest = piece.fields.front();
    const auto count = static_cast<unsigned>(piece.fields.size());
    Type *type = lowest.access->getType();
    const int64_t bytes = count * size_of(*lowest.access);
    if (count == 1 || bytes < 16) {
        // Narrow fields come as one number.
        Type *whole = count == 1   ? type
                      : bytes == 8 ? b.getDoubleTy()
                                   : b.getIntNTy(8 * static_cast<unsigned>(bytes));
        Value *lanes = PoisonValue::get(wide(whole));
        for (auto [lane, address] : enumerate(addresses))
            lanes = b.CreateInsertElement(
                lanes, b.CreateAlignedLoad(whole, address, getLoadStoreAlignment(lowest.access)), lane);
        Values fields;
        for (unsigned n = 0; n < count; n++)
            fields.push_back(
                count == 1
                    ? lanes
                    : b.CreateShuffleVector(b.CreateBitCast(lanes, FixedVectorType::get(type, width * count)),
                                            createStrideMask(n, count, width)));
        return fields;
    }
    // Narrow fields are turned over as the words that hold them.
    const unsigned words = std::min(count, 4U), bits = type->getScalarSizeInBits();
    SmallVector<Values> rows(words);
    for (auto [lane, address] : enumerate(addresses))
        rows[lane % words].push_back(
            b.CreateAlignedLoad(FixedVectorType::get(words < count ? b.getInt32Ty() : type, words), address,
                                alignment_of(lowest)));
    Values columns =
        transposed(b, Values(map_range(rows, [&](const Values &row) { return joined(b, row); })));
    if (words == count)
        return columns;
    Values fields;
    for (Value *word : columns)
        for (unsigned shift = 0; shift < 32; shift += bits)
            fields.push_back(b.CreateTrunc(b.CreateLShr(word, shift), wide(b.getIntNTy(bits))));
    return fields;
}

Writer::Values Writer::store_each(const Piece &piece, const Values &addresses, const Values &lanes) {
    const auto count = static_cast<unsigned>(piece.fields.size());
    const Values rows = count == 1 ? lanes : transposed(b, lanes);
    for (auto [lane, address] : enumerate(addresses))
        b.CreateAlignedStore(
            count == 1 ? b.CreateExtractElement(rows.front(), lane)
                       : part_of(b, rows[lane % count], static_cast<unsigned>(lane - lane % count), count),
            address, getLoadStoreAlignment(piece.fields.front().access));
    return {};
}

} // namespace kport
