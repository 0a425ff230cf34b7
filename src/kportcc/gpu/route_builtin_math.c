/* Sends __builtin_sinf() and its kin to the math library too, since a GPU's own instructions are rough.
 * Expects: the helper for memmove, whose calling convention the library shares.
 * Leaves: no such builtin and no frem on a float or a double, except in a mend. */
#include "gpu.h"

#include <string.h>

/* The library's name for a call of llvm.sin.f32, sinf or the like, else NULL. */
static const char *library_name(const char *callee, LLVMValueRef call) {
    static const char names[] =
        " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fdim fmod"
        " hypot ldexp lgamma log log10 log1p log2 logb nextafter pow remainder sin sinh tan tanh tgamma ";
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(call));
    bool is_intrinsic = starts_with(callee, "llvm.");
    const char *name = callee + (is_intrinsic ? strlen("llvm.") : 0),
               *code = kind == LLVMFloatTypeKind ? "f" : "d";
    int length = (int)strcspn(name, ".") - (!is_intrinsic && kind == LLVMFloatTypeKind);
    if ((kind != LLVMFloatTypeKind && kind != LLVMDoubleTypeKind) ||
        !strstr(names, text_of(" %.*s ", length, name)))
        return NULL;
    bool has_two = !LLVMIsACallInst(call) || LLVMGetNumArgOperands(call) == 2;
    return text_of("_Z%d%.*s%s%s", length, length, name, code,
                   starts_with(name, "ldexp") ? "i"
                   : has_two                  ? code
                                              : "");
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
            LLVMValueRef callee = callee_of(i);
            const char *name = callee && LLVMIsDeclaration(callee)       ? library_name(name_of(callee), i)
                               : LLVMGetInstructionOpcode(i) == LLVMFRem ? library_name("llvm.fmod", i)
                                                                         : NULL;
            if (!name)
                continue;
            unsigned count = callee ? LLVMGetNumArgOperands(i) : 2;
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
