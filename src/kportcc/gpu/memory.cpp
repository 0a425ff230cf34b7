// Variables, addresses and memory intrinsics.
#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr uint64_t natural_alignment = 16, longest_short_fill = 1024;
constexpr Align atomic_word = Align::Constant<4>();

void call_instead(CallInst &call, operation op) {
    Function *helper = function_for(call.getModule(), op);
    IRBuilder<> b(&call);
    SmallVector<Value *> arguments;
    for (Argument &wanted : helper->args()) {
        Value *given = call.getOperand(wanted.getArgNo());
        arguments.push_back(wanted.getType()->isPointerTy() ? b.CreateAddrSpaceCast(given, wanted.getType())
                                                            : b.CreateZExt(given, wanted.getType()));
    }
    b.CreateCall(helper, arguments)->setCallingConv(helper->getCallingConv());
    call.eraseFromParent();
}

void erase_lifetimes(AllocaInst *variable) {
    for (User *user : make_early_inc_range(variable->users()))
        if (auto *marker = dyn_cast<LifetimeIntrinsic>(user))
            marker->eraseFromParent();
}

bool can_be_spelled(Type *type) {
    if (type->isIntegerTy())
        return is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
    if (type->isVectorTy() || type->is16bitFPTy() || type->isEmptyTy())
        return false;
    return all_of(type->subtypes(), can_be_spelled);
}

bool holds_pointer(Type *type) {
    return type->isPointerTy() || any_of(type->subtypes(), holds_pointer);
}

// The back end guesses what each pointer points to. It goes wrong in a table of them, and may take a variable
// that holds one for a single byte.
bool keeps_its_layout(Type *type) {
    return can_be_spelled(type) && !holds_pointer(type);
}

// The back end writes that index as a null constant, which SPIR-V does not allow there.
bool names_first_member(const GetElementPtrInst &address) {
    for (auto step = gep_type_begin(address); step != gep_type_end(address); ++step)
        if (step.isStruct() && cast<Constant>(step.getOperand())->isNullValue())
            return true;
    return false;
}

ArrayType *words_for(uint64_t bytes, Align alignment, LLVMContext &context) {
    uint64_t word = std::min<uint64_t>(alignment.value(), 8);
    return ArrayType::get(Type::getIntNTy(context, static_cast<unsigned>(8 * word)),
                          std::max<uint64_t>(divideCeil(bytes, word), 1));
}

void respell_constant(GlobalVariable &global) {
    const DataLayout &layout = global.getDataLayout();
    std::vector<uint8_t> bytes(std::max<uint64_t>(layout.getTypeAllocSize(global.getValueType()), 1));
    for (size_t at = 0; at < bytes.size(); at++)
        if (auto *byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
                global.getInitializer(), Type::getInt8Ty(global.getContext()), APInt(64, at), layout)))
            bytes[at] = static_cast<uint8_t>(byte->getZExtValue());
    global.setAlignment(layout.getPreferredAlign(&global));
    global.replaceInitializer(ConstantDataArray::get(global.getContext(), bytes));
}

// The back end fails on an undefined array within a constant, as clang writes for padding.
Constant *with_zeros_for_undefined(Constant *value) {
    if (isa<UndefValue>(value))
        return Constant::getNullValue(value->getType());
    if (!isa<ConstantStruct, ConstantArray>(value))
        return value;
    SmallVector<Constant *> parts;
    for (Value *part : value->operands())
        parts.push_back(with_zeros_for_undefined(cast<Constant>(part)));
    if (auto *record = dyn_cast<StructType>(value->getType()))
        return ConstantStruct::get(record, parts);
    return ConstantArray::get(cast<ArrayType>(value->getType()), parts);
}

void split_if_misaligned(Instruction *access) {
    Type *type = getLoadStoreType(access);
    const Align alignment = getLoadStoreAlignment(access);
    const uint64_t bytes = access->getDataLayout().getTypeStoreSize(type);
    if (alignment >= std::min<uint64_t>(bytes, 4))
        return;
    const bool is_volatile = access->isVolatile();
    const uint64_t step = commonAlignment(alignment, bytes).value();
    IRBuilder<> b(&*access->getFunction()->getEntryBlock().begin());
    Value *copy = b.CreateAlloca(type), *from = getLoadStorePointerOperand(access), *to = copy;
    Type *piece = b.getIntNTy(static_cast<unsigned>(8 * step));
    const bool is_load = isa<LoadInst>(access);
    b.SetInsertPoint(access);
    if (!is_load) {
        b.CreateStore(access->getOperand(0), copy);
        std::swap(from, to);
    }
    for (uint64_t at = 0; at < bytes; at += step)
        b.CreateStore(
            b.CreateLoad(piece, b.CreateInBoundsPtrAdd(from, b.getInt64(at)), is_volatile && is_load),
            b.CreateInBoundsPtrAdd(to, b.getInt64(at)), is_volatile && !is_load);
    if (is_load)
        access->replaceAllUsesWith(b.CreateLoad(type, copy));
    access->eraseFromParent();
}

} // namespace

void lower_memory_calls(LLVMModuleRef module) {
    for (IntrinsicInst *call : all<IntrinsicInst>(module))
        if (isa<MemMoveInst>(call))
            call_instead(*call, OP_MOVE);
        else if (call->getIntrinsicID() == Intrinsic::prefetch)
            call->eraseFromParent();
}

void lower_long_fills(LLVMModuleRef module) {
    for (MemSetInst *fill : all<MemSetInst>(module))
        if (auto *bytes = dyn_cast<ConstantInt>(fill->getLength());
            !bytes || bytes->getZExtValue() > longest_short_fill || !isa<Constant>(fill->getValue()))
            call_instead(*fill, OP_FILL);
}

void pad_shared_arrays(LLVMModuleRef module) {
    for (GlobalVariable &array : unwrap(module)->globals()) {
        if (!is_shared_array(wrap(&array)) || array.isDeclaration())
            continue;
        const uint64_t bytes = array.getDataLayout().getTypeAllocSize(array.getValueType());
        if (!isAligned(atomic_word, bytes))
            array.replaceInitializer(UndefValue::get(words_for(bytes, atomic_word, array.getContext())));
    }
}

void split_misaligned_accesses(LLVMModuleRef module) {
    for_each(all<LoadInst>(module), split_if_misaligned);
    for_each(all<StoreInst>(module), split_if_misaligned);
}

void align_variables(LLVMModuleRef module) {
    for (AllocaInst *variable : all<AllocaInst>(module)) {
        uint64_t alignment = variable->getAlign().value();
        if (alignment <= natural_alignment)
            continue;
        IRBuilder<> b(variable);
        uint64_t bytes = variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero());
        erase_lifetimes(variable);
        AllocaInst *room =
            b.CreateAlloca(words_for(bytes + alignment, Align(natural_alignment), b.getContext()));
        room->setAlignment(Align(natural_alignment));
        Value *gap = b.CreateAnd(b.CreateNeg(b.CreatePtrToInt(room, b.getInt64Ty())), alignment - 1);
        variable->replaceAllUsesWith(b.CreateInBoundsPtrAdd(room, gap));
        variable->eraseFromParent();
    }
}

void lower_memory_types(LLVMModuleRef module) {
    SmallVector<Constant *> globals(make_pointer_range(unwrap(module)->globals()));
    convertUsersOfConstantsToInstructions(globals);
    for (GlobalVariable &global : unwrap(module)->globals()) {
        if (!global.isConstant() || !global.hasInitializer())
            continue;
        if (can_be_spelled(global.getValueType()))
            global.setInitializer(with_zeros_for_undefined(global.getInitializer()));
        else
            respell_constant(global);
    }
    for (AllocaInst *variable : all<AllocaInst>(module))
        if (!keeps_its_layout(variable->getAllocatedType()))
            variable->setAllocatedType(words_for(
                variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero()),
                variable->getAlign(), variable->getContext()));
    for (GetElementPtrInst *address : all<GetElementPtrInst>(module)) {
        if (keeps_its_layout(address->getSourceElementType()) && !names_first_member(*address))
            continue;
        IRBuilder<> b(address);
        Value *offset = emitGEPOffset(&b, address->getDataLayout(), address);
        address->replaceAllUsesWith(b.CreatePtrAdd(address->getPointerOperand(), offset));
        address->eraseFromParent();
    }
}

// The back end guesses what each pointer points to from its uses, and may guess differently for a choice and
// for what it chooses between. A step of zero bytes on either side leaves it nothing to guess.
void choose_between_bytes(LLVMModuleRef module) {
    auto as_bytes = [](Value *pointer, BasicBlock::iterator before) {
        LLVMContext &context = pointer->getContext();
        return GetElementPtrInst::Create(Type::getInt8Ty(context), pointer,
                                         ConstantInt::get(Type::getInt64Ty(context), 0), "", before);
    };
    for (Instruction *choice : all<Instruction>(module)) {
        if (!isa<PHINode, SelectInst>(choice) || !choice->getType()->isPointerTy())
            continue;
        Value *chosen = as_bytes(choice, isa<PHINode>(choice) ? choice->getParent()->getFirstInsertionPt()
                                                              : std::next(choice->getIterator()));
        choice->replaceUsesWithIf(chosen, [&](Use &use) { return use.getUser() != chosen; });
        if (auto *phi = dyn_cast<PHINode>(choice))
            for (BasicBlock *from : phi->blocks())
                phi->setIncomingValueForBlock(from, as_bytes(phi->getIncomingValueForBlock(from),
                                                             from->getTerminator()->getIterator()));
        else
            for (Use &option : drop_begin(choice->operands()))
                option = as_bytes(option, choice->getIterator());
    }
}
