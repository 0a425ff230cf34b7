// Gives `__shared__` its meaning in a CUDA source, where the macro can only name a section.
// Expects: kport's functions with plain names.
// Leaves: each static array like one of KP_SHARED, and an OP_DYNAMIC_SHARED for each use of an extern one.
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/unit.hpp"
#include "passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace kport;

namespace {

constexpr unsigned shared_space = 3;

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
        take_any_line(b);
        Value *start = call_operation(b, OP_DYNAMIC_SHARED);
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

void place_cuda_shared(unit *u) {
    EXPECT(has_plain_names(u->module));
    for (GlobalVariable &global : make_early_inc_range(unwrap(u->module)->globals())) {
        const bool is_dynamic = global.getSection() == "kp_dynamic";
        const bool is_static = is_host_shared_array(wrap(&global)) && !is_shared_array(wrap(&global));
        if (is_dynamic)
            place_dynamic(global);
        else if (is_static)
            place_static(global, !is_host(u->family));
    }
}
