#include "analysis.h"
#include "kportcc/ir/initialisers.h"

enum { MOST_SHARED_ALIGNMENT = 4096, MOST_SHARED_BYTES = 1 << 30 };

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

/* In the module's order, as bind.c lays them out; leaving some out there can only make it less. */
static void measure_shared(kernel *k, LLVMModuleRef module, values reached) {
    void *own = NULL;
    FOR_EACH(global, reached)
        add_to_set(&own, *global);
    uint64_t *total = &k->spec.static_shared_bytes;
    FOR_GLOBALS(g, module) {
        if (!is_host_shared_array(g) || add_to_set(&own, g))
            continue;
        *total = kp_align_up(*total, LLVMGetAlignment(g)) + size_of_global(g);
        if (LLVMGetAlignment(g) > MOST_SHARED_ALIGNMENT || *total > MOST_SHARED_BYTES)
            error_at(k->place, "kernel '%s' has shared memory of over 1 GiB, or aligned to over %d bytes",
                     k->spec.name, MOST_SHARED_ALIGNMENT);
    }
}

void analyse(program *p, LLVMModuleRef module) {
    read_marks(p, module);
    expand_shared_initialisers(module);
    lay_out_variables(p, module);
    FOR_EACH(k, p->kernels) {
        LLVMValueRef function = LLVMGetNamedFunction(module, k->spec.name);
        if (!function || LLVMIsDeclaration(function)) {
            error_at(k->place, "kernel '%s' gives no code; take `inline` or its assembler name away",
                     k->spec.name);
            continue;
        }
        values reached = reached_from(function);
        refuse_unportable(p, k, reached);
        measure_shared(k, module, reached);
        FOR_EACH(global, reached) {
            const variable *v = find_variable(p, *global);
            const operation_facts *facts = facts_of(operation_of(*global));
            k->threads_talk |= facts->threads_talk;
            k->has_masks |= operation_of(*global) == OP_USES_MASKS;
            k->spec.uses |=
                facts->uses | uses_of_code(*global) | (v && v->holds_pointers ? KP_USES_INDIRECT : 0);
        }
    }
    stop_on_errors();
}
