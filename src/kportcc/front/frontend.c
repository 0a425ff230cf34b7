#include "frontend.h"
#include "clang.h"
#include "kportcc/base/inputs.h"
#include "kportcc/base/process.h"
#include "kportcc/base/toolchain.h"

#include <stdlib.h>
#include <string.h>

/* Gives the path of a scratch file of that name. */
static const char *compile(words flags, const char *file, const char *name) {
    words command = {0};
    PUSH_WORDS(command, toolchain_path(KP_LLVM_BIN "/clang"), "--no-default-config", "-resource-dir",
               toolchain_path(KP_CLANG_RESOURCES));
    push_all(&command, flags);
    PUSH_WORDS(command, "-Xclang", "-disable-llvm-passes", "-fno-ident", "-emit-llvm",
               ends_with(name, ".ll") ? "-S" : "-c", file, "-o", "-");
    const char *output = run_into_scratch(run_clang, command, name);
    if (!output)
        exit(1);
    return output;
}

static const char *analysis_name(const options *o, const source *s, const char *suffix) {
    return text_of("analysis-%td.%s", s - o->sources.items, suffix);
}

const char *compile_for_analysis(const options *o, const source *s) {
    words flags = flags_alone(o, s, NATIVE_FAMILY);
    PUSH_WORDS(flags, "-gline-tables-only", "-fdebug-compilation-dir=.");
    push_all(&flags, o->warning_flags);
    /* Only the launchers call the host function of a mark. */
    PUSH(flags, "-Wno-unused-function");
    /* What only the host's code used, and what stands in its place. */
    if (is_cuda(s))
        PUSH_WORDS(flags, "-Wno-unused", "-Wno-unneeded-internal-declaration", "-Wno-undefined-inline",
                   "-Wno-undefined-internal", "-Wno-extra-semi", "-Wno-duplicate-decl-specifier",
                   "-Wno-deprecated-volatile", "-Wno-unknown-pragmas");
    if (o->dependency_file) {
        push_all(&flags, o->dependency_flags);
        PUSH_WORDS(flags, "-MF", scratch_path(analysis_name(o, s, "d")));
    }
    return compile(flags, s->path, analysis_name(o, s, "bc"));
}

bytes dependency_rules(const options *o) {
    bytes text;
    FILE *out = open_text(&text);
    FOR_EACH(s, o->sources)
        fputs(read_file(scratch_path(analysis_name(o, s, "d"))).data, out);
    close_text(out);
    return text;
}

static const char *compile_for(target_family family, bool as_text, words flags, const char *file,
                               const char *name) {
    if (!as_text && family != FAMILY_SPIRV)
        return compile(flags, file, text_of("%s.bc", name));
    const bytes text = read_file(compile(flags, file, text_of("%s.ll", name)));
    return write_scratch(text_of("%s.bc", name), bitcode_of_listing(text, family));
}

static const char *compile_text(const program *p, const source *s, target_family family, bytes text) {
    const options *o = &p->options;
    const char *name = text_of("entries-%d-%td", family, s ? s - o->sources.items : -1);
    const char *file = write_scratch(text_of("%s.c", name), text);
    words flags = {0};
    /* The user's own -include needs the dialect too. */
    if (s && is_cuda(s))
        PUSH_WORDS(flags, "-include", text_of("%s/kport/kernel/entry.h", o->include_folder), "-include",
                   text_of("%s/kport/cuda/dialect.hpp", o->include_folder));
    push_all(&flags, frontend_flags(o, s, family));
    /* For a GPU, clang would make its own code of printf. */
    PUSH_WORDS(flags, "-w", "-fno-builtin-printf");
    if (s)
        PUSH(flags, text_of("-fmacro-prefix-map=%s/=", real_path(folder_of(s->path))));
    if (o->has_debug_info && is_host(family))
        PUSH_WORDS(flags, "-g", "-gdwarf-4", "-fdebug-compilation-dir=/",
                   text_of("-fdebug-prefix-map=%s=kportcc-entries.c", file));
    else
        PUSH_WORDS(flags, "-gline-tables-only", "-fdebug-compilation-dir=.");
    if (has_cpp(o))
        PUSH(flags, "-DKP_DETAIL_WITH_CPP");
    if (p->is_checked)
        PUSH_WORDS(flags, "-DKP_DETAIL_CHECKED", "-fno-discard-value-names");
    return compile_for(family, p->skips_host_code, flags, file, name);
}

words compile_entries(const program *p, target_family family) {
    words bitcode = {0};
    /* Where a source in C can carry it, that saves a run of clang. */
    bool needs_support = true;
    FOR_EACH(s, p->options.sources) {
        PUSH(bitcode, compile_text(p, s, family, entry_source(p, s, family, needs_support && !is_cpp(s))));
        needs_support &= is_cpp(s);
    }
    char *support = text_of("%s", support_text(family));
    if (needs_support)
        PUSH(bitcode, compile_text(p, NULL, family, (bytes){support, strlen(support)}));
    return bitcode;
}

const char *compile_supplied(const options *o, target_family family) {
    words flags = frontend_flags(o, NULL, family);
    PUSH(flags, "-w");
    return compile_for(family, false, flags, text_of("%s/kport/kernel/supplied/library.h", o->include_folder),
                       text_of("supplied-%d", family));
}
