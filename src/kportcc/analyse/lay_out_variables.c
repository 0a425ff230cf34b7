/* Gives each device variable its place in the module's globals, and reads its first value. Every image
 * shares those.
 * Expects: the code as clang wrote it, with the constructors of globals.
 * Leaves: both in each variable's spec, and an error for each that no device could start with. */
#include "host_symbols.h"
#include "kportcc/ir/constants.h"
#include "kportcc/ir/origins.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

/* Each family's tables say which addresses it holds. */
static void read_initial_value(const program *p, variable *v, LLVMValueRef global) {
    kp_blob_variable *spec = &v->spec;
    spec->initial_size = 0;
    if (LLVMIsNull(LLVMGetInitializer(global)))
        return;
    refuse_host_addresses(p, global, v->place);
    constant_bytes initial = initial_bytes(global);
    if (initial.is_unknown)
        error_at(v->place, "'%s' must start as numbers and whole addresses", spec->name);
    spec->initial = initial.bytes;
    spec->initial_size = spec->size;
    while (!initial.addresses.count && spec->initial_size && !initial.bytes[spec->initial_size - 1])
        spec->initial_size--;
}

/* CUDA allows a constructor that does nothing. */
static bool writes_memory(LLVMValueRef i) {
    LLVMValueRef callee = callee_of(i);
    if (LLVMIsAStoreInst(i))
        return !LLVMIsAAllocaInst(LLVMGetOperand(i, 1));
    return LLVMIsACallInst(i) && (!callee || LLVMIsDeclaration(callee)) &&
           !starts_with(name_of(callee), "llvm.lifetime.") &&
           !starts_with(name_of(callee), "llvm.invariant.");
}

static bool does_anything(LLVMValueRef initialiser) {
    const values reached = reached_from(initialiser);
    FOR_EACH(function, reached)
        FOR_INSTRUCTIONS(i, *function)
            if (writes_memory(i))
                return true;
    return false;
}

/* No constructor ever runs for a device variable, so it would start as zeros. */
static void refuse_dynamic_initialisers(const program *p, LLVMValueRef initialiser) {
    FOR_INSTRUCTIONS(i, initialiser) {
        /* What is stored, or passed after `this`, is not what is initialised. */
        LLVMValueRef object = LLVMGetNumOperands(i) && !LLVMIsALoadInst(i)
                                  ? origin_of(LLVMGetOperand(i, LLVMIsAStoreInst(i) ? 1 : 0))
                                  : NULL;
        const variable *v = LLVMIsAGlobalVariable(object) ? find_variable(p, object) : NULL;
        if (v && does_anything(initialiser)) {
            error_at(v->place,
                     "device variable '%s' has a dynamic initialiser; give it a constant one, or have "
                     "the host write it",
                     v->spec.name);
            return;
        }
    }
}

void lay_out_variables(unit *u) {
    program *p = u->program;
    LLVMModuleRef module = u->module;
    EXPECT(is_as_written(module));
    FOR_FUNCTIONS(f, module)
        if (starts_with(name_of(f), "__cxx_global_var_init"))
            refuse_dynamic_initialisers(p, f);
    uint64_t end = 0;
    FOR_EACH(v, p->variables) {
        LLVMValueRef global = LLVMGetNamedGlobal(module, v->symbol);
        if (!global || LLVMIsDeclaration(global)) {
            error_at(v->place, "'%s' is not defined here; a device variable belongs to one module",
                     v->spec.name);
            continue;
        }
        v->is_read_only = LLVMIsGlobalConstant(global);
        v->spec.size = size_of_global(global);
        /* Other targets may count on more alignment for an array than this one does. */
        v->spec.offset = kp_align_up(end, LLVMGetAlignment(global) > 16 ? LLVMGetAlignment(global) : 16);
        end = v->spec.offset + v->spec.size;
        if (end > KP_BLOB_MAX_VARIABLE_BYTES || LLVMGetAlignment(global) > KP_ALLOC_ALIGNMENT)
            error_at(
                v->place,
                "a module's device variables take at most 1 GiB, aligned to at most %d bytes; use kp_alloc",
                KP_ALLOC_ALIGNMENT);
        else
            read_initial_value(p, v, global);
    }
}
