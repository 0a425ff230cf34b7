// The options of a loop, which LLVM keeps as metadata of its branches back.
#ifndef KPORTCC_LOOP_OPTIONS_HPP
#define KPORTCC_LOOP_OPTIONS_HPP

#include <llvm/IR/Metadata.h>

#include <optional>

namespace kport {

struct LoopOption {
    const char *name;
    std::optional<unsigned> value = std::nullopt;
    unsigned bits = 32;
};

constexpr LoopOption stays_rolled{"llvm.loop.unroll.disable"};
constexpr LoopOption unrolls_fully{"llvm.loop.unroll.full"};
// LLVM's vectoriser leaves such a loop alone.
constexpr LoopOption has_its_vectors{"llvm.loop.isvectorized", 1};
// A loop of <kport/kernel/loops.h>. A header can give only an option that clang knows, and this one changes
// nothing.
constexpr LoopOption goes_over_elements{"llvm.loop.distribute.enable", 0, 1};

// New metadata for one loop. It has all of `old` but the options whose names start with one of `dropped`.
llvm::MDNode *loop_with(llvm::LLVMContext &context, llvm::ArrayRef<LoopOption> added,
                        llvm::MDNode *old = nullptr, llvm::ArrayRef<llvm::StringRef> dropped = {});
// Whatever its value. `loop` may be null.
bool has_option(llvm::MDNode *loop, const LoopOption &option);

} // namespace kport

#endif
