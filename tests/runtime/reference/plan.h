/* How tests/net/compare.c runs a kernel. The kernel's source defines `plan_of_NAME` and `here` for gcc. */
#ifndef KP_TEST_REFERENCE_PLAN_H
#define KP_TEST_REFERENCE_PLAN_H

#include "position.h"

enum { MOST_ARRAYS = 100, APART = -1 };

typedef enum division {
    THREAD_EACH,
    ANY_THREADS,
    ANY_ELEMENTS,
    ONE_THREAD,
    ONE_THREAD_OF_ELEMENTS,
    /* These run over a box of `width` by `any` by some cells. */
    COVERED_BOX,
    WRITTEN_BLOCKS,
    COVERED_LINE,
    STRIDING,
    BLOCK_A_ROW,
    OVER_LINE,
    OVER_BOX
} division;

/* INEXACT is for floats that may be a few units in the last place off. */
typedef enum content { INTEGERS, FLOATS, INEXACT, RECORDS, ZEROS } content;

/* It has `each` entries of `size` bytes for each element, and `more`. */
typedef struct array_plan {
    const char *name;
    content kind;
    int size, each, more;
    int overlaps; /* the number of an array like it, which it may overlap, or APART */
} array_plan;

typedef struct plan {
    void (*call)(int64_t n, int64_t width, unsigned any, void **arrays);
    division launches;
    int count;
    array_plan arrays[MOST_ARRAYS];
} plan;

#endif
