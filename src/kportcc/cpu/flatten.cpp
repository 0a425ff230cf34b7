// Brings a function into the form that the splitter and the vectoriser want. LLVM's usual passes come
// afterwards.
#include "flatten.hpp"
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/loop_options.hpp"
#include "lanes/marks.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace kport {
namespace {

constexpr size_t most_inlined = 12000, most_unrolled = 1500, most_added = 12000; // instructions
constexpr size_t size_of_call = 20;
constexpr uint64_t largest_matrix = 512; // bytes
constexpr unsigned most_unrollings = 4, most_parts = 8;

// Nothing here copies a branch, which could turn a uniform one into several that are not. A short loop that
// is unrolled keeps its arrays in registers.
constexpr const char *simplifying =
    "lower-expect,sroa,early-cse,sccp,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg";
constexpr const char *unrolling =
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-unroll-full),sroa,early-cse<memssa>,"
    "instcombine<no-verify-fixpoint>,simplifycfg,adce,loop-simplify";

// As where clang passes two floats in one register. Longer ones are the author's own.
bool has_only_short_vectors(Function &f) {
    bool has_any = false;
    for (const Instruction &i : instructions(f))
        if (i.getType()->isVectorTy() && (has_any = true) && i.getType()->getPrimitiveSizeInBits() > 64)
            return false;
    return has_any;
}

const AllocaInst *array_of(Instruction &i) {
    Value *pointer = getLoadStorePointerOperand(&i);
    return pointer ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
}

// Those that no unrolling takes out of memory, since data chooses an index, as a pivot does.
SmallPtrSet<const Value *, 8> lasting_arrays(Function &f, ScalarEvolution &evolution) {
    SmallPtrSet<const Value *, 8> found;
    for (Instruction &i : instructions(f))
        if (const AllocaInst *array = array_of(i))
            if (array->getAllocationSize(i.getDataLayout()).value_or(TypeSize::getZero()) > largest_matrix ||
                SCEVExprContains(evolution.getSCEV(getLoadStorePointerOperand(&i)), [&](const SCEV *part) {
                    return isa<SCEVUnknown>(part) && cast<SCEVUnknown>(part)->getValue() != array;
                }))
                found.insert(array);
    return found;
}

// As in a product of small matrices. LLVM's own limit does not count that the arrays then leave memory.
bool mark_loops_over_arrays(Function &f, size_t &added) {
    LoopAnalyses analyses(f);
    ScalarEvolution &evolution = analyses.evolution;
    const auto lasting = lasting_arrays(f, evolution);
    const size_t before = added;
    for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
        size_t size = 0;
        bool gains = false, has_calls = false;
        for (BasicBlock *block : loop->blocks())
            for (Instruction &i : *block) {
                const bool is_call = isa<CallInst>(i) && !isa<IntrinsicInst>(i);
                size += evolution.getSmallConstantTripCount(loop) * (is_call ? size_of_call : 1);
                gains |= loop->isInnermost() && array_of(i) && !lasting.contains(array_of(i)) &&
                         evolution.hasComputableLoopEvolution(
                             evolution.getSCEV(getLoadStorePointerOperand(&i)), loop);
                has_calls |= is_call && i.mayReadOrWriteMemory();
            }
        if (!gains || has_calls || !size || size > most_unrolled || added + size > most_added ||
            hasUnrollTransformation(loop) != TM_Unspecified)
            continue;
        loop->setLoopID(loop_with(f.getContext(), unrolls_fully, loop->getLoopID()));
        added += size;
    }
    return added != before;
}

// The size of each number in a type, or 0 if they differ.
uint64_t element_size(Type *type, const DataLayout &layout) {
    if (!type->isAggregateType())
        return layout.getTypeAllocSize(type);
    SmallVector<uint64_t> sizes(
        map_range(type->subtypes(), [&](Type *part) { return element_size(part, layout); }));
    return !sizes.empty() && all_equal(sizes) ? sizes.front() : 0;
}

void expand_fill(MemIntrinsic &call) {
    auto *copy = dyn_cast<MemCpyInst>(&call);
    auto *variable = dyn_cast<AllocaInst>(getUnderlyingObject(call.getDest()));
    if (!variable && copy)
        variable = dyn_cast<AllocaInst>(getUnderlyingObject(copy->getSource()));
    auto *length = dyn_cast<ConstantInt>(call.getLength());
    auto *byte = isa<MemSetInst>(call) ? dyn_cast<ConstantInt>(call.getArgOperand(1)) : nullptr;
    const uint64_t grain = variable ? element_size(variable->getAllocatedType(), call.getDataLayout()) : 0;
    if (!isPowerOf2_64(grain) || grain > 8 || !length || length->isZero() || length->getZExtValue() % grain ||
        call.isVolatile() || !(copy || byte))
        return;
    IRBuilder<> b(&call);
    Type *type = b.getIntNTy(static_cast<unsigned>(8 * grain));
    auto [inside, index] =
        SplitBlockAndInsertSimpleForLoop(b.getInt64(length->getZExtValue() / grain), call.getIterator());
    b.SetInsertPoint(inside);
    Value *value = copy ? static_cast<Value *>(b.CreateAlignedLoad(
                              type, b.CreateInBoundsGEP(type, copy->getSource(), index),
                              commonAlignment(copy->getSourceAlign().valueOrOne(), grain)))
                        : b.getInt(APInt::getSplat(type->getIntegerBitWidth(), byte->getValue()));
    b.CreateAlignedStore(value, b.CreateInBoundsGEP(type, call.getDest(), index),
                         commonAlignment(call.getDestAlign().valueOrOne(), grain));
    call.eraseFromParent();
}

// All is read before any is written, so that the parts can move together.
bool expand_small_copy(MemIntrinsic &call) {
    auto *copy = dyn_cast<MemCpyInst>(&call);
    auto *length = dyn_cast<ConstantInt>(call.getLength());
    if (!copy || !length || call.isVolatile() || isa<AllocaInst>(getUnderlyingObject(copy->getDest())) ||
        isa<AllocaInst>(getUnderlyingObject(copy->getSource())))
        return false;
    const uint64_t bytes = length->getZExtValue(), grain = commonAlignment(Align(8), bytes).value();
    if (bytes / grain > most_parts)
        return false;
    IRBuilder<> b(&call);
    SmallVector<Value *> parts;
    for (uint64_t at = 0; at < bytes; at += grain)
        parts.push_back(b.CreateAlignedLoad(b.getIntNTy(static_cast<unsigned>(8 * grain)),
                                            b.CreateInBoundsPtrAdd(copy->getSource(), b.getInt64(at)),
                                            commonAlignment(copy->getSourceAlign().valueOrOne(), at)));
    for (auto [n, part] : enumerate(parts))
        b.CreateAlignedStore(part, b.CreateInBoundsPtrAdd(copy->getDest(), b.getInt64(n * grain)),
                             commonAlignment(copy->getDestAlign().valueOrOne(), n * grain));
    call.eraseFromParent();
    return true;
}

// Turns fills and copies of a variable into loops, where it is an array of one type, and the copy of a small
// struct into its parts.
void expand_fills(Function &f) {
    SmallVector<MemIntrinsic *> calls;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<MemIntrinsic>(&i))
            calls.push_back(call);
    for (MemIntrinsic *call : calls)
        if (!expand_small_copy(*call))
            expand_fill(*call);
}

// As an expression template does, which may point into itself.
bool holds_address_of_variable(Function &f) {
    return any_of(instructions(f), [](const Instruction &i) {
        return isa<StoreInst>(i) && isa<AllocaInst>(getUnderlyingObject(i.getOperand(0)));
    });
}

size_t count_variables(Function &f) {
    return static_cast<size_t>(count_if(f.getEntryBlock(), IsaPred<AllocaInst>));
}

} // namespace

void flatten(Function &f, function_ref<bool(CallInst &)> wanted) {
    SmallVector<CallBase *> calls;
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<CallInst>(&i); call && wanted(*call))
            calls.push_back(call);
    inline_calls(
        calls,
        [](const CallInst &call) { return !call.getCalledFunction()->hasFnAttribute(Attribute::NoInline); },
        most_inlined);
    run_on(f, simplifying);
    if (has_only_short_vectors(f) || any_of(instructions(f), is_warp_operation))
        run_on(f, "scalarizer<load-store>");
    read_arguments_in_place(f);
    expand_fills(f);
    // A variable that leaves memory may have held the address of another, or the bound of a loop.
    for (size_t done = 0, added = 0; done < most_unrollings; done++) {
        const size_t variables = count_variables(f);
        run_on(f, unrolling);
        if (holds_address_of_variable(f))
            run_on(f, "dse,sroa");
        if (!count_variables(f) || (!mark_loops_over_arrays(f, added) && count_variables(f) == variables))
            break;
    }
}

} // namespace kport
