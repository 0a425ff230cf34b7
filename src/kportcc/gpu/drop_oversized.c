/* What a PTX or HSACO image may hold. */
#include "gpu.h"
#include "kportcc/base/process.h"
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

/* One kernel past a limit would fail the whole image. */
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

/* A driver would find out only when it loads the image. */
void refuse_undefined(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && !starts_with(name_of(f), "llvm."))
            fail_inside(text_of("%s has no function '%s'", u->target->name, name_of(f)));
}

void limit_blocks(unit *u) {
    bool is_ptx = u->family == FAMILY_PTX;
    FOR_EACH(k, u->program->kernels) {
        uint64_t most = k->spec.max_block && k->spec.max_block <= 1024 ? k->spec.max_block
                        : is_ptx                                       ? 0
                                                                       : 1024;
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; most && kind <= KP_ENTRY_SIMPLE; kind++)
            set_attribute(find_entry(u->module, k, kind),
                          is_ptx ? "nvvm.maxntid" : "amdgpu-flat-work-group-size",
                          text_of("%s%" PRIu64, is_ptx ? "" : "1,", most));
    }
}
