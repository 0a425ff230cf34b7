/* Takes code out of a source, and keeps a record of what it declared. */
#ifndef KPORTCC_OMISSIONS_H
#define KPORTCC_OMISSIONS_H

#include "spans.h"

bool has_mark(CXCursor cursor, const char *mark);
/* nvcc lets a kernel call a constexpr function without a mark. */
bool is_for_device(CXCursor cursor);
/* clang reads a parameter of an unknown type as an int, and may then take the marks from an overload. */
bool is_written_for_device(const reading *r, CXCursor cursor);

/* Each takes the reason, which is NULL for a host function. */
/* Leaves a function or a class declared, so that it is found as before and its use is an error. False if
 * the body cannot be told from the rest. */
bool omit_body(const reading *r, CXCursor cursor, const fault *why);
/* Takes out all that the span declares, unless a kernel is among that. `owner` may be a null cursor. */
void omit_span(const reading *r, span whole, CXCursor owner, const fault *why);
/* Takes one declaration out of the definition of the macro that makes it. */
void omit_from_macro(const reading *r, CXCursor cursor);

/* What the lookup of a declaration goes by. */
skipped describe_declaration(CXCursor cursor);

#endif
