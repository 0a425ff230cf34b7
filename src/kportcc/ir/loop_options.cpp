#include "loop_options.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Constants.h>

using namespace llvm;

namespace kport {

MDNode *loop_with(LLVMContext &context, ArrayRef<LoopOption> added, MDNode *old,
                  ArrayRef<StringRef> dropped) {
    SmallVector<MDNode *> options;
    for (const LoopOption &option : added) {
        SmallVector<Metadata *> parts{MDString::get(context, option.name)};
        if (option.value)
            parts.push_back(ConstantAsMetadata::get(
                ConstantInt::get(IntegerType::get(context, option.bits), *option.value)));
        options.push_back(MDNode::get(context, parts));
    }
    return makePostTransformationMetadata(context, old, dropped, options);
}

bool has_option(MDNode *loop, const LoopOption &option) {
    return findOptionMDForLoopID(loop, option.name);
}

} // namespace kport
