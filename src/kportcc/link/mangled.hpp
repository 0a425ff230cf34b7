#ifndef KPORTCC_LINK_MANGLED_HPP
#define KPORTCC_LINK_MANGLED_HPP

#include <llvm/IR/GlobalValue.h>

namespace kport {

// Splits what follows `start` in a mangled name into the function's own name and the rest.
inline std::pair<llvm::StringRef, llvm::StringRef> split_mangled(llvm::StringRef symbol,
                                                                 llvm::StringRef start) {
    size_t length = 0;
    if (!symbol.consume_front(start) || symbol.consumeInteger(10, length))
        return {};
    return {symbol.take_front(length), symbol.substr(length)};
}

// The name in the source of what C++ has outside any namespace or class. Empty for anything else.
inline llvm::StringRef name_in_cpp(const llvm::GlobalValue &global) {
    return split_mangled(global.getName(), global.hasLocalLinkage() ? "_ZL" : "_Z").first;
}

} // namespace kport

#endif
