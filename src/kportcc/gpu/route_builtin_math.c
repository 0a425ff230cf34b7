/* Sends __builtin_sinf() and its kin to the math library too, since a GPU's own instructions are rough.
 * Expects: the helper for memmove, whose calling convention the library shares.
 * Leaves: no such builtin and no frem on a float or a double, except in a mend. */
#include "gpu.h"
#include "kportcc/ir/math.h"

#include <string.h>

/* The library's name for what an instruction works out, such as a call of llvm.sin.f32 or sinf, else NULL. */
static const char *library_name(LLVMValueRef i) {
    LLVMValueRef callee = callee_of(i);
    const math_function *m = callee                                    ? math_function_of(callee)
                             : LLVMGetInstructionOpcode(i) == LLVMFRem ? math_function_named("fmod")
                                                                       : NULL;
    const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(i));
    if (!m || m->home != MATH_IN_LIBRARY || (kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind))
        return NULL;
    const char *first = kind == LLVMFloatTypeKind ? "f" : "d";
    const bool has_two = !callee || LLVMGetNumArgOperands(i) == 2;
    const char *second = !strcmp(m->name, "ldexp") ? "i" : has_two ? first : "";
    return text_of("_Z%zu%s%s%s", strlen(m->name), m->name, first, second);
}

void route_builtin_math(unit *u) {
    LLVMModuleRef module = u->module;
    LLVMBuilderRef b = LLVMCreateBuilderInContext(ir_context());
    values routed = {0};
    FOR_FUNCTIONS(f, module)
        FOR_INSTRUCTIONS(i, f) {
            /* A mend takes the builtin because the library is wrong. */
            if (has_role(f, ROLE_MEND))
                break;
            const char *name = library_name(i);
            if (!name)
                continue;
            unsigned count = callee_of(i) ? LLVMGetNumArgOperands(i) : 2;
            LLVMValueRef arguments[] = {LLVMGetOperand(i, 0), LLVMGetOperand(i, 1)};
            LLVMTypeRef type = LLVMFunctionType(
                LLVMTypeOf(i), (LLVMTypeRef[]){LLVMTypeOf(arguments[0]), LLVMTypeOf(arguments[1])}, count,
                false);
            LLVMValueRef library = LLVMGetOrInsertFunction(module, name, strlen(name), type);
            EXPECT(function_for(module, OP_MOVE));
            LLVMSetFunctionCallConv(library, LLVMGetFunctionCallConv(function_for(module, OP_MOVE)));
            LLVMPositionBuilderBefore(b, i);
            LLVMValueRef call = LLVMBuildCall2(b, type, library, arguments, count, "");
            LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(library));
            LLVMReplaceAllUsesWith(i, call);
            PUSH(routed, i);
        }
    FOR_EACH(i, routed)
        LLVMInstructionEraseFromParent(*i);
    LLVMDisposeBuilder(b);
}
