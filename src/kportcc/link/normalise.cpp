#include "kportcc/ir/ir.hpp"
#include "rewrites.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Constants.h>

using namespace llvm;
using namespace kport;

namespace {

// Splits what follows `start` in a mangled name into the function's own name and the rest.
std::pair<StringRef, StringRef> split_mangled(StringRef symbol, StringRef start) {
    size_t length = 0;
    if (!symbol.consume_front(start) || symbol.consumeInteger(10, length))
        return {};
    return {symbol.take_front(length), symbol.substr(length)};
}

void unmangle_if_kports(Function &f) {
    const StringRef name = split_mangled(f.getName(), f.hasLocalLinkage() ? "_ZL" : "_Z").first;
    if (f.hasLocalLinkage() ? name.starts_with("kp_") : f.isDeclaration() && name.starts_with("kp_detail_"))
        f.setName(name.str());
}

// As a source's own `float sin(float)` is. A GPU's math library has such names.
bool is_named_as_math(const Function &f) {
    const StringRef parameters = split_mangled(f.getName(), "_Z").second;
    return !parameters.empty() && parameters.find_first_not_of("fdi") == StringRef::npos;
}

// With no depth left to go, std::sort is a heapsort, and so has no recursion.
void make_sort_iterative(Function &f) {
    if (f.isDeclaration() || !f.getName().starts_with("_ZSt16__introsort_loop"))
        return;
    for (Argument &depth : reverse(f.args()))
        if (depth.getType()->isIntegerTy(64) && depth.hasAttribute(Attribute::NoUndef)) {
            depth.replaceAllUsesWith(Constant::getNullValue(depth.getType()));
            run_on(f, "sroa,sccp,simplifycfg");
            return;
        }
}

} // namespace

void normalise_cpp(const LLVMModuleRef *modules, size_t count, bool is_for_gpu) {
    StringSet<> own_math;
    for (LLVMModuleRef module : ArrayRef(modules, count)) {
        for (GlobalObject &global : unwrap(module)->global_objects())
            global.setComdat(nullptr);
        for (Function &f : *unwrap(module)) {
            unmangle_if_kports(f);
            make_sort_iterative(f);
            if (is_for_gpu && !f.isDeclaration() && is_named_as_math(f))
                own_math.insert(f.getName());
        }
    }
    for (LLVMModuleRef module : ArrayRef(modules, is_for_gpu ? count : 0))
        for (Function &f : *unwrap(module)) {
            // What -ffreestanding says in C. Here that flag would hide most of the library.
            if (!f.isIntrinsic())
                f.addFnAttr("no-builtins");
            if (own_math.contains(f.getName()))
                f.setName(f.getName() + ".own");
        }
}

void adopt_prototypes(LLVMModuleRef module) {
    for (CallInst *call : all<CallInst>(module)) {
        const auto *callee = dyn_cast<Function>(call->getCalledOperand());
        if (callee && !callee->isVarArg() && call->getType() == callee->getReturnType() &&
            equal(call->args(), callee->args(), [](const Use &given, const Argument &wanted) {
                return given->getType() == wanted.getType();
            }))
            call->mutateFunctionType(callee->getFunctionType());
    }
}

void restore_spirv_convention(LLVMModuleRef module) {
    for (Function &f : *unwrap(module))
        if (!f.isIntrinsic() && f.getCallingConv() == CallingConv::C)
            f.setCallingConv(CallingConv::SPIR_FUNC);
    for (CallInst *call : all<CallInst>(module))
        if (call->getIntrinsicID() == Intrinsic::not_intrinsic && call->getCallingConv() == CallingConv::C)
            call->setCallingConv(CallingConv::SPIR_FUNC);
}

void order_shared_arrays(LLVMModuleRef module) {
    Module &m = *unwrap(module);
    SmallVector<GlobalVariable *> arrays;
    for (GlobalVariable &global : m.globals())
        if (is_host_shared_array(wrap(&global)))
            arrays.push_back(&global);
    auto rank = [&](const GlobalVariable *array) {
        return std::pair(array->getAlign().valueOrOne().value(),
                         m.getDataLayout().getTypeAllocSize(array->getValueType()).getFixedValue());
    };
    sort(arrays, [&](const GlobalVariable *a, const GlobalVariable *b) { return rank(a) > rank(b); });
    for (GlobalVariable *array : arrays) {
        m.removeGlobalVariable(array);
        m.insertGlobalVariable(array);
    }
}
