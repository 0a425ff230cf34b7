/* Links libclc, which is the math library of PTX and HSACO. It is large, so only if a kernel calls it.
 * Expects: an entry for each kernel, and math under the library's names.
 * Leaves: a body for each of those functions. */
#include "gpu.h"
#include "kportcc/base/inputs.h"
#include "kportcc/base/toolchain.h"

#include <unistd.h>

static bool calls_math(const program *p, LLVMModuleRef module) {
    FOR_EACH(k, p->kernels) {
        LLVMValueRef entry = find_entry(module, k, KP_ENTRY_GENERAL);
        EXPECT(entry);
        values reached = reached_from(entry);
        FOR_EACH(global, reached)
            if (starts_with(name_of(*global), "_Z") && LLVMIsDeclaration(*global))
                return true;
    }
    return false;
}

void link_libclc(unit *u) {
    if (!calls_math(u->program, u->module))
        return;
    const char *path = toolchain_path(u->family == FAMILY_PTX ? KP_LIBCLC "/nvptx64--nvidiacl.bc"
                                                              : KP_LIBCLC "/amdgcn-amd-amdhsa.bc");
    if (access(path, R_OK))
        die("GPU math needs %s; install libclc " KP_LLVM_MAJOR ", or leave cuda and hip out of --targets",
            path);
    note_program(path);
    link_library(u->module, read_library(path));
}
