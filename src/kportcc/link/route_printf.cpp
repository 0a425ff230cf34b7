// Has each call of printf print as kp_printf does. In C++ a kernel calls the C library's, which the host's
// code in the same source may use as it likes.
// Expects: kport's functions with plain names.
// Leaves: calls of OP_SET_PRINTED, OP_PRINT and OP_CURRENT. A printf stays only where it has a value that
// cannot be printed.
#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <kport/image.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned words_of_value = 3; // kp_detail_value's

Value *call(IRBuilder<> &b, operation op, Type *result, ArrayRef<Value *> arguments) {
    const SmallVector<Type *> types = map_to_vector(arguments, [](const Value *v) { return v->getType(); });
    Module &module = *b.GetInsertBlock()->getModule();
    return b.CreateCall(
        module.getOrInsertFunction(facts_of(op)->symbol, FunctionType::get(result, types, false)), arguments);
}

bool is_printable(const CallInst &printf, const Use &argument) {
    Type *type = argument->getType();
    return (type->isPointerTy() && !printf.isByValArgument(argument.getOperandNo())) || type->isDoubleTy() ||
           type->isFloatTy() || type->is16bitFPTy() ||
           (type->isIntegerTy() && type->getIntegerBitWidth() <= 64);
}

// A float is not widened, so that printing one needs no doubles.
std::pair<unsigned, Value *> tag_and_bits(IRBuilder<> &b, Value *value) {
    if (auto *widened = dyn_cast<FPExtInst>(value))
        value = widened->getOperand(0);
    Type *type = value->getType();
    if (type->isDoubleTy())
        return {KP_PRINT_DOUBLE, b.CreateBitCast(value, b.getInt64Ty())};
    if (type->isFloatingPointTy())
        return {KP_PRINT_FLOAT,
                b.CreateZExt(b.CreateBitCast(b.CreateFPExt(value, b.getFloatTy()), b.getInt32Ty()),
                             b.getInt64Ty())};
    return {KP_PRINT_INTEGER, type->isPointerTy() ? b.CreatePtrToInt(value, b.getInt64Ty())
                                                  : b.CreateSExt(value, b.getInt64Ty())};
}

void print_by_kport(CallInst &printf) {
    const SmallVector<Value *> arguments(printf.args());
    Type *pointer = arguments[0]->getType();
    IRBuilder<> first(&printf.getFunction()->getEntryBlock().front()), b(&printf);
    first.SetCurrentDebugLocation({});
    Value *values = b.CreateAddrSpaceCast(
        first.CreateAlloca(ArrayType::get(b.getInt64Ty(), words_of_value * arguments.size())), pointer);
    for (auto [index, value] : enumerate(arguments)) {
        const auto [tag, bits] = tag_and_bits(b, value);
        call(b, OP_SET_PRINTED, b.getVoidTy(),
             {values, b.getInt32(static_cast<uint32_t>(index)), b.getInt32(tag), bits,
              value->getType() == pointer ? value : Constant::getNullValue(pointer)});
    }
    call(b, OP_PRINT, b.getVoidTy(),
         {call(b, OP_CURRENT, pointer, {}), values, b.getInt32(printf.arg_size())});
    // As in CUDA, it gives the number of values.
    printf.replaceAllUsesWith(b.getInt32(printf.arg_size() - 1));
    printf.eraseFromParent();
    for (Value *value : arguments)
        if (isa<FPExtInst>(value) && value->use_empty())
            cast<Instruction>(value)->eraseFromParent();
}

} // namespace

void route_printf(LLVMModuleRef module) {
    EXPECT(has_plain_names(module));
    const Function *printf = unwrap(module)->getFunction("printf");
    if (!printf || !printf->isDeclaration() || !printf->getReturnType()->isIntegerTy(32))
        return;
    for (CallInst *each : all<CallInst>(module))
        if (each->getCalledFunction() == printf && each->arg_size() &&
            all_of(each->args(), [&](const Use &argument) { return is_printable(*each, argument); }))
            print_by_kport(*each);
}
