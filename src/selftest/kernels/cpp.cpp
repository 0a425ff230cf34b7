// The half of a module that is in C++.
#include "languages.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <kport/kernel.hpp>
#include <limits>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>

KP_DEVICE_GLOBAL int language_calls;

static int own(int x) {
    return x + 2;
}

int summed_in_cpp(kp_acc acc, int x) {
    KP_SHARED(int, sum, 1);
    if (kp_once_per_block(acc))
        *sum = 0;
    kp_sync_block(acc);
    kp_atomic_add(acc, sum, scaled_in_c(acc, own(x)));
    kp_sync_block(acc);
    return *sum;
}

namespace cpp {

template <class T, class F> KP_KERNEL KP_MAX_BLOCK(sizeof(T) * 16) void map(kp_acc acc, kp_idx n, F f, T *x) {
    auto apply = [&f](T value) { return T(f.slope * float(value) + f.offset); };
    for (const kp_idx i : kp::uniform_elements(acc, n))
        x[i] = apply(x[i]);
}
KP_INSTANTIATE(map_floats, map<float, line>)
KP_INSTANTIATE(map_shorts, map<int16_t, line>)

// Each range adds what the macro of its name takes away.
KP_KERNEL void ranges(kp_acc acc, kp_idx n, int *balance, int *visits) {
    const int me = int(kp_index(acc, KP_GRID_THREADS).x) + 1;
    auto add = [&](kp_idx i, kp_idx amount) {
        kp_atomic_add(acc, balance + i, int(amount) * me);
        kp_atomic_add(acc, visits, 1);
    };
    for (const kp_idx i : kp::uniform_elements(acc, 3, n)) {
        if (i % 5 == 0)
            continue;
        if (i % 31 == 0)
            break;
        add(i, 1);
    }
    kp_for_elements(i, acc, 3, n) {
        if (i % 5 == 0)
            continue;
        if (i % 31 == 0)
            break;
        add(i, -1);
    }
    for (const kp_idx group : kp::uniform_groups(acc, n)) {
        for (const auto [global, local] : kp::uniform_group_elements(acc, group, n))
            add(global, 10 + local);
        kp_sync_block(acc);
    }
    kp_for_groups(group, acc, n)
        kp_for_group_elements(e, acc, group, n)
            add(e.global, -10 - e.local);
    for (const kp_idx group : kp::independent_groups(acc, 3))
        for (const kp_idx i : kp::independent_group_elements(acc, n))
            add(i, 100 + group);
    kp_for_independent_groups(group, acc, 3)
        kp_for_independent_group_elements(i, acc, n)
            add(i, -100 - group);
}

KP_KERNEL_3D void views(kp_acc acc, kp_vec size, int *by_rows, int *by_columns) {
    const kp::view<int, 3> rows(by_rows, size.z, size.y, size.x);
    const kp::view<int, 3> columns(by_columns, {size.z, size.y, size.x}, {1, size.z, size.z * size.y});
    for (const kp_vec p : kp::uniform_elements_nd(acc, size))
        rows(p.z, p.y, p.x) += int(p.x + 100 * p.y + 10000 * p.z);
    for (const kp_idx z : kp::uniform_elements_z(acc, columns.extent(0)))
        for (const kp_idx y : kp::uniform_elements_y(acc, columns.extent(1)))
            for (const kp_idx x : kp::uniform_elements_x(acc, columns.extent(2)))
                columns(z, y, x) += int(x + 100 * y + 10000 * z);
}

static std::optional<int> first_above(std::span<const int> x, int least) {
    const auto found = std::ranges::find_if(x, [=](int each) { return each > least; });
    return found == x.end() ? std::nullopt : std::optional(*found);
}

KP_KERNEL void library(kp_acc acc, const int *x, int *out) {
    if (!kp_once_per_grid(acc))
        return;
    std::array<int, 20> sorted{};
    std::copy_n(x, sorted.size(), sorted.begin());
    std::sort(sorted.begin(), sorted.end());
    const auto [low, high] = std::tuple(sorted.front(), sorted.back());
    out[0] = 100 * low + high;
    out[1] = std::inner_product(sorted.begin(), sorted.end(), x, 0);
    out[2] = first_above(sorted, 10).value_or(0) + first_above(sorted, 99).value_or(1000);
    out[3] = std::popcount(unsigned(high)) + std::gcd(high + 4, 18);
    out[4] = std::bit_cast<int>(std::numeric_limits<float>::infinity()) >> 23;
    const std::complex<float> z{float(x[3]), float(x[4])};
    out[5] = int(std::lround(std::abs(z * z / std::conj(z)) * std::sqrt(std::norm(z))));
    out[6] = int(std::lround(100 * std::sin(float(high)))) + std::div(high, 3).rem;
}

__attribute__((noinline)) static int element(const std::array<int, 3> &table, int i) {
    return table.at(size_t(i));
}

KP_KERNEL void may_throw(kp_acc acc, kp_idx n, int *x) {
    for (const kp_idx i : kp::uniform_elements(acc, n))
        x[i] = element({7, 8, 9}, x[i]);
}

struct shape {
    virtual int area() const = 0;
    int size = 0;
};

struct square final : shape {
    int area() const override {
        return size * size;
    }
};

static int twice_the_area(const shape &any) {
    return 2 * any.area();
}

KP_KERNEL void known_targets(kp_acc acc, int *x) {
    if (!kp_once_per_grid(acc))
        return;
    square one;
    one.size = x[0];
    x[2] = fold_in_c([](int a, int b) { return a * b; }, x, 2);
    x[3] = twice_the_area(one);
}

template <class Half> KP_KERNEL void sum_halves(kp_acc acc, int n, float *x) {
    if (!kp_once_per_grid(acc))
        return;
    Half sum = Half(0);
    for (int i = 0; i < n; i++)
        sum += Half(*x);
    *x = float(sum);
}
KP_INSTANTIATE(sum_float16, sum_halves<_Float16>)
KP_INSTANTIATE(sum_bfloat, sum_halves<__bf16>)

} // namespace cpp
