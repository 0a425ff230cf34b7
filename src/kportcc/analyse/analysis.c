#include "analysis.h"
#include "kportcc/ir/initialisers.h"
#include "kportcc/link/link.h"
#include "kportcc/link/together.h"
#include "warps.h"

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

/* What the source names, which no image's code goes beyond. */
static void read_facts(const program *p, kernel *k, LLVMModuleRef module) {
    const values reached = reached_from(find_kernel(module, k));
    measure_shared(k, module, reached);
    FOR_EACH(global, reached) {
        const variable *v = find_variable(p, *global);
        const operation_facts *facts = facts_of(operation_of(*global));
        k->threads_talk |= facts->threads_talk || orders_memory(*global);
        k->has_masks |= facts->has_masks;
        find_wait(k, *global);
        k->spec.uses |= facts->uses | (v && v->holds_pointers ? KP_USES_INDIRECT : 0);
    }
    /* <kport/cuda/warps.hpp> makes two warps of 64 lanes. */
    if (k->spec.uses & KP_FEATURE_WARP &&
        (is_cuda(k->definition.source) || (!k->spec.warp_sizes && assumes_lanes(find_kernel(module, k)))))
        k->spec.warp_sizes = k->definition.source->lanes == 64 ? 64 : 32 | 64;
}

/* Any that the refusals let pass is dead. Where an image keeps the call, it fails there. */
static void note_dead_symbols(program *p, kernel *k, LLVMModuleRef module) {
    const values reached = reached_from(find_kernel(module, k));
    FOR_EACH(global, reached)
        if (is_missing(*global)) {
            PUSH(p->dead_symbols, text_of("%s", name_of(*global)));
            k->spec.uses |= KP_USES_REPORT;
        }
}

/* Every CUDA kernel has rank 3, but most ask only for threadIdx.x. */
static unsigned count_thread_axes(const kernel *k, values reached) {
    unsigned axes = is_cuda(k->definition.source) ? 1 : k->spec.rank;
    FOR_EACH(function, reached)
        FOR_INSTRUCTIONS(i, *function)
            for (unsigned axis = axes; operation_called(i) == OP_INDEX_ALONG && axis < k->spec.rank; axis++)
                if (LLVMGetOperand(i, 0) ==
                        LLVMConstInt(LLVMTypeOf(LLVMGetOperand(i, 0)), KP_BLOCK_THREADS, false) &&
                    LLVMGetOperand(i, 1) == LLVMConstInt(LLVMTypeOf(LLVMGetOperand(i, 1)), axis, false))
                    axes = axis + 1;
    return axes;
}

static void require_code(const program *p, LLVMModuleRef module) {
    FOR_EACH(k, p->kernels)
        if (!find_kernel(module, k) || LLVMIsDeclaration(find_kernel(module, k)))
            error_at(k->place, "kernel '%s' gives no code; take `inline` away", k->spec.name);
}

void analyse(program *p, LLVMModuleRef module) {
    read_marks(p, module);
    expand_shared_initialisers(module);
    lay_out_variables(p, module);
    require_code(p, module);
    stop_on_errors();
    /* What is refused does not depend on -O. */
    program optimised = *p;
    optimised.options.level = 1;
    unit u = {&optimised, NATIVE_FAMILY, .module = module};
    forget_source(module);
    resolve_pointers(&u);
    FOR_EACH(k, p->kernels)
        if (is_cuda(k->definition.source)) {
            k->apart = find_meeting_apart(find_kernel(module, k), true);
            k->is_apart_in_rows = k->apart.file && find_meeting_apart(find_kernel(module, k), false).file;
            k->runs_in_step = counts_on_lockstep(find_kernel(module, k));
        }
    find_unwritten_meetings(&u);
    FOR_EACH(k, p->kernels) {
        read_facts(p, k, module);
        note_dead_symbols(p, k, module);
    }
    tidy_cpp(&u);
    FOR_EACH(k, p->kernels) {
        const values reached = reached_from(find_kernel(module, k));
        refuse_unportable(p, k, find_kernel(module, k));
        k->thread_axes = count_thread_axes(k, reached);
        FOR_EACH(global, reached)
            k->spec.uses |= uses_of_code(*global);
    }
    stop_on_errors();
}
