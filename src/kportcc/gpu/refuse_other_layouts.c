#include "gpu.h"
#include "kportcc/link/layouts.h"

void refuse_other_layouts(unit *u) {
    const values kernels = kernels_that(u, NULL);
    const values reached = reached_from_all(kernels);
    LLVMValueRef access =
        find_other_layout(u->program->layouts, reached.items, reached.count, kernels.items, kernels.count);
    if (access)
        error_at(place_in_ir(access, u->program->kernels.items->place),
                 "%s lays this struct out otherwise than the host, as it may with an _Atomic struct, an "
                 "__int128, a va_list or a lock in it; pass the kernel a struct without that member",
                 family_name(u->family));
    stop_on_errors();
}
