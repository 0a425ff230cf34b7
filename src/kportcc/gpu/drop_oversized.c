/* Drops, with a warning, each kernel that has more shared memory or stack than a card allows. One such would
 * fail the whole image.
 * Expects: any IR. It follows the optimiser, which removes most variables.
 * Leaves: both entries of a kernel or neither, and no unused global. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"

#include <inttypes.h>

enum {
    PTX_SHARED_BYTES = 48 << 10,
    PTX_STACK_BYTES = 500 << 10,
    AMD_SHARED_BYTES = 64 << 10,
    AMD_STACK_BYTES = 120 << 10
};
enum { SHARED_SPACE = 3 };

static uint64_t shared_bytes(LLVMValueRef entry) {
    uint64_t total = 0;
    values reached = reached_from(entry);
    FOR_EACH(g, reached)
        if (LLVMIsAGlobalVariable(*g) && !LLVMIsDeclaration(*g) &&
            LLVMGetPointerAddressSpace(LLVMTypeOf(*g)) == SHARED_SPACE)
            total = kp_align_up(total, LLVMGetAlignment(*g)) + size_of_global(*g);
    return total;
}

void drop_oversized(unit *u) {
    bool is_ptx = u->family == FAMILY_PTX;
    uint64_t most_shared = is_ptx ? PTX_SHARED_BYTES : AMD_SHARED_BYTES,
             most_stack = is_ptx ? PTX_STACK_BYTES : AMD_STACK_BYTES;
    kp_blob_image image = describe_image(u, KP_IMAGE_PTX);
    for (const kp_blob_entry *e = image.entries; e < image.entries + image.entry_count; e++) {
        const kernel *k = &u->program->kernels.items[e->kernel];
        LLVMValueRef entry = find_entry(u->module, k, e->kind);
        uint64_t shared = entry ? shared_bytes(entry) : 0;
        if (!entry || (shared <= most_shared && e->stack_bytes <= most_stack))
            continue;
        bool is_shared = shared > most_shared;
        warning_at(k->place,
                   "kernel '%s' will not run on %s: it has %" PRIu64
                   " bytes of %s, and the limit is %" PRIu64,
                   k->spec.name, family_name(u->family), is_shared ? shared : e->stack_bytes,
                   is_shared ? "static shared memory" : "stack", is_shared ? most_shared : most_stack);
        drop_kernel(u->module, k);
    }
    run_passes(u, "globaldce");
}
