// An inner loop in which each lane goes along a row of its own would need a gather or a scatter for each
// access. So each lane runs it alone, and it gets LLVM's vectors along that row.
#include "writer.hpp"

#include <llvm/Analysis/IVDescriptors.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace kport {
namespace {

constexpr unsigned shortest_row = 16; // where its length is known

bool goes_along_array(Instruction &access, const Loop &loop, ScalarEvolution &evolution) {
    Value *pointer = is_plain_access(access) ? getLoadStorePointerOperand(&access) : nullptr;
    const auto *walk = pointer ? dyn_cast<SCEVAddRecExpr>(evolution.getSCEV(pointer)) : nullptr;
    if (!walk || walk->getLoop() != &loop)
        return pointer && loop.isLoopInvariant(pointer);
    const auto *step = dyn_cast<SCEVConstant>(walk->getStepRecurrence(evolution));
    return step && step->getAPInt().abs() == static_cast<uint64_t>(size_of(access));
}

} // namespace

bool suits_llvm_alone(Loop &inner, ScalarEvolution &evolution) {
    if (!inner.isInnermost() || !evolution.hasLoopInvariantBackedgeTakenCount(&inner))
        return false;
    for (PHINode &phi : inner.getHeader()->phis())
        if (RecurrenceDescriptor sum;
            !(evolution.isSCEVable(phi.getType()) && isa<SCEVAddRecExpr>(evolution.getSCEV(&phi))) &&
            (!RecurrenceDescriptor::isReductionPHI(&phi, &inner, sum) || sum.hasExactFPMath()))
            return false;
    return all_of(inner.blocks(), [&](BasicBlock *block) {
        return all_of(*block, [&](Instruction &i) {
            return !i.mayReadOrWriteMemory() || goes_along_array(i, inner, evolution);
        });
    });
}

void find_own_loops(Body &body, const Shapes &shapes, ScalarEvolution &evolution) {
    const auto loops = body.flow.loop.getLoopsInPreorder();
    for (Loop *inner : drop_begin(loops)) {
        BasicBlock *head = inner->getHeader();
        auto stays_inside = [&](const Instruction &i) {
            const Value *pointer = getLoadStorePointerOperand(&i);
            return !shapes.is_private(pointer) && all_of(i.users(), [&](const User *user) {
                return inner->contains(cast<Instruction>(user));
            });
        };
        auto scatters = [&](const Instruction &i) {
            return isa<StoreInst>(i) && shapes[i.getOperand(1)].varies && !i.hasMetadata(likely_in_a_row);
        };
        const unsigned count = evolution.getSmallConstantTripCount(inner);
        if (inner->getNumBlocks() == 1 && inner->isLoopSimplifyForm() && inner->getExitBlock() &&
            (!count || count >= shortest_row) && any_of(*head, scatters) && all_of(*head, stays_inside) &&
            suits_llvm_alone(*inner, evolution))
            body.own_loops.push_back(head);
    }
}

void Writer::write_own_loop(BasicBlock *head, Mask mask) {
    const Loop &inner = *flow.loops.getLoopFor(head);
    SmallSetVector<Value *, 8> inputs;
    for (Instruction &i : *head)
        for (Value *operand : i.operands())
            if (isa<Instruction>(operand) && inner.isLoopInvariant(operand))
                inputs.insert(operand);
    for_each_lane_on(inputs.getArrayRef(), mask, [&](Value *, function_ref<Value *(Value *)> own) {
        ValueToValueMapTy twins;
        twins[inner.getLoopPreheader()] = b.GetInsertBlock();
        for (Value *input : inputs)
            twins[input] = own(input);
        BasicBlock *after = new_block(label(head) + ".own.end"),
                   *twin = CloneBasicBlock(head, twins, ".own", &function);
        twins[head] = twin;
        twins[inner.getExitBlock()] = after;
        remapInstructionsInBlocks(twin, twins);
        for (Instruction &i : *twin)
            i.setMetadata(LLVMContext::MD_noalias, nullptr);
        twin->getTerminator()->setMetadata(LLVMContext::MD_loop,
                                           loop_with(b.getContext(), stays_rolled, inner.getLoopID()));
        b.CreateBr(twin);
        b.SetInsertPoint(after);
    });
    bring_values(head, inner.getExitBlock(), mask);
    take_edge(inner.getExitBlock(), {mask, b.getTrue()});
}

} // namespace kport
