/* Finds the kernels and the device variables. */
#include "frontend.h"
#include "kportcc/base/inputs.h"
#include "types.h"

#include <stdlib.h>
#include <string.h>

static const char instance_prefix[] = "kp_detail_instance_";

static definition definition_of(const source *s, CXCursor cursor, CXCursor named_by) {
    return (definition){s, take_string(clang_Cursor_getMangling(cursor)),
                        text_of("::%s", scoped_name(named_by, "::"))};
}

/* As where two sources include one header. */
static bool is_same_place(place a, place b) {
    const char *one = real_path(a.file), *other = real_path(b.file);
    return a.line == b.line && a.column == b.column && one && other && !strcmp(one, other);
}

static void refuse_clash(const char *name, place second, place first) {
    error_at(second, "two kernels, or two device variables, would both be '%s' to the host; rename one",
             name);
    note_at(first, "the other is here");
}

static bool is_overloaded(const source *s, CXCursor function) {
    const cursors all = declarations_in(s);
    const char *name = spelling_of(function);
    FOR_EACH(other, all)
        if ((other->kind == CXCursor_FunctionDecl || other->kind == CXCursor_FunctionTemplate) &&
            !clang_equalCursors(clang_getCanonicalCursor(*other), clang_getCanonicalCursor(function)) &&
            !strcmp(spelling_of(*other), name))
            return true;
    return false;
}

/* `named_by` is the kernel itself, or what KP_INSTANTIATE declares. */
static void add_kernel(program *p, const source *s, CXCursor cursor, CXCursor named_by, const char *name) {
    kernel k = {.spec = {.name = name, .rank = (uint32_t)(*annotation(cursor, "kp_kernel:") - '0')},
                .place = place_of(is_cuda(s) ? cursor : named_by),
                .definition = definition_of(s, cursor, named_by),
                .shared_bytes_fn = annotation(cursor, "kp_shared_bytes_fn:"),
                .schedule_fn = annotation(cursor, "kp_schedule_fn:")};
    k.template_name = clang_equalCursors(cursor, named_by) ? NULL : scoped_name(cursor, "::");
    int overloads = 1;
    FOR_EACH(known, p->kernels) {
        if (strcmp(known->spec.name, k.spec.name) != 0)
            continue;
        /* An unchanged CUDA source cannot rename its overloads, so they are numbered. */
        if (is_cuda(s) && known->definition.source == s && clang_equalCursors(cursor, named_by)) {
            k.spec.name = text_of("%s_%d", name, ++overloads);
            continue;
        }
        if (!is_same_place(known->place, k.place) || known->definition.source == s)
            refuse_clash(name, k.place, known->place);
        return;
    }
    if (is_cuda(s))
        k.spec.uses |= KP_USES_THREADS;
    if (clang_equalCursors(cursor, named_by) && is_cuda(s) && is_overloaded(s, cursor))
        k.definition.expression =
            text_of("static_cast<__typeof__(%s) *>(%s)",
                    take_string(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(cursor)))),
                    k.definition.expression);
    /* An entry's symbol is a little longer. */
    if (!is_identifier(name) || strlen(name) > KP_BLOB_MAX_NAME - 24)
        error_at(k.place, "a kernel's name has at most %d ASCII letters, digits and underscores",
                 KP_BLOB_MAX_NAME - 24);
    if (k.shared_bytes_fn)
        k.spec.uses |= KP_USES_SHARED_BYTES_FN;
    read_signature(p, &k, cursor);
    PUSH(p->kernels, k);
}

/* The last function that an expression names. */
static CXCursor function_in(CXCursor expression) {
    const cursors parts = children_of(expression);
    CXCursor found = expression.kind == CXCursor_DeclRefExpr ? clang_getCursorReferenced(expression)
                                                             : clang_getNullCursor();
    if (found.kind == CXCursor_FunctionDecl || found.kind == CXCursor_CXXMethod)
        return found;
    found = clang_getNullCursor();
    FOR_EACH(part, parts) {
        const CXCursor inner = function_in(*part);
        found = clang_Cursor_isNull(inner) ? found : inner;
    }
    return found;
}

static void add_instance(program *p, const source *s, CXCursor instance) {
    const CXCursor function = function_in(instance);
    const char *scoped = scoped_name(instance, "_"), *own = strstr(scoped, instance_prefix);
    if (function.kind == CXCursor_FunctionDecl && annotation(function, "kp_kernel:"))
        add_kernel(p, s, function, instance,
                   text_of("%.*s%s", (int)(own - scoped), scoped, own + strlen(instance_prefix)));
    else
        error_at(place_of(instance), "only a template that has KP_KERNEL or __global__ can be instantiated");
}

static bool is_definition(CXCursor cursor) {
    return clang_isCursorDefinition(cursor) || !clang_Cursor_hasVarDeclExternalStorage(cursor);
}

static void add_variable(program *p, const source *s, CXCursor cursor) {
    CXType type = clang_getCursorType(cursor);
    variable v = {.spec = {.name = scoped_name(cursor, "_"),
                           .flags = annotation(cursor, "kp_constant") ? KP_VARIABLE_CONSTANT : 0},
                  .place = place_of(cursor),
                  .definition = definition_of(s, cursor, cursor)};
    FOR_EACH(known, p->variables) {
        if (strcmp(known->spec.name, v.spec.name) != 0)
            continue;
        /* The linker's check finds those that are defined twice. */
        const bool is_one =
            !strcmp(known->definition.symbol, v.definition.symbol) &&
            (known->definition.source == s || clang_getCursorLinkage(cursor) == CXLinkage_External ||
             (clang_isConstQualifiedType(clang_getCanonicalType(type)) &&
              is_same_place(known->place, v.place)));
        if (!is_one)
            refuse_clash(v.spec.name, v.place, known->place);
        if (!is_one && is_same_place(known->place, v.place))
            note_at(v.place, "declare it extern in the header, and define it in one source");
        return;
    }
    v.spec.type = describe_for_blob(p, type);
    if (clang_getArrayElementType(type).kind != CXType_Invalid)
        type = clang_getArrayElementType(type);
    /* A pointer that the host stores here is in no launch's arguments. */
    v.holds_pointers = check_layout(type, v.place);
    const char *host_type = host_spelling(p, s, type);
    v.host_type = host_type ? host_type : "void";
    PUSH(p->variables, v);
}

static bool is_device_variable(CXCursor cursor) {
    return cursor.kind == CXCursor_VarDecl && !annotation(cursor, "kp_shared") &&
           (annotation(cursor, "kp_global") || annotation(cursor, "kp_constant") ||
            annotation(cursor, "kp_device"));
}

static void refuse_marked_members(CXCursor record) {
    const cursors members = children_of(record);
    FOR_EACH(member, members)
        if (annotation(*member, "kp_kernel:") || is_device_variable(*member))
            error_at(place_of(*member),
                     "a kernel or a device variable cannot be a member of a class; put it in a namespace");
}

static void add_defined(program *p, const source *s, CXCursor cursor) {
    const bool is_marked = annotation(cursor, "kp_kernel:");
    if (is_marked && cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_FunctionTemplate)
        error_at(place_of(cursor), "KP_KERNEL is for functions");
    else if (is_marked && clang_isCursorDefinition(cursor) &&
             clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor)) &&
             cursor.kind == CXCursor_FunctionDecl)
        add_kernel(p, s, cursor, cursor, scoped_name(cursor, "_"));
    else if (annotation(cursor, "kp_managed"))
        error_at(
            place_of(cursor),
            "kport has no __managed__ variables; make it __device__, and the host gets %s_read and %s_write",
            spelling_of(cursor), spelling_of(cursor));
    else if (cursor.kind == CXCursor_VarDecl && starts_with(spelling_of(cursor), instance_prefix))
        add_instance(p, s, cursor);
    else if (is_device_variable(cursor) && is_definition(cursor))
        add_variable(p, s, cursor);
    else if (cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
             cursor.kind == CXCursor_ClassTemplate)
        refuse_marked_members(cursor);
}

/* One that is only declared with its mark may be another source's. */
static void require_definition(program *p, CXCursor cursor) {
    const bool is_kernel = cursor.kind == CXCursor_FunctionDecl && annotation(cursor, "kp_kernel:") &&
                           clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
    if (!is_kernel && !is_device_variable(cursor))
        return;
    const char *name = scoped_name(cursor, "_");
    FOR_EACH(k, p->kernels)
        if (is_kernel && !strcmp(k->spec.name, name))
            return;
    FOR_EACH(v, p->variables)
        if (!is_kernel && !strcmp(v->spec.name, name))
            return;
    if (is_kernel)
        error_at(
            place_of(cursor),
            "kernel '%s' has no body with KP_KERNEL in this module; give kportcc the source that defines it",
            name);
    else
        error_at(place_of(cursor),
                 "'%s' is not defined as a device variable in this module; give kportcc the source that "
                 "defines it",
                 name);
}

static bool is_host_fn(const program *p, const char *name) {
    FOR_EACH(k, p->kernels)
        if ((k->shared_bytes_fn && !strcmp(k->shared_bytes_fn, name)) ||
            (k->schedule_fn && !strcmp(k->schedule_fn, name)))
            return true;
    return false;
}

/* The launchers include the file that defines a mark's host function. They declare any other themselves. */
static void add_host_fn(program *p, CXCursor cursor) {
    if ((cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_FunctionTemplate) ||
        !clang_isCursorDefinition(cursor))
        return;
    const char *name = scoped_name(cursor, "::");
    if (!is_host_fn(p, name))
        return;
    const char *line = include_line(place_of(cursor).file, folder_of(p->options.output));
    words *includes = host_include(p, cursor) ? &p->host_fn_includes : &p->source_includes;
    PUSH(p->defined_host_fns, name);
    if (!has_word(*includes, line))
        PUSH(*includes, line);
}

static void note_if_unused(const program *p, CXCursor cursor) {
    if (cursor.kind != CXCursor_FunctionTemplate || !annotation(cursor, "kp_kernel:") ||
        !clang_isCursorDefinition(cursor))
        return;
    FOR_EACH(k, p->kernels)
        if (k->template_name && !strcmp(k->template_name, scoped_name(cursor, "::")))
            return;
    inform_at(place_of(cursor),
              "this template gives no kernel until you add --instantiate 'NAME=%s<ARGUMENTS>'",
              scoped_name(cursor, "::"));
}

void scan_sources(program *p) {
    const options *o = &p->options;
    FOR_EACH(s, o->sources) {
        if (!s->parsed || diagnostics_of(s, true).count)
            die("libclang cannot read %s", s->path);
        const cursors own = declarations_in(s);
        FOR_EACH(cursor, own)
            add_defined(p, s, *cursor);
    }
    FOR_EACH(s, o->sources) {
        const cursors own = declarations_in(s);
        FOR_EACH(cursor, own) {
            /* There the host's code may be all that needs another source's. */
            if (!is_cuda(s))
                require_definition(p, *cursor);
            else if (!has_word(o->warning_flags, "-w") || !p->kernels.count)
                note_if_unused(p, *cursor);
            add_host_fn(p, *cursor);
        }
    }
    stop_on_errors();
    const char *subject = o->sources.count > 1 ? "the module" : o->sources.items->path;
    if (!p->kernels.count && is_cuda(o->sources.items))
        die("%s has no kernel: no __global__ function, or only templates", subject);
    if (!p->kernels.count)
        die("%s has no kernel; write KP_KERNEL before a function that takes a kp_acc first%s", subject,
            has_cpp(o) ? ", and KP_INSTANTIATE after a template" : "");
    if (p->kernels.count > KP_BLOB_MAX_KERNELS || p->variables.count > KP_BLOB_MAX_VARIABLES)
        die("%s has %zu kernels and %zu device variables, and the limit is %d of each; split it", subject,
            p->kernels.count, p->variables.count, KP_BLOB_MAX_KERNELS);
}
