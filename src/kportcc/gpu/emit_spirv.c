/* Writes the SPIR-V image of one variant, and has SPIRV-Tools validate it.
 * Expects: a unit with its machine, and valid IR in the subset that SPIR-V has.
 * Leaves: the image among the unit's. */
#include "gpu.h"
#include "kportcc/base/process.h"
#include "kportcc/emit/codegen.h"
#include "quirks/shared/gpu.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

static void validate(bytes code) {
    size_t count = code.size / sizeof(uint32_t);
    uint32_t *aligned = memcpy(allocate(count, sizeof *aligned), code.data, count * sizeof *aligned);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_3);
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(context, aligned, count, &diagnostic) != SPV_SUCCESS)
        fail_inside(text_of("invalid SPIR-V: %s", diagnostic ? diagnostic->error : ""));
    spvContextDestroy(context);
}

static bytes write_spirv(const unit *u) {
    return emit(u->module, u->machine, LLVMObjectFile);
}

void emit_spirv(unit *u) {
    EXPECT(u->machine);
    kp_blob_image image = describe_image(u, KP_IMAGE_SPIRV);
    if (u->variant.is_direct)
        image.code.target = KP_TARGET_SPIRV_DIRECT;
    image.features = u->variant.features;
    image.warp_size = u->variant.warp_size;
    const bytes code = with_fresh_ids(write_spirv, u);
    validate(code);
    add_image(u, image, code);
}
