#include "vendors.h"

#include <string.h>

/* CUDA 12.8 and ROCm 6.4, as they read the device's code. */
static const char nvcc_macros[] =
    "__NVCC__ __CUDACC__ __CUDACC_VER_MAJOR__=12 __CUDACC_VER_MINOR__=8 __CUDACC_VER_BUILD__=93 "
    "__CUDA_API_VER_MAJOR__=12 __CUDA_API_VER_MINOR__=8 CUDA_VERSION=12080 CUDART_VERSION=12080 "
    "__CUDART_API_VERSION=12080 CUDA_DOUBLE_MATH_FUNCTIONS __CUDA_ARCH__=750 "
    "__CUDA_ARCH_LIST__=__CUDA_ARCH__";
static const char hipcc_macros[] =
    "__HIPCC__ __HIP__ __HIP_DEVICE_COMPILE__ __HIP_CLANG_ONLY__ HIP_VERSION_MAJOR=6 HIP_VERSION_MINOR=4 "
    "HIP_VERSION_PATCH=43482 HIP_VERSION=60443482 __HIP_MEMORY_SCOPE_SINGLETHREAD=1 "
    "__HIP_MEMORY_SCOPE_WAVEFRONT=2 __HIP_MEMORY_SCOPE_WORKGROUP=3 __HIP_MEMORY_SCOPE_AGENT=4 "
    "__HIP_MEMORY_SCOPE_SYSTEM=5";
static const char hip_features[] =
    "GLOBAL_INT32_ATOMICS__ GLOBAL_FLOAT_ATOMIC_EXCH__ SHARED_INT32_ATOMICS__ SHARED_FLOAT_ATOMIC_EXCH__ "
    "FLOAT_ATOMIC_ADD__ GLOBAL_INT64_ATOMICS__ SHARED_INT64_ATOMICS__ DOUBLES__ WARP_VOTE__ WARP_BALLOT__ "
    "WARP_SHUFFLE__ WARP_FUNNEL_SHIFT__=0 THREAD_FENCE_SYSTEM__ SYNC_THREAD_EXT__=0 SURFACE_FUNCS__=0 "
    "3DGRID__ DYNAMIC_PARALLEL__=0";

/* kport's and the system's headers need these as they are. The user's files get each with this start in
 * place of its two underscores. */
#define STAND_IN "_K"
static const char target_macros[] =
    "__@(@(x86_64|amd64|aarch64|k8|MMX|FXSR|SSE?(2)?(_MATH)|?(NV)PTX|AMD?(GCN|GPU)|SPIRV?(64)|ELF|"
    "?(SIZEOF_)FLOAT128|SIZEOF_INT128)?(__)|ARM_@(ARCH|NEON|FP|FEATURE_*)|FP_FAST_FMA?(F))?(=*)";
static const char *const processor_macros[] = {
    [FAMILY_X86] = "x86_64__ x86_64 amd64__ amd64 MMX__ SSE__ SSE2__ SSE_MATH__ SSE2_MATH__",
    [FAMILY_ARM] = "aarch64__ ARM_ARCH=8 ARM_NEON"};

static const char *given(const options *o, const char *pattern) {
    FOR_EACH(define, o->defines)
        if (matches(pattern, *define))
            return *define;
    return NULL;
}

/* The user's own -D wins. */
static void define_all(words *flags, const options *o, const char *start, const char *macros) {
    for (char *rest = text_of("%s", macros), *macro; (macro = strsep(&rest, " "));)
        if (!given(o, text_of("%s%.*s?(=*)", start, (int)strcspn(macro, "="), macro)))
            PUSH(*flags, text_of("-D%s%s", start, macro));
}

static void define_card(words *flags, const options *o, unsigned lanes) {
    define_all(flags, o, "", "__HIP_PLATFORM_AMD__");
    define_all(flags, o, STAND_IN, "AMDGCN__ AMDGPU__ AMD__");
    define_all(flags, o, "__AMDGCN_WAVEFRONT_SIZE", text_of("=%u __=%u", lanes, lanes));
    if (given(o, "__GFX*"))
        return;
    const char *card = given(o, "__gfx+([0-9])??__*");
    card = card ? card + strlen("__gfx") : lanes == 64 ? "90a" : "1100";
    const int length = (int)strcspn(card, "_");
    define_all(flags, o, "__", text_of("gfx%.*s__ GFX%.*s__", length, card, length - 2, card));
}

unsigned given_lanes(const options *o) {
    return given(o, "__AMDGCN_WAVEFRONT_SIZE?(__)=32")                       ? 32
           : given(o, "__@(AMDGCN_WAVEFRONT_SIZE?(__)=64|@(GFX|gfx)[6-9]*)") ? 64
           : given(o, "__@(GFX1*|gfx1*|HIP_PLATFORM_NVIDIA__*)")             ? 32
                                                                             : 0;
}

words vendor_flags(const options *o, const source *s) {
    words flags = {0};
    define_all(&flags, o, "", s->language == LANGUAGE_HIP ? hipcc_macros : nvcc_macros);
    if (s->language == LANGUAGE_HIP) {
        define_all(&flags, o, "__HIP_ARCH_HAS_", hip_features);
        /* A source without a number of lanes asks for none of the card's macros. */
        if (!given(o, "__HIP_PLATFORM_NVIDIA__*"))
            define_card(&flags, o, s->lanes ? s->lanes : 32);
    }
    if (s->lanes)
        PUSH(flags, text_of("-DKP_DETAIL_LANES=%u", s->lanes));
    define_all(&flags, o, STAND_IN, text_of("%s ELF__ SIZEOF_INT128__=16", processor_macros[NATIVE_FAMILY]));
    FOR_EACH(flag, o->source_flags)
        if (matches("-[DU]", *flag) && matches(target_macros, flag[1]))
            PUSH_WORDS(flags, text_of("-U" STAND_IN "%.*s", (int)strcspn(flag[1] + 2, "="), flag[1] + 2),
                       text_of("%s" STAND_IN "%s", *flag, flag[1] + 2));
    return flags;
}

void respell_target_macros(const draft *d) {
    FOR_EACH(t, d->tokens)
        if (starts_with(d->old + t->start, "__") && matches(target_macros, text_of_token(d, t)))
            replace_token(d, t, text_of(STAND_IN "%s", text_of_token(d, t) + 2));
        else if (token_is(d, t, "__builtin_amdgcn_wavefrontsize"))
            replace_token(d, t, "kp_detail_wavefront_size");
}
