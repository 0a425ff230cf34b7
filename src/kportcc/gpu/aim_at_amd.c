/* Chooses the processor, the size of a wave and the version of the code object.
 * Expects: the front end's flag for that version.
 * Leaves: the unit with its machine, and each function with that processor. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"
#include "quirks/shared/gpu.h"

#include <string.h>

/* ROCm 5 loads version 4, and a generic target needs 6, where the front end's code for 4 holds too. Copies of
 * a module share the flag, so each target sets it. */
static void set_code_object_version(LLVMModuleRef module, const target *t) {
    LLVMValueRef version =
        LLVMConstInt(LLVMInt32TypeInContext(ir_context()), ends_with(t->name, "-generic") ? 600 : 400, false);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags"), length;
    LLVMValueRef *flags = allocate(count, sizeof *flags);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    LLVMValueRef flag = NULL;
    for (unsigned i = 0; i < count; i++)
        if (!strcmp(LLVMGetMDString(LLVMGetOperand(flags[i], 1), &length), "amdhsa_code_object_version"))
            flag = flags[i];
    EXPECT(flag);
    LLVMReplaceMDNodeOperandWith(flag, 2, LLVMValueAsMetadata(version));
}

void aim_at_amd(unit *u) {
    retarget(u, u->target->name, text_of("+wavefrontsize%u,-unaligned-access-mode", wave_size(u->target)),
             u->program->options.gpu_level);
    set_code_object_version(u->module, u->target);
    FOR_FUNCTIONS(f, u->module)
        if (!LLVMIsDeclaration(f))
            set_attribute(f, "uniform-work-group-size", "true");
    distrust_uniform_lanes();
}
