// The kernels in C++, on the device that KPORT_BACKEND names.
#include "in_cpp.kp.h"

extern "C" {
#include "on_device.h"
}

void start_contender(const work *) {
    open_queue(KP_QUEUE_BLOCKING);
}

void start_work(const work *w, void *const *b) {
    const kp_idx n = w->n;
    auto floats = [&](int i) { return static_cast<float *>(b[i]); };
    auto doubles = [&](int i) { return static_cast<double *>(b[i]); };
    if (is_named(w->kernel, "triad"))
        check(triad_launch(queue, kp_over(n), n, {3}, doubles(0), doubles(1), doubles(2)));
    else if (is_named(w->kernel, "stencil"))
        check(
            stencil_launch(queue, kp_over_nd(KP_VEC(n - 2, n - 2)), {doubles(0), n, n}, {doubles(1), n, n}));
    else if (is_named(w->kernel, "escape"))
        check(escape_launch(queue, kp_over(n), n, static_cast<int *>(b[0])));
    else if (is_named(w->kernel, "histogram"))
        check(histogram_launch(queue, kp_over(n), n, static_cast<int *>(b[0]),
                               static_cast<unsigned char *>(b[1])));
    else
        check(kalman_launch(queue, kp_over(n), n, floats(0), floats(1), floats(2)));
}

void finish_work() {}
