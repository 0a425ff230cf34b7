#include "kportcc/ir/ir.hpp"
#include "passes.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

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

// The name and the parameters, if it is mangled as OpenCL C's functions of numbers are.
std::pair<StringRef, StringRef> split_as_opencl(StringRef symbol) {
    const auto parts = split_mangled(symbol, "_Z");
    return parts.second.empty() || parts.second.find_first_not_of("fdijv") != StringRef::npos
               ? std::pair<StringRef, StringRef>()
               : parts;
}

bool is_kports(GlobalValue &global) {
    const StringRef in_cpp = split_mangled(global.getName(), global.hasLocalLinkage() ? "_ZL" : "_Z").first;
    // The others are what libclc calls, and CUDA's fast forms.
    return has_role(wrap(&global), ROLE_KPORT) || in_cpp.starts_with("kp_") ||
           global.getName().starts_with("__nv_") || in_cpp.starts_with("__");
}

bool may_clash(GlobalValue &global) {
    const StringRef name = global.getName();
    return !name.empty() && !name.contains('.') && !is_kports(global) &&
           (!name.starts_with("_Z") || !split_as_opencl(name).first.empty());
}

// For a GPU, <math.h> gives C's `expf` the symbol `_Z3expf`, and `exp` the symbol `_Z3expd`.
std::string plain_name(const GlobalValue &global) {
    const auto [name, parameters] = split_as_opencl(global.getName());
    const auto *f = dyn_cast<Function>(&global);
    const auto units = global.getParent()->debug_compile_units();
    const bool is_in_c = !units.empty() && !dwarf::isCPlusPlus(dwarf::SourceLanguage(
                                               (*units.begin())->getSourceLanguage().getUnversionedName()));
    if (!f || !is_in_c || !f->doesNotAccessMemory() || name.empty() ||
        !f->getReturnType()->isFloatingPointTy())
        return global.getName().str();
    return (name + (parameters.starts_with("f") ? "f" : "")).str();
}

// kport's code goes on calling the library's function of that name.
void keep_library_function(Function &own, StringRef symbol) {
    Function *library = nullptr;
    for (User *user : to_vector(own.users())) {
        auto *call = dyn_cast<CallInst>(user);
        if (!call || call->getCalledOperand() != &own || !is_kports(*call->getFunction()))
            continue;
        if (!library) {
            library =
                Function::Create(own.getFunctionType(), Function::ExternalLinkage, symbol, own.getParent());
            library->setCallingConv(own.getCallingConv());
            library->setSection(own.getSection());
        }
        call->setCalledOperand(library);
    }
}

// It has these from the library's declaration.
void forget_library_attributes(Function &own) {
    own.setSection("");
    own.removeFnAttr(Attribute::Memory);
    for (User *user : own.users())
        if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == &own)
            call->removeFnAttr(Attribute::Memory);
}

void set_apart(GlobalValue &global, bool is_kernel) {
    const std::string symbol = global.getName().str(), name = plain_name(global) + ".0";
    GlobalValue *twin = global.getParent()->getNamedValue(name);
    global.setName(name);
    auto *f = dyn_cast<Function>(&global);
    if (!f || is_kernel || f->hasLocalLinkage())
        return;
    keep_library_function(*f, symbol);
    forget_library_attributes(*f);
    // One function has two symbols where a source also calls it as a builtin.
    if (twin) {
        const auto [kept, spare] =
            twin->isDeclaration() ? std::pair(&global, twin) : std::pair(twin, &global);
        spare->replaceAllUsesWith(kept);
        spare->eraseFromParent();
        kept->setName(name);
    }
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
    for (LLVMModuleRef module : ArrayRef(modules, count)) {
        for (GlobalObject &global : unwrap(module)->global_objects())
            global.setComdat(nullptr);
        for (Function &f : *unwrap(module)) {
            unmangle_if_kports(f);
            make_sort_iterative(f);
            // What -ffreestanding says in C. Here that flag would hide most of the library.
            if (is_for_gpu && !f.isIntrinsic())
                f.addFnAttr("no-builtins");
        }
    }
}

void set_names_apart(const LLVMModuleRef *modules, size_t count, const LLVMValueRef *kernels,
                     size_t kernel_count) {
    StringSet<> shared;
    for (LLVMModuleRef module : ArrayRef(modules, count))
        for (GlobalValue &global : unwrap(module)->global_values())
            if (!global.isDeclaration() && !global.hasLocalLinkage() && may_clash(global))
                shared.insert(plain_name(global));
    for (LLVMModuleRef module : ArrayRef(modules, count)) {
        SmallVector<GlobalValue *> own;
        for (GlobalValue &global : unwrap(module)->global_values())
            if (may_clash(global) && (global.hasLocalLinkage() || shared.contains(plain_name(global))))
                own.push_back(&global);
        for (GlobalValue *global : own)
            set_apart(*global, is_contained(ArrayRef(kernels, kernel_count), wrap(global)));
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
