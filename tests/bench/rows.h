/* The benchmark's rows, and how it reports them. */
#ifndef KP_BENCH_ROWS_H
#define KP_BENCH_ROWS_H

#include "tool/tool.h"

typedef enum target_kind {
    TIMES_BASELINE,
    OVER_BASELINE, /* seconds more than it */
    SECONDS,
    GEOMETRIC_MEAN /* of the rows before it that have its device, and end as it does after the comma */
} target_kind;

/* After a contender's work, this holds it to x86-64-v3. */
#define AT_LEVEL_3 " v3"

typedef struct row {
    const char *label;
    /* "pthreads", "omp", "cuda", an OpenCL runtime under .deps, or pthreads with "avx2" or "avx512". Where it
     * is no OpenCL runtime, OpenCL C runs on Intel's. */
    const char *device;
    /* Each is "program work", where the program is kport-bench-PROGRAM. Of several baselines the fastest
     * counts. */
    const char *own, *baselines[2];
    double target;
    target_kind kind;
} row;

typedef struct result {
    const row *row;
    const char *problem; /* why it was not measured, or NULL */
    bool has_failed;     /* the problem is a contender's fault */
    bool is_wrong;
    double own, baseline, figure;
} result;

typedef LIST(result) result_list;

extern const row rows[];
extern const size_t row_count;

/* report.c */
void print_result(const result *r);
bytes results_as_json(result_list results);
bytes results_as_chart(result_list results);

#endif
