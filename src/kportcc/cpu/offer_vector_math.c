/* Tells both vectorisers which calls glibc's libmvec has at the target's level. LLVM's own table stops at 256
 * bits, and has few functions.
 * Expects: no llvm.compiler.used, which linking has dropped.
 * Leaves: each such call with a list of its vector forms, whose declarations llvm.compiler.used keeps. */
#include "cpu.h"
#include "kportcc/base/expect.h"
#include "kportcc/ir/math.h"

#include <string.h>

static const char keeper_name[] = "llvm.compiler.used";

/* "exp" for exp, expf and llvm.exp.f32, if the level has it. The baseline image keeps to the oldest, so it
 * loads where an older glibc refuses the others. */
static const char *vector_name(LLVMValueRef function, int level) {
    const math_function *known = math_function_of(function);
    if (!known || (!LLVMGetIntrinsicID(function) && !is_host_math(function)))
        return NULL;
    return known->vectors == SINCE_GLIBC_2_22 || (known->vectors == SINCE_GLIBC_2_35 && level > 1)
               ? known->name
               : NULL;
}

/* Declares each width, and returns the list as the vector function ABI spells it. */
static const char *declare_variants(LLVMValueRef function, const char *name, bool is_float, int level,
                                    values *declared) {
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    unsigned arity = LLVMCountParams(function), lanes = is_float ? 4 : 2;
    const char *list = "", *shape = arity == 2 ? "vv" : "v";
    for (const char *isa = level == 4 ? "bde" : level == 3 ? "bd" : "b"; *isa; isa++, lanes *= 2) {
        const char *symbol = text_of("_ZGV%cN%u%s_%s%s", *isa, lanes, shape, name, is_float ? "f" : "");
        list = text_of("%s%s_ZGV_LLVM_N%u%s_%s(%s)", list, *list ? "," : "", lanes, shape, name_of(function),
                       symbol);
        if (LLVMGetNamedFunction(module, symbol))
            continue;
        LLVMTypeRef vector = LLVMVectorType(LLVMGetReturnType(LLVMGlobalGetValueType(function)), lanes);
        LLVMValueRef wide = LLVMAddFunction(
            module, symbol, LLVMFunctionType(vector, (LLVMTypeRef[]){vector, vector}, arity, false));
        set_flag(wide, "nounwind");
        set_flag(wide, "willreturn");
        set_flag(wide, "memory"); /* with no bits set: it touches none */
        PUSH(*declared, wide);
    }
    return list;
}

void offer_vector_math(unit *u) {
    if (u->family != FAMILY_X86 || u->program->options.level < 2)
        return;
    LLVMModuleRef module = u->module;
    EXPECT(!LLVMGetNamedGlobal(module, keeper_name));
    int level = x86_level(u->target);
    static const char key[] = "vector-function-abi-variant";
    values declared = {0};
    FOR_FUNCTIONS(f, module) {
        LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetReturnType(LLVMGlobalGetValueType(f)));
        bool is_float = kind == LLVMFloatTypeKind;
        const char *name = is_float || kind == LLVMDoubleTypeKind ? vector_name(f, level) : NULL;
        if (!name)
            continue;
        const char *list = declare_variants(f, name, is_float, level, &declared);
        for (LLVMUseRef use = LLVMGetFirstUse(f); use; use = LLVMGetNextUse(use))
            LLVMAddCallSiteAttribute(
                LLVMGetUser(use), WHOLE_FUNCTION,
                LLVMCreateStringAttribute(ir_context(), key, sizeof key - 1, list, (unsigned)strlen(list)));
    }
    if (!declared.count)
        return;
    /* This keeps the declarations until the vectoriser has run. */
    LLVMValueRef list = LLVMConstArray2(LLVMTypeOf(declared.items[0]), declared.items, declared.count);
    LLVMValueRef keeper = LLVMAddGlobal(module, LLVMTypeOf(list), keeper_name);
    LLVMSetInitializer(keeper, list);
    LLVMSetLinkage(keeper, LLVMAppendingLinkage);
    LLVMSetSection(keeper, "llvm.metadata");
}
