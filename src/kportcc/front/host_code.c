/* Host code may need libraries that are not here, so it is never compiled. First the functions without a mark
 * lose their bodies. Then each other declaration that has an error goes, until only errors in device code are
 * left. */
#include "dialect.h"
#include "frontend.h"
#include "headers.h"
#include "omissions.h"

#include <string.h>

enum { MOST_ROUNDS = 100 };

/* The functions that are for the device whatever else has their name. */
static words device_functions(const reading *r) {
    const cursors all = declarations_in(r->source);
    const char *dialect = text_of("%s/kport/", r->options->include_folder);
    words names = {0};
    FOR_EACH(each, all)
        if (is_function(*each) &&
            (span_of(r, *each).draft ? r->source->language == LANGUAGE_HIP && has_mark(*each, "kp_device")
                                     : starts_with(place_of(*each).file, dialect)))
            PUSH(names, scoped_name(*each, "::"));
    return names;
}

static bool shares_macro(const reading *r, const CXCursor *declaration) {
    const span whole = span_of(r, *declaration);
    const cursors all = r->declarations;
    return (declaration > all.items && holds(span_of(r, declaration[-1]), whole)) ||
           (declaration + 1 < all.items + all.count && holds(span_of(r, declaration[1]), whole));
}

/* To nvcc a host function is an overload like any other, so its declaration stays. hipcc passes over it for
 * one of the device, and so does nvcc for one of its own. */
static void skip_host_functions(const reading *r) {
    words rivals = {0};
    FOR_EACH(each, r->declarations) {
        const span whole = span_of(r, *each);
        if (clang_Cursor_isNull(body_of(*each)) || is_for_device(*each))
            continue;
        /* Some header has taken the marks' meaning away. */
        const span head = {whole.draft, whole.first, span_at(r, clang_getCursorLocation(*each), false).first};
        if (head.end && (has_token(head, "__global__") || has_token(head, "__device__")))
            error_at(place_of(*each), "here __global__ and __device__ are not kport's; a header before this "
                                      "has defined them again");
        rivals = rivals.count ? rivals : device_functions(r);
        /* A macro that also makes a kernel loses only the function. */
        if (shares_macro(r, each))
            omit_from_macro(r, *each);
        else if (has_word(rivals, scoped_name(*each, "::")) || !omit_body(r, *each, NULL))
            omit_span(r, whole, *each, NULL);
    }
    stop_on_errors();
}

/* A template that has lost its body cannot be instantiated, which clang says only when it makes code. */
static void skip_instantiations(const reading *r, const draft *d) {
    FOR_EACH(t, d->tokens) {
        if (!token_is(d, t, "template") || token_is(d, t + 1, "<") || token_is(d, t - 1, "::") ||
            token_is(d, t - 1, ".") || token_is(d, t - 1, "->") || token_is(d, t - 1, "extern"))
            continue;
        const span statement = statement_from((span){d, t, t});
        for (const token *name = t; name < statement.end && !token_is(d, name, "("); name++)
            if ((token_is(d, name + 1, "<") || token_is(d, name + 1, "(")) && has_token(statement, "(") &&
                find_skipped(r->source, text_of_token(d, name)))
                blank(statement);
    }
}

static const skipped *skipped_in(const source *s, const char *error) {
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

static bool is_gone(span at) {
    return at.draft->text.data[at.first->start] != at.draft->old[at.first->start];
}

/* A helper for the device that needs what kport lacks goes too. The error comes back if a kernel calls it. */
static void skip_owner(const reading *r, const fault *f, CXCursor owner) {
    const skipped *cause = skipped_in(r->source, f->text);
    const bool is_in_body = holds(all_of_body(r, owner), f->at);
    if ((is_in_body ? is_for_device(owner) : is_written_for_device(r, owner)) &&
        (has_mark(owner, "kp_kernel:") || !(f->is_refusal || (cause && cause->error))))
        return;
    const fault why = {cause && cause->error ? cause->error : f->text,
                       cause && cause->error ? cause->place : f->place, .at = f->at};
    if ((is_function(owner) && !is_in_body) || !omit_body(r, owner, &why))
        omit_span(r, span_of(r, owner), owner, &why);
}

static void skip_faulty(const reading *r) {
    const fault_list faults = faults_of(r);
    bool has_lost_its_way = false;
    FOR_EACH(f, faults) {
        if (!f->at.draft || f->at.first == end_of_tokens(f->at.draft) || f->at.first->is_in_directive ||
            is_gone(f->at) || starts_with(f->text, "static assertion failed"))
            continue;
        const CXCursor owner = owner_of(r, f->at);
        const span statement = statement_around(f->at);
        if (!clang_Cursor_isNull(owner) && !has_lost_its_way) {
            skip_owner(r, f, owner);
        } else if (clang_Cursor_isNull(owner) && !has_token(statement, "__global__") &&
                   !has_token(statement, "__device__")) {
            /* clang could make no declaration of it, and may have passed over the next one too. */
            omit_span(r, statement, owner, f);
            has_lost_its_way = true;
        }
    }
}

/* clang says the rest better. */
static void report_faults(const reading *r) {
    const fault_list faults = faults_of(r);
    FOR_EACH(f, faults) {
        const skipped *cause = skipped_in(r->source, f->text);
        if (f->is_refusal || cause)
            error_at(f->place, "%s", f->text);
        if (cause)
            note_at(cause->place, "'%s' is skipped: %s", cause->name,
                    cause->error ? cause->error : "without __device__ it is host code");
    }
    stop_on_errors();
}

static void warn_of_empty_kernels(const reading *r) {
    FOR_EACH(each, r->declarations)
        if (has_mark(*each, "kp_kernel:") && has_token(span_of(r, body_of(*each)), "__CUDA_ARCH__") &&
            !children_of(body_of(*each)).count)
            warning_at(place_of(*each),
                       "kernel '%s' is empty for this __CUDA_ARCH__, which is 750 unless -D gives another",
                       spelling_of(*each));
}

/* Takes the first step that changes anything. Each needs a reading that the ones before it have put right. */
static bool edit(const options *o, source *s) {
    static const char library_flag[] = "-DKP_DETAIL_CUDA_LIBRARY";
    const reading r = look_at(o, s);
    skip_headers(&r);
    FOR_EACH(d, r.drafts)
        respell_tokens(d);
    if (save_drafts(s, r.drafts))
        return true;
    refuse_missing_headers(&r);
    skip_host_functions(&r);
    FOR_EACH(d, r.drafts)
        skip_instantiations(&r, d);
    if (save_drafts(s, r.drafts))
        return true;
    if (!faults_of(&r).count) {
        warn_of_empty_kernels(&r);
        return false;
    }
    if (!has_word(s->own_flags, library_flag)) {
        PUSH(s->own_flags, library_flag);
        return true;
    }
    skip_faulty(&r);
    if (save_drafts(s, r.drafts))
        return true;
    report_faults(&r);
    return false;
}

void skip_host_code(const options *o, source *s) {
    for (int round = 0; round < MOST_ROUNDS && edit(o, s); round++) {
        clang_disposeTranslationUnit(s->parsed);
        parse_again(o, s);
    }
}
