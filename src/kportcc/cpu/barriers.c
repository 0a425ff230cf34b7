#include "cpu.h"
#include "kportcc/base/remarks.h"
#include "split/split.h"

/* The entry then goes on to the next way. */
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

/* Each host family would say the same. */
static bool warns(const unit *u, const char *warning) {
    const options *o = &u->program->options;
    const target *first = o->targets.items;
    while (!is_host(first->family))
        first++;
    return first->family == u->family && !has_word(o->warning_flags, "-w") && !has_word(o->silenced, warning);
}

static bool is_above_one(LLVMValueRef number) {
    return LLVMIsAConstantInt(number) && LLVMConstIntGetSExtValue(number) > 1;
}

/* Short loops are unrolled by now, and branches on kp_warp_size() are gone. */
static void mind_assumed_lanes(const unit *u, const kernel *k, LLVMValueRef function) {
    values calls = {0};
    FOR_INSTRUCTIONS(i, function)
        if (operation_called(i) == OP_LANES_ASSUMED)
            PUSH(calls, i);
    FOR_EACH(call, calls) {
        if (!k->spec.warp_sizes && warns(u, "assumed-lanes") &&
            (is_above_one(LLVMGetOperand(*call, 0)) || is_above_one(LLVMGetOperand(*call, 1))))
            warning_at(
                place_in_ir(*call, k->place),
                "kernel '%s' asks kp_warp_size(), so on a CPU it has warps of one lane, where the lane of "
                "this shuffle is out of range; for 32 lanes, mark it with KP_WARP_SIZE(32) [-Wassumed-lanes]",
                k->spec.name);
        LLVMInstructionEraseFromParent(*call);
    }
}

static const char *why_fibers_are_wanted(const options *o) {
    return o->forces_fibers ? "--fibers was given" : o->level == 0 ? "the host images are at -O0" : NULL;
}

static split_result split(const unit *u, const kernel *k, role way) {
    LLVMValueRef function = LLVMGetNamedFunction(u->module, symbol_in_role(way, k->spec.name));
    const bool is_usual = way == ROLE_TO_SPLIT;
    split_result result = {why_fibers_are_wanted(&u->program->options), NULL, false};
    if (!result.obstacle) {
        prepare_for_split(function);
        mind_assumed_lanes(u, k, function);
        /* Of the lanes of a vector only one would get a lock. */
        const block_shape shape = {is_usual ? k->thread_axes : 1, cpu_warp_size(k), is_usual && !k->may_wait};
        const bool is_apart = is_usual ? k->is_apart_in_rows : k->apart.file != NULL;
        if (is_apart)
            result.obstacle = "the other lanes of this mask may be on the other side of a branch";
        else
            result = split_at_barriers(function, shape);
        if (result.obstacle && threads_meet(k) && (is_usual || !is_apart) && warns(u, "fibers"))
            warning_at(is_apart && k->apart.line ? k->apart
                       : result.blamed           ? place_in_ir(result.blamed, k->place)
                                                 : k->place,
                       "on a CPU kernel '%s' may run on fibers, many times more slowly: %s [-Wfibers]",
                       k->spec.name, result.obstacle);
    }
    if (result.obstacle)
        decline(function);
    else if (is_usual)
        set_flag(function, "alwaysinline");
    return result;
}

static void split_kernel(const unit *u, const kernel *k) {
    const split_result usual = split(u, k, ROLE_TO_SPLIT);
    if (!threads_meet(k))
        return;
    const bool needs_fibers = split(u, k, ROLE_FLAT_BLOCK).obstacle || k->spec.uses & KP_FEATURE_WARP;
    if (!needs_fibers)
        drop_fiber(u->module, k);
    add_note(u->program, k, u->family, usual.obstacle || usual.takes_rounds ? REMARK_ADVICE : REMARK_NOTE,
             usual.obstacle       ? text_of("on a CPU its barriers run on fibers: %s", usual.obstacle)
             : usual.takes_rounds ? "on a CPU it is split into rounds, which is slower: threads may part "
                                    "before a barrier, or wait for another"
                                  : "on a CPU it is split into loops at its barriers");
}

void split_kernels(unit *u) {
    FOR_EACH(k, u->program->kernels)
        if (!u->program->is_checked)
            split_kernel(u, k);
    /* What calls are left are in branches that never run, which -O0 keeps. */
    FOR_FUNCTIONS(f, u->module)
        if (is_entry(f))
            erase_split_operations(f);
}
