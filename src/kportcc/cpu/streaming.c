/* Gets streaming stores through the optimiser. One of a whole vector needs that alignment, so LLVM vectorises
 * no loop that has any.
 * Expects: any IR.
 * Leaves: hide_streaming_stores leaves plain stores with a tag. restore_streaming_stores makes those stream,
 * a vector only if its address is aligned as it runs, and puts a fence before their function returns. */
#include "cpu.h"

#include <string.h>

static unsigned kind_named(const char *name) {
    return LLVMGetMDKindIDInContext(ir_context(), name, (unsigned)strlen(name));
}

static LLVMMetadataRef word(const char *text) {
    return LLVMMDStringInContext2(ir_context(), text, strlen(text));
}

/* An alias scope, since the vectoriser keeps those. No access claims to avoid it, so it means nothing. */
static LLVMValueRef tag(void) {
    LLVMMetadataRef domain = LLVMMDNodeInContext2(ir_context(), (LLVMMetadataRef[]){word("kport")}, 1);
    LLVMMetadataRef scope =
        LLVMMDNodeInContext2(ir_context(), (LLVMMetadataRef[]){word("streaming"), domain}, 2);
    return LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), &scope, 1));
}

void hide_streaming_stores(unit *u) {
    LLVMModuleRef module = u->module;
    FOR_FUNCTIONS(f, module)
        FOR_INSTRUCTIONS(i, f)
            if (LLVMIsAStoreInst(i) && LLVMGetMetadata(i, kind_named("nontemporal"))) {
                LLVMSetMetadata(i, kind_named("nontemporal"), NULL);
                LLVMSetMetadata(i, kind_named("alias.scope"), tag());
            }
}

static void make_streaming(LLVMValueRef store) {
    LLVMMetadataRef one = LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(ir_context()), 1, false));
    LLVMSetMetadata(store, kind_named("nontemporal"),
                    LLVMMetadataAsValue(ir_context(), LLVMMDNodeInContext2(ir_context(), &one, 1)));
}

/* A function to inline, since the C API cannot split a block. */
static LLVMValueRef vector_store(LLVMModuleRef module, LLVMTypeRef vector) {
    LLVMContextRef c = ir_context();
    LLVMTypeRef params[] = {vector, LLVMPointerTypeInContext(c, 0)}, number = LLVMInt64TypeInContext(c);
    LLVMValueRef f =
        LLVMAddFunction(module, "kp_stream", LLVMFunctionType(LLVMVoidTypeInContext(c), params, 2, false));
    LLVMSetLinkage(f, LLVMInternalLinkage);
    set_flag(f, "alwaysinline");
    uint64_t size = LLVMABISizeOfType(LLVMGetModuleDataLayout(module), vector);
    LLVMBuilderRef b = LLVMCreateBuilderInContext(c);
    LLVMPositionBuilderAtEnd(b, LLVMAppendBasicBlockInContext(c, f, ""));
    LLVMBasicBlockRef ways[] = {LLVMAppendBasicBlockInContext(c, f, "unaligned"),
                                LLVMAppendBasicBlockInContext(c, f, "aligned")};
    LLVMValueRef offset = LLVMBuildAnd(b, LLVMBuildPtrToInt(b, LLVMGetParam(f, 1), number, ""),
                                       LLVMConstInt(number, size - 1, false), "");
    LLVMBuildCondBr(b, LLVMBuildIsNull(b, offset, ""), ways[1], ways[0]);
    for (int is_aligned = 0; is_aligned < 2; is_aligned++) {
        LLVMPositionBuilderAtEnd(b, ways[is_aligned]);
        LLVMValueRef store = LLVMBuildStore(b, LLVMGetParam(f, 0), LLVMGetParam(f, 1));
        LLVMSetAlignment(store, is_aligned ? (unsigned)size : 1);
        if (is_aligned)
            make_streaming(store);
        else
            LLVMSetVolatile(store, true); /* or the back end would merge the two */
        LLVMBuildRetVoid(b);
    }
    LLVMDisposeBuilder(b);
    return f;
}

static bool restore_in(LLVMValueRef function, LLVMBuilderRef b) {
    values stores = {0};
    FOR_INSTRUCTIONS(i, function)
        if (LLVMIsAStoreInst(i) && LLVMGetMetadata(i, kind_named("alias.scope")) == tag())
            PUSH(stores, i);
    FOR_EACH(store, stores) {
        LLVMValueRef operands[] = {LLVMGetOperand(*store, 0), LLVMGetOperand(*store, 1)};
        if (LLVMGetTypeKind(LLVMTypeOf(operands[0])) != LLVMVectorTypeKind) {
            make_streaming(*store);
            continue;
        }
        LLVMValueRef helper = vector_store(LLVMGetGlobalParent(function), LLVMTypeOf(operands[0]));
        LLVMPositionBuilderBefore(b, *store);
        LLVMBuildCall2(b, LLVMGlobalGetValueType(helper), helper, operands, 2, "");
        LLVMInstructionEraseFromParent(*store);
    }
    /* Only a full fence orders these stores before whatever reports the blocks as done. */
    FOR_INSTRUCTIONS(i, function)
        if (stores.count && LLVMIsAReturnInst(i)) {
            LLVMPositionBuilderBefore(b, i);
            LLVMBuildFence(b, LLVMAtomicOrderingSequentiallyConsistent, false, "");
        }
    return stores.count;
}

void restore_streaming_stores(unit *u) {
    LLVMModuleRef module = u->module;
    LLVMBuilderRef b = LLVMCreateBuilderInContext(ir_context());
    bool has_any = false;
    FOR_FUNCTIONS(f, module)
        has_any |= restore_in(f, b);
    LLVMDisposeBuilder(b);
    if (has_any)
        run_passes(u, "always-inline");
}
