/* SPIR-V images. A device refuses a whole module for one capability that it lacks, so kernels are grouped by
 * what they need, and by the size of their sub-groups. */
#include "kportcc/lower/lower.h"
#include "kportcc/lower/lowering.h"
#include "kportcc/base/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CAPABILITIES = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64 | KP_FEATURE_WARP,
    UNMARKED_WARP_SIZES = 16 | 32
};

typedef struct group {
    uint32_t features;
    uint32_t warp_size; /* 0 for kernels without warps */
    bool is_direct;     /* a second image, of the kernels that take rounds only for PoCL's sake */
} group;

/* The runtime's compiler optimises anyway. LLVM's full pipeline makes operations that its SPIR-V back end
 * gets wrong. Intel's GPU compiler corrupts its heap on some switches that lead to a phi. */
static const char passes[] =
    "globaldce,cgscc(inline),function(scalarizer<load-store>,sroa,early-cse<memssa>,sccp,instsimplify,"
    "lower-constant-intrinsics,lower-expect,simplifycfg,dse,sroa,adce,lower-switch,fix-irreducible),"
    "globaldce";

static void bring_into_subset(LLVMModuleRef module, LLVMTargetMachineRef machine) {
    run_passes(module, machine, passes);
    lower_builtins(module);
    lower_integers(module);
    align_variables(module);
    lower_memory_types(module);
    run_passes(module, machine, "function(dce),strip");
}

static void fix_warp_size(LLVMModuleRef module, uint32_t size) {
    LLVMValueRef question = LLVMGetNamedFunction(module, "kp_detail_sub_group_size");
    for (LLVMUseRef use = question ? LLVMGetFirstUse(question) : NULL; use; use = LLVMGetNextUse(use))
        LLVMReplaceAllUsesWith(LLVMGetUser(use), LLVMConstInt(LLVMTypeOf(LLVMGetUser(use)), size, false));
    erase_calls(module, "kp_detail_sub_group_size");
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
    LLVMSetValueName2(twin, entry_symbol(k, kind), strlen(entry_symbol(k, kind)));
}

static bool belongs(const kernel *k, LLVMModuleRef module, group g) {
    uint32_t sizes = k->spec.warp_sizes ? k->spec.warp_sizes : UNMARKED_WARP_SIZES;
    return (k->spec.uses & CAPABILITIES) == g.features &&
           (g.features & KP_FEATURE_WARP ? sizes & g.warp_size : !g.warp_size) &&
           (!g.is_direct || direct_twin(module, k, KP_ENTRY_GENERAL) ||
            direct_twin(module, k, KP_ENTRY_SIMPLE));
}

static void build_group(const program *p, LLVMModuleRef all, const target *t, group g, image_list *images) {
    bool is_empty = true;
    FOR_EACH(k, p->kernels)
        is_empty &= !belongs(k, all, g);
    if (is_empty)
        return;
    LLVMModuleRef module = LLVMCloneModule(all);
    FOR_EACH(k, p->kernels) {
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++) {
            if (g.is_direct)
                take_twin(module, k, kind);
            if (g.warp_size)
                require_sub_group_size(find_entry(module, k, kind), g.warp_size);
        }
        if (!belongs(k, all, g))
            drop_kernel(module, k);
    }
    FOR_FUNCTIONS(f, module)
        if (ends_with(name_of(f), DIRECT_TWIN))
            LLVMSetLinkage(f, LLVMInternalLinkage);
    LLVMTargetMachineRef machine = retarget(module, t->family, "", "", 0);
    fix_warp_size(module, g.warp_size);
    bring_into_subset(module, machine);
    kp_blob_image image = describe_image(p, module, KP_IMAGE_SPIRV, t);
    image.code.target = g.is_direct ? KP_TARGET_SPIRV_DIRECT : t->name;
    image.features = g.features;
    image.warp_size = g.warp_size;
    add_image(images, image, emit_apart(module, machine));
}

void build_spirv(const program *p, LLVMModuleRef module, const target *t, image_list *images) {
    if (p->options.fuses)
        LLVMGetOrInsertNamedMetadata(module, "opencl.enable.FP_CONTRACT",
                                     strlen("opencl.enable.FP_CONTRACT"));
    /* Of images that suit it alike, a device takes the first. */
    static const uint32_t warp_sizes[] = {0, 32, 16, 64, 8, 4, 2, 1};
    for (uint32_t features = 0; features <= CAPABILITIES; features++)
        for (size_t i = 0; i < COUNT(warp_sizes); i++) {
            build_group(p, module, t, (group){features, warp_sizes[i], false}, images);
            build_group(p, module, t, (group){features, warp_sizes[i], true}, images);
        }
}
