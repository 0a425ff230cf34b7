/* clang refuses much host code for a GPU, and makes bad bitcode of more. Where a family fails, kportcc tries
 * again without the code that no kernel reaches. */
#include "frontend.h"
#include "headers.h"
#include "kportcc/base/toolchain.h"
#include "omissions.h"

#include <stdlib.h>
#include <string.h>

typedef struct pruning {
    reach reached;
    words wanted; /* the names in code that this machine's reading passed over, and in what they name */
} pruning;

static void add_functions(cursors among, cursors *found) {
    FOR_EACH(each, among)
        if (is_function(*each))
            PUSH(*found, *each);
        else if (is_class(*each) || each->kind == CXCursor_FriendDecl)
            add_functions(children_of(*each), found);
}

static bool is_reached(const pruning *p, CXCursor function) {
    const char *name = plain_name(function);
    unsigned line;
    clang_getPresumedLocation(clang_getCursorLocation(function), NULL, &line, NULL);
    const bool is_spelled = word_length(name) == strlen(name);
    FOR_EACH(each, p->reached)
        if (is_spelled ? strstr(each->symbol, name) && (each->line == line || !each->line)
                       : each->line == line)
            return true;
    return has_word(p->wanted, name) || has_mark(function, "kp_kernel:");
}

static void want_words(pruning *p, span s) {
    for (const token *t = s.first; t < s.end; t++)
        if (word_length(s.draft->old + t->start) && !has_word(p->wanted, text_of_token(s.draft, t)))
            PUSH(p->wanted, text_of_token(s.draft, t));
}

/* Under an #if, another target may call what this one does not. */
static void want_other_targets_names(pruning *p, const reading *r, cursors functions) {
    FOR_EACH(d, r->drafts) {
        const CXSourceRangeList *passed = clang_getSkippedRanges(r->source->parsed, d->file);
        for (unsigned i = 0; i < passed->count; i++) {
            const span s = {d, span_at(r, clang_getRangeStart(passed->ranges[i]), false).first,
                            span_at(r, clang_getRangeEnd(passed->ranges[i]), false).first};
            const CXCursor around = widest_around(r, functions, s);
            if (clang_Cursor_isNull(around) || is_reached(p, around))
                want_words(p, s);
        }
    }
    for (size_t next = 0; next < p->wanted.count; next++)
        FOR_EACH(each, functions)
            if (!strcmp(plain_name(*each), p->wanted.items[next]))
                want_words(p, span_of(r, *each));
}

static const fault *reason_at(CXCursor cursor) {
    fault *why = allocate(1, sizeof *why);
    *why = (fault){"it is host code, which this target cannot compile", .place = place_of(cursor)};
    return why;
}

/* Such a declaration needs the definition that has gone. */
static bool is_alias(CXCursor cursor) {
    const char *head = printed(cursor, true);
    return strstr(head, "((alias(") || strstr(head, "((ifunc(") || strstr(head, "gnu::alias(") ||
           strstr(head, "gnu::ifunc(");
}

static void skip_bodies(pruning *p, const reading *r) {
    cursors functions = {0};
    add_functions(r->declarations, &functions);
    want_other_targets_names(p, r, functions);
    FOR_EACH(each, functions) {
        if (is_reached(p, *each))
            continue;
        const span head = {span_of(r, *each).draft, span_of(r, *each).first, all_of_body(r, *each).first};
        /* The types of other declarations may follow from a constexpr body, or one that gives `auto`. */
        if (is_alias(*each))
            omit_span(r, span_of(r, *each), *each, reason_at(*each));
        else if (head.end && !is_constexpr(*each) && !is_deduced(head))
            omit_body(r, *each, reason_at(*each));
    }
    FOR_EACH(each, r->declarations)
        if (each->kind == CXCursor_UnexposedDecl && starts_with(printed(*each, true), "__asm"))
            blank(span_of(r, *each));
    skip_instantiations(r);
}

static bool is_compilers(const char *path) {
    return starts_with(path, toolchain_path(KP_CLANG_RESOURCES));
}

/* Whether it was closed. */
static bool open_library(const reading *r, CXFile file) {
    const char *path = take_string(clang_getFileName(file)),
               *real = take_string(clang_File_tryGetRealPathName(file));
    if (!file || has_word(r->source->open_libraries, path) || !is_library_file(r->options, path) ||
        starts_with(real, text_of("%s/kport/", r->options->include_folder)))
        return false;
    PUSH(r->source->open_libraries, path);
    return true;
}

typedef struct header_search {
    const reading *reading;
    words faulty; /* of the compiler's headers */
} header_search;

/* Such as <immintrin.h>, of which nothing is for another processor. */
static void skip_if_faulty(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    const header_search *search = data;
    for (unsigned i = 0; i < depth && has_word(search->faulty, take_string(clang_getFileName(file))); i++) {
        CXFile includer;
        clang_getFileLocation(stack[i], &includer, NULL, NULL, NULL);
        if (is_compilers(take_string(clang_getFileName(includer))))
            continue;
        open_library(search->reading, includer);
        skip_include_at(span_at(search->reading, stack[i], false));
        return;
    }
}

/* Whether a library's file has joined those that may be edited. */
static bool mind_libraries(const reading *r) {
    const size_t known = r->source->open_libraries.count;
    const diagnostics errors = diagnostics_of(r->source, true);
    header_search search = {r, {0}};
    FOR_EACH(error, errors) {
        const char *path = place_at(error->location).file;
        if (is_compilers(path) && !has_word(search.faulty, path))
            PUSH(search.faulty, path);
    }
    clang_getInclusions(r->source->parsed, skip_if_faulty, &search);
    FOR_EACH(error, errors)
        if (!search.faulty.count)
            open_library(r, clang_getFile(r->source->parsed, place_at(error->location).file));
    return r->source->open_libraries.count > known;
}

static bool may_go(const void *p, const reading *r, const fault *f, CXCursor owner) {
    (void)r, (void)f;
    return is_function(owner) ? !is_reached(p, owner) : !has_mark(owner, "kp_");
}

static bool skip_faults(const pruning *p, const options *o, source *s) {
    const reading r = look_at(o, s);
    const bool has_opened = mind_libraries(&r);
    if (save_drafts(s, r.drafts) || has_opened)
        return true;
    skip_faulty(&r, may_go, p);
    if (save_drafts(s, r.drafts))
        return true;
    report_faults(&r);
    return false;
}

void skip_unreached(const options *o, source *s, reach reached, target_family family) {
    pruning p = {reached, {0}};
    parse_for(o, s, NATIVE_FAMILY, WITH_DIRECTIVES);
    const reading r = look_at(o, s);
    skip_bodies(&p, &r);
    save_drafts(s, r.drafts);
    int attempt = 0;
    do {
        clang_disposeTranslationUnit(s->parsed);
        parse_for(o, s, family, WITH_DIRECTIVES);
    } while (attempt++ < MOST_ATTEMPTS && skip_faults(&p, o, s));
    if (!diagnostics_of(s, true).count)
        refuse_reliance_on_skipped(o, s);
    stop_on_errors();
}
