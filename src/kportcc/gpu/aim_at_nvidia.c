/* Chooses the processor and the version of PTX, and tunes LLVM for ptxas.
 * Expects: a target no newer than the table below.
 * Leaves: the unit with its machine, and each function with that processor. */
#include "gpu.h"
#include "kportcc/emit/codegen.h"

#include <stdlib.h>
#include <string.h>

void aim_at_nvidia(unit *u) {
    /* The oldest ISA that has the processor, so that the oldest driver loads it. */
    static const struct {
        long sm;
        int isa;
    } isas[] = {{80, 70},  {86, 71},  {87, 74},  {90, 78}, {100, 86},
                {103, 88}, {110, 90}, {120, 87}, {121, 88}};
    const long sm = strtol(u->target->name + strlen("sm_"), NULL, 10);
    EXPECT(sm <= isas[COUNT(isas) - 1].sm);
    size_t row = 0;
    while (isas[row].sm < sm)
        row++;
    retarget(u, u->target->name, text_of("+ptx%d", isas[row].isa), u->program->options.gpu_level);
    /* ptxas unrolls again, and is tuned to nvcc's four copies of a body. */
    set_llvm_option("-unroll-max-count=4");
    set_llvm_option("-unroll-partial-threshold=200");
}
