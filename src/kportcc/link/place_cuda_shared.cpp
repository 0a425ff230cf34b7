// What the macros of <kport/cuda> leave to be done.
#include "kportcc/ir/parameters.hpp"
#include "meetings/together.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned shared_space = 3;

CallInst *add_call(IRBuilder<> &b, operation op, ArrayRef<Value *> arguments = {}) {
    Function *callee = kport::function_for(b.GetInsertBlock()->getModule(), op);
    CallInst *call = b.CreateCall(callee, arguments);
    call->setCallingConv(callee->getCallingConv());
    return call;
}

// A call that may be inlined needs a line, where its function has any.
void take_any_line(IRBuilder<> &b, Function &f) {
    if (DISubprogram *scope = f.getSubprogram(); scope && !b.getCurrentDebugLocation())
        b.SetCurrentDebugLocation(DILocation::get(f.getContext(), scope->getLine(), 0, scope));
}

void place_static(GlobalVariable &array, bool is_for_gpu) {
    // CUDA runs no constructor for it, so its guard says that one has run.
    if (GlobalVariable *guard =
            array.getParent()->getNamedGlobal(("_ZGV" + array.getName().substr(2)).str())) {
        guard->setInitializer(ConstantInt::get(guard->getValueType(), 1));
        guard->setConstant(true);
    }
    array.setName(as_shared_array(array.getName().str().c_str()));
    // Sources count on this when they read an array of floats as float4.
    array.setAlignment(std::max(array.getAlign().valueOrOne(), Align(16)));
    if (!is_for_gpu)
        return;
    auto *moved = new GlobalVariable(*array.getParent(), array.getValueType(), false, array.getLinkage(),
                                     UndefValue::get(array.getValueType()), "", &array,
                                     GlobalValue::NotThreadLocal, shared_space);
    moved->setAlignment(array.getAlign());
    moved->takeName(&array);
    array.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(moved, array.getType()));
    array.eraseFromParent();
}

void place_dynamic(GlobalVariable &array) {
    convertUsersOfConstantsToInstructions(&array);
    for (Use &use : make_early_inc_range(array.uses())) {
        auto *user = dyn_cast<Instruction>(use.getUser());
        if (!user)
            continue;
        IRBuilder<> b(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        take_any_line(b, *user->getFunction());
        Value *start = add_call(b, OP_DYNAMIC_SHARED);
        if (isa<AddrSpaceCastInst>(user))
            user->replaceAllUsesWith(start);
        else
            use.set(b.CreateAddrSpaceCast(start, array.getType()));
    }
    for (User *user : make_early_inc_range(array.users()))
        if (auto *unused = dyn_cast<AddrSpaceCastInst>(user))
            unused->eraseFromParent();
}

} // namespace

void place_cuda_shared(LLVMModuleRef module, bool is_for_gpu) {
    for (GlobalVariable &global : make_early_inc_range(unwrap(module)->globals())) {
        const bool is_dynamic = global.getSection() == "kp_dynamic";
        const bool is_static = is_host_shared_array(wrap(&global)) && !is_shared_array(wrap(&global));
        if (is_dynamic)
            place_dynamic(global);
        else if (is_static)
            place_static(global, is_for_gpu);
    }
}

void keep_inline_functions_apart(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (f.hasLinkOnceODRLinkage())
            f.setLinkage(GlobalValue::InternalLinkage);
}

CallInst *kport::call_with_acc(Instruction &place, operation op, ArrayRef<Value *> more) {
    IRBuilder<> b(&place);
    take_any_line(b, *place.getFunction());
    Module &module = *place.getModule();
    Type *acc = kport::function_for(&module, OP_OFFER)
                    ? kport::function_for(&module, OP_OFFER)->getArg(0)->getType()
                    : b.getPtrTy();
    // The analysis has neither the entries nor the helpers, and a source in C does not declare the first.
    module.getOrInsertFunction(facts_of(OP_CURRENT)->symbol, acc);
    SmallVector<Value *> arguments{add_call(b, OP_CURRENT)};
    append_range(arguments, more);
    module.getOrInsertFunction(
        facts_of(op)->symbol,
        FunctionType::get(op == OP_CONVERGED_LANES ? b.getInt64Ty() : b.getVoidTy(),
                          map_to_vector(arguments, [](Value *each) { return each->getType(); }), false));
    return add_call(b, op, arguments);
}

void hand_down_acc(LLVMModuleRef module) {
    Function *current = kport::function_for(unwrap(module), OP_CURRENT);
    if (!current)
        return;
    add_parameter_for(*current, current->getReturnType(),
                      [](CallInst &call) { return offer_before(call)->getArgOperand(0); });
    for (User *user : make_early_inc_range(current->users())) {
        auto *call = cast<CallInst>(user);
        call->replaceAllUsesWith(last_parameter(*call->getFunction()));
        call->eraseFromParent();
    }
}
