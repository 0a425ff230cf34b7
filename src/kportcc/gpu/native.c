/* PTX and HSACO images. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"

#include <stdlib.h>
#include <string.h>

void aim_at_nvidia(unit *u) {
    /* The oldest ISA that has the processor, so that the oldest driver loads it. */
    static const struct {
        long sm;
        int isa;
    } isas[] = {{80, 70},  {86, 71},  {87, 74},  {90, 78}, {100, 86},
                {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    size_t row = 0;
    while (isas[row].sm < strtol(u->target->name + strlen("sm_"), NULL, 10))
        row++;
    retarget(u, u->target->name, text_of("+ptx%d", isas[row].isa), u->program->options.gpu_level);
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

static uint32_t wave_size(const target *t) {
    return starts_with(t->name, "gfx9") ? 64 : 32;
}

void aim_at_amd(unit *u) {
    retarget(u, u->target->name, text_of("+wavefrontsize%u,-unaligned-access-mode", wave_size(u->target)),
             u->program->options.gpu_level);
    set_code_object_version(u->module, u->target);
    FOR_FUNCTIONS(f, u->module)
        if (!LLVMIsDeclaration(f))
            set_attribute(f, "uniform-work-group-size", "true");
    /* It runs in the middle of the optimiser, where expose_joins() cannot. */
    set_llvm_option("-amdgpu-enable-uniform-intrinsic-combine=false");
}

void optimise_for_gpu(unit *u) {
    FOR_FUNCTIONS(f, u->module) {
        set_attribute(f, "frame-pointer", NULL);
        set_attribute(f, "denormal-fp-math", NULL);
        set_attribute(f, "denormal-fp-math-f32", NULL);
    }
    optimise(u, u->program->options.gpu_level, false);
}

void emit_ptx(unit *u) {
    kp_blob_image image = describe_image(u, KP_IMAGE_PTX);
    image.warp_size = 32;
    add_image(u, image, emit(u->module, u->machine, LLVMAssemblyFile));
}

void emit_hsaco(unit *u) {
    kp_blob_image image = describe_image(u, KP_IMAGE_HSACO);
    image.warp_size = wave_size(u->target);
    words flags = {0};
    PUSH(flags, "--no-undefined");
    add_image(u, image, link_shared(u->target->name, emit(u->module, u->machine, LLVMObjectFile), flags));
}
