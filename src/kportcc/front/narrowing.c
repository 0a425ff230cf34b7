#include "narrowing.h"
#include "frontend.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct search {
    const options *o;
    source *s;
    insertion_list insertions;
    cursors constants; /* what clang may evaluate itself */
    bool is_in_constant, is_in_instance;
} search;

/* Types go by their names, since clang's notes give no more. */
static const char *type_name(CXCursor cursor) {
    const CXType type = element_type(cursor);
    return type.kind == CXType_Unexposed || (type.kind > CXType_Bool && type.kind < CXType_Long)
               ? take_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)))
               : "";
}

/* 0 unless it is an integer of under 32 bits. */
static int narrow_bits(const char *type) {
    if (matches("*([a-z ])_BitInt(?([12])[0-9])", type) || matches("*([a-z ])_BitInt(3[01])", type))
        return (int)strtol(strchr(type, '(') + 1, NULL, 10);
    return matches("?(* )@(short|char16_t)", type) ? 16 : matches("?(* )char?(8_t)", type) ? 8 : 0;
}

static bool is_signed(const char *type) {
    return !matches("*@(unsigned|_t)*", type) &&
           (CHAR_MIN || strstr(type, "signed") || !strstr(type, "char"));
}

static const char *widened(const char *type) {
    return is_signed(type) ? "int" : "unsigned";
}

static bool is_folded_wrongly(double x, const char *type) {
    const double past_most = (1U << narrow_bits(type)) >> is_signed(type);
    return narrow_bits(type) && (x >= past_most || (is_signed(type) && x <= -past_most - 1));
}

static void refuse_cast(place where, double x, const char *type) {
    error_at(where, "the constant %g does not fit '%s'; cast it to %s first", x, type, widened(type));
}

static bool is_dependent(CXCursor cursor) {
    const CXType type = element_type(cursor);
    return type.kind == CXType_Dependent || type.kind == CXType_Auto ||
           (type.kind == CXType_Unexposed && !strstr(type_name(cursor), "_BitInt"));
}

/* What an initialiser has in it. */
typedef struct makings {
    bool needs_run_time, runs_code, may_be_narrow, may_be_real;
} makings;

static enum CXChildVisitResult add_makings(CXCursor each, CXCursor parent, CXClientData data) {
    (void)parent;
    makings *m = data;
    const bool is_call = each.kind == CXCursor_CallExpr, is_name = each.kind == CXCursor_DeclRefExpr;
    const CXCursor named = is_call || is_name ? clang_getCursorReferenced(each) : clang_getNullCursor();
    m->needs_run_time |= named.kind == CXCursor_ParmDecl ||
                         (named.kind == CXCursor_VarDecl && !strstr(printed(named, true), "const"));
    if (is_call && is_function(named))
        *(is_constexpr(named) || clang_CXXMethod_isDefaulted(named) ? &m->runs_code : &m->needs_run_time) =
            true;
    m->may_be_narrow |= is_dependent(each) || narrow_bits(type_name(each));
    m->may_be_real |= is_real(each) || (is_dependent(each) && (is_call || is_name));
    return m->needs_run_time ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static makings makings_of(CXCursor cursor) {
    makings m = {0};
    add_makings(cursor, cursor, &m);
    clang_visitChildren(cursor, add_makings, &m);
    return m;
}

static bool is_as_written(locator *locate, CXSourceLocation location) {
    return is_same_spot(spot_of(locate, location), spot_of(clang_getExpansionLocation, location));
}

typedef struct inclusions {
    CXFile file;
    int count;
} inclusions;

static void count_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    (void)stack, (void)depth;
    inclusions *of = data;
    of->count += clang_File_isEqual(file, of->file);
}

static void widen_cast(search *in, CXCursor cast) {
    const char *type = type_name(cast);
    const cursors parts = narrow_bits(type) ? children_of(cast) : (cursors){0};
    if (!parts.count || !is_real(parts.items[parts.count - 1]))
        return;
    const CXCursor operand = parts.items[parts.count - 1];
    /* libclang gives no vector's value. C++ is asked below. */
    if (in->is_in_constant && !is_cpp(in->s) &&
        clang_getNumElements(clang_getCanonicalType(clang_getCursorType(cast))) > 0 &&
        !makings_of(operand).needs_run_time)
        error_at(place_of(cast), "these constants may not fit '%s'; convert them to %s first", type,
                 widened(type));
    double x = 0;
    if (!evaluate(operand, CXEval_Float, &x) || !is_folded_wrongly(x, type))
        return;
    const CXSourceRange extent = clang_getCursorExtent(operand);
    inclusions read = {spot_of(clang_getExpansionLocation, clang_getRangeStart(extent)).file, 0};
    clang_getInclusions(in->s->parsed, count_inclusion, &read);
    /* The text of a template, a header or a macro may have other uses. */
    if (!in->is_in_instance && read.count == 1 &&
        is_as_written(clang_getSpellingLocation, clang_getRangeStart(clang_getCursorExtent(cast))) &&
        is_as_written(clang_getFileLocation, clang_getRangeEnd(extent))) {
        insert(&in->insertions, spot_of(clang_getExpansionLocation, clang_getRangeStart(extent)),
               text_of("(%s)(%s)(", type, widened(type)));
        insert(&in->insertions, spot_of(clang_getExpansionLocation, clang_getRangeEnd(extent)), ")");
    } else if (in->is_in_constant) {
        refuse_cast(place_of(cast), x, type);
    }
}

static bool is_const(CXCursor cursor) {
    return clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(cursor)));
}

static bool may_be_folded(CXCursor each) {
    if (each.kind == CXCursor_CallExpr)
        return starts_with(spelling_of(each), "__builtin_");
    if (each.kind != CXCursor_VarDecl)
        return each.kind == CXCursor_EnumConstantDecl || each.kind == CXCursor_FieldDecl ||
               each.kind == CXCursor_UnexposedDecl;
    return is_const(each) || clang_Cursor_hasVarDeclGlobalStorage(each) ||
           element_type(each).kind == CXType_Record ||
           clang_Cursor_getVarDeclInitializer(each).kind == CXCursor_InitListExpr ||
           (is_dependent(each) && strchr(type_name(each), '<'));
}

static enum CXChildVisitResult visit(CXCursor each, CXCursor parent, CXClientData data) {
    search *in = data;
    if (parent.kind == CXCursor_TranslationUnit &&
        (clang_Location_isInSystemHeader(clang_getCursorLocation(each)) ||
         starts_with(place_of(each).file, text_of("%s/kport/", in->o->include_folder))))
        return CXChildVisit_Continue;
    if (each.kind == CXCursor_CStyleCastExpr || each.kind == CXCursor_UnexposedExpr)
        widen_cast(in, each);
    if (!may_be_folded(each))
        return CXChildVisit_Recurse;
    if (each.kind == CXCursor_UnexposedDecl ||
        clang_isExpression(clang_Cursor_getVarDeclInitializer(each).kind))
        PUSH(in->constants, each);
    const search outside = *in;
    in->is_in_constant = true;
    in->is_in_instance |=
        each.kind == CXCursor_UnexposedDecl || !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(each));
    clang_visitChildren(each, visit, in);
    in->is_in_constant = outside.is_in_constant, in->is_in_instance = outside.is_in_instance;
    return CXChildVisit_Continue;
}

/* Whether it may have a cast whose operand libclang does not show: in a template, or in what it calls. */
static bool is_doubtful(CXCursor constant) {
    if (constant.kind == CXCursor_UnexposedDecl)
        return is_template(constant);
    const makings m = makings_of(constant);
    return !m.needs_run_time && (m.runs_code || (m.may_be_narrow && m.may_be_real));
}

static void make_constexpr(const search *in, CXCursor constant, insertion_list *insertions) {
    const CXSourceLocation start = clang_getRangeStart(clang_getCursorExtent(constant));
    spot at = spot_of(clang_getSpellingLocation, start);
    at = text_at(in->o, in->s, at) ? at : spot_of(clang_getFileLocation, start);
    const char *first = text_at(in->o, in->s, at), *text = first;
    /* A second declarator has the specifiers of the first. */
    if (!text || clang_equalLocations(start, clang_getCursorLocation(constant)))
        return;
    while (starts_with(text += strspn(text, " \t\r\n\\>"), "template")) {
        text += strcspn(text, "<");
        for (int depth = 0; *text && (depth += (*text == '<') - (*text == '>'));)
            text++;
    }
    insert(insertions, (spot){at.file, at.offset + (unsigned)(text - first)}, "constexpr ");
}

static void refuse_noted_casts(CXDiagnostic error) {
    CXDiagnosticSet notes = clang_getChildDiagnostics(error);
    for (unsigned n = 0; n < clang_getNumDiagnosticsInSet(notes); n++) {
        char *note =
            text_of("%s", take_string(clang_getDiagnosticSpelling(clang_getDiagnosticInSet(notes, n))));
        if (!matches("value * is outside the range of representable values of type '*'*", note))
            continue;
        *strrchr(note, '\'') = '\0';
        const char *type = strrchr(note, '\'') + 1;
        type += starts_with(type, "const ") ? strlen("const ") : 0;
        const double x = strtod(note + strlen("value "), NULL);
        if (is_folded_wrongly(x, type))
            refuse_cast(place_at(clang_getDiagnosticLocation(error)), x, type);
    }
}

void explain_refused_casts(const source *s) {
    for (unsigned i = 0; i < clang_getNumDiagnostics(s->parsed); i++)
        refuse_noted_casts(clang_getDiagnostic(s->parsed, i));
}

/* Of a constexpr variable, clang tells why its value is not defined. So it reads a copy that has them. */
static void question_constants(const search *in) {
    insertion_list insertions = {0};
    bool has_doubts = false;
    FOR_EACH(each, in->constants) {
        const bool is_in_doubt = is_doubtful(*each);
        if ((is_in_doubt || is_const(*each)) && !strstr(printed(*each, true), "constexpr ")) {
            has_doubts |= is_in_doubt;
            make_constexpr(in, *each, &insertions);
        }
    }
    if (!has_doubts)
        return;
    source copy = *in->s;
    memset(&copy.edited_files, 0, sizeof copy.edited_files);
    FOR_EACH(file, in->s->edited_files)
        PUSH(copy.edited_files, *file);
    FOR_EACH(one, in->insertions)
        PUSH(insertions, *one);
    save_insertions(&copy, insertions);
    parse_for(in->o, &copy, NATIVE_FAMILY, WITH_INSTANCES);
    explain_refused_casts(&copy);
}

bool widen_folded_casts(const options *o, source *s, insertion_list insertions) {
    search in = {o, s, .insertions = insertions};
    clang_visitChildren(clang_getTranslationUnitCursor(s->parsed), visit, &in);
    if (is_cpp(s))
        question_constants(&in);
    save_insertions(s, in.insertions);
    return in.insertions.count;
}
