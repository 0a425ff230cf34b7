/* Adds text to the user's files, as libclang last read them. Lines stay, and columns move. */
#ifndef KPORTCC_INSERTIONS_H
#define KPORTCC_INSERTIONS_H

#include "cursors.h"

typedef struct spot {
    CXFile file;
    unsigned offset;
} spot;

typedef struct insertion {
    spot at;
    const char *text;
} insertion;

typedef LIST(insertion) insertion_list;

typedef void locator(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

spot spot_of(locator *locate, CXSourceLocation location);
bool is_same_spot(spot one, spot other);
/* The rest of the file. NULL in a library. */
const char *text_at(const options *o, const source *s, spot at);
/* A spot takes only the first text that it is given. */
void insert(insertion_list *all, spot at, const char *text);
void save_insertions(source *s, insertion_list all);

#endif
