#include "driver.h"
#include "kportcc/base/inputs.h"
#include "quirks/known.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "usage: kportcc [options] SOURCE... -o OUTPUT\n"
    "\n"
    "Compiles the kernels of C, C++, CUDA and HIP files, as one module, for every target.\n"
    "  -o X.kp.c           write the fat binary and its launchers as C, and X.kp.h\n"
    "  -o X.kp.cpp         the same, for arguments of C++ types\n"
    "  -o X.kpb            write the bare fat binary\n"
    "  --targets A,B,...   default, host, cuda, hip, opencl, or one by one: x86-64, x86-64-v2 to -v4,\n"
    "                      aarch64, sm_NN, gfxNNN, spirv\n"
    "  --only T            of those, build only what a device with the target T takes\n"
    "  --inputs=FILE       record in FILE all that is read or looked for; what it already has holds\n"
    "  -x LANGUAGE         the sources that follow are c, c++, cuda or hip; with none, they go by their "
    "names\n"
    "  --instantiate N=T   make the kernel N of a template, as in 'sum_256=reduce<float, 256>'\n"
    "  --skip-header H     do without a header, or a pattern, that only a CUDA source's host code needs\n"
    "  --host-flags FILE   take the macros and include folders from a host compiler's flags, one on each "
    "line\n"
    "  --prefix P          start each generated name with P\n"
    "  --export            give the generated functions default visibility\n"
    "  --check             add a host image that finds faults, for KPORT_CHECK=1 to run\n"
    "  --report            say which loops vectorised, how barriers run, and what each target needs\n"
    "  --fibers            run barriers on a CPU on fibers, and split no kernel into loops\n"
    "  --vectors=WHEN      vectorise on a CPU: auto, where that seems faster, or always or never\n"
    "  -Wno-fibers         do not warn of a kernel that runs on fibers\n"
    "  -Wno-assumed-lanes  nor of a fixed lane in a kernel that goes by kp_warp_size()\n"
    "  --verbose           show LLVM's own words where kportcc fails by a fault of its own\n"
    "  --print-before PASS show the IR that a pass of kportcc gets; their names may change in any release\n"
    "  --verify            have LLVM check the IR after each pass\n"
    "  --without-quirk Q   leave out one workaround for a fault of LLVM or a runtime, to see if it is "
    "needed\n"
    "  -ffp-contract=off   never fuse a multiplication and an addition\n"
    "  -fwrapv -fstrict-aliasing -fno-strict-aliasing   as in a C compiler; the last is the default\n"
    "  -O0 to -O3          as in a C compiler; the default is -O3\n"
    "  -g                  debug information in host images, which are then -O0 unless -O is given\n"
    "  -I -isystem -iquote -include -D -U -std= -W -w -MD -MMD -MF -MT -MQ -MP   as in a C compiler\n"
    "  --help, --version\n";

static const char record_option[] = "--inputs=";

typedef struct parser {
    char **at;
    options options;
    words include_folders;
    const char *targets, *dependency_file, *language;
    bool wants_dependencies, names_rule;
} parser;

/* The value of `-Xvalue`, `-X value`, `--name=value` or `--name value`; NULL for another option. */
static const char *take_value(parser *p, const char *name) {
    if (!starts_with(*p->at, name))
        return NULL;
    const char *rest = *p->at + strlen(name);
    if (*rest && name[1] == '-')
        return *rest == '=' ? rest + 1 : NULL;
    if (*rest)
        return rest;
    if (!p->at[1])
        die("%s needs a value", name);
    return *++p->at;
}

static bool take_into(parser *p, const char *name, const char **out_value) {
    const char *value = take_value(p, name);
    if (value)
        *out_value = value;
    return value != NULL;
}

static bool take_vectors(parser *p) {
    const char *when = take_value(p, "--vectors");
    if (!when)
        return false;
    if (!strcmp(when, "auto"))
        p->options.vectors = VECTORS_WHERE_FASTER;
    else if (!strcmp(when, "always"))
        p->options.vectors = VECTORS_ALWAYS;
    else if (!strcmp(when, "never"))
        p->options.vectors = VECTORS_NEVER;
    else
        die("--vectors is '%s'; give auto, always or never", when);
    return true;
}

static bool take_instance(parser *p) {
    const char *value = take_value(p, "--instantiate");
    if (!value)
        return false;
    const size_t length = strcspn(value, "=");
    const wanted_instance wanted = {text_of("%.*s", (int)length, value),
                                    value + length + (value[length] != 0)};
    if (!is_identifier(wanted.name) || !*wanted.expression || strpbrk(wanted.expression, "\r\n;{}#\\\"") ||
        strstr(value, "//") || strstr(value, "/*"))
        die("--instantiate takes a name and a template with its arguments, as in 'sum_256=reduce<float, "
            "256>', not '%s'",
            value);
    PUSH(p->options.instances, wanted);
    return true;
}

static bool take_skipped_header(parser *p) {
    const char *pattern = take_value(p, "--skip-header");
    if (pattern)
        PUSH(p->options.skipped_headers, pattern);
    return pattern != NULL;
}

static bool take_quirk(parser *p) {
    const char *name = take_value(p, "--without-quirk");
    if (name) {
        turn_off_quirk(name);
        PUSH(p->options.source_flags, text_of("-DKP_DETAIL_WITHOUT_%s", name));
    }
    return name != NULL;
}

static bool holds_libc(const char *folder) {
    return real_path(text_of("%s/stdc-predef.h", folder)) || real_path(text_of("%s/bits/types.h", folder));
}

static void add_source_flag(parser *p, const char *name, const char *value) {
    const bool is_folder = !strcmp(name, "-I") || !strcmp(name, "-isystem");
    /* Kernels have C headers of their own, which the system's must not hide. */
    PUSH_WORDS(p->options.source_flags, is_folder && holds_libc(value) ? "-idirafter" : name, value);
    if (name[1] == 'I')
        PUSH(p->include_folders, value);
    if (name[1] != 'D' && name[1] != 'U')
        return;
    /* The last word on a macro counts. */
    words others = {0};
    FOR_EACH(known, p->options.defines)
        if (strcspn(*known, "=(") != strcspn(value, "=(") ||
            strncmp(*known, value, strcspn(value, "=(")) != 0)
            PUSH(others, *known);
    if (name[1] == 'D')
        PUSH(others, value);
    p->options.defines = others;
}

static bool take_source_flag(parser *p) {
    static const char *const names[] = {"-I", "-D", "-U", "-isystem", "-iquote", "-include"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *value = take_value(p, names[i]);
        if (value) {
            add_source_flag(p, names[i], value);
            return true;
        }
    }
    return false;
}

/* clang would put these before kport's C headers, and among the system's own. */
static void take_search_path(parser *p) {
    const char *path = getenv("CPATH");
    char *rest = path && *path ? text_of("%s", path) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        add_source_flag(p, "-I", *folder ? folder : ".");
    unsetenv("CPATH");
}

static bool take_host_flags(parser *p) {
    const char *path = take_value(p, "--host-flags");
    if (!path)
        return false;
    const input *file = ask(ASK_PATH, path);
    if (file->answer.kind < 0 || file->answer.kind == S_IFDIR)
        die("cannot read %s: %s", path, strerror(file->answer.kind < 0 ? -file->answer.kind : EISDIR));
    words flags = {0};
    for (char *rest = text_of("%s", file->content), *line; (line = strsep(&rest, "\r\n"));) {
        /* CMake keeps several words together so. */
        const char *gaps = starts_with(line, "SHELL:") ? " " : "";
        line += *gaps ? strlen("SHELL:") : 0;
        for (const char *word; (word = strsep(&line, gaps));)
            if (*word)
                PUSH(flags, word);
    }
    char **own = p->at;
    for (p->at = (char **)flags.items; p->at && *p->at; p->at++)
        if (starts_with(*p->at, "-X") && p->at[1])
            p->at++;
        else
            take_source_flag(p);
    p->at = own;
    return true;
}

static bool take_dependency_flag(parser *p) {
    const char *flag = *p->at, *rule = NULL;
    if (!strcmp(flag, "-MD") || !strcmp(flag, "-MMD") || !strcmp(flag, "-MP")) {
        p->wants_dependencies |= ends_with(flag, "D");
        PUSH(p->options.dependency_flags, flag);
    } else if (take_into(p, "-MT", &rule) || take_into(p, "-MQ", &rule)) {
        p->names_rule = true;
        PUSH_WORDS(p->options.dependency_flags, text_of("%.3s", flag), rule);
    } else {
        return take_into(p, "-MF", &p->dependency_file);
    }
    return true;
}

static int parse_level(const char *text) {
    if (!*text || !strcmp(text, "g"))
        return 1;
    if (!text[1] && strchr("0123sz", *text))
        return *text <= '3' ? *text - '0' : 2;
    die("-O%s is not a level; use -O0 to -O3, and KP_FP_REASSOCIATE for faster sums", text);
}

static bool take_switch(options *o, const char *flag) {
    if (!strcmp(flag, "--help") || !strcmp(flag, "-h"))
        exit(fputs(usage, stdout) < 0);
    if (!strcmp(flag, "--version"))
        exit(puts("kportcc " KP_VERSION) < 0);
    if (!strcmp(flag, "--export"))
        o->exports = true;
    else if (!strcmp(flag, "--verbose"))
        o->is_verbose = true;
    else if (!strcmp(flag, "--verify"))
        o->verifies = true;
    else if (!strcmp(flag, "--report"))
        o->reports = true;
    else if (!strcmp(flag, "--check"))
        o->adds_checks = true;
    else if (!strcmp(flag, "--fibers"))
        o->forces_fibers = true;
    else if (starts_with(flag, "-O"))
        o->level = parse_level(flag + 2);
    else if (starts_with(flag, "-g"))
        o->has_debug_info = strcmp(flag, "-g0") != 0;
    else if (!strcmp(flag, "-ffp-contract=off") || !strcmp(flag, "-ffp-contract=on") ||
             !strcmp(flag, "-ffp-contract=fast"))
        o->fuses = !ends_with(flag, "off");
    else if (!strcmp(flag, "-fno-strict-aliasing") || !strcmp(flag, "-fstrict-aliasing") ||
             !strcmp(flag, "-fwrapv"))
        PUSH(o->source_flags, flag);
    else if (starts_with(flag, "-std="))
        *(strstr(flag, "++") ? &o->cpp_standard : &o->c_standard) = flag;
    else if (!strcmp(flag, "-Wno-fibers") || !strcmp(flag, "-Wno-assumed-lanes"))
        PUSH(o->silenced, flag + strlen("-Wno-"));
    else if (!strcmp(flag, "-Werror=fibers") || !strcmp(flag, "-Wno-error=fibers"))
        PUSH(o->own_error_flags, flag);
    else if (starts_with(flag, "-W") || !strcmp(flag, "-w") || starts_with(flag, "-pedantic"))
        PUSH(o->warning_flags, flag);
    else
        return false;
    return true;
}

static language language_of(const char *path) {
    static const char *const cpp_suffixes[] = {".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx"};
    const char *suffix = strrchr(basename(path), '.');
    for (size_t i = 0; suffix && i < COUNT(cpp_suffixes); i++)
        if (!strcasecmp(suffix, cpp_suffixes[i]))
            return LANGUAGE_CPP;
    if (suffix && (!strcasecmp(suffix, ".cu") || !strcasecmp(suffix, ".cuh")))
        return LANGUAGE_CUDA;
    return suffix && !strcasecmp(suffix, ".hip") ? LANGUAGE_HIP : LANGUAGE_C;
}

static language language_named(const char *name, const char *path) {
    static const char *const names[] = {"c", "c++", "cuda", "hip"};
    for (language each = 0; each < COUNT(names); each++)
        if (!strcmp(name, names[each]))
            return each;
    if (strcmp(name, "none") != 0)
        die("-x is '%s'; give c, c++, cuda, hip or none", name);
    return language_of(path);
}

static void take_argument(parser *p) {
    options *o = &p->options;
    const char *word = *p->at;
    if (!strcmp(word, "--") && p->at[1]) {
        word = *++p->at;
    } else if (*word == '-') {
        if (!take_into(p, "-o", &o->output) && !take_into(p, "--targets", &p->targets) &&
            !take_into(p, "--prefix", &o->prefix) && !take_into(p, "--print-before", &o->print_before) &&
            !take_into(p, "--only", &o->only) && !take_into(p, "-x", &p->language) &&
            !starts_with(word, record_option) && !take_vectors(p) && !take_instance(p) &&
            !take_skipped_header(p) && !take_quirk(p) && !take_host_flags(p) && !take_source_flag(p) &&
            !take_dependency_flag(p) && !take_switch(o, word))
            die("unknown option '%s'; `kportcc --help` lists them", word);
        return;
    }
    /* To clang these would be an option and a file of options. */
    const char *path = *word == '-' || *word == '@' ? text_of("./%s", word) : word;
    PUSH(o->sources, (source){.path = path, .language = language_named(p->language, path)});
}

static const char *find_include_folder(words folders) {
    PUSH(folders, beside_program(KP_INCLUDE_FROM_BIN));
    /* Before it is installed, as in a subproject, a link beside it leads to them. */
    PUSH(folders, beside_program("include"));
    FOR_EACH(folder, folders)
        if (real_path(text_of("%s/kport/kernel/entry.h", *folder)))
            return real_path(*folder);
    die("kport's headers are not in %s; name their folder with -I", folders.items[folders.count - 2]);
}

static words check_sources(const options *o) {
    if (!o->sources.count)
        die("no source file; run `kportcc SOURCE.c -o SOURCE.kp.c`, or `kportcc --help`");
    words files = {0};
    FOR_EACH(s, o->sources) {
        const char *file = real_path(s->path);
        if (!file)
            die("cannot read %s: %s", s->path, strerror(errno));
        if (has_word(files, file))
            die("the source %s is named twice", s->path);
        PUSH(files, file);
    }
    return files;
}

static void check_output(options *o, words source_files) {
    /* With a plain .c, the header written beside it could replace one of the user's. */
    o->writes_launchers = o->output && (ends_with(o->output, ".kp.c") || ends_with(o->output, ".kp.cpp"));
    if (!o->output || !(o->writes_launchers || ends_with(o->output, ".kpb")))
        die("name the output with `-o NAME.kp.c` for launchers in C, or `-o NAME.kpb` for the bare blob");
    if (access(folder_of(o->output), W_OK))
        die("cannot write %s: %s", o->output, strerror(errno));
    const char *output = realpath(o->output, NULL);
    if (output && has_word(source_files, output))
        die("the output %s is the source itself", o->output);
}

/* It comes first, since other options look at files. */
static const char *find_record(char **arguments) {
    const char *path = NULL;
    for (; *arguments; arguments++)
        path = starts_with(*arguments, record_option) ? *arguments + strlen(record_option) : path;
    return path;
}

static void settle_dependencies(parser *p) {
    options *o = &p->options;
    int stem = (int)(strrchr(o->output, '.') - o->output);
    if (p->wants_dependencies)
        o->dependency_file = p->dependency_file ? p->dependency_file : text_of("%.*s.d", stem, o->output);
    if (!p->names_rule)
        PUSH_WORDS(o->dependency_flags, "-MQ", o->output);
}

options parse_options(char **arguments, command_form form) {
    open_record(find_record(arguments));
    parser p = {
        .at = arguments,
        .options = {.prefix = "", .c_standard = "-std=gnu11", .print_before = "", .level = -1, .fuses = true},
        .targets = "default",
        .language = "none"};
    options *o = &p.options;
    for (; *p.at; p.at++)
        take_argument(&p);
    take_search_path(&p);
    const words source_files = check_sources(o);
    if (form == WITH_OUTPUT) {
        check_output(o, source_files);
        settle_dependencies(&p);
    }
    if (*o->prefix && !is_identifier(o->prefix))
        die("--prefix '%s' cannot start a C name", o->prefix);
    /* Without the optimiser, GPU code would be all generic pointers and stack. */
    o->gpu_level = o->level < 0 ? 3 : o->level ? o->level : 1;
    /* In vector loops a debugger misses lines and variables. */
    if (o->level < 0)
        o->level = o->has_debug_info ? 0 : 3;
    o->targets = parse_targets(p.targets);
    unsigned kinds = o->adds_checks ? CHECKED : 0;
    FOR_EACH(t, o->targets)
        kinds |= kind_of_image(t->family, false);
    if (*o->print_before)
        require_image(o->print_before, kinds);
    o->include_folder = find_include_folder(p.include_folders);
    return *o;
}
