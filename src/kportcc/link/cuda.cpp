// What the macros of <kport/cuda> leave to be done.
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/parameters.hpp"
#include "rewrites.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned shared_space = 3;

CallInst *add_call(IRBuilder<> &b, operation op) {
    Function *callee = kport::function_for(b.GetInsertBlock()->getModule(), op);
    CallInst *call = b.CreateCall(callee);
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

template <class Access> SmallVector<Access *> volatile_accesses(Function &f) {
    SmallVector<Access *> found;
    for (Instruction &i : instructions(f))
        if (auto *access = dyn_cast<Access>(&i);
            access && access->isVolatile() && access->getDebugLoc() &&
            !isa<AllocaInst>(access->getPointerOperand()->stripPointerCasts()))
            found.push_back(access);
    return found;
}

// The last steps of many a sum leave out their barriers, since on older cards a warp ran in step. Each lane
// then reads before any writes.
void keep_warps_in_step(Function &f) {
    const auto stores = volatile_accesses<StoreInst>(f);
    if (volatile_accesses<LoadInst>(f).empty())
        return;
    for (StoreInst *store : stores) {
        IRBuilder<> b(store);
        add_call(b, OP_KEEP_IN_STEP);
        b.SetInsertPoint(store->getParent(), std::next(store->getIterator()));
        b.SetCurrentDebugLocation(store->getDebugLoc());
        add_call(b, OP_KEEP_IN_STEP);
    }
}

} // namespace

void place_cuda_shared(LLVMModuleRef module, bool is_for_gpu) {
    bool has_any = false;
    for (GlobalVariable &global : make_early_inc_range(unwrap(module)->globals())) {
        const bool is_dynamic = global.getSection() == "kp_dynamic";
        const bool is_static = is_host_shared_array(wrap(&global)) && !is_shared_array(wrap(&global));
        has_any |= is_dynamic || is_static;
        if (is_dynamic)
            place_dynamic(global);
        else if (is_static)
            place_static(global, is_for_gpu);
    }
    for (Function &f : *unwrap(module))
        if (has_any)
            keep_warps_in_step(f);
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
