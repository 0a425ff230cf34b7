#include "headers.h"
#include "frontend.h"
#include "kportcc/base/inputs.h"

#include <string.h>

typedef struct library {
    const char *headers;  /* a pattern */
    const char *landmark; /* in the library's include folder, and not in a project's with such a header */
} library;

/* Unless kport has the header, a kernel that uses it gets an error where it does. */
static const library libraries[] = {
    {"cub/*", "cub/version.cuh"},
    {"cuda/@(std/*|!(*.*))", "cuda/std/version"},
    {"thrust/*", "thrust/version.h"},
    {"mma.h", "crt/mma.h"},
    {"cublas?(_api|_v2|Lt|Xt).h", "cublas_api.h"},
    {"cusparse?(_v2|Lt).h", "cusparse_v2.h"},
    {"cufft?(w|Xt|Mp).h", "cufftXt.h"},
    {"cusolver@(_common|Dn|Mg|Rf|Sp*).h", "cusolver_common.h"},
    {"curand?(_kernel|_normal|_uniform|_discrete|_poisson|_mtgp32*|_philox4x32_x).h", "curand_globals.h"},
    {"cudnn?(_backend|_frontend|_version).h", "cudnn_version.h"},
    {"nccl.h", "nccl.h"},
    {"nvml.h", "nvml.h"},
    {"nvrtc.h", "nvrtc.h"},
    {"nvToolsExt*.h", "nvToolsExt.h"},
    {"nvtx3/*", "nvtx3/nvToolsExt.h"},
    {"cuda_@(profiler_api|gl_interop|pipeline|pipeline_primitives|fp[468]|texture_types).h",
     "cuda_runtime_api.h"},
    {"texture_@(types|fetch_functions|indirect_functions).h", "cuda_runtime_api.h"},
    {"cooperative_groups/memcpy_async.h", "cuda_runtime_api.h"},
    {"@(hip|roc)@(blas|blaslt|cub|fft|prim|rand|sparse|sparselt|tracer|wmma)@(/*|?(_kernel).h?(pp))",
     "hip/hip_version.h"},
    {"hip/@(hiprtc|hip_ext|hip_fp8).h", "hip/hip_version.h"},
    {"torch/*", "torch/extension.h"},
    {"torch/*", "torch/all.h"},
    {"ATen/*", "ATen/ATen.h"},
    {"c10/*", "c10/macros/Macros.h"},
    {"pybind11/*", "pybind11/pybind11.h"},
    {"GL/*", "GL"},
    {"mpi.h", "mpi.h"},
    {"omp.h", "omp.h"},
    {"@(?(?)mmintrin|x86intrin|cpuid|arm_neon).h", "immintrin.h"},
};

/* Empty unless the place is in an #include. */
static span directive_at(span at) {
    if (!at.draft || at.first == end_of_tokens(at.draft) || !at.first->is_in_directive)
        return (span){0};
    while (!at.first->starts_line)
        at.first--;
    for (at.end++; at.end < end_of_tokens(at.draft) && !at.end->starts_line;)
        at.end++;
    return token_is(at.draft, at.first + 1, "include") && at.first + 2 < at.end ? at : (span){0};
}

static void blank_directive(span directive) {
    for (const token *t = directive.first; t < directive.end; t++)
        replace_token(directive.draft, t, "");
}

void skip_include_at(span at) {
    blank_directive(directive_at(at));
}

static const char *header_in(span directive) {
    const char *name = directive.draft->old + directive.first[2].start + 1;
    return text_of("%.*s", (int)strcspn(name, "\">\n"), name);
}

/* `path` is NULL for one that is missing. */
static bool is_skipped(const options *o, const char *name, const char *path) {
    FOR_EACH(pattern, o->skipped_headers)
        if (matches(*pattern, name))
            return true;
    for (const library *l = libraries; l < libraries + COUNT(libraries); l++)
        if (matches(l->headers, name) &&
            (!path || (ends_with(path, name) &&
                       real_path(text_of("%.*s%s", (int)(strlen(path) - strlen(name)), path, l->landmark)))))
            return true;
    return false;
}

/* Each of the vendors' own headers leads to this one, which would define the marks again. */
static void skip_way_to_marks(const reading *r, const char *path, CXSourceLocation *stack, unsigned depth) {
    const char *root = strstr(path, "/include/")
                           ? text_of("%.*s/include/", (int)(strstr(path, "/include/") - path), path)
                           : folder_of(path);
    for (unsigned i = 0; i < depth; i++) {
        const span directive = directive_at(span_at(r, stack[i], false));
        if (directive.draft &&
            !starts_with(take_string(clang_File_tryGetRealPathName(directive.draft->file)), root)) {
            blank_directive(directive);
            return;
        }
    }
}

/* As a stand-in for "mpi.h" may be. */
static bool is_beside_includer(span directive, const char *path) {
    return directive.draft->old[directive.first[2].start] == '"' &&
           !strcmp(path, text_of("%s/%s", folder_of(take_string(clang_getFileName(directive.draft->file))),
                                 header_in(directive)));
}

static void skip_if_hosts(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    const reading *r = data;
    const char *path = take_string(clang_getFileName(file)),
               *real = take_string(clang_File_tryGetRealPathName(file));
    if (!depth || starts_with(real, text_of("%s/kport/", r->options->include_folder)))
        return;
    const span directive = directive_at(span_at(r, *stack, false));
    if (ends_with(real, "/host_defines.h"))
        skip_way_to_marks(r, real, stack, depth);
    else if (directive.draft &&
             is_skipped(r->options, header_in(directive), is_beside_includer(directive, path) ? "" : path))
        blank_directive(directive);
}

static const char *missing_header(const fault *f) {
    const char *end = strstr(f->text, "' file not found");
    return end && *f->text == '\'' ? text_of("%.*s", (int)(end - f->text - 1), f->text + 1) : NULL;
}

void skip_headers(const reading *r) {
    clang_getInclusions(r->source->parsed, skip_if_hosts, (void *)r);
    const fault_list faults = faults_of(r);
    FOR_EACH(f, faults)
        if (missing_header(f) && directive_at(f->at).draft && is_skipped(r->options, missing_header(f), NULL))
            blank_directive(directive_at(f->at));
}

void refuse_missing_headers(const reading *r) {
    const fault_list faults = faults_of(r);
    FOR_EACH(f, faults)
        if (missing_header(f) && directive_at(f->at).draft && ends_with(f->text, "not found"))
            error_at(f->place,
                     "%s; name its folder with -I, or give --skip-header %s if no kernel needs its macros",
                     f->text, missing_header(f));
        else if (missing_header(f))
            error_at(f->place, "%s", f->text);
    stop_on_errors();
}
