/* Takes out the declarations that do not compile. */
#include "omissions.h"

#include <string.h>

const skipped *skipped_in(const source *s, const char *error) {
    const skipped *found = NULL;
    FOR_EACH(each, s->skipped)
        if ((!found || (!found->error && each->error)) && strstr(error, text_of("'%s'", each->name)))
            found = each;
    return found;
}

/* The function that has the fault. Any other member decides the layout, so then the whole class goes. */
static CXCursor owner_of(const reading *r, span at) {
    const CXCursor outermost = widest_around(r, r->declarations, at);
    CXCursor inner = outermost;
    while (clang_isDeclaration(inner.kind) && !is_function(inner))
        inner = widest_around(r, children_of(inner), at);
    const bool is_in_body = holds(span_of(r, body_of(inner)), at);
    return is_function(inner) && (is_in_body || !clang_CXXMethod_isVirtual(inner)) ? inner : outermost;
}

/* Attributes after its last brace are a type's too, but lie outside its extent. A null cursor for none. */
static CXCursor type_ending_before(const reading *r, span s) {
    const CXCursor before = token_is(s.draft, s.first - 1, "}")
                                ? widest_around(r, r->declarations, (span){s.draft, s.first - 1, s.first})
                                : clang_getNullCursor();
    return is_class(before) || before.kind == CXCursor_EnumDecl ? before : clang_getNullCursor();
}

static bool is_gone(span at) {
    return at.draft->text.data[at.first->start] != at.draft->old[at.first->start];
}

static void skip_owner(const reading *r, const fault *f, CXCursor owner) {
    const skipped *cause = skipped_in(r->source, f->text);
    const bool is_in_body = holds(all_of_body(r, owner), f->at);
    const fault why = {cause && cause->error ? cause->error : f->text,
                       cause && cause->error ? cause->place : f->place, .at = f->at};
    if ((is_function(owner) && !is_in_body) || !omit_body(r, owner, &why))
        omit_span(r, span_of(r, owner), owner, &why);
}

void skip_faulty(const reading *r, permission *may_go, const void *context) {
    const fault_list faults = faults_of(r);
    bool has_lost_its_way = false;
    FOR_EACH(f, faults) {
        if (!f->at.draft || f->at.first == end_of_tokens(f->at.draft) || f->at.first->is_in_directive ||
            is_gone(f->at) || starts_with(f->text, "static assertion failed"))
            continue;
        const span statement = statement_around(f->at);
        CXCursor owner = owner_of(r, f->at);
        owner = clang_Cursor_isNull(owner) ? type_ending_before(r, statement) : owner;
        if (!clang_Cursor_isNull(owner) && !has_lost_its_way) {
            if (may_go(context, r, f, owner))
                skip_owner(r, f, owner);
        } else if (clang_Cursor_isNull(owner) && !has_token(statement, "__global__") &&
                   !has_token(statement, "__device__")) {
            /* clang could make no declaration of it, and may have passed over the next one too. */
            omit_span(r, statement, owner, f);
            has_lost_its_way = true;
        }
    }
}

void note_why_skipped(const skipped *gone) {
    inform_at(gone->place, "'%s' is skipped: %s", gone->name,
              gone->error ? gone->error : "without __device__ it is host code");
}

/* A specialisation that has lost its members is still declared, and clang points to that. */
static void explain_incomplete_type(const source *s, const fault *f) {
    FOR_EACH(gone, s->skipped)
        if (gone->error && gone->hazard == HAZARD_IF_DETECTED &&
            matches(text_of("*@(incomplete|undefined)*[':]%s<*", gone->name), f->text)) {
            error_at(f->place, "%s, since kport left out a specialisation of '%s'", f->text, gone->name);
            note_why_skipped(gone);
        }
}

/* clang says the rest better. */
void report_faults(const reading *r) {
    const fault_list faults = faults_of(r);
    FOR_EACH(f, faults) {
        const skipped *cause = skipped_in(r->source, f->text);
        if (f->is_refusal || cause)
            error_at(f->place, "%s", f->text);
        if (cause)
            note_why_skipped(cause);
        else if (!f->is_refusal)
            explain_incomplete_type(r->source, f);
    }
    stop_on_errors();
}
