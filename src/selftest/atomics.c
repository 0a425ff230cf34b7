#include "atomics.kp.h"
#include "harness.h"
#include "kernels/types.h"

enum { N = 2000 };

#define FOR_NUMBERS(T, cells, v)                                                                             \
    (cells)[ATOMIC_ADD] += (v);                                                                              \
    (cells)[ATOMIC_SUB] -= (v);                                                                              \
    (cells)[ATOMIC_MIN] = (v) < (cells)[ATOMIC_MIN] ? (v) : (cells)[ATOMIC_MIN];                             \
    (cells)[ATOMIC_MAX] = (v) > (cells)[ATOMIC_MAX] ? (v) : (cells)[ATOMIC_MAX];                             \
    (cells)[ATOMIC_EXCHANGE] += (v);                                                                         \
    (cells)[ATOMIC_CAS] += 2;

#define FOR_INTEGERS(T, cells, v)                                                                            \
    FOR_NUMBERS(T, cells, v)                                                                                 \
    (cells)[ATOMIC_AND] &= (v) | 9;                                                                          \
    (cells)[ATOMIC_OR] |= (v) & ~(T)3;                                                                       \
    (cells)[ATOMIC_XOR] ^= (v);                                                                              \
    (cells)[ATOMIC_INC] = ((cells)[ATOMIC_INC] + 1) % 11;                                                    \
    (cells)[ATOMIC_DEC] = ((cells)[ATOMIC_DEC] + 10) % 11;

/* At system scope the cells are in the host's memory, which a card reaches over PCIe. */
static void *cells_for(kp_scope scope, const void *first, size_t bytes) {
    bool is_pinned = scope == KP_SCOPE_SYSTEM && !backend_is("opencl");
    return is_pinned ? memcpy(pinned_bytes(bytes), first, bytes) : device_copy(first, bytes);
}

/* The kernel adds up what its exchanges return. With what is left in the cell, that is each value once. */
#define ATOMICS_CASE(T, OPERATE, features_needed, scale)                                                     \
    CASE(atomics_work_on_##T) {                                                                              \
        need_features(features_needed);                                                                      \
        for (kp_scope scope = KP_SCOPE_BLOCK; scope <= KP_SCOPE_SYSTEM; scope++) {                           \
            T *values = HOST(T, N), expected[ATOMIC_OPS + 1] = {5, 5, 5, 5, 5, 6, 5, 5, 5, 5, 5, 0};         \
            T *cells = cells_for(scope, expected, sizeof expected);                                          \
            for (int i = 0; i < N; i++) {                                                                    \
                values[i] = (T)((T)draw(-1000, 1000) * (scale));                                             \
                OPERATE(T, expected, values[i])                                                              \
            }                                                                                                \
            OK(atomics_##T##_launch(queue, kp_threads(scope == KP_SCOPE_BLOCK ? 1 : 40, 32), N,              \
                                    UPLOAD(values, N), cells, scope));                                       \
            cells = FETCH(cells, ATOMIC_OPS + 1);                                                            \
            cells[ATOMIC_EXCHANGE] += cells[ATOMIC_OPS];                                                     \
            for (int op = 0; op < ATOMIC_OPS; op++)                                                          \
                if (cells[op] != expected[op])                                                               \
                    fail_case(__FILE__, __LINE__, "operation %d at scope %d gave %g, not %g", op, scope,     \
                              (double)cells[op], (double)expected[op]);                                      \
        }                                                                                                    \
    }

ATOMICS_CASE(int32_t, FOR_INTEGERS, 0U, 1)
ATOMICS_CASE(uint32_t, FOR_INTEGERS, 0U, 1)
ATOMICS_CASE(int64_t, FOR_INTEGERS, KP_FEATURE_ATOMIC64, 0x100000001)
ATOMICS_CASE(uint64_t, FOR_INTEGERS, KP_FEATURE_ATOMIC64, 0x100000001U)
ATOMICS_CASE(float, FOR_NUMBERS, 0U, 0.5F)
ATOMICS_CASE(double, FOR_NUMBERS, KP_FEATURE_ATOMIC64 | KP_FEATURE_DOUBLE, 0.5)
