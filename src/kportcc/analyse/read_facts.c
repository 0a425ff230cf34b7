/* Notes all that a kernel's source names: kport's operations, shared memory, waits, and symbols that
 * nothing defines. It comes before tidy_cpp(), so that no image's code goes beyond that.
 * Expects: pointers resolved, and the waits marked.
 * Leaves: those in each kernel, and the program's `dead_symbols`. */
#include "host_symbols.h"
#include "kportcc/ir/unit.h"
#include "passes.h"

enum { MOST_SHARED_ALIGNMENT = 4096, MOST_SHARED_BYTES = 1 << 30 };

/* In the module's order, as bind_variables() lays them out; leaving some out there can only make it less. */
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

static void find_wait(kernel *k, LLVMValueRef function) {
    FOR_INSTRUCTIONS(i, function)
        if (!k->may_wait && operation_called(i) == OP_LET_OTHERS_RUN) {
            k->may_wait = true;
            k->wait = place_in_ir(i, k->place);
        }
}

/* As C11's atomics and fences may. */
static bool orders_memory(LLVMValueRef function) {
    FOR_INSTRUCTIONS(i, function)
        if (LLVMIsAtomic(i) &&
            (LLVMIsAAtomicCmpXchgInst(i) ? LLVMGetCmpXchgSuccessOrdering(i) : LLVMGetOrdering(i)) >
                LLVMAtomicOrderingMonotonic)
            return true;
    return false;
}

static void read_global(program *p, kernel *k, LLVMValueRef global) {
    const variable *v = find_variable(p, global);
    const operation_facts *facts = facts_of(operation_of(global));
    k->threads_talk |= facts->threads_talk || orders_memory(global);
    k->has_box |= operation_of(global) == OP_USES_BOX;
    k->has_masks |= facts->has_masks;
    find_wait(k, global);
    k->spec.uses |= facts->uses | (v && v->holds_pointers ? KP_USES_INDIRECT : 0);
    /* Any that the refusals let pass is dead. Where an image keeps the call, it fails there. */
    if (is_missing(global)) {
        PUSH(p->dead_symbols, text_of("%s", name_of(global)));
        k->spec.uses |= KP_USES_REPORT;
    }
}

void read_facts(unit *u) {
    EXPECT(are_pointers_resolved(u->module));
    FOR_EACH(k, u->program->kernels) {
        const values reached = reached_from(find_kernel(u->module, k));
        measure_shared(k, u->module, reached);
        FOR_EACH(global, reached)
            read_global(u->program, k, *global);
    }
}
