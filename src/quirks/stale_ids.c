/* LLVM 22.1, SPIR-V: the back end keeps ids from one module to the next, and mixes them up (llvm 160613).
 * Each module gets a process of its own. */
#include "known.h"
#include "kportcc/base/process.h"
#include "shared/gpu.h"

#include <unistd.h>

bytes with_fresh_ids(bytes (*write)(const unit *u), const unit *u) {
    if (!quirk_is_on("stale_ids"))
        return write(u);
    pid_t child = start_child();
    if (child == 0) {
        write_scratch("group.spv", write(u));
        _exit(0);
    }
    if (await_child(child) != SUCCEEDED)
        fail_inside("LLVM's SPIR-V back end failed");
    return read_file(scratch_path("group.spv"));
}
