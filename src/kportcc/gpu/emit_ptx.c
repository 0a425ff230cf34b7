/* Writes the PTX image. A simple entry that has warps or reads the constant bank is listed as a lean one.
 * Expects: a unit with its machine, and valid IR.
 * Leaves: the image among the unit's, and a module on which no pass may run. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"
#include "quirks/shared/gpu.h"

static bool is_lean(const unit *u, const kp_blob_entry *e) {
    const kernel *k = &u->program->kernels.items[e->kernel];
    bool found = k->spec.uses & KP_FEATURE_WARP;
    values reached = reached_from(find_entry(u->module, k, e->kind));
    FOR_EACH(global, reached)
        found |= starts_with(name_of(*global), KP_CONSTANT_COPY);
    return found && e->kind == KP_ENTRY_SIMPLE;
}

void emit_ptx(unit *u) {
    EXPECT(u->machine);
    kp_blob_image image = describe_image(u, KP_IMAGE_PTX);
    for (kp_blob_entry *e = image.entries; e < image.entries + image.entry_count; e++)
        e->kind = is_lean(u, e) ? KP_ENTRY_LEAN : e->kind;
    image.warp_size = 32;
    hurry_preparation();
    add_image(u, image, emit(u->module, u->machine, LLVMAssemblyFile));
}
