// The corners of the cooperative groups, and math at the ends of its range.
#include "common.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

template <class Group> __device__ void place(results &out, const Group &g) {
    out << g.size() << g.thread_rank() << g.meta_group_size() << g.meta_group_rank();
}

KERNEL partitions(int *x) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const auto eight = cg::tiled_partition<8>(warp);
    const int own = int(scrambled(x, 1) % 100);
    const cg::coalesced_group alike = cg::labeled_partition(warp, own % 5);
    results out(x);
    place(out, alike);
    place(out, cg::labeled_partition(eight, own % 3));
    place(out, cg::labeled_partition(alike, x + own % 2));
    place(out, cg::labeled_partition(warp, own > 50));
    place(out, cg::binary_partition(eight, own > 10));
    place(out, cg::tiled_partition(alike, 4));
    place(out, cg::tiled_partition(alike, 32));
    place(out, cg::this_thread());
    const cg::thread_group any = cg::tiled_partition(cg::this_thread_block(), 8);
    out << any.size() << any.thread_rank() - 1 << cg::this_grid().dim_threads().x
        << cg::this_grid().thread_index().x << alike.ballot(own & 1) << alike.match_any(own & 3);
}

KERNEL combinations(int *x) {
    const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    const unsigned own = scrambled(x, 2);
    const cg::coalesced_group alike = cg::labeled_partition(warp, own % 3),
                              whole = cg::labeled_partition(warp, 0);
    const auto lopsided = [](unsigned a, unsigned b) { return 3 * a + b; };
    results out(x);
    out << cg::inclusive_scan(warp, own, lopsided) << cg::exclusive_scan(alike, own, lopsided)
        << cg::reduce(warp, own, lopsided) << cg::reduce(alike, own, lopsided)
        << cg::reduce(whole, own, lopsided);
}

// To three digits.
template <class T> __device__ int is_near(T found, T expected) {
    return found == expected || fabs(found - expected) < fabs(expected) / 1000;
}

KERNEL extremes(int *x) {
    const float zero = float(x[128 * ROOM]), large = 3e38F + zero, small = 5e-39F + zero,
                pair[] = {large, large};
    const double huge = 1.5e308 + zero, tiny = 1e-308 + zero, doubles[] = {huge, -huge};
    results(x) << is_near(rhypotf(large, large), 2.357e-39F) << is_near(rhypotf(small, small), 1.4142e38F)
               << is_near(rnorm3df(large, large, large), 1.9245e-39F)
               << is_near(rnorm4df(large, large, large, large), 1.6667e-39F)
               << is_near(rnormf(2, pair), 2.357e-39F) << is_near(rhypot(huge, huge), 4.714e-309)
               << is_near(rnorm3d(huge, 1, huge), 4.714e-309) << is_near(rnorm4d(tiny, 0, 0, tiny), 7.071e307)
               << is_near(rnorm(2, doubles), 4.714e-309) << rhypotf(large * 2, NAN) << rhypotf(zero, zero)
               << cyl_bessel_i0(huge) << cyl_bessel_i1(-huge) << ilogbf(zero / zero) << ilogbf(large * 2)
               << fmodf(small, 5e-39F) << fmod(-tiny, 1e-308) << powf(3.40282347e38F + zero, 1 + zero)
               << ilogb(double(zero)) << sizeof jn(2, zero) + sizeof yn(2, zero) + sizeof scalbln(zero, 1L);
}
