/* Takes code out of a source, and keeps a record of what it declared. */
#ifndef KPORTCC_OMISSIONS_H
#define KPORTCC_OMISSIONS_H

#include "spans.h"

bool has_mark(CXCursor cursor, const char *mark);
/* nvcc lets a kernel call a constexpr function without a mark. */
bool is_for_device(CXCursor cursor);
/* clang reads a parameter of an unknown type as an int, and may then take the marks from an overload. */
bool is_written_for_device(const reading *r, CXCursor cursor);
/* Whether the tokens before a function's body leave its type to that. */
bool is_deduced(span head);

/* Each takes the reason, which is NULL for a host function. */
/* Leaves a function or a class declared, so that it is found as before and its use is an error. False if
 * the body cannot be told from the rest. */
bool omit_body(const reading *r, CXCursor cursor, const fault *why);
/* Takes out all that the span declares, unless a kernel is among that. `owner` may be a null cursor. */
void omit_span(const reading *r, span whole, CXCursor owner, const fault *why);
/* Takes one declaration out of the definition of the macro that makes it. */
void omit_from_macro(const reading *r, CXCursor cursor);

/* A template that has lost its body cannot be instantiated, which clang says only when it makes code. */
void skip_instantiations(const reading *r);

/* faults.c */
enum { MOST_ATTEMPTS = 100 };
typedef bool permission(const void *context, const reading *r, const fault *f, CXCursor owner);
/* Takes out each declaration that has an error, or only its body, where that is permitted. */
void skip_faulty(const reading *r, permission *may_go, const void *context);
/* The declaration, taken out before, that an error names. */
const skipped *skipped_in(const source *s, const char *error);
/* Of the errors that are left, gives those that kportcc can explain, and then stops. */
void report_faults(const reading *r);
void note_why_skipped(const skipped *gone);

/* What the lookup of a declaration goes by. */
skipped describe_declaration(CXCursor cursor);

#endif
