// Gives a function that stays apart, from its callers, what an entry gets from the launch: the globals, and
// in a checked image the worker.
// Expects: each caller of one to have an OP_BIND, or to stay apart itself.
// Leaves: those as its last parameters, and an OP_BIND at its start.
#include "kportcc/ir/calls.hpp"
#include "kportcc/ir/parameters.hpp"
#include "kportcc/ir/unit.hpp"
#include "lower.h"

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
    const auto first_bind =
        find_if(instructions(f), [&](const Instruction &i) { return kport::callee_in(i) == bind; });
    EXPECT(first_bind != inst_end(f));
    return {first_bind->getOperand(0), f.getArg(is_entry ? 1 : static_cast<unsigned>(f.arg_size()) - 1)};
}

} // namespace

void connect_apart(unit *u) {
    const SmallVector<Function *> apart(make_filter_range(make_pointer_range(*unwrap(u->module)),
                                                          [](Function *f) { return is_apart(wrap(f)); }));
    Function *bind = kport::function_for(unwrap(u->module), OP_BIND);
    const unsigned count = u->program->is_checked ? 2 : 1;
    SmallVector<Function *> changed;
    for (Function *f : apart)
        changed.push_back(with_context(*f, bind, count));
    for (auto [f, callee] : zip(apart, changed)) {
        for (User *user : make_early_inc_range(f->users())) {
            auto *call = cast<CallInst>(user);
            Context context =
                context_of(*call->getFunction(), bind, !is_contained(changed, call->getFunction()));
            Value *const more[] = {context.globals, context.worker};
            kport::with_arguments(*call, *callee, ArrayRef(more, count));
        }
        f->eraseFromParent();
    }
}
