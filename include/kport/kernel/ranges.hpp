// The loops of loops.h, as ranges.
#ifndef KPORT_KERNEL_RANGES_HPP
#define KPORT_KERNEL_RANGES_HPP

#include <kport/kernel/loops.h>

#ifdef __KPORTCC__
#define KP_DETAIL_METHOD __attribute__((always_inline, nodebug))
#else
#define KP_DETAIL_METHOD
#endif

namespace kp {
namespace detail {

struct sentinel {};

// A walk has runs, of which none is empty. `start` gives the next one's first value and its length.
template <class Walk> struct range {
    struct iterator {
        kp_idx left; // first, for kportcc, which makes a loop over this the nest that the macros are
        typename Walk::value at;
        Walk walk;

        KP_DETAIL_METHOD typename Walk::value operator*() const {
            return at;
        }
        KP_DETAIL_METHOD iterator &operator++() {
            Walk::step(at);
            --left;
            return *this;
        }
        KP_DETAIL_METHOD bool operator!=(sentinel) {
            return left != 0 || walk.start(at, left);
        }
    };

    Walk walk;

    KP_DETAIL_METHOD iterator begin() const {
        return {0, {}, walk};
    }
    KP_DETAIL_METHOD sentinel end() const {
        return {};
    }
};

struct indices {
    using value = kp_idx;
    kp_detail_runs runs;

    KP_DETAIL_METHOD static void step(value &at) {
        ++at;
    }
    KP_DETAIL_METHOD bool start(value &at, kp_idx &left) {
        if (runs.at >= runs.count)
            return false;
        at = kp_detail_run_first(&runs);
        left = kp_detail_run_length(&runs);
        runs.at += runs.stride;
        return true;
    }
};

struct group {
    using value = kp_element;
    kp_detail_runs runs;

    KP_DETAIL_METHOD static void step(value &at) {
        ++at.global, ++at.local;
    }
    KP_DETAIL_METHOD bool start(value &at, kp_idx &left) {
        if (runs.in_body || runs.at >= runs.count)
            return false;
        at.global = kp_detail_run_first(&runs);
        at.local = kp_idx(runs.at);
        left = kp_detail_run_length(&runs);
        runs.in_body = true;
        return true;
    }
};

struct box {
    using value = kp_vec;
    kp_detail_box b;

    KP_DETAIL_METHOD static void step(value &at) {
        ++at.x;
    }
    KP_DETAIL_METHOD bool start(value &at, kp_idx &left) {
        if (b.z.at >= b.z.count)
            return false;
        at.x = kp_detail_run_first(&b.x);
        at.y = kp_detail_run_first(&b.y);
        at.z = kp_detail_run_first(&b.z);
        left = kp_detail_run_length(&b.x);
        if ((b.x.at += b.x.stride) < b.x.count)
            return true;
        b.x.at = b.x_start;
        kp_detail_step(&b.y, &b.y_step);
        if (b.y.at < b.y.count)
            return true;
        b.y.at = b.y_start;
        b.y_step = 0;
        kp_detail_step(&b.z, &b.z_step);
        return true;
    }
};

// One plain loop, in which barriers are safe.
struct groups {
    kp_detail_runs runs;

    KP_DETAIL_METHOD groups begin() const {
        return *this;
    }
    KP_DETAIL_METHOD sentinel end() const {
        return {};
    }
    KP_DETAIL_METHOD kp_idx operator*() const {
        return kp_idx(runs.at);
    }
    KP_DETAIL_METHOD bool operator!=(sentinel) const {
        return runs.at < runs.count;
    }
    KP_DETAIL_METHOD groups &operator++() {
        runs.at += runs.stride;
        return *this;
    }
};

} // namespace detail

#define KP_DETAIL_RANGES(suffix, axis)                                                                       \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE detail::range<detail::indices> uniform_elements##suffix(kp_acc acc) {                          \
        return {{kp_detail_grid_runs1(axis, acc)}};                                                          \
    }                                                                                                        \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE detail::range<detail::indices> uniform_elements##suffix(kp_acc acc, kp_idx end) {              \
        return {{kp_detail_grid_runs2(axis, acc, end)}};                                                     \
    }                                                                                                        \
    /** The range of kp_for_elements(), or of its form for an axis. */                                       \
    KP_INLINE detail::range<detail::indices> uniform_elements##suffix(kp_acc acc, kp_idx first,              \
                                                                      kp_idx end) {                          \
        return {{kp_detail_grid_runs3(axis, acc, first, end)}};                                              \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE detail::range<detail::indices> independent_group_elements##suffix(kp_acc acc) {                \
        return {{kp_detail_block_runs1(axis, acc)}};                                                         \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE detail::range<detail::indices> independent_group_elements##suffix(kp_acc acc, kp_idx end) {    \
        return {{kp_detail_block_runs2(axis, acc, end)}};                                                    \
    }                                                                                                        \
    /** The range of kp_for_independent_group_elements(), or of its form for an axis. */                     \
    KP_INLINE detail::range<detail::indices> independent_group_elements##suffix(kp_acc acc, kp_idx first,    \
                                                                                kp_idx end) {                \
        return {{kp_detail_block_runs3(axis, acc, first, end)}};                                             \
    }                                                                                                        \
    /** The range of kp_for_groups(), or of its form for an axis. */                                         \
    KP_INLINE detail::groups uniform_groups##suffix(kp_acc acc) {                                            \
        return {kp_detail_groups1(axis, acc)};                                                               \
    }                                                                                                        \
    /** The range of kp_for_groups(), or of its form for an axis. */                                         \
    KP_INLINE detail::groups uniform_groups##suffix(kp_acc acc, kp_idx n) {                                  \
        return {kp_detail_groups2(axis, acc, n)};                                                            \
    }                                                                                                        \
    /** The range of kp_for_independent_groups(), or of its form for an axis. */                             \
    KP_INLINE detail::groups independent_groups##suffix(kp_acc acc) {                                        \
        return {kp_detail_independent_groups1(axis, acc)};                                                   \
    }                                                                                                        \
    /** The range of kp_for_independent_groups(), or of its form for an axis. */                             \
    KP_INLINE detail::groups independent_groups##suffix(kp_acc acc, kp_idx count) {                          \
        return {kp_detail_independent_groups2(axis, acc, count)};                                            \
    }                                                                                                        \
    /** The range of kp_for_group_elements(), or of its form for an axis. */                                 \
    KP_INLINE detail::range<detail::group> uniform_group_elements##suffix(kp_acc acc, kp_idx group) {        \
        return {{kp_detail_group_elements2(axis, acc, group)}};                                              \
    }                                                                                                        \
    /** The range of kp_for_group_elements(), or of its form for an axis. */                                 \
    KP_INLINE detail::range<detail::group> uniform_group_elements##suffix(kp_acc acc, kp_idx group,          \
                                                                          kp_idx n) {                        \
        return {{kp_detail_group_elements3(axis, acc, group, n)}};                                           \
    }

KP_DETAIL_RANGES(, KP_DETAIL_RANK1)
KP_DETAIL_RANGES(_x, KP_X)
KP_DETAIL_RANGES(_y, KP_Y)
KP_DETAIL_RANGES(_z, KP_Z)

/** The range of kp_for_elements_nd(), over the grid's elements. */
KP_INLINE detail::range<detail::box> uniform_elements_nd(kp_acc acc) {
    return {{kp_detail_box1(0, acc)}};
}
/** The same, over the box below `end`. */
KP_INLINE detail::range<detail::box> uniform_elements_nd(kp_acc acc, kp_vec end) {
    return {{kp_detail_box2(0, acc, end)}};
}
/** The same, over the box from `first`. */
KP_INLINE detail::range<detail::box> uniform_elements_nd(kp_acc acc, kp_vec first, kp_vec end) {
    return {{kp_detail_box3(0, acc, first, end)}};
}

} // namespace kp

#endif
