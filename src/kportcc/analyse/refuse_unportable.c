/* Gives an error at each line of a kernel that a GPU could not run, whatever the targets are, so that a
 * source which builds here builds everywhere.
 * Expects: pointers resolved, so that a call through one has no single target.
 * Leaves: the IR as it was. */
#include "blame.h"
#include "host_symbols.h"
#include "kportcc/front/frontend.h"
#include "kportcc/ir/unit.h"
#include "kportcc/link/long_doubles.h"
#include "passes.h"

#include <string.h>

#define NO_RTTI "a kernel has no typeid and no dynamic_cast; hold a number, and switch on it"

static bool is_half(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMHalfTypeKind || LLVMGetTypeKind(type) == LLVMBFloatTypeKind;
}

static bool is_half_vector(LLVMValueRef value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind &&
           is_half(LLVMGetElementType(LLVMTypeOf(value)));
}

static void check_types(const culprit *c) {
    LLVMValueRef i = c->instruction;
    LLVMValueRef first = LLVMGetNumOperands(i) ? LLVMGetOperand(i, 0) : i;
    const char *callee = name_of(callee_of(i));
    bool is_builtin = starts_with(callee, "llvm."),
         computes = is_builtin || LLVMIsABinaryOperator(i) || LLVMIsAUnaryOperator(i) || LLVMIsAFCmpInst(i) ||
                    (LLVMIsACastInst(i) && !LLVMIsABitCastInst(i));
    if (computes_with_long_double(i))
        blame(c, "a GPU has no long double; use double");
    else if (computes_wider_than(i, 127))
        blame(c, "a GPU has no arithmetic on 128-bit integers");
    else if (computes && (is_half_vector(i) || is_half_vector(first)))
        blame(c, "a kernel cannot compute with a vector of half floats; take its elements one by one");
    else if (is_builtin && is_half(LLVMTypeOf(first)) && !starts_with(callee, "llvm.fmuladd.") &&
             !starts_with(callee, "llvm.fabs."))
        blame(c, "a kernel has this builtin for float and double only");
}

static const char *definer(const culprit *c) {
    return c->program->options.sources.count > 1 ? "no source of this module defines"
                                                 : "this source does not define";
}

/* With one source, the declaration is easy to find. */
static void note_declaration(const culprit *c, LLVMValueRef global) {
    const options *o = &c->program->options;
    FOR_EACH(s, o->sources)
        if (o->sources.count > 1 && place_of_symbol(s, name_of(global)).line)
            note_at(place_of_symbol(s, name_of(global)), "%s declares it here", s->path);
    FOR_FUNCTIONS(other, LLVMGetGlobalParent(global))
        if (!LLVMIsDeclaration(other) && !strcmp(source_name(other), source_name(global)))
            note_at(place_in_ir(other, c->kernel->place),
                    "this one is static, has other parameters, or needs extern \"C\" in C++");
}

/* Of `a<b::c>::d<e>`, that is `d`. */
static const char *own_part(const char *name) {
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<') - (*at == '>');
        start = !depth && *at == ':' ? at + 1 : start;
    }
    return text_of("%.*s", (int)strcspn(start, "<"), start);
}

static void check_missing(const culprit *c, LLVMValueRef callee) {
    const char *name = source_name(callee);
    const skipped *gone = find_skipped(c->kernel->definition.source, own_part(name));
    if (gone && gone->error) {
        error_at(gone->place, "%s", gone->error);
        note_at(place_in_ir(c->instruction, c->kernel->place), "kernel '%s' gets there from here",
                c->kernel->spec.name);
    } else if (gone) {
        blame(c, "a kernel cannot call '%s', which is host code, since it has no __device__", name);
    } else if (!strcmp(name, "malloc") || !strcmp(name, "free")) {
        blame(c,
              "a kernel has no heap, so no %s; use a local variable, shared memory or memory from kp_alloc",
              name);
    } else if (!strcmp(name, "printf") || !strcmp(name, "puts")) {
        blame(c, "a kernel cannot call %s, which is in libc; use kp_printf(acc, format, ...)", name);
    } else if (starts_with(name, "operator new") || starts_with(name, "operator delete")) {
        blame(c, "a kernel has no heap, so no `new` and no `delete`; use a local variable, KP_SHARED or "
                 "memory from kp_alloc");
    } else if (starts_with(name, "std::type_info::") || !strcmp(name, "__cxa_bad_typeid") ||
               !strcmp(name, "__dynamic_cast") || !strcmp(name, "__cxa_bad_cast")) {
        blame(c, NO_RTTI);
    } else if (starts_with(name, "__cxa_") && (strstr(name, "exception") || strstr(name, "throw"))) {
        blame(c, "a kernel cannot throw; use kp_assert(acc, condition)");
    } else {
        blame(c, "a kernel cannot call '%s', which %s; of libc it has only <math.h> and the mem functions",
              name, definer(c));
        note_declaration(c, callee);
    }
}

static void check_callee(const culprit *c, LLVMValueRef callee) {
    const kernel *k = c->kernel;
    const char *name = name_of(callee);
    if (operation_of(callee) == OP_USES_RANK1 && k->spec.rank > 1)
        blame(c,
              "this loop is for rank 1, and kernel '%s' has rank %u; use its _x, _y, _z or _along form, "
              "or kp_for_elements_nd",
              k->spec.name, k->spec.rank);
    else if (!strcmp(name, "assert") || !strcmp(name, "llvm.trap"))
        blame(c, "a kernel cannot stop the program; use kp_assert(acc, condition)");
    else if (starts_with(name, "llvm.va_"))
        blame(c, "a GPU cannot run a function with `...`");
    else if (is_missing(callee))
        check_missing(c, callee);
    if (!LLVMIsDeclaration(callee) &&
        LLVMGetCalledFunctionType(c->instruction) != LLVMGlobalGetValueType(callee)) {
        blame(c, "'%s' is called with other types than it is defined with; %s", source_name(callee),
              c->program->options.sources.count > 1 ? "declare it in a header that both sources include"
                                                    : "give it a prototype, and call it without a cast");
        note_at(place_in_ir(callee, k->place), "it is defined here");
    }
}

static void check_variable(const culprit *c, LLVMValueRef global) {
    const char *name = name_of(global);
    /* The guard of a static variable comes with that variable, and a type's description with a throw. */
    if (find_variable(c->program, global) || is_host_shared_array(global) || starts_with(name, "_ZGV") ||
        (starts_with(name, "_ZTI") && !strcmp(name_of(callee_of(c->instruction)), "__cxa_throw")))
        return;
    if (starts_with(name, "_ZTI")) {
        blame(c, NO_RTTI);
    } else if (LLVMIsThreadLocal(global)) {
        blame(c, "a GPU has no thread-local variables; '%s' can be a local one", source_name(global));
    } else if (LLVMIsDeclaration(global)) {
        blame(c, "a kernel cannot use '%s', which %s; pass it as an argument", source_name(global),
              definer(c));
        note_declaration(c, global);
    } else if (LLVMIsGlobalConstant(global)) {
        refuse_host_addresses(c->program, global, place_in_ir(c->instruction, c->kernel->place));
    } else if (is_cuda(c->kernel->definition.source) && starts_with(name, "_ZZ")) {
        blame(c,
              "kport has no static variables in device functions, unless they are constexpr or __shared__; "
              "declare '%s' outside functions as __device__",
              own_part(source_name(global)));
    } else if (strchr(source_name(global), '<') && !starts_with(name, "_ZZ")) {
        blame(c,
              "'%s' belongs to a template, and kport makes no device variables from those; make it "
              "constexpr, or declare a plain %s variable",
              source_name(global), is_cuda(c->kernel->definition.source) ? "__device__" : "KP_DEVICE_GLOBAL");
    } else if (is_cpp(c->kernel->definition.source)) {
        blame(c,
              "'%s' lives on the host, or has a dynamic initialiser; make it constexpr, or declare it "
              "outside functions as KP_DEVICE_GLOBAL",
              source_name(global));
    } else {
        blame(c, "'%s' lives on the host; make it const, or declare it outside functions as KP_DEVICE_GLOBAL",
              source_name(global));
    }
}

static void check_store(const culprit *c) {
    LLVMValueRef address = LLVMGetOperand(c->instruction, 1);
    while (LLVMIsAGetElementPtrInst(address))
        address = LLVMGetOperand(address, 0);
    address = without_casts(address);
    const variable *v = LLVMIsAGlobalVariable(address) ? find_variable(c->program, address) : NULL;
    if (v && v->spec.flags & KP_VARIABLE_CONSTANT)
        blame(c, "only the host can write '%s'; make it KP_DEVICE_GLOBAL", v->spec.name);
}

/* A function's computed gotos share one jump, which has no line, so a branch to it is blamed. */
static void refuse_computed_goto(culprit c) {
    LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(c.instruction)));
    if (use)
        c.instruction = LLVMGetUser(use);
    blame(&c, "a GPU has no addresses of labels; use a switch");
}

static void check_instruction(const culprit *c) {
    LLVMValueRef i = c->instruction, callee = callee_of(i);
    if (LLVMIsAAllocaInst(i) && (!LLVMIsAConstantInt(LLVMGetOperand(i, 0)) || LLVMGetDebugLocLine(i)))
        blame(c, "a GPU has no variable-length arrays; use a fixed size, or kp_shared_dynamic");
    if (LLVMGetDebugLocLine(i))
        check_types(c);
    if (LLVMIsAStoreInst(i))
        check_store(c);
    if (callee)
        check_callee(c, callee);
    else if (LLVMIsACallInst(i) && LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
        blame(c, "assembler runs on one target only; `kport pack` adds code for one target");
    else if (LLVMIsACallInst(i) && is_cpp(c->kernel->definition.source))
        blame(c, "a GPU cannot make a virtual call, or one through a function pointer, unless inlining shows "
                 "its target; use a template or a switch");
    else if (LLVMIsAIndirectBrInst(i))
        refuse_computed_goto(*c);
    else if (LLVMIsACallInst(i))
        blame(c,
              "a GPU cannot call through a function pointer, unless inlining shows its target; use a switch");
    values named = globals_in(i);
    FOR_EACH(global, named)
        if (LLVMIsAGlobalVariable(*global))
            check_variable(c, *global);
}

static void check_function(const program *p, const kernel *k, LLVMValueRef function, const culprit *caller,
                           void **seen) {
    FOR_INSTRUCTIONS(i, function) {
        const culprit here = {p, k, i, caller};
        LLVMValueRef callee = callee_of(i);
        if (!has_role(function, ROLE_DETAIL))
            check_instruction(&here);
        for (const culprit *c = &here; callee && c; c = c->caller)
            if (LLVMGetBasicBlockParent(LLVMGetInstructionParent(c->instruction)) == callee)
                blame(&here, "a GPU cannot run this recursion into '%s'; use a loop", source_name(callee));
        if (callee && add_to_set(seen, callee))
            check_function(p, k, callee, &here, seen);
    }
}

void refuse_unportable(unit *u) {
    EXPECT(are_pointers_resolved(u->module));
    FOR_EACH(k, u->program->kernels) {
        LLVMValueRef function = find_kernel(u->module, k);
        void *seen = NULL;
        add_to_set(&seen, function);
        check_function(u->program, k, function, NULL, &seen);
    }
    stop_on_errors();
}
