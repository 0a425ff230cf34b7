/* The inputs, the clock and the checksum, which are the same for all contenders. */
#include "contender.h"
#include "bodies.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLES = 15, SLOW_SAMPLES = 3 };
static const double warm_up_seconds = 0.1, sample_seconds = 0.01;

#define SQUARED(n) ((size_t)(n) * (n))
#define VOLUME ((size_t)CUBE * CUBE * CUBE)
#define ALL_HITS ((size_t)TRACKS * HITS)

static const work works[] = {
    {"blocking", "empty", 64, 1, {{0}}, false},
    {"crowded", "empty", 64, 1, {{0}}, false},
    {"async", "empty", 64, 1, {{0}}, false},
    {"enqueue", "empty", 64, 1, {{0}}, false},
    {"saxpy", "saxpy", LARGE, 1, {{FLOATS, LARGE}, {FLOATS, LARGE}}, false},
    {"triad", "triad", LARGE, 1, {{DOUBLES, LARGE}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false},
    {"streaming", "triad_streaming", LARGE, 1, {{DOUBLES, LARGE}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false},
    {"small", "triad", SMALL, 1, {{DOUBLES, SMALL}, {DOUBLES, SMALL}, {DOUBLES, SMALL}}, false},
    {"dot", "dot", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false},
    {"stencil", "stencil", SQUARE, 2, {{DOUBLES, SQUARED(SQUARE)}, {DOUBLES, SQUARED(SQUARE)}}, false},
    {"stencil-3d", "stencil_3d", CUBE, 3, {{FLOATS, VOLUME}, {FLOATS, VOLUME}}, false},
    {"black-scholes",
     "black_scholes",
     OPTIONS,
     1,
     {{FLOATS, OPTIONS}, {FLOATS, OPTIONS}, {FLOATS, OPTIONS}, {FLOATS, OPTIONS}},
     false},
    {"n-body", "n_body", BODIES, 1, {{FLOATS, 3 * (size_t)BODIES}, {FLOATS, 4 * (size_t)BODIES}}, false},
    {"histogram", "histogram", LARGE, 1, {{COUNTERS, BINS}, {BYTES, LARGE}}, false},
    {"sparse",
     "sparse_product",
     ROWS,
     1,
     {{DOUBLES, ROWS},
      {ROW_STARTS, ROWS + 1},
      {COLUMNS, (size_t)ROWS * PER_ROW},
      {DOUBLES, (size_t)ROWS * PER_ROW},
      {DOUBLES, ROWS}},
     false},
    {"track-fit",
     "track_fit",
     TRACKS,
     1,
     {{FLOATS, TRACKS}, {FLOATS, ALL_HITS}, {FLOATS, ALL_HITS}, {FLOATS, ALL_HITS}},
     false},
    {"tree-sum", "tree_sum", SUMMED, 1, {{FLOATS, SUMMED / BLOCK}, {FLOATS, SUMMED}}, true},
    {"matmul",
     "tiled_matmul",
     MATRIX,
     2,
     {{FLOATS, SQUARED(MATRIX)}, {FLOATS, SQUARED(MATRIX)}, {FLOATS, SQUARED(MATRIX)}},
     true},
    {"transpose",
     "tiled_transpose",
     TRANSPOSED,
     2,
     {{FLOATS, SQUARED(TRANSPOSED)}, {FLOATS, SQUARED(TRANSPOSED)}},
     true},
    {"bitonic", "bitonic_sort", SORTED, 1, {{FLOATS, SORTED}, {FLOATS, SORTED}}, true},
    {"shared-histogram", "shared_histogram", SUMMED, 1, {{COUNTERS, BINS}, {BYTES, SUMMED}}, true},
    {"tiled-n-body",
     "tiled_n_body",
     BODIES,
     1,
     {{FLOATS, 3 * (size_t)BODIES}, {FLOATS, 4 * (size_t)BODIES}},
     true},
    {"sum", "sum", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}}, false},
    {"small-sum", "sum", SMALL, 1, {{DOUBLES, 1}, {DOUBLES, SMALL}}, false},
    {"minimum", "minimum", LARGE, 1, {{FLOATS, 1}, {FLOATS, LARGE}}, false},
    {"least-index", "least_index", LARGE, 1, {{COUNTERS, 2}, {FLOATS, LARGE}}, false},
    {"fused-dot", "fused_dot", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false},
    {"log-sum", "log_sum", KEYS, 1, {{DOUBLES, 1}, {DOUBLES, KEYS}}, false},
    {"scan", "scan", SCANNED, 1, {{DOUBLES, SCANNED}, {DOUBLES, SCANNED}}, false},
    {"offsets", "offsets", SCANNED, 1, {{COUNTERS, SCANNED}, {COLUMNS, SCANNED}}, false},
    {"compact", "compact", SCANNED, 1, {{FLOATS, SCANNED}, {FLOATS, SCANNED}, {COINS, SCANNED}}, false},
    {"sort", "sort", KEYS, 1, {{FLOATS, KEYS}, {FLOATS, KEYS}}, false},
    {"small-sort", "sort", SMALL, 1, {{FLOATS, SMALL}, {FLOATS, SMALL}}, false},
    {"sort-pairs",
     "sort_pairs",
     KEYS,
     1,
     {{FLOATS, KEYS}, {DOUBLES, KEYS}, {FLOATS, KEYS}, {DOUBLES, KEYS}},
     false},
};

void give_up(const char *why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static size_t bytes_of(const work *w, int buffer) {
    filling f = w->buffers[buffer].filling;
    return w->buffers[buffer].count * (f == DOUBLES ? 8 : f == BYTES || f == COINS ? 1 : 4);
}

static void fill(void *p, filling f, size_t count) {
    static uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        double real = 0.5 + state * 0x1p-32;
        if (f == FLOATS)
            ((float *)p)[i] = (float)real;
        else if (f == DOUBLES)
            ((double *)p)[i] = real;
        else if (f == BYTES || f == COINS)
            ((unsigned char *)p)[i] = (unsigned char)(state >> (f == BYTES ? 24 : 31));
        else if (f == ROW_STARTS) /* rows of uneven length, with columns near the diagonal */
            ((int *)p)[i] = (int)(i * PER_ROW + (i + 1 < count ? state >> 29 : 0));
        else
            ((int *)p)[i] = f == COLUMNS ? (int)((i / PER_ROW + (state >> 20)) % ROWS) : 0;
    }
}

static double checksum(const work *w, const void *p) {
    double sum = 0;
    filling f = w->buffers[0].filling;
    for (size_t i = 0; i < w->buffers[0].count; i++)
        sum += (double)(i % 13 + 1) * fabs(f == FLOATS    ? ((const float *)p)[i]
                                           : f == DOUBLES ? ((const double *)p)[i]
                                                          : ((const int *)p)[i]);
    return sum;
}

static double run_once(const work *w, void **buffers) {
    void *first = NULL;
    for (int i = 0; i < MOST_BUFFERS && w->buffers[i].filling; i++) {
        void *values = malloc(bytes_of(w, i));
        if (!values)
            give_up("out of memory");
        fill(values, w->buffers[i].filling, w->buffers[i].count);
        buffers[i] = copy_in(values, bytes_of(w, i));
        if (i == 0)
            first = values;
        else
            free(values);
    }
    start_work(w, buffers);
    finish_work();
    if (!first)
        return 0;
    copy_out(first, buffers[0], bytes_of(w, 0));
    double sum = checksum(w, first);
    free(first);
    return sum;
}

static double seconds_each(const work *w, void *const *buffers, long repeats) {
    bool only_enqueues = is_named(w->name, "enqueue");
    double start = seconds_now();
    for (long i = 0; i < repeats; i++) {
        start_work(w, buffers);
        if (!only_enqueues)
            finish_work();
    }
    double seconds = seconds_now() - start;
    finish_work();
    return seconds / (double)repeats;
}

static void keep_a_core_busy(void) {
    if (fork() == 0)
        for (prctl(PR_SET_PDEATHSIG, SIGKILL); getppid() != 1;) {
        }
}

/* Stopped, this process's spinning threads cannot slow the next contender. kport-bench lets it go on. */
static void end_turn(void) {
    if (getenv("KPORT_BENCH_TURNS"))
        kill(0, SIGSTOP);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    const work *w = works;
    while (argc != 2 || !is_named(w->name, argv[1]))
        if (++w == works + sizeof works / sizeof *works)
            give_up("the one argument names the work");
    if (getenv("KPORT_BENCH_TURNS") && (setpgid(0, 0) || prctl(PR_SET_PDEATHSIG, SIGKILL)))
        give_up("cannot make a process group");
    if (is_named(w->name, "crowded"))
        keep_a_core_busy();
    void *buffers[MOST_BUFFERS] = {NULL};
    start_contender(w);
    double sum = run_once(w, buffers), times[SAMPLES];
    long warm_ups = 0;
    for (double start = seconds_now(); seconds_now() - start < warm_up_seconds; warm_ups++)
        seconds_each(w, buffers, 1);
    long repeats = is_named(w->name, "enqueue")
                       ? ENQUEUES
                       : (long)((double)warm_ups * sample_seconds / warm_up_seconds) + 1;
    size_t samples = warm_ups > 1 ? SAMPLES : SLOW_SAMPLES;
    for (size_t i = 0; i < samples; i++) {
        end_turn();
        if (warm_ups > 1)
            seconds_each(w, buffers, repeats / 2 + 1);
        times[i] = seconds_each(w, buffers, repeats);
    }
    qsort(times, samples, sizeof *times, compare);
    printf("%.6g %.12g\n", times[samples / 2], sum);
    return 0;
}
