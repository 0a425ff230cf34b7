#include "spans.h"
#include "dialect.h"

#include <string.h>

reading look_at(const options *o, source *s) {
    if (!s->parsed)
        die("libclang cannot read %s", s->path);
    reading r = {o, s, open_drafts(o, s), {0}};
    const cursors all = declarations_in(s);
    FOR_EACH(each, all)
        if (span_of(&r, *each).draft)
            PUSH(r.declarations, *each);
    return r;
}

fault_list faults_of(const reading *r) {
    const diagnostics errors = diagnostics_of(r->source, true);
    fault_list found = {0};
    FOR_EACH(error, errors) {
        fault f = {error->text, place_at(error->location), .at = span_at(r, error->location, false)};
        const char *refusal = is_cuda(r->source) ? refusal_for(f.text, f.at.draft, f.at.first) : NULL;
        f.text = refusal ? refusal : f.text;
        f.is_refusal = refusal != NULL;
        PUSH(found, f);
    }
    return found;
}

span span_at(const reading *r, CXSourceLocation location, bool is_as_spelled) {
    CXFile file;
    unsigned offset;
    (is_as_spelled ? clang_getSpellingLocation : clang_getExpansionLocation)(location, &file, NULL, NULL,
                                                                             &offset);
    FOR_EACH(d, r->drafts)
        if (file && clang_File_isEqual(d->file, file))
            return (span){d, token_at(d, offset), token_at(d, offset)};
    return (span){0};
}

span span_of(const reading *r, CXCursor cursor) {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const span first = span_at(r, clang_getRangeStart(extent), false),
               last = span_at(r, clang_getRangeEnd(extent), false);
    return first.draft == last.draft ? (span){first.draft, first.first, last.first} : (span){0};
}

span all_of_body(const reading *r, CXCursor function) {
    const span whole = span_of(r, function);
    span body = span_of(r, body_of(function));
    for (const token *t = whole.first; t && holds(whole, body) && t < body.first;
         t = closer_of(body.draft, t) + 1)
        if (token_is(body.draft, t, ":") &&
            (token_is(body.draft, t - 1, ")") || token_is(body.draft, t - 1, "noexcept")))
            body.first = t;
    return body;
}

bool holds(span outer, span at) {
    return outer.draft && outer.draft == at.draft && outer.first <= at.first && at.first < outer.end;
}

span statement_from(span s) {
    for (int depth = 0; s.end < end_of_tokens(s.draft); s.end++) {
        if (s.first->is_in_directive && s.end > s.first && s.end->starts_line)
            break;
        const char c = s.end->is_in_directive == s.first->is_in_directive ? s.draft->old[s.end->start] : ' ';
        depth += (c == '{' || c == '(') - (c == '}' || c == ')');
        if (depth < 0)
            break;
        if (!depth && (c == ';' || c == '}'))
            return (span){s.draft, s.first, s.end + 1};
    }
    return s;
}

span statement_around(span at) {
    for (const token *t = at.first;
         t-- > at.draft->tokens.items && (t->is_in_directive || !strchr(";{}", at.draft->old[t->start]));)
        at.first = t->is_in_directive ? at.first : t;
    return statement_from((span){at.draft, at.first, at.first});
}

bool has_token(span s, const char *text) {
    for (const token *t = s.first; t < s.end; t++)
        if (token_is(s.draft, t, text))
            return true;
    return false;
}

CXCursor widest_around(const reading *r, cursors all, span at) {
    CXCursor found = clang_getNullCursor();
    ptrdiff_t size = 0;
    FOR_EACH(each, all) {
        const span whole = span_of(r, *each);
        if (holds(whole, at) && whole.end - whole.first > size) {
            found = *each;
            size = whole.end - whole.first;
        }
    }
    return found;
}

void blank(span s) {
    blank_tokens(s.draft, s.first, s.end);
}
