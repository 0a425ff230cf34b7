/* Writes each kernel's entries, from the macros of <kport/kernel/entry.h>. */
#include "frontend.h"
#include "kportcc/ir/symbols.h"

static void write_layout_checks(FILE *out, const kernel *k) {
    FOR_EACH(a, k->params)
        if (!a->is_pointer)
            fprintf(out,
                    "_Static_assert(sizeof(%s) == %zu && _Alignof(%s) == %zu, \"argument '%s' of kernel '%s' "
                    "has another layout on this target\");\n",
                    a->type, a->size, a->type, a->alignment, a->name, k->spec.name);
}

static void write_host_entries(FILE *out, const program *p, const kernel *k) {
    const char *name = k->spec.name;
    fprintf(out, "typedef struct {\n");
    FOR_EACH(a, k->params)
        fprintf(out, "    __typeof__(%s) kp_%zu;\n", a->is_pointer ? "void *" : a->type, a->offset);
    fprintf(out, "} kp_detail_args_%s;\n", name);
    fprintf(out, "KP_INLINE void kp_detail_call_%s(kp_acc kp_here, const kp_detail_args_%s *kp_args) {\n",
            name, name);
    fprintf(out, "    (%s)(kp_here", name);
    FOR_EACH(a, k->params)
        fprintf(out, ", kp_args->kp_%zu", a->offset);
    fprintf(out, ");\n}\n");
    if (p->is_checked) {
        fprintf(out, "KP_DETAIL_CHECKED_ENTRY(%s, %u, %d)\n", name, k->spec.rank, k->has_masks);
        return;
    }
    fprintf(out, "KP_DETAIL_SIMPLE_ENTRY(%s, %u)\n", name, k->spec.rank);
    if (threads_meet(k))
        fprintf(out, "KP_DETAIL_WAITING_ENTRY(%s, %u, %d, %u, %d)\n", name, k->spec.rank,
                !!(k->spec.uses & KP_FEATURE_WARP), cpu_warp_size(k), k->has_masks);
    else
        fprintf(out, "KP_DETAIL_LOOP_ENTRY(%s, %u)\n", name, k->spec.rank);
}

static void write_gpu_entry(FILE *out, const kernel *k, kp_entry_kind kind) {
    fprintf(out, "KP_DETAIL_ENTRY %s(", entry_symbol(k, kind));
    FOR_EACH(a, k->params) {
        if (a->is_pointer)
            fprintf(out, "KP_DETAIL_GLOBAL char *%s kp_%zu, ", a->is_restrict ? "__restrict" : "", a->offset);
        else
            fprintf(out, "__typeof__(%s) kp_%zu, ", a->is_bool ? "unsigned char" : a->type, a->offset);
    }
    bool has_warps = k->spec.uses & KP_FEATURE_WARP;
    fprintf(out, "KP_DETAIL_%sTAIL) {\n", has_warps ? "WARP_" : "");
    fprintf(out, "    KP_DETAIL_ENTER_%s(%u);\n", kind == KP_ENTRY_SIMPLE ? "SIMPLE" : "GENERAL",
            k->spec.rank);
    if (has_warps)
        fprintf(out, "    KP_DETAIL_ENTER_WARPS(%u);\n", k->spec.rank);
    if (threads_meet(k))
        fprintf(out, "    KP_DETAIL_ENTER_MEETING();\n    KP_DETAIL_RUN_MEETING(%d, %d,", has_warps,
                k->has_masks);
    else
        fprintf(out, "    KP_DETAIL_ENTER_UNMET(%u);\n", k->spec.rank);
    fprintf(out, "    (%s)(&kp_here", k->spec.name);
    FOR_EACH(a, k->params)
        fprintf(out, ", %skp_%zu", a->is_pointer ? "(void *)" : "", a->offset);
    fprintf(out, ")%s;\n}\n", threads_meet(k) ? ")" : "");
}

bytes entry_source(const program *p, target_family family) {
    bytes text;
    FILE *out = open_text(&text);
    /* kport's part comes first, out of reach of the source's macros. */
    fprintf(out, "#include <kport/kernel/entry.h>\n");
    fprintf(out, "#include <kport/kernel/math/%s.h>\n", is_host(family) ? "glibc" : "mends");
    if (family == FAMILY_PTX)
        fprintf(out, "#include <kport/kernel/math/ptx.h>\n");
    fprintf(out, "%s\n", include_line(p->options.source, NULL));
    FOR_EACH(k, p->kernels) {
        write_layout_checks(out, k);
        if (is_host(family)) {
            write_host_entries(out, p, k);
        } else {
            write_gpu_entry(out, k, KP_ENTRY_SIMPLE);
            write_gpu_entry(out, k, KP_ENTRY_GENERAL);
        }
    }
    close_text(out);
    return text;
}
