// Cooperative groups: the block, the grid, and parts of a warp.
#ifndef KPORT_CUDA_COOPERATIVE_GROUPS_H
#define KPORT_CUDA_COOPERATIVE_GROUPS_H

#include <kport/cuda/dialect.hpp>

namespace cooperative_groups {

// Any group but the grid, where its type is not known.
class thread_group {
#ifdef KP_DETAIL_HIP
    using __number = unsigned;
#else
    using __number = unsigned long long;
#endif

  public:
    KP_DETAIL_CUDA __number size() const {
        return __count;
    }
    KP_DETAIL_CUDA __number num_threads() const {
        return __count;
    }
    KP_DETAIL_CUDA __number thread_rank() const {
        return __rank;
    }
    KP_DETAIL_CUDA void sync() const {
        __lanes ? __syncwarp(__lanes) : __syncthreads();
    }

    // The lanes of a warp, or 0 for the block.
    kp_detail_lane_bits __lanes;
    unsigned __count, __rank;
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
    using __count = unsigned long long;

    // A kernel that asks needs a cooperative launch.
    KP_DETAIL_CUDA static bool is_valid() {
        kp_detail_uses_grid();
        return true;
    }
    KP_DETAIL_CUDA static __count num_blocks() {
        return __count(gridDim.x) * gridDim.y * gridDim.z;
    }
    KP_DETAIL_CUDA static __count block_rank() {
        return (__count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    KP_DETAIL_CUDA static __count size() {
        return num_blocks() * thread_block::size();
    }
    KP_DETAIL_CUDA static __count num_threads() {
        return size();
    }
    KP_DETAIL_CUDA static __count thread_rank() {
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
    KP_DETAIL_CUDA static dim3 dim_threads() {
        return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
    }
    KP_DETAIL_CUDA static dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                blockIdx.z * blockDim.z + threadIdx.z};
    }
};

// The lanes of the caller's tile of that size.
KP_DETAIL_CUDA kp_detail_lane_bits kp_detail_tile_lanes(unsigned size) {
    return ~kp_detail_lane_bits() >> (8 * sizeof(kp_detail_lane_bits) - size)
                                         << (unsigned(kp_detail_own_lane()) & -size);
}

// What tiles and coalesced groups share. `Group` has mask(), and ranks_of() to turn lanes into ranks.
template <class __Group> class kp_detail_part_of_warp : public thread_group {
    KP_DETAIL_CUDA const __Group &__self() const {
        return static_cast<const __Group &>(*this);
    }

  public:
    KP_DETAIL_CUDA unsigned meta_group_size() const {
        return __parts;
    }
    KP_DETAIL_CUDA unsigned meta_group_rank() const {
        return __part;
    }
    KP_DETAIL_CUDA void sync() const {
        __syncwarp(__self().__mask());
    }
    KP_DETAIL_CUDA int any(int __predicate) const {
        return __any_sync(__self().__mask(), __predicate);
    }
    // A member that has ended, or that the block lacks, counts as false.
    KP_DETAIL_CUDA int all(int __predicate) const {
        return __ballot_sync(__self().__mask(), __predicate) == __lanes;
    }
    KP_DETAIL_CUDA auto ballot(int __predicate) const {
        return __self().__ranks_of(__ballot_sync(__self().__mask(), __predicate));
    }
    template <class __T> KP_DETAIL_CUDA auto match_any(__T __v) const {
        return __self().__ranks_of(__match_any_sync(__self().__mask(), __v));
    }
    template <class __T> KP_DETAIL_CUDA auto match_all(__T __v, int &__are_same) const {
        return __self().__ranks_of(__match_all_sync(__self().__mask(), __v, &__are_same));
    }

    unsigned __parts, __part;
};

template <unsigned __Size, class __Parent = void>
class thread_block_tile : public kp_detail_part_of_warp<thread_block_tile<__Size, __Parent>> {
    static_assert(__Size && !(__Size & (__Size - 1)) && __Size <= 32,
                  "kport's tiles have 1, 2, 4, 8, 16 or 32 threads");

  public:
    KP_DETAIL_CUDA thread_block_tile(unsigned __of, unsigned __which)
        : kp_detail_part_of_warp<thread_block_tile>{
              {kp_detail_tile_lanes(__Size), __Size, thread_rank()}, __of, __which} {}
    template <class __Other>
    KP_DETAIL_CUDA thread_block_tile(const thread_block_tile<__Size, __Other> &__other)
        : thread_block_tile(__other.__parts, __other.__part) {}

    KP_DETAIL_CUDA static constexpr unsigned size() {
        return __Size;
    }
    KP_DETAIL_CUDA static constexpr unsigned num_threads() {
        return __Size;
    }
    KP_DETAIL_CUDA static unsigned thread_rank() {
        return unsigned(kp_detail_own_lane()) & (__Size - 1);
    }
    template <class __T> KP_DETAIL_CUDA __T shfl(__T __v, int __from) const {
        return __shfl_sync(__mask(), __v, __from, __Size);
    }
    template <class __T> KP_DETAIL_CUDA __T shfl_up(__T __v, unsigned __distance) const {
        return __shfl_up_sync(__mask(), __v, __distance, __Size);
    }
    template <class __T> KP_DETAIL_CUDA __T shfl_down(__T __v, unsigned __distance) const {
        return __shfl_down_sync(__mask(), __v, __distance, __Size);
    }
    template <class __T> KP_DETAIL_CUDA __T shfl_xor(__T __v, unsigned __flipped) const {
        return __shfl_xor_sync(__mask(), __v, int(__flipped), __Size);
    }

    KP_DETAIL_CUDA static kp_detail_mask __mask() {
        if constexpr (__Size == 8 * sizeof(kp_detail_lane_bits))
            return KP_DETAIL_EVERY_LANE;
        else
            return kp_detail_tile_lanes(__Size);
    }

    KP_DETAIL_CUDA static unsigned __ranks_of(kp_detail_lane_bits __some) {
        return unsigned(__some >> (unsigned(kp_detail_own_lane()) & -__Size));
    }
};

class coalesced_group : public kp_detail_part_of_warp<coalesced_group> {
  public:
    KP_DETAIL_CUDA explicit coalesced_group(kp_detail_lane_bits __members, unsigned __of = 1,
                                            unsigned __which = 0)
        : kp_detail_part_of_warp{{__members, unsigned(__popcll(__members)),
                                  unsigned(__popcll(__members & ((1ULL << kp_detail_own_lane()) - 1)))},
                                 __of,
                                 __which} {}

    KP_DETAIL_CUDA unsigned size() const {
        return __count;
    }
    KP_DETAIL_CUDA unsigned num_threads() const {
        return __count;
    }
    KP_DETAIL_CUDA unsigned thread_rank() const {
        return __rank;
    }
    template <class __T> KP_DETAIL_CUDA __T shfl(__T __v, unsigned __from) const {
        return __shfl_sync(__mask(), __v, __lane_of(__from % __count));
    }
    template <class __T> KP_DETAIL_CUDA __T shfl_up(__T __v, unsigned __distance) const {
        return shfl(__v, __distance <= __rank ? __rank - __distance : __rank);
    }
    template <class __T> KP_DETAIL_CUDA __T shfl_down(__T __v, unsigned __distance) const {
        return shfl(__v, __distance < __count - __rank ? __rank + __distance : __rank);
    }

    KP_DETAIL_CUDA kp_detail_mask __mask() const {
        return __lanes;
    }

    KP_DETAIL_CUDA kp_detail_lane_bits __ranks_of(kp_detail_lane_bits __some) const {
        kp_detail_lane_bits __ranks = 0, __next = 1;
        for (kp_detail_lane_bits __left = __lanes; __left; __left &= __left - 1, __next *= 2)
            __ranks |= __some & __left & -__left ? __next : 0;
        return __ranks;
    }

    KP_DETAIL_CUDA int __lane_of(unsigned __wanted) const {
        kp_detail_lane_bits __left = __lanes;
        while (__wanted--)
            __left &= __left - 1;
        return __builtin_ctzg(__left, 0);
    }
};

KP_DETAIL_CUDA thread_block this_thread_block() {
    return {};
}
// Only tiles of several warps would need it.
template <unsigned __Threads = 1024> struct block_tile_memory {};
template <unsigned __Threads> KP_DETAIL_CUDA thread_block this_thread_block(block_tile_memory<__Threads> &) {
    return {};
}
KP_DETAIL_CUDA grid_group this_grid() {
    return {};
}
KP_DETAIL_CUDA thread_block_tile<1> this_thread() {
    return {1, 0};
}
KP_DETAIL_CUDA coalesced_group coalesced_threads() {
    return coalesced_group(__activemask());
}

template <unsigned __Size, class __Parent>
KP_DETAIL_CUDA thread_block_tile<__Size, __Parent> tiled_partition(const __Parent &__parent) {
    return {(__parent.size() + __Size - 1) / __Size, __parent.thread_rank() / __Size};
}

KP_DETAIL_CUDA coalesced_group tiled_partition(const thread_group &__parent, unsigned size) {
    const unsigned __part = __parent.__rank / size, __parts = (__parent.__count + size - 1) / size;
    const unsigned __count = kp_min(size, __parent.__count - __part * size);
    const coalesced_group __around(__parent.__lanes ? __parent.__lanes : kp_detail_tile_lanes(size));
    const unsigned __first = __parent.__lanes ? __part * size : 0;
    return coalesced_group(__around.__lanes & -(1ULL << __around.__lane_of(__first)) &
                               ((2ULL << __around.__lane_of(__first + __count - 1)) - 1),
                           __parts, __part);
}

// A group that is small enough keeps its place in its own parent.
KP_DETAIL_CUDA coalesced_group tiled_partition(const coalesced_group &__parent, unsigned size) {
    return __parent.size() <= size ? __parent
                                   : tiled_partition(static_cast<const thread_group &>(__parent), size);
}

template <class __Group>
KP_DETAIL_CUDA coalesced_group binary_partition(const __Group &__group, bool __side) {
    const kp_detail_lane_bits all = __ballot_sync(__group.__mask(), 1),
                              __some = __ballot_sync(__group.__mask(), __side);
    return coalesced_group(__side ? __some : all & ~__some, __some && __some != all ? 2 : 1,
                           __side && __some != all);
}

// The parts are in the order of their first lanes.
template <class __Group, class __Label>
KP_DETAIL_CUDA coalesced_group labeled_partition(const __Group &__group, __Label __label) {
    if constexpr (__is_same(__Label, bool))
        return binary_partition(__group, __label);
    const kp_detail_lane_bits __alike = __match_any_sync(__group.__mask(), __label),
                              __first = __alike & -__alike;
    const kp_detail_lane_bits __firsts = __ballot_sync(__group.__mask(), __first >> kp_detail_own_lane() & 1);
    return coalesced_group(__alike, unsigned(__popcll(__firsts)),
                           unsigned(__popcll(__firsts & (__first - 1))));
}

template <class __Group> KP_DETAIL_CUDA void sync(const __Group &__group) {
    __group.sync();
}
template <class __Group> KP_DETAIL_CUDA void synchronize(const __Group &__group) {
    __group.sync();
}
template <class __Group> KP_DETAIL_CUDA auto thread_rank(const __Group &__group) {
    return __group.thread_rank();
}
template <class __Group> KP_DETAIL_CUDA auto group_size(const __Group &__group) {
    return __group.size();
}

#define KP_DETAIL_FUNCTOR(name, result)                                                                      \
    template <class __T> struct name {                                                                       \
        KP_DETAIL_CUDA __T operator()(__T __a, __T __b) const {                                              \
            return result;                                                                                   \
        }                                                                                                    \
    };

KP_DETAIL_FUNCTOR(plus, __a + __b)
KP_DETAIL_FUNCTOR(less, __b < __a ? __b : __a)
KP_DETAIL_FUNCTOR(greater, __a < __b ? __b : __a)
KP_DETAIL_FUNCTOR(bit_and, __a &__b)
KP_DETAIL_FUNCTOR(bit_or, __a | __b)
KP_DETAIL_FUNCTOR(bit_xor, __a ^ __b)

// As in CUDA, the operation gets a thread's own value first.
template <class __Group, class __T, class __Op = plus<__T>>
KP_DETAIL_CUDA __T inclusive_scan(const __Group &__group, __T __v, __Op __op = {}) {
    for (unsigned __distance = 1; __distance < __group.size(); __distance *= 2) {
        const __T __before = __group.shfl_up(__v, __distance);
        __v = __group.thread_rank() >= __distance ? __T(__op(__v, __before)) : __v;
    }
    return __v;
}

template <class __Group, class __T, class __Op = plus<__T>>
KP_DETAIL_CUDA __T exclusive_scan(const __Group &__group, __T __v, __Op __op = {}) {
    const __T __before = __group.shfl_up(inclusive_scan(__group, __v, __op), 1);
    return __group.thread_rank() ? __before : __T();
}

template <unsigned __Size, class __Parent, class __T, class __Op>
KP_DETAIL_CUDA __T reduce(const thread_block_tile<__Size, __Parent> &__tile, __T __v, __Op __op) {
#pragma unroll
    for (unsigned __distance = __Size / 2; __distance; __distance /= 2)
        __v = __op(__v, __tile.shfl_xor(__v, __distance));
    return __v;
}

template <class __T, class __Op>
KP_DETAIL_CUDA __T reduce(const coalesced_group &__group, __T __v, __Op __op) {
    // A whole warp combines in the order that a tile does.
    const bool __is_whole = __group.size() == 32;
    for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
        const bool __has_other = __is_whole || __group.__rank >= __step;
        const unsigned __from =
            __is_whole ? __group.__rank ^ 16 / __step : __group.__rank - (__has_other ? __step : 0);
        const __T __other = __group.shfl(__v, __from);
        __v = __has_other ? __T(__op(__v, __other)) : __v;
    }
    return __group.shfl(__v, __is_whole ? __group.__rank : __group.size() - 1);
}

} // namespace cooperative_groups

#endif
