// A card's atomics do not reach a thread's own variables. No other thread does either, so plain code will do.
// Expects: PTX or HSACO.
// Leaves: no atomic update of such a variable. One that may be of either kind asks as it runs.
#include "gpu.hpp"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace {

enum { GENERIC_SPACE = 0, OWN_SPACE = 5 };

bool may_be_own(const Value *pointer, bool has_any_escaped) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    return any_of(objects, [&](const Value *object) {
        const auto *argument = dyn_cast<Argument>(object);
        const bool is_of_entry = argument && is_entry(wrap(argument->getParent()));
        return isa<AllocaInst>(object) || (has_any_escaped && !is_of_entry && !isa<GlobalVariable>(object));
    });
}

void make_plain(Instruction *atomic) {
    if (auto *update = dyn_cast<AtomicRMWInst>(atomic))
        lowerAtomicRMWInst(update);
    else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(atomic));
}

void choose_as_it_runs(Instruction *atomic) {
    IRBuilder<> b(atomic);
    Value *is_own = b.CreateIntrinsic(atomic->getModule()->getTargetTriple().isNVPTX()
                                          ? Intrinsic::ID{Intrinsic::nvvm_isspacep_local}
                                          : Intrinsic::ID{Intrinsic::amdgcn_is_private},
                                      {atomic->getOperand(0)});
    Instruction *if_own = nullptr, *if_not = nullptr, *plain = atomic->clone();
    SplitBlockAndInsertIfThenElse(is_own, atomic, &if_own, &if_not);
    b.SetInsertPoint(atomic);
    PHINode *result = b.CreatePHI(atomic->getType(), 2);
    atomic->replaceAllUsesWith(result);
    atomic->moveBefore(if_not->getIterator());
    plain->insertBefore(if_own->getIterator());
    result->addIncoming(atomic, atomic->getParent());
    result->addIncoming(plain, plain->getParent());
    make_plain(plain);
}

} // namespace

void spare_own_variables(LLVMModuleRef module) {
    EXPECT(unwrap(module)->getTargetTriple().isNVPTX() || unwrap(module)->getTargetTriple().isAMDGPU());
    const bool has_any_escaped = any_of(kport::all<AllocaInst>(module), [](const AllocaInst *local) {
        return PointerMayBeCaptured(local, true, UINT_MAX);
    });
    for (Instruction *i : kport::all<Instruction>(module)) {
        if (!isa<AtomicRMWInst, AtomicCmpXchgInst>(i))
            continue;
        const unsigned space = i->getOperand(0)->getType()->getPointerAddressSpace();
        if (space == OWN_SPACE)
            make_plain(i);
        else if (space == GENERIC_SPACE && may_be_own(i->getOperand(0), has_any_escaped))
            choose_as_it_runs(i);
    }
}
