#include "gpu.h"
#include "kportcc/base/process.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

void validate_spirv(bytes code) {
    size_t count = code.size / sizeof(uint32_t);
    uint32_t *aligned = memcpy(allocate(count, sizeof *aligned), code.data, count * sizeof *aligned);
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_3);
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(context, aligned, count, &diagnostic) != SPV_SUCCESS)
        fail_inside(text_of("invalid SPIR-V: %s", diagnostic ? diagnostic->error : ""));
    spvContextDestroy(context);
}
