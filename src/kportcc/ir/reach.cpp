// What leads where in a module. There is one walk forwards, and one backwards.
#include "calls.hpp"
#include "unit.hpp"

using namespace llvm;
using namespace kport;

namespace {

// `add_next` is shown each instruction of a function, and each variable.
template <class Global, class AddNext> void walk_forwards(SetVector<Global *> &found, AddNext add_next) {
    for (size_t next = 0; next < found.size(); next++)
        if (auto *f = dyn_cast<Function>(found[next]))
            for_each(instructions(*f), add_next);
        else
            add_next(*found[next]);
}

template <class Visit> void for_globals_in(User &user, Visit visit) {
    for (Value *operand : user.operands())
        if (auto *global = dyn_cast_or_null<GlobalValue>(operand))
            visit(global);
        else if (auto *constant = dyn_cast_or_null<Constant>(operand))
            for_globals_in(*constant, visit);
}

} // namespace

values globals_in(LLVMValueRef instruction) {
    values found{};
    for_globals_in(*unwrap<User>(instruction), [&](GlobalValue *global) { PUSH(found, wrap(global)); });
    return found;
}

values reached_from(LLVMValueRef root) {
    return reached_from_all({&root, 1});
}

values reached_from_all(values roots) {
    SetVector<GlobalValue *> reached;
    FOR_EACH(root, roots)
        if (*root)
            reached.insert(unwrap<GlobalValue>(*root));
    walk_forwards(reached, [&](User &user) {
        for_globals_in(user, [&](GlobalValue *global) { reached.insert(global); });
    });
    values found{};
    for (GlobalValue *global : reached)
        PUSH(found, wrap(global));
    return found;
}

namespace kport {

Functions called_from(ArrayRef<Function *> kernels) {
    Functions found(from_range, kernels);
    walk_forwards(found, [&](User &user) {
        if (Function *callee = callee_in(cast<Instruction>(user));
            callee && !has_role(wrap(callee), ROLE_DETAIL))
            found.insert(callee);
    });
    return found;
}

Functions leading_to(ArrayRef<Function *> ends, function_ref<bool(CallInst &)> counts) {
    Functions found(from_range, ends);
    for (size_t next = 0; next < found.size(); next++)
        for (User *user : found[next]->users())
            if (auto *call = dyn_cast<CallInst>(user);
                call && call->getCalledOperand() == found[next] && counts(*call))
                found.insert(call->getFunction());
    return found;
}

Reach::Reach(Module &module, InstructionTest wanted, Depth depth) {
    auto counts = [&](const Function &f) { return depth == everywhere || !is_kports(f); };
    Functions having;
    for (Function &f : module)
        if (counts(f) && any_of(instructions(f), wanted))
            having.insert(&f);
    functions = leading_to(having.getArrayRef(), [&](CallInst &call) { return counts(*call.getFunction()); });
}

Reach::Reach(Module &module, ArrayRef<operation> any)
    : Reach(module, [&](const Instruction &i) { return is_call_of(i, any); }) {
    operations.assign(any);
}

bool Reach::from(const Instruction &i) const {
    return callee_in(i) && (from(*callee_in(i)) || is_call_of(i, operations));
}

} // namespace kport
