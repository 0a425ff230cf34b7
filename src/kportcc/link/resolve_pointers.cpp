// Makes a direct call of each that has one target, since a GPU has no other kind. Each way to an indirect
// call gets its own copy of the helpers on it. A copy of the module is then optimised, only to learn the
// targets, so that the code stays as it was written, for the checks and for a debugger.
// Expects: each kernel as a function, and no list of used symbols, which needs true addresses.
// Leaves: a mere number for the address of each function. A call with no one target stays, and is refused.
#include "kernels.hpp"
#include "kportcc/ir/calls.hpp"
#include "passes.h"
#include "quirks/narrow_pointers.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace kport;

namespace {

// Past these limits a call stays indirect, and is refused.
constexpr unsigned most_copies = 2000, most_attempts = 16;

template <class Visit> void for_calls(Function &f, Visit visit) {
    for (Instruction &i : instructions(f))
        if (auto *call = dyn_cast<CallInst>(&i))
            visit(*call);
}

SmallVector<CallInst *> indirect_calls(const Functions &functions) {
    SmallVector<CallInst *> found;
    for (Function *f : functions)
        for_calls(*f, [&](CallInst &call) {
            if (call.isIndirectCall())
                found.push_back(&call);
        });
    return found;
}

// Those that the kernels call on a way to an indirect call.
Functions find_helpers(ArrayRef<Function *> kernels) {
    const Functions reached = called_from(kernels);
    const auto ends =
        map_to_vector(indirect_calls(reached), [](CallInst *call) { return call->getFunction(); });
    return leading_to(ends, [&](CallInst &call) { return reached.contains(call.getFunction()); });
}

struct Specialiser {
    const Functions helpers;
    unsigned copies = 0;
    SmallVector<Function *> way{};

    void visit(Function &f) {
        for_calls(f, [&](CallInst &call) {
            Function *callee = call.getCalledFunction();
            if (!helpers.contains(callee) || is_contained(way, callee) || ++copies > most_copies)
                return;
            ValueToValueMapTy map;
            Function *copy = CloneFunction(callee, map);
            copy->setLinkage(GlobalValue::InternalLinkage);
            call.setCalledOperand(copy);
            way.push_back(callee);
            visit(*copy);
            way.pop_back();
        });
    }
};

// For each call, the values that its pointer has in optimised code: a function's name, or "" for anything
// else.
std::vector<SetVector<StringRef>> find_targets(Module &module, ArrayRef<Function *> kernels,
                                               ArrayRef<CallInst *> calls, const Functions &helpers) {
    ValueToValueMapTy map;
    const std::unique_ptr<Module> copy = CloneModule(module, map);
    widen_narrow_pointers(wrap(copy.get()));
    IRBuilder<> b(module.getContext());
    Function *probe = Function::Create(
        FunctionType::get(b.getVoidTy(), {b.getInt64Ty(), calls[0]->getCalledOperand()->getType()}, false),
        GlobalValue::ExternalLinkage, "kport.probe", *copy);
    probe->setOnlyAccessesInaccessibleMemory();
    probe->addFnAttr(Attribute::NoMerge);
    for (auto [number, call] : enumerate(calls)) {
        auto *twin = cast<CallInst>(map[call]);
        b.SetInsertPoint(twin);
        b.CreateCall(probe, {b.getInt64(number), twin->getCalledOperand()});
    }
    for (Function &f : module) {
        auto *twin = cast<Function>(map[&f]);
        if (!f.isDeclaration() && !is_contained(kernels, &f))
            twin->setLinkage(GlobalValue::InternalLinkage);
        twin->removeFnAttr(Attribute::OptimizeNone);
        twin->removeFnAttr(Attribute::NoInline);
        if (helpers.contains(&f))
            twin->addFnAttr(Attribute::AlwaysInline);
    }
    run_llvm_passes(wrap(copy.get()), nullptr,
                    "globaldce,cgscc(devirt<8>(inline,function-attrs,function(sroa,early-cse<memssa>,sccp,"
                    "simplifycfg,instcombine<no-verify-fixpoint>,gvn,simplifycfg))),globaldce",
                    nullptr);
    std::vector<SetVector<StringRef>> targets(calls.size());
    if (const Function *left = copy->getFunction("kport.probe"))
        for (const User *use : left->users()) {
            const auto *target = dyn_cast<Function>(use->getOperand(1)->stripPointerCasts());
            targets[cast<ConstantInt>(use->getOperand(0))->getZExtValue()].insert(
                target ? module.getFunction(target->getName())->getName() : "");
        }
    return targets;
}

// Returns whether any call was settled.
bool resolve_some(Module &module, ArrayRef<Function *> kernels) {
    Specialiser specialiser{find_helpers(kernels)};
    if (specialiser.helpers.empty())
        return false;
    for (Function *kernel : kernels)
        specialiser.visit(*kernel);
    const SmallVector<CallInst *> calls = indirect_calls(called_from(kernels));
    bool has_settled = false;
    for (auto [call, targets] : zip(calls, find_targets(module, kernels, calls, find_helpers(kernels)))) {
        Function *target = targets.size() == 1 ? module.getFunction(targets[0]) : nullptr;
        if (target && target->getFunctionType() == call->getFunctionType()) {
            call->setCalledOperand(target);
        } else if (targets.empty()) {
            // No run gets there, as after a test for a null pointer.
            call->replaceAllUsesWith(PoisonValue::get(call->getType()));
            call->eraseFromParent();
        } else {
            continue;
        }
        has_settled = true;
    }
    return has_settled;
}

bool is_call(const Use &use) {
    const auto *call = dyn_cast<CallInst>(use.getUser());
    return call && call->isCallee(&use);
}

// The runtime calls it through a pointer.
bool keeps_its_address(const Function &f) {
    return has_role(wrap(&f), ROLE_FIBER);
}

} // namespace

void resolve_pointers(unit *u) {
    Module &module = *unwrap(u->module);
    EXPECT(!module.getNamedGlobal("llvm.used") && !module.getNamedGlobal("llvm.compiler.used"));
    const Functions kernels = kernel_functions(u);
    for (unsigned attempts = 0; attempts < most_attempts && resolve_some(module, kernels.getArrayRef());)
        attempts++;
    uint64_t number = 0;
    for (Function &f : module) {
        f.removeDeadConstantUsers();
        if (keeps_its_address(f))
            continue;
        // An even number, since the lowest bit of a pointer to a member says that it is virtual.
        Constant *token = ConstantExpr::getIntToPtr(
            ConstantInt::get(Type::getInt64Ty(f.getContext()), number += 16), f.getType());
        f.replaceUsesWithIf(token, std::not_fn(is_call));
    }
}

bool are_pointers_resolved(LLVMModuleRef module) {
    return all_of(*unwrap(module),
                  [](const Function &f) { return keeps_its_address(f) || all_of(f.uses(), is_call); });
}
