// A function that stays out of line gets from its callers what an entry gets from the launch.
#include "kportcc/ir/ir.hpp"
#include "kportcc/ir/parameters.hpp"
#include "rewrites.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace {

struct Context {
    Value *globals, *worker;
};

// Calls of the old function are left for later, when each caller has its own context.
Function *with_context(Function &f, Function *bind, unsigned count) {
    Function *changed = kport::with_parameters(f, SmallVector<Type *>(count, bind->getArg(0)->getType()));
    IRBuilder<> b(&*changed->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *globals = changed->getArg(static_cast<unsigned>(f.arg_size()));
    b.CreateCall(bind, {globals, Constant::getNullValue(globals->getType()), b.getInt32(0)});
    return changed;
}

Context context_of(Function &f, const Function *bind, bool is_entry) {
    Value *worker = f.getArg(is_entry ? 1 : static_cast<unsigned>(f.arg_size()) - 1);
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<CallInst>(&i); call && call->getCalledFunction() == bind)
            return {call->getArgOperand(0), worker};
    report_fatal_error("a caller has no context");
}

} // namespace

void pass_context(LLVMValueRef *functions, size_t count, bool passes_worker) {
    if (!count)
        return;
    Function *bind = kport::function_for(unwrap<Function>(*functions)->getParent(), OP_BIND);
    SmallVector<Function *> changed;
    for (LLVMValueRef f : ArrayRef(functions, count))
        changed.push_back(with_context(*unwrap<Function>(f), bind, passes_worker ? 2 : 1));
    for (auto [f, callee] : zip(ArrayRef(functions, count), changed)) {
        for (User *user : make_early_inc_range(unwrap(f)->users())) {
            auto *call = cast<CallInst>(user);
            Context context =
                context_of(*call->getFunction(), bind, !is_contained(changed, call->getFunction()));
            Value *const more[] = {context.globals, context.worker};
            kport::with_arguments(*call, *callee, ArrayRef(more, passes_worker ? 2 : 1));
        }
        unwrap<Function>(f)->eraseFromParent();
    }
}
