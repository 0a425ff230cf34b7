/* Tells the back end how many threads a block may have, which bounds the registers that it gives each.
 * Expects: both entries of each kernel.
 * Leaves: the bound as an attribute. In PTX only a kernel that states one has it. */
#include "gpu.h"

#include <inttypes.h>

enum { MOST_THREADS = 1024 };

void limit_blocks(unit *u) {
    bool is_ptx = u->family == FAMILY_PTX;
    FOR_EACH(k, u->program->kernels) {
        bool has_bound = k->spec.max_block && k->spec.max_block <= MOST_THREADS;
        uint64_t most = has_bound ? k->spec.max_block : MOST_THREADS;
        for (kp_entry_kind kind = KP_ENTRY_GENERAL; kind <= KP_ENTRY_SIMPLE; kind++) {
            LLVMValueRef entry = find_entry(u->module, k, kind);
            EXPECT(entry);
            if (!is_ptx)
                set_attribute(entry, "amdgpu-flat-work-group-size", text_of("1,%" PRIu64, most));
            else if (has_bound)
                set_attribute(entry, "nvvm.maxntid", text_of("%" PRIu64, most));
        }
    }
}
