/* The kernels in C, or in CUDA, on the device that KPORT_BACKEND names. */
#include "../on_device.h"
#include "works.h"

#ifdef IN_CUDA
#include "real_cuda.kp.h"
#define EITHER(in_c, in_cuda) in_cuda
#else
#include "real_c.kp.h"
#define EITHER(in_c, in_cuda) in_c
#endif

#define DEFINE(name, label, arguments, in_c, in_cuda, ...)                                                   \
    static kp_status run_##name(int m, void *const *b) {                                                     \
        return name##_launch(queue, EITHER(in_c, in_cuda), UNWRAP arguments);                                \
    }
REAL_WORKS(DEFINE, m, (WIDE * m))

static kp_status (*chosen)(int m, void *const *buffers);

void start_contender(const work *w) {
#define CHOOSE(name, ...) chosen = is_named(w->kernel, #name) ? run_##name : chosen;
    REAL_WORKS(CHOOSE, m, n)
    if (!chosen)
        give_up("this is no real kernel");
    open_queue(KP_QUEUE_BLOCKING);
}

void start_work(const work *w, void *const *buffers) {
    for (int i = 0; i < MOST_BUFFERS; i++)
        if (w->buffers[i].filling == CLEARED_FLOATS || w->buffers[i].filling == CLEARED_COUNTERS)
            check(kp_memset(queue, buffers[i], 0, 4 * w->buffers[i].count));
    check(chosen((int)w->n, buffers));
}

void finish_work(void) {}
