#include "types.h"

#include <string.h>

CXType inner_type(CXType type) {
    if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
        type.kind == CXType_RValueReference)
        return clang_getPointeeType(type);
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type) : clang_getArrayElementType(type);
}

typedef struct layout_check {
    place where;
    bool has_pointer;
    words seen;
} layout_check;

static void check_type(layout_check *check, CXType type);

static enum CXVisitorResult check_field(CXCursor field, CXClientData data) {
    layout_check *check = data;
    if (clang_Cursor_isBitField(field) && !*take_string(clang_getCursorSpelling(field)))
        error_at(check->where,
                 "targets lay out an unnamed bit-field (%s:%u) in different ways; give it a name",
                 place_of(field).file, place_of(field).line);
    check_type(check, clang_getCursorType(field));
    return CXVisit_Continue;
}

static void check_type(layout_check *check, CXType type) {
    const char *name = take_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    if (type.kind == CXType_Typedef) {
        if (starts_with(name, "int_fast") || starts_with(name, "uint_fast"))
            error_at(check->where, "targets give %s different sizes; use a type of exact width", name);
        check_type(check, clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type)));
    } else if (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
               type.kind == CXType_RValueReference) {
        check->has_pointer = true;
        check_type(check, inner_type(type));
    } else if (inner_type(type).kind != CXType_Invalid) {
        check_type(check, inner_type(type));
    } else if (type.kind == CXType_Record && !has_word(check->seen, name)) {
        PUSH(check->seen, name);
        clang_visitCXXBaseClasses(type, check_field, check);
        clang_Type_visitFields(type, check_field, check);
    } else if (type.kind == CXType_Complex) {
        check_type(check, clang_getElementType(type));
    } else if (type.kind == CXType_LongDouble || type.kind == CXType_Int128 || type.kind == CXType_UInt128) {
        error_at(check->where, "a GPU has no %s", name);
    } else if (!clang_equalTypes(type, clang_getCanonicalType(type))) {
        check_type(check, clang_getCanonicalType(type));
    }
}

bool check_layout(CXType type, place where) {
    layout_check check = {.where = where};
    check_type(&check, type);
    return check.has_pointer;
}

typedef struct outer_struct {
    kernel *k;
    const char *name;
    size_t offset;
    CXCursor declaration;
} outer_struct;

static enum CXVisitorResult find_in_field(CXCursor field, CXClientData data) {
    const outer_struct *outer = data;
    const char *own = take_string(clang_getCursorSpelling(field));
    find_pointers(outer->k, clang_getCursorType(field),
                  is_identifier(own) ? text_of("%s.%s", outer->name, own) : outer->name,
                  outer->offset + (size_t)clang_Cursor_getOffsetOfField(field) / 8);
    return CXVisit_Continue;
}

static enum CXVisitorResult find_in_base(CXCursor base, CXClientData data) {
    const outer_struct *outer = data;
    find_pointers(outer->k, clang_getCursorType(base), outer->name,
                  outer->offset + (size_t)clang_getOffsetOfBase(outer->declaration, base) / 8);
    return CXVisit_Continue;
}

/* Not in unions, where it may be something else. */
void find_pointers(kernel *k, CXType type, const char *name, size_t offset) {
    type = clang_getCanonicalType(type);
    outer_struct outer = {k, name, offset, clang_getTypeDeclaration(type)};
    if (type.kind == CXType_Pointer)
        PUSH(k->pointers, (kp_blob_pointer){(uint32_t)offset, text_of("%.200s", name), 0});
    if (type.kind == CXType_Record && outer.declaration.kind != CXCursor_UnionDecl) {
        clang_visitCXXBaseClasses(type, find_in_base, &outer);
        clang_Type_visitFields(type, find_in_field, &outer);
    }
    for (long long i = 0; i < clang_getArraySize(type) && i < KP_MAX_ARG_BYTES; i++)
        find_pointers(k, inner_type(type), text_of("%s[%lld]", name, i),
                      offset + (size_t)(i * clang_Type_getSizeOf(inner_type(type))));
}
