#include "types.h"

#include <kport/kernel.h>

#define VISIT(a, b, c)                                                                                       \
    {                                                                                                        \
        if ((a) == w->skipped)                                                                               \
            continue;                                                                                        \
        if (t->count == w->break_count)                                                                      \
            break;                                                                                           \
        note_visit(t, a, b, c);                                                                              \
    }

/* LOOP(name, arguments...) spells one of the four families of loops. */
#define WALK(name, LOOP)                                                                                     \
    static void name(kp_acc acc, const walk *w, trail *t) {                                                  \
        kp_idx first = w->first.x, n = w->end.x;                                                             \
        switch (w->form) {                                                                                   \
        case ELEMENTS_0:                                                                                     \
            LOOP(kp_for_elements, i, acc)                                                                    \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        case ELEMENTS_1:                                                                                     \
            LOOP(kp_for_elements, i, acc, n)                                                                 \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        case ELEMENTS_2:                                                                                     \
            LOOP(kp_for_elements, i, acc, first, n)                                                          \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        case GROUP_ELEMENTS_0:                                                                               \
            LOOP(kp_for_groups, g, acc)                                                                      \
                LOOP(kp_for_group_elements, e, acc, g)                                                       \
                    VISIT(e.global, e.local, g)                                                              \
            break;                                                                                           \
        case GROUP_ELEMENTS_1:                                                                               \
            LOOP(kp_for_groups, g, acc, n)                                                                   \
                LOOP(kp_for_group_elements, e, acc, g, n)                                                    \
                    VISIT(e.global, e.local, g)                                                              \
            break;                                                                                           \
        case GIVEN_GROUP:                                                                                    \
            LOOP(kp_for_group_elements, e, acc, first, n)                                                    \
                VISIT(e.global, e.local, first)                                                              \
            break;                                                                                           \
        case INDEPENDENT_GROUPS_0:                                                                           \
            LOOP(kp_for_independent_groups, g, acc)                                                          \
                VISIT(g, 0, 0)                                                                               \
            break;                                                                                           \
        case INDEPENDENT_GROUPS_1:                                                                           \
            LOOP(kp_for_independent_groups, g, acc, n)                                                       \
                VISIT(g, 0, 0)                                                                               \
            break;                                                                                           \
        case INDEPENDENT_ELEMENTS_0:                                                                         \
            LOOP(kp_for_independent_group_elements, i, acc)                                                  \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        case INDEPENDENT_ELEMENTS_1:                                                                         \
            LOOP(kp_for_independent_group_elements, i, acc, n)                                               \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        default:                                                                                             \
            LOOP(kp_for_independent_group_elements, i, acc, first, n)                                        \
                VISIT(i, 0, 0)                                                                               \
            break;                                                                                           \
        }                                                                                                    \
    }

#define PLAIN(loop, ...) loop(__VA_ARGS__)
#define ALONG(loop, ...) loop##_along(w->axis, __VA_ARGS__)
#define ON_X(loop, ...) loop##_x(__VA_ARGS__)
#define ON_Y(loop, ...) loop##_y(__VA_ARGS__)
#define ON_Z(loop, ...) loop##_z(__VA_ARGS__)
WALK(walk_plain, PLAIN)
WALK(walk_along, ALONG)
WALK(walk_x, ON_X)
WALK(walk_y, ON_Y)
WALK(walk_z, ON_Z)

static void walk_box(kp_acc acc, const walk *w, trail *t) {
    if (w->form == BOX_0) {
        kp_for_elements_nd(p, acc)
            VISIT(p.x, p.y, p.z)
    } else if (w->form == BOX_1) {
        kp_for_elements_nd(p, acc, w->end)
            VISIT(p.x, p.y, p.z)
    } else {
        kp_for_elements_nd(p, acc, w->first, w->end)
            VISIT(p.x, p.y, p.z)
    }
}

static void leave_trail(kp_acc acc, trail t, trail *trails) {
    kp_vec at = kp_index(acc, KP_GRID_THREADS), size = kp_extent(acc, KP_GRID_THREADS);
    trails[(at.z * size.y + at.y) * size.x + at.x] = t;
}

KP_KERNEL void walk_1d(kp_acc acc, walk w, trail *trails) {
    trail t = {0, 0};
    if (w.form >= BOX_0)
        walk_box(acc, &w, &t);
    else
        walk_plain(acc, &w, &t);
    leave_trail(acc, t, trails);
}

KP_KERNEL_2D void walk_2d(kp_acc acc, walk w, trail *trails) {
    trail t = {0, 0};
    if (w.form >= BOX_0)
        walk_box(acc, &w, &t);
    else if (w.axis == KP_X)
        walk_x(acc, &w, &t);
    else
        walk_y(acc, &w, &t);
    leave_trail(acc, t, trails);
}

KP_KERNEL_3D void walk_3d(kp_acc acc, walk w, trail *trails) {
    trail t = {0, 0};
    if (w.form >= BOX_0)
        walk_box(acc, &w, &t);
    else if (w.names_axis && w.axis == KP_Z)
        walk_z(acc, &w, &t);
    else
        walk_along(acc, &w, &t);
    leave_trail(acc, t, trails);
}

KP_KERNEL_3D void number_box(kp_acc acc, kp_vec size, int *out) {
    kp_for_elements_nd(p, acc, size)
        out[(p.z * size.y + p.y) * size.x + p.x] += (int)(p.x + 1000 * p.y + 1000000 * p.z) + 1;
}

static kp_idx counted(kp_idx value, int *count) {
    ++*count;
    return value;
}

/* One thread runs this. */
KP_KERNEL void loop_statements(kp_acc acc, int *out) {
    kp_for_elements(i, (counted(0, &out[0]), acc), counted(1, &out[0]), counted(4, &out[0]))
        kp_for_independent_group_elements(j, acc, kp_min(counted(3, &out[1]), kp_max(i, 2)))
            out[2]++;
    if (out[0] < 0)
        kp_for_elements(i, acc, 5)
            out[3] = -1;
    else
        out[3] = (int)(kp_round_up(7, 4) + 100 * kp_divide_up(9, 4));
    kp_for_elements(i, acc, 100) {
        if (i == 6)
            return;
        out[4]++;
    }
    out[4] = -1;
}

/* Few threads touch memory: those whose share is not the usual one, and those at the very end. */
KP_KERNEL void count_elements(kp_acc acc, kp_idx n, kp_idx usual, int64_t *excess, int64_t *largest_index) {
    kp_idx count = 0, last = -1;
    kp_for_elements(i, acc, n) {
        count++;
        last = i;
    }
    if (count != usual)
        kp_atomic_add(acc, excess, count - usual);
    if (last > n - 100)
        kp_atomic_max(acc, largest_index, last);
}

KP_KERNEL KP_MAX_BLOCK(512) void at_most_512(kp_acc acc, kp_idx n, int *x) {
    kp_for_elements(i, acc, n)
        x[i] = (int)kp_extent(acc, KP_BLOCK_ELEMS).x;
}

static size_t two_words_each(const kp_workdiv *div, kp_idx last, int *out) {
    (void)last, (void)out;
    return 2 * sizeof(int) * (size_t)(div->threads.x * div->elems.x);
}

static kp_schedule in_pairs(const kp_workdiv *div, kp_idx last, int *out) {
    (void)div, (void)out;
    return (kp_schedule){KP_SCHEDULE_DYNAMIC, last < 0 ? -1 : 2};
}

KP_KERNEL KP_SHARED_BYTES_FN(two_words_each)
    KP_SCHEDULE_FN(in_pairs) void sized_by_host(kp_acc acc, kp_idx last, int *out) {
    int *words = (int *)kp_shared_dynamic(acc);
    kp_for_independent_group_elements(i, acc, last + 1)
        words[i] = (int)i;
    kp_sync_block(acc);
    if (kp_once_per_block(acc))
        out[kp_index(acc, KP_GRID_BLOCKS).x] = words[last];
}

KP_KERNEL KP_SCHEDULE(KP_SCHEDULE_STATIC, 3) void take_turns(kp_acc acc, int *next, int *turns) {
    if (kp_once_per_block(acc))
        turns[kp_index(acc, KP_GRID_BLOCKS).x] = kp_atomic_add(acc, next, 1);
}
