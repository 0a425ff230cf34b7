#include "parameters.hpp"
#include "calls.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace kport {

// Promises of the source, which a body with more to do may break.
static AttributeList without_promises(LLVMContext &context, AttributeList attributes) {
    for (const Attribute::AttrKind kind :
         {Attribute::Memory, Attribute::NoReturn, Attribute::AllocKind, Attribute::AllocSize})
        attributes = attributes.removeFnAttribute(context, kind);
    AttributeMask of_result;
    for (const Attribute::AttrKind kind :
         {Attribute::NonNull, Attribute::Dereferenceable, Attribute::Range, Attribute::NoFPClass})
        of_result.addAttribute(kind);
    return attributes.removeRetAttributes(context, of_result);
}

static Function *move_body(Function &f, FunctionType *type) {
    Function *changed = Function::Create(type, f.getLinkage(), f.getAddressSpace(), "", f.getParent());
    changed->copyAttributesFrom(&f);
    changed->copyMetadata(&f, 0);
    changed->takeName(&f);
    changed->splice(changed->end(), &f);
    for (auto [old, fresh] : zip_first(f.args(), changed->args())) {
        old.mutateType(fresh.getType());
        old.replaceAllUsesWith(&fresh);
    }
    return changed;
}

void change_type(Function &f, FunctionType *type) {
    Function *changed = move_body(f, type);
    changed->removeFromParent();
    f.getParent()->getFunctionList().insert(f.getIterator(), changed);
    changed->setComdat(f.getComdat());
    f.replaceAllUsesWith(changed);
    f.eraseFromParent();
}

Function *with_parameters(Function &f, ArrayRef<Type *> more) {
    SmallVector<Type *> types(f.getFunctionType()->params());
    append_range(types, more);
    Function *changed = move_body(f, FunctionType::get(f.getReturnType(), types, false));
    changed->setAttributes(without_promises(f.getContext(), f.getAttributes()));
    return changed;
}

CallInst *with_arguments(CallInst &call, Function &callee, ArrayRef<Value *> more) {
    // What a call has beyond them is for a `...` that nothing reads.
    SmallVector<Value *> arguments(call.arg_begin(), call.arg_begin() + callee.arg_size() - more.size());
    append_range(arguments, more);
    CallInst *longer = IRBuilder<>(&call).CreateCall(&callee, arguments);
    longer->setCallingConv(call.getCallingConv());
    longer->setAttributes(without_promises(call.getContext(), call.getAttributes()));
    call.replaceAllUsesWith(longer);
    call.eraseFromParent();
    return longer;
}

CallInst *offer_before(CallInst &call) {
    for (Instruction *i = call.getPrevNode(); i; i = i->getPrevNode())
        if (is_call_of(*i, OP_OFFER))
            return cast<CallInst>(i);
    return nullptr;
}

Extension add_parameter_for(Function &wanting, Type *type, function_ref<Value *(CallInst &)> first) {
    Functions leading = leading_to(&wanting, [](CallInst &call) { return !offer_before(call); });
    leading.remove(&wanting);
    SmallVector<Function *> changed;
    for (Function *f : leading)
        changed.push_back(with_parameters(*f, type));
    Extension made;
    for (auto [f, callee] : zip(leading, changed)) {
        for (User *user : make_early_inc_range(f->users())) {
            auto &call = *cast<CallInst>(user);
            if (offer_before(call))
                made.offered_calls.push_back(with_arguments(call, *callee, first(call)));
            else
                made.inner_calls.push_back(
                    with_arguments(call, *callee, last_parameter(*call.getFunction())));
        }
        f->eraseFromParent();
    }
    return made;
}

} // namespace kport
