#include "dialect.h"

#include <string.h>

/* It stands for `asm`, so that inline PTX is an error of the same kind on every target. */
#define NO_ASSEMBLER "$$$"

static bool has_extern_towards(const draft *d, const token *t, int step) {
    for (const token *other = t; other >= d->tokens.items && other < end_of_tokens(d); other += step) {
        if (other->is_in_directive != t->is_in_directive || strchr(";{}#", d->old[other->start]))
            return false;
        if (token_is(d, other, "extern"))
            return true;
    }
    return false;
}

/* The vendors' marks are macros for these attributes. With others in its list, one is refused later. */
static void respell_attribute(const draft *d, const token *start) {
    static const char *const marks[] = {"shared", "global", "device", "constant", "managed"};
    const token *word = start + 3;
    if (!token_is(d, start + 1, "(") || !token_is(d, start + 2, "("))
        return;
    if (token_is(d, word, "launch_bounds") && token_is(d, word + 1, "(")) {
        const token *end = closer_of(d, word + 1) + 1;
        if (!token_is(d, end, ")") || !token_is(d, end + 1, ")"))
            return;
        replace_token(d, word, "KP_MAX_BLOCK");
        /* Only the first number is a limit. */
        for (const token *t = word + 2; t + 1 < end; t = closer_of(d, t) + 1)
            if (token_is(d, t, ","))
                for (; t + 1 < end; t++)
                    replace_token(d, t, "");
        replace_token(d, end, ""), replace_token(d, end + 1, "");
        for (const token *t = start; t < word; t++)
            replace_token(d, t, "");
        return;
    }
    word += token_is(d, word, "host") && token_is(d, word + 1, ",") ? 2 : 0;
    const token *end = word + (token_is(d, word + 1, ",") && token_is(d, word + 2, "host") ? 3 : 1);
    for (size_t i = 0; i < COUNT(marks); i++)
        if (token_is(d, word, marks[i]) && token_is(d, end, ")") && token_is(d, end + 1, ")"))
            for (const token *t = start; t <= end + 1; t++)
                replace_token(d, t, t == start ? text_of("__%s__", marks[i]) : "");
}

void respell_tokens(const draft *d) {
    FOR_EACH(t, d->tokens) {
        if (token_is(d, t, "__attribute__"))
            respell_attribute(d, t);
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
