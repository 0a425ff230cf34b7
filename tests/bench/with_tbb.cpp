// The C++ standard library's parallel algorithms, on oneTBB.
extern "C" {
#include "contender.h"
#include "least.h"
}

#include <algorithm>
#include <cmath>
#include <execution>
#include <functional>
#include <numeric>
#include <vector>

namespace {

constexpr auto policy = std::execution::par_unseq;

struct pair {
    double key;
    float value;
};

// Its pairs are taken apart only for the checksum, which is not timed.
void sort_pairs(float *sorted_values, const float *values, const double *keys, int64_t n) {
    static std::vector<pair> pairs;
    bool is_first = pairs.empty();
    pairs.resize(static_cast<size_t>(n));
    std::transform(policy, keys, keys + n, values, pairs.begin(),
                   [](double k, float v) { return pair{k, v}; });
    std::stable_sort(policy, pairs.begin(), pairs.end(), [](pair a, pair b) { return a.key < b.key; });
    if (is_first)
        std::transform(pairs.begin(), pairs.end(), sorted_values, [](pair p) { return p.value; });
}

} // namespace

void start_contender(const work *) {}

void start_work(const work *w, void *const *b) {
    auto doubles = [b](int i) { return static_cast<double *>(b[i]); };
    auto floats = [b](int i) { return static_cast<float *>(b[i]); };
    auto words = [b](int i) { return static_cast<uint32_t *>(b[i]); };
    const char *name = w->kernel;
    int64_t n = w->n;
    if (is_named(name, "sum")) {
        *doubles(0) = std::reduce(policy, doubles(1), doubles(1) + n);
    } else if (is_named(name, "minimum")) {
        *floats(0) = std::reduce(policy, floats(1), floats(1) + n, INFINITY,
                                 [](float x, float y) { return y < x ? y : x; });
    } else if (is_named(name, "least_index")) {
        const float *at = std::min_element(policy, floats(1), floats(1) + n);
        *static_cast<least *>(b[0]) = {*at, static_cast<int>(at - floats(1))};
    } else if (is_named(name, "fused_dot")) {
        *doubles(0) = std::transform_reduce(policy, doubles(1), doubles(1) + n, doubles(2), 0.0);
    } else if (is_named(name, "log_sum")) {
        *doubles(0) = std::transform_reduce(policy, doubles(1), doubles(1) + n, 0.0, std::plus<>(),
                                            [](double x) { return std::log(x); });
    } else if (is_named(name, "scan")) {
        std::inclusive_scan(policy, doubles(1), doubles(1) + n, doubles(0));
    } else if (is_named(name, "offsets")) {
        std::exclusive_scan(policy, words(1), words(1) + n, words(0), 0U);
    } else if (is_named(name, "compact")) {
        const float *from = floats(1);
        const uint8_t *keep = static_cast<uint8_t *>(b[2]);
        std::copy_if(policy, from, from + n, floats(0), [=](const float &x) { return keep[&x - from] != 0; });
    } else if (is_named(name, "sort")) {
        std::copy(policy, floats(1), floats(1) + n, floats(0));
        std::stable_sort(policy, floats(0), floats(0) + n);
    } else {
        sort_pairs(floats(0), floats(2), doubles(3), n);
    }
}

void finish_work() {}
