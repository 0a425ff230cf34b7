/* Reads a kernel's parameters. */
#include "types.h"

#include <string.h>

/* As in `float x[restrict]`, which libclang's types do not show. */
static bool has_restrict_in_brackets(CXCursor cursor) {
    CXTranslationUnit unit = clang_Cursor_getTranslationUnit(cursor);
    CXToken *tokens;
    unsigned count;
    bool is_inside = false, found = false;
    clang_tokenize(unit, clang_getCursorExtent(cursor), &tokens, &count);
    for (unsigned i = 0; i < count; i++) {
        const char *text = take_string(clang_getTokenSpelling(unit, tokens[i]));
        found |= is_inside && matches("?(__)restrict?(__)", text);
        is_inside |= !strcmp(text, "[");
    }
    clang_disposeTokens(unit, tokens, count);
    return found;
}

static void describe_type(program *p, const source *s, CXCursor cursor, CXType passed, param *a) {
    CXType written = clang_getCursorType(cursor);
    bool is_array = clang_getArrayElementType(clang_getCanonicalType(written)).kind != CXType_Invalid;
    CXType type = is_array ? passed : written;
    a->type = take_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    a->host_type = host_spelling(p, s, type);
    a->is_by_address = !a->host_type && is_cuda(s);
    if (a->is_by_address)
        a->host_type = "const void *";
    a->is_pointer = passed.kind == CXType_Pointer;
    a->is_restrict = is_array ? has_restrict_in_brackets(cursor)
                              : clang_isRestrictQualifiedType(clang_getCanonicalType(written));
    a->is_bool = passed.kind == CXType_Bool;
    a->is_view =
        starts_with(take_string(clang_getTypeSpelling(passed)), "kp::view<") && passed.kind == CXType_Record;
    const CXType behind = clang_getPointeeType(passed);
    if (is_cpp(s) && behind.kind == CXType_Record && clang_Type_getSizeOf(behind) > 0 &&
        !ends_with(a->host_type, "void *"))
        a->class_size = (size_t)clang_Type_getSizeOf(behind);
    a->size = (size_t)clang_Type_getSizeOf(type);
    /* In C++ a function's type forgets the alignment that a typedef gives. */
    a->alignment = (size_t)clang_Type_getAlignOf(is_cpp(s) ? clang_getCanonicalType(type) : type);
}

static void add_param(program *p, kernel *k, CXCursor cursor, CXType passed) {
    place where = place_of(cursor);
    param a = {.name = spelling_of(cursor), .place = where};
    /* CUDA takes a reference to device memory, for which the host gives the address. */
    a.is_reference = passed.kind == CXType_LValueReference && is_cuda(k->definition.source);
    if (!a.is_reference && (passed.kind == CXType_LValueReference || passed.kind == CXType_RValueReference ||
                            passed.kind == CXType_MemberPointer)) {
        error_at(where,
                 "a kernel takes no reference and no pointer to a member; pass '%s' by value, or as a "
                 "pointer to device memory",
                 a.name);
        return;
    }
    describe_type(p, k->definition.source, cursor, passed, &a);
    if (a.is_reference)
        a = (param){a.name,         a.type,         "const void *",     where,
                    sizeof(void *), sizeof(void *), .is_pointer = true, .is_reference = true};
    a.description = describe_for_blob(p, passed);
    CXType behind = a.is_pointer ? clang_getPointeeType(passed) : passed;
    check_layout(clang_getCursorType(cursor), where);
    if (check_layout(behind, where) || behind.kind == CXType_Void)
        k->spec.uses |= KP_USES_INDIRECT;
    if (behind.kind == CXType_FunctionProto || behind.kind == CXType_FunctionNoProto)
        error_at(where, "a GPU cannot call through a function pointer; pass a number, and switch on it");
    if (a.size == 0 || a.alignment > KP_BLOB_MAX_ARG_ALIGNMENT)
        error_at(where, "an argument needs a size, and an alignment of at most %d bytes",
                 KP_BLOB_MAX_ARG_ALIGNMENT);
    if (!a.host_type && p->options.writes_launchers)
        error_at(where, "host code must see '%s' to pass it; move its declaration into a header", a.type);
    a.offset = kp_align_up(k->spec.arg_bytes, a.alignment);
    if (k->spec.arg_bytes <= KP_MAX_ARG_BYTES && a.offset + a.size > KP_MAX_ARG_BYTES)
        error_at(where,
                 "with this one the arguments of '%s' take %zu bytes, and the limit is %d; pass a pointer to "
                 "device memory",
                 k->spec.name, a.offset + a.size, KP_MAX_ARG_BYTES);
    k->spec.arg_bytes = (uint32_t)(a.offset + a.size);
    if (a.is_reference)
        PUSH(k->pointers, (kp_blob_pointer){(uint32_t)a.offset, a.name, 0});
    else if (k->spec.arg_bytes <= KP_MAX_ARG_BYTES && a.size <= KP_MAX_ARG_BYTES)
        find_pointers(k, passed, a.name, a.offset);
    if (a.is_restrict && k->spec.arg_bytes <= KP_MAX_ARG_BYTES)
        k->pointers.items[k->pointers.count - 1].flags = KP_POINTER_RESTRICT;
    PUSH(k->params, a);
}

static void fill_signature(kernel *k) {
    k->spec.place = text_of("%s:%u", basename(k->place.file), k->place.line);
    k->spec.pointers = k->pointers.items;
    k->spec.pointer_count = (uint32_t)k->pointers.count;
    k->spec.args = allocate(k->params.count, sizeof *k->spec.args);
    k->spec.params = allocate(k->params.count, sizeof *k->spec.params);
    FOR_EACH(a, k->params) {
        k->spec.args[k->spec.arg_count] =
            (kp_arg){a->is_pointer ? KP_ARG_POINTER : KP_ARG_VALUE, (uint32_t)a->offset, (uint32_t)a->size};
        k->spec.params[k->spec.arg_count++] = (kp_field){a->name, a->type, .type = a->description};
    }
}

void read_signature(program *p, kernel *k, CXCursor cursor) {
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const char *first = take_string(clang_getTypeSpelling(clang_getArgType(type, 0)));
    const int own = is_cuda(k->definition.source) ? 0 : 1;
    if (clang_getResultType(type).kind != CXType_Void || clang_isFunctionTypeVariadic(type) ||
        (own && (!starts_with(first, "const ") || !ends_with(first, " kp_detail_acc *"))))
        error_at(k->place, "kernel '%s' must return void,%s and have no `...`", k->spec.name,
                 own ? " take a kp_acc first," : "");
    for (int i = own; i < clang_Cursor_getNumArguments(cursor); i++)
        add_param(p, k, clang_Cursor_getArgument(cursor, (unsigned)i), clang_getArgType(type, (unsigned)i));
    fill_signature(k);
}
