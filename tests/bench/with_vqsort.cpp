// Highway's vqsort on one thread, with its best vectors or with AVX2. As kport's does, it first copies its
// input.
extern "C" {
#include "contender.h"
}

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

void start_contender(const work *) {
#ifdef ONLY_AVX2
    hwy::DisableTargets(HWY_AVX2 - 1);
#endif
}

void start_work(const work *w, void *const *b) {
    static const hwy::Sorter sort;
    const auto n = static_cast<size_t>(w->n);
    sort(static_cast<float *>(memcpy(b[0], b[1], n * sizeof(float))), n, hwy::SortAscending());
}

void finish_work() {}
