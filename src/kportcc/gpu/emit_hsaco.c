/* Writes the code object for one of AMD's processors, and links it.
 * Expects: a unit with its machine, and valid IR.
 * Leaves: the image among the unit's, and a module on which no pass may run. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"
#include "quirks/shared/gpu.h"

void emit_hsaco(unit *u) {
    EXPECT(u->machine);
    kp_blob_image image = describe_image(u, KP_IMAGE_HSACO);
    image.warp_size = wave_size(u->target);
    image.takes_sizes = true;
    words flags = {0};
    PUSH(flags, "--no-undefined");
    hurry_preparation();
    add_image(u, image, link_shared(u->target->name, emit(u->module, u->machine, LLVMObjectFile), flags));
}
