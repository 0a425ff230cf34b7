#include "omissions.h"
#include "frontend.h"

#include <ctype.h>
#include <string.h>

bool has_mark(CXCursor cursor, const char *mark) {
    return annotation(cursor, mark) || annotation(clang_getCanonicalCursor(cursor), mark) ||
           (is_function(cursor) && annotation(clang_getSpecializedCursorTemplate(cursor), mark));
}

bool is_for_device(CXCursor cursor) {
    return has_mark(cursor, "kp_") || is_constexpr(cursor);
}

static bool is_specialisation(CXCursor cursor) {
    return !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) ||
           starts_with(printed(cursor, true), "template<>") ||
           starts_with(printed(cursor, true), "template <>");
}

bool is_written_for_device(const reading *r, CXCursor cursor) {
    if (!is_function(cursor) || is_constexpr(cursor) || is_class(scope_of(cursor)) ||
        is_specialisation(cursor))
        return is_for_device(cursor);
    const cursors parts = children_of(cursor);
    FOR_EACH(part, parts)
        if (part->kind == CXCursor_AnnotateAttr && holds(span_of(r, cursor), span_of(r, *part)))
            return true;
    return false;
}

const skipped *find_skipped(const source *s, const char *name) {
    FOR_EACH(each, s->skipped)
        if (!strcmp(each->name, name))
            return each;
    return NULL;
}

static words words_in(const char *text) {
    words found = {0};
    for (size_t length; *text; text += length ? length : 1)
        if ((length = word_length(text)))
            PUSH(found, text_of("%.*s", (int)length, text));
    return found;
}

skipped describe_declaration(CXCursor cursor) {
    const CXCursor scope = scope_of(cursor);
    const bool is_adaptable =
        is_function(cursor) || is_class(cursor) || cursor.kind == CXCursor_UnexposedDecl;
    return (skipped){.name = plain_name(cursor),
                     .place = place_of(cursor),
                     .scope = clang_isDeclaration(scope.kind) ? plain_name(scope) : "",
                     .is_member = is_class(scope),
                     .types = is_adaptable ? words_in(printed(cursor, true)) : (words){0}};
}

static void record(const reading *r, skipped gone, hazard risk, const fault *why) {
    gone.hazard = risk;
    gone.place = why ? why->place : gone.place;
    gone.error = why ? why->text : NULL;
    if (*gone.name)
        PUSH(r->source->skipped, gone);
}

static bool is_word(const draft *d, const token *t) {
    return t >= d->tokens.items && t < end_of_tokens(d) && word_length(d->old + t->start) &&
           !isdigit((unsigned char)d->old[t->start]);
}

static bool is_one_of(const draft *d, const token *t, const char *tokens) {
    return t >= d->tokens.items && t < end_of_tokens(d) &&
           strstr(tokens, text_of(" %s ", text_of_token(d, t)));
}

/* The token after any template arguments that start here. */
static const token *after_arguments(span s, const token *t) {
    if (!token_is(s.draft, t, "<"))
        return t;
    for (int depth = 0; t < s.end; t = closer_of(s.draft, t) + 1) {
        depth += token_is(s.draft, t, "<") - token_is(s.draft, t, ">") - 2 * token_is(s.draft, t, ">>");
        if (depth <= 0)
            return t + 1;
    }
    return s.end;
}

/* No kernel has a value of such a type, and none of a kernel's types is another name for it. */
static bool is_foreign_class(const reading *r, const draft *d, const token *t) {
    static const char *const starts[] = {
        "__nv_fp8_e",     "__nv_fp8x2_e",      "__nv_fp8x4_e",    "__hip_fp8_e",     "curandState",
        "hiprandState",   "cudaStream_t",      "cudaEvent_t",     "hipStream_t",     "hipEvent_t",
        "c10::complex",   "cuda::atomic",      "cuda::barrier",   "cuda::pipeline",  "cuda::std::complex",
        "wmma::fragment", "cub::KeyValuePair", "thrust::complex", "thrust::device_", "thrust::tuple",
        "thrust::pair"};
    bool is_foreign = false;
    for (size_t i = 0; i < COUNT(starts); i++)
        is_foreign |= starts_with(d->old + t->start, starts[i]);
    return is_foreign || has_word(r->source->skipped_classes, text_of_token(d, t));
}

/* Whether a parameter that each call must give, or an argument of the specialisation, is such a class. */
static bool is_for_foreign_class(const reading *r, span s, const token *name) {
    const token *list = name + 1;
    if (token_is(s.draft, name, "operator"))
        for (list += token_is(s.draft, list, "("); list < s.end && !token_is(s.draft, list, "(");)
            list++;
    if (!is_one_of(s.draft, list, " ( < "))
        return false;
    const token *end = token_is(s.draft, list, "(") ? closer_of(s.draft, list) : after_arguments(s, list);
    for (const token *t = list + 1; t < end && !token_is(s.draft, t, "=");) {
        const bool is_foreign = is_foreign_class(r, s.draft, t);
        while (is_foreign && token_is(s.draft, t + 1, "::") && is_word(s.draft, t + 2) &&
               !has_word(r->source->skipped_classes, text_of_token(s.draft, t)))
            t += 2;
        t = after_arguments(s, closer_of(s.draft, t) + 1);
        const token *next = t;
        while (next < end && (is_word(s.draft, next) || is_one_of(s.draft, next, " * & && ")))
            next++;
        if (is_foreign && !is_one_of(s.draft, next, " :: = "))
            return true;
    }
    return false;
}

static bool is_parameter_list(const draft *d, const token *open) {
    if (!token_is(d, open, "("))
        return false;
    const token *close = closer_of(d, open);
    return (close == open + 1 || token_is(d, close + 1, "{") || is_one_of(d, close - 1, " * & ") ||
            (is_word(d, close - 1) && (is_word(d, close - 2) || is_one_of(d, close - 2, " * & > "))));
}

static hazard hazard_of(const reading *r, CXCursor cursor) {
    const span name = span_at(r, clang_getCursorLocation(cursor), false);
    const bool is_special = is_specialisation(cursor),
               is_first = clang_equalCursors(cursor, clang_getCanonicalCursor(cursor));
    if (name.draft && is_for_foreign_class(r, statement_from(name), name.first))
        return is_special ? HAZARD_NONE : HAZARD_IF_ASKED;
    /* With an unknown type among them, clang may take the parameters for a variable's initialiser. */
    const bool is_callable = is_function(cursor) || (cursor.kind == CXCursor_VarDecl && name.draft &&
                                                     is_parameter_list(name.draft, name.first + 1));
    /* A kernel that would have called it is no valid CUDA. */
    if (is_callable && !is_written_for_device(r, cursor))
        return HAZARD_IF_ASKED;
    return is_class(cursor) && !is_special && !is_first ? HAZARD_IF_DETECTED : HAZARD_IF_NAMED;
}

static void record_declaration(const reading *r, CXCursor cursor, const fault *why) {
    if (cursor.kind == CXCursor_StaticAssert || cursor.kind == CXCursor_UsingDirective)
        return;
    record(r, describe_declaration(cursor), hazard_of(r, cursor), why);
    if (is_class(cursor) && !is_specialisation(cursor) && !is_class(scope_of(cursor)))
        PUSH(r->source->skipped_classes, plain_name(cursor));
    const bool opens = (cursor.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(cursor)) ||
                       clang_Cursor_isAnonymousRecordDecl(cursor);
    const cursors parts = opens ? children_of(cursor) : (cursors){0};
    FOR_EACH(part, parts)
        if (clang_isDeclaration(part->kind))
            record_declaration(r, *part, why);
}

typedef LIST(span) span_list;

/* What follows the name in each of the user's definitions of a macro. */
static span_list definitions_of(const reading *r, const char *macro) {
    span_list found = {0};
    FOR_EACH(d, r->drafts)
        FOR_EACH(t, d->tokens)
            if (t->is_in_directive && token_is(d, t, "define") && token_is(d, t + 1, macro)) {
                span body = {d, t + 2, t + 2};
                while (body.end < end_of_tokens(d) && body.end->is_in_directive && !body.end->starts_line)
                    body.end++;
                PUSH(found, body);
            }
    return found;
}

typedef struct guess {
    const reading *reading;
    const fault *why;
    skipped like;   /* has the scope and the types */
    size_t known;   /* the records from here on are of the same text */
    words expanded; /* macros */
} guess;

static void record_guess(guess *g, const char *name, hazard risk, bool is_qualified) {
    const source *s = g->reading->source;
    for (size_t i = g->known; i < s->skipped.count; i++)
        if (!strcmp(s->skipped.items[i].name, name))
            return;
    skipped gone = g->like;
    gone.name = name;
    gone.is_member = is_qualified;
    gone.scope = is_qualified ? "" : gone.scope;
    record(g->reading, gone, risk, g->why);
}

static void guess_names(guess *g, span s, words parameters, words arguments);

/* A name that a parameter is part of may be made of any argument. */
static void guess_in_macro(guess *g, span body, words arguments) {
    words parameters = {0};
    if (token_is(body.draft, body.first, "(") && body.first->start == body.first[-1].end) {
        PUSH(parameters, "__VA_ARGS__");
        for (const token *end = closer_of(body.draft, body.first); body.first <= end; body.first++)
            PUSH(parameters, text_of_token(body.draft, body.first));
    }
    guess_names(g, body, parameters, arguments);
}

static words words_of(span s) {
    words found = {0};
    for (const token *t = s.first; t < s.end; t++)
        if (is_word(s.draft, t))
            PUSH(found, text_of_token(s.draft, t));
    return found;
}

/* Each name that the tokens up to `last` may give, with their ## and a macro's parameters. */
static words names_ending_at(const draft *d, const token *last, words parameters, words arguments) {
    words starts = {(const char *[]){""}, 1}, own = {0}, names = {0};
    if (token_is(d, last - 1, "##"))
        starts = names_ending_at(d, last - 2, parameters, arguments);
    PUSH(own, text_of_token(d, last));
    own = has_word(parameters, *own.items) ? arguments : own;
    FOR_EACH(start, starts)
        FOR_EACH(end, own)
            PUSH(names, text_of("%s%s", *start, *end));
    return names;
}

/* Where clang made no declaration, the tokens tell which names it would have had. */
static void guess_names(guess *g, span s, words parameters, words arguments) {
    const draft *d = s.draft;
    bool may_be_marked = s.first->is_in_directive || has_token(s, "constexpr"), is_past_name = false;
    for (const token *t = s.first; t < s.end; t = closer_of(d, t) + 1) {
        if (t->is_in_directive != s.first->is_in_directive)
            continue;
        is_past_name = is_one_of(d, t, " = : -> ") || (is_past_name && !is_one_of(d, t, " , ; { "));
        if (!is_word(d, t))
            continue;
        const token *name = t, *next = after_arguments(s, t + 1);
        const char *word = text_of_token(d, name);
        const bool is_operator = !strcmp(word, "operator"), is_qualified = token_is(d, name - 1, "::");
        t = is_operator ? t : next - 1;
        const span_list macros =
            is_past_name || has_word(g->expanded, word) ? (span_list){0} : definitions_of(g->reading, word);
        if (macros.count) {
            words given = words_of((span){d, next, closer_of(d, next)});
            push_all(&given, arguments);
            PUSH(g->expanded, word);
            FOR_EACH(body, macros)
                guess_in_macro(g, *body, given);
            may_be_marked = true;
        }
        if (is_past_name || macros.count ||
            !(is_operator || next >= s.end || is_one_of(d, next, " ( = ; , [ { : final ")))
            continue;
        const bool is_special = next != name + 1;
        const hazard risk =
            is_for_foreign_class(g->reading, s, name) ? is_special ? HAZARD_NONE : HAZARD_IF_ASKED
            : !may_be_marked && !is_special && (is_operator || is_parameter_list(d, next)) ? HAZARD_IF_ASKED
                                                                                           : HAZARD_IF_NAMED;
        const words names = names_ending_at(d, name, parameters, arguments);
        FOR_EACH(each, names)
            record_guess(g, *each, risk, is_qualified && !has_token((span){d, s.first, name}, "using"));
    }
}

/* These templates of libcu++ would fit some arguments better than a source's own function does. */
static void guess_library_names(guess *g) {
    const words names = words_in("gcd lcm clamp midpoint lerp popcount rotl rotr byteswap bit_ceil bit_floor "
                                 "bit_width has_single_bit countl_zero countl_one countr_zero countr_one");
    FOR_EACH(name, names)
        record_guess(g, *name, HAZARD_IF_NAMED, false);
}

/* An assertion, a using-directive or an explicit instantiation. */
static bool declares_nothing(span s) {
    const token *t = s.first + token_is(s.draft, s.first, "extern");
    return token_is(s.draft, t, "static_assert") ||
           (token_is(s.draft, t, "using") && token_is(s.draft, t + 1, "namespace")) ||
           (token_is(s.draft, t, "template") && !token_is(s.draft, t + 1, "<"));
}

static const char *scope_at(const reading *r, span at) {
    CXTranslationUnit unit = r->source->parsed;
    const CXCursor around =
        clang_getCursor(unit, clang_getLocationForOffset(unit, at.draft->file, (unsigned)at.first->start));
    if (!clang_isDeclaration(around.kind))
        return "";
    return around.kind == CXCursor_Namespace && !clang_Cursor_isInlineNamespace(around) &&
                   !clang_Cursor_isAnonymous(around)
               ? spelling_of(around)
               : "";
}

void omit_span(const reading *r, span whole, CXCursor owner, const fault *why) {
    const bool is_in_class = !clang_Cursor_isNull(owner) && is_class(clang_getCursorLexicalParent(owner));
    const cursors near = is_in_class ? children_of(clang_getCursorLexicalParent(owner)) : r->declarations;
    cursors inside = {0};
    if (!clang_Cursor_isNull(owner))
        PUSH(inside, owner);
    FOR_EACH(each, near)
        if (clang_isDeclaration(each->kind) && holds(whole, span_of(r, *each)) &&
            !clang_equalCursors(*each, owner))
            PUSH(inside, *each);
    FOR_EACH(each, inside)
        if (annotation(*each, "kp_kernel:") && clang_isCursorDefinition(*each) &&
            is_written_for_device(r, *each))
            return;
    blank(whole);
    guess g = {
        r, why, {.scope = scope_at(r, whole), .types = words_of(whole)}, .known = r->source->skipped.count};
    if (token_is(whole.draft, whole.first, "using") && has_token(whole, "namespace") &&
        has_token(whole, "cuda") && has_token(whole, "std"))
        guess_library_names(&g);
    if (declares_nothing(whole) && inside.count <= 1)
        return;
    FOR_EACH(each, inside)
        record_declaration(r, *each, why);
    /* A macro may make more than clang shows. */
    if (why && !is_in_class &&
        (clang_Cursor_isNull(owner) || definitions_of(r, text_of_token(whole.draft, whole.first)).count))
        guess_names(&g, whole, (words){0}, (words){0});
}

static span spelled_start(const reading *r, CXCursor cursor) {
    return span_at(r, clang_getRangeStart(clang_getCursorExtent(cursor)), true);
}

void omit_from_macro(const reading *r, CXCursor cursor) {
    const span start = spelled_start(r, cursor);
    if (!start.draft || start.draft->text.data[start.first->start] == ';')
        return;
    const span whole = statement_from(start);
    blank(whole);
    FOR_EACH(each, r->declarations)
        if (holds(whole, span_at(r, clang_getCursorLocation(*each), true)) ||
            holds(whole, spelled_start(r, *each)))
            record_declaration(r, *each, NULL);
}

/* With its bases. */
static span body_of_class(const reading *r, CXCursor cursor) {
    span body = span_of(r, cursor);
    const span name = span_at(r, clang_getCursorLocation(cursor), false);
    if (!holds(body, name) || !token_is(body.draft, name.first + 1, "<"))
        return (span){0};
    body.first = after_arguments(body, name.first + 1);
    return is_one_of(body.draft, body.first, " { : final ") ? body : (span){0};
}

bool is_deduced(span head) {
    const token *last = head.first;
    for (const token *t = head.first; t < head.end; t++)
        last = token_is(head.draft, t, "->") ? t : last;
    return has_token((span){head.draft, last, head.end}, "auto");
}

bool omit_body(const reading *r, CXCursor cursor, const fault *why) {
    const span whole = span_of(r, cursor),
               body = is_class(cursor) ? body_of_class(r, cursor) : all_of_body(r, cursor);
    if (!body.draft || !holds(whole, body) || !is_one_of(body.draft, body.first, " { : final try ") ||
        (is_class(cursor) && why && !holds(body, why->at)))
        return false;
    /* Outside its scope, a function can only be defined. */
    const CXCursor around = clang_getCursorLexicalParent(cursor);
    const bool is_outside = !is_class(cursor) && !is_class(around) && !is_specialisation(cursor) &&
                            !clang_equalCursors(around, clang_getCursorSemanticParent(cursor));
    blank(is_outside ? whole : body);
    /* Then a use may be no error, but one template fewer to choose from. */
    const span head = {whole.draft, whole.first, body.first};
    record(r, describe_declaration(cursor),
           is_class(cursor) || is_constexpr(cursor) ? HAZARD_IF_DETECTED
           : is_deduced(head)                       ? HAZARD_IF_ASKED
                                                    : HAZARD_NONE,
           why);
    return true;
}

static void skip_instantiations_in(const reading *r, const draft *d) {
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

void skip_instantiations(const reading *r) {
    FOR_EACH(d, r->drafts)
        skip_instantiations_in(r, d);
}
