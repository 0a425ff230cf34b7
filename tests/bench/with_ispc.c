/* branching.ispc, shared out by OpenMP in pieces that even out the load. */
#include "contender.h"

enum { PIECES = 64 };

typedef void range_fn(int first, int end, int n, void *const *buffers);
range_fn escape, rejection, search, newton, inverse, naive_matmul;

static range_fn *chosen;

void start_contender(const work *w) {
    static const struct {
        const char *name;
        range_fn *run;
    } all[] = {{"escape", escape}, {"rejection", rejection}, {"search", search},
               {"newton", newton}, {"inverse", inverse},     {"naive_matmul", naive_matmul}};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (!strncmp(w->kernel, all[i].name, strlen(all[i].name)))
            chosen = all[i].run;
    if (!chosen)
        give_up("this work has no twin in ISPC");
}

void start_work(const work *w, void *const *buffers) {
    const int n = (int)w->n;
#pragma omp parallel for schedule(dynamic)
    for (int piece = 0; piece < PIECES; piece++)
        chosen(n / PIECES * piece, n / PIECES * (piece + 1), n, buffers);
}

void finish_work(void) {}
