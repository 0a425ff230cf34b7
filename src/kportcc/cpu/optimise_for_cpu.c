/* Runs LLVM's optimiser, whose vectoriser takes the straight loops that kport's has left to it.
 * Expects: a machine.
 * Leaves: optimised IR. */
#include "cpu.h"
#include "kportcc/base/expect.h"
#include "quirks/quirks.h"

void optimise_for_cpu(unit *u) {
    EXPECT(u->machine);
    /* LLVM would take several vectors a step in any small loop. Its loads then leave the order of their
     * addresses, which costs a tenth of the memory bandwidth. Sums still get several, to hide their latency.
     */
    set_llvm_option("-small-loop-cost=0");
    optimise(u->module, u->machine, u->program->options.level,
             u->program->options.vectors != VECTORS_NEVER ? hoist_for_llvm : NULL);
}
