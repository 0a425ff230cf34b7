/* Where clang evaluates `(uint8_t)300.5` itself, as in a table, it saturates at the type's own width. */
#ifndef KPORTCC_NARROWING_H
#define KPORTCC_NARROWING_H

#include "insertions.h"

/* Has each such cast go by way of 32 bits, or gives an error. It saves `insertions` with its own. */
bool widen_folded_casts(const options *o, source *s, insertion_list insertions);
/* Says what to do where clang has refused a constant for such a cast. */
void explain_refused_casts(const source *s);

#endif
