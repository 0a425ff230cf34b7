// The lanes' atomics on one place become one, and those on a row go together. Any
// others go lane by lane.
#include "kportcc/cpu/late_updates.hpp"
#include "kportcc/ir/calls.hpp"
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kport {
namespace {

// Only for a sum of integers is each lane's old value worked out.
RecurKind kind_of(const CallInst &atomic) {
    const RecurKind kind = combination_of(atomic);
    return atomic.use_empty() || kind == RecurKind::Add ? kind : RecurKind::None;
}

Value *combine(IRBuilder<> &b, RecurKind kind, Value *one, Value *other) {
    return RecurrenceDescriptor::isMinMaxRecurrenceKind(kind)
               ? createMinMaxOp(b, kind, one, other)
               : b.CreateBinOp(static_cast<Instruction::BinaryOps>(RecurrenceDescriptor::getOpcode(kind)),
                               one, other);
}

Value *identity_of(const CallInst &atomic, RecurKind kind) {
    return getRecurrenceIdentity(kind, atomic.getType(), {});
}

Value *reduce(IRBuilder<> &b, Value *lanes, RecurKind kind) {
    const IRBuilderBase::FastMathFlagGuard guard(b);
    FastMathFlags in_any_order;
    in_any_order.setAllowReassoc();
    b.setFastMathFlags(in_any_order);
    return createSimpleReduction(b, lanes, kind);
}

} // namespace

bool lanes_combine(const Shapes &shapes, const CallInst &call) {
    if (kind_of(call) == RecurKind::None)
        return false;
    const Shape place = shapes[call.getArgOperand(0)];
    return !place.varies && !place.stride && shapes[call.getArgOperand(2)].is_uniform() &&
           !shapes.is_private(call.getArgOperand(0));
}

bool updates_row(const Shapes &shapes, const CallInst &call) {
    if (!is_unused_update(call) || !(may_be_late(call) || is_plain_update(call)) ||
        shapes.is_private(call.getArgOperand(0)))
        return false;
    const Shape place = shapes[call.getArgOperand(0)];
    return !place.varies && 8 * place.stride == call.getType()->getScalarSizeInBits();
}

// In a loop over elements, the tests of independence keep all else away from its place.
void find_totals(Body &body) {
    Loop &loop = body.flow.loop;
    auto leaves_thread = [&](const BasicBlock *from, const BasicBlock *) {
        return from == loop.getLoopLatch();
    };
    for (BasicBlock *block : is_over_warps(loop) ? ArrayRef<BasicBlock *>() : ArrayRef(body.flow.order))
        for (Instruction &i : *block)
            if (is_unused_update(i) && loop.isLoopInvariant(i.getOperand(0)) &&
                loop.isLoopInvariant(i.getOperand(2)) &&
                !isa<AllocaInst>(getUnderlyingObject(i.getOperand(0), 0)) &&
                (!is_over_threads(loop) ||
                 none_of(instructions_after(&i, leaves_thread),
                         [&](const Instruction *later) { return could_tell(*later, i); })))
                body.totals.push_back(cast<CallInst>(&i));
}

void Writer::open_totals() {
    // The plain loop may take over from a watch, and would find them missing.
    for (CallInst *update :
         independence.watched.empty() ? ArrayRef(shapes.body.totals) : ArrayRef<CallInst *>()) {
        totals[update] = new_variable(wide(update->getType()), "total");
        b.CreateStore(b.CreateVectorSplat(width, identity_of(*update, kind_of(*update))), totals[update]);
    }
}

// If no lane came, the place may not be there.
void Writer::close_totals() {
    for (auto [update, total] : totals) {
        const RecurKind kind = kind_of(*update);
        Value *sum = reduce(b, b.CreateLoad(total->getAllocatedType(), total), kind);
        Type *number = b.getIntNTy(sum->getType()->getScalarSizeInBits());
        branch(
            "has_total",
            b.CreateICmpNE(b.CreateBitCast(sum, number), b.CreateBitCast(identity_of(*update, kind), number)),
            [&, update = update] { make_once(*update, sum); });
    }
}

Value *Writer::make_once(CallInst &atomic, Value *operand) {
    Instruction *one = copy(atomic, [&](Value *original) {
        return original == atomic.getArgOperand(1) ? original : first(original);
    });
    one->setOperand(1, operand);
    return one;
}

// Of each lane's term and those before it.
Value *Writer::running_sums(Value *terms) {
    for (unsigned gap = 1; gap < width; gap *= 2)
        terms = b.CreateAdd(terms, b.CreateShuffleVector(Constant::getNullValue(terms->getType()), terms,
                                                         createSequentialMask(width - gap, width, 0)));
    return terms;
}

Value *Writer::write_atomic(CallInst &atomic, Mask mask) {
    const RecurKind kind = kind_of(atomic);
    Value *terms =
        blend(mask, vector(atomic.getArgOperand(1)), b.CreateVectorSplat(width, identity_of(atomic, kind)));
    auto together = [&]() -> Value * {
        if (AllocaInst *total = totals.lookup(&atomic)) {
            b.CreateStore(combine(b, kind, b.CreateLoad(total->getAllocatedType(), total), terms), total);
            return nullptr;
        }
        if (atomic.use_empty()) {
            make_once(atomic, reduce(b, terms, kind));
            return nullptr;
        }
        Value *sums = running_sums(terms), *before = b.CreateSub(sums, terms);
        Value *old = b.CreateVectorSplat(width, make_once(atomic, b.CreateExtractElement(sums, width - 1)));
        return calls_atomic_that(atomic, is_subtracting_atomic) ? b.CreateSub(old, before)
                                                                : b.CreateAdd(old, before);
    };
    Value *place = atomic.getArgOperand(0);
    return shapes[place].is_guess
               ? choose("guess", holds(place), together, [&] { return lane_by_lane(atomic, mask); })
               : together();
}

// Within a block that is plain arithmetic. Else put_off_updates fills in the table, which is the last
// argument.
Value *Writer::update_row(CallInst &atomic, Mask mask) {
    Value *place = atomic.getArgOperand(0);
    auto at_once = [&]() -> Value * {
        Value *own = as_term(b, atomic, vector(atomic.getArgOperand(1)));
        if (is_plain_update(atomic)) {
            const Align alignment(atomic.getType()->getScalarSizeInBits() / 8);
            Value *old = b.CreateMaskedLoad(own->getType(), first(place), alignment, booleans(mask));
            b.CreateMaskedStore(combine(b, kind_of(atomic), old, own), first(place), alignment,
                                booleans(mask));
            return nullptr;
        }
        scratch_in_use = 0;
        AllocaInst *terms = lane_array(atomic.getType());
        b.CreateAlignedStore(
            blend(mask, own, b.CreateVectorSplat(width, identity_of(atomic, kind_of(atomic)))), terms,
            terms->getAlign());
        call_operation(b, OP_UPDATE_ROW,
                       {first(place), terms, b.getInt32(width), b.getInt32(kind_in_table(atomic)), terms})
            ->addFnAttr(
                atomic.getFnAttr(atomic.hasFnAttr(is_last_update) ? is_last_update : is_followed_update));
        return nullptr;
    };
    return shapes[place].is_guess
               ? choose("guess", holds(place), at_once, [&] { return lane_by_lane(atomic, mask); })
               : at_once();
}

} // namespace kport
