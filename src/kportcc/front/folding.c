/* clang folds `7 / 0` into no value at all, and gives `(uint8_t)300.5` in a table another than in code. No
 * pass sees those operands, so the text that the images are built from is changed. Its lines stay. */
#include "edits.h"
#include "frontend.h"

#include <stdlib.h>
#include <string.h>

typedef struct spot {
    CXFile file;
    unsigned offset;
} spot;

typedef struct insertion {
    spot at;
    const char *text;
} insertion;

typedef struct search {
    const options *o;
    source *s;
    bool has_lost_values, is_in_constant;
    LIST(insertion) insertions;
} search;

typedef void locator(CXSourceLocation, CXFile *, unsigned *line, unsigned *column, unsigned *offset);

static spot spot_of(locator *locate, CXSourceLocation location) {
    spot at;
    locate(location, &at.file, NULL, NULL, &at.offset);
    return at;
}

static bool is_same(spot one, spot other) {
    return clang_File_isEqual(one.file, other.file) && one.offset == other.offset;
}

static void insert(search *in, spot at, const char *text) {
    FOR_EACH(known, in->insertions)
        if (is_same(known->at, at))
            return;
    PUSH(in->insertions, (insertion){at, text});
}

static CXType type_of(CXCursor expression) {
    return clang_getCanonicalType(clang_getCursorType(expression));
}

static bool is_integer(CXType type) {
    return type.kind > CXType_Bool && type.kind <= CXType_Int128;
}

static bool evaluate(CXCursor expression, CXEvalResultKind kind, double *value) {
    CXEvalResult result = clang_Cursor_Evaluate(expression);
    const bool is_known = result && clang_EvalResult_getKind(result) == kind;
    if (is_known)
        *value = kind == CXEval_Int ? (double)clang_EvalResult_getAsLongLong(result)
                                    : clang_EvalResult_getAsDouble(result);
    if (result)
        clang_EvalResult_dispose(result);
    return is_known;
}

/* A factor of 1 that is a constant to the language, and a variable to the code that clang writes. */
static void hide_dividend(search *in, CXCursor divisor) {
    double value = 0;
    if (evaluate(divisor, CXEval_Int, &value) && value != 0 && value != -1)
        return;
    locator *const ways[] = {clang_getSpellingLocation, clang_getFileLocation};
    for (size_t way = 0; way < COUNT(ways); way++) {
        spot at = spot_of(ways[way], clang_getRangeStart(clang_getCursorExtent(divisor)));
        const char *text = at.file ? clang_getFileContents(in->s->parsed, at.file, NULL) : NULL;
        while (text && at.offset && strchr(" \t\r\n\\", text[at.offset - 1]))
            at.offset--;
        if (text && at.offset-- > 1 && strchr("/%", text[at.offset]) && text[at.offset - 1] != '*') {
            insert(in, at, " * (int){1} ");
            return;
        }
    }
}

static void widen_cast(search *in, CXCursor cast) {
    const CXType type = type_of(cast);
    const long long size = is_integer(type) ? clang_Type_getSizeOf(type) : 0;
    const cursors parts = size == 1 || size == 2 ? children_of(cast) : (cursors){0};
    double x = 0;
    if (!parts.count || !evaluate(parts.items[parts.count - 1], CXEval_Float, &x))
        return;
    const bool is_signed = type.kind >= CXType_Char_S;
    const double past_most = (1 << 8 * size) >> is_signed;
    if (!(x >= past_most || (is_signed && x <= -past_most - 1)))
        return;
    const CXSourceRange whole = clang_getCursorExtent(cast),
                        operand = clang_getCursorExtent(parts.items[parts.count - 1]);
    /* A macro may have other uses. */
    if (!is_same(spot_of(clang_getSpellingLocation, clang_getRangeStart(whole)),
                 spot_of(clang_getExpansionLocation, clang_getRangeStart(whole)))) {
        error_at(place_of(cast), "the constant %g does not fit '%s'; cast it to %s first", x,
                 take_string(clang_getTypeSpelling(type)), is_signed ? "int" : "unsigned");
        return;
    }
    insert(in, spot_of(clang_getExpansionLocation, clang_getRangeStart(operand)),
           is_signed ? "(int)(" : "(unsigned)(");
    insert(in, spot_of(clang_getExpansionLocation, clang_getRangeEnd(operand)), ")");
}

static bool may_be_folded(CXCursor declared) {
    const CXType type = type_of(declared);
    return clang_isConstQualifiedType(type) || clang_Cursor_hasVarDeclGlobalStorage(declared) ||
           type.kind == CXType_ConstantArray || type.kind == CXType_Record;
}

static enum CXChildVisitResult visit(CXCursor each, CXCursor parent, CXClientData data) {
    search *in = data;
    if ((parent.kind == CXCursor_TranslationUnit &&
         clang_Location_isInSystemHeader(clang_getCursorLocation(each))) ||
        (is_template(each) && !in->has_lost_values))
        return CXChildVisit_Continue;
    const enum CXBinaryOperatorKind sign = each.kind == CXCursor_BinaryOperator
                                               ? clang_getCursorBinaryOperatorKind(each)
                                               : CXBinaryOperator_Invalid;
    if (in->has_lost_values && (sign == CXBinaryOperator_Div || sign == CXBinaryOperator_Rem) &&
        is_integer(type_of(each)) && !is_library_file(in->o, place_of(each).file))
        hide_dividend(in, children_of(each).items[1]);
    if (in->is_in_constant && (each.kind == CXCursor_CStyleCastExpr || each.kind == CXCursor_UnexposedExpr))
        widen_cast(in, each);
    if (in->is_in_constant || each.kind != CXCursor_VarDecl || !may_be_folded(each))
        return CXChildVisit_Recurse;
    in->is_in_constant = true;
    clang_visitChildren(each, visit, in);
    in->is_in_constant = false;
    return CXChildVisit_Continue;
}

static int by_offset(const void *left, const void *right) {
    const insertion *a = left, *b = right;
    return (a->at.offset > b->at.offset) - (a->at.offset < b->at.offset);
}

static void rewrite_file(const search *in, CXFile file) {
    bytes whole;
    size_t size, done = 0;
    const char *old = clang_getFileContents(in->s->parsed, file, &size);
    FILE *out = open_text(&whole);
    FOR_EACH(next, in->insertions)
        if (clang_File_isEqual(next->at.file, file)) {
            fwrite(old + done, 1, next->at.offset - done, out);
            fputs(next->text, out);
            done = next->at.offset;
        }
    fwrite(old + done, 1, size - done, out);
    close_text(out);
    save_edited(in->s, file, whole);
}

void forestall_folding(const options *o, source *s, bool has_lost_values) {
    search in = {.o = o, .s = s, .has_lost_values = has_lost_values};
    clang_visitChildren(clang_getTranslationUnitCursor(s->parsed), visit, &in);
    if (in.insertions.count)
        qsort(in.insertions.items, in.insertions.count, sizeof *in.insertions.items, by_offset);
    FOR_EACH(one, in.insertions) {
        const insertion *first = in.insertions.items;
        while (!clang_File_isEqual(first->at.file, one->at.file))
            first++;
        if (first == one)
            rewrite_file(&in, one->at.file);
    }
}
