/* Stretches of the user's tokens, and the declarations and errors that lie in them. */
#ifndef KPORTCC_SPANS_H
#define KPORTCC_SPANS_H

#include "edits.h"

typedef struct span {
    const draft *draft; /* NULL in a library */
    const token *first, *end;
} span;

/* A source, as libclang last read it. */
typedef struct reading {
    const options *options;
    source *source;
    draft_list drafts;
    cursors declarations; /* the user's */
} reading;

typedef struct fault {
    const char *text;
    place place;
    span at;
    bool is_refusal; /* the text names what kport lacks */
} fault;

typedef LIST(fault) fault_list;

reading look_at(const options *o, source *s);
fault_list faults_of(const reading *r);

/* Empty. In a macro, it is where that is used, or else where the token is spelled. */
span span_at(const reading *r, CXSourceLocation location, bool is_as_spelled);
span span_of(const reading *r, CXCursor cursor);
/* With a constructor's initialisers. */
span all_of_body(const reading *r, CXCursor function);
/* Whether `at` starts within `outer`. */
bool holds(span outer, span at);
/* From its first token to its `;`, or to the end of its braces. */
span statement_from(span s);
span statement_around(span at);
bool has_token(span s, const char *text);
CXCursor widest_around(const reading *r, cursors all, span at);
void blank(span s);

#endif
