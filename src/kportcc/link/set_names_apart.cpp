// Gives what the sources define a suffix, so that no name means something to LLVM, to a library or to a GPU's
// assembler, as `expf` and `WARP_SZ` do.
// Expects: the definitions pinned, since their names change.
// Leaves: each such name ending in `.0` in all the sources. kport's own code still calls the library.
#include "kportcc/ir/unit.hpp"
#include "mangled.hpp"
#include "passes.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;
using namespace kport;

namespace {

// The name and the parameters, if it is mangled as OpenCL C's functions of numbers are.
std::pair<StringRef, StringRef> split_as_opencl(StringRef symbol) {
    const auto parts = split_mangled(symbol, "_Z");
    return parts.second.empty() || parts.second.find_first_not_of("fdijv") != StringRef::npos
               ? std::pair<StringRef, StringRef>()
               : parts;
}

bool has_reserved_name(GlobalValue &global) {
    const StringRef in_cpp = name_in_cpp(global);
    // The others are what libclc calls, and CUDA's fast forms.
    return has_role(wrap(&global), ROLE_KPORT) || in_cpp.starts_with("kp_") ||
           global.getName().starts_with("__nv_") || in_cpp.starts_with("__");
}

bool may_clash(GlobalValue &global) {
    const StringRef name = global.getName();
    return !name.empty() && !name.contains('.') && !has_reserved_name(global) &&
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
        if (!call || call->getCalledOperand() != &own || !has_reserved_name(*call->getFunction()))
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

} // namespace

void set_names_apart(unit *u) {
    EXPECT(are_definitions_pinned(u));
    const ArrayRef modules(u->parts.items, u->program->options.sources.count);
    const ArrayRef kernels(u->pinned.items, u->program->kernels.count);
    StringSet<> shared;
    for (LLVMModuleRef module : modules)
        for (GlobalValue &global : unwrap(module)->global_values())
            if (!global.isDeclaration() && !global.hasLocalLinkage() && may_clash(global))
                shared.insert(plain_name(global));
    for (LLVMModuleRef module : modules) {
        SmallVector<GlobalValue *> own;
        for (GlobalValue &global : unwrap(module)->global_values())
            if (may_clash(global) && (global.hasLocalLinkage() || shared.contains(plain_name(global))))
                own.push_back(&global);
        for (GlobalValue *global : own)
            set_apart(*global, is_contained(kernels, wrap(global)));
    }
}
