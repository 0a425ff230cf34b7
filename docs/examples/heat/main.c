/* Solves the heat equation on each backend that there is, or on the one that KPORT_BACKEND names, and checks
 * the result against the analytic solution. Usage: kport-demo [PICTURE.bmp] */
#include "heat.kp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZE = 1024, CELLS = SIZE * SIZE, STEPS = 400 };
static const double rate = 0.2, tolerance = 1e-3;

static float start[CELLS], exact[CELLS], result[CELLS];

/* Each sine wave keeps its shape and fades, the finer the faster. */
static void solve_exactly(float *u, int steps) {
    static const struct {
        double height;
        int along_x, along_y;
    } waves[] = {{0.6, 1, 1}, {0.3, 3, 2}, {0.3, 24, 16}};
    const double step = M_PI / (SIZE - 1);
    for (size_t w = 0; w < sizeof waves / sizeof *waves; w++) {
        double kx = waves[w].along_x * step, ky = waves[w].along_y * step;
        double height = waves[w].height * exp(-(kx * kx + ky * ky) * rate * steps);
        for (int y = 0; y < SIZE; y++)
            for (int x = 0; x < SIZE; x++)
                u[y * SIZE + x] += (float)(height * sin(kx * x) * sin(ky * y));
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool solve(kp_queue *queue, float *u[2], double *out_seconds) {
    kp_launch launch = kp_over_nd(KP_VEC(SIZE - 2, SIZE - 2));
    /* The first launch loads the module, so it is done once before the clock starts. */
    if (kp_copy(queue, u[0], start, sizeof start) || kp_copy(queue, u[1], start, sizeof start) ||
        heat_step_launch(queue, launch, SIZE, (float)rate, u[0], u[1]) || kp_queue_wait(queue))
        return false;
    double begun = seconds_now();
    for (int step = 0; step < STEPS; step++)
        if (heat_step_launch(queue, launch, SIZE, (float)rate, u[step % 2], u[1 - step % 2]))
            return false;
    if (kp_copy(queue, result, u[STEPS % 2], sizeof result) || kp_queue_wait(queue))
        return false;
    *out_seconds = seconds_now() - begun;
    return true;
}

static bool solve_and_check(kp_device *device) {
    kp_queue *queue = NULL;
    kp_device_info info;
    double seconds = 0, error = 0;
    float *u[2] = {kp_alloc(device, KP_MEM_DEVICE, sizeof start),
                   kp_alloc(device, KP_MEM_DEVICE, sizeof start)};
    bool has_run = u[0] && u[1] && !kp_device_get_info(device, &info) &&
                   !kp_queue_create(device, KP_QUEUE_ASYNC, &queue) && solve(queue, u, &seconds);
    for (int i = 0; has_run && i < CELLS; i++)
        error = isnan(result[i]) ? INFINITY : fmax(error, fabsf(result[i] - exact[i]));
    if (has_run)
        printf("%-9s %8.1f ms   largest error %.1e: %s   %s\n", info.backend, seconds * 1e3, error,
               error < tolerance ? "right" : "WRONG", info.name);
    else
        printf("%-9s FAILED: %s\n", kp_device_backend(device), kp_last_error());
    kp_free(device, u[0]);
    kp_free(device, u[1]);
    kp_queue_release(queue);
    return has_run && error < tolerance;
}

static bool write_picture(const char *path) {
    /* A BMP header, after its two letters: sizes, then one plane of 24 bits. */
    const uint32_t header[13] = {54 + 3 * CELLS, 0, 54, 40, SIZE, SIZE, 1 | 24 << 16};
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fputs("BM", file);
    fwrite(header, sizeof header, 1, file);
    for (int i = 0; i < CELLS; i++)
        for (int colour = 2; colour >= 0; colour--)
            fputc((int)(255 * fmin(1, fmax(0, 2.7 * (result[i] + 0.2) - colour))), file);
    return (ferror(file) | fclose(file)) == 0;
}

int main(int argc, char **argv) {
    const char *picture = argc > 1 ? argv[1] : "heat.bmp", *chosen = getenv("KPORT_BACKEND");
    bool tries_each = !chosen || !*chosen;
    int ran = 0, right = 0;
    solve_exactly(start, 0);
    solve_exactly(exact, STEPS);
    printf("The heat equation on %d x %d cells, %d steps:\n", SIZE, SIZE, STEPS);
    for (int i = 0; tries_each ? kp_backend_name(i) != NULL : i == 0; i++) {
        kp_device *device;
        if (kp_device_open(tries_each ? kp_backend_name(i) : NULL, &device)) {
            printf("%-9s %s\n", tries_each ? kp_backend_name(i) : chosen,
                   tries_each ? "no device (`kport devices` says why)" : kp_last_error());
            continue;
        }
        ran++;
        right += solve_and_check(device);
        kp_device_release(device);
    }
    if (ran == 0 || right < ran)
        return 1;
    if (!write_picture(picture)) {
        perror(picture);
        return 1;
    }
    printf("The picture is %s\n", picture);
    return 0;
}
