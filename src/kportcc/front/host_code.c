/* Host code may need libraries that are not here, so it is never compiled. First the functions without a mark
 * go. Then each other declaration that has an error goes, until only errors in device code are left. */
#include "dialect.h"
#include "frontend.h"

#include <string.h>

enum { MOST_ROUNDS = 100 };

typedef struct span {
    const draft *draft; /* NULL in a library */
    const token *first, *end;
} span;

typedef struct fault {
    const char *text;
    place place;
    span at;
    bool is_refusal;
} fault;

typedef struct skipper {
    source *source;
    draft_list drafts;
    cursors declarations;
} skipper;

static span span_at(const skipper *k, CXSourceLocation location, bool is_as_spelled) {
    CXFile file;
    unsigned offset;
    (is_as_spelled ? clang_getSpellingLocation : clang_getExpansionLocation)(location, &file, NULL, NULL,
                                                                             &offset);
    FOR_EACH(d, k->drafts)
        if (file && clang_File_isEqual(d->file, file))
            return (span){d, token_at(d, offset), token_at(d, offset)};
    return (span){0};
}

static span span_of(const skipper *k, CXCursor cursor) {
    const CXSourceRange extent = clang_getCursorExtent(cursor);
    const span first = span_at(k, clang_getRangeStart(extent), false),
               last = span_at(k, clang_getRangeEnd(extent), false);
    return first.draft == last.draft ? (span){first.draft, first.first, last.first} : (span){0};
}

static bool holds(span outer, span at) {
    return outer.draft && outer.draft == at.draft && outer.first <= at.first && at.first < outer.end;
}

/* From its first token to its `;`, or to the end of its braces. */
static span statement_from(span s) {
    for (int depth = 0; s.end < end_of_tokens(s.draft); s.end++) {
        const char c = s.end->is_in_directive == s.first->is_in_directive ? s.draft->old[s.end->start] : ' ';
        depth += (c == '{' || c == '(') - (c == '}' || c == ')');
        if (depth < 0)
            break;
        if (!depth && (c == ';' || c == '}'))
            return (span){s.draft, s.first, s.end + 1};
    }
    return s;
}

static span statement_around(span at) {
    for (const token *t = at.first;
         t-- > at.draft->tokens.items && (t->is_in_directive || !strchr(";{}", at.draft->old[t->start]));)
        at.first = t->is_in_directive ? at.first : t;
    return statement_from((span){at.draft, at.first, at.first});
}

static bool has_token(span s, const char *text) {
    for (const token *t = s.first; t < s.end; t++)
        if (token_is(s.draft, t, text))
            return true;
    return false;
}

static bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_FunctionTemplate ||
           cursor.kind == CXCursor_CXXMethod || cursor.kind == CXCursor_Constructor ||
           cursor.kind == CXCursor_Destructor || cursor.kind == CXCursor_ConversionFunction;
}

static CXCursor body_of(CXCursor cursor) {
    const cursors parts = is_function(cursor) ? children_of(cursor) : (cursors){0};
    FOR_EACH(part, parts)
        if (part->kind == CXCursor_CompoundStmt)
            return *part;
    return clang_getNullCursor();
}

static bool has_mark(CXCursor cursor, const char *mark) {
    return annotation(cursor, mark) || annotation(clang_getCanonicalCursor(cursor), mark) ||
           (is_function(cursor) && annotation(clang_getSpecializedCursorTemplate(cursor), mark));
}

/* nvcc lets a kernel call a constexpr function without a mark. */
static bool is_for_device(CXCursor cursor) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
    const char *head = is_function(cursor) ? take_string(clang_getCursorPrettyPrinted(cursor, policy)) : "";
    clang_PrintingPolicy_dispose(policy);
    return has_mark(cursor, "kp_") || strstr(head, "constexpr ") || strstr(head, "consteval ");
}

static void blank(span s) {
    blank_tokens(s.draft, s.first, s.end);
}

static void note_skipped(source *s, CXCursor cursor, const fault *why) {
    if (*spelling_of(cursor))
        PUSH(s->skipped,
             (skipped){spelling_of(cursor), why ? why->place : place_of(cursor), why ? why->text : NULL});
}

static void skip_host_functions(const skipper *k) {
    FOR_EACH(each, k->declarations) {
        const span whole = span_of(k, *each);
        if (!whole.draft || clang_Cursor_isNull(body_of(*each)) || is_for_device(*each))
            continue;
        /* Some header has taken the marks' meaning away. */
        const span head = {whole.draft, whole.first, span_at(k, clang_getCursorLocation(*each), false).first};
        if (head.end && (has_token(head, "__global__") || has_token(head, "__device__")))
            error_at(place_of(*each), "here __global__ and __device__ are not kport's; a header before this "
                                      "has defined them again");
        /* A macro that also makes a kernel loses only the function. */
        bool shares_macro = false;
        FOR_EACH(other, k->declarations)
            shares_macro |= other != each && holds(span_of(k, *other), whole);
        const span spelled = span_at(k, clang_getRangeStart(clang_getCursorExtent(*each)), true);
        if (!shares_macro)
            blank(whole);
        else if (spelled.draft)
            blank(statement_from(spelled));
        note_skipped(k->source, *each, NULL);
    }
    stop_on_errors();
}

const skipped *find_skipped(const source *s, const char *name) {
    FOR_EACH(each, s->skipped)
        if (!strcmp(each->name, name))
            return each;
    return NULL;
}

static const skipped *skipped_in(const source *s, const char *error) {
    FOR_EACH(each, s->skipped)
        if (strstr(error, text_of("'%s'", each->name)))
            return each;
    return NULL;
}

typedef LIST(fault) fault_list;

static fault_list faults_of(const skipper *k) {
    fault_list found = {0};
    for (unsigned i = 0; i < clang_getNumDiagnostics(k->source->parsed); i++) {
        CXDiagnostic one = clang_getDiagnostic(k->source->parsed, i);
        const CXSourceLocation location = clang_getDiagnosticLocation(one);
        fault f = {take_string(clang_getDiagnosticSpelling(one)), place_at(location),
                   .at = span_at(k, location, false)};
        const char *refusal = refusal_for(f.text, f.at.draft, f.at.first);
        f.text = refusal ? refusal : f.text;
        f.is_refusal = refusal != NULL;
        PUSH(found, f);
    }
    return found;
}

static CXCursor widest_around(const skipper *k, cursors all, span at) {
    CXCursor found = clang_getNullCursor();
    ptrdiff_t size = 0;
    FOR_EACH(each, all) {
        const span whole = span_of(k, *each);
        if (holds(whole, at) && whole.end - whole.first > size) {
            found = *each;
            size = whole.end - whole.first;
        }
    }
    return found;
}

/* The function that has the fault. Any other member decides the layout, so then the whole class goes. */
static CXCursor owner_of(const skipper *k, span at) {
    const CXCursor outermost = widest_around(k, k->declarations, at);
    CXCursor inner = outermost;
    while (clang_isDeclaration(inner.kind) && !is_function(inner))
        inner = widest_around(k, children_of(inner), at);
    const bool is_in_body = holds(span_of(k, body_of(inner)), at);
    return is_function(inner) && (is_in_body || !clang_CXXMethod_isVirtual(inner)) ? inner : outermost;
}

/* With a constructor's initialisers. */
static span all_of_body(const skipper *k, CXCursor function) {
    const span whole = span_of(k, function);
    span body = span_of(k, body_of(function));
    for (const token *t = whole.first; body.draft && t < body.first; t++)
        if (token_is(body.draft, t, ":") &&
            (token_is(body.draft, t - 1, ")") || token_is(body.draft, t - 1, "noexcept")))
            body.first = t;
    return body;
}

/* A helper for the device that needs what kport lacks goes too. The error comes back if a kernel calls it. */
static void skip_owner(const skipper *k, const fault *f, CXCursor owner) {
    const skipped *cause = skipped_in(k->source, f->text);
    if (has_mark(owner, "kp_kernel:") || (is_for_device(owner) && !f->is_refusal && !(cause && cause->error)))
        return;
    const span body = all_of_body(k, owner);
    blank(holds(body, f->at) && body.first != span_of(k, owner).first ? body : span_of(k, owner));
    note_skipped(k->source, owner, cause && cause->error ? &(fault){cause->error, .place = cause->place} : f);
}

/* Most likely only the host's code needs it, but its macros may have been meant for the kernels. */
static void skip_missing_headers(const options *o, const skipper *k) {
    const fault_list faults = faults_of(k);
    FOR_EACH(f, faults) {
        if (!f->at.draft || !ends_with(f->text, "' file not found") ||
            !token_is(f->at.draft, f->at.first, "<") || !token_is(f->at.draft, f->at.first - 1, "include") ||
            f->at.draft->text.data[f->at.first->start] != '<')
            continue;
        blank_include(f->at.draft, f->at.first - 2);
        if (!has_word(o->warning_flags, "-w"))
            warning_at(f->place,
                       "%s, and is skipped as the host's; if a kernel needs it, name its folder with -I",
                       f->text);
    }
}

static void skip_faulty(const skipper *k) {
    const fault_list faults = faults_of(k);
    bool has_lost_its_way = false;
    FOR_EACH(f, faults) {
        if (!f->at.draft || f->at.first == end_of_tokens(f->at.draft) || f->at.first->is_in_directive)
            continue;
        const CXCursor owner = owner_of(k, f->at);
        const span statement = statement_around(f->at);
        if (!clang_Cursor_isNull(owner) && !has_lost_its_way) {
            skip_owner(k, f, owner);
        } else if (clang_Cursor_isNull(owner) && !has_token(statement, "__global__") &&
                   !has_token(statement, "__device__")) {
            /* clang could make no declaration of it, and may have passed over the next one too. */
            blank(statement);
            has_lost_its_way = true;
        }
    }
}

/* clang says the rest better. */
static void report_faults(const skipper *k) {
    const fault_list faults = faults_of(k);
    FOR_EACH(f, faults) {
        const skipped *cause = skipped_in(k->source, f->text);
        if (f->is_refusal || cause)
            error_at(f->place, "%s", f->text);
        if (cause)
            note_at(cause->place, "'%s' is skipped: %s", cause->name,
                    cause->error ? cause->error : "without __device__ it is host code");
    }
    stop_on_errors();
}

static void warn_of_empty_kernels(const skipper *k) {
    FOR_EACH(each, k->declarations)
        if (has_mark(*each, "kp_kernel:") && has_token(span_of(k, body_of(*each)), "__CUDA_ARCH__") &&
            !children_of(body_of(*each)).count)
            warning_at(place_of(*each),
                       "kernel '%s' is empty for this __CUDA_ARCH__, which is 750 unless -D gives another",
                       spelling_of(*each));
}

static skipper look_at(const options *o, source *s) {
    if (!s->parsed)
        die("libclang cannot read %s", s->path);
    skipper k = {s, open_drafts(o, s), {0}};
    const cursors all = declarations_in(s);
    FOR_EACH(each, all)
        if (span_of(&k, *each).draft)
            PUSH(k.declarations, *each);
    return k;
}

/* Takes the first step that changes anything. Each needs a reading that the ones before it have put right. */
static bool edit(const options *o, source *s) {
    static const char library_flag[] = "-DKP_DETAIL_CUDA_LIBRARY";
    const skipper k = look_at(o, s);
    skip_vendors_headers(o, s, k.drafts);
    FOR_EACH(d, k.drafts)
        respell_tokens(o, k.drafts, d);
    skip_missing_headers(o, &k);
    if (save_drafts(s, k.drafts))
        return true;
    skip_host_functions(&k);
    if (save_drafts(s, k.drafts))
        return true;
    if (!clang_getNumDiagnostics(s->parsed)) {
        warn_of_empty_kernels(&k);
        return false;
    }
    if (!has_word(s->own_flags, library_flag)) {
        PUSH(s->own_flags, library_flag);
        return true;
    }
    skip_faulty(&k);
    if (save_drafts(s, k.drafts))
        return true;
    report_faults(&k);
    return false;
}

void skip_host_code(const options *o, source *s) {
    for (int round = 0; round < MOST_ROUNDS && edit(o, s); round++) {
        clang_disposeTranslationUnit(s->parsed);
        parse_again(o, s);
    }
}
