/* SPIR-V images. A device refuses a whole module for one capability that it lacks, so kernels are grouped by
 * what they need, and by the size of their sub-groups. */
#include "gpu.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/codegen.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CAPABILITIES = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64 | KP_FEATURE_WARP,
    UNMARKED_WARP_SIZES = 16 | 32
};

static void fix_warp_size(LLVMModuleRef module, uint32_t size) {
    LLVMValueRef question = function_for(module, OP_SUB_GROUP_SIZE);
    for (LLVMUseRef use = question ? LLVMGetFirstUse(question) : NULL; use; use = LLVMGetNextUse(use))
        LLVMReplaceAllUsesWith(LLVMGetUser(use), LLVMConstInt(LLVMTypeOf(LLVMGetUser(use)), size, false));
    erase_operation(module, OP_SUB_GROUP_SIZE);
}

/* In C, clang ignores the attribute that would say this. */
static void require_sub_group_size(LLVMValueRef entry, uint32_t size) {
    static const char name[] = "intel_reqd_sub_group_size";
    LLVMMetadataRef value =
        LLVMValueAsMetadata(LLVMConstInt(LLVMInt32TypeInContext(ir_context()), size, false));
    LLVMGlobalSetMetadata(entry, LLVMGetMDKindIDInContext(ir_context(), name, sizeof name - 1),
                          LLVMMDNodeInContext2(ir_context(), &value, 1));
}

/* The back end keeps ids from one module to the next, and mixes them up, so each gets a process of its own.
 */
static bytes emit_apart(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    pid_t child = start_child();
    if (child == 0) {
        write_scratch("group.spv", emit(module, machine, LLVMObjectFile));
        _exit(0);
    }
    if (await_child(child) != SUCCEEDED)
        fail_inside("LLVM's SPIR-V back end failed");
    bytes code = read_file(scratch_path("group.spv"));
    validate_spirv(code);
    return code;
}

static LLVMValueRef direct_twin(LLVMModuleRef module, const kernel *k, kp_entry_kind kind) {
    return LLVMGetNamedFunction(module, text_of("%s" DIRECT_TWIN, entry_symbol(k, kind)));
}

static void take_twin(LLVMModuleRef module, const kernel *k, kp_entry_kind kind) {
    LLVMValueRef twin = direct_twin(module, k, kind);
    if (!twin)
        return;
    LLVMDeleteFunction(find_entry(module, k, kind));
    set_name(twin, entry_symbol(k, kind));
}

static bool belongs(const kernel *k, LLVMModuleRef module, variant v) {
    uint32_t sizes = is_cuda(k->definition.source) ? cpu_warp_size(k)
                     : k->spec.warp_sizes          ? k->spec.warp_sizes
                                                   : UNMARKED_WARP_SIZES;
    return (k->spec.uses & CAPABILITIES) == v.features &&
           (v.features & KP_FEATURE_WARP ? sizes & v.warp_size : !v.warp_size) &&
           (!v.is_direct || direct_twin(module, k, KP_ENTRY_GENERAL) ||
            direct_twin(module, k, KP_ENTRY_SIMPLE));
}

static bool has_kernels(const unit *u, variant v) {
    FOR_EACH(k, u->program->kernels)
        if (belongs(k, u->module, v))
            return true;
    return false;
}

variant_list spirv_variants(const unit *u) {
    /* Of images that suit it alike, a device takes the first. */
    static const uint32_t warp_sizes[] = {0, 32, 16, 64, 8, 4, 2, 1};
    variant_list variants = {0};
    for (uint32_t features = 0; features <= CAPABILITIES; features++)
        for (size_t i = 0; i < 2 * COUNT(warp_sizes); i++) {
            variant v = {features, warp_sizes[i / 2], .is_direct = i % 2};
            if (has_kernels(u, v))
                PUSH(variants, v);
        }
    return variants;
}

void keep_variant(unit *u) {
    FOR_EACH(k, u->program->kernels) {
        if (!belongs(k, u->module, u->variant)) {
            drop_kernel(u->module, k);
            continue;
        }
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++) {
            if (u->variant.is_direct)
                take_twin(u->module, k, kind);
            if (u->variant.warp_size)
                require_sub_group_size(find_entry(u->module, k, kind), u->variant.warp_size);
        }
    }
    FOR_FUNCTIONS(f, u->module)
        if (ends_with(name_of(f), DIRECT_TWIN))
            LLVMSetLinkage(f, LLVMInternalLinkage);
    fix_warp_size(u->module, u->variant.warp_size);
}

void aim_at_spirv(unit *u) {
    static const char fuses[] = "opencl.enable.FP_CONTRACT";
    retarget(u, "", "", 0);
    if (u->program->options.fuses)
        LLVMGetOrInsertNamedMetadata(u->module, fuses, sizeof fuses - 1);
}

void peel_strides(unit *u) {
    FOR_FUNCTIONS(f, u->module)
        if (has_role(f, ROLE_SIMPLE_ENTRY))
            peel_stride_loops(f);
}

void emit_spirv(unit *u) {
    kp_blob_image image = describe_image(u, KP_IMAGE_SPIRV);
    if (u->variant.is_direct)
        image.code.target = KP_TARGET_SPIRV_DIRECT;
    image.features = u->variant.features;
    image.warp_size = u->variant.warp_size;
    add_image(u, image, emit_apart(u->module, u->machine));
}
