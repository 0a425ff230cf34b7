/* SPIR-V images. A device refuses a whole module for one capability that it lacks, so kernels are grouped by
 * what they need, and by the size of their sub-groups. */
#include "lower/lower.h"
#include "lowering.h"
#include "process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CAPABILITIES = KP_FEATURE_DOUBLE | KP_FEATURE_ATOMIC64 | KP_FEATURE_WARP,
    UNMARKED_WARP_SIZES = 16 | 32
};

/* The runtime's compiler optimises anyway. LLVM's full pipeline makes operations that its SPIR-V back end
 * gets wrong. Intel's GPU compiler corrupts its heap on some switches that lead to a phi. */
static const char passes[] =
    "globaldce,cgscc(inline),function(scalarizer<load-store>,sroa,early-cse<memssa>,sccp,instsimplify,"
    "lower-constant-intrinsics,lower-expect,simplifycfg,sroa,adce,lower-switch,fix-irreducible),globaldce";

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

/* Size 0 stands for a kernel without warps. */
static bool belongs(const kernel *k, uint32_t features, uint32_t warp_size) {
    uint32_t sizes = k->spec.warp_sizes ? k->spec.warp_sizes : UNMARKED_WARP_SIZES;
    return (k->spec.uses & CAPABILITIES) == features &&
           (features & KP_FEATURE_WARP ? sizes & warp_size : !warp_size);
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

static void build_group(const program *p, LLVMModuleRef all, const target *t, uint32_t features,
                        uint32_t warp_size, image_list *images) {
    bool is_empty = true;
    FOR_EACH(k, p->kernels)
        is_empty &= !belongs(k, features, warp_size);
    if (is_empty)
        return;
    LLVMModuleRef module = LLVMCloneModule(all);
    FOR_EACH(k, p->kernels) {
        if (!belongs(k, features, warp_size))
            drop_kernel(module, k);
        else if (warp_size)
            for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++)
                require_sub_group_size(find_entry(module, k, kind), warp_size);
    }
    LLVMTargetMachineRef machine = retarget(module, t->family, "", "", 0);
    fix_warp_size(module, warp_size);
    bring_into_subset(module, machine);
    kp_blob_image image = describe_image(p, module, KP_IMAGE_SPIRV, t);
    image.features = features;
    image.warp_size = warp_size;
    add_image(images, image, emit_apart(module, machine));
}

void build_spirv(const program *p, LLVMModuleRef module, const target *t, image_list *images) {
    if (p->options.fuses)
        LLVMGetOrInsertNamedMetadata(module, "opencl.enable.FP_CONTRACT",
                                     strlen("opencl.enable.FP_CONTRACT"));
    /* Of images that suit it alike, a device takes the first. */
    static const uint32_t warp_sizes[] = {0, 32, 16, 64, 8, 4, 2, 1};
    for (uint32_t features = 0; features <= CAPABILITIES; features++)
        for (size_t i = 0; i < COUNT(warp_sizes); i++)
            build_group(p, module, t, features, warp_sizes[i], images);
}
