#include "frontend.h"
#include "kportcc/base/process.h"

#include <stdlib.h>

static void add_family_flags(words *flags, target_family family) {
    if (is_host(family))
        /* Not -ffreestanding, which would hide from the optimiser what sinf() is. */
        PUSH_WORDS(*flags, "-fPIC", "-fno-math-errno", "-fno-stack-protector", "-U__STDC_HOSTED__",
                   "-D__STDC_HOSTED__=0");
    else
        PUSH_WORDS(*flags, "-ffreestanding", "-fconvergent-functions", "-fomit-frame-pointer");
    if (family == FAMILY_ARM)
        PUSH(*flags, "-mno-outline-atomics");
    if (family == FAMILY_PTX)
        PUSH_WORDS(*flags, "-march=sm_70", "--cuda-feature=+ptx70", "-nogpulib");
    /* Without the last two, most atomics do nothing to memory
     * of the host's, since PCIe carries only an integer add, a swap and a compare-and-swap. */
    if (family == FAMILY_AMD)
        PUSH_WORDS(*flags, "-nogpulib", "-mcode-object-version=4", "-fatomic-fine-grained-memory",
                   "-fatomic-remote-memory");
    /* This makes a plain C pointer generic, where it would be private. */
    if (family == FAMILY_SPIRV)
        PUSH_WORDS(*flags, "-Xclang", "-fcuda-is-device");
}

/* Every image gives `char` the sign that it has on the host: this one, unless only another is a target. */
static const char *char_flag(const options *o) {
    target_family host = is_host(o->targets.items->family) ? o->targets.items->family : NATIVE_FAMILY;
    FOR_EACH(t, o->targets)
        host = t->family == NATIVE_FAMILY ? NATIVE_FAMILY : host;
    return host == FAMILY_ARM ? "-funsigned-char" : "-fsigned-char";
}

words frontend_flags(const options *o, target_family family) {
    words flags = {0};
    PUSH_WORDS(flags, text_of("--target=%s", family_triple(family)), "-xc", "-std=gnu11", "-O2",
               "-D__KPORTCC__=1", char_flag(o), o->fuses ? "-ffp-contract=on" : "-ffp-contract=off",
               "-Wno-builtin-macro-redefined", "-nostdlibinc", "-isystem",
               text_of("%s/kport/kernel/libc", o->include_folder), "-idirafter", o->include_folder);
    /* Each operation on half floats rounds, on every target. */
    PUSH_WORDS(flags, "-Xclang", "-ffloat16-excess-precision=none", "-Xclang",
               "-fbfloat16-excess-precision=none");
    add_family_flags(&flags, family);
    push_all(&flags, o->source_flags);
    return flags;
}

static const char *compile(const options *o, target_family family, const char *source, words extra,
                           const char *name) {
    const char *output = scratch_path(name);
    words command = {0};
    PUSH_WORDS(command, KP_LLVM_BIN "/clang", "--no-default-config");
    push_all(&command, frontend_flags(o, family));
    push_all(&command, extra);
    PUSH_WORDS(command, "-Xclang", "-disable-llvm-passes", "-fno-ident", "-emit-llvm", "-c", source, "-o",
               output);
    if (!run(command))
        exit(1);
    return output;
}

const char *compile_for_analysis(const options *o, const char *dependency_file) {
    words extra = {0};
    PUSH_WORDS(extra, "-gline-tables-only", "-fdebug-compilation-dir=.");
    push_all(&extra, o->warning_flags);
    /* Only the launchers call the host function of a mark. */
    PUSH(extra, "-Wno-unused-function");
    if (o->dependency_file) {
        push_all(&extra, o->dependency_flags);
        PUSH_WORDS(extra, "-MF", dependency_file);
    }
    return compile(o, NATIVE_FAMILY, o->source, extra, "analysis.bc");
}

const char *compile_entries(const program *p, target_family family) {
    const options *o = &p->options;
    const char *source = write_scratch(text_of("entries-%d.c", family), entry_source(p, family));
    words extra = {0};
    PUSH_WORDS(extra, "-w", text_of("-fmacro-prefix-map=%s/=", folder_of(realpath(o->source, NULL))));
    if (o->has_debug_info && is_host(family))
        PUSH_WORDS(extra, "-g", "-gdwarf-4", "-fdebug-compilation-dir=/",
                   text_of("-fdebug-prefix-map=%s=kportcc-entries.c", source));
    else
        PUSH_WORDS(extra, "-gline-tables-only", "-fdebug-compilation-dir=.");
    if (p->is_checked)
        PUSH_WORDS(extra, "-DKP_DETAIL_CHECKED", "-fno-discard-value-names");
    return compile(o, family, source, extra, text_of("entries-%d.bc", family));
}
