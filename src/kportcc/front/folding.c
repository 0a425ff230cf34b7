/* clang folds `7 / 0` into no value at all. No pass sees those operands, so the text that the images are
 * built from is changed. refuse_lost_values() has an error for what no change reaches. */
#include "frontend.h"
#include "narrowing.h"

#include <string.h>

/* It is a constant to the language, and a variable to the code that clang writes. */
#define TIMES_ONE " * (int){1} "

typedef struct search {
    const options *o;
    const source *s;
    insertion_list insertions;
} search;

static void hide_dividend(search *in, CXCursor divisor) {
    double value = 0;
    if (evaluate(divisor, CXEval_Int, &value) && value != 0 && value != -1)
        return;
    locator *const ways[] = {clang_getSpellingLocation, clang_getFileLocation};
    for (size_t way = 0; way < COUNT(ways); way++) {
        spot at = spot_of(ways[way], clang_getRangeStart(clang_getCursorExtent(divisor)));
        const char *text = text_at(in->o, in->s, (spot){at.file, 0});
        while (text && at.offset && strchr(" \t\r\n\\", text[at.offset - 1]))
            at.offset--;
        if (text && at.offset-- > 1 && strchr("/%", text[at.offset]) && text[at.offset - 1] != '*') {
            insert(&in->insertions, at, TIMES_ONE);
            return;
        }
    }
}

static enum CXChildVisitResult visit(CXCursor each, CXCursor parent, CXClientData in) {
    if (parent.kind == CXCursor_TranslationUnit &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(each)))
        return CXChildVisit_Continue;
    const enum CXBinaryOperatorKind sign = clang_getCursorBinaryOperatorKind(each);
    if (each.kind == CXCursor_BinaryOperator &&
        (sign == CXBinaryOperator_Div || sign == CXBinaryOperator_Rem)) {
        const CXType type = element_type(each);
        if (type.kind > CXType_Bool && type.kind <= CXType_Int128)
            hide_dividend(in, children_of(each).items[1]);
    }
    return CXChildVisit_Recurse;
}

/* Only clang's warnings show the operator in a macro, and the operands in an instance of a template. A shift
 * that is too far is lost as well, often where it never runs. */
static void hide_warned_operands(search *in) {
    const diagnostics warnings = diagnostics_of(in->s, false);
    FOR_EACH(warning, warnings) {
        spot at = spot_of(clang_getSpellingLocation, warning->location);
        const char *sign =
            matches("@(* by zero is undefined|overflow in expression*|shift count *)", warning->text)
                ? text_at(in->o, in->s, at)
                : NULL;
        if (sign && strchr("/%", *sign) && sign[1] != '=')
            insert(&in->insertions, at, TIMES_ONE);
        at.offset += 2;
        if (sign && strchr("<>", *sign) && sign[2] != '=')
            insert(&in->insertions, at, " (int){0} + ");
    }
}

bool forestall_folding(const options *o, source *s, bool has_lost_values) {
    search in = {.o = o, .s = s};
    if (has_lost_values) {
        parse_for(o, s, NATIVE_FAMILY, WITH_INSTANCES);
        hide_warned_operands(&in);
        clang_visitChildren(clang_getTranslationUnitCursor(s->parsed), visit, &in);
    }
    return widen_folded_casts(o, s, in.insertions);
}
