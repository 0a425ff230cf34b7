#include "types.h"
#include "frontend.h"

#include <stdlib.h>
#include <string.h>

const char *take_string(CXString string) {
    const char *text = clang_getCString(string), *copy = text_of("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

place place_of(CXCursor cursor) {
    CXFile file;
    place where;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, &where.line, &where.column, NULL);
    where.file = take_string(clang_getFileName(file));
    return where;
}

const char *host_include(const program *p, CXCursor declaration) {
    const char *file = realpath(place_of(declaration).file, NULL),
               *source = realpath(p->options.source, NULL);
    const char *own = text_of("%s/kport/", p->options.include_folder);
    if (!file || !source || !strcmp(file, source))
        return NULL;
    if (starts_with(file, own))
        return starts_with(file + strlen(own), "kernel") ? "#include <kport/kernel.h>" : "";
    /* The compiler's own: kport.h includes <stddef.h> and <stdint.h>. */
    if (strstr(file, "/clang/" KP_LLVM_MAJOR "/include/"))
        return "";
    return include_line(file, folder_of(p->options.output));
}

static CXType inner_type(CXType type) {
    if (type.kind == CXType_Pointer)
        return clang_getPointeeType(type);
    return type.kind == CXType_Elaborated ? clang_Type_getNamedType(type) : clang_getArrayElementType(type);
}

static bool is_visible(program *p, CXType type) {
    while (inner_type(type).kind != CXType_Invalid && type.kind != CXType_VariableArray)
        type = inner_type(type);
    if (type.kind <= CXType_LastBuiltin && type.kind >= CXType_FirstBuiltin)
        return true;
    if (type.kind != CXType_Typedef && type.kind != CXType_Record && type.kind != CXType_Enum)
        return false;
    const char *line = host_include(p, clang_getTypeDeclaration(type));
    if (line && *line && !has_word(p->type_includes, line))
        PUSH(p->type_includes, line);
    return line != NULL;
}

static const char *for_c_and_cpp(CXType type) {
    static const char separators[] = " *()[],";
    const char *spelling = "";
    for (const char *at = take_string(clang_getTypeSpelling(type)); *at;) {
        size_t length = strchr(separators, *at) ? 1 : strcspn(at, separators);
        const char *word = text_of("%.*s", (int)length, at);
        spelling = text_of("%s%s", spelling,
                           !strcmp(word, "_Bool")      ? "bool"
                           : !strcmp(word, "restrict") ? "__restrict"
                                                       : word);
        at += length;
    }
    return spelling;
}

const char *host_spelling(program *p, CXType type) {
    CXType plain = clang_getUnqualifiedType(clang_getCanonicalType(type));
    if (is_visible(p, type))
        return for_c_and_cpp(clang_getUnqualifiedType(type));
    if (is_visible(p, plain))
        return for_c_and_cpp(plain);
    if (plain.kind == CXType_Enum)
        return host_spelling(p, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(plain)));
    if (plain.kind == CXType_Pointer)
        return clang_isConstQualifiedType(clang_getPointeeType(plain)) ? "const void *" : "void *";
    return NULL;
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
    } else if (type.kind == CXType_Pointer) {
        check->has_pointer = true;
        check_type(check, inner_type(type));
    } else if (inner_type(type).kind != CXType_Invalid) {
        check_type(check, inner_type(type));
    } else if (type.kind == CXType_Record && !has_word(check->seen, name)) {
        PUSH(check->seen, name);
        clang_Type_visitFields(type, check_field, check);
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
} outer_struct;

static enum CXVisitorResult find_in_field(CXCursor field, CXClientData data) {
    const outer_struct *outer = data;
    const char *own = take_string(clang_getCursorSpelling(field));
    find_pointers(outer->k, clang_getCursorType(field),
                  is_identifier(own) ? text_of("%s.%s", outer->name, own) : outer->name,
                  outer->offset + (size_t)clang_Cursor_getOffsetOfField(field) / 8);
    return CXVisit_Continue;
}

/* Not in unions, where it may be something else. */
void find_pointers(kernel *k, CXType type, const char *name, size_t offset) {
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Pointer)
        PUSH(k->pointers, (kp_blob_pointer){(uint32_t)offset, text_of("%.200s", name)});
    else if (type.kind == CXType_Record && clang_getTypeDeclaration(type).kind == CXCursor_StructDecl)
        clang_Type_visitFields(type, find_in_field, &(outer_struct){k, name, offset});
    for (long long i = 0; i < clang_getArraySize(type) && i < KP_MAX_ARG_BYTES; i++)
        find_pointers(k, inner_type(type), text_of("%s[%lld]", name, i),
                      offset + (size_t)(i * clang_Type_getSizeOf(inner_type(type))));
}
