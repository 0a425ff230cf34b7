#include "footprints.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace kport {

Footprints::Footprints(Loop &measured, ScalarEvolution &scev)
    : loop(measured), evolution(scev), b(loop.getLoopPreheader()->getTerminator()), guesses(scev, loop),
      expander(scev, "", false), holds(b.getTrue()) {}

void Footprints::require(Value *test) {
    holds = b.CreateAnd(b.CreateFreeze(test), holds);
}

Value *Footprints::expand(const SCEV *expression) {
    Value *value = expander.expandCodeFor(expression, nullptr, b.GetInsertPoint());
    return b.CreateFreeze(value->getType()->isPointerTy() ? b.CreatePtrToInt(value, b.getInt64Ty())
                                                          : b.CreateZExt(value, b.getInt64Ty()));
}

bool Footprints::is_known_before(const SCEV *expression) const {
    return !isa<SCEVCouldNotCompute>(expression) && evolution.isLoopInvariant(expression, &loop) &&
           expander.isSafeToExpandAt(expression, &*b.GetInsertPoint());
}

// Extends a range by all the steps of a loop. The limits keep the product from wrapping.
Range Footprints::extend(Range range, Value *stride, const SCEV *steps) {
    Value *count = expand(steps);
    require(b.CreateICmpULT(b.CreateOr(count, b.CreateBinaryIntrinsic(Intrinsic::abs, stride, b.getFalse())),
                            b.getInt64(uint64_t{1} << 30)));
    Value *way = b.CreateMul(count, stride);
    return {b.CreateAdd(range.low, b.CreateBinaryIntrinsic(Intrinsic::smin, way, b.getInt64(0))),
            b.CreateAdd(range.high, b.CreateBinaryIntrinsic(Intrinsic::smax, way, b.getInt64(0)))};
}

std::optional<Footprints::Walk> Footprints::walk_of(Value *pointer) {
    const SCEV *start = evolution.getSCEV(pointer), *stride = evolution.getZero(b.getInt64Ty());
    SmallVector<std::pair<const SCEV *, const SCEV *>> inner;
    if (!evolution.isLoopInvariant(start, &loop) && !isa<SCEVAddRecExpr>(start))
        if (const SCEV *likely = guesses.getAsAddRec(pointer))
            start = likely;
    for (const SCEVAddRecExpr *walk;
         (walk = dyn_cast<SCEVAddRecExpr>(start)) && loop.contains(walk->getLoop());
         start = walk->getStart()) {
        const SCEV *step = walk->getStepRecurrence(evolution);
        const SCEV *steps = evolution.getSymbolicMaxBackedgeTakenCount(walk->getLoop());
        if (!is_known_before(steps))
            steps = evolution.getConstantMaxBackedgeTakenCount(walk->getLoop());
        if (const auto *most = dyn_cast<SCEVConstant>(steps);
            (most && !most->getAPInt().isIntN(30)) || !is_known_before(steps) || !is_known_before(step))
            return {};
        if (walk->getLoop() == &loop)
            stride = step;
        else
            inner.emplace_back(step, steps);
    }
    if (!is_known_before(start))
        return {};
    return Walk{start, stride, inner};
}

Range Footprints::range_of(Span span) {
    const std::optional<Footprint> footprint = measure(span.base, 0);
    EXPECT(footprint);
    return {b.CreateAdd(footprint->whole.low, ConstantInt::getSigned(b.getInt64Ty(), span.low)),
            b.CreateAdd(footprint->whole.high, ConstantInt::getSigned(b.getInt64Ty(), span.high))};
}

std::optional<Footprint> Footprints::measure(Value *pointer, uint64_t bytes) {
    const std::optional<Walk> walk = walk_of(pointer);
    if (!walk)
        return {};
    const auto &[start, stride, inner] = *walk;
    Value *low = expand(start), *move = expand(stride);
    Range range{low, b.CreateAdd(low, b.getInt64(bytes))};
    for (auto [step, steps] : inner)
        range = extend(range, expand(step), steps);
    return Footprint{range.low,
                     range.high,
                     move,
                     b.CreateBinaryIntrinsic(Intrinsic::abs, move, b.getFalse()),
                     extend(range, move, evolution.getSymbolicMaxBackedgeTakenCount(&loop)),
                     !stride->isZero(),
                     inner.size() == 1 ? expand(inner.front().first) : nullptr};
}

Value *Footprints::lie_apart(Range one, Range other) {
    return b.CreateOr(b.CreateICmpULE(one.high, other.low), b.CreateICmpULE(other.high, one.low));
}

Value *Footprints::verdict() {
    require(b.CreateNot(expander.expandCodeForPredicate(&guesses.getPredicate(), &*b.GetInsertPoint())));
    return holds;
}

} // namespace kport
