/* Tells from its words that a source holds no surprise for another family. What the analysis has passed, a
 * family reads otherwise, or refuses, only for a library or for one of the compiler's own words. */
#include "edits.h"
#include "frontend.h"
#include "kportcc/base/inputs.h"

#include <string.h>

static const char
    common_words[] = "__@(restrict?(__)|cplusplus|@(KPORTCC|FILE|LINE|VA_ARGS)__)",
    special_words[] = "@(asm|alignas|static_assert|thread_local|va_list|max_align_t|FP_FAST_*|LDBL_*|"
                      "FLT_EVAL_METHOD|linux|unix|WINT_*|KPORT_*|KP_DETAIL_*|_[A-Z]*)",
    /* In CUDA, any other in lower case is the dialect's, and the vendors' macros hold on every target. */
    special_in_cuda[] =
        "__@(builtin|atomic|sync_|c11|scoped|hip_|opencl|?(u)int128|float128|fp16|bf16|"
        "attribute|declspec|asm|has_|is_target|align|amdgcn|nvvm|spirv|code_model|pic_|seg_|tune_|[A-Z])*",
    of_vendors[] = "__@(CUDA|HIP|NVCC)*",
    usual_headers[] = "<@(c@(assert|float|limits|math|stddef|stdint|stdio|stdlib|string)|"
                      "@(assert|float|limits|math|stdbool|stddef|stdint|stdio|stdlib|string).h)>*";

static bool is_special(const source *s, const char *word) {
    if (!starts_with(word, "__"))
        return matches(special_words, word);
    return !matches(common_words, word) &&
           (!is_cuda(s) || (matches(special_in_cuda, word) && !matches(of_vendors, word)));
}

static bool has_special_word(const source *s, const char *text) {
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        if (is_special(s, text_of("%.*s", (int)length, text)))
            return true;
    }
    return false;
}

static bool is_plain_draft(const source *s, const draft *d) {
    FOR_EACH(t, d->tokens)
        if (is_special(s, text_of_token(d, t)))
            return false;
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
