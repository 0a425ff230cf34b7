#include "edits.h"
#include "frontend.h"
#include "kportcc/base/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool ends_line(const char *gap, const char *end) {
    for (; gap < end; gap++)
        if (*gap == '\\')
            gap += gap[1] == '\r' ? 2 : 1;
        else if (*gap == '\n')
            return true;
    return false;
}

static void read_tokens(CXTranslationUnit unit, draft *d) {
    CXToken *all;
    unsigned count;
    clang_tokenize(unit,
                   clang_getRange(clang_getLocationForOffset(unit, d->file, 0),
                                  clang_getLocationForOffset(unit, d->file, (unsigned)d->text.size)),
                   &all, &count);
    token last = {0};
    bool starts_line = true;
    for (unsigned i = 0; i < count; i++) {
        const CXSourceRange extent = clang_getTokenExtent(unit, all[i]);
        token next = {offset_of(clang_getRangeStart(extent)), .end = offset_of(clang_getRangeEnd(extent))};
        /* A token takes in the ends of lines that a backslash hides before it. */
        while (d->old[next.start] == '\\' && strchr("\r\n", d->old[next.start + 1]))
            next.start += d->old[next.start + 1] == '\r' ? 3 : 2;
        starts_line |= ends_line(d->old + last.end, d->old + next.start);
        next.is_in_directive = starts_line ? d->old[next.start] == '#' : last.is_in_directive;
        next.starts_line = starts_line;
        last = next;
        if (clang_getTokenKind(all[i]) != CXToken_Comment) {
            PUSH(d->tokens, next);
            starts_line = false;
        }
    }
    clang_disposeTokens(unit, all, count);
}

typedef LIST(CXFile) file_list;

static void add_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack, (void)depth;
    file_list *files = data;
    FOR_EACH(known, *files)
        if (clang_File_isEqual(*known, file))
            return;
    PUSH(*files, file);
}

static draft open_draft(const source *s, CXFile file) {
    draft d = {.file = file};
    d.old = clang_getFileContents(s->parsed, file, &d.text.size);
    d.text.data = memcpy(allocate(d.text.size + 1, 1), d.old ? d.old : "", d.text.size);
    return d;
}

draft_list open_drafts(const options *o, const source *s) {
    file_list files = {0};
    clang_getInclusions(s->parsed, add_file, &files);
    draft_list drafts = {0};
    FOR_EACH(file, files) {
        const char *path = take_string(clang_getFileName(*file));
        if (!clang_File_isEqual(*file, clang_getFile(s->parsed, s->path)) &&
            !has_word(s->open_libraries, path) && is_library_file(o, path))
            continue;
        draft d = open_draft(s, *file);
        if (d.old) {
            read_tokens(s->parsed, &d);
            PUSH(drafts, d);
        }
    }
    return drafts;
}

void save_edited(source *s, CXFile file, bytes text) {
    static int copies;
    const edited_file edited = {take_string(clang_getFileName(file)),
                                write_scratch(text_of("edited-%d-%d", getpid(), copies++), text)};
    if (strchr(edited.path, ';'))
        die("clang cannot take an edited copy of %s, since its path has a `;`; rename it", edited.path);
    FOR_EACH(known, s->edited_files)
        if (!strcmp(known->path, edited.path)) {
            *known = edited;
            return;
        }
    PUSH(s->edited_files, edited);
}

bool save_drafts(source *s, draft_list drafts) {
    bool has_changed = false;
    FOR_EACH(d, drafts)
        if (memcmp(d->old, d->text.data, d->text.size) != 0) {
            save_edited(s, d->file, d->text);
            has_changed = true;
        }
    return has_changed;
}

const token *end_of_tokens(const draft *d) {
    return d->tokens.items + d->tokens.count;
}

bool token_is(const draft *d, const token *t, const char *text) {
    return t >= d->tokens.items && t < end_of_tokens(d) && t->end - t->start == strlen(text) &&
           !memcmp(d->old + t->start, text, strlen(text));
}

const token *token_at(const draft *d, size_t offset) {
    const token *low = d->tokens.items;
    for (size_t count = d->tokens.count; count; count /= 2)
        if (low[count / 2].end <= offset) {
            low += count / 2 + 1;
            count--;
        }
    return low;
}

const token *closer_of(const draft *d, const token *t) {
    for (int depth = 0; t + 1 < end_of_tokens(d); t++) {
        depth += !!strchr("([{", d->old[t->start]) - !!strchr(")]}", d->old[t->start]);
        if (depth <= 0)
            break;
    }
    return t;
}

const char *text_of_token(const draft *d, const token *t) {
    return text_of("%.*s", (int)(t->end - t->start), d->old + t->start);
}

void replace_token(const draft *d, const token *t, const char *text) {
    for (size_t at = t->start; at < t->end; at++)
        if (d->old[at] != '\n')
            d->text.data[at] = *text ? *text++ : ' ';
}

void blank_tokens(const draft *d, const token *first, const token *end) {
    bool is_in_hint = false;
    for (const token *t = first; t < end; t++) {
        if (token_is(d, t, "#"))
            is_in_hint = token_is(d, t + 1, "pragma") && !token_is(d, t + 2, "pack") &&
                         !token_is(d, t + 2, "push_macro") && !token_is(d, t + 2, "pop_macro");
        if (t->is_in_directive == first->is_in_directive || is_in_hint)
            replace_token(d, t, t == first ? ";" : "");
    }
}

void append_to_source(source *s, const char *text) {
    const draft d = open_draft(s, clang_getFile(s->parsed, s->path));
    bytes whole;
    FILE *out = open_text(&whole);
    fwrite(d.text.data, 1, d.text.size, out);
    fputs(text, out);
    close_text(out);
    save_edited(s, d.file, whole);
}
