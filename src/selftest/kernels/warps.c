#include "types.h"

#include <kport/kernel.h>

static void use_warp(kp_acc acc, int ones, lane_result *results) {
    kp_vec at = kp_index(acc, KP_BLOCK_THREADS), size = kp_extent(acc, KP_BLOCK_THREADS);
    int thread = (int)(at.y * size.x + at.x), lane = kp_warp_lane(acc), scan = thread < ones;
    lane_result r = {.size = kp_warp_size(acc), .lane = lane};
    if (r.size < 1)
        return;
    r.ballot = kp_warp_ballot(acc, lane % 3 == 0);
    r.active = kp_warp_active_mask(acc);
    r.all = kp_warp_all(acc, thread < ones);
    r.any = kp_warp_any(acc, thread < ones);
    r.from_index = kp_warp_shuffle(acc, (float)thread, 1, 4);
    r.from_up = kp_warp_shuffle_up(acc, thread, 2);
    r.from_down = kp_warp_shuffle_down(acc, thread, 3, 8);
    r.from_xor = kp_warp_shuffle_xor(acc, (int64_t)thread << 33 | 1, 5);
    r.from_outside = kp_warp_shuffle(acc, thread, 64);
    for (int distance = 1; distance < r.size; distance *= 2) {
        int below = kp_warp_shuffle_up(acc, scan, distance);
        scan += lane >= distance ? below : 0;
    }
    KP_SHARED(int, totals, 256);
    if (lane == r.size - 1)
        totals[thread / r.size] = scan;
    kp_sync_block(acc);
    r.scan = scan;
    for (int warp = 0; warp < thread / r.size; warp++)
        r.scan += totals[warp];
    results[thread] = r;
}

KP_KERNEL_2D void any_warp(kp_acc acc, int ones, lane_result *results) {
    use_warp(acc, ones, results);
}

KP_KERNEL_2D KP_WARP_SIZE(32) void warp_of_32(kp_acc acc, int ones, lane_result *results) {
    use_warp(acc, ones, results);
}

KP_KERNEL_2D KP_WARP_SIZE(64) void warp_of_64(kp_acc acc, int ones, lane_result *results) {
    use_warp(acc, ones, results);
}

KP_KERNEL KP_WARP_SIZE(32, 64) void two_masks(kp_acc acc, masked_result *results) {
    KP_SHARED(int, cells, 128);
    int thread = (int)kp_index(acc, KP_BLOCK_THREADS).x, lane = kp_warp_lane(acc);
    uint64_t thirds = kp_warp_ballot(acc, lane % 3 == 0);
    masked_result r = {.mask = lane % 3 ? ~thirds : thirds};
    r.ballot = kp_warp_ballot_masked(acc, r.mask, lane & 1);
    r.all = kp_warp_all_masked(acc, r.mask, lane % 3 == 0 || lane > 1);
    r.any = kp_warp_any_masked(acc, r.mask, lane == 3);
    r.from_index = kp_warp_shuffle_masked(acc, r.mask, thread, 3, 8);
    if (lane % 3 == 0) {
        r.from_up = kp_warp_shuffle_up_masked(acc, thirds, thread, 3);
        cells[thread] = 7 * thread;
        kp_warp_sync_masked(acc, thirds);
        r.handed_over = cells[thread - lane + (lane + 3) % 30];
    } else {
        r.from_down = kp_warp_shuffle_down_masked(acc, ~thirds, thread, 1);
        r.from_xor = kp_warp_shuffle_xor_masked(acc, ~thirds, (int64_t)thread << 33, 6);
    }
    kp_warp_sync(acc);
    cells[thread] = -thread;
    kp_warp_sync(acc);
    r.afterwards = cells[thread ^ 17];
    results[thread] = r;
}
