/* How generated kernels are run, by kport and by the reference. */
#ifndef KP_TEST_SHAPES_H
#define KP_TEST_SHAPES_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { BLOCKS = 3, MOST_THREADS = 1024, WORDS = BLOCKS * MOST_THREADS, SHAPES = 9 };

/* A kernel with one axis has "flat" in its name. */
static inline void find_shape(const char *kernel, int number, int out_shape[3]) {
    static const int shapes[SHAPES][3] = {{1, 1, 1}, {2, 1, 1},  {33, 1, 1},  {1, 5, 1},  {16, 4, 1},
                                          {5, 3, 2}, {64, 1, 1}, {160, 1, 1}, {256, 2, 2}};
    const int *shape = shapes[number], flat[3] = {shape[0] * shape[1] * shape[2], 1, 1};
    memcpy(out_shape, strstr(kernel, "flat") ? flat : shape, sizeof flat);
}

static inline void print_digest(const char *kernel, const int shape[3], const unsigned out[WORDS]) {
    uint64_t digest = 0;
    for (int i = 0; i < WORDS; i++)
        digest = digest * 1099511628211U + out[i];
    printf("%s, %d x %d x %d threads: %llx\n", kernel, shape[0], shape[1], shape[2],
           (unsigned long long)digest);
    fflush(stdout);
}

#endif
