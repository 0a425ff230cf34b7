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

template <typename Key> static void copy_and_sort(size_t n, void *const *b) {
    static const hwy::Sorter sort;
    sort(static_cast<Key *>(memcpy(b[0], b[1], n * sizeof(Key))), n, hwy::SortAscending());
}

void start_work(const work *w, void *const *b) {
    (w->buffers[0].filling == DOUBLES ? copy_and_sort<double>
                                      : copy_and_sort<float>)(static_cast<size_t>(w->n), b);
}

void finish_work() {}
