/* Solves the heat equation on each backend that there is, or on the one that KPORT_BACKEND names, and checks
 * the result against the analytic solution. Usage: kport-demo [--simulated] [--graph] [PICTURE.bmp]
 * --graph captures a few steps once, and replays them.
 * --simulated is for the simulated cards: a small problem on the CPU, cuda and hip, which must all agree. */
#include "heat.kp.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { STEPS_IN_GRAPH = 20, MOST_SIZE = 1024, MOST_CELLS = MOST_SIZE * MOST_SIZE };
static const double rate = 0.2, tolerance = 1e-3, rounding = 1e-6;

static int size = MOST_SIZE, steps = 400;
static bool uses_graph;
static float start[MOST_CELLS], exact[MOST_CELLS], result[MOST_CELLS], on_cpu[MOST_CELLS];

static size_t grid_bytes(void) {
    return (size_t)size * (size_t)size * sizeof(float);
}

static double largest_difference(const float *from) {
    double largest = 0;
    for (int i = 0; i < size * size; i++)
        largest = isnan(result[i]) ? INFINITY : fmax(largest, fabsf(result[i] - from[i]));
    return largest;
}

/* Each sine wave keeps its shape and fades, the finer the faster. */
static void solve_exactly(float *u, int after) {
    static const struct {
        double height;
        int along_x, along_y;
    } waves[] = {{0.6, 1, 1}, {0.3, 3, 2}, {0.3, 24, 16}};
    const double step = M_PI / (size - 1);
    for (size_t w = 0; w < sizeof waves / sizeof *waves; w++) {
        double kx = waves[w].along_x * step, ky = waves[w].along_y * step;
        double height = waves[w].height * exp(-(kx * kx + ky * ky) * rate * after);
        for (int y = 0; y < size; y++)
            for (int x = 0; x < size; x++)
                u[y * size + x] += (float)(height * sin(kx * x) * sin(ky * y));
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool launch_steps(kp_queue *queue, float *u[2], int count) {
    for (int step = 0; step < count; step++)
        if (heat_step_launch(queue, kp_over_nd(KP_VEC(size - 2, size - 2)), size, (float)rate, u[step % 2],
                             u[1 - step % 2]))
            return false;
    return true;
}

static bool replay_steps(kp_queue *queue, float *u[2]) {
    kp_graph *graph = NULL;
    bool is_fine = !kp_queue_capture_begin(queue) && launch_steps(queue, u, STEPS_IN_GRAPH) &&
                   !kp_queue_capture_end(queue, &graph);
    for (int step = 0; is_fine && step < steps; step += STEPS_IN_GRAPH)
        is_fine = !kp_enqueue_graph(queue, graph);
    kp_graph_release(graph);
    return is_fine;
}

static bool solve(kp_queue *queue, float *u[2], double *out_seconds) {
    /* The first launch loads the module, so it is done once before the clock starts. */
    if (kp_copy(queue, u[0], start, grid_bytes()) || kp_copy(queue, u[1], start, grid_bytes()) ||
        !launch_steps(queue, u, 1) || kp_queue_wait(queue))
        return false;
    double begun = seconds_now();
    if (!(uses_graph ? replay_steps(queue, u) : launch_steps(queue, u, steps)) ||
        kp_copy(queue, result, u[steps % 2], grid_bytes()) || kp_queue_wait(queue))
        return false;
    *out_seconds = seconds_now() - begun;
    return true;
}

/* An interpreter's time says nothing of a card's. */
static bool report(const kp_device_info *info, double seconds, bool compares) {
    double error = largest_difference(exact);
    if (compares && !info->is_gpu)
        memcpy(on_cpu, result, grid_bytes());
    bool is_right = error < tolerance && (!compares || largest_difference(on_cpu) < rounding);
    printf("%-9s ", info->backend);
    if (compares)
        printf("%.1e from the CPU's,", largest_difference(on_cpu));
    else if (!strstr(info->name, "simulated"))
        printf("%8.1f ms  ", seconds * 1e3);
    printf(" largest error %.1e: %s   %s\n", error, is_right ? "right" : "WRONG", info->name);
    return is_right;
}

static bool solve_and_check(kp_device *device, bool compares) {
    kp_queue *queue = NULL;
    kp_device_info info;
    double seconds = 0;
    float *u[2] = {kp_alloc(device, KP_MEM_DEVICE, grid_bytes()),
                   kp_alloc(device, KP_MEM_DEVICE, grid_bytes())};
    bool has_run = u[0] && u[1] && !kp_device_get_info(device, &info) &&
                   !kp_queue_create(device, KP_QUEUE_ASYNC, &queue) && solve(queue, u, &seconds);
    bool is_right = has_run && report(&info, seconds, compares);
    if (!has_run)
        printf("%-9s FAILED: %s\n", kp_device_backend(device), kp_last_error());
    kp_free(device, u[0]);
    kp_free(device, u[1]);
    kp_queue_release(queue);
    return is_right;
}

static bool write_picture(const char *path) {
    /* A BMP header, after its two letters: sizes, then one plane of 24 bits. */
    const uint32_t side = (uint32_t)size,
                   header[13] = {54 + 3 * side * side, 0, 54, 40, side, side, 1 | 24 << 16};
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    fputs("BM", file);
    fwrite(header, sizeof header, 1, file);
    for (int i = 0; i < size * size; i++)
        for (int colour = 2; colour >= 0; colour--)
            fputc((int)(255 * fmin(1, fmax(0, 2.7 * (result[i] + 0.2) - colour))), file);
    return (ferror(file) | fclose(file)) == 0;
}

static bool solve_on(const char *selector, bool compares) {
    kp_device *device;
    if (kp_device_open(selector, &device)) {
        printf("%-9s %s\n", selector, kp_last_error());
        return false;
    }
    bool is_right = solve_and_check(device, compares);
    kp_device_release(device);
    return is_right;
}

static bool solve_on_each(void) {
    int ran = 0, right = 0;
    for (int i = 0; kp_backend_name(i); i++) {
        kp_device *device;
        if (kp_device_open(kp_backend_name(i), &device)) {
            printf("%-9s no device (`kport devices` says why)\n", kp_backend_name(i));
            continue;
        }
        ran++;
        right += solve_and_check(device, false);
        kp_device_release(device);
    }
    return ran > 0 && right == ran;
}

int main(int argc, char **argv) {
    bool is_simulated = false;
    const char *picture = "heat.bmp", *chosen = getenv("KPORT_BACKEND");
    for (int i = 1; i < argc; i++) {
        is_simulated |= !strcmp(argv[i], "--simulated");
        uses_graph |= !strcmp(argv[i], "--graph");
        picture = *argv[i] == '-' ? picture : argv[i];
    }
    if (is_simulated) {
        size = 128;
        steps = 100;
    }
    solve_exactly(start, 0);
    solve_exactly(exact, steps);
    printf("The heat equation on %d x %d cells, %d steps:\n", size, size, steps);
    bool is_right = is_simulated        ? solve_on("pthreads", true) && solve_on("cuda", true) &&
                                              solve_on("hip", true) && solve_on("hip:1", true)
                    : chosen && *chosen ? solve_on(chosen, false)
                                        : solve_on_each();
    if (!is_right)
        return 1;
    if (!write_picture(picture)) {
        perror(picture);
        return 1;
    }
    printf("The picture is %s\n", picture);
    return 0;
}
