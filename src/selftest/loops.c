/* Holds each loop against a serial model that asks of every index whose it is. */
#include "harness.h"
#include "loops.kp.h"

static kp_idx along(kp_vec v, int axis) {
    return axis == KP_X ? v.x : axis == KP_Y ? v.y : v.z;
}

typedef struct walker {
    const walk *w;
    kp_workdiv div;
    kp_vec grid_thread;
    trail trail;
} walker;

/* False at a `break`. */
static bool visit(walker *m, kp_idx a, kp_idx b, kp_idx c) {
    if (a == m->w->skipped)
        return true;
    if (m->trail.count == m->w->break_count)
        return false;
    note_visit(&m->trail, a, b, c);
    return true;
}

static void model_runs(walker *m, kp_idx first, kp_idx end, kp_idx run, kp_idx takers, kp_idx taker) {
    for (kp_idx i = first; i < end; i++)
        if ((i - first) / run % takers == taker && !visit(m, i, 0, 0))
            return;
}

static void model_group(walker *m, kp_idx group, kp_idx n, kp_idx threads, kp_idx elems, kp_idx thread) {
    for (kp_idx local = 0; local < threads * elems; local++) {
        kp_idx global = group * threads * elems + local;
        if (global < n && local / elems == thread && !visit(m, global, local, group))
            return;
    }
}

static bool owns(const walker *m, kp_vec first, kp_vec p) {
    for (int axis = 0; axis < 3; axis++)
        if ((along(p, axis) - along(first, axis)) / along(m->div.elems, axis) %
                (along(m->div.blocks, axis) * along(m->div.threads, axis)) !=
            along(m->grid_thread, axis))
            return false;
    return true;
}

static void model_box(walker *m) {
    kp_vec first = m->w->form == BOX_2 ? m->w->first : KP_AT(0);
    kp_vec end = m->w->form == BOX_0 ? kp_workdiv_extent(m->div, KP_GRID_ELEMS) : m->w->end;
    for (kp_idx z = first.z; z < end.z; z++)
        for (kp_idx y = first.y; y < end.y; y++)
            for (kp_idx x = first.x; x < end.x; x++)
                if (owns(m, first, KP_AT(x, y, z)) && !visit(m, x, y, z))
                    return;
}

static void model(walker *m) {
    const walk *w = m->w;
    kp_idx blocks = along(m->div.blocks, w->axis), threads = along(m->div.threads, w->axis),
           elems = along(m->div.elems, w->axis);
    kp_idx own = along(m->grid_thread, w->axis), block = own / threads, thread = own % threads;
    kp_idx first = w->first.x, n = w->form == GROUP_ELEMENTS_0 ? blocks * threads * elems : w->end.x;
    switch (w->form) {
    case ELEMENTS_0: model_runs(m, 0, blocks * threads * elems, elems, blocks * threads, own); break;
    case ELEMENTS_1: model_runs(m, 0, n, elems, blocks * threads, own); break;
    case ELEMENTS_2: model_runs(m, first, n, elems, blocks * threads, own); break;
    case GROUP_ELEMENTS_0:
    case GROUP_ELEMENTS_1:
        for (kp_idx group = 0; group * threads * elems < n; group++)
            if (group % blocks == block)
                model_group(m, group, n, threads, elems, thread);
        break;
    case GIVEN_GROUP: model_group(m, first, n, threads, elems, thread); break;
    case INDEPENDENT_GROUPS_0: model_runs(m, 0, blocks, 1, blocks, block); break;
    case INDEPENDENT_GROUPS_1: model_runs(m, 0, n, 1, blocks, block); break;
    case INDEPENDENT_ELEMENTS_0: model_runs(m, 0, threads * elems, elems, threads, thread); break;
    case INDEPENDENT_ELEMENTS_1: model_runs(m, 0, n, elems, threads, thread); break;
    case INDEPENDENT_ELEMENTS_2: model_runs(m, first, n, elems, threads, thread); break;
    default: model_box(m);
    }
}

static const trail *check_walk(int rank, kp_workdiv div, walk w) {
    kp_vec grid = kp_workdiv_extent(div, KP_GRID_THREADS);
    trail *trails = ZEROS(trail, volume(grid));
    OK((rank == 1   ? walk_1d_launch
        : rank == 2 ? walk_2d_launch
                    : walk_3d_launch)(queue, kp_exact(div), w, trails));
    trails = FETCH(trails, volume(grid));
    for (kp_idx i = 0; i < volume(grid); i++) {
        walker m = {&w, div, {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y}, {0, 0}};
        model(&m);
        if (m.trail.count == trails[i].count && m.trail.hash == trails[i].hash)
            continue;
        char text[256];
        kp_workdiv_format(div, text, sizeof text);
        fail_case(__FILE__, __LINE__,
                  "rank %d, form %d, axis %d, %ld..%ld, %s: thread %ld made %lu visits, and the model %lu",
                  rank, w.form, w.axis, w.first.x, w.end.x, text, i, trails[i].count, m.trail.count);
    }
    return trails;
}

static kp_vec draw_vec(int rank, kp_idx least, kp_idx most, kp_idx rest) {
    kp_idx x = draw(least, most), y = draw(least, most), z = draw(least, most);
    return KP_VEC(x, rank > 1 ? y : rest, rank > 2 ? z : rest);
}

CASE(each_loop_gives_each_index_to_its_owner) {
    for (int round = 0; round < (is_long_run ? 3000 : 420); round++) {
        int rank = round / LOOP_FORMS % 3 + 1;
        kp_idx most = rank == 1 ? 7 : 3;
        kp_workdiv div = {draw_vec(rank, 1, most, 1), KP_VEC(1), KP_VEC(1)};
        if (draw(0, 2))
            div.threads = draw_vec(rank, 1, most, 1);
        if (draw(0, 2))
            div.elems = draw_vec(rank, 1, most, 1);
        walk w = {.form = (loop_form)(round % LOOP_FORMS), .axis = (int)draw(0, rank - 1)};
        w.names_axis = draw(0, 1);
        w.first = draw_vec(3, w.form == GIVEN_GROUP ? 0 : -3, 4, 0);
        w.end = draw_vec(3, -1, 11, 0);
        w.end.x = w.form < BOX_0 && draw(0, 3) ? draw(0, 500) : w.end.x;
        w.skipped = draw(0, 9);
        w.break_count = draw(0, 3) ? UINT64_MAX : (uint64_t)draw(0, 5);
        check_walk(rank, div, w);
    }
}

static walk plain_walk(loop_form form, kp_idx first, kp_idx end) {
    return (walk){
        .form = form, .first = KP_AT(first), .end = KP_VEC(end), .skipped = -1, .break_count = UINT64_MAX};
}

CASE(groups_are_dealt_to_blocks_in_turn) {
    const uint64_t on_4[] = {128, 128, 80, 64}, on_8[] = {64, 64, 64, 64, 64, 64, 16, 0};
    for (kp_idx blocks = 4; blocks <= 8; blocks += 4) {
        kp_workdiv div = {KP_VEC(blocks), KP_VEC(1), KP_VEC(64)};
        const trail *elements = check_walk(1, div, plain_walk(GROUP_ELEMENTS_1, 0, 400));
        const trail *groups = check_walk(1, div, plain_walk(INDEPENDENT_GROUPS_1, 0, 7));
        for (kp_idx block = 0; block < blocks; block++) {
            EQUAL(elements[block].count, (blocks == 4 ? on_4 : on_8)[block]);
            EQUAL(groups[block].count, (elements[block].count + 63) / 64);
        }
        check_walk(1, (kp_workdiv){KP_VEC(blocks), KP_VEC(64), KP_VEC(1)},
                   plain_walk(GROUP_ELEMENTS_1, 0, 400));
    }
}

CASE(bounds_at_the_edges_give_each_index_once_or_none) {
    const kp_workdiv divisions[] = {{KP_VEC(3), KP_VEC(4), KP_VEC(5)},
                                    {KP_VEC(3), KP_VEC(1), KP_VEC(20)},
                                    {KP_VEC(3), KP_VEC(20), KP_VEC(1)}};
    const kp_idx bounds[][2] = {{0, 19},
                                {0, 20},
                                {0, 21},
                                {0, 61},
                                {20, 20},
                                {21, 20},
                                {INT64_MAX - 70, INT64_MAX},
                                {INT64_MAX - 1, INT64_MAX},
                                {INT64_MIN, INT64_MIN + 9},
                                {INT64_MAX, INT64_MIN}};
    for (size_t d = 0; d < COUNT(divisions); d++) {
        for (size_t b = 0; b < COUNT(bounds); b++) {
            check_walk(1, divisions[d], plain_walk(ELEMENTS_2, bounds[b][0], bounds[b][1]));
            check_walk(1, divisions[d], plain_walk(INDEPENDENT_ELEMENTS_2, bounds[b][0], bounds[b][1]));
            check_walk(1, divisions[d], plain_walk(BOX_2, bounds[b][0], bounds[b][1]));
        }
        EQUAL(check_walk(1, divisions[d], plain_walk(GIVEN_GROUP, 3, 60))->count, 0);
    }
}

CASE(a_box_is_covered_once) {
    const kp_vec sizes[] = {{1, 1, 1},  {700, 1, 1},  {1, 300, 1},  {67, 33, 1},
                            {3, 5, 70}, {130, 9, 11}, {9001, 23, 5}};
    for (const kp_vec *size = sizes; size < sizes + COUNT(sizes); size++) {
        int *out = ZEROS(int, volume(*size));
        OK(number_box_launch(queue, kp_over_nd(*size), *size, out));
        OK(number_box_launch(queue, kp_frames_nd(KP_VEC(2, 3, 2), KP_VEC(8, 2, 2)), *size, out));
        OK(number_box_launch(queue, kp_threads_nd(KP_VEC(2, 3, 2), KP_VEC(8, 2, 2)), *size, out));
        out = FETCH(out, volume(*size));
        for (kp_idx i = 0; i < volume(*size); i++)
            EQUAL(out[i],
                  3 * (i % size->x + 1000 * (i / size->x % size->y) + 1000000 * (i / size->x / size->y) + 1));
    }
}

CASE(loops_are_statements_that_evaluate_once) {
    int *out = ZEROS(int, 5);
    OK(loop_statements_launch(queue, kp_threads(1, 1), out));
    CHECK(!memcmp(FETCH(out, 5), (int[]){3, 3, 7, 308, 6}, 5 * sizeof(int)));
}

static void count_past_2_to_the_32(kp_launch launch) {
    need_features(KP_FEATURE_ATOMIC64);
    const kp_idx n = ((kp_idx)1 << 32) + 5;
    kp_idx threads =
        kp_workdiv_extent(division_of(kernel_of(count_elements_kernel), launch), KP_GRID_THREADS).x;
    int64_t *out = ZEROS(int64_t, 2);
    OK(count_elements_launch(queue, launch, n, n / threads, &out[0], &out[1]));
    out = FETCH(out, 2);
    EQUAL(n / threads * threads + out[0], n);
    EQUAL(out[1], n - 1);
}

CASE(indices_pass_2_to_the_32_in_long_runs) {
    count_past_2_to_the_32(kp_exact((kp_workdiv){KP_VEC(64), KP_VEC(32), KP_VEC(100000)}));
}

CASE_OF_KIND(indices_pass_2_to_the_32_with_kp_over, LONG_CASE) {
    count_past_2_to_the_32(kp_over(((kp_idx)1 << 32) + 5));
}
