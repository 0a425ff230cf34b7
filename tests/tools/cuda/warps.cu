// Warp operations and cooperative groups.
#include "common.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;
constexpr unsigned full = 0xffffffff;

KERNEL shuffles(int *x) {
    const int own = int(scrambled(x, 1)), t = int(threadIdx.x);
    results(x) << __shfl_sync(full, own, 5) << __shfl_sync(full, own, t + 45, 8)
               << __shfl_up_sync(full, own, 3) << __shfl_up_sync(full, own, 3, 4)
               << __shfl_down_sync(full, own * 0.5F, 16) << __shfl_down_sync(full, own, 5, 16)
               << __shfl_xor_sync(full, own * 3.0, 21) << __shfl_xor_sync(full, own, 9, 8)
               << __shfl_sync(full, own * 5LL, -1);
}

KERNEL votes(int *x) {
    const unsigned own = scrambled(x, 2);
    int are_same = 0;
    results(x) << __ballot_sync(full, own & 1) << !!__any_sync(full, threadIdx.x == 40)
               << !!__all_sync(full, threadIdx.x != 3) << __match_any_sync(full, own % 5)
               << __match_any_sync(full, double(own % 3))
               << __match_all_sync(full, threadIdx.x / 40, &are_same) << !!are_same;
}

KERNEL only_the_second_warp(int *x) {
    int sum = int(threadIdx.x);
    if (threadIdx.x >= 32)
        for (int distance = warpSize / 2; distance; distance /= 2)
            sum += __shfl_down_sync(full, sum, distance);
    __syncthreads();
    results(x) << sum;
}

KERNEL masks(int *x) {
    __shared__ int slots[64];
    const unsigned t = threadIdx.x, odd = __ballot_sync(full, t % 2);
    results out(x);
    if (t % 2) {
        slots[t] = int(t * t);
        __syncwarp(odd);
        out << slots[t ^ 6] << __shfl_sync(odd, t, 3) << __ballot_sync(odd, t % 3);
    } else {
        out << __shfl_xor_sync(~odd, t, 2);
    }
    __syncwarp();
}

// Which lanes are active is the processor's choice, so only what holds for any choice is a result.
__device__ int take_ticket(int *counter) {
    const unsigned active = __activemask(), lane = threadIdx.x % 32;
    const int leader = __ffs(int(active)) - 1,
              first = int(lane) == leader ? atomicAdd(counter, __popc(active)) : 0;
    return __shfl_sync(active, first, leader) + __popc(active & ((1U << lane) - 1));
}

KERNEL active_lanes(int *x) {
    __shared__ int counters[3], taken[3][64];
    const unsigned t = threadIdx.x;
    if (t < 3)
        counters[t] = 0;
    taken[0][t] = taken[1][t] = taken[2][t] = 0;
    __syncthreads();
    if (t % 3) {
        taken[0][take_ticket(counters)]++;
    } else if (t % 2) {
        taken[1][take_ticket(counters + 1)]++;
    } else {
        const cg::coalesced_group group = cg::coalesced_threads();
        const int first = group.thread_rank() ? 0 : atomicAdd(counters + 2, int(group.size()));
        taken[2][group.shfl(first, 0) + group.thread_rank()]++;
    }
    __syncthreads();
    results(x) << taken[0][t] << taken[1][t] << taken[2][t];
}

__device__ int sum_by_any_group(cg::thread_group group, int *room, int own) {
    for (unsigned half = group.size() / 2; half; half /= 2) {
        room[group.thread_rank()] = own;
        group.sync();
        own += group.thread_rank() < half ? room[group.thread_rank() + half] : 0;
        group.sync();
    }
    return own;
}

KERNEL groups(int *x) {
    __shared__ int room[64];
    const cg::thread_block block = cg::this_thread_block();
    const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    const auto eight = cg::tiled_partition<8>(warp);
    const int own = int(scrambled(x, 3) % 100);
    results out(x);
    out << block.thread_rank() << block.size() << block.group_index().x << warp.meta_group_rank()
        << warp.meta_group_size() << eight.thread_rank() << eight.meta_group_rank() << eight.meta_group_size()
        << eight.shfl(own, 2) << eight.shfl_down(own, 3) << eight.shfl_up(own, 1) << eight.shfl_xor(own, 5)
        << eight.ballot(own & 1) << !!eight.any(own < 5) << !!warp.all(own > 0) << eight.match_any(own % 3)
        << cg::reduce(warp, own, cg::plus<int>()) << cg::reduce(eight, own * 0.5F, cg::greater<float>())
        << cg::inclusive_scan(warp, own) << cg::exclusive_scan(eight, own) << cg::this_grid().thread_rank()
        << cg::this_grid().size();
    out << sum_by_any_group(block, room, own);
    cg::sync(block);
    out << sum_by_any_group(cg::tiled_partition(block, 16), room + threadIdx.x / 16 * 16, own);
    const cg::coalesced_group alike = cg::labeled_partition(warp, own % 3);
    out << alike.size() << alike.thread_rank() << alike.shfl_down(own, 1)
        << cg::reduce(alike, own, cg::less<int>());
}
