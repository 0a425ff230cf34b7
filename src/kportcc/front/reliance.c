/* A declaration that is gone leaves its name to an outer one, another overload or the primary template. No
 * error shows that, so this follows the names that the kernels use, and refuses any that was such a
 * declaration's. It errs on the side of refusing. */
#include "frontend.h"
#include "omissions.h"

#include <search.h>
#include <string.h>

enum { AS_FREE = 1, AS_MEMBER = 2, AS_QUESTION = 4, AS_CLASS = 8, BY_LIBRARY = 16, AS_PLAIN_BASE = 32 };

typedef struct name {
    const char *text;
    unsigned ways; /* how it is used or declared */
    place first_use;
} name;

typedef struct node {
    CXCursor cursor;
    skipped lookup;
    bool is_reached;
} node;

typedef struct search {
    void *names;
    LIST(node) nodes;
    bool goes_by_marks;
    bool detects; /* some template is chosen by what compiles */
    words locals; /* of the node in hand */
    bool has_dependent_names;
} search;

static int compare(const void *a, const void *b) {
    return strcmp(((const name *)a)->text, ((const name *)b)->text);
}

static name *name_for(search *s, const char *text) {
    name key = {.text = text}, **found = (name **)tfind(&key, &s->names, compare);
    if (!found)
        found = (name **)tsearch(memcpy(allocate(1, sizeof key), &key, sizeof key), &s->names, compare);
    if (!found)
        die("out of memory");
    return *found;
}

static void use(search *s, const char *text, unsigned ways, place where) {
    name *n = name_for(s, text);
    n->first_use = n->first_use.file ? n->first_use : where;
    n->ways |= ways;
}

static void use_with_scopes(search *s, CXCursor declaration, place where) {
    for (CXCursor scope; clang_isDeclaration(declaration.kind); declaration = scope) {
        scope = scope_of(declaration);
        if (*plain_name(declaration))
            use(s, plain_name(declaration), is_class(scope) ? AS_MEMBER : AS_FREE, where);
    }
}

static bool is_local(CXCursor declaration) {
    const CXCursor scope = scope_of(declaration);
    return is_function(scope) || declaration.kind == CXCursor_ParmDecl ||
           declaration.kind == CXCursor_TemplateTypeParameter ||
           declaration.kind == CXCursor_NonTypeTemplateParameter ||
           declaration.kind == CXCursor_TemplateTemplateParameter;
}

static bool has_own_constructor(CXCursor type) {
    const cursors members = children_of(clang_getCursorDefinition(type));
    FOR_EACH(member, members)
        if (member->kind == CXCursor_Constructor && !clang_CXXMethod_isDefaulted(*member))
            return true;
    return false;
}

static enum CXChildVisitResult use_reference(CXCursor cursor, CXCursor parent, CXClientData data) {
    search *s = data;
    const bool is_declaration = clang_isDeclaration(cursor.kind);
    /* A member is a node of its own, except in a local class. */
    if (is_declaration && is_class(parent) && !is_local(cursor) && !is_local(parent))
        return CXChildVisit_Continue;
    if (is_declaration && is_local(cursor))
        PUSH(s->locals, plain_name(cursor));
    s->has_dependent_names |= cursor.kind == CXCursor_LambdaExpr;
    const CXCursor named = is_declaration ? cursor : clang_getCursorReferenced(cursor);
    if (parent.kind == CXCursor_CXXBaseSpecifier && is_class(named) && !has_own_constructor(named))
        use(s, plain_name(named), AS_PLAIN_BASE, place_of(cursor));
    if (named.kind == CXCursor_OverloadedDeclRef)
        use(s, spelling_of(named), AS_FREE | AS_MEMBER, place_of(cursor));
    else if (!is_declaration && clang_isDeclaration(named.kind) && !is_local(named))
        use_with_scopes(s, named, place_of(cursor));
    return CXChildVisit_Recurse;
}

static bool is_word_among(const char *word, const char *all) {
    return strstr(all, text_of(" %s ", word));
}

static bool is_detector(const char *word) {
    word += strspn(word, "_");
    return is_word_among(word, " requires concept void_t ") || strstr(word, "invocable") ||
           matches("is_@(detected|aggregate|trivial|pod)*", word) ||
           (starts_with(word, "is_") && strstr(word, "ble"));
}

/* libclang has no cursor for a name that depends on a template's parameter, nor tells what is evaluated. */
static void use_words(search *s, const node *n, const char *text, bool is_head) {
    const bool is_instance = starts_with(n->lookup.name, "kp_detail_instance_");
    bool has_met_itself = false, asks_throughout = false;
    int depth = 0, question_depth = -1;
    for (const char *at = text; *at; at++) {
        const size_t length = word_length(at);
        depth += (*at == '(') - (*at == ')');
        question_depth = *at == ')' && depth <= question_depth ? -1 : question_depth;
        for (const char quote = *at; (quote == '"' || quote == '\'') && at[1] && *++at != quote;)
            at += *at == '\\' && at[1];
        if (!length)
            continue;
        const char *word = text_of("%.*s", (int)length, at);
        const bool is_scoped = at > text && at[-1] == ':',
                   is_member = at > text + 1 && (at[-1] == '.' || starts_with(at - 2, "->") ||
                                                 (at > text + 9 && starts_with(at - 9, "template ")));
        at += length - 1;
        asks_throughout |= is_word_among(word, " requires concept ");
        s->detects |=
            is_detector(word) || (is_head && is_function(n->cursor) && s->has_dependent_names &&
                                  (strstr(word, "enable_if") || is_word_among(word, " decltype sizeof ")));
        if (question_depth < 0 && is_word_among(word, " decltype typeof sizeof noexcept "))
            question_depth = at[1] == '(' || (at[1] == ' ' && at[2] == '(') ? depth : -1;
        if (!has_met_itself && !strcmp(word, n->lookup.name)) {
            has_met_itself = true;
            continue;
        }
        if (!is_scoped && !is_member && has_word(s->locals, word))
            continue;
        if (asks_throughout || question_depth >= 0 || (is_head && is_scoped && !is_instance))
            use(s, word, AS_QUESTION, n->lookup.place);
        if (s->has_dependent_names)
            use(s, word, is_scoped ? AS_FREE | AS_MEMBER : is_member ? AS_MEMBER : AS_FREE, n->lookup.place);
    }
}

static bool is_in_template(CXCursor cursor) {
    for (; clang_isDeclaration(cursor.kind); cursor = scope_of(cursor))
        if (is_template(cursor))
            return true;
    return false;
}

static void follow(search *s, node *n) {
    n->is_reached = true;
    s->locals.count = 0;
    s->has_dependent_names = is_in_template(n->cursor) || n->cursor.kind == CXCursor_UsingDeclaration;
    s->detects |= n->cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
                  (n->cursor.kind == CXCursor_UnexposedDecl && is_template(n->cursor));
    /* An overload that takes anything is there to be chosen where no other fits. */
    s->detects |= is_function(n->cursor) && strstr(printed(n->cursor, true), "(...)");
    use_with_scopes(s, n->cursor.kind == CXCursor_EnumDecl ? n->cursor : scope_of(n->cursor),
                    n->lookup.place);
    /* In valid CUDA, no kernel runs the body of a function without a mark. */
    const bool has_body = is_function(n->cursor) && (!s->goes_by_marks || is_for_device(n->cursor));
    if (has_body || !is_function(n->cursor) || clang_Cursor_isNull(body_of(n->cursor)))
        clang_visitChildren(n->cursor, use_reference, s);
    use_words(s, n, printed(n->cursor, true), true);
    if (has_body)
        use_words(s, n, printed(n->cursor, false), false);
}

static bool has_ways(search *s, const char *text, unsigned ways) {
    return name_for(s, text)->ways & ways;
}

static bool is_operator(const char *text) {
    return word_length(text) == strlen("operator") && starts_with(text, "operator");
}

/* An operator, a constructor, or what a library's template may call or instantiate. */
static bool needs_no_name(search *s, const skipped *d) {
    return is_operator(d->name) || *d->name == '~' || *d->name == '<' || !strcmp(d->name, d->scope) ||
           has_ways(s, d->name, BY_LIBRARY);
}

/* As std::tuple_size is, which the language and the library look up by themselves. */
static bool is_standard(const skipped *d) {
    return !strcmp(d->scope, "std");
}

/* The used name by which a lookup would find it, or NULL. */
static const name *way_to(search *s, const skipped *d) {
    if (*d->scope && !is_standard(d) && !has_ways(s, d->scope, AS_FREE | AS_MEMBER))
        return NULL;
    if (has_ways(s, d->name, d->is_member ? AS_FREE | AS_MEMBER : AS_FREE))
        return name_for(s, d->name);
    if (!needs_no_name(s, d))
        return NULL;
    if (d->is_member && *d->scope)
        return name_for(s, d->scope);
    FOR_EACH(type, d->types)
        if (has_ways(s, *type, AS_CLASS) && has_ways(s, *type, AS_FREE | AS_MEMBER))
            return name_for(s, *type);
    return NULL;
}

static void add_node(search *s, CXCursor cursor) {
    if (!clang_isDeclaration(cursor.kind) || is_local(cursor))
        return;
    /* An enumerator's value may follow from the others'. */
    const node n = {cursor.kind == CXCursor_EnumConstantDecl ? clang_getCursorSemanticParent(cursor) : cursor,
                    describe_declaration(cursor), false};
    PUSH(s->nodes, n);
    if (is_class(cursor) || cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_TypedefDecl ||
        cursor.kind == CXCursor_TypeAliasDecl)
        name_for(s, n.lookup.name)->ways |= AS_CLASS;
    const bool has_members =
        is_class(cursor) || cursor.kind == CXCursor_EnumDecl || cursor.kind == CXCursor_FriendDecl;
    const cursors members = has_members ? children_of(cursor) : (cursors){0};
    FOR_EACH(member, members)
        add_node(s, *member);
}

static bool is_root(CXCursor cursor) {
    if (cursor.kind == CXCursor_VarDecl)
        return has_mark(cursor, "kp_") || starts_with(spelling_of(cursor), "kp_detail_instance_");
    return cursor.kind == CXCursor_UsingDirective ||
           (cursor.kind == CXCursor_FunctionDecl && has_mark(cursor, "kp_kernel:") && !is_template(cursor));
}

static bool is_wanted(search *s, const node *n) {
    const skipped *d = &n->lookup;
    /* A class brings all its members but the functions. */
    const bool comes_along =
        d->is_member && (!is_function(n->cursor) || clang_CXXMethod_isVirtual(n->cursor));
    return comes_along ? !*d->scope || has_ways(s, d->scope, AS_FREE | AS_MEMBER) : *d->name && way_to(s, d);
}

static const name *reliance_on(search *s, const skipped *gone) {
    const name *way = gone->hazard == HAZARD_NONE ? NULL : way_to(s, gone);
    /* Whether a derived class may use the padding at the end of its base depends on any constructor. */
    const bool decides_layout = !strcmp(gone->name, gone->scope) && has_ways(s, gone->name, AS_PLAIN_BASE);
    if (!way || gone->hazard == HAZARD_IF_NAMED || decides_layout)
        return way;
    const bool is_unnamed = is_operator(gone->name) || !strcmp(gone->name, gone->scope);
    if (gone->hazard == HAZARD_IF_DETECTED || is_unnamed)
        return s->detects || (is_standard(gone) && !is_unnamed) ? way : NULL;
    return has_ways(s, gone->name, AS_QUESTION) ? way : NULL;
}

void refuse_reliance_on_skipped(const options *o, const source *from) {
    bool has_hazard = false;
    FOR_EACH(gone, from->skipped)
        has_hazard |= gone->hazard != HAZARD_NONE;
    if (!has_hazard)
        return;
    search s = {.goes_by_marks = is_cuda(from)};
    const reading r = look_at(o, (source *)from);
    const cursors all = declarations_in(from);
    FOR_EACH(each, all)
        if (span_of(&r, *each).draft)
            add_node(&s, *each);
        else if (is_function(*each) || each->kind == CXCursor_ClassTemplate ||
                 each->kind == CXCursor_UnexposedDecl)
            name_for(&s, plain_name(*each))->ways |= BY_LIBRARY;
    FOR_EACH(n, s.nodes)
        if (is_root(n->cursor))
            follow(&s, n);
    /* A name is mostly declared before its use, so few passes are needed backwards. */
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = s.nodes.count; i--;)
            if (!s.nodes.items[i].is_reached && is_wanted(&s, &s.nodes.items[i])) {
                follow(&s, &s.nodes.items[i]);
                has_grown = true;
            }
    }
    FOR_EACH(gone, from->skipped) {
        const name *way = reliance_on(&s, gone);
        if (!way)
            continue;
        error_at(way->first_use,
                 "what '%s' means to a kernel may depend on a declaration that kport left out", way->text);
        note_why_skipped(gone);
    }
}
