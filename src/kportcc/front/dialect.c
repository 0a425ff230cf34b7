#include "dialect.h"

#include <string.h>
#include <unistd.h>

/* It stands for `asm`, so that inline PTX is an error of the same kind on every target. */
#define NO_ASSEMBLER "$$$"

/* The starts of the headers' names. Unless kport has the header, a kernel that uses it gets an error where it
 * does. */
static const char *const skipped_headers[] = {"cub/",
                                              "cuda/",
                                              "thrust/",
                                              "mma.h",
                                              "cublas",
                                              "cusparse",
                                              "cufft",
                                              "cusolver",
                                              "curand",
                                              "cudnn",
                                              "nccl",
                                              "nvml",
                                              "nvrtc",
                                              "nvToolsExt",
                                              "nvtx3/",
                                              "cuda_profiler_api",
                                              "cuda_gl_interop",
                                              "cuda_pipeline",
                                              "cuda_fp8",
                                              "cuda_texture_types",
                                              "texture_",
                                              "cooperative_groups/memcpy_async",
                                              "hipblas",
                                              "hipcub",
                                              "hipfft",
                                              "hiprand",
                                              "hipsparse",
                                              "hip/hiprtc",
                                              "hip/hip_ext",
                                              "rocblas",
                                              "rocprim",
                                              "rocrand",
                                              "roctracer",
                                              "rocwmma",
                                              "torch/",
                                              "ATen/",
                                              "c10/",
                                              "pybind11/",
                                              "GL/",
                                              "mpi.h",
                                              "omp.h",
                                              "immintrin.h",
                                              "xmmintrin.h",
                                              "emmintrin.h"};

/* As "cuda/kernels.h" may be. */
static bool is_users_own(draft_list all, const char *name) {
    const char *ending = text_of("/%.*s", (int)strcspn(name, "\"\n"), name);
    FOR_EACH(d, all)
        if (name[-1] == '"' && ends_with(text_of("/%s", take_string(clang_getFileName(d->file))), ending))
            return true;
    return false;
}

void blank_include(const draft *d, const token *hash) {
    const size_t end = hash[2].start + 1 + strcspn(d->old + hash[2].start + 1, "\">\n");
    for (const token *t = hash; t < end_of_tokens(d) && t->start <= end; t++)
        replace_token(d, t, "");
}

static void skip_header(const options *o, draft_list all, const draft *d, const token *hash) {
    const char *name = d->old + hash[2].start + 1;
    for (size_t i = 0; i < COUNT(skipped_headers); i++)
        if (starts_with(name, skipped_headers[i]) && !is_users_own(all, name) &&
            access(
                text_of("%s/kport/cuda/include/%.*s", o->include_folder, (int)strcspn(name, "\">\n"), name),
                F_OK))
            blank_include(d, hash);
}

typedef struct vendor_search {
    const options *options;
    draft_list drafts;
} vendor_search;

/* Each of the vendors' own headers leads to this one, which would define the marks again. */
static void skip_if_vendors(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    vendor_search *search = data;
    const char *path = take_string(clang_File_tryGetRealPathName(file));
    if (!ends_with(path, "/host_defines.h") ||
        starts_with(path, text_of("%s/kport/", search->options->include_folder)))
        return;
    const char *root = strstr(path, "/include/")
                           ? text_of("%.*s/include/", (int)(strstr(path, "/include/") - path), path)
                           : folder_of(path);
    for (unsigned i = 0; i < depth; i++) {
        CXFile includer;
        unsigned offset;
        clang_getFileLocation(stack[i], &includer, NULL, NULL, &offset);
        FOR_EACH(d, search->drafts)
            if (includer && clang_File_isEqual(d->file, includer) &&
                !starts_with(take_string(clang_File_tryGetRealPathName(includer)), root) &&
                token_is(d, token_at(d, offset) - 1, "include")) {
                blank_include(d, token_at(d, offset) - 2);
                return;
            }
    }
}

void skip_vendors_headers(const options *o, const source *s, draft_list all) {
    vendor_search search = {o, all};
    clang_getInclusions(s->parsed, skip_if_vendors, &search);
}

static bool has_extern_towards(const draft *d, const token *t, int step) {
    for (const token *other = t; other >= d->tokens.items && other < end_of_tokens(d); other += step) {
        if (other->is_in_directive != t->is_in_directive || strchr(";{}#", d->old[other->start]))
            return false;
        if (token_is(d, other, "extern"))
            return true;
    }
    return false;
}

void respell_tokens(const options *o, draft_list all, const draft *d) {
    FOR_EACH(t, d->tokens) {
        if (token_is(d, t, "#") && token_is(d, t + 1, "include") && t + 2 < end_of_tokens(d))
            skip_header(o, all, d, t);
        else if (token_is(d, t, "__shared__") &&
                 (has_extern_towards(d, t, -1) || has_extern_towards(d, t, 1)))
            replace_token(d, t, "KP_DYNAMIC");
        /* This one may follow `static` and `extern`. */
        else if (token_is(d, t, "alignas") && token_is(d, t - 1, "__shared__"))
            replace_token(d, t, "KP_ALGN");
        /* To clang that would be a literal with a suffix. */
        else if (token_is(d, t, "\"C\"__global__"))
            replace_token(d, t, "\"C\" KP_GLOBAL");
        else if (token_is(d, t, "asm") || token_is(d, t, "__asm") || token_is(d, t, "__asm__"))
            replace_token(d, t, NO_ASSEMBLER);
    }
}

const char *refusal_for(const char *error, const draft *d, const token *at) {
    /* Each has the starts of some names, in the quotes that clang gives them. */
    static const char *const refusals[][2] = {
        {"'" NO_ASSEMBLER, "inline PTX runs on NVIDIA's cards only, so kport refuses it; write it in C++"},
        {"'cudaReadMode 'tex1D 'tex2D 'tex3D 'texCubemap 'texture' 'surf1D 'surf2D 'surf3D "
         "'cudaTextureObject_t 'cudaSurfaceObject_t 'hipTextureObject_t 'hipSurfaceObject_t",
         "kport has no textures and no surfaces; pass a pointer"},
        {"'nvcuda' 'wmma' 'rocwmma'", "kport has no tensor cores"},
        {"'cub' 'hipcub' 'rocprim' 'BlockReduce' 'BlockScan' 'WarpReduce'",
         "kport has no CUB; cooperative groups have reduce and the scans"},
        {"'thrust'", "kport has no Thrust"},
        {"'curand 'hiprand", "kport has no cuRAND; kp_philox_init gives a generator"},
        {"'__nv_fp8", "kport has no floats of 8 bits"},
        {"'memcpy_async' '__pipeline_", "kport has no asynchronous copies"},
        {"'clock64' 'clock'", "a kernel cannot read a clock"},
        {"'cuda' 'cuda::", "kport has no libcu++; much of it is in std too"},
        {"'at' 'c10' 'torch'", "of PyTorch a kernel has only the packed accessors"},
        {"'cudaLaunch 'cudaStream 'cudaDevice 'cudaMalloc 'cudaError 'cudaGet 'hipError 'hipStream",
         "kport does not have the CUDA runtime API"},
    };
    for (int back = 0; d && back < 2; back++)
        if (token_is(d, at - back, "<<") && token_is(d, at - back + 1, "<"))
            return "a kernel cannot launch a kernel";
    for (size_t i = 0; i < COUNT(refusals); i++)
        for (char *rest = text_of("%s", refusals[i][0]), *name; (name = strsep(&rest, " "));)
            if (strstr(error, name))
                return refusals[i][1];
    return NULL;
}
