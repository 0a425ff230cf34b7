#include "insertions.h"
#include "edits.h"
#include "frontend.h"

#include <stdlib.h>

spot spot_of(locator *locate, CXSourceLocation location) {
    spot at;
    locate(location, &at.file, NULL, NULL, &at.offset);
    return at;
}

bool is_same_spot(spot one, spot other) {
    return clang_File_isEqual(one.file, other.file) && one.offset == other.offset;
}

void insert(insertion_list *all, spot at, const char *text) {
    FOR_EACH(known, *all)
        if (is_same_spot(known->at, at))
            return;
    PUSH(*all, (insertion){at, text});
}

const char *text_at(const options *o, const source *s, spot at) {
    return at.file && !is_library_file(o, take_string(clang_getFileName(at.file)))
               ? clang_getFileContents(s->parsed, at.file, NULL) + at.offset
               : NULL;
}

static int by_offset(const void *left, const void *right) {
    const insertion *a = left, *b = right;
    return (a->at.offset > b->at.offset) - (a->at.offset < b->at.offset);
}

static void rewrite_file(source *s, insertion_list all, CXFile file) {
    bytes whole;
    size_t size, done = 0;
    const char *old = clang_getFileContents(s->parsed, file, &size);
    FILE *out = open_text(&whole);
    FOR_EACH(next, all)
        if (clang_File_isEqual(next->at.file, file)) {
            fwrite(old + done, 1, next->at.offset - done, out);
            fputs(next->text, out);
            done = next->at.offset;
        }
    fwrite(old + done, 1, size - done, out);
    close_text(out);
    save_edited(s, file, whole);
}

void save_insertions(source *s, insertion_list all) {
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_offset);
    FOR_EACH(one, all) {
        const insertion *first = all.items;
        while (!clang_File_isEqual(first->at.file, one->at.file))
            first++;
        if (first == one)
            rewrite_file(s, all, one->at.file);
    }
}
