/* Small steps on libclang. */
#ifndef KPORTCC_CURSORS_H
#define KPORTCC_CURSORS_H

#include "kportcc/base/program.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) cursors;

const char *take_string(CXString string);
const char *spelling_of(CXCursor cursor);
place place_at(CXSourceLocation location);
place place_of(CXCursor cursor);
cursors children_of(CXCursor cursor);
/* What a source declares outside functions and classes, in any namespace. */
cursors declarations_in(const source *s);
/* The names of the scopes around a declaration and its own, with `between` between them. */
const char *scoped_name(CXCursor cursor, const char *between);
/* What follows `start` in one of a declaration's annotations, or NULL. */
const char *annotation(CXCursor cursor, const char *start);

#endif
