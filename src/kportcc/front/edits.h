/* Changes to the text that clang reads. None moves a line or a column, and the files stay as they are. */
#ifndef KPORTCC_EDITS_H
#define KPORTCC_EDITS_H

#include "cursors.h"

typedef struct token {
    size_t start, end;
    bool is_in_directive, starts_line;
} token;

/* One of the user's files, as libclang last read it. */
typedef struct draft {
    CXFile file;
    const char *old;
    bytes text;
    LIST(token) tokens; /* without comments */
} draft;

typedef LIST(draft) draft_list;

draft_list open_drafts(const options *o, const source *s);
/* Returns whether any has changed. */
bool save_drafts(source *s, draft_list drafts);

/* False outside the draft's tokens. */
bool token_is(const draft *d, const token *t, const char *text);
/* The first that ends after the offset. */
const token *token_at(const draft *d, size_t offset);
const token *end_of_tokens(const draft *d);
/* The bracket that closes this one, of any kind but `<`. Any other token gives itself. */
const token *closer_of(const draft *d, const token *t);
const char *text_of_token(const draft *d, const token *t);
/* The new text is no longer than the token. */
void replace_token(const draft *d, const token *t, const char *text);
/* Leaves a `;` for the tokens up to `end`. Directives among them stay, unless the first is in one, or
 * they are pragmas about that code. */
void blank_tokens(const draft *d, const token *first, const token *end);

/* clang reads this text in place of the file from now on. */
void save_edited(source *s, CXFile file, bytes text);
void append_to_source(source *s, const char *text);

#endif
