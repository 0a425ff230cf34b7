/* The loops that share indices out to threads.
 *
 * Each is a nest of `for` statements whose innermost is a plain counted loop, so that it vectorises. A flag
 * that stays set only when the body is left by `break` ends the outer ones. Positions are unsigned and count
 * from `first`, so that no bound overflows them. */
#ifndef KPORT_KERNEL_LOOPS_H
#define KPORT_KERNEL_LOOPS_H

#include <kport/kernel/acc.h>

/* Unrolling a stride loop costs registers and a division, and it mostly runs once. */
#ifdef __KPORTCC__
#define KP_DETAIL_NO_UNROLL _Pragma("clang loop unroll(disable)")
/* This changes nothing, and kportcc's vectoriser knows the loop by it. */
#define KP_DETAIL_OVER_ELEMENTS _Pragma("clang loop distribute(disable)")
#else
#define KP_DETAIL_OVER_ELEMENTS
#define KP_DETAIL_NO_UNROLL
#endif

/* ---- Runs of `elems` indices, `stride` apart ---- */

typedef struct kp_detail_runs {
    uint64_t first, at, count, elems, stride;
    bool in_body;
} kp_detail_runs;

KP_INLINE kp_detail_runs kp_detail_make_runs(kp_idx thread, kp_idx threads, kp_idx elems, kp_idx first,
                                             kp_idx end) {
    kp_detail_runs runs = {
        (uint64_t)first, (uint64_t)(thread * elems),  end > first ? (uint64_t)end - (uint64_t)first : 0,
        (uint64_t)elems, (uint64_t)(threads * elems), false};
    return runs;
}

KP_INLINE kp_idx kp_detail_run_first(const kp_detail_runs *runs) {
    return (kp_idx)(runs->first + runs->at);
}

/* A loop that counts this down has a trip count that is cheap enough for LLVM to unroll it. */
KP_INLINE kp_idx kp_detail_run_length(const kp_detail_runs *runs) {
    uint64_t left = runs->count - runs->at;
    bool is_single = __builtin_constant_p(runs->elems) && runs->elems == 1;
    return (kp_idx)(is_single || runs->elems < left ? runs->elems : left);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs3(int axis, kp_acc acc, kp_idx first, kp_idx end) {
    return kp_detail_make_runs(kp_detail_along(acc->grid_thread, axis),
                               kp_detail_along(acc->grid_threads, axis), kp_detail_along(acc->elems, axis),
                               first, end);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs2(int axis, kp_acc acc, kp_idx end) {
    return kp_detail_grid_runs3(axis, acc, 0, end);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs1(int axis, kp_acc acc) {
    return kp_detail_grid_runs2(axis, acc, kp_detail_along(kp_extent(acc, KP_GRID_ELEMS), axis));
}

KP_INLINE kp_detail_runs kp_detail_block_runs3(int axis, kp_acc acc, kp_idx first, kp_idx end) {
    return kp_detail_make_runs(kp_detail_along(acc->thread, axis), kp_detail_along(acc->threads, axis),
                               kp_detail_along(acc->elems, axis), first, end);
}

KP_INLINE kp_detail_runs kp_detail_block_runs2(int axis, kp_acc acc, kp_idx end) {
    return kp_detail_block_runs3(axis, acc, 0, end);
}

KP_INLINE kp_detail_runs kp_detail_block_runs1(int axis, kp_acc acc) {
    return kp_detail_block_runs2(axis, acc, kp_detail_along(kp_extent(acc, KP_BLOCK_ELEMS), axis));
}

/* Calls name1, name2 or name3, by how many arguments follow the axis. */
#define KP_DETAIL_BY_COUNT(name, axis, ...)                                                                  \
    KP_DETAIL_FOURTH(__VA_ARGS__, name##3, name##2, name##1, 0)(axis, __VA_ARGS__)

#define KP_DETAIL_RANK1 (kp_detail_uses_rank1(), KP_X)

#define KP_DETAIL_FOR_RUNS(i, r, start)                                                                      \
    KP_DETAIL_NO_UNROLL                                                                                      \
    for (kp_detail_runs r = start; !r.in_body && r.at < r.count; r.at += r.stride)                           \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_idx i __attribute__((unused)) = kp_detail_run_first(&r), r##_left = kp_detail_run_length(&r);    \
         (r.in_body = r##_left != 0); ++i, --r##_left)

/** kp_for_elements() along a kp_axis, in a kernel of any rank. */
#define kp_for_elements_along(axis, i, ...)                                                                  \
    KP_DETAIL_FOR_RUNS(i, kp_detail_loop_##i, KP_DETAIL_BY_COUNT(kp_detail_grid_runs, axis, __VA_ARGS__))
/** `(i, acc[[, first], n])` visits each of `first..n-1`, once in the grid. */
#define kp_for_elements(...) kp_for_elements_along(KP_DETAIL_RANK1, __VA_ARGS__)
/** kp_for_elements() along x. */
#define kp_for_elements_x(...) kp_for_elements_along(KP_X, __VA_ARGS__)
/** kp_for_elements() along y. */
#define kp_for_elements_y(...) kp_for_elements_along(KP_Y, __VA_ARGS__)
/** kp_for_elements() along z. */
#define kp_for_elements_z(...) kp_for_elements_along(KP_Z, __VA_ARGS__)

/** kp_for_independent_group_elements() along a kp_axis, in a kernel of any rank. */
#define kp_for_independent_group_elements_along(axis, i, ...)                                                \
    KP_DETAIL_FOR_RUNS(i, kp_detail_loop_##i, KP_DETAIL_BY_COUNT(kp_detail_block_runs, axis, __VA_ARGS__))
/** `(i, acc[[, first], n])` visits each of `first..n-1`, once in every block. */
#define kp_for_independent_group_elements(...)                                                               \
    kp_for_independent_group_elements_along(KP_DETAIL_RANK1, __VA_ARGS__)
/** kp_for_independent_group_elements() along x. */
#define kp_for_independent_group_elements_x(...) kp_for_independent_group_elements_along(KP_X, __VA_ARGS__)
/** kp_for_independent_group_elements() along y. */
#define kp_for_independent_group_elements_y(...) kp_for_independent_group_elements_along(KP_Y, __VA_ARGS__)
/** kp_for_independent_group_elements() along z. */
#define kp_for_independent_group_elements_z(...) kp_for_independent_group_elements_along(KP_Z, __VA_ARGS__)

/* ---- A box: z and y go one index at a time, and x in runs ---- */

typedef struct kp_detail_box {
    kp_detail_runs x, y, z;
    uint64_t x_start, y_start, y_step, z_step;
} kp_detail_box;

KP_INLINE kp_detail_box kp_detail_box3(int unused, kp_acc acc, kp_vec first, kp_vec end) {
    (void)unused;
    kp_detail_runs x = kp_detail_grid_runs3(KP_X, acc, first.x, end.x),
                   y = kp_detail_grid_runs3(KP_Y, acc, first.y, end.y);
    kp_detail_box box = {x, y, kp_detail_grid_runs3(KP_Z, acc, first.z, end.z), x.at, y.at, 0, 0};
    /* A thread with no share of a row must not walk through all the rows to find that out. */
    if (x.at >= x.count || y.at >= y.count)
        box.z.count = 0;
    return box;
}

KP_INLINE kp_detail_box kp_detail_box2(int unused, kp_acc acc, kp_vec end) {
    return kp_detail_box3(unused, acc, KP_AT(0), end);
}

KP_INLINE kp_detail_box kp_detail_box1(int unused, kp_acc acc) {
    return kp_detail_box2(unused, acc, kp_extent(acc, KP_GRID_ELEMS));
}

/* `*step` counts within the run. */
KP_INLINE void kp_detail_step(kp_detail_runs *runs, uint64_t *step) {
    bool ends_run = runs->elems == 1 || *step + 1 == runs->elems;
    *step = ends_run ? 0 : *step + 1;
    runs->at += ends_run ? runs->stride - runs->elems + 1 : 1;
}

#define KP_DETAIL_FOR_BOX(p, b, start)                                                                       \
    KP_DETAIL_NO_UNROLL                                                                                      \
    for (kp_detail_box b = start; !b.x.in_body && b.z.at < b.z.count; kp_detail_step(&b.z, &b.z_step))       \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (b.y.at = b.y_start, b.y_step = 0; !b.x.in_body && b.y.at < b.y.count;                               \
         kp_detail_step(&b.y, &b.y_step))                                                                    \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (b.x.at = b.x_start; !b.x.in_body && b.x.at < b.x.count; b.x.at += b.x.stride)                       \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_vec p __attribute__((unused)) = {kp_detail_run_first(&b.x), kp_detail_run_first(&b.y),           \
                                             kp_detail_run_first(&b.z)},                                     \
                  b##_left = {kp_detail_run_length(&b.x), 0, 0};                                             \
         (b.x.in_body = b##_left.x != 0); ++p.x, --b##_left.x)

/** `(p, acc[[, first], end])` visits each `kp_vec p` of a box, once in the grid. */
#define kp_for_elements_nd(p, ...)                                                                           \
    KP_DETAIL_FOR_BOX(p, kp_detail_loop_##p, KP_DETAIL_BY_COUNT(kp_detail_box, 0, __VA_ARGS__))

/* ---- Groups, which are dealt to blocks as single elements are to threads ---- */

KP_INLINE kp_detail_runs kp_detail_independent_groups2(int axis, kp_acc acc, kp_idx groups) {
    return kp_detail_make_runs(kp_detail_along(acc->block, axis), kp_detail_along(acc->blocks, axis), 1, 0,
                               groups);
}

KP_INLINE kp_detail_runs kp_detail_independent_groups1(int axis, kp_acc acc) {
    return kp_detail_independent_groups2(axis, acc, kp_detail_along(acc->blocks, axis));
}

KP_INLINE kp_detail_runs kp_detail_groups2(int axis, kp_acc acc, kp_idx n) {
    return kp_detail_independent_groups2(
        axis, acc, kp_divide_up(n, kp_detail_along(kp_extent(acc, KP_BLOCK_ELEMS), axis)));
}

KP_INLINE kp_detail_runs kp_detail_groups1(int axis, kp_acc acc) {
    return kp_detail_independent_groups1(axis, acc);
}

#define KP_DETAIL_FOR_GROUPS(g, r, start)                                                                    \
    for (kp_detail_runs r = start; !r.in_body; r.in_body = true)                                             \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (kp_idx g __attribute__((unused)) = (kp_idx)r.at; r.at < r.count; g = (kp_idx)(r.at += r.stride))

/** kp_for_groups() along a kp_axis, in a kernel of any rank. */
#define kp_for_groups_along(axis, g, ...)                                                                    \
    KP_DETAIL_FOR_GROUPS(g, kp_detail_loop_##g, KP_DETAIL_BY_COUNT(kp_detail_groups, axis, __VA_ARGS__))
/** `(g, acc[, n])` visits the block-sized groups that cover `n` elements. A block's threads agree, so
 * barriers are safe inside. */
#define kp_for_groups(...) kp_for_groups_along(KP_DETAIL_RANK1, __VA_ARGS__)
/** kp_for_groups() along x. */
#define kp_for_groups_x(...) kp_for_groups_along(KP_X, __VA_ARGS__)
/** kp_for_groups() along y. */
#define kp_for_groups_y(...) kp_for_groups_along(KP_Y, __VA_ARGS__)
/** kp_for_groups() along z. */
#define kp_for_groups_z(...) kp_for_groups_along(KP_Z, __VA_ARGS__)

/** kp_for_independent_groups() along a kp_axis, in a kernel of any rank. */
#define kp_for_independent_groups_along(axis, g, ...)                                                        \
    KP_DETAIL_FOR_GROUPS(g, kp_detail_loop_##g,                                                              \
                         KP_DETAIL_BY_COUNT(kp_detail_independent_groups, axis, __VA_ARGS__))
/** `(g, acc[, groups])` visits `0..groups-1`, dealt to the blocks. */
#define kp_for_independent_groups(...) kp_for_independent_groups_along(KP_DETAIL_RANK1, __VA_ARGS__)
/** kp_for_independent_groups() along x. */
#define kp_for_independent_groups_x(...) kp_for_independent_groups_along(KP_X, __VA_ARGS__)
/** kp_for_independent_groups() along y. */
#define kp_for_independent_groups_y(...) kp_for_independent_groups_along(KP_Y, __VA_ARGS__)
/** kp_for_independent_groups() along z. */
#define kp_for_independent_groups_z(...) kp_for_independent_groups_along(KP_Z, __VA_ARGS__)

/* ---- One group's elements: a single run ---- */

/** An element's index in the grid, and in its group. */
typedef struct kp_element {
    kp_idx global, local;
} kp_element;

/* `first` is where the group starts, and `at` where this thread starts in it. */
KP_INLINE kp_detail_runs kp_detail_group_elements3(int axis, kp_acc acc, kp_idx group, kp_idx n) {
    uint64_t start = (uint64_t)group * (uint64_t)kp_detail_along(kp_extent(acc, KP_BLOCK_ELEMS), axis);
    bool is_inside = n > 0 && start < (uint64_t)n;
    return kp_detail_block_runs3(axis, acc, is_inside ? (kp_idx)start : n, n);
}

KP_INLINE kp_detail_runs kp_detail_group_elements2(int axis, kp_acc acc, kp_idx group) {
    return kp_detail_group_elements3(axis, acc, group, kp_detail_along(kp_extent(acc, KP_GRID_ELEMS), axis));
}

#define KP_DETAIL_FOR_GROUP(e, r, start)                                                                     \
    for (kp_detail_runs r = start; !r.in_body && r.at < r.count; r.in_body = true)                           \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_element e __attribute__((unused)) = {kp_detail_run_first(&r), (kp_idx)r.at},                     \
                      r##_left = {kp_detail_run_length(&r), 0};                                              \
         r##_left.global != 0; ++e.global, ++e.local, --r##_left.global)

/** kp_for_group_elements() along a kp_axis, in a kernel of any rank. */
#define kp_for_group_elements_along(axis, e, ...)                                                            \
    KP_DETAIL_FOR_GROUP(e, kp_detail_loop_##e,                                                               \
                        KP_DETAIL_BY_COUNT(kp_detail_group_elements, axis, __VA_ARGS__))
/** `(e, acc, g[, n])` visits group `g`'s elements below `n`, each as a kp_element. */
#define kp_for_group_elements(...) kp_for_group_elements_along(KP_DETAIL_RANK1, __VA_ARGS__)
/** kp_for_group_elements() along x. */
#define kp_for_group_elements_x(...) kp_for_group_elements_along(KP_X, __VA_ARGS__)
/** kp_for_group_elements() along y. */
#define kp_for_group_elements_y(...) kp_for_group_elements_along(KP_Y, __VA_ARGS__)
/** kp_for_group_elements() along z. */
#define kp_for_group_elements_z(...) kp_for_group_elements_along(KP_Z, __VA_ARGS__)

#endif
