#include <kport/kernel.h>

static int64_t add(int64_t a, int64_t b) {
    return a + b;
}

/* Each round has a stream of its own, so no division of the work can change a throw. */
static int64_t count_hits(uint64_t seed, kp_idx round, int throws) {
    kp_philox rng = kp_philox_init(seed, (uint64_t)round, 0);
    int64_t hits = 0;
    for (int i = 0; i < throws; i++) {
        uint64_t x = kp_random_u32(&rng) / 2, y = kp_random_u32(&rng) / 2;
        hits += x * x + y * y < UINT64_C(1) << 62;
    }
    return hits;
}

KP_TRANSFORM_REDUCE(play, int64_t, add, 0, (uint64_t seed, int throws), round,
                    count_hits(seed, round, throws))
