/* Refuses, at its line, what a GPU family's back end lacks and no later pass rewrites. The host's reading of
 * the source may differ, by an #ifdef, so each family looks at its own.
 * Expects: an entry for each kernel, and math that has gone to the library.
 * Leaves: the module as it was, with no long double arithmetic, unknown builtin or indirect call. For SPIR-V
 * it has no arithmetic on over 64 bits either. */
#include "gpu.h"
#include "kportcc/link/long_doubles.h"

#include <string.h>

/* Each has given the right values on every family. */
static const char portable_intrinsics[] =
    " abs assume bitreverse bswap ceil copysign ctlz ctpop cttz expect fabs floor fma fmuladd fptosi.sat "
    "fptoui.sat fshl fshr "
    "is.constant"
    " is.fpclass lifetime maxnum memcpy memmove memset minnum nearbyint objectsize prefetch ptrmask rint "
    "round"
    " roundeven sadd.sat smax smin sqrt ssub.sat trunc uadd.sat umax umin usub.sat"
    " experimental.noalias.scope.decl amdgcn nvvm spv ";

/* "ctpop" for llvm.ctpop.i32, or NULL if it is portable. */
static const char *unknown_intrinsic(LLVMValueRef callee) {
    if (!starts_with(name_of(callee), "llvm."))
        return NULL;
    const char *name = name_of(callee) + strlen("llvm.");
    for (size_t length = 1; name[length - 1]; length++)
        if ((name[length] == '.' || !name[length]) &&
            strstr(portable_intrinsics, text_of(" %.*s ", (int)length, name)))
            return NULL;
    return text_of("%.*s", (int)strcspn(name, "."), name);
}

static bool passes_odd_integer(LLVMValueRef call) {
    for (unsigned n = 0; n < LLVMGetNumArgOperands(call); n++)
        if (is_odd_integer(LLVMTypeOf(LLVMGetOperand(call, n))))
            return true;
    return false;
}

/* The bytes that an atomic operation works on, or 0. */
static uint64_t atomic_bytes(LLVMValueRef i) {
    if (!LLVMIsAtomic(i) || LLVMIsAFenceInst(i))
        return 0;
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(i));
    LLVMValueRef value = LLVMIsALoadInst(i) ? i : LLVMGetOperand(i, LLVMIsAStoreInst(i) ? 0 : 1);
    return LLVMStoreSizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function)), LLVMTypeOf(value));
}

static void check_instruction(LLVMValueRef i, target_family family, place where) {
    LLVMValueRef callee = callee_of(i);
    if (computes_with_long_double(i))
        error_at(where, "a GPU has no long double; use double");
    else if (callee && unknown_intrinsic(callee))
        error_at(where, "a GPU has no builtin for '%s'; write it out, or use <math.h>",
                 unknown_intrinsic(callee));
    if (LLVMIsACallInst(i) && !callee && !LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
        error_at(where, "for %s the target of this call is not known after inlining; use a switch",
                 family_name(family));
    if (family != FAMILY_SPIRV)
        return;
    if (computes_wider_than(i, 64))
        error_at(where, "OpenCL has no arithmetic on over 64 bits");
    if (callee && LLVMIsDeclaration(callee) && passes_odd_integer(i))
        error_at(where, "OpenCL has this builtin for 8, 16, 32 and 64 bits only");
    if (atomic_bytes(i) && atomic_bytes(i) != 4 && atomic_bytes(i) != 8)
        error_at(where, "OpenCL has atomics on 32 and 64 bits only");
}

void refuse_outside_subset(unit *u) {
    FOR_EACH(k, u->program->kernels) {
        LLVMValueRef entry = find_entry(u->module, k, KP_ENTRY_GENERAL);
        EXPECT(entry);
        values reached = reached_from(entry);
        FOR_EACH(function, reached)
            FOR_INSTRUCTIONS(i, *function)
                check_instruction(i, u->family, place_in_ir(i, k->place));
    }
    stop_on_errors();
}
