#include "pattern.h"
#include "common.h"

#include <stdint.h>
#include <string.h>

/* The size of most types divides three lines, those of three members included. */
enum { LINE_BYTES = 64, STEP_BYTES = 3 * LINE_BYTES };

#define UNROLLED _Pragma("GCC unroll 12")

/* Each step copies from where its phase lies in `repeats`, which is read once if the phase stays. Returns the
 * phase that follows. */
#define DEFINE_STEPS(name, vector_bytes, ...)                                                                \
    __VA_ARGS__ static size_t name(char *to, size_t steps, const char *repeats, size_t phase,                \
                                   size_t period) {                                                          \
        typedef char vector __attribute__((vector_size(vector_bytes), aligned(1), may_alias));               \
        const size_t advance = STEP_BYTES % period, alike = advance ? 1 : steps;                             \
        for (; steps; steps -= alike) {                                                                      \
            vector held[STEP_BYTES / sizeof(vector)];                                                        \
            UNROLLED for (size_t i = 0; i < KP_COUNT(held); i++) held[i] =                                   \
                ((const vector *)(repeats + phase))[i];                                                      \
            for (size_t step = 0; step < alike; step++, to += STEP_BYTES)                                    \
                UNROLLED for (size_t i = 0; i < KP_COUNT(held); i++)((vector *)to)[i] = held[i];             \
            phase += phase + advance < period ? advance : advance - period;                                  \
        }                                                                                                    \
        return phase;                                                                                        \
    }

DEFINE_STEPS(write_steps, 16, )
#ifdef __x86_64__
DEFINE_STEPS(write_steps_with_avx2, 32, __attribute__((target("avx2"))))
DEFINE_STEPS(write_steps_with_avx512, 64, __attribute__((target("avx512f"))))
#else
#define write_steps_with_avx2 write_steps
#define write_steps_with_avx512 write_steps
#endif

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

void kp_pattern_write(const kp_pattern *pattern, size_t offset, char *to, size_t bytes) {
    _Alignas(LINE_BYTES) char repeats[KP_LONGEST_PERIOD + STEP_BYTES];
    const size_t period = pattern->period, needed = period + least(bytes, STEP_BYTES);
    memcpy(repeats, pattern->start, period);
    for (size_t done = period; done < needed; done *= 2)
        memcpy(repeats + done, repeats, least(done, needed - done));
    /* A store that spans two lines takes twice as long. */
    const size_t head = least(-(uintptr_t)to % LINE_BYTES, bytes), tail = (bytes - head) % STEP_BYTES;
    memcpy(to, repeats + offset % period, head);
    size_t phase = (pattern->level >= 4   ? write_steps_with_avx512
                    : pattern->level == 3 ? write_steps_with_avx2
                                          : write_steps)(to + head, (bytes - head) / STEP_BYTES, repeats,
                                                         (offset + head) % period, period);
    memcpy(to + bytes - tail, repeats + phase, tail);
}
