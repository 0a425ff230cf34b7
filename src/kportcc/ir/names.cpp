#include "names.h"

#include <llvm/Demangle/Demangle.h>

const char *demangled(const char *symbol) {
    llvm::ItaniumPartialDemangler parts;
    // It would take the name `f` for the type float.
    if (std::string_view(symbol).substr(0, 2) != "_Z" || parts.partialDemangle(symbol))
        return nullptr;
    return parts.isFunction() ? parts.getFunctionName(nullptr, nullptr)
                              : parts.finishDemangle(nullptr, nullptr);
}
