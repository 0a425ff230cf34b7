/* The inputs, the clock and the checksum, which are the same for all contenders. */
#include "contender.h"
#include "bodies.h"
#include "real/works.h"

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
#define ALL_ENTRIES ((size_t)LONG_ROWS * PER_LONG_ROW)

#define BY_THREADS(name, source, n, rank, ...) {name, name, n, rank, {__VA_ARGS__}, true, source}
#define BOTH_WAYS(name, n, ...)                                                                              \
    {name, name, n, 1, {__VA_ARGS__}, false, "branching.cl"},                                                \
        BY_THREADS(name "_by_threads", "branching.cl", n, 1, __VA_ARGS__)
#define WARP_A_ROW(name)                                                                                     \
    BY_THREADS(name, "idioms.cl", (int64_t)LONG_ROWS *LANES, 1, {FLOATS, LONG_ROWS},                         \
               {LONG_ROW_STARTS, LONG_ROWS + 1}, {FEW_COLUMNS, ALL_ENTRIES}, {FLOATS, ALL_ENTRIES},          \
               {FLOATS, LONG_ROWS})

#define REAL(size, m, name, label, arguments, in_c, in_cuda, ...)                                            \
    {size #name, #name, m, 1, {__VA_ARGS__}, false, NULL},
#define SMALL_REAL(...) REAL("real-", FEW_ROWS, __VA_ARGS__)
#define LARGE_REAL(...) REAL("large-real-", MANY_ROWS, __VA_ARGS__)
#define ALL_REAL                                                                                             \
    REAL_WORKS(SMALL_REAL, (size_t)FEW_ROWS, ((size_t)WIDE * FEW_ROWS))                                      \
    REAL_WORKS(LARGE_REAL, (size_t)MANY_ROWS, ((size_t)WIDE * MANY_ROWS))

static const work works[] = {
    {"blocking", "empty", 64, 1, {{0}}, false, NULL},
    {"crowded", "empty", 64, 1, {{0}}, false, NULL},
    {"async", "empty", 64, 1, {{0}}, false, NULL},
    {"enqueue", "empty", 64, 1, {{0}}, false, NULL},
    {"tiny-launches", "saxpy", TINY, 1, {{FLOATS, TINY}, {FLOATS, TINY}}, false, NULL},
    {"tiny-graph", "saxpy", TINY, 1, {{FLOATS, TINY}, {FLOATS, TINY}}, false, NULL},
    {"large-sort", "sort", SUMMED, 1, {{FLOATS, SUMMED}, {FLOATS, SUMMED}}, false, NULL},
    {"saxpy", "saxpy", LARGE, 1, {{FLOATS, LARGE}, {FLOATS, LARGE}}, false, NULL},
    {"triad", "triad", LARGE, 1, {{DOUBLES, LARGE}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false, NULL},
    {"streaming",
     "triad_streaming",
     LARGE,
     1,
     {{DOUBLES, LARGE}, {DOUBLES, LARGE}, {DOUBLES, LARGE}},
     false,
     NULL},
    {"small", "triad", SMALL, 1, {{DOUBLES, SMALL}, {DOUBLES, SMALL}, {DOUBLES, SMALL}}, false, NULL},
    {"dot", "dot", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false, NULL},
    {"stencil", "stencil", SQUARE, 2, {{DOUBLES, SQUARED(SQUARE)}, {DOUBLES, SQUARED(SQUARE)}}, false, NULL},
    {"stencil-3d", "stencil_3d", CUBE, 3, {{FLOATS, VOLUME}, {FLOATS, VOLUME}}, false, NULL},
    {"black-scholes",
     "black_scholes",
     OPTIONS,
     1,
     {{FLOATS, OPTIONS}, {FLOATS, OPTIONS}, {FLOATS, OPTIONS}, {FLOATS, OPTIONS}},
     false,
     NULL},
    {"n-body",
     "n_body",
     BODIES,
     1,
     {{FLOATS, 3 * (size_t)BODIES}, {FLOATS, 4 * (size_t)BODIES}},
     false,
     NULL},
    {"histogram", "histogram", LARGE, 1, {{COUNTERS, BINS}, {BYTES, LARGE}}, false, NULL},
    {"sparse",
     "sparse_product",
     ROWS,
     1,
     {{DOUBLES, ROWS},
      {ROW_STARTS, ROWS + 1},
      {COLUMNS, (size_t)ROWS * PER_ROW},
      {DOUBLES, (size_t)ROWS * PER_ROW},
      {DOUBLES, ROWS}},
     false,
     NULL},
    {"track-fit",
     "track_fit",
     TRACKS,
     1,
     {{FLOATS, TRACKS}, {FLOATS, ALL_HITS}, {FLOATS, ALL_HITS}, {FLOATS, ALL_HITS}},
     false,
     NULL},
    {"kalman",
     "kalman",
     FILTERED,
     1,
     {{FLOATS, 20 * (size_t)FILTERED}, {FLOATS, 20 * (size_t)FILTERED}, {FLOATS, 2 * (size_t)FILTERED}},
     false,
     NULL},
    {"tree-sum", "tree_sum", SUMMED, 1, {{FLOATS, SUMMED / BLOCK}, {FLOATS, SUMMED}}, true, NULL},
    {"matmul",
     "tiled_matmul",
     MATRIX,
     2,
     {{FLOATS, SQUARED(MATRIX)}, {FLOATS, SQUARED(MATRIX)}, {FLOATS, SQUARED(MATRIX)}},
     true,
     NULL},
    {"transpose",
     "tiled_transpose",
     TRANSPOSED,
     2,
     {{FLOATS, SQUARED(TRANSPOSED)}, {FLOATS, SQUARED(TRANSPOSED)}},
     true,
     NULL},
    {"bitonic", "bitonic_sort", SORTED, 1, {{FLOATS, SORTED}, {FLOATS, SORTED}}, true, NULL},
    {"shared-histogram", "shared_histogram", SUMMED, 1, {{COUNTERS, BINS}, {BYTES, SUMMED}}, true, NULL},
    {"tiled-n-body",
     "tiled_n_body",
     BODIES,
     1,
     {{FLOATS, 3 * (size_t)BODIES}, {FLOATS, 4 * (size_t)BODIES}},
     true,
     NULL},
    BOTH_WAYS("escape", CASES, {COUNTERS, CASES}),
    BOTH_WAYS("rejection", CASES, {FLOATS, CASES}),
    BOTH_WAYS("search", CASES, {COUNTERS, CASES}, {RISING_FLOATS, EDGES}, {FLOATS, CASES}),
    BOTH_WAYS("newton", CASES, {FLOATS, CASES}, {FLOATS, CASES}),
    BOTH_WAYS("inverse", INVERSES, {FLOATS, 16 * (size_t)INVERSES}, {FLOATS, 16 * (size_t)INVERSES}),
    BY_THREADS("saxpy_by_threads", NULL, LARGE, 1, {FLOATS, LARGE}, {FLOATS, LARGE}),
    BY_THREADS("naive_matmul", "branching.cl", MATRIX, 2, {FLOATS, SQUARED(MATRIX)},
               {FLOATS, SQUARED(MATRIX)}, {FLOATS, SQUARED(MATRIX)}),
    BY_THREADS("convolution", "idioms.cl", TRANSPOSED, 2, {FLOATS, SQUARED(TRANSPOSED)},
               {FLOATS, SQUARED(TRANSPOSED)}, {FLOATS, 25}),
    BY_THREADS("softmax", "idioms.cl", (int64_t)SUMMED / LOGITS * BLOCK, 1, {FLOATS, SUMMED},
               {FLOATS, SUMMED}),
    BY_THREADS("sum_after_return", "idioms.cl", SUMMED, 1, {FLOATS, SUMMED / BLOCK}, {FLOATS, SUMMED}),
    BY_THREADS("sum_by_first_warp", "idioms.cl", SUMMED, 1, {FLOATS, SUMMED / BLOCK}, {FLOATS, SUMMED}),
    BY_THREADS("scan_by_warps", "idioms.cl", KEYS, 1, {FLOATS, KEYS}, {FLOATS, KEYS}),
    WARP_A_ROW("warp_rows"),
    WARP_A_ROW("warp_rows_under_if"),
    {"sum", "sum", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}}, false, NULL},
    {"small-sum", "sum", SMALL, 1, {{DOUBLES, 1}, {DOUBLES, SMALL}}, false, NULL},
    {"minimum", "minimum", LARGE, 1, {{FLOATS, 1}, {FLOATS, LARGE}}, false, NULL},
    {"least-index", "least_index", LARGE, 1, {{COUNTERS, 2}, {FLOATS, LARGE}}, false, NULL},
    {"fused-dot", "fused_dot", LARGE, 1, {{DOUBLES, 1}, {DOUBLES, LARGE}, {DOUBLES, LARGE}}, false, NULL},
    {"log-sum", "log_sum", KEYS, 1, {{DOUBLES, 1}, {DOUBLES, KEYS}}, false, NULL},
    {"scan", "scan", SCANNED, 1, {{DOUBLES, SCANNED}, {DOUBLES, SCANNED}}, false, NULL},
    {"offsets", "offsets", SCANNED, 1, {{COUNTERS, SCANNED}, {COLUMNS, SCANNED}}, false, NULL},
    {"compact", "compact", SCANNED, 1, {{FLOATS, SCANNED}, {FLOATS, SCANNED}, {COINS, SCANNED}}, false, NULL},
    {"sort", "sort", KEYS, 1, {{FLOATS, KEYS}, {FLOATS, KEYS}}, false, NULL},
    {"small-sort", "sort", SMALL, 1, {{FLOATS, SMALL}, {FLOATS, SMALL}}, false, NULL},
    {"sort-floats-15", "sort", 1 << 15, 1, {{FLOATS, 1 << 15}, {FLOATS, 1 << 15}}, false, NULL},
    {"sort-floats-18", "sort", 1 << 18, 1, {{FLOATS, 1 << 18}, {FLOATS, 1 << 18}}, false, NULL},
    {"sort-doubles-15", "sort", 1 << 15, 1, {{DOUBLES, 1 << 15}, {DOUBLES, 1 << 15}}, false, NULL},
    {"sort-doubles-18", "sort", 1 << 18, 1, {{DOUBLES, 1 << 18}, {DOUBLES, 1 << 18}}, false, NULL},
    {"sort-doubles-22", "sort", 1 << 22, 1, {{DOUBLES, 1 << 22}, {DOUBLES, 1 << 22}}, false, NULL},
    {"fill", "fill", 3 << 15, 1, {{FLOATS, 3 << 15}, {FLOATS, 1}}, false, NULL},
    {"fill-triples", "fill", 3 << 15, 1, {{FLOATS, 3 << 15}, {FLOATS, 3}}, false, NULL},
    {"sort-pairs",
     "sort_pairs",
     KEYS,
     1,
     {{FLOATS, KEYS}, {DOUBLES, KEYS}, {FLOATS, KEYS}, {DOUBLES, KEYS}},
     false,
     NULL},
    ALL_REAL};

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
    return w->buffers[buffer].count * (f == DOUBLES ? 8 : f == HALVES ? 2 : f == BYTES || f == COINS ? 1 : 4);
}

static void fill(void *p, filling f, size_t count) {
    static uint32_t state = 1;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525 + 1013904223;
        double real = 0.5 + state * 0x1p-32;
        if (f == FLOATS || f == RISING_FLOATS)
            ((float *)p)[i] = (float)(f == FLOATS ? real : 0.5 + ((double)i + real) / (double)count);
        else if (f == DOUBLES)
            ((double *)p)[i] = real;
        else if (f == BYTES || f == COINS)
            ((unsigned char *)p)[i] = (unsigned char)(state >> (f == BYTES ? 24 : 31));
        else if (f == ROW_STARTS) /* rows of uneven length, with columns near the diagonal */
            ((int *)p)[i] = (int)(i * PER_ROW + (i + 1 < count ? state >> 29 : 0));
        else if (f == LONG_ROW_STARTS)
            ((int *)p)[i] = (int)(i * PER_LONG_ROW + (i + 1 < count ? state >> 27 : 0));
        else if (f == HALVES) /* from 1 to 2 */
            ((uint16_t *)p)[i] = (uint16_t)(0x3c00 | state >> 22);
        else if (f == WHOLE_FLOATS)
            ((float *)p)[i] = (float)(state >> 30);
        else if (f == NEAR_INDICES)
            ((int *)p)[i] = (int)((i / NEIGHBOURS + (state >> 24)) % (count / NEIGHBOURS));
        else if (f == FEW_COLUMNS)
            ((int *)p)[i] = (int)((state >> 8) % LONG_ROWS);
        else
            ((int *)p)[i] = f == COLUMNS ? (int)((i / PER_ROW + (state >> 20)) % ROWS) : 0;
    }
}

static double element(const void *p, filling f, size_t i) {
    switch (f) {
    case FLOATS:
    case CLEARED_FLOATS: return ((const float *)p)[i];
    case DOUBLES: return ((const double *)p)[i];
    case HALVES: return ((const uint16_t *)p)[i];
    case BYTES: return ((const unsigned char *)p)[i];
    default: return ((const int *)p)[i];
    }
}

static double checksum(const work *w, const void *p) {
    double sum = 0;
    filling f = w->buffers[0].filling;
    for (size_t i = 0; i < w->buffers[0].count; i++)
        sum += (double)(f == SLOTS ? 1 : i % 13 + 1) * fabs(element(p, f, i));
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
