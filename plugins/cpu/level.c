#include "level.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#ifdef __x86_64__
#include <cpuid.h>
static const char *const targets[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
#elif defined(__aarch64__)
static const char *const targets[] = {"aarch64"};
#else
#error "kport's CPU backends need x86-64 or aarch64"
#endif

#define BIT(n) (1U << (n))
#define OSXSAVE BIT(27)

int kp_x86_level(kp_x86_features features) {
    /* What each level adds, as the x86-64 psABI defines it. */
    static const kp_x86_features adds[] = {
        /* SSE3, SSSE3, CMPXCHG16B, SSE4.1, SSE4.2, POPCNT; LAHF */
        {BIT(0) | BIT(9) | BIT(13) | BIT(19) | BIT(20) | BIT(23), 0, BIT(0), 0},
        /* FMA, MOVBE, AVX, F16C; BMI1, AVX2, BMI2; LZCNT; the system saves XMM and YMM */
        {BIT(12) | BIT(22) | OSXSAVE | BIT(28) | BIT(29), BIT(3) | BIT(5) | BIT(8), BIT(5), 0x6},
        /* AVX-512 F, DQ, CD, BW and VL; the system saves the masks and all of ZMM */
        {0, BIT(16) | BIT(17) | BIT(28) | BIT(30) | BIT(31), 0, 0xe0},
    };
    int level = 1;
    for (const kp_x86_features *need = adds; need < adds + KP_COUNT(adds); need++, level++)
        if (need->leaf1_ecx & ~features.leaf1_ecx || need->leaf7_ebx & ~features.leaf7_ebx ||
            need->extended1_ecx & ~features.extended1_ecx || need->xcr0 & ~features.xcr0)
            break;
    return level;
}

static int detect_level(void) {
#ifdef __x86_64__
    kp_x86_features features = {0};
    unsigned a, b, c, d;
    __get_cpuid(1, &a, &b, &features.leaf1_ecx, &d);
    __get_cpuid_count(7, 0, &a, &features.leaf7_ebx, &c, &d);
    __get_cpuid(0x80000001, &a, &b, &features.extended1_ecx, &d);
    if (features.leaf1_ecx & OSXSAVE) {
        __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        features.xcr0 = a;
    }
    return kp_x86_level(features);
#else
    return 1;
#endif
}

kp_status kp_cpu_level(int *out_level) {
    int cap = 4;
    const char *text = getenv("KPORT_CPU_LEVEL");
    if (text && *text) {
        const char *digit =
            !strcasecmp(text, "x86-64") ? "1" : text + (strncasecmp(text, "x86-64-", 7) ? 0 : 7);
        digit += *digit == 'v' || *digit == 'V';
        if (*digit < '1' || *digit > '4' || digit[1])
            return kp_fail(KP_ERR_INVALID,
                           "KPORT_CPU_LEVEL is '%s'; set it to x86-64, x86-64-v2, x86-64-v3 or "
                           "x86-64-v4, or to 1 to 4",
                           text);
        cap = *digit - '0';
    }
    int level = detect_level();
    *out_level = level < cap ? level : cap;
    return KP_OK;
}

const char *kp_level_target(int level) {
    return targets[level - 1];
}

int kp_target_level(const char *target) {
    for (size_t i = 0; i < KP_COUNT(targets); i++)
        if (!strcmp(target, targets[i]))
            return (int)i + 1;
    return 0;
}
