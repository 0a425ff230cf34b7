// NVIDIA's CUB, through the CUDA runtime. As kport's does, a sort first copies its input.
#include "on_card.cuh"

#include <cub/cub.cuh>

void start_contender(const work *) {}

// With no `scratch`, CUB only says how many bytes it needs.
static cudaError_t run(const work *w, void *const *b, void *scratch, size_t &bytes) {
    const int n = int(w->n);
    static void *spare = on_device(n * sizeof(double));
    auto doubles = [b](int i) { return static_cast<double *>(b[i]); };
    auto floats = [b](int i) { return static_cast<float *>(b[i]); };
    if (is_named(w->kernel, "sum"))
        return cub::DeviceReduce::Sum(scratch, bytes, doubles(1), doubles(0), n);
    if (is_named(w->kernel, "minimum"))
        return cub::DeviceReduce::Min(scratch, bytes, floats(1), floats(0), n);
    if (is_named(w->kernel, "scan"))
        return cub::DeviceScan::InclusiveSum(scratch, bytes, doubles(1), doubles(0), n);
    if (is_named(w->kernel, "offsets"))
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, static_cast<uint32_t *>(b[1]),
                                             static_cast<uint32_t *>(b[0]), n);
    if (is_named(w->kernel, "compact"))
        return cub::DeviceSelect::Flagged(scratch, bytes, floats(1), static_cast<uint8_t *>(b[2]), floats(0),
                                          static_cast<int *>(spare), n);
    check(cudaMemcpyAsync(floats(0), floats(1), n * sizeof(float), cudaMemcpyDefault));
    // An even number of passes ends in the first of the two.
    cub::DoubleBuffer<float> keys(floats(0), static_cast<float *>(spare));
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, n);
}

void start_work(const work *w, void *const *b) {
    static size_t bytes;
    static void *scratch = (check(run(w, b, nullptr, bytes)), on_device(bytes));
    check(run(w, b, scratch, bytes));
}
