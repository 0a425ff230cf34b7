/* Tells from its words that a source holds no surprise for another family. What the analysis has passed, a
 * family refuses only for a conditional, a library, or one of the compiler's own words. */
#include "edits.h"
#include "frontend.h"
#include "kportcc/base/inputs.h"

#include <string.h>

static const char special_words[] = "@(asm|alignas|static_assert|va_list|max_align_t|KP_DETAIL_*|_[A-Z]*)",
                  /* In CUDA, the others that start so are the dialect's. */
    special_in_cuda[] = "__@(builtin|atomic|sync_|c11|scoped|hip_|opencl|?(u)int128|float128|fp16|bf16|"
                        "attribute|declspec|asm|has_|align)*",
                  usual_headers[] =
                      "<@(c@(assert|float|limits|math|stddef|stdint|stdio|stdlib|string)|"
                      "@(assert|float|limits|math|stdbool|stddef|stdint|stdio|stdlib|string).h)>*";

static bool is_special(const source *s, const char *word) {
    return matches(special_words, word) ||
           (is_cuda(s) ? matches(special_in_cuda, word)
                       : starts_with(word, "__") && !starts_with(word, "__restrict"));
}

static bool has_special_word(const source *s, const char *text) {
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        if (is_special(s, text_of("%.*s", (int)length, text)))
            return true;
    }
    return false;
}

/* `name` follows the `#`. */
static bool is_plain_directive(const draft *d, const token *name) {
    if (name + 1 >= end_of_tokens(d))
        return true;
    const char *directive = text_of_token(d, name), *first = text_of_token(d, name + 1);
    if (matches("if?(n)def", directive))
        return !matches("@(_|KP_|FP_|thread_local)*", first);
    if (matches("@(include|embed)", directive))
        return strchr("\"<", *first);
    return matches("@(define|undef|else|endif|pragma|line|error|warning)", directive);
}

static bool is_plain_draft(const source *s, const draft *d) {
    FOR_EACH(t, d->tokens) {
        const char *text = text_of_token(d, t);
        if (is_special(s, text) ||
            (t->starts_line && matches("@(#|%:)", text) && !is_plain_directive(d, t + 1)))
            return false;
    }
    return true;
}

typedef struct survey {
    const options *options;
    draft_list drafts;
    bool has_library;
} survey;

static const draft *draft_of(draft_list drafts, CXFile file) {
    FOR_EACH(d, drafts)
        if (clang_File_isEqual(d->file, file))
            return d;
    return NULL;
}

static void look_for_library(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    survey *all = data;
    const char *path = real_path(take_string(clang_getFileName(file)));
    if (!depth || draft_of(all->drafts, file) ||
        (path && starts_with(path, text_of("%s/kport/", all->options->include_folder))))
        return;
    CXFile includer;
    unsigned offset;
    clang_getFileLocation(*stack, &includer, NULL, NULL, &offset);
    const draft *d = includer ? draft_of(all->drafts, includer) : NULL;
    /* With no includer it comes from -include. */
    all->has_library |= !includer || (d && !matches(usual_headers, text_of("%.16s", d->old + offset)));
}

bool reads_alike_everywhere(const options *o, const source *s) {
    survey all = {o, open_drafts(o, s), false};
    FOR_EACH(define, o->defines)
        if (has_special_word(s, *define))
            return false;
    FOR_EACH(d, all.drafts)
        if (!is_plain_draft(s, d))
            return false;
    clang_getInclusions(s->parsed, look_for_library, &all);
    return !all.has_library;
}
