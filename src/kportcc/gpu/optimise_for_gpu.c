/* Runs LLVM's optimiser for a card, without what the front end assumed of frames and denormal numbers.
 * Expects: a unit with its machine.
 * Leaves: optimised IR, with no unused function. */
#include "gpu.h"
#include "quirks/quirks.h"

void optimise_for_gpu(unit *u) {
    EXPECT(u->machine);
    FOR_FUNCTIONS(f, u->module) {
        set_attribute(f, "frame-pointer", NULL);
        set_attribute(f, "denormal-fp-math", NULL);
        set_attribute(f, "denormal-fp-math-f32", NULL);
    }
    optimise(u->module, u->machine, u->program->options.gpu_level, NULL);
}
