/* clang makes `a += 0.5f` on an _Atomic integer one atomic add, of the float cast to an integer. C adds
 * first, and then casts. */
#include "cursors.h"
#include "frontend.h"

static bool is_atomic_integer(CXCursor cursor) {
    const CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const enum CXTypeKind kind = type.kind == CXType_Atomic
                                     ? clang_getCanonicalType(clang_Type_getValueType(type)).kind
                                     : CXType_Invalid;
    return (kind > CXType_Bool && kind <= CXType_Int128) || kind == CXType_Enum;
}

static enum CXChildVisitResult visit(CXCursor each, CXCursor parent, CXClientData data) {
    (void)data;
    if (parent.kind == CXCursor_TranslationUnit &&
        clang_Location_isInSystemHeader(clang_getCursorLocation(each)))
        return CXChildVisit_Continue;
    const enum CXBinaryOperatorKind sign = clang_getCursorBinaryOperatorKind(each);
    if (sign != CXBinaryOperator_AddAssign && sign != CXBinaryOperator_SubAssign)
        return CXChildVisit_Recurse;
    const cursors sides = children_of(each);
    if (sides.count == 2 && is_atomic_integer(sides.items[0]) && is_real(sides.items[1]))
        error_at(place_of(each),
                 "clang would round the right side before it changes the _Atomic integer; cast "
                 "it to an integer, or use a loop of compare-and-swap");
    return CXChildVisit_Recurse;
}

void refuse_fractions_in_atomics(const source *s) {
    clang_visitChildren(clang_getTranslationUnitCursor(s->parsed), visit, NULL);
}
