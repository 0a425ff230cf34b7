/* CASE(name, O, A, B, inputs, body) is a statement on element `i` of `O *o`, `A *a` and `B *b`, which have
 * room for ROW values for each of the `n` elements. They start with awkward values, which `inputs` may
 * change. kportcc makes it two kernels. For gcc it is plain C, which compare.c holds against those. */
#ifndef QUIRKS_CASES_H
#define QUIRKS_CASES_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { ROW = 64 };

#ifdef __KPORTCC__
#include <kport/kernel.h>

#define CASE(name, O, A, B, inputs, ...)                                                                     \
    KP_KERNEL void name(kp_acc acc, kp_idx n, O *o, A *a, B *b) {                                            \
        kp_for_elements(i, acc, n) {                                                                         \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    }                                                                                                        \
    KP_KERNEL void name##_alone(kp_acc acc, kp_idx n, O *restrict o, A *restrict a, B *restrict b) {         \
        for (kp_idx i = 0; i < n; i++) {                                                                     \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
    }
#else
typedef void element_step(int64_t n, int64_t i, void *const arrays[3]);

void add_case(const char *name, element_step *fill, element_step *run, element_step *settle);
int64_t awkward_integer(unsigned bytes);
double awkward_real(void);

#define AWKWARD(T) ((T)0.5 == 0 ? (T)awkward_integer(sizeof(T)) : (T)awkward_real())
#define SETTLE(value) ((value) != (value) ? (void)memset(&(value), 0xff, sizeof(value)) : (void)0)
#define STEP(name, O, A, B, ...)                                                                             \
    static void name(int64_t n, int64_t i, void *const arrays[3]) {                                          \
        O *o = arrays[0];                                                                                    \
        A *a = arrays[1];                                                                                    \
        B *b = arrays[2];                                                                                    \
        (void)n, (void)o, (void)a, (void)b;                                                                  \
        __VA_ARGS__;                                                                                         \
    }
#define CASE(name, O, A, B, inputs, ...)                                                                     \
    STEP(fill_##name, O, A, B, o[i] = AWKWARD(O), a[i] = AWKWARD(A), b[i] = AWKWARD(B); inputs)              \
    STEP(run_##name, O, A, B, __VA_ARGS__)                                                                   \
    STEP(settle_##name, O, A, B, SETTLE(o[i]), SETTLE(a[i]), SETTLE(b[i]))                                   \
    __attribute__((constructor)) static void add_##name(void) {                                              \
        add_case(#name, fill_##name, run_##name, settle_##name);                                             \
    }
#endif

#endif
