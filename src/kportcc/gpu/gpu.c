/* PTX and HSACO images. */
#include "kportcc/lower/lower.h"
#include "kportcc/lower/lowering.h"
#include "kportcc/base/process.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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
static void drop_oversized(const program *p, LLVMModuleRef module, const target *t, uint64_t most_shared,
                           uint64_t most_stack) {
    const char *backend = t->family == FAMILY_PTX ? "cuda" : "hip";
    kp_blob_image image = describe_image(p, module, KP_IMAGE_PTX, t);
    for (const kp_blob_entry *e = image.entries; e < image.entries + image.entry_count; e++) {
        const kernel *k = &p->kernels.items[e->kernel];
        LLVMValueRef entry = find_entry(module, k, e->kind);
        uint64_t shared = entry ? shared_bytes(entry) : 0;
        if (!entry || (shared <= most_shared && e->stack_bytes <= most_stack))
            continue;
        bool is_shared = shared > most_shared;
        warning_at(k->place,
                   "kernel '%s' will not run on %s: it has %" PRIu64
                   " bytes of %s, and the limit is %" PRIu64,
                   k->spec.name, backend, is_shared ? shared : e->stack_bytes,
                   is_shared ? "static shared memory" : "stack", is_shared ? most_shared : most_stack);
        drop_kernel(module, k);
    }
    run_passes(module, NULL, "globaldce");
}

/* A driver would find out only when it loads the image. */
static void refuse_undefined(LLVMModuleRef module, const target *t) {
    FOR_FUNCTIONS(f, module)
        if (LLVMIsDeclaration(f) && LLVMGetFirstUse(f) && !starts_with(name_of(f), "llvm."))
            fail_inside(text_of("%s has no function '%s'", t->name, name_of(f)));
}

static kp_blob_image finish(const program *p, LLVMModuleRef module, LLVMTargetMachineRef machine,
                            const target *t) {
    FOR_FUNCTIONS(f, module) {
        set_attribute(f, "frame-pointer", NULL);
        set_attribute(f, "denormal-fp-math", NULL);
        set_attribute(f, "denormal-fp-math-f32", NULL);
    }
    optimise(module, machine, p->options.gpu_level, false);
    bool is_ptx = t->family == FAMILY_PTX;
    drop_oversized(p, module, t, is_ptx ? PTX_SHARED_BYTES : AMD_SHARED_BYTES,
                   is_ptx ? PTX_STACK_BYTES : AMD_STACK_BYTES);
    refuse_undefined(module, t);
    return describe_image(p, module, is_ptx ? KP_IMAGE_PTX : KP_IMAGE_HSACO, t);
}

static void limit_blocks(const program *p, LLVMModuleRef module, const char *attribute, const char *start,
                         uint64_t otherwise) {
    FOR_EACH(k, p->kernels) {
        uint64_t most = k->spec.max_block && k->spec.max_block <= 1024 ? k->spec.max_block : otherwise;
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; most && kind <= KP_ENTRY_SIMPLE; kind++)
            set_attribute(find_entry(module, k, kind), attribute, text_of("%s%" PRIu64, start, most));
    }
}

void build_ptx(const program *p, LLVMModuleRef module, const target *t, image_list *images) {
    /* The oldest ISA that has the processor, so that the oldest driver loads it. */
    static const struct {
        long sm;
        int isa;
    } isas[] = {{80, 70},  {86, 71},  {87, 74},  {90, 78}, {100, 86},
                {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    size_t row = 0;
    while (isas[row].sm < strtol(t->name + strlen("sm_"), NULL, 10))
        row++;
    LLVMTargetMachineRef machine =
        retarget(module, t->family, t->name, text_of("+ptx%d", isas[row].isa), p->options.gpu_level);
    limit_blocks(p, module, "nvvm.maxntid", "", 0);
    kp_blob_image image = finish(p, module, machine, t);
    image.warp_size = 32;
    add_image(images, image, emit(module, machine, LLVMAssemblyFile));
}

/* ROCm 5 loads version 4, and a generic target needs 6, where the front end's code for 4 holds too. Copies of
 * a module share the flag, so each target sets it. */
static void set_code_object_version(LLVMModuleRef module, const target *t) {
    LLVMValueRef version =
        LLVMConstInt(LLVMInt32TypeInContext(ir_context()), ends_with(t->name, "-generic") ? 600 : 400, false);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags"), length;
    LLVMValueRef *flags = allocate(count, sizeof *flags);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (unsigned i = 0; i < count; i++)
        if (!strcmp(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &length), "amdhsa_code_object_version"))
            LLVMReplaceMDNodeOperandWith(flags[i], 2, LLVMValueAsMetadata(version));
}

void build_hsaco(const program *p, LLVMModuleRef module, const target *t, image_list *images) {
    uint32_t warp_size = starts_with(t->name, "gfx9") ? 64 : 32;
    LLVMTargetMachineRef machine =
        retarget(module, t->family, t->name, text_of("+wavefrontsize%u,-unaligned-access-mode", warp_size),
                 p->options.gpu_level);
    set_code_object_version(module, t);
    limit_blocks(p, module, "amdgpu-flat-work-group-size", "1,", 1024);
    FOR_FUNCTIONS(f, module)
        if (!LLVMIsDeclaration(f))
            set_attribute(f, "uniform-work-group-size", "true");
    /* It runs in the middle of the optimiser, where expose_joins() cannot. */
    set_llvm_option("-amdgpu-enable-uniform-intrinsic-combine=false");
    kp_blob_image image = finish(p, module, machine, t);
    split_misaligned_accesses(module);
    run_passes(module, machine, "function(sroa)");
    FOR_FUNCTIONS(f, module)
        expose_joins(f);
    image.warp_size = warp_size;
    words flags = {0};
    PUSH(flags, "--no-undefined");
    add_image(images, image, link_shared(t->name, emit(module, machine, LLVMObjectFile), flags));
}
