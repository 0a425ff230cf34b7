// The lanes' atomics on one place become one. Any others go lane by lane.
#include "kportcc/cpu/late_adds.hpp"
#include "writer.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kport {
namespace {

// How the lanes' operands come together. Not for a minimum of floats, where the first of two zeros wins.
RecurKind kind_of(const CallInst &atomic) {
    const StringRef name = subject_of(wrap(atomic.getCalledFunction()), ROLE_ATOMIC);
    if (calls_atomic_that(atomic, is_adding_atomic) && atomic.getType()->isFloatingPointTy())
        return atomic.use_empty() ? RecurKind::FAdd : RecurKind::None;
    if (calls_atomic_that(atomic, is_adding_atomic))
        return RecurKind::Add;
    constexpr std::pair<StringRef, RecurKind> others[] = {
        {"min_i", RecurKind::SMin}, {"min_u", RecurKind::UMin}, {"max_i", RecurKind::SMax},
        {"max_u", RecurKind::UMax}, {"and_", RecurKind::And},   {"or_", RecurKind::Or},
        {"xor_", RecurKind::Xor}};
    for (auto [start, kind] : others)
        if (name.starts_with(start) && atomic.use_empty())
            return kind;
    return RecurKind::None;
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
    if (!calls_atomic(call) || kind_of(call) == RecurKind::None)
        return false;
    const Shape place = shapes[call.getArgOperand(0)];
    return !place.varies && !place.stride && shapes[call.getArgOperand(2)].is_uniform() &&
           !shapes.is_private(call.getArgOperand(0));
}

// In a loop over elements, the tests of independence keep all else away from its place.
void find_totals(Body &body) {
    Loop &loop = body.flow.loop;
    auto leaves_thread = [&](const BasicBlock *from, const BasicBlock *) {
        return from == loop.getLoopLatch();
    };
    for (BasicBlock *block : is_over_warps(loop) ? ArrayRef<BasicBlock *>() : ArrayRef(body.flow.order))
        for (Instruction &i : *block)
            if (is_unused_add(i) && loop.isLoopInvariant(i.getOperand(0)) &&
                loop.isLoopInvariant(i.getOperand(2)) &&
                !isa<AllocaInst>(getUnderlyingObject(i.getOperand(0), 0)) &&
                (!is_over_threads(loop) ||
                 none_of(instructions_after(&i, leaves_thread),
                         [&](const Instruction *later) { return could_tell(*later, i); })))
                body.totals.push_back(cast<CallInst>(&i));
}

void Writer::open_totals() {
    // The plain loop may take over from a watch, and would find them missing.
    for (CallInst *add :
         independence.watched.empty() ? ArrayRef(shapes.body.totals) : ArrayRef<CallInst *>()) {
        totals[add] = new_variable(wide(add->getType()), "total");
        b.CreateStore(b.CreateVectorSplat(width, identity_of(*add, kind_of(*add))), totals[add]);
    }
}

// If no lane came, the place may not be there.
void Writer::close_totals() {
    for (auto [add, total] : totals) {
        const RecurKind kind = kind_of(*add);
        Value *sum = reduce(b, b.CreateLoad(total->getAllocatedType(), total), kind);
        Type *number = b.getIntNTy(sum->getType()->getScalarSizeInBits());
        branch("has_total",
               b.CreateICmpNE(b.CreateBitCast(sum, number), b.CreateBitCast(identity_of(*add, kind), number)),
               [&, add = add] { make_once(*add, sum); });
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
            b.CreateStore(b.CreateBinOp(kind == RecurKind::Add ? Instruction::Add : Instruction::FAdd,
                                        b.CreateLoad(total->getAllocatedType(), total), terms),
                          total);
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

} // namespace kport
