/* Notes whether a kernel computes with doubles or makes pointers of numbers, and which axes of its block
 * it asks for. It comes after tidy_cpp(), so that a library's dead branches do not count.
 * Expects: each kernel as a function.
 * Leaves: those in each kernel's `uses` and `thread_axes`. */
#include "kportcc/ir/unit.h"
#include "passes.h"

static bool is_double(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind;
}

static uint32_t uses_of_code(LLVMValueRef function) {
    uint32_t uses = 0;
    FOR_INSTRUCTIONS(i, function) {
        if (is_double(i))
            uses |= KP_FEATURE_DOUBLE;
        for (int n = 0; n < LLVMGetNumOperands(i); n++)
            if (is_double(LLVMGetOperand(i, (unsigned)n)))
                uses |= KP_FEATURE_DOUBLE;
        if (LLVMIsAIntToPtrInst(i))
            uses |= KP_USES_INDIRECT;
    }
    return uses;
}

/* Every CUDA kernel has rank 3, but most ask only for threadIdx.x. */
static unsigned count_thread_axes(const kernel *k, values reached) {
    unsigned axes = is_cuda(k->definition.source) ? 1 : k->spec.rank;
    FOR_EACH(function, reached)
        FOR_INSTRUCTIONS(i, *function)
            for (unsigned axis = axes; operation_called(i) == OP_INDEX_ALONG && axis < k->spec.rank; axis++)
                if (LLVMGetOperand(i, 0) ==
                        LLVMConstInt(LLVMTypeOf(LLVMGetOperand(i, 0)), KP_BLOCK_THREADS, false) &&
                    LLVMGetOperand(i, 1) == LLVMConstInt(LLVMTypeOf(LLVMGetOperand(i, 1)), axis, false))
                    axes = axis + 1;
    return axes;
}

void read_live_facts(unit *u) {
    FOR_EACH(k, u->program->kernels) {
        EXPECT(find_kernel(u->module, k));
        const values reached = reached_from(find_kernel(u->module, k));
        k->thread_axes = count_thread_axes(k, reached);
        FOR_EACH(global, reached)
            k->spec.uses |= uses_of_code(*global);
    }
}
