/* The macros that nvcc and hipcc define. A source is analysed once, so they are the same on every target. */
#ifndef KPORTCC_VENDORS_H
#define KPORTCC_VENDORS_H

#include "edits.h"

words vendor_flags(const options *o, const source *s);
/* Hides the macros by which clang tells the target. Those that the vendors have too are among the flags. */
void respell_target_macros(const draft *d);

/* The lanes that -D gives a wavefront, or 0. */
unsigned given_lanes(const options *o);

/* wavefronts.c: those that a HIP source takes it to have, or 0. This needs a reading WITH_DIRECTIVES. */
unsigned assumed_lanes(const options *o, const source *s);

#endif
