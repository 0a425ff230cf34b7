/* The headers that only the host's code in a CUDA source needs. */
#ifndef KPORTCC_HEADERS_H
#define KPORTCC_HEADERS_H

#include "spans.h"

/* Takes out each #include of a well-known library, or of what --skip-header names. */
void skip_headers(const reading *r);
/* Takes out the #include that has this place, if one has. */
void skip_include_at(span at);
/* Any other may have had a macro for the kernels. */
void refuse_missing_headers(const reading *r);

#endif
