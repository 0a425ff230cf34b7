/* The meetings that a kernel needs and its source does not have: in waits, around volatile shared memory, and
 * where lanes part before a warp operation that has no mask. */
#ifndef KPORTCC_TOGETHER_H
#define KPORTCC_TOGETHER_H

#include "kportcc/ir/unit.h"

/* For the analysis: adds as much as shows which kernels have any. */
pass find_unwritten_meetings;
pass add_unwritten_meetings;

#endif
