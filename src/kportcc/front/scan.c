/* Reads the kernels' signatures with libclang. */
#include "frontend.h"
#include "types.h"

#include <string.h>

typedef struct annotation_search {
    const char *start, *rest;
} annotation_search;

static enum CXChildVisitResult match_annotation(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    annotation_search *search = data;
    const char *text =
        cursor.kind == CXCursor_AnnotateAttr ? take_string(clang_getCursorSpelling(cursor)) : "";
    if (starts_with(text, search->start))
        search->rest = text + strlen(search->start);
    return CXChildVisit_Continue;
}

/* What follows `start` in one of a declaration's annotations, or NULL. */
static const char *annotation(CXCursor cursor, const char *start) {
    annotation_search search = {start, NULL};
    if (clang_Cursor_hasAttrs(cursor))
        clang_visitChildren(cursor, match_annotation, &search);
    return search.rest;
}

static void describe_type(program *p, CXCursor cursor, CXType passed, param *a) {
    CXType written = clang_getCursorType(cursor);
    bool is_array = clang_getArrayElementType(clang_getCanonicalType(written)).kind != CXType_Invalid;
    CXType type = is_array ? passed : written;
    a->type = take_string(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
    a->host_type = host_spelling(p, type);
    a->is_pointer = passed.kind == CXType_Pointer;
    a->is_restrict = clang_isRestrictQualifiedType(clang_getCanonicalType(written));
    a->is_bool = passed.kind == CXType_Bool;
    a->size = (size_t)clang_Type_getSizeOf(type);
    a->alignment = (size_t)clang_Type_getAlignOf(type);
}

static void add_param(program *p, kernel *k, CXCursor cursor, CXType passed) {
    place where = place_of(cursor);
    param a = {.name = take_string(clang_getCursorSpelling(cursor))};
    describe_type(p, cursor, passed, &a);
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
    if (k->spec.arg_bytes <= KP_MAX_ARG_BYTES && a.size <= KP_MAX_ARG_BYTES)
        find_pointers(k, passed, a.name, a.offset);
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
        k->spec.params[k->spec.arg_count++] = (kp_blob_param){a->name, a->type};
    }
}

static void add_kernel(program *p, CXCursor cursor, uint32_t rank) {
    kernel k = {.spec = {.name = take_string(clang_getCursorSpelling(cursor)), .rank = rank},
                .place = place_of(cursor),
                .shared_bytes_fn = annotation(cursor, "kp_shared_bytes_fn:"),
                .schedule_fn = annotation(cursor, "kp_schedule_fn:")};
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    const char *first = take_string(clang_getTypeSpelling(clang_getArgType(type, 0)));
    if (clang_getResultType(type).kind != CXType_Void || strcmp(first, "const struct kp_detail_acc *") != 0 ||
        clang_isFunctionTypeVariadic(type))
        error_at(k.place, "kernel '%s' must return void, take a kp_acc first, and have no `...`",
                 k.spec.name);
    /* An entry's symbol is a little longer. */
    if (!is_identifier(k.spec.name) || strlen(k.spec.name) > KP_BLOB_MAX_NAME - 24)
        error_at(k.place, "a kernel's name has at most %d ASCII letters, digits and underscores",
                 KP_BLOB_MAX_NAME - 24);
    for (int i = 1; i < clang_Cursor_getNumArguments(cursor); i++)
        add_param(p, &k, clang_Cursor_getArgument(cursor, (unsigned)i), clang_getArgType(type, (unsigned)i));
    if (k.shared_bytes_fn)
        k.spec.uses |= KP_USES_SHARED_BYTES_FN;
    fill_signature(&k);
    PUSH(p->kernels, k);
}

static void add_variable(program *p, CXCursor cursor, uint32_t flags) {
    const char *name = take_string(clang_getCursorSpelling(cursor));
    FOR_EACH(known, p->variables)
        if (!strcmp(known->spec.name, name))
            return;
    CXType type = clang_getCursorType(cursor);
    if (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    /* A pointer that the host stores here is in no launch's arguments. */
    bool holds_pointers = check_layout(type, place_of(cursor));
    const char *host_type = host_spelling(p, type);
    PUSH(p->variables, (variable){.spec = {.name = name, .flags = flags},
                                  .place = place_of(cursor),
                                  .host_type = host_type ? host_type : "void",
                                  .holds_pointers = holds_pointers});
}

static enum CXChildVisitResult find_marked(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    const char *rank = annotation(cursor, "kp_kernel:");
    if (rank && cursor.kind != CXCursor_FunctionDecl)
        error_at(place_of(cursor), "KP_KERNEL is for functions");
    else if (rank && clang_isCursorDefinition(cursor))
        add_kernel(data, cursor, (uint32_t)(*rank - '0'));
    else if (rank && clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
        error_at(place_of(cursor), "this kernel has no body; one source is one module, so define it here");
    else if (cursor.kind == CXCursor_VarDecl && annotation(cursor, "kp_global"))
        add_variable(data, cursor, 0);
    else if (cursor.kind == CXCursor_VarDecl && annotation(cursor, "kp_constant"))
        add_variable(data, cursor, KP_VARIABLE_CONSTANT);
    return CXChildVisit_Continue;
}

static bool is_host_fn(const program *p, const char *name) {
    FOR_EACH(k, p->kernels)
        if ((k->shared_bytes_fn && !strcmp(k->shared_bytes_fn, name)) ||
            (k->schedule_fn && !strcmp(k->schedule_fn, name)))
            return true;
    return false;
}

/* The launchers include the file that defines a mark's host function. They declare any other themselves. */
static enum CXChildVisitResult find_host_fns(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    program *p = data;
    if (cursor.kind != CXCursor_FunctionDecl || !clang_isCursorDefinition(cursor))
        return CXChildVisit_Continue;
    const char *name = take_string(clang_getCursorSpelling(cursor));
    if (is_host_fn(p, name)) {
        const char *line = include_line(place_of(cursor).file, folder_of(p->options.output));
        PUSH(p->defined_host_fns, name);
        if (!host_include(p, cursor))
            p->source_include = line;
        else if (!has_word(p->host_fn_includes, line))
            PUSH(p->host_fn_includes, line);
    }
    return CXChildVisit_Continue;
}

void scan_source(program *p) {
    const options *o = &p->options;
    words flags = {0};
    PUSH_WORDS(flags, KP_LLVM_BIN "/clang", "--no-default-config", "-w", "-resource-dir", KP_CLANG_RESOURCES);
    push_all(&flags, frontend_flags(o, NATIVE_FAMILY));
    CXTranslationUnit unit;
    if (clang_parseTranslationUnit2FullArgv(clang_createIndex(0, 1), o->source, flags.items, (int)flags.count,
                                            NULL, 0, 0, &unit) ||
        clang_getNumDiagnostics(unit))
        die("libclang cannot read %s", o->source);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), find_marked, p);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), find_host_fns, p);
    stop_on_errors();
    if (!p->kernels.count)
        die("%s has no kernel; write KP_KERNEL before a function that takes a kp_acc first", o->source);
    if (p->kernels.count > KP_BLOB_MAX_KERNELS || p->variables.count > KP_BLOB_MAX_VARIABLES)
        die("%s has %zu kernels and %zu device variables, and the limit is %d of each; split it", o->source,
            p->kernels.count, p->variables.count, KP_BLOB_MAX_KERNELS);
}
