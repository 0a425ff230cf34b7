/* Small steps on libclang. */
#ifndef KPORTCC_CURSORS_H
#define KPORTCC_CURSORS_H

#include "kportcc/base/program.h"

#include <clang-c/Index.h>

typedef LIST(CXCursor) cursors;

typedef struct diagnostic {
    const char *text;
    CXSourceLocation location;
} diagnostic;

typedef LIST(diagnostic) diagnostics;

/* The errors, or else the warnings. */
diagnostics diagnostics_of(const source *s, bool are_errors);

const char *take_string(CXString string);
const char *spelling_of(CXCursor cursor);
place place_at(CXSourceLocation location);
size_t offset_of(CXSourceLocation location);
place place_of(CXCursor cursor);
cursors children_of(CXCursor cursor);
/* What a source declares outside functions and classes, in any namespace. */
cursors declarations_in(const source *s);
/* The names of the scopes around a declaration and its own, with `between` between them. */
const char *scoped_name(CXCursor cursor, const char *between);
/* What follows `start` in one of a declaration's annotations, or NULL. */
const char *annotation(CXCursor cursor, const char *start);
/* The function, class or namespace in which lookup finds a declaration, or else the unit. */
CXCursor scope_of(CXCursor cursor);
/* Without a template's arguments. "" if it has none. */
const char *plain_name(CXCursor cursor);
/* Of the name or number that the text starts with. */
size_t word_length(const char *text);
/* The pattern is a shell's, with `@(a|b)` and its kin. */
bool matches(const char *pattern, const char *text);
/* False unless it is a constant of that kind. */
bool evaluate(CXCursor expression, CXEvalResultKind kind, double *value);
/* Its type, or that of its elements if it has any. An enum gives its integer. */
CXType element_type(CXCursor cursor);
/* Whether that is floating point. */
bool is_real(CXCursor cursor);
bool is_function(CXCursor cursor);
bool is_class(CXCursor cursor);
bool is_template(CXCursor cursor);
/* A null cursor, unless it is a function's definition. */
CXCursor body_of(CXCursor cursor);
/* A declaration after preprocessing. Its head lacks the body or the members. */
const char *printed(CXCursor cursor, bool is_head);
bool is_constexpr(CXCursor function);

#endif
