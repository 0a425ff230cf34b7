/* Kernels round to nearest, keep subnormals and never trap, whatever mode the program's thread is in. */
#ifndef KP_OS_FLOAT_MODE_H
#define KP_OS_FLOAT_MODE_H

#include <stdint.h>

/* By hand, since <fenv.h> needs libm, and takes a hundred times as long. */
typedef uint64_t kp_float_mode;

#if defined(__x86_64__)
/* The x87 unit's control word, whose rounding glibc reads, above the control bits of MXCSR. */
#define KP_PLAIN_FLOAT_MODE ((kp_float_mode)0x037f << 32 | 0x1f80)
enum { KP_MXCSR_FLAGS = 0x3f };

static inline kp_float_mode kp_get_float_mode(void) {
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (kp_float_mode)x87 << 32 | (__builtin_ia32_stmxcsr() & ~(uint32_t)KP_MXCSR_FLAGS);
}

static inline void kp_set_float_mode(kp_float_mode mode) {
    uint16_t x87 = (uint16_t)(mode >> 32);
    /* A flag that is up would trap once it is unmasked. */
    __asm__ volatile("fnclex; fldcw %0" : : "m"(x87) : "memory");
    __builtin_ia32_ldmxcsr((uint32_t)mode | (__builtin_ia32_stmxcsr() & KP_MXCSR_FLAGS));
}
#else
#define KP_PLAIN_FLOAT_MODE ((kp_float_mode)0)

static inline kp_float_mode kp_get_float_mode(void) {
    kp_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void kp_set_float_mode(kp_float_mode mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#endif

/* Returns the mode that the thread had. */
static inline kp_float_mode kp_swap_float_mode(kp_float_mode mode) {
    kp_float_mode before = kp_get_float_mode();
    if (before != mode)
        kp_set_float_mode(mode);
    return before;
}

#endif
