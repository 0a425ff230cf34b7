// The kernels in CUDA, by nvcc and the CUDA runtime.
#include "../on_card.cuh"
#include "in_cuda.cu"

// These stand in for kport's words in the table of works.
struct shape {
    dim3 blocks, threads;
};
#define KP_VEC dim3
#define kp_threads(...) (shape{__VA_ARGS__})
#define kp_threads_nd kp_threads

template <typename... Params, typename... Args>
static void launch(void (*kernel)(Params...), shape how, Args... args) {
    kernel<<<how.blocks, how.threads>>>(static_cast<Params>(args)...);
    check(cudaGetLastError());
}

#define DEFINE(name, label, arguments, in_c, in_cuda, ...)                                                   \
    static void run_##name(unsigned m, void *const *b) {                                                     \
        launch(name, in_cuda, UNWRAP arguments);                                                             \
    }
REAL_WORKS(DEFINE, m, (WIDE * m))

static void (*chosen)(unsigned m, void *const *buffers);

void start_contender(const work *w) {
#define CHOOSE(name, ...) chosen = is_named(w->kernel, #name) ? run_##name : chosen;
    REAL_WORKS(CHOOSE, m, n)
    if (!chosen)
        give_up("this is no real kernel");
}

void start_work(const work *w, void *const *buffers) {
    for (int i = 0; i < MOST_BUFFERS; i++)
        if (w->buffers[i].filling == CLEARED_FLOATS || w->buffers[i].filling == CLEARED_COUNTERS)
            check(cudaMemsetAsync(buffers[i], 0, 4 * w->buffers[i].count));
    chosen(unsigned(w->n), buffers);
}
