/* The passes of the analysis, each in the file of its name. They fill in the program's kernels and variables.
 */
#ifndef KPORTCC_ANALYSE_PASSES_H
#define KPORTCC_ANALYSE_PASSES_H

#include "kportcc/link/passes.h"

#ifdef __cplusplus
extern "C" {
#endif

void read_marks(struct unit *u);
void lay_out_variables(struct unit *u);
void require_code(struct unit *u);
void find_meetings_apart(struct unit *u);
void find_lockstep(struct unit *u);
void read_facts(struct unit *u);
void choose_warp_sizes(struct unit *u);
void refuse_unportable(struct unit *u);
void read_live_facts(struct unit *u);

#ifdef __cplusplus
}
#endif
#endif
