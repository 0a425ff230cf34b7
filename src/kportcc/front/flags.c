/* How clang reads a source. */
#include "clang.h"
#include "frontend.h"
#include "kportcc/base/inputs.h"
#include "kportcc/base/toolchain.h"
#include "vendors.h"

#include <stdlib.h>
#include <string.h>

/* Of SPIR-V's triples only Intel's makes a plain C pointer generic, and also takes the host's long double. */
static const char *reading_triple(target_family family) {
    return family == FAMILY_SPIRV ? "spirv64v1.3-intel-unknown" : family_triple(family);
}

static void add_family_flags(words *flags, target_family family) {
    if (is_host(family))
        PUSH_WORDS(*flags, "-fPIC", "-fno-stack-protector");
    else
        PUSH_WORDS(*flags, "-fconvergent-functions", "-fomit-frame-pointer");
    /* Only the host's code can have such a variable. */
    if (!is_host(family))
        PUSH_WORDS(*flags, "-D__thread=", "-D_Thread_local=");
    if (family == FAMILY_ARM)
        PUSH(*flags, "-mno-outline-atomics");
    if (family == FAMILY_PTX)
        PUSH_WORDS(*flags, "-march=sm_70", "--cuda-feature=+ptx70", "-nogpulib");
    /* Without the last two, most atomics do nothing to memory
     * of the host's, since PCIe carries only an integer add, a swap and a compare-and-swap. */
    if (family == FAMILY_AMD)
        PUSH_WORDS(*flags, "-nogpulib", "-mcode-object-version=4", "-fatomic-fine-grained-memory",
                   "-fatomic-remote-memory");
    /* clang has none for SPIR-V. */
    if (family == FAMILY_SPIRV)
        PUSH(*flags, "-D__int128=_BitInt(128)");
    /* Those names are the user's. */
    if (family == FAMILY_SPIRV)
        PUSH_WORDS(*flags, "-USPIRV", "-USPIRV64");
}

/* Whose types every image has: this machine's, unless only another host is a target. */
static target_family host_family(const options *o) {
    target_family host = is_host(o->targets.items->family) ? o->targets.items->family : NATIVE_FAMILY;
    FOR_EACH(t, o->targets)
        host = t->family == NATIVE_FAMILY ? NATIVE_FAMILY : host;
    return host;
}

/* As both hosts have them. */
static const char *const host_macros[] = {"__BIGGEST_ALIGNMENT__=16",    "__GCC_CONSTRUCTIVE_SIZE=64",
                                          "__INT64_TYPE__=long",         "__UINT64_TYPE__=unsigned long",
                                          "__INTMAX_TYPE__=long",        "__UINTMAX_TYPE__=unsigned long",
                                          "__INT64_MAX__=__LONG_MAX__",  "__UINT64_MAX__=__SIZE_MAX__",
                                          "__INTMAX_MAX__=__LONG_MAX__", "__UINTMAX_MAX__=__SIZE_MAX__",
                                          "__INT64_C_SUFFIX__=L",        "__UINT64_C_SUFFIX__=UL",
                                          "__INT64_C(c)=c##L",           "__UINT64_C(c)=c##UL",
                                          "__INTMAX_C(c)=c##L",          "__UINTMAX_C(c)=c##UL",
                                          "__WINT_TYPE__=unsigned",      "__WINT_MAX__=__UINT32_MAX__",
                                          "__WINT_UNSIGNED__=1"};

static void define_anew(words *flags, const char *macro) {
    PUSH_WORDS(*flags, text_of("-U%.*s", (int)strcspn(macro, "(="), macro), text_of("-D%s", macro));
}

/* Data is laid out, and constants are worked out, as on the host. */
static void add_host_types(words *flags, target_family host, target_family family) {
    const bool is_arm = host == FAMILY_ARM;
    if (family == host)
        return;
    PUSH_WORDS(*flags, is_arm ? "-funsigned-char" : "-fsigned-char", "-Xclang", "-fwchar-type=int", "-Xclang",
               is_arm ? "-fno-signed-wchar" : "-fsigned-wchar");
    define_anew(flags, is_arm ? "__GCC_DESTRUCTIVE_SIZE=256" : "__GCC_DESTRUCTIVE_SIZE=64");
    if (is_host(family))
        return;
    PUSH_WORDS(*flags, "-Xclang", is_arm ? "-mlong-double-128" : "-mlong-double-80");
    for (size_t i = 0; i < COUNT(host_macros); i++)
        define_anew(flags, host_macros[i]);
}

static void add_if_there(const char *folder, void *data) {
    words *folders = data;
    if (real_path(folder) && !has_word(*folders, real_path(folder)))
        PUSH(*folders, real_path(folder));
}

/* Where clang finds the C++ library and libc for this machine. Every target takes their headers from there.
 */
static words system_folders(void) {
    static words folders;
    if (folders.count)
        return folders;
    if (*KP_BUNDLED_HEADERS) {
        PUSH_WORDS(folders, toolchain_path(KP_BUNDLED_HEADERS "/c++/library"),
                   toolchain_path(KP_BUNDLED_HEADERS "/c"), "/usr/local/include", "/usr/include");
        return folders;
    }
    words command = {0};
    PUSH_WORDS(command, toolchain_path(KP_LLVM_BIN "/clang"), "--no-default-config", "-xc++", "-nobuiltininc",
               "-fsyntax-only", "/dev/null");
    list_search_folders(command.items, command.count, add_if_there, &folders);
    return folders;
}

static void add_system_folders(words *flags, const options *o, bool is_for_cpp) {
    const words folders = system_folders();
    FOR_EACH(folder, folders)
        if (is_for_cpp || !strstr(*folder, "/c++/"))
            PUSH_WORDS(*flags, strstr(*folder, "/c++/") ? "-isystem" : "-idirafter", *folder);
    PUSH_WORDS(*flags, "-isystem", text_of("%s/kport/kernel/libc++", o->include_folder));
}

static void add_c_flags(words *flags, const options *o, target_family family, bool is_hosted) {
    PUSH_WORDS(*flags, "-xc", "-isystem",
               text_of("%s/kport/kernel/%s", o->include_folder, is_hosted ? "hosted" : "libc"));
    /* -ffreestanding would hide from a host's optimiser what sinf() is. */
    if (is_host(family))
        PUSH_WORDS(*flags, "-U__STDC_HOSTED__", "-D__STDC_HOSTED__=0");
    else
        PUSH(*flags, "-ffreestanding");
    /* With SPIR-V's own convention, clang refuses `int f();`. Linking puts that convention back. */
    if (family == FAMILY_SPIRV)
        PUSH_WORDS(*flags, "-Xclang", "-fdefault-calling-conv=cdecl");
}

static void add_cpp_flags(words *flags, const options *o, const source *s) {
    /* nvcc's and hipcc's is C++17. */
    PUSH(*flags, o->cpp_standard ? o->cpp_standard : is_cuda(s) ? "-std=gnu++17" : "-std=gnu++20");
    /* Code that no kernel reaches may throw and ask for types. Libraries are told that they cannot throw. */
    PUSH_WORDS(*flags, "-xc++", "-fno-assume-unique-vtables", "-fno-strict-return", "-fcxx-exceptions",
               "-fignore-exceptions", "-U__cpp_exceptions", "-U__EXCEPTIONS", "-fno-threadsafe-statics",
               "-fno-c++-static-destructors", "-Xclang", "-mno-constructor-aliases",
               "-D__regparm__(count)=", "-D_GNU_SOURCE");
    /* They are also told that there is no typeid, which std::any would bring into a kernel. */
    if (!s->is_hosted)
        PUSH_WORDS(*flags, "-U__cpp_rtti", "-U__GXX_RTTI");
    /* clang defines it for PTX. */
    PUSH(*flags, "-U__CUDA_ARCH__");
    /* Eigen is to use no vectors of its own and no heap, and to lay its types out as a plain host build does.
     */
    PUSH_WORDS(*flags, "-DEIGEN_DONT_VECTORIZE", "-DEIGEN_NO_CUDA", "-DEIGEN_NO_HIP",
               "-DEIGEN_MAX_ALIGN_BYTES=16", "-DEIGEN_MAX_STATIC_ALIGN_BYTES=16",
               "-DEIGEN_CACHEFRIENDLY_PRODUCT_THRESHOLD=1000000");
    PUSH_WORDS(*flags, "-include", text_of("%s/kport/kernel/eigen.hpp", o->include_folder));
    add_system_folders(flags, o, true);
}

static void add_cuda_flags(words *flags, const options *o, const source *s) {
    PUSH_WORDS(*flags, "-fdeclspec", "-Wno-register", "-Wno-c++11-narrowing", "-I",
               text_of("%s/kport/cuda/include", o->include_folder));
    if (s->language == LANGUAGE_HIP)
        PUSH(*flags, "-DKP_DETAIL_HIP");
    push_all(flags, vendor_flags(o, s));
}

/* Else each reading would ask the clock for itself. With SOURCE_DATE_EPOCH none does. */
static void add_time(words *flags) {
    if (getenv("SOURCE_DATE_EPOCH"))
        return;
    const char *now = ask(ASK_TIME, "")->content; /* as in "Thu Jan  1 00:00:00 1970" */
    define_anew(flags, text_of("__DATE__=\"%.7s%s\"", now + 4, now + 20));
    define_anew(flags, text_of("__TIME__=\"%.8s\"", now + 11));
}

words frontend_flags(const options *o, const source *s, target_family family) {
    words flags = {0};
    PUSH_WORDS(flags, text_of("--target=%s", reading_triple(family)), "-O2", "-fno-math-errno",
               "-D__KPORTCC__=1", o->fuses ? "-ffp-contract=on" : "-ffp-contract=off",
               "-Wno-builtin-macro-redefined", "-nostdlibinc", "-idirafter", o->include_folder);
    /* The user's own -fstrict-aliasing comes later. */
    PUSH(flags, "-fno-strict-aliasing");
    /* Each operation on half floats rounds, on every target. */
    PUSH_WORDS(flags, "-Xclang", "-ffloat16-excess-precision=none", "-Xclang",
               "-fbfloat16-excess-precision=none");
    /* Else clang folds the cast of a constant that does not fit into no value at all. */
    PUSH(flags, "-fno-strict-float-cast-overflow");
    /* The headers of the host's code must read alike for every target. */
    PUSH_WORDS(flags, "-D__linux__=1", "-D__unix__=1", "-D__gnu_linux__=1", "-D__linux=1", "-D__unix=1");
    /* clang would search the machine for these, of which it needs nothing. */
    PUSH_WORDS(flags, "--gcc-toolchain=/dev/null", "--cuda-path=/dev/null", "--rocm-path=/dev/null",
               "--sysroot=/dev/null", "-Qunused-arguments");
    add_time(&flags);
    add_family_flags(&flags, family);
    add_host_types(&flags, host_family(o), family);
    if (s && is_cpp(s)) {
        add_cpp_flags(&flags, o, s);
        if (!is_host(family))
            PUSH(flags, "-Dthread_local=");
    } else {
        add_c_flags(&flags, o, family, s && s->is_hosted);
        PUSH(flags, s ? o->c_standard : "-std=gnu11");
    }
    if (s && s->is_hosted && !is_cpp(s)) {
        PUSH_WORDS(flags, "-U__STDC_HOSTED__", "-D__STDC_HOSTED__=1");
        add_system_folders(&flags, o, false);
    }
    if (s) {
        if (is_cuda(s))
            add_cuda_flags(&flags, o, s);
        FOR_EACH(file, s->edited_files)
            PUSH_WORDS(flags, "-Xclang", "-remap-file", "-Xclang", text_of("%s;%s", file->path, file->copy));
        push_all(&flags, s->own_flags);
        push_all(&flags, o->source_flags);
        /* glibc would call checking functions of its own, which no kernel has. */
        PUSH(flags, "-U_FORTIFY_SOURCE");
        /* The quiet readings need these too, since -w leaves a warning that is an error by default. */
        FOR_EACH(flag, o->warning_flags)
            if (starts_with(*flag, "-Wno-"))
                PUSH(flags, *flag);
    }
    return flags;
}

words flags_alone(const options *o, const source *s, target_family family) {
    words flags = {0};
    if (is_cuda(s))
        PUSH_WORDS(flags, "-include", text_of("%s/kport/cuda/dialect.hpp", o->include_folder),
                   "-fkeep-persistent-storage-variables");
    push_all(&flags, frontend_flags(o, s, family));
    return flags;
}

bool is_library_file(const options *o, const char *path) {
    const char *file = real_path(path);
    words folders = {0};
    PUSH_WORDS(folders, text_of("%s/kport", o->include_folder), toolchain_path(KP_CLANG_RESOURCES));
    bool reads_system = false;
    FOR_EACH(s, o->sources)
        reads_system |= is_cpp(s) || s->is_hosted;
    if (reads_system)
        push_all(&folders, system_folders());
    FOR_EACH(flag, o->source_flags)
        if ((!strcmp(*flag, "-isystem") || !strcmp(*flag, "-idirafter")) && real_path(flag[1]))
            PUSH(folders, real_path(flag[1]));
    FOR_EACH(folder, folders)
        if (file && starts_with(file, text_of("%s/", *folder)))
            return true;
    return false;
}
