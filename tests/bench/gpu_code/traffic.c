/* Counts the global memory that the algorithms move on the simulated card that KPORT_BACKEND names. */
#include "runtime/simulated.h"

#include <kport/algorithms.h>

enum { N = 1 << 19, SECTOR_BYTES = 32 };

static kp_queue *queue;
static void *to, *from, *keep;

static kp_status reduce(kp_type type) {
    return kp_reduce(queue, KP_REDUCE_SUM, type, to, from, N);
}

static kp_status scan(kp_type type) {
    return kp_scan_inclusive(queue, type, to, from, N);
}

static kp_status compact(kp_type type) {
    return kp_compact(queue, type, to, NULL, from, keep, N);
}

static kp_status sort(kp_type type) {
    return kp_sort(queue, type, from, N);
}

static void *random_bytes(kp_device *device, size_t bytes, unsigned char mask) {
    static uint32_t state = 1;
    unsigned char *p = kp_alloc(device, KP_MEM_PINNED, bytes);
    assert_non_null(p);
    for (size_t i = 0; i < bytes; i++)
        p[i] = (unsigned char)((state = state * 1664525 + 1013904223) >> 24) & mask;
    return p;
}

static void the_algorithms_move_little(void **state) {
    (void)state;
    static const struct {
        const char *name;
        kp_status (*run)(kp_type);
        kp_type type;
        double most;
    } rows[] = {{"reduce", reduce, KP_TYPE_FLOAT, 1.05},
                {"integer scan", scan, KP_TYPE_INT32, 2.1},
                {"floating-point scan", scan, KP_TYPE_FLOAT, 3.1},
                {"compaction of half", compact, KP_TYPE_INT32, 1.85},
                {"sort of 32-bit keys", sort, KP_TYPE_UINT32, 9.5}};
    kp_device *device;
    assert_ok(kp_device_open(NULL, &device));
    assert_ok(kp_queue_create(device, KP_QUEUE_BLOCKING, &queue));
    const size_t bytes = N * sizeof(float);
    to = random_bytes(device, bytes, 0), from = random_bytes(device, bytes, 0xff),
    keep = random_bytes(device, N, 1);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        kp_sim_counts c;
        assert_ok(rows[i].run(rows[i].type));
        control()->take_counts(&c);
        double moved = (double)(c.bytes[0] + c.bytes[1]) / (double)bytes,
               used = (double)c.bytes[0] / (double)(c.sectors[0] * SECTOR_BYTES);
        printf("# %s on %s: moves %.2f times the array, and uses %.1f%% of the sectors that it reads\n",
               rows[i].name, backend(), moved, 100 * used);
        assert_true(moved >= 1 && moved <= rows[i].most && used >= 0.9);
    }
}

RUN_TESTS(T(the_algorithms_move_little))
