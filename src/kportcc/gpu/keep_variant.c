/* Keeps the kernels of one SPIR-V image. A device refuses a whole module for one capability that it lacks, so
 * kernels are grouped by what they need, and by the size of their sub-groups.
 * Expects: both entries of each kernel, and the twins of settle_kernels.
 * Leaves: only the variant's entries, in which the size of a sub-group is a constant. */
#include "gpu.h"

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
            EXPECT(find_entry(u->module, k, kind));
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
