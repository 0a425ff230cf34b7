// An atomic reaches a small value through the word of 32 bits that holds it, which must lie within the array.
// Expects: any IR.
// Leaves: shared arrays of whole words.
#include "gpu.hpp"
#include "kportcc/ir/memory.hpp"

using namespace llvm;
using namespace kport;

void pad_shared_arrays(LLVMModuleRef module) {
    constexpr Align atomic_word = Align::Constant<4>();
    for (GlobalVariable &array : unwrap(module)->globals()) {
        if (!is_shared_array(wrap(&array)) || array.isDeclaration())
            continue;
        const uint64_t size = array.getDataLayout().getTypeAllocSize(array.getValueType());
        if (!isAligned(atomic_word, size))
            array.replaceInitializer(UndefValue::get(words_for(size, atomic_word, array.getContext())));
    }
}
