/* Kernels with one fault each. Built with FIXED, each is its corrected twin. A comment with a kernel's name
 * marks the line that must be reported, and one with "other" before the name marks the second line. */
#include "view.h"

#include <kport/kernel.h>
#include <math.h>
#include <string.h>

#ifdef FIXED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#endif
#define MISSING(statement) EITHER((void)0, statement)

#define UNUSED __attribute__((unused))
#define CASE(name) KP_KERNEL void name(UNUSED kp_acc acc, UNUSED float *x, UNUSED float *y, UNUSED view v)
#define THREAD ((int)kp_index(acc, KP_BLOCK_THREADS).x)

/* ---- Bounds ---- */

CASE(writes_one_too_far) {
    kp_for_elements(i, acc, EITHER(N + 1, N))
        y[i] = 1; /* writes_one_too_far */
}

CASE(reads_before_the_start) {
    kp_for_elements(i, acc, EITHER(0, 1), N)
        y[i] = x[i - 1]; /* reads_before_the_start */
}

CASE(forgets_the_overshoot) {
    kp_idx i = kp_index(acc, KP_GRID_ELEMS).x;
    if (EITHER(true, i < N))
        y[i] = 2; /* forgets_the_overshoot */
}

CASE(strays_into_another_allocation) {
    if (kp_once_per_grid(acc))
        x[EITHER(((intptr_t)y - (intptr_t)x) / 4, 0)] = 3; /* strays_into_another_allocation */
}

__attribute__((noinline)) static float element(const view *v, kp_idx i) {
    return v->columns[1].data[i]; /* overruns_through_a_struct */
}

CASE(overruns_through_a_struct) {
    kp_for_elements(i, acc, v.size)
        y[i] = element(&v, EITHER(2 * i, i)); /* other overruns_through_a_struct */
}

CASE(copies_too_much) {
    if (kp_once_per_grid(acc))
        memcpy(y + 1, x, EITHER(N, (N - 1)) * sizeof *x); /* copies_too_much */
}

CASE(counts_outside) {
    kp_for_elements(i, acc, N)
        kp_atomic_add(acc, &y[i + EITHER(1, 0)], 1.0F); /* counts_outside */
}

CASE(walks_off_the_end) {
    for (float *p = y + THREAD; kp_index(acc, KP_GRID_BLOCKS).x == 0 && EITHER(p <= y + N, p < y + N);
         p += THREADS)
        *p = 1; /* walks_off_the_end */
}

CASE(overruns_a_shared_array) {
    KP_SHARED(float, first, EITHER(THREADS - 1, THREADS));
    KP_SHARED(float, second, THREADS);
    second[THREAD] = 1;
    first[THREAD] = second[THREAD]; /* overruns_a_shared_array */
}

static void clear(float *to, int at) {
    to[at] = 0; /* underruns_shared_in_a_helper */
}

CASE(underruns_shared_in_a_helper) {
    KP_SHARED(float, first, THREADS);
    KP_SHARED(float, second, THREADS);
    clear(THREAD % 2 ? first : second, THREAD - EITHER(1, 0)); /* other underruns_shared_in_a_helper */
}

CASE(overruns_dynamic_shared) {
    EITHER(double, float) *slots = kp_shared_dynamic(acc);
    slots[THREAD] = 1; /* overruns_dynamic_shared */
}

CASE(overruns_a_local_array) {
    float hits[8];
    for (int i = 0; i < THREAD % EITHER(10, 9); i++)
        hits[i] = x[i]; /* overruns_a_local_array */
    (void)hits;
}

static const float weights[3] = {1, 2, 3};

CASE(overruns_a_table) {
    kp_for_elements(i, acc, N)
        y[i] = weights[i % EITHER(4, 3)]; /* overruns_a_table */
}

KP_DEVICE_GLOBAL int bins[16];

CASE(overruns_a_device_variable) {
    kp_atomic_add(acc, &bins[THREAD % EITHER(17, 16)], 1); /* overruns_a_device_variable */
}

CASE(reads_misaligned) {
    const char *bytes = (const char *)x;
    if (kp_once_per_grid(acc))
        *y = *(const float *)(bytes + EITHER(2, 4)); /* reads_misaligned */
}

/* ---- Pointers: the host hands these the wrong memory ---- */

CASE(reads_x) {
    kp_for_elements(i, acc, N)
        y[i] = x[i]; /* reads_x */
}

static void put(view v, kp_idx i) {
    v.columns[1].data[i] = 1; /* writes_a_column */
}

CASE(writes_a_column) {
    kp_for_elements(i, acc, N)
        put(v, i); /* other writes_a_column */
}

CASE(follows_a_stored_pointer) {
    kp_for_elements(i, acc, N)
        y[i] = v.table[0][i]; /* follows_a_stored_pointer */
}

/* ---- Shared memory ---- */

CASE(reads_before_the_barrier) {
    KP_SHARED(float, tile, THREADS);
    tile[THREAD] = x[THREAD]; /* reads_before_the_barrier */
    MISSING(kp_sync_block(acc));
    x[N - 1 - THREAD] = tile[THREADS - 1 - THREAD]; /* other reads_before_the_barrier */
}

CASE(reuses_a_tile_too_soon) {
    KP_SHARED(float, tile, THREADS);
    float sum = 0;
    for (int round = 0; round < 2; round++) {
        tile[THREAD] = x[round * THREADS + THREAD]; /* other reuses_a_tile_too_soon */
        kp_sync_block(acc);
        sum += tile[0]; /* reuses_a_tile_too_soon */
        MISSING(kp_sync_block(acc));
    }
    kp_atomic_add(acc, y, sum);
}

CASE(adds_without_an_atomic) {
    KP_SHARED(int, count, 1);
    if (kp_once_per_block(acc))
        *count = 0;
    kp_sync_block(acc);
    EITHER(++*count, kp_atomic_add(acc, count, 1)); /* adds_without_an_atomic */
}

CASE(clears_while_others_add) {
    KP_SHARED(float, total, 1);
    if (kp_once_per_block(acc))
        *total = 0; /* other clears_while_others_add */
    MISSING(kp_sync_block(acc));
    kp_atomic_add(acc, total, 1.0F, KP_SCOPE_BLOCK); /* clears_while_others_add */
}

typedef struct scratch {
    unsigned char *flags;
} scratch;

static void raise_flag(scratch s, int at, unsigned char flag) {
    s.flags[at] = flag; /* shares_a_byte */
}

CASE(shares_a_byte) {
    KP_SHARED(unsigned char, flags, THREADS);
    raise_flag((scratch){flags}, EITHER(THREAD / 2, THREAD), (unsigned char)THREAD);
}

CASE(trusts_the_warp) {
    KP_SHARED(float, sums, THREADS);
    volatile float *partial = sums;
    partial[THREAD] = 1;
    kp_sync_block(acc);
    for (int stride = 16; stride > 0; stride /= 2) {
        if (THREAD < stride)
            partial[THREAD] += partial[THREAD + stride]; /* trusts_the_warp */
        MISSING(kp_sync_block(acc));
    }
}

CASE(hands_over_without_a_fence) {
    KP_SHARED(float, parts, THREADS);
    KP_SHARED(int, done, 1);
    if (kp_once_per_block(acc))
        *done = 0;
    kp_sync_block(acc);
    parts[THREAD] = 1; /* other hands_over_without_a_fence */
    MISSING(kp_fence(acc, KP_SCOPE_BLOCK));
    if (kp_atomic_add(acc, done, 1, KP_SCOPE_BLOCK) == THREADS - 1) {
        kp_fence(acc, KP_SCOPE_BLOCK);
        kp_atomic_add(acc, y, parts[3]); /* hands_over_without_a_fence */
        *done = 0;
    }
}

CASE(never_clears_its_bins) {
    KP_SHARED(int, own, 4);
    if (EITHER(false, THREAD < 4))
        own[THREAD] = 0;
    kp_sync_block(acc);
    kp_atomic_add(acc, &own[THREAD % 4], 1, KP_SCOPE_BLOCK); /* never_clears_its_bins */
}

static float neighbour(const float *tile, int at) {
    return tile[at + 1]; /* reads_a_halo_that_nobody_wrote */
}

CASE(reads_a_halo_that_nobody_wrote) {
    KP_SHARED(float, tile, THREADS + 1);
    for (int i = THREAD; i < THREADS + EITHER(0, 1); i += THREADS)
        tile[i] = x[i];
    kp_sync_block(acc);
    kp_atomic_add(acc, y, neighbour(tile, THREAD));
}

CASE(trusts_the_block_before) {
    float *slots = kp_shared_dynamic(acc);
    if (EITHER(kp_index(acc, KP_GRID_BLOCKS).x == 0, true))
        slots[THREAD] = 1;
    kp_atomic_add(acc, y, slots[THREAD]); /* trusts_the_block_before */
}

/* ---- Barriers and warps ---- */

CASE(returns_before_the_sum) {
    if (kp_index(acc, KP_GRID_THREADS).x >= N)
        return;
    EITHER(kp_block_sum(acc, 1), kp_sync_block_count(acc, true)); /* returns_before_the_sum */
}

static void wait_for_all(kp_acc acc) {
    kp_sync_block(acc); /* waits_in_two_branches */
}

CASE(waits_in_two_branches) {
    if (EITHER(THREAD, kp_index(acc, KP_GRID_BLOCKS).x) % 2) {
        wait_for_all(acc); /* other waits_in_two_branches */
    } else {
        kp_atomic_add(acc, y, 1.0F);
        wait_for_all(acc);
    }
}

CASE(sums_in_an_uneven_loop) {
    for (int i = EITHER(THREAD, 0); i < 100; i += THREADS)
        kp_atomic_add(acc, y, kp_block_sum(acc, x[i])); /* sums_in_an_uneven_loop */
}

CASE(shuffles_in_half_a_warp) {
    float own = x[THREAD];
    if (EITHER(kp_warp_lane(acc) < 16, THREAD < 32))
        own += kp_warp_shuffle_down(acc, own, 16); /* shuffles_in_half_a_warp */
    kp_sync_block(acc);
    kp_atomic_add(acc, y, own);
}

CASE(votes_in_two_branches) {
    if (EITHER(THREAD % 2, THREAD / 32) == 0)
        kp_atomic_add(acc, y, (float)kp_warp_any(acc, x[THREAD] > 0)); /* votes_in_two_branches */
    else
        kp_atomic_add(acc, y, (float)kp_warp_all(acc, x[THREAD] > 0)); /* other votes_in_two_branches */
}

CASE(names_a_lane_that_stays_away) {
    if (kp_warp_lane(acc) < 16)
        kp_warp_sync_masked(acc, EITHER(0x1ffff, 0xffff)); /* names_a_lane_that_stays_away */
    kp_sync_block(acc);
}

CASE(leaves_itself_out_of_its_mask) {
    if (kp_warp_lane(acc) == 0)
        kp_warp_sync_masked(acc, EITHER(2, 1)); /* leaves_itself_out_of_its_mask */
}

CASE(gives_two_masks) {
    int lane = kp_warp_lane(acc);
    if (lane < 2)
        kp_warp_sync_masked(acc, EITHER(3 + 4 * lane, 3)); /* gives_two_masks */
}

CASE(hands_over_past_its_mask) {
    KP_SHARED(float, cells, THREADS);
    cells[THREAD] = 1; /* other hands_over_past_its_mask */
    kp_warp_sync_masked(acc, kp_warp_lane(acc) < 16 ? 0xffff : 0xffff0000);
    kp_atomic_add(acc, y, cells[THREAD ^ EITHER(16, 8)]); /* hands_over_past_its_mask */
}

/* ---- What a CPU allows and a GPU does not ---- */

typedef struct quad {
    _Alignas(16) float v[4];
} quad;

CASE(copies_a_misaligned_struct) {
    quad q = *(const quad *)(x + EITHER(1, 4)); /* copies_a_misaligned_struct */
    kp_atomic_add(acc, y, q.v[THREAD % 4]);
}

CASE(misaligns_in_a_local) {
    _Alignas(16) float own[8] = {1};
    float *at = own + EITHER(1, 4);
    *(quad *)at = *(const quad *)x; /* misaligns_in_a_local */
    kp_atomic_add(acc, y, own[THREAD % 8]);
}

CASE(lends_a_local) {
    KP_SHARED(float *, places, THREADS);
    float own = x[THREAD];
    places[THREAD] = &own; /* other lends_a_local */
    kp_sync_block(acc);
    kp_atomic_add(acc, y, *places[THREAD ^ EITHER(1, 0)]); /* lends_a_local */
    kp_sync_block(acc);
    places[THREAD] = NULL;
}

CASE(lends_a_local_in_a_struct) {
    typedef struct span {
        kp_idx n;
        float *data;
    } span;
    float own[2] = {1, 2};
    span *spans = (span *)x + kp_index(acc, KP_GRID_BLOCKS).x * 2, mine = {2, own};
    if (THREAD < 2)
        spans[THREAD] = mine; /* other lends_a_local_in_a_struct */
    kp_sync_block(acc);
    if (THREAD < 2)
        mine = spans[THREAD ^ EITHER(1, 0)]; /* lends_a_local_in_a_struct */
    kp_atomic_add(acc, y, mine.data[1]);
    kp_sync_block(acc);
}

CASE(counts_at_block_scope) {
    kp_idx word = EITHER(0, kp_index(acc, KP_GRID_BLOCKS).x);
    kp_atomic_add(acc, (int *)y + word, 1, KP_SCOPE_BLOCK); /* counts_at_block_scope */
}

CASE(runs_into_the_next_row) {
    KP_SHARED(float[8], tile, 9);
    int row = THREAD / 8, column = THREAD % 8;
    tile[row][column] = x[THREAD];
    kp_sync_block(acc);
    kp_atomic_add(acc, y, tile[row][(column + 1) % EITHER(9, 8)]); /* runs_into_the_next_row */
}

CASE(runs_into_the_next_member) {
    struct {
        float first[3], second[3];
    } own = {{0}, {0}};
    own.first[THREAD % EITHER(4, 3)] = 1; /* runs_into_the_next_member */
    kp_atomic_add(acc, y, own.second[0]);
}

/* ---- Limits ---- */

CASE(has_a_small_array_and_a_barrier) {
    float own[40] = {0};
    own[THREAD % 40] = x[THREAD];
    kp_sync_block(acc);
    kp_atomic_add(acc, y, own[(int)x[0]]);
}

CASE(has_too_much_static_shared) { /* has_too_much_static_shared */
    KP_SHARED(float, tile, EITHER(13000, 12000));
    tile[THREAD] = 1;
}

CASE(has_too_much_stack) { /* has_too_much_stack */
    float history[EITHER(40000, 4000)];
    history[THREAD] = 1;
    kp_atomic_add(acc, y, history[THREAD]);
}

KP_KERNEL_3D void takes_any_shape(kp_acc acc, float *x, float *y, view v) { /* takes_any_shape */
    (void)acc, (void)x, (void)y, (void)v;
}

/* ---- Odd, and correct ---- */

typedef struct padded {
    char tag;
    double weight;
    unsigned low : 3, high : 5;
} padded;

static const char *const names[] = {"even", "odd"};

/* Padding is copied though nobody wrote it, and pointers stray outside their arrays between accesses. */
CASE(is_odd_and_correct) {
    KP_SHARED(padded, records, THREADS);
    KP_SHARED(int, quotients, THREADS);
    records[THREAD].tag = names[THREAD % 2][0];
    records[THREAD].weight = remquo(THREAD, 3, &quotients[THREAD]);
    records[THREAD].low = 1;
    records[THREAD].high = 2;
    kp_sync_block(acc);
    padded next = records[(THREAD + 1) % THREADS];
    const float *from_one = x - 1, *end = x + N;
    int whole = next.tag + next.low + next.high + quotients[(THREAD + 1) % THREADS];
    kp_atomic_add(acc, y, (float)(next.weight + whole) + from_one[THREAD + 1] + end[-1 - THREAD]);
}
