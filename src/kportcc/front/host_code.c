/* Host code may need libraries that are not here, so it is never compiled. First the functions without a mark
 * lose their bodies. Then each other declaration that has an error goes, until only errors in device code are
 * left. */
#include "dialect.h"
#include "frontend.h"
#include "headers.h"
#include "omissions.h"
#include "vendors.h"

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

/* A helper for the device that needs what kport lacks goes too. The error comes back if a kernel calls it. */
static bool may_go(const void *unused, const reading *r, const fault *f, CXCursor owner) {
    (void)unused;
    if (!(holds(all_of_body(r, owner), f->at) ? is_for_device(owner) : is_written_for_device(r, owner)))
        return true;
    const skipped *cause = skipped_in(r->source, f->text);
    return !has_mark(owner, "kp_kernel:") && (f->is_refusal || (cause && cause->error));
}

static void warn_of_empty_kernels(const reading *r) {
    FOR_EACH(each, r->declarations)
        if (has_mark(*each, "kp_kernel:") && has_token(span_of(r, body_of(*each)), "__CUDA_ARCH__") &&
            !children_of(body_of(*each)).count)
            warning_at(place_of(*each),
                       "kernel '%s' is empty for this __CUDA_ARCH__, which is 750 unless -D gives another",
                       spelling_of(*each));
}

/* What needs only the preprocessor's part of a reading. */
static bool edit_words(const reading *r) {
    skip_headers(r);
    FOR_EACH(d, r->drafts) {
        respell_tokens(d);
        respell_target_macros(d);
    }
    return save_drafts(r->source, r->drafts);
}

unsigned find_lanes(const options *o, source *s) {
    reading r;
    int attempt = 0;
    do {
        clang_disposeTranslationUnit(s->parsed);
        parse_for(o, s, NATIVE_FAMILY, WITH_DIRECTIVES);
        r = look_at(o, s);
    } while (attempt++ < MOST_ATTEMPTS && edit_words(&r));
    return assumed_lanes(o, s);
}

/* Takes the first step that changes anything. Each needs a reading that the ones before it have put right. */
static bool edit(const options *o, source *s) {
    static const char library_flag[] = "-DKP_DETAIL_CUDA_LIBRARY";
    const reading r = look_at(o, s);
    if (edit_words(&r))
        return true;
    refuse_missing_headers(&r);
    skip_host_functions(&r);
    skip_instantiations(&r);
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
    skip_faulty(&r, may_go, NULL);
    if (save_drafts(s, r.drafts))
        return true;
    report_faults(&r);
    return false;
}

void skip_host_code(const options *o, source *s) {
    for (int attempt = 0; attempt < MOST_ATTEMPTS && edit(o, s); attempt++) {
        clang_disposeTranslationUnit(s->parsed);
        parse_again(o, s);
    }
}
