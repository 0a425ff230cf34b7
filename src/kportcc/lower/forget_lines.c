/* Takes out the debug information, which a GPU's image does not hold.
 * Expects: any IR.
 * Leaves: no line that an error could name. */
#include "lower.h"

#include <llvm-c/DebugInfo.h>

void forget_lines(LLVMModuleRef module) {
    LLVMStripModuleDebugInfo(module);
}
