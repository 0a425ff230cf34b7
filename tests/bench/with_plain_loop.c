/* A fill as one writes it by hand, on one thread. */
#include "contender.h"

void start_contender(const work *w) {
    (void)w;
}

void start_work(const work *w, void *const *b) {
    float *restrict to = b[0];
    const float *restrict pattern = b[1];
    const int64_t n = w->n;
    if (w->buffers[1].count == 1)
        for (int64_t i = 0; i < n; i++)
            to[i] = pattern[0];
    else
        for (int64_t i = 0; i < n / 3; i++)
            for (int member = 0; member < 3; member++)
                to[3 * i + member] = pattern[member];
}

void finish_work(void) {}
