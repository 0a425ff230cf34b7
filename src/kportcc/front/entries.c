/* Writes each kernel's entries, from the macros of <kport/kernel/entry.h>. */
#include "cursors.h"
#include "frontend.h"
#include "kportcc/ir/symbols.h"

#include <ctype.h>
#include <string.h>

static bool is_in_cpp(const kernel *k) {
    return is_cpp(k->definition.source);
}

const char *kernel_handle(const kernel *k) {
    return text_of("kp_detail_kernel_%s", k->spec.name);
}

const char *variable_handle(const variable *v) {
    return text_of("kp_detail_variable_%s", v->spec.name);
}

/* A C++ type may have no name that holds here. */
static const char *type_of(const kernel *k, const param *a) {
    return is_in_cpp(k) ? text_of("decltype(kp_detail_parameter<%td>(%s))",
                                  a - k->params.items + !is_cuda(k->definition.source), kernel_handle(k))
                        : text_of("__typeof__(%s)", a->type);
}

/* `value` is a void pointer, if the parameter is any. */
static const char *argument(const kernel *k, const param *a, const char *value) {
    if (a->is_reference)
        return text_of("*(__add_pointer(%s))%s", type_of(k, a), value);
    return a->is_pointer && is_in_cpp(k) ? text_of("(%s)%s", type_of(k, a), value) : value;
}

static const char *call_of(const kernel *k, const char *acc, const char *arguments) {
    if (is_cuda(k->definition.source))
        return text_of("(kp_detail_offer(%s), %s(%s))", acc, kernel_handle(k),
                       arguments + (*arguments == ','));
    if (!is_in_cpp(k))
        return text_of("(kp_detail_offer(%s), (%s)(%s%s))", acc, k->spec.name, acc, arguments);
    return text_of("(kp_detail_offer(%s), %s(%s%s))", acc, kernel_handle(k), acc, arguments);
}

static void write_line_directive(FILE *out, place where) {
    fprintf(out, "#line %u \"", where.line);
    for (const char *c = where.file; *c; c++)
        fprintf(out, "\\%03o", (unsigned char)*c);
    fprintf(out, "\"\n");
}

static void write_layout_checks(FILE *out, const kernel *k) {
    FOR_EACH(a, k->params) {
        if (a->is_pointer)
            continue;
        const char *type = type_of(k, a),
                   *subject = text_of("argument '%s' of kernel '%s'", a->name, k->spec.name);
        write_line_directive(out, a->place);
        fprintf(out,
                "_Static_assert(sizeof(%s) == %zu && _Alignof(%s) == %zu, \"%s has another layout on this "
                "target\");",
                type, a->size, type, a->alignment, subject);
        if (is_in_cpp(k))
            fprintf(out,
                    " static_assert(kp_detail_is_bytes<%s>, \"%s is not trivially copyable; pass its "
                    "parts, or a pointer to device memory\");",
                    type, subject);
        fputc('\n', out);
    }
}

static const char *host_call(const kernel *k, bool are_views_dense) {
    const char *arguments = "";
    FOR_EACH(a, k->params) {
        const char *value = argument(k, a, text_of("kp_args->kp_%zu", a->offset));
        arguments =
            text_of(a->is_view && are_views_dense ? "%s, kp_detail_densely(%s)" : "%s, %s", arguments, value);
    }
    return call_of(k, "kp_here", arguments);
}

static void write_host_call(FILE *out, const program *p, const kernel *k) {
    const char *name = k->spec.name, *are_dense = "";
    fprintf(out, "typedef struct {\n");
    FOR_EACH(a, k->params) {
        fprintf(out, "    %s kp_%zu;\n", a->is_pointer ? "void *" : type_of(k, a), a->offset);
        if (a->is_view)
            are_dense = text_of("%s & kp_detail_is_dense(kp_args->kp_%zu)", are_dense, a->offset);
    }
    fprintf(out, "} kp_detail_args_%s;\n", name);
    fprintf(out, "KP_INLINE void kp_detail_call_%s(kp_acc kp_here, const kp_detail_args_%s *kp_args) {\n",
            name, name);
    if (*are_dense && !p->is_checked && p->options.level > 1)
        fprintf(out, "    if (1%s)\n        return %s;\n", are_dense, host_call(k, true));
    fprintf(out, "    %s;\n}\n", host_call(k, false));
}

static const char *traits_of(const kernel *k, bool has_masks) {
    return text_of("0%s%s%s%s", has_masks ? " | KP_DETAIL_HAS_MASKS" : "",
                   k->may_wait ? " | KP_DETAIL_MAY_WAIT" : "",
                   k->may_wait && k->definition.source->lanes == 32 ? " | KP_DETAIL_HALVES_WAIT" : "",
                   k->apart.file ? " | KP_DETAIL_MEETS_APART" : "");
}

static void write_host_entries(FILE *out, const program *p, const kernel *k) {
    const char *name = k->spec.name;
    write_host_call(out, p, k);
    if (p->is_checked) {
        /* The check may ask for warps of 64, whose halves are masks. */
        fprintf(out, "KP_DETAIL_CHECKED_ENTRY(%s, %u, %s)\n", name, k->spec.rank,
                traits_of(k, k->has_masks || is_cuda(k->definition.source)));
        return;
    }
    fprintf(out, "KP_DETAIL_%s_ENTRY(%s, %u)\n", may_turn_box(k) ? "BOX" : "SIMPLE", name, k->spec.rank);
    if (threads_meet(k))
        fprintf(out, "KP_DETAIL_WAITING_ENTRY(%s, %u, %u, %d, %u, %s)\n", name, k->spec.rank, k->thread_axes,
                !!(k->spec.uses & KP_FEATURE_WARP), cpu_warp_size(k), traits_of(k, k->has_masks));
    else
        fprintf(out, "KP_DETAIL_LOOP_ENTRY(%s, %u, %u)\n", name, k->spec.rank, k->thread_axes);
}

static const char *gpu_parameter(const kernel *k, const param *a) {
    if (a->is_pointer)
        return a->is_restrict ? "KP_DETAIL_GLOBAL char *__restrict" : "KP_DETAIL_GLOBAL char *";
    return a->is_bool ? "unsigned char" : text_of("KP_DETAIL_PASSED(%s)", type_of(k, a));
}

static void write_gpu_entry(FILE *out, const kernel *k, kp_entry_kind kind) {
    const char *arguments = "";
    fprintf(out, "KP_DETAIL_ENTRY %s(", entry_symbol(k, kind));
    FOR_EACH(a, k->params) {
        fprintf(out, "%s kp_%zu, ", gpu_parameter(k, a), a->offset);
        arguments = text_of(
            "%s, %s", arguments,
            argument(k, a,
                     a->is_pointer ? text_of("(void *)kp_%zu", a->offset)
                     : a->is_bool  ? text_of("kp_%zu", a->offset)
                                   : text_of("KP_DETAIL_RECEIVED(kp_%zu, %s)", a->offset, type_of(k, a))));
    }
    bool has_warps = k->spec.uses & KP_FEATURE_WARP;
    fprintf(out, "KP_DETAIL_%sTAIL) {\n", has_warps ? "WARP_" : "");
    fprintf(out, "    KP_DETAIL_ENTER_%s(%u);\n", kind == KP_ENTRY_SIMPLE ? "SIMPLE" : "GENERAL",
            k->spec.rank);
    if (has_warps)
        fprintf(out, "    KP_DETAIL_ENTER_WARPS(%u);\n", k->spec.rank);
    const char *call = call_of(k, "&kp_here", arguments);
    if (threads_meet(k))
        fprintf(out, "    KP_DETAIL_ENTER_MEETING();\n    KP_DETAIL_RUN_MEETING(%d, %s, %s);\n}\n", has_warps,
                traits_of(k, k->has_masks), call);
    else
        fprintf(out, "    KP_DETAIL_ENTER_UNMET(%u);\n    %s;\n}\n", k->spec.rank, call);
}

const char *support_text(target_family family) {
    return text_of("#include <kport/kernel/lowered.h>\n#include <kport/kernel/math/%s.h>\n%s",
                   is_host(family) ? "glibc" : "mends",
                   family == FAMILY_PTX ? "#include <kport/kernel/math/ptx.h>\n"
                   : is_host(family)    ? "#include <kport/kernel/target/late_updates.h>\n"
                                        : "");
}

static void write_handles(FILE *out, const program *p, const source *s) {
    FOR_EACH(k, p->kernels)
        if (k->definition.source == s)
            fprintf(out, "extern constexpr auto %s = kp_detail_%skernel(%s);\n", kernel_handle(k),
                    is_cuda(s) ? "cuda_" : "", k->definition.expression);
    FOR_EACH(v, p->variables)
        if (v->definition.source == s)
            fprintf(out, "extern constexpr auto %s = __builtin_addressof(%s);\n", variable_handle(v),
                    v->definition.expression);
}

/* Such pragmas would change how an entry reads its arguments, whether it is exported, or how it is built. */
static const char usual_pragmas[] = "#pragma pack()\n"
                                    "#pragma ms_struct off\n"
                                    "#pragma GCC visibility push(default)\n"
                                    "#pragma clang optimize on\n";

/* What the entries and their macros are written in. */
static const char entry_words[] =
    "auto break char const constexpr continue decltype do else extern for if inline int return sizeof static "
    "static_assert static_cast struct typedef uint32_t uint64_t unsigned void while x y z _Alignof _Bool "
    "_Static_assert __always_inline__ __attribute__ __noinline__ __restrict __typeof__ __unused__";

static void undefine_words(FILE *out, const char *text) {
    for (size_t length; *text; text += length ? length : 1) {
        length = word_length(text);
        const char *word = text_of("%.*s", (int)length, text);
        if (length && !isdigit((unsigned char)*word) && strcmp(word, "defined") != 0)
            fprintf(out, "#undef %s\n", word);
    }
}

/* libclang gave these names and types after preprocessing, so no macro may touch them again. */
static void undefine_macros(FILE *out, const program *p, const source *s) {
    undefine_words(out, entry_words);
    undefine_words(out, usual_pragmas);
    FOR_EACH(k, p->kernels) {
        if (k->definition.source != s)
            continue;
        undefine_words(out, k->definition.expression);
        FOR_EACH(a, k->params)
            undefine_words(out, is_cpp(s) ? "" : a->type);
    }
    FOR_EACH(v, p->variables)
        if (v->definition.source == s)
            undefine_words(out, v->definition.expression);
}

bytes entry_source(const program *p, const source *s, target_family family, bool has_support) {
    bytes text;
    FILE *out = open_text(&text);
    /* kport's part comes first, out of reach of the source's macros. */
    fprintf(out, "#include <kport/kernel/entry.h>\n%s%s\n", has_support ? support_text(family) : "",
            include_line(s->path, NULL));
    undefine_macros(out, p, s);
    fputs(usual_pragmas, out);
    if (is_cpp(s)) {
        fprintf(out, "extern \"C\" {\n");
        write_handles(out, p, s);
    }
    FOR_EACH(k, p->kernels) {
        if (k->definition.source != s)
            continue;
        if (is_host(family)) {
            write_host_entries(out, p, k);
        } else {
            write_gpu_entry(out, k, KP_ENTRY_SIMPLE);
            write_gpu_entry(out, k, KP_ENTRY_GENERAL);
        }
    }
    FOR_EACH(k, p->kernels)
        if (k->definition.source == s)
            write_layout_checks(out, k);
    fputs(is_cpp(s) ? "}\n" : "", out);
    close_text(out);
    return text;
}
