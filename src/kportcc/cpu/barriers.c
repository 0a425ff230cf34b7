#include "cpu.h"
#include "kportcc/base/remarks.h"
#include "split/split.h"

#include <string.h>

/* The entry then goes on to the fibers. */
static void decline(LLVMValueRef function) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    LLVMValueRef refusal = LLVMAddFunction(module, "kp_no_split", LLVMGlobalGetValueType(function));
    LLVMSetLinkage(refusal, LLVMInternalLinkage);
    LLVMBuilderRef b = LLVMCreateBuilderInContext(ir_context());
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(ir_context(), refusal, ""));
    LLVMBuildRet(b, LLVMConstNull(LLVMInt1TypeInContext(ir_context())));
    LLVMDisposeBuilder(b);
    LLVMReplaceAllUsesWith(function, refusal);
    LLVMDeleteFunction(function);
}

void split_kernels(unit *u) {
    const program *p = u->program;
    FOR_EACH(k, p->kernels) {
        LLVMValueRef function = LLVMGetNamedFunction(u->module, symbol_in_role(ROLE_TO_SPLIT, k->spec.name)),
                     blamed = NULL;
        if (!function)
            continue;
        const char *obstacle = p->options.forces_fibers ? "--fibers was given"
                               : p->options.level == 0  ? "the host images are at -O0"
                                                        : split_at_barriers(function, k->spec.rank, &blamed);
        place where = blamed ? place_in_ir(blamed, k->place) : k->place;
        add_note(p, k, u->family, obstacle ? REMARK_ADVICE : REMARK_NOTE,
                 obstacle ? text_of("on a CPU its barriers run on fibers: %s%s", obstacle,
                                    blamed ? text_of(" (%s:%u)", basename(where.file), where.line) : "")
                          : "on a CPU it is split into loops at its barriers");
        if (obstacle)
            decline(function);
        else
            set_flag(function, "alwaysinline");
    }
    /* What calls are left are in branches that never run, which -O0 keeps. */
    erase_operation(u->module, OP_SPLIT_BARRIER);
}
