/* Enough figures to tell a healthy machine from a sick one. `./dev bench` has the comparisons. */
#include "basics.kp.h"
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 11, ELEMENTS = 1 << 24, LAUNCHES = 200 };

static float *x, *y, *pinned;

static void launch_and_wait(void) {
    for (int i = 0; i < LAUNCHES; i++) {
        OK(empty_launch(queue, kp_frames(64, 1)));
        OK(kp_queue_wait(queue));
    }
}

static void run_saxpy(void) {
    OK(saxpy_launch(queue, kp_over(ELEMENTS), ELEMENTS, 2, x, y));
}

static void upload(void) {
    OK(kp_copy(queue, x, pinned, ELEMENTS * sizeof *x));
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_seconds(void (*work)(void)) {
    double times[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        double start = seconds_now();
        work();
        OK(kp_queue_wait(queue));
        times[i] = seconds_now() - start;
    }
    qsort(times, SAMPLES, sizeof *times, compare);
    return times[SAMPLES / 2];
}

void print_timings(void) {
    const double gigabytes = ELEMENTS * sizeof(float) * 1e-9;
    x = ZEROS(float, ELEMENTS);
    y = ZEROS(float, ELEMENTS);
    printf("an empty launch and a wait: %.1f us\n", median_seconds(launch_and_wait) / (double)LAUNCHES * 1e6);
    printf("saxpy on 2^24 floats: %.1f GB/s\n", 3 * gigabytes / median_seconds(run_saxpy));
    pinned = kp_alloc(device, KP_MEM_PINNED, ELEMENTS * sizeof *pinned);
    if (!pinned)
        return;
    memset(pinned, 0, ELEMENTS * sizeof *pinned);
    printf("a copy from pinned memory: %.1f GB/s\n", gigabytes / median_seconds(upload));
    OK(kp_free(device, pinned));
}
