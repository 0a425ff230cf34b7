/* LLVM 22.1, BasicAA. A virtual call that every other target resolves is refused on AMD: the analysis does
 * not look through a cast between pointers of two widths, and so cannot tell one field of a variable from
 * another. We know of no report. In the copy that shows the targets of calls, a variable's address gets 64
 * bits. */
#include "narrow_pointers.h"
#include "known.h"
#include "kportcc/ir/ir.h"

void widen_narrow_pointers(LLVMModuleRef module) {
    if (quirk_is_on("narrow_pointers"))
        LLVMSetDataLayout(module, text_of("%s-p5:64:64", LLVMGetDataLayoutStr(module)));
}
