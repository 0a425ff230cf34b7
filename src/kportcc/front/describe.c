/* Describes the types of parameters and device variables for the blob. */
#include "types.h"

#include <string.h>

/* What a type holds is described before it. A pointer to a struct gets its target afterwards, since the
 * struct may hold that pointer. */
typedef struct open_pointer {
    kp_type_info *pointer;
    CXType target;
} open_pointer;

typedef struct describer {
    program *program;
    LIST(open_pointer) open;
} describer;

typedef struct record {
    describer *describer;
    CXCursor declaration;
    uint64_t offset;
    LIST(kp_field) fields;
} record;

static LIST(CXType) described;

static const kp_type_info *describe(describer *d, CXType type);

static const char *short_spelling(CXType type) {
    return text_of("%.200s", take_string(clang_getTypeSpelling(type)));
}

/* In C, an enum's declaration ahead of its definition has none. */
static CXType integer_type_of(CXCursor enumeration) {
    const CXCursor defined = clang_getCursorDefinition(enumeration);
    return clang_getEnumDeclIntegerType(clang_Cursor_isNull(defined) ? enumeration : defined);
}

static kp_value_kind kind_of(CXType type) {
    if (type.kind >= CXType_Char_U && type.kind <= CXType_LongLong && type.kind != CXType_UInt128)
        return type.kind < CXType_Char_S ? KP_VALUE_UINT : KP_VALUE_INT;
    /* CUDA's and PyTorch's half floats are classes around their bits, and libclang gives __bf16 no kind. */
    const char *name = short_spelling(clang_getUnqualifiedType(type));
    if (matches("@(__half|c10::Half)", name))
        return KP_VALUE_FLOAT;
    if (matches("@(__nv_bfloat16|__bf16|c10::BFloat16)", name))
        return KP_VALUE_BFLOAT;
    switch (type.kind) {
    case CXType_Bool: return KP_VALUE_BOOL;
    case CXType_Half:
    case CXType_Float16:
    case CXType_Float:
    case CXType_Double: return KP_VALUE_FLOAT;
    case CXType_Complex:
        return clang_getElementType(type).kind == CXType_Float ||
                       clang_getElementType(type).kind == CXType_Double
                   ? KP_VALUE_COMPLEX
                   : KP_VALUE_OPAQUE;
    case CXType_Enum: return kind_of(clang_getCanonicalType(integer_type_of(clang_getTypeDeclaration(type))));
    case CXType_LValueReference:
    case CXType_Pointer: return KP_VALUE_POINTER;
    case CXType_ConstantArray:
    case CXType_Vector:
    case CXType_ExtVector: return KP_VALUE_ARRAY;
    case CXType_Record:
        return clang_getTypeDeclaration(type).kind == CXCursor_UnionDecl ? KP_VALUE_UNION : KP_VALUE_STRUCT;
    default: return KP_VALUE_OPAQUE;
    }
}

/* A reference's size would be its target's, and one of unknown size is no error here. */
static uint64_t size_of(CXType type) {
    const long long size = type.kind == CXType_LValueReference ? 8
                           : type.kind == CXType_Void          ? 0
                                                               : clang_Type_getSizeOf(type);
    return size > 0 ? (uint64_t)size : 0;
}

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
    record *r = data;
    const CXType type = clang_getCursorType(cursor);
    const uint64_t bit = (uint64_t)clang_Cursor_getOffsetOfField(cursor),
                   size = size_of(clang_getCanonicalType(type));
    const char *name = spelling_of(cursor);
    const int width = clang_getFieldDeclBitWidth(cursor);
    if (size && width)
        PUSH(r->fields, (kp_field){is_identifier(name) ? text_of("%.200s", name) : "", short_spelling(type),
                                   describe(r->describer, type), r->offset + bit / 8, size,
                                   (uint32_t)(bit % 8), .bit_count = width > 0 ? (uint32_t)width : 0});
    return CXVisit_Continue;
}

static void add_members(record *r, CXType type);

static enum CXVisitorResult add_base(CXCursor base, CXClientData data) {
    record *r = data;
    const CXCursor derived = r->declaration;
    const uint64_t offset = r->offset;
    r->offset += (uint64_t)clang_getOffsetOfBase(derived, base) / 8;
    if (!clang_isVirtualBase(base))
        add_members(r, clang_getCanonicalType(clang_getCursorType(base)));
    r->declaration = derived;
    r->offset = offset;
    return CXVisit_Continue;
}

static void add_members(record *r, CXType type) {
    r->declaration = clang_getTypeDeclaration(type);
    clang_visitCXXBaseClasses(type, add_base, r);
    clang_Type_visitFields(type, add_field, r);
}

static bool holds_constants(CXType type) {
    return clang_isConstQualifiedType(type) ||
           (type.kind == CXType_ConstantArray && holds_constants(clang_getArrayElementType(type)));
}

static const kp_type_info *describe(describer *d, CXType type) {
    program *p = d->program;
    type = clang_getUnqualifiedType(clang_getCanonicalType(type));
    FOR_EACH(known, described)
        if (clang_equalTypes(*known, type))
            return &p->types[known - described.items];
    const uint64_t size = size_of(type);
    kp_type_info info = {size ? kind_of(type) : KP_VALUE_OPAQUE, .name = short_spelling(type), .size = size,
                         .alignment = !size ? 1
                                      : type.kind == CXType_LValueReference
                                          ? 8
                                          : (uint64_t)clang_Type_getAlignOf(type)};
    const CXType inner =
        info.kind == KP_VALUE_ARRAY ? clang_getElementType(type) : clang_getPointeeType(type);
    const bool stays_open =
        info.kind == KP_VALUE_POINTER && kind_of(inner) >= KP_VALUE_STRUCT && size_of(inner);
    info.points_to_const = info.kind == KP_VALUE_POINTER && holds_constants(inner);
    if ((info.kind == KP_VALUE_POINTER || info.kind == KP_VALUE_ARRAY) && !stays_open)
        info.target = describe(d, inner);
    if (info.kind == KP_VALUE_ARRAY && (!info.target->size || size % info.target->size))
        info.kind = KP_VALUE_OPAQUE;
    if (kp_has_fields(&info)) {
        record r = {.describer = d};
        add_members(&r, type);
        info.fields = r.fields.items;
        info.field_count = r.fields.count;
    }
    if (p->type_count == KP_BLOB_MAX_TYPES)
        return kp_unknown_type();
    PUSH(described, type);
    p->types[p->type_count] = info;
    if (stays_open)
        PUSH(d->open, (open_pointer){&p->types[p->type_count], inner});
    return &p->types[p->type_count++];
}

const kp_type_info *describe_for_blob(program *p, CXType type) {
    if (!p->types)
        p->types = allocate(KP_BLOB_MAX_TYPES, sizeof *p->types);
    describer d = {.program = p};
    const kp_type_info *info = describe(&d, type);
    for (size_t i = 0; i < d.open.count; i++) {
        const open_pointer open = d.open.items[i];
        open.pointer->target = describe(&d, open.target);
    }
    return info;
}
