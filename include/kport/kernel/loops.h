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
#define KP_DETAIL_NO_UNROLL _Pragma("nounroll")
/* kportcc's vectoriser knows the loop by this. `#pragma clang loop` would expand a source's macros. */
#define KP_DETAIL_OVER_ELEMENTS _Pragma("nounroll_and_jam")
#else
#define KP_DETAIL_OVER_ELEMENTS
#define KP_DETAIL_NO_UNROLL
#endif

/* ---- Runs of `elems` indices, `stride` apart ---- */

typedef struct kp_detail_runs {
    uint64_t __first, __at, __count, __elems, __stride;
    bool __in_body;
} kp_detail_runs;

KP_INLINE kp_detail_runs kp_detail_make_runs(kp_idx __thread_id, kp_idx __threads, kp_idx __elems,
                                             kp_idx __first, kp_idx __end) {
    kp_detail_runs __runs = {(uint64_t)__first,
                             (uint64_t)(__thread_id * __elems),
                             __end > __first ? (uint64_t)__end - (uint64_t)__first : 0,
                             (uint64_t)__elems,
                             (uint64_t)(__threads * __elems),
                             false};
    return __runs;
}

KP_INLINE kp_idx kp_detail_run_first(const kp_detail_runs *__runs) {
    return (kp_idx)(__runs->__first + __runs->__at);
}

/* A loop that counts this down has a trip count that is cheap enough for LLVM to unroll it. */
KP_INLINE kp_idx kp_detail_run_length(const kp_detail_runs *__runs) {
    uint64_t __left = __runs->__count - __runs->__at;
    bool __is_single = __builtin_constant_p(__runs->__elems) && __runs->__elems == 1;
    return (kp_idx)(__is_single || __runs->__elems < __left ? __runs->__elems : __left);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs3(int __axis, kp_acc __acc, kp_idx __first, kp_idx __end) {
    return kp_detail_make_runs(kp_detail_along(__acc->__grid_thread, __axis),
                               kp_detail_along(__acc->__grid_threads, __axis),
                               kp_detail_along(__acc->__elems, __axis), __first, __end);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs2(int __axis, kp_acc __acc, kp_idx __end) {
    return kp_detail_grid_runs3(__axis, __acc, 0, __end);
}

KP_INLINE kp_detail_runs kp_detail_grid_runs1(int __axis, kp_acc __acc) {
    return kp_detail_grid_runs2(__axis, __acc, kp_detail_along(kp_extent(__acc, KP_GRID_ELEMS), __axis));
}

KP_INLINE kp_detail_runs kp_detail_block_runs3(int __axis, kp_acc __acc, kp_idx __first, kp_idx __end) {
    return kp_detail_make_runs(kp_detail_along(__acc->__thread_id, __axis),
                               kp_detail_along(__acc->__threads, __axis),
                               kp_detail_along(__acc->__elems, __axis), __first, __end);
}

KP_INLINE kp_detail_runs kp_detail_block_runs2(int __axis, kp_acc __acc, kp_idx __end) {
    return kp_detail_block_runs3(__axis, __acc, 0, __end);
}

KP_INLINE kp_detail_runs kp_detail_block_runs1(int __axis, kp_acc __acc) {
    return kp_detail_block_runs2(__axis, __acc, kp_detail_along(kp_extent(__acc, KP_BLOCK_ELEMS), __axis));
}

/* Calls name1, name2 or name3, by how many arguments follow the axis. */
#define KP_DETAIL_BY_COUNT(name, axis, ...)                                                                  \
    KP_DETAIL_FOURTH(__VA_ARGS__, name##3, name##2, name##1, 0)(axis, __VA_ARGS__)

#define KP_DETAIL_RANK1 (kp_detail_uses_rank1(), KP_X)

#define KP_DETAIL_FOR_RUNS(i, r, start)                                                                      \
    KP_DETAIL_NO_UNROLL                                                                                      \
    for (kp_detail_runs r = start; !r.__in_body && r.__at < r.__count; r.__at += r.__stride)                 \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_idx i __attribute__((__unused__)) = kp_detail_run_first(&r),                                     \
                  r##_left = kp_detail_run_length(&r);                                                       \
         (r.__in_body = r##_left != 0); ++i, --r##_left)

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

/* ---- A box: one axis goes in runs, mostly x, and the others one index at a time ---- */

typedef struct kp_detail_box {
    kp_detail_runs x, y, z;
    uint64_t __x_start, __y_start, __y_step, __z_step;
    int __axis;
} kp_detail_box;

KP_INLINE kp_detail_box kp_detail_box3(int __ignored, kp_acc __acc, kp_vec __first, kp_vec __end) {
    (void)__ignored;
    kp_detail_runs x = kp_detail_grid_runs3(KP_X, __acc, __first.x, __end.x),
                   y = kp_detail_grid_runs3(KP_Y, __acc, __first.y, __end.y);
    kp_detail_box __box = {
        x, y, kp_detail_grid_runs3(KP_Z, __acc, __first.z, __end.z), x.__at, y.__at, 0, 0, __acc->__box_axis};
    kp_detail_uses_box();
    /* A thread with no share of a row must not walk through all the rows to find that out. */
    if (x.__at >= x.__count || y.__at >= y.__count)
        __box.z.__count = 0;
    return __box;
}

KP_INLINE kp_detail_box kp_detail_box2(int __ignored, kp_acc __acc, kp_vec __end) {
    return kp_detail_box3(__ignored, __acc, KP_AT(0), __end);
}

KP_INLINE kp_detail_box kp_detail_box1(int __ignored, kp_acc __acc) {
    return kp_detail_box2(__ignored, __acc, kp_extent(__acc, KP_GRID_ELEMS));
}

/* `*step` counts within the run, which these indices do not pass. */
KP_INLINE void kp_detail_step(kp_detail_runs *__runs, uint64_t *__step, uint64_t __indices) {
    bool __ends_run = __runs->__elems == 1 || *__step + __indices == __runs->__elems;
    *__step = __ends_run ? 0 : *__step + __indices;
    __runs->__at += __ends_run ? __runs->__stride - __runs->__elems + __indices : __indices;
}

KP_INLINE bool kp_detail_is_only_run(const kp_detail_runs *__runs, uint64_t __start) {
    return __runs->__count - __start <= __runs->__stride;
}

/* The rows and the planes that the innermost loop takes. A whole run keeps the order only if the thread has
 * one index of each axis before. They have no branch, so that kportcc sees that each loop only counts. */
KP_INLINE uint64_t kp_detail_box_rows(const kp_detail_box *__box) {
    const uint64_t __run = (uint64_t)kp_detail_run_length(&__box->y);
    const bool __is_column = kp_detail_is_only_run(&__box->x, __box->__x_start);
    return __is_column && __box->__axis == KP_Y ? __run : 1;
}

KP_INLINE uint64_t kp_detail_box_planes(const kp_detail_box *__box) {
    const uint64_t __run = (uint64_t)kp_detail_run_length(&__box->z);
    const bool __is_column = kp_detail_is_only_run(&__box->x, __box->__x_start);
    const bool __is_row = kp_detail_is_only_run(&__box->y, __box->__y_start);
    return __is_column && __is_row && __box->__axis == KP_Z ? __run : 1;
}

KP_INLINE kp_idx kp_detail_box_run(const kp_detail_box *__box) {
    if (__box->__axis == KP_X)
        return kp_detail_run_length(&__box->x);
    return (kp_idx)(__box->__axis == KP_Y ? kp_detail_box_rows(__box) : kp_detail_box_planes(__box));
}

#define KP_DETAIL_FOR_BOX(p, b, start)                                                                       \
    KP_DETAIL_NO_UNROLL                                                                                      \
    for (kp_detail_box b = start; !b.x.__in_body && b.z.__at < b.z.__count;                                  \
         kp_detail_step(&b.z, &b.__z_step, kp_detail_box_planes(&b)))                                        \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (b.y.__at = b.__y_start, b.__y_step = 0; !b.x.__in_body && b.y.__at < b.y.__count;                   \
         kp_detail_step(&b.y, &b.__y_step, kp_detail_box_rows(&b)))                                          \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (b.x.__at = b.__x_start; !b.x.__in_body && b.x.__at < b.x.__count; b.x.__at += b.x.__stride)         \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_vec p __attribute__((__unused__)) = {kp_detail_run_first(&b.x), kp_detail_run_first(&b.y),       \
                                                 kp_detail_run_first(&b.z)},                                 \
                  b##_left = {kp_detail_box_run(&b), 0, 0};                                                  \
         (b.x.__in_body = b##_left.x != 0);                                                                  \
         p.x += b.__axis == KP_X, p.y += b.__axis == KP_Y, p.z += b.__axis == KP_Z, --b##_left.x)

/** `(p, acc[[, first], end])` visits each `kp_vec p` of a box, once in the grid. */
#define kp_for_elements_nd(p, ...)                                                                           \
    KP_DETAIL_FOR_BOX(p, kp_detail_loop_##p, KP_DETAIL_BY_COUNT(kp_detail_box, 0, __VA_ARGS__))

/* ---- Groups, which are dealt to blocks as single elements are to threads ---- */

KP_INLINE kp_detail_runs kp_detail_independent_groups2(int __axis, kp_acc __acc, kp_idx __groups) {
    return kp_detail_make_runs(kp_detail_along(__acc->__block, __axis),
                               kp_detail_along(__acc->__blocks, __axis), 1, 0, __groups);
}

KP_INLINE kp_detail_runs kp_detail_independent_groups1(int __axis, kp_acc __acc) {
    return kp_detail_independent_groups2(__axis, __acc, kp_detail_along(__acc->__blocks, __axis));
}

KP_INLINE kp_detail_runs kp_detail_groups2(int __axis, kp_acc __acc, kp_idx __n) {
    return kp_detail_independent_groups2(
        __axis, __acc, kp_detail_divide_up(__n, kp_detail_along(kp_extent(__acc, KP_BLOCK_ELEMS), __axis)));
}

KP_INLINE kp_detail_runs kp_detail_groups1(int __axis, kp_acc __acc) {
    return kp_detail_independent_groups1(__axis, __acc);
}

#define KP_DETAIL_FOR_GROUPS(g, r, start)                                                                    \
    for (kp_detail_runs r = start; !r.__in_body; r.__in_body = true)                                         \
        KP_DETAIL_NO_UNROLL                                                                                  \
    for (kp_idx g __attribute__((__unused__)) = (kp_idx)r.__at; r.__at < r.__count;                          \
         g = (kp_idx)(r.__at += r.__stride))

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
KP_INLINE kp_detail_runs kp_detail_group_elements3(int __axis, kp_acc __acc, kp_idx __group, kp_idx __n) {
    uint64_t __start =
        (uint64_t)__group * (uint64_t)kp_detail_along(kp_extent(__acc, KP_BLOCK_ELEMS), __axis);
    bool __is_inside = __n > 0 && __start < (uint64_t)__n;
    return kp_detail_block_runs3(__axis, __acc, __is_inside ? (kp_idx)__start : __n, __n);
}

KP_INLINE kp_detail_runs kp_detail_group_elements2(int __axis, kp_acc __acc, kp_idx __group) {
    return kp_detail_group_elements3(__axis, __acc, __group,
                                     kp_detail_along(kp_extent(__acc, KP_GRID_ELEMS), __axis));
}

#define KP_DETAIL_FOR_GROUP(e, r, start)                                                                     \
    for (kp_detail_runs r = start; !r.__in_body && r.__at < r.__count; r.__in_body = true)                   \
        KP_DETAIL_OVER_ELEMENTS                                                                              \
    for (kp_element e __attribute__((__unused__)) = {kp_detail_run_first(&r), (kp_idx)r.__at},               \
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
