// What makes PTX as lean as nvcc's.
#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace {

enum { CONSTANT_SPACE = 4 };
constexpr uint64_t widest_access = 16, longest_unrolled_copy = 128;

// So its address is neither stored nor compared, and a copy of it would do as well.
bool is_only_read(GlobalVariable &variable) {
    SmallSetVector<Value *, 16> pointers;
    pointers.insert(&variable);
    for (size_t next = 0; next < pointers.size(); next++)
        for (const Use &use : pointers[next]->uses()) {
            User *user = use.getUser();
            const auto *copy = dyn_cast<MemTransferInst>(user);
            const auto *load = dyn_cast<LoadInst>(user);
            if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst>(user))
                pointers.insert(user);
            else if (copy ? &use != &copy->getRawSourceUse() : !load || !load->isSimple())
                return false;
        }
    return true;
}

bool is_roll_call(const Instruction &i) {
    const auto *call = dyn_cast<IntrinsicInst>(&i);
    return call && call->getIntrinsicID() == Intrinsic::nvvm_vote_ballot_sync &&
           all_of(call->args(),
                  [](const Value *v) { return isa<Constant>(v) && cast<Constant>(v)->isAllOnesValue(); });
}

// LLVM's own answer stops at a cast of the address space, and every shared array has one.
Align known_alignment(const Value *pointer, const DataLayout &layout) {
    pointer = pointer->stripPointerCasts();
    const auto *address = dyn_cast<GEPOperator>(pointer);
    const unsigned bits = layout.getIndexTypeSizeInBits(pointer->getType());
    SmallMapVector<Value *, APInt, 4> steps;
    APInt offset(bits, 0);
    if (!address || !address->collectOffset(layout, bits, steps, offset))
        return pointer->getPointerAlignment(layout);
    unsigned zeros =
        std::min(Log2(known_alignment(address->getPointerOperand(), layout)), offset.countr_zero());
    for (const auto &[index, step] : steps)
        zeros = std::min(zeros, step.countr_zero() + computeKnownBits(index, layout).countMinTrailingZeros());
    return Align(uint64_t{1} << zeros);
}

// Through a cast of `&array[i]`, clang states only the alignment of the array's elements.
Align alignment_of(const MemCpyInst &copy, unsigned end) {
    const Align known = known_alignment(copy.getArgOperand(end), copy.getDataLayout());
    return std::min(std::max(copy.getParamAlign(end).valueOrOne(), known), Align(widest_access));
}

} // namespace

bool read_from_constant_bank(LLVMValueRef global, const char *symbol) {
    auto &variable = *unwrap<GlobalVariable>(global);
    variable.removeDeadConstantUsers();
    if (variable.use_empty() || !is_only_read(variable))
        return false;
    Type *type = variable.getValueType();
    auto *copy = new GlobalVariable(*variable.getParent(), type, false, GlobalValue::ExternalLinkage,
                                    Constant::getNullValue(type), symbol, nullptr,
                                    GlobalValue::NotThreadLocal, CONSTANT_SPACE, true);
    copy->setAlignment(variable.getAlign());
    convertUsersOfConstantsToInstructions(&variable);
    variable.replaceUsesWithIf(ConstantExpr::getPointerCast(copy, variable.getType()), [](const Use &use) {
        return has_role(wrap(cast<Instruction>(use.getUser())->getFunction()), ROLE_SIMPLE_ENTRY);
    });
    return true;
}

void widen_copies(LLVMModuleRef module) {
    for (MemCpyInst *copy : kport::all<MemCpyInst>(module)) {
        const auto *length = dyn_cast<ConstantInt>(copy->getLength());
        const uint64_t bytes = length ? length->getZExtValue() : UINT64_MAX;
        const Align from = alignment_of(*copy, 1), to = alignment_of(*copy, 0);
        if (bytes > longest_unrolled_copy || bytes % widest_access || copy->isVolatile() ||
            std::max(from, to) < widest_access)
            continue;
        IRBuilder<> b(copy);
        SmallVector<Value *> pieces;
        for (uint64_t at = 0; at < bytes; at += widest_access)
            pieces.push_back(b.CreateAlignedLoad(FixedVectorType::get(b.getInt32Ty(), 4),
                                                 b.CreateInBoundsPtrAdd(copy->getRawSource(), b.getInt64(at)),
                                                 from));
        for (auto [n, piece] : enumerate(pieces))
            b.CreateAlignedStore(
                piece, b.CreateInBoundsPtrAdd(copy->getRawDest(), b.getInt64(n * widest_access)), to);
        copy->eraseFromParent();
    }
}

void share_roll_calls(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        for (BasicBlock &block : f) {
            Instruction *first = nullptr;
            for (Instruction &i : make_early_inc_range(make_filter_range(block, is_roll_call))) {
                if (!first) {
                    first = &i;
                    continue;
                }
                i.replaceAllUsesWith(first);
                i.eraseFromParent();
            }
        }
}
