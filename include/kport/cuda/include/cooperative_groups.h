// Cooperative groups: the block, the grid, and parts of a warp.
#ifndef KPORT_CUDA_COOPERATIVE_GROUPS_H
#define KPORT_CUDA_COOPERATIVE_GROUPS_H

#include <kport/cuda/dialect.hpp>

namespace cooperative_groups {

// Any group but the grid, where its type is not known.
class thread_group {
  public:
    KP_DETAIL_CUDA unsigned size() const {
        return count;
    }
    KP_DETAIL_CUDA unsigned num_threads() const {
        return count;
    }
    KP_DETAIL_CUDA unsigned thread_rank() const {
        return rank;
    }
    KP_DETAIL_CUDA void sync() const {
        lanes ? __syncwarp(lanes) : __syncthreads();
    }

    // The lanes of a warp, or 0 for the block.
    kp_detail_lane_bits lanes;
    unsigned count, rank;
};

class thread_block : public thread_group {
  public:
    KP_DETAIL_CUDA thread_block() : thread_group{0, size(), thread_rank()} {}
    KP_DETAIL_CUDA static unsigned size() {
        return unsigned(kp_detail_thread_count(kp_detail_current()));
    }
    KP_DETAIL_CUDA static unsigned num_threads() {
        return size();
    }
    KP_DETAIL_CUDA static unsigned thread_rank() {
        return unsigned(kp_detail_thread_number(kp_detail_current()));
    }
    KP_DETAIL_CUDA static void sync() {
        __syncthreads();
    }
    KP_DETAIL_CUDA static dim3 group_index() {
        return blockIdx;
    }
    KP_DETAIL_CUDA static dim3 thread_index() {
        return threadIdx;
    }
    KP_DETAIL_CUDA static dim3 group_dim() {
        return blockDim;
    }
    KP_DETAIL_CUDA static dim3 dim_threads() {
        return blockDim;
    }
};

class grid_group {
  public:
    using count = unsigned long long;

    KP_DETAIL_CUDA static bool is_valid() {
        return true;
    }
    KP_DETAIL_CUDA static count num_blocks() {
        return count(gridDim.x) * gridDim.y * gridDim.z;
    }
    KP_DETAIL_CUDA static count block_rank() {
        return (count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    KP_DETAIL_CUDA static count size() {
        return num_blocks() * thread_block::size();
    }
    KP_DETAIL_CUDA static count num_threads() {
        return size();
    }
    KP_DETAIL_CUDA static count thread_rank() {
        return block_rank() * thread_block::size() + thread_block::thread_rank();
    }
    KP_DETAIL_CUDA static void sync() {
        kp_sync_grid(kp_detail_current());
    }
    KP_DETAIL_CUDA static dim3 block_index() {
        return blockIdx;
    }
    KP_DETAIL_CUDA static dim3 dim_blocks() {
        return gridDim;
    }
    KP_DETAIL_CUDA static dim3 group_dim() {
        return gridDim;
    }
};

// The lanes of the caller's tile of that size.
KP_DETAIL_CUDA kp_detail_lane_bits kp_detail_tile_lanes(unsigned size) {
    return ~kp_detail_lane_bits() >> (8 * sizeof(kp_detail_lane_bits) - size)
                                         << (unsigned(kp_detail_own_lane()) & -size);
}

// What tiles and coalesced groups share. `Group` has mask(), and ranks_of() to turn lanes into ranks.
template <class Group> class kp_detail_part_of_warp : public thread_group {
    KP_DETAIL_CUDA const Group &self() const {
        return static_cast<const Group &>(*this);
    }

  public:
    KP_DETAIL_CUDA unsigned meta_group_size() const {
        return parts;
    }
    KP_DETAIL_CUDA unsigned meta_group_rank() const {
        return part;
    }
    KP_DETAIL_CUDA void sync() const {
        __syncwarp(self().mask());
    }
    KP_DETAIL_CUDA int any(int predicate) const {
        return __any_sync(self().mask(), predicate);
    }
    KP_DETAIL_CUDA int all(int predicate) const {
        return __all_sync(self().mask(), predicate);
    }
    KP_DETAIL_CUDA auto ballot(int predicate) const {
        return self().ranks_of(__ballot_sync(self().mask(), predicate));
    }
    template <class T> KP_DETAIL_CUDA auto match_any(T v) const {
        return self().ranks_of(__match_any_sync(self().mask(), v));
    }
    template <class T> KP_DETAIL_CUDA auto match_all(T v, int &are_same) const {
        return self().ranks_of(__match_all_sync(self().mask(), v, &are_same));
    }

    unsigned parts, part;
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public kp_detail_part_of_warp<thread_block_tile<Size, Parent>> {
    static_assert(Size && !(Size & (Size - 1)) && Size <= 32,
                  "kport's tiles have 1, 2, 4, 8, 16 or 32 threads");

  public:
    KP_DETAIL_CUDA thread_block_tile(unsigned of, unsigned which)
        : kp_detail_part_of_warp<thread_block_tile>{
              {kp_detail_tile_lanes(Size), Size, thread_rank()}, of, which} {}
    template <class Other>
    KP_DETAIL_CUDA thread_block_tile(const thread_block_tile<Size, Other> &other)
        : thread_block_tile(other.parts, other.part) {}

    KP_DETAIL_CUDA static constexpr unsigned size() {
        return Size;
    }
    KP_DETAIL_CUDA static constexpr unsigned num_threads() {
        return Size;
    }
    KP_DETAIL_CUDA static unsigned thread_rank() {
        return unsigned(kp_detail_own_lane()) & (Size - 1);
    }
    template <class T> KP_DETAIL_CUDA T shfl(T v, int from) const {
        return __shfl_sync(mask(), v, from, Size);
    }
    template <class T> KP_DETAIL_CUDA T shfl_up(T v, unsigned distance) const {
        return __shfl_up_sync(mask(), v, distance, Size);
    }
    template <class T> KP_DETAIL_CUDA T shfl_down(T v, unsigned distance) const {
        return __shfl_down_sync(mask(), v, distance, Size);
    }
    template <class T> KP_DETAIL_CUDA T shfl_xor(T v, unsigned flipped) const {
        return __shfl_xor_sync(mask(), v, int(flipped), Size);
    }

    KP_DETAIL_CUDA static kp_detail_mask mask() {
        if constexpr (Size == 8 * sizeof(kp_detail_lane_bits))
            return KP_DETAIL_EVERY_LANE;
        else
            return kp_detail_tile_lanes(Size);
    }

    KP_DETAIL_CUDA static unsigned ranks_of(kp_detail_lane_bits some) {
        return unsigned(some >> (unsigned(kp_detail_own_lane()) & -Size));
    }
};

class coalesced_group : public kp_detail_part_of_warp<coalesced_group> {
  public:
    KP_DETAIL_CUDA explicit coalesced_group(kp_detail_lane_bits members, unsigned of = 1, unsigned which = 0)
        : kp_detail_part_of_warp{{members, unsigned(__popcll(members)),
                                  unsigned(__popcll(members & ((1ULL << kp_detail_own_lane()) - 1)))},
                                 of,
                                 which} {}

    template <class T> KP_DETAIL_CUDA T shfl(T v, unsigned from) const {
        return __shfl_sync(mask(), v, lane_of(from % count));
    }
    template <class T> KP_DETAIL_CUDA T shfl_up(T v, unsigned distance) const {
        return shfl(v, distance <= rank ? rank - distance : rank);
    }
    template <class T> KP_DETAIL_CUDA T shfl_down(T v, unsigned distance) const {
        return shfl(v, distance < count - rank ? rank + distance : rank);
    }

    KP_DETAIL_CUDA kp_detail_mask mask() const {
        return lanes;
    }

    KP_DETAIL_CUDA kp_detail_lane_bits ranks_of(kp_detail_lane_bits some) const {
        kp_detail_lane_bits ranks = 0, next = 1;
        for (kp_detail_lane_bits left = lanes; left; left &= left - 1, next *= 2)
            ranks |= some & left & -left ? next : 0;
        return ranks;
    }

    KP_DETAIL_CUDA int lane_of(unsigned wanted) const {
        kp_detail_lane_bits left = lanes;
        while (wanted--)
            left &= left - 1;
        return __builtin_ctzg(left, 0);
    }
};

KP_DETAIL_CUDA thread_block this_thread_block() {
    return {};
}
// Only tiles of several warps would need it.
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> KP_DETAIL_CUDA thread_block this_thread_block(block_tile_memory<Threads> &) {
    return {};
}
KP_DETAIL_CUDA grid_group this_grid() {
    return {};
}
KP_DETAIL_CUDA thread_block_tile<1> this_thread() {
    return {thread_block::size(), thread_block::thread_rank()};
}
KP_DETAIL_CUDA coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

template <unsigned Size, class Parent>
KP_DETAIL_CUDA thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    return {(parent.size() + Size - 1) / Size, parent.thread_rank() / Size};
}

KP_DETAIL_CUDA coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    const unsigned part = parent.rank / size, parts = (parent.count + size - 1) / size;
    const unsigned count = kp_min(size, parent.count - part * size);
    const coalesced_group around(parent.lanes ? parent.lanes : kp_detail_tile_lanes(size));
    const unsigned first = parent.lanes ? part * size : 0;
    return coalesced_group(around.lanes & -(1ULL << around.lane_of(first)) &
                               ((2ULL << around.lane_of(first + count - 1)) - 1),
                           parts, part);
}

template <class Group, class Label>
KP_DETAIL_CUDA coalesced_group labeled_partition(const Group &group, Label label) {
    return coalesced_group(__match_any_sync(group.mask(), label));
}

template <class Group> KP_DETAIL_CUDA coalesced_group binary_partition(const Group &group, bool side) {
    const kp_detail_lane_bits all = __ballot_sync(group.mask(), 1), some = __ballot_sync(group.mask(), side);
    return coalesced_group(side ? some : all & ~some, some && some != all ? 2 : 1, side && some != all);
}

template <class Group> KP_DETAIL_CUDA void sync(const Group &group) {
    group.sync();
}
template <class Group> KP_DETAIL_CUDA void synchronize(const Group &group) {
    group.sync();
}
template <class Group> KP_DETAIL_CUDA auto thread_rank(const Group &group) {
    return group.thread_rank();
}
template <class Group> KP_DETAIL_CUDA auto group_size(const Group &group) {
    return group.size();
}

#define KP_DETAIL_FUNCTOR(name, result)                                                                      \
    template <class T> struct name {                                                                         \
        KP_DETAIL_CUDA T operator()(T a, T b) const {                                                        \
            return result;                                                                                   \
        }                                                                                                    \
    };

KP_DETAIL_FUNCTOR(plus, a + b)
KP_DETAIL_FUNCTOR(less, b < a ? b : a)
KP_DETAIL_FUNCTOR(greater, a < b ? b : a)
KP_DETAIL_FUNCTOR(bit_and, a &b)
KP_DETAIL_FUNCTOR(bit_or, a | b)
KP_DETAIL_FUNCTOR(bit_xor, a ^ b)

template <class Group, class T, class Op = plus<T>>
KP_DETAIL_CUDA T inclusive_scan(const Group &group, T v, Op op = {}) {
    for (unsigned distance = 1; distance < group.size(); distance *= 2) {
        const T before = group.shfl_up(v, distance);
        v = group.thread_rank() >= distance ? T(op(before, v)) : v;
    }
    return v;
}

template <class Group, class T, class Op = plus<T>>
KP_DETAIL_CUDA T exclusive_scan(const Group &group, T v, Op op = {}) {
    const T before = group.shfl_up(inclusive_scan(group, v, op), 1);
    return group.thread_rank() ? before : T();
}

template <unsigned Size, class Parent, class T, class Op>
KP_DETAIL_CUDA T reduce(const thread_block_tile<Size, Parent> &tile, T v, Op op) {
#pragma unroll
    for (unsigned distance = Size / 2; distance; distance /= 2)
        v = op(v, tile.shfl_xor(v, distance));
    return v;
}

template <class T, class Op> KP_DETAIL_CUDA T reduce(const coalesced_group &group, T v, Op op) {
    return group.shfl(inclusive_scan(group, v, op), group.size() - 1);
}

} // namespace cooperative_groups

#endif
