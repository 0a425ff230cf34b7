#include "harness.h"
#include "warps.kp.h"

enum { THREADS = 128 };

typedef kp_status warp_launcher(kp_queue *, kp_launch, int, lane_result *);

static int source(int thread, int width, int lane) {
    return lane >= 0 && lane < width ? thread - thread % width + lane : thread;
}

static void check_lane(const lane_result *r, int thread, int size, int ones) {
    int lane = thread % size, first = thread - lane, four = size < 4 ? size : 4, eight = size < 8 ? size : 8;
    uint64_t all_lanes = UINT64_MAX >> (64 - size);
    EQUAL(r->size, size);
    EQUAL(r->lane, lane);
    EQUAL(r->ballot, 0x9249249249249249U & all_lanes);
    EQUAL(r->active, all_lanes);
    EQUAL(r->all, first + size <= ones);
    EQUAL(r->any, first < ones);
    EQUAL(r->from_index, source(thread, four, 1));
    EQUAL(r->from_up, source(thread, size, lane - 2));
    EQUAL(r->from_down, source(thread, eight, lane % eight + 3));
    EQUAL(r->from_xor, (int64_t)source(thread, size, lane ^ 5) << 33 | 1);
    EQUAL(r->from_outside, thread);
    EQUAL(r->scan, thread < ones ? thread + 1 : ones);
}

static void check_warps(kp_status (*get)(kp_device *, kp_kernel **), warp_launcher *launcher, int size) {
    need_features(KP_FEATURE_WARP);
    if (!(info.warp_sizes & (uint32_t)size)) {
        FAILS(launcher(queue, kp_threads(1, THREADS), 0, NULL), KP_ERR_UNSUPPORTED, "warp sizes");
        return;
    }
    kp_kernel *kernel = kernel_of(get);
    EQUAL(attrs_of(kernel).warp_size, size);
    CHECK(size == 1 || (division_of(kernel, kp_over(100000)).elems.x == 1 &&
                        division_of(kernel, kp_frames(2, THREADS)).elems.x == 1));
    const int counts[] = {0, 1, 31, 33, 63, 65};
    for (size_t i = 0; i < COUNT(counts); i++) {
        lane_result *results = ZEROS(lane_result, THREADS);
        OK(launcher(queue, kp_threads_nd(KP_VEC(1), i % 2 ? KP_VEC(THREADS) : KP_VEC(8, THREADS / 8)),
                    counts[i], results));
        results = FETCH(results, THREADS);
        for (int thread = 0; thread < THREADS; thread++)
            check_lane(&results[thread], thread, size, counts[i]);
    }
}

CASE(warps_work_at_the_devices_size) {
    check_warps(any_warp_kernel, any_warp_launch, info.warp_size);
}

CASE(a_warp_that_is_not_full_has_only_its_lanes) {
    need_features(KP_FEATURE_WARP);
    ONLY_IF(info.warp_sizes & 32, "the device has no warps of 32");
    lane_result *results = ZEROS(lane_result, 37);
    OK(warp_of_32_launch(queue, kp_threads(1, 37), 37, results));
    const lane_result *last = &FETCH(results, 37)[36];
    CHECK(last->active == 0x1f && last->ballot == 9 && last->all && last->from_down == 36 &&
          last->scan == 37);
}

CASE(warps_of_32_work_or_are_refused_alone) {
    check_warps(warp_of_32_kernel, warp_of_32_launch, 32);
}

CASE(warps_of_64_work_or_are_refused_alone) {
    check_warps(warp_of_64_kernel, warp_of_64_launch, 64);
}

/* The caller itself, unless that lane exists and has the same mask. */
static int masked_source(int thread, int size, int other) {
    int lane = thread % size;
    return other >= 0 && other < size && !(other % 3) == !(lane % 3) ? thread - lane + other : thread;
}

CASE(masked_forms_need_and_see_only_their_lanes) {
    need_features(KP_FEATURE_WARP);
    ONLY_IF(info.warp_sizes & (32 | 64), "the device has no warps of 32 or 64");
    int size = attrs_of(kernel_of(two_masks_kernel)).warp_size;
    masked_result *results = ZEROS(masked_result, THREADS);
    OK(two_masks_launch(queue, kp_threads(1, THREADS), results));
    results = FETCH(results, THREADS);
    for (int thread = 0; thread < THREADS; thread++) {
        const masked_result *r = &results[thread];
        int lane = thread % size, is_third = lane % 3 == 0;
        uint64_t group = (is_third ? 0x9249249249249249U : ~0x9249249249249249U) & UINT64_MAX >> (64 - size);
        EQUAL(r->ballot, group & 0xaaaaaaaaaaaaaaaaU);
        EQUAL(r->all, is_third);
        EQUAL(r->any, is_third);
        EQUAL(r->from_index, masked_source(thread, size, lane / 8 * 8 + 3));
        EQUAL(r->from_up, is_third ? masked_source(thread, size, lane - 3) : 0);
        EQUAL(r->handed_over, is_third ? 7 * (thread - lane + (lane + 3) % 30) : 0);
        EQUAL(r->from_down, is_third ? 0 : masked_source(thread, size, lane + 1));
        EQUAL(r->from_xor, is_third ? 0 : (int64_t)masked_source(thread, size, lane ^ 6) << 33);
        EQUAL(r->afterwards, -(thread ^ 17));
    }
}
