#include "kportcc/base/remarks.h"
#include "kportcc/cpu/split/split.h"
#include "kportcc/lower/lower.h"
#include "kportcc/lower/lowering.h"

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

void split_kernels(const program *p, LLVMModuleRef module, target_family family) {
    FOR_EACH(k, p->kernels) {
        LLVMValueRef function = LLVMGetNamedFunction(module, text_of("kp_split_%s", k->spec.name)),
                     blamed = NULL;
        if (!function)
            continue;
        const char *obstacle = p->options.forces_fibers ? "--fibers was given"
                               : p->options.level == 0  ? "the host images are at -O0"
                                                        : split_at_barriers(function, k->spec.rank, &blamed);
        place where = blamed ? place_in_ir(blamed, k->place) : k->place;
        add_note(p, k, family, obstacle ? REMARK_ADVICE : REMARK_NOTE,
                 obstacle ? text_of("on a CPU its barriers run on fibers: %s%s", obstacle,
                                    blamed ? text_of(" (%s:%u)", basename(where.file), where.line) : "")
                          : "on a CPU it is split into loops at its barriers");
        if (obstacle)
            decline(function);
        else
            set_flag(function, "alwaysinline");
    }
    /* What calls are left are in branches that never run, which -O0 keeps. */
    erase_calls(module, "kp_detail_split_barrier");
}

void settle_kernels(const program *p, LLVMModuleRef module, target_family family) {
    native_meetings native = family == FAMILY_PTX   ? MEET_ANYWHERE
                             : family == FAMILY_AMD ? MEET_IN_STEP
                                                    : MEET_ALL_ALIKE;
    FOR_EACH(k, p->kernels)
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; threads_meet(k) && kind <= KP_ENTRY_SIMPLE; kind++) {
            meeting_way way = settle_meetings(find_entry(module, k, kind), native);
            if (way != DIRECTLY && kind == KP_ENTRY_SIMPLE)
                add_note(p, k, family, REMARK_ADVICE,
                         text_of("on %s its barriers run in rounds: %s",
                                 way == BOTH_WAYS ? "PoCL" : family_name(family),
                                 way == BOTH_WAYS
                                     ? "one may be skipped, within a loop or just before threads part"
                                 : native == MEET_IN_STEP
                                     ? "a thread may write to memory and end while others wait"
                                     : "threads may part before one"));
        }
}
