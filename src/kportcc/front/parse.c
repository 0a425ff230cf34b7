/* Has libclang read a source. */
#include "cursors.h"
#include "edits.h"
#include "frontend.h"
#include "kportcc/base/toolchain.h"
#include "narrowing.h"
#include "vendors.h"

#include <string.h>

/* kport's headers leave each of these out where KP_DETAIL_OWN_ and the name is defined. */
static const char *const yielded_names[] = {"rsqrt", "rsqrtf", "sincos", "sincosf", "div",
                                            "div_t", "ldiv",   "ldiv_t", "lldiv",   "lldiv_t"};

static const char *own_flag(const char *name) {
    return text_of("-DKP_DETAIL_OWN_%s", name);
}

void parse_for(const options *o, source *s, target_family family, thoroughness how) {
    words flags = {0};
    PUSH_WORDS(flags, toolchain_path(KP_LLVM_BIN "/clang"), "--no-default-config", "-resource-dir",
               toolchain_path(KP_CLANG_RESOURCES));
    push_all(&flags, flags_alone(o, s, family));
    PUSH_WORDS(flags, "-Wignored-attributes", "-Wunknown-attributes", "-Wunknown-pragmas");
    if (how == WITH_INSTANCES)
        PUSH_WORDS(flags, "-Wdivision-by-zero", "-Winteger-overflow", "-Wshift-count-overflow",
                   "-Wshift-count-negative");
    const bool goes_on = is_cuda(s) || how != QUICKLY;
    if (goes_on)
        PUSH_WORDS(flags, "-ferror-limit=0", "-fno-spell-checking");
    CXTranslationUnit unit = NULL;
    /* Then no function template gets its body, which is most of the work in C++. */
    clang_parseTranslationUnit2FullArgv(
        clang_createIndex(0, 0), s->path, flags.items, (int)flags.count, NULL, 0,
        (is_cpp(s) && how != WITH_INSTANCES ? CXTranslationUnit_Incomplete : 0) |
            (goes_on ? CXTranslationUnit_KeepGoing : 0) |
            (how == WITH_DIRECTIVES ? CXTranslationUnit_DetailedPreprocessingRecord : 0),
        &unit);
    s->parsed = unit;
}

void parse_again(const options *o, source *s) {
    parse_for(o, s, NATIVE_FAMILY, QUICKLY);
}

/* Of the names that kport yields, those that the source declares, or only those that it declares again. */
static words flags_for_own_names(const options *o, const source *s, bool only_again) {
    const words yielded = {(const char **)yielded_names, COUNT(yielded_names)};
    const cursors all = declarations_in(s);
    words flags = {0};
    FOR_EACH(each, all) {
        cursors named = each->kind == CXCursor_EnumDecl ? children_of(*each) : (cursors){0};
        PUSH(named, *each);
        FOR_EACH(one, named)
            if (has_word(yielded, spelling_of(*one)) && !is_library_file(o, place_of(*one).file) &&
                (!only_again || is_library_file(o, place_of(clang_getCanonicalCursor(*one)).file)))
                PUSH(flags, own_flag(spelling_of(*one)));
    }
    return flags;
}

static void find_own_names(const options *o, source *s) {
    const bool has_errors = diagnostics_of(s, true).count;
    source without = *s;
    if (has_errors) {
        for (size_t i = 0; i < COUNT(yielded_names); i++)
            PUSH(without.own_flags, own_flag(yielded_names[i]));
        parse_again(o, &without);
    }
    s->own_flags = flags_for_own_names(o, &without, !has_errors);
    if (s->own_flags.count)
        parse_again(o, s);
}

/* The whole of the libraries is for a source whose first error that takes away. Their <math.h> comes last,
 * since it has names such as `gamma` and `y0`. */
static void find_headers(const options *o, source *s) {
    source hosted = *s;
    hosted.is_hosted = true;
    for (int attempt = 0; attempt < 2 && !is_cuda(s) && diagnostics_of(s, true).count; attempt++) {
        if (attempt)
            PUSH(hosted.own_flags, "-DKP_DETAIL_HOST_MATH");
        parse_again(o, &hosted);
        const diagnostics errors = diagnostics_of(s, true),
                          left = hosted.parsed ? diagnostics_of(&hosted, true) : errors;
        if (!left.count || strcmp(left.items->text, errors.items->text) != 0)
            *s = hosted;
    }
}

static bool ignores_attribute(const char *warning, const char *name) {
    return strstr(warning, "attribute") &&
           (strstr(warning, " ignored") || strstr(warning, " not supported")) &&
           (strstr(warning, text_of("'%s'", name)) || strstr(warning, text_of("::%s'", name)) ||
            strstr(warning, text_of("__%s__'", name)));
}

/* clang would only warn, and the kernel would not mean what it says. */
static void refuse_what_is_ignored(const source *s) {
    static const char *const marks[] = {"shared", "global", "device", "constant", "managed", "launch_bounds"};
    const diagnostics warnings = diagnostics_of(s, false);
    FOR_EACH(warning, warnings) {
        const char *text = warning->text;
        const place where = place_at(warning->location);
        if (ignores_attribute(text, "scalar_storage_order") || ignores_attribute(text, "cluster_dims") ||
            strstr(text, "FENV_ROUND"))
            error_at(where, "%s, so the kernels would not mean what they say", text);
        if (!is_cuda(s) && ignores_attribute(text, "shared"))
            error_at(where, "the attribute 'shared' is CUDA's; use KP_SHARED");
        for (size_t i = 0; is_cuda(s) && i < COUNT(marks); i++)
            if (ignores_attribute(text, marks[i]))
                error_at(where, "kport does not have the attribute '%s' in this form; write __%s__", marks[i],
                         marks[i]);
    }
}

static bool has_template_for(const source *s, const wanted_instance *wanted) {
    const char *name = wanted->expression + strspn(wanted->expression, " :");
    name = text_of("%.*s", (int)strcspn(name, " <"), name);
    const cursors all = s->parsed ? declarations_in(s) : (cursors){0};
    FOR_EACH(each, all)
        if (each->kind == CXCursor_FunctionTemplate && annotation(*each, "kp_kernel:") &&
            clang_isCursorDefinition(*each) && !strcmp(scoped_name(*each, "::"), name))
            return true;
    return false;
}

static void add_instances(options *o) {
    const char **texts = (const char **)allocate(o->sources.count, sizeof *texts);
    FOR_EACH(wanted, o->instances) {
        size_t owner = 0;
        while (owner + 1 < o->sources.count && !has_template_for(&o->sources.items[owner], wanted))
            owner++;
        if (!is_cpp(&o->sources.items[owner]))
            die("--instantiate: no source in C++, CUDA or HIP has the template of '%s'", wanted->expression);
        texts[owner] = text_of("%s\n\n#line 1 \"--instantiate\"\nKP_INSTANTIATE(%s, %s)\n",
                               texts[owner] ? texts[owner] : "", wanted->name, wanted->expression);
    }
    FOR_EACH(s, o->sources)
        if (texts[s - o->sources.items] && s->parsed) {
            append_to_source(s, texts[s - o->sources.items]);
            parse_again(o, s);
        }
}

/* HIP sources may call each other's functions, so they all get one number. */
static void settle_lanes(options *o) {
    unsigned lanes = given_lanes(o);
    FOR_EACH(s, o->sources)
        if (s->language == LANGUAGE_HIP && !given_lanes(o)) {
            const unsigned own = find_lanes(o, s);
            lanes = own > lanes ? own : lanes;
        }
    FOR_EACH(s, o->sources)
        s->lanes = s->language == LANGUAGE_HIP ? lanes : s->language == LANGUAGE_CUDA ? 32 : 0;
}

static bool defines_c_function(const options *o, CXCursor each) {
    return each.kind == CXCursor_FunctionDecl && clang_getCursorLinkage(each) == CXLinkage_External &&
           !clang_Location_isInSystemHeader(clang_getCursorLocation(each)) &&
           !starts_with(place_of(each).file, text_of("%s/kport/", o->include_folder)) &&
           !annotation(each, "kp_kernel:") &&
           (clang_isCursorDefinition(each) || strstr(printed(each, true), "alias(")) &&
           !strcmp(take_string(clang_Cursor_getMangling(each)), spelling_of(each));
}

/* Else clang puts its own code for a call of `expf` or `memcpy` on some targets, whoever defines it. */
static void honour_definitions(options *o) {
    words flags = {0};
    FOR_EACH(s, o->sources) {
        const cursors all = s->parsed ? declarations_in(s) : (cursors){0};
        FOR_EACH(each, all)
            if (defines_c_function(o, *each))
                PUSH(flags, text_of("-fno-builtin-%s", spelling_of(*each)));
    }
    FOR_EACH(s, o->sources)
        push_all(&s->own_flags, flags);
}

void parse_sources(options *o) {
    settle_lanes(o);
    FOR_EACH(s, o->sources) {
        if (!s->parsed || s->lanes)
            parse_again(o, s);
        if (s->parsed)
            (is_cuda(s) ? skip_host_code : find_own_names)(o, s);
        if (s->parsed)
            find_headers(o, s);
    }
    FOR_EACH(s, o->sources)
        FOR_EACH(gone, s->skipped)
            if (o->is_verbose)
                inform_at(gone->place, "'%s' is skipped: %s", gone->name,
                          gone->error ? gone->error : "it is host code");
    add_instances(o);
    honour_definitions(o);
    FOR_EACH(s, o->sources)
        if (s->parsed && !diagnostics_of(s, true).count) {
            refuse_what_is_ignored(s);
            refuse_fractions_in_atomics(s);
            refuse_reliance_on_skipped(o, s);
        } else if (s->parsed) {
            explain_refused_casts(s);
        }
    stop_on_errors();
}

place place_of_symbol(const source *s, const char *symbol) {
    place found = {s->path, 0, 0};
    cursors all = declarations_in(s);
    for (size_t next = 0; next < all.count; next++) {
        const CXCursor each = all.items[next];
        const cursors members = each.kind == CXCursor_StructDecl || each.kind == CXCursor_ClassDecl
                                    ? children_of(each)
                                    : (cursors){0};
        FOR_EACH(member, members)
            PUSH(all, *member);
        /* Mangling is for what is no template. */
        const bool has_symbol = (each.kind == CXCursor_FunctionDecl || each.kind == CXCursor_VarDecl ||
                                 each.kind == CXCursor_CXXMethod) &&
                                strstr(symbol, spelling_of(each)) &&
                                clang_Cursor_getNumTemplateArguments(clang_getCursorSemanticParent(each)) < 1;
        if (has_symbol && !strcmp(take_string(clang_Cursor_getMangling(each)), symbol) &&
            (!found.line || clang_isCursorDefinition(each)))
            found = place_of(each);
    }
    return found;
}
