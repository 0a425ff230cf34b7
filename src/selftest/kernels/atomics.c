#include "types.h"

#include <kport/kernel.h>

#define FOR_NUMBERS(T, cells, v, scope)                                                                      \
    kp_atomic_add(acc, &(cells)[ATOMIC_ADD], v, scope);                                                      \
    kp_atomic_sub(acc, &(cells)[ATOMIC_SUB], v, scope);                                                      \
    kp_atomic_min(acc, &(cells)[ATOMIC_MIN], v, scope);                                                      \
    kp_atomic_max(acc, &(cells)[ATOMIC_MAX], v, scope);                                                      \
    kp_atomic_add(acc, &(cells)[ATOMIC_OPS], kp_atomic_exchange(acc, &(cells)[ATOMIC_EXCHANGE], v, scope),   \
                  scope);                                                                                    \
    for (T old = 0, seen; (seen = kp_atomic_cas(acc, &(cells)[ATOMIC_CAS], old, old + 2, scope)) != old;)    \
        old = seen;

#define FOR_INTEGERS(T, cells, v, scope)                                                                     \
    FOR_NUMBERS(T, cells, v, scope)                                                                          \
    kp_atomic_and(acc, &(cells)[ATOMIC_AND], (v) | 9, scope);                                                \
    kp_atomic_or(acc, &(cells)[ATOMIC_OR], (v) & ~(T)3, scope);                                              \
    kp_atomic_xor(acc, &(cells)[ATOMIC_XOR], v, scope);                                                      \
    kp_atomic_inc(acc, &(cells)[ATOMIC_INC], 10, scope);                                                     \
    kp_atomic_dec(acc, &(cells)[ATOMIC_DEC], 10, scope);

/* At block scope, one block works on a copy in shared memory. */
#define ATOMICS_KERNEL(T, OPERATE)                                                                           \
    KP_KERNEL void atomics_##T(kp_acc acc, kp_idx n, const T *values, T *cells, kp_scope scope) {            \
        KP_SHARED(T, copy, ATOMIC_OPS + 1);                                                                  \
        T *used = scope == KP_SCOPE_BLOCK ? copy : cells;                                                    \
        kp_for_independent_group_elements(i, acc, scope == KP_SCOPE_BLOCK ? ATOMIC_OPS + 1 : 0)              \
            copy[i] = cells[i];                                                                              \
        kp_sync_block(acc);                                                                                  \
        kp_for_elements(i, acc, n) {                                                                         \
            OPERATE(T, used, values[i], scope)                                                               \
        }                                                                                                    \
        kp_sync_block(acc);                                                                                  \
        kp_for_independent_group_elements(i, acc, scope == KP_SCOPE_BLOCK ? ATOMIC_OPS + 1 : 0)              \
            cells[i] = copy[i];                                                                              \
    }

ATOMICS_KERNEL(int32_t, FOR_INTEGERS)
ATOMICS_KERNEL(uint32_t, FOR_INTEGERS)
ATOMICS_KERNEL(int64_t, FOR_INTEGERS)
ATOMICS_KERNEL(uint64_t, FOR_INTEGERS)
ATOMICS_KERNEL(float, FOR_NUMBERS)
ATOMICS_KERNEL(double, FOR_NUMBERS)
