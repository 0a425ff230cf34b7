/* Tells both vectorisers which calls glibc's libmvec has at the target's level. LLVM's own table stops at 256
 * bits, and has few functions.
 * Expects: no llvm.compiler.used, which linking has dropped.
 * Leaves: each such call with a list of its vector forms, whose declarations llvm.compiler.used keeps. */
#include "cpu.h"
#include "kportcc/base/expect.h"

#include <string.h>

/* The baseline image keeps to the first list, so it loads where an older glibc refuses the others. */
static const char since_glibc_2_22[] = " cos exp log pow sin ";
static const char since_glibc_2_35[] =
    " acos acosh asin asinh atan atan2 atanh cbrt cosh erf erfc exp2 expm1 hypot"
    " log10 log1p log2 sinh tan tanh ";

static const char keeper_name[] = "llvm.compiler.used";

/* "exp" for exp, expf and llvm.exp.f32, if the level has it. */
static const char *vector_name(LLVMValueRef function, bool is_float, int level) {
    const char *name = name_of(function);
    if (starts_with(name, "llvm."))
        name += strlen("llvm.");
    else if (!is_host_math(function))
        return NULL;
    int length = (int)strcspn(name, ".") - (is_float && !strchr(name, '.'));
    const char *word = text_of(" %.*s ", length, name);
    return strstr(since_glibc_2_22, word) || (level > 1 && strstr(since_glibc_2_35, word))
               ? text_of("%.*s", length, name)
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
        const char *name = is_float || kind == LLVMDoubleTypeKind ? vector_name(f, is_float, level) : NULL;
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
