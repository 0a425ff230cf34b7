/* Writes X.kp.h and X.kp.c. Neither holds a path but in its includes, and their own names start with kp_. */
#include "launchers.h"
#include "kportcc/front/frontend.h"

#include <inttypes.h>
#include <string.h>

static const char notice[] = "/* Written by kportcc. Changes here will be lost. */\n";

/* With this, a name or a `*` can follow any type. */
static const char *declarable(const char *type) {
    return strpbrk(type, "([") ? text_of("__typeof__(%s)", type) : type;
}

/* The header has the names in comments, since they may be keywords in C++. */
static const char *param_list(const kernel *k, bool has_names) {
    const char *list = "";
    FOR_EACH(a, k->params)
        list = has_names ? text_of("%s, %s kp_%zu", list, declarable(a->host_type), a->offset)
               : a->is_by_address
                   ? text_of("%s, const void * /* to the %zu bytes of %s */", list, a->size, a->name)
                   : text_of("%s, %s /* %s */", list, declarable(a->host_type), a->name);
    return list;
}

static const char *argument_list(const kernel *k, const char *before) {
    const char *list = "";
    FOR_EACH(a, k->params)
        list = text_of("%s, %skp_%zu", list, a->is_by_address ? "" : before, a->offset);
    return list;
}

static const char *size_list(const kernel *k) {
    const char *list = "";
    FOR_EACH(a, k->params)
        list = a->is_by_address ? text_of("%s, %zu", list, a->size)
                                : text_of("%s, sizeof kp_%zu", list, a->offset);
    return list;
}

static void write_lines(FILE *out, words lines) {
    FOR_EACH(line, lines)
        fprintf(out, "%s\n", *line);
}

static void write_declarations(FILE *out, const program *p) {
    const char *start = text_of("__attribute__((__visibility__(\"%s\")))\nkp_status %s",
                                p->options.exports ? "default" : "hidden", p->options.prefix);
    FOR_EACH(k, p->kernels) {
        const char *name = k->spec.name, *params = param_list(k, false);
        fprintf(out, "\n%s%s_launch(kp_queue *, kp_launch%s);\n", start, name, params);
        fprintf(out, "%s%s_task(kp_device *, kp_launch%s, kp_task **);\n", start, name, params);
        fprintf(out, "%s%s_kernel(kp_device *, kp_kernel **);\n", start, name);
    }
    FOR_EACH(v, p->variables) {
        fprintf(out, "\n%s%s_read(kp_queue *, %s * /* to */);\n", start, v->spec.name,
                declarable(v->host_type));
        if (!v->is_read_only)
            fprintf(out, "%s%s_write(kp_queue *, %s const * /* from */);\n", start, v->spec.name,
                    declarable(v->host_type));
    }
}

bytes launcher_header(const program *p) {
    bytes text;
    FILE *out = open_text(&text);
    fprintf(out,
            "%s/* The caller releases what NAME_task and NAME_kernel give. NAME_read and NAME_write enqueue "
            "a copy of\n"
            " * the whole variable, as kp_copy() does. */\n#pragma once\n\n#include <kport/kport.h>\n",
            notice);
    write_lines(out, p->type_includes);
    fprintf(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
    write_declarations(out, p);
    fprintf(out, "\n#ifdef __cplusplus\n}\n#endif\n");
    close_text(out);
    return text;
}

/* The headers must mean here what they meant to the kernels. */
static void write_defines(FILE *out, words defines) {
    FOR_EACH(define, defines) {
        const char *equals = strchr(*define, '=');
        fprintf(out, "#ifndef %.*s\n#define %.*s %s\n#endif\n", (int)strcspn(*define, "=("), *define,
                (int)strcspn(*define, "="), *define, equals ? equals + 1 : "1");
    }
}

static void write_blob_words(FILE *out, bytes blob) {
    fprintf(out, "\nstatic const uint64_t kp_words[] = {");
    for (size_t at = 0; at < blob.size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, blob.data + at, blob.size - at < sizeof word ? blob.size - at : sizeof word);
        fprintf(out, "%s0x%" PRIx64 ",", at % 48 ? "" : "\n", word);
    }
    fprintf(out, "\n};\nstatic kp_embedded kp_blob = {kp_words, %zu, {NULL}};\n\n", blob.size);
    fprintf(out, "__attribute__((__destructor__)) static void kp_unload(void) {\n    "
                 "kp_embedded_release(&kp_blob);\n}\n");
}

static void declare_host_fn(FILE *out, const program *p, const kernel *k, const char *result,
                            const char *name) {
    if (name && !has_word(p->defined_host_fns, name))
        fprintf(out, "%s %s(const kp_workdiv *%s);\n", result, name, param_list(k, false));
}

static const char refusal_in_queue[] = "kp_queue_capture_fail(kp_to, kp_result)";

/* The body that NAME_launch and NAME_task share, which ends in `refusal` or in `call`. */
static void write_body(FILE *out, const kernel *k, size_t index, const char *refusal, const char *call,
                       const char *last) {
    fprintf(out,
            "    kp_kernel *kp_code;\n    kp_status kp_result = kp_embedded_kernel(&kp_blob, kp_on, %zu, "
            "&kp_code);\n",
            index);
    if (k->shared_bytes_fn || k->schedule_fn)
        fprintf(out, "    kp_workdiv kp_div;\n    if (kp_result == KP_OK)\n        kp_result = "
                     "kp_launch_resolve(kp_code, &kp_how, &kp_div);\n");
    fprintf(out, "    if (kp_result != KP_OK)\n        return %s;\n", refusal);
    if (k->shared_bytes_fn)
        fprintf(out,
                "    if (!kp_how.shared_bytes)\n        kp_how.shared_bytes = %s(&kp_div%s);\n"
                /* The core takes 0 for a launch that never asked the function. */
                "    kp_how.shared_bytes += !kp_how.shared_bytes;\n",
                k->shared_bytes_fn, argument_list(k, ""));
    if (k->schedule_fn)
        fprintf(out,
                "    if (!kp_how.schedule.kind) {\n        kp_schedule kp_chosen = %s(&kp_div%s);\n"
                "        kp_how.schedule.kind = kp_chosen.kind;\n        if (!kp_how.schedule.chunk)\n"
                "            kp_how.schedule.chunk = kp_chosen.chunk;\n    }\n",
                k->schedule_fn, argument_list(k, ""));
    fprintf(out, "    const void *const kp_args[] = {NULL%s};\n", argument_list(k, "&"));
    fprintf(out, "    static const size_t kp_sizes[] = {0%s};\n", size_list(k));
    fprintf(out, "    return %skp_code, &kp_how, %zu, kp_args + 1, kp_sizes + 1%s);\n}\n", call,
            k->params.count, last);
}

static void write_launchers(FILE *out, const program *p, const kernel *k) {
    const char *name = text_of("%s%s", p->options.prefix, k->spec.name), *params = param_list(k, true);
    size_t index = (size_t)(k - p->kernels.items);
    fputc('\n', out);
    FOR_EACH(a, k->params)
        if (a->is_pointer ? a->class_size : !a->is_by_address)
            fprintf(out,
                    a->is_pointer ? "KP_SAME_SIZE((sizeof *(%s)0 == %zu), \"what '%s' of '%s' points to\");\n"
                                  : "KP_SAME_SIZE((sizeof(%s) == %zu), \"argument '%s' of '%s'\");\n",
                    a->host_type, a->is_pointer ? a->class_size : a->size, a->name, k->spec.name);
    declare_host_fn(out, p, k, "size_t", k->shared_bytes_fn);
    declare_host_fn(out, p, k, "kp_schedule", k->schedule_fn);
    fprintf(out, "kp_status %s_launch(kp_queue *kp_to, kp_launch kp_how%s) {\n", name, params);
    fprintf(out, "    kp_device *kp_on = kp_queue_device(kp_to);\n    if (!kp_on)\n        return "
                 "kp_last_status();\n");
    write_body(out, k, index, refusal_in_queue, "kp_enqueue_kernel(kp_to, ", "");
    fprintf(out, "kp_status %s_task(kp_device *kp_on, kp_launch kp_how%s, kp_task **kp_out) {\n", name,
            params);
    write_body(out, k, index, "kp_result", "kp_task_create(", ", kp_out");
    fprintf(out,
            "kp_status %s_kernel(kp_device *kp_on, kp_kernel **kp_out) {\n"
            "    kp_status kp_result = kp_embedded_kernel(&kp_blob, kp_on, %zu, kp_out);\n"
            "    if (kp_result == KP_OK)\n        kp_kernel_retain(*kp_out);\n    return kp_result;\n}\n",
            name, index);
}

static void write_accessor(FILE *out, const program *p, const variable *v, const char *verb,
                           const char *qualifier) {
    fprintf(out, "\nkp_status %s%s_%s(kp_queue *kp_to, %s %s*kp_value) {\n", p->options.prefix, v->spec.name,
            verb, declarable(v->host_type), qualifier);
    fprintf(out,
            "    kp_module *kp_code;\n    kp_device *kp_on = kp_queue_device(kp_to);\n"
            "    kp_status kp_result = kp_on ? kp_embedded_module(&kp_blob, kp_on, &kp_code) : "
            "kp_last_status();\n"
            "    if (!kp_on)\n        return kp_result;\n    if (kp_result != KP_OK)\n        return %s;\n"
            "    return kp_module_%s(kp_to, kp_code, \"%s\", kp_value, %" PRIu64 ");\n}\n",
            refusal_in_queue, verb, v->spec.name, v->spec.size);
}

bytes launcher_source(const program *p, bytes blob) {
    bytes text;
    FILE *out = open_text(&text);
    fprintf(out, "%s#include <kport/kport.h>\n", notice);
    write_defines(out, p->options.defines);
    if (p->source_includes.count) {
        write_lines(out, p->source_includes);
    } else {
        write_lines(out, p->type_includes);
        FOR_EACH(line, p->host_fn_includes)
            if (!has_word(p->type_includes, *line))
                fprintf(out, "%s\n", *line);
    }
    fprintf(out, "\n#ifdef __cplusplus\n#define KP_SAME_SIZE(test, what) static_assert(test, what \" had "
                 "another size for kportcc\")\nextern \"C\" {\n#else\n"
                 "#define KP_SAME_SIZE(test, what) _Static_assert(test, what \" had another size for "
                 "kportcc\")\n#endif\n");
    write_declarations(out, p);
    write_blob_words(out, blob);
    FOR_EACH(k, p->kernels)
        write_launchers(out, p, k);
    FOR_EACH(v, p->variables) {
        write_accessor(out, p, v, "read", "");
        if (!v->is_read_only)
            write_accessor(out, p, v, "write", "const ");
    }
    fprintf(out, "\n#ifdef __cplusplus\n}\n#endif\n");
    close_text(out);
    return text;
}
