#include "analysis.h"

#include <string.h>

static bool is_half(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

static bool is_half_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind &&
           is_half(LLVMGetElementType(LLVMTypeOf(value)));
}

static void check_types(LLVMValueRef i, place where) {
    LLVMValueRef first = LLVMGetNumOperands(i) ? LLVMGetOperand(i, 0) : i;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(LLVMIsAStoreInst(i) ? first : i));
    const char *callee = name_of(callee_of(i));
    bool is_builtin = starts_with(callee, "llvm."),
         computes = is_builtin || LLVMIsABinaryOperator(i) || LLVMIsAUnaryOperator(i) || LLVMIsAFCmpInst(i) ||
                    (LLVMIsACastInst(i) && !LLVMIsABitCastInst(i));
    if (kind == LLVMX86_FP80TypeKind || kind == LLVMFP128TypeKind)
        error_at(where, "a GPU has no long double; use double");
    else if (computes_wider_than(i, 127))
        error_at(where, "a GPU has no arithmetic on 128-bit integers");
    else if (computes && (is_half_vector(i) || is_half_vector(first)))
        error_at(where, "a kernel cannot compute with a vector of half floats; take its elements one by one");
    else if (is_builtin && is_half(LLVMTypeOf(first)) && !starts_with(callee, "llvm.fmuladd.") &&
             !starts_with(callee, "llvm.fabs."))
        error_at(where, "a kernel has this builtin for float and double only");
}

static void check_callee(const kernel *k, LLVMValueRef callee, place where) {
    const char *name = name_of(callee);
    if (operation_of(callee) == OP_USES_RANK1 && k->spec.rank > 1)
        error_at(where,
                 "this loop is for rank 1, and kernel '%s' has rank %u; use its _x, _y, _z or _along form, "
                 "or kp_for_elements_nd",
                 k->spec.name, k->spec.rank);
    else if (!strcmp(name, "assert") || !strcmp(name, "llvm.trap"))
        error_at(where, "a kernel cannot stop the program; use kp_assert(acc, condition)");
    else if (!strcmp(name, "printf") || !strcmp(name, "puts"))
        error_at(where, "a kernel cannot call %s, which is in libc; use kp_printf(acc, format, ...)", name);
    else if (starts_with(name, "llvm.") && strstr(name, ".with.overflow."))
        error_at(where, "OpenCL runtimes have no __builtin_*_overflow; compare the operands first");
    else if (starts_with(name, "llvm.va_"))
        error_at(where, "a GPU cannot run a function with `...`");
    else if (LLVMIsDeclaration(callee) && !starts_with(name, "llvm.") && !has_role(callee, ROLE_DETAIL) &&
             !is_host_math(callee))
        error_at(where,
                 "a kernel cannot call '%s', which this source does not define; of libc it has only <math.h> "
                 "and the mem functions",
                 name);
}

void refuse_host_addresses(const program *p, LLVMValueRef global, place where) {
    values reached = reached_from(global);
    FOR_EACH(other, reached) {
        if (LLVMIsAFunction(*other)) {
            error_at(where, "a GPU has no function pointer to '%s'; call it by name", name_of(*other));
            return;
        }
        if (is_host_shared_array(*other))
            error_at(where, "a static table cannot point to '%s', which each block has its own of",
                     source_name(*other));
        else if (!find_variable(p, *other) && (!LLVMIsGlobalConstant(*other) || LLVMIsDeclaration(*other)))
            error_at(where,
                     "'%s' holds the address of '%s', which lives on the host; make that const, or "
                     "KP_DEVICE_GLOBAL",
                     source_name(global), source_name(*other));
    }
}

static void check_variable(const program *p, LLVMValueRef global, place where) {
    if (find_variable(p, global) || is_host_shared_array(global))
        return;
    const char *dot = strrchr(name_of(global), '.'), *name = dot ? dot + 1 : name_of(global);
    if (LLVMIsDeclaration(global))
        error_at(where, "a kernel cannot use '%s', which this source does not define; pass it as an argument",
                 name);
    else if (!LLVMIsGlobalConstant(global))
        error_at(where,
                 "'%s' lives on the host; make it const, or declare it outside functions as KP_DEVICE_GLOBAL",
                 name);
    else
        refuse_host_addresses(p, global, where);
}

static void check_store(const program *p, LLVMValueRef store, place where) {
    LLVMValueRef address = LLVMGetOperand(store, 1);
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    address = without_casts(address);
    const variable *v = LLVMIsAGlobalVariable(address) ? find_variable(p, address) : NULL;
    if (v && v->spec.flags & KP_VARIABLE_CONSTANT)
        error_at(where, "only the host can write '%s'; make it KP_DEVICE_GLOBAL", v->spec.name);
}

static void check_instruction(const program *p, const kernel *k, LLVMValueRef i, place where) {
    LLVMValueRef callee = callee_of(i);
    if (LLVMIsAAllocaInst(i) && (!LLVMIsAConstantInt(LLVMGetOperand(i, 0)) || LLVMGetDebugLocLine(i)))
        error_at(where, "a GPU has no variable-length arrays; use a fixed size, or kp_shared_dynamic");
    if (LLVMGetDebugLocLine(i))
        check_types(i, where);
    if (LLVMIsAStoreInst(i))
        check_store(p, i, where);
    if (callee)
        check_callee(k, callee, where);
    else if (LLVMIsACallInst(i) && LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
        error_at(where, "assembler runs on one target only; `kport pack` adds code for one target");
    else if (LLVMIsACallInst(i) || LLVMIsAIndirectBrInst(i))
        error_at(where, "a GPU cannot call through a function pointer; use a switch");
    values named = globals_in(i);
    FOR_EACH(global, named) {
        if (LLVMIsAGlobalVariable(*global))
            check_variable(p, *global, where);
        else if (*global != callee)
            error_at(where, "a GPU has no function pointer to '%s'; call it by name", name_of(*global));
    }
}

typedef struct caller {
    LLVMValueRef function;
    const struct caller *outer;
} caller;

static void check_recursion(const caller *here, void **seen, place fallback) {
    FOR_INSTRUCTIONS(i, here->function) {
        LLVMValueRef callee = callee_of(i);
        for (const caller *c = here; callee && c; c = c->outer)
            if (c->function == callee)
                error_at(place_in_ir(i, fallback), "a GPU cannot run this recursion into '%s'; use a loop",
                         name_of(callee));
        if (callee && add_to_set(seen, callee))
            check_recursion(&(caller){callee, here}, seen, fallback);
    }
}

void refuse_unportable(const program *p, const kernel *k, values reached) {
    FOR_EACH(function, reached) {
        if (has_role(*function, ROLE_DETAIL))
            continue;
        place start = LLVMIsAFunction(*function) ? place_in_ir(*function, k->place) : k->place;
        FOR_INSTRUCTIONS(i, *function)
            check_instruction(p, k, i, place_in_ir(i, start));
    }
    void *seen = NULL;
    check_recursion(&(caller){reached.items[0], NULL}, &seen, k->place);
}
