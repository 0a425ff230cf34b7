/* The sizes of the work, for C, OpenCL C and ISPC. */
#ifndef KP_BENCH_SIZES_H
#define KP_BENCH_SIZES_H

enum sizes {
    LARGE = 1 << 25,
    SMALL = 1 << 14,
    TINY = 32,
    TINY_LAUNCHES = 100,
    SQUARE = 4096,
    CUBE = 256,
    OPTIONS = 1 << 20,
    BODIES = 4096,
    BINS = 256,
    ROWS = 1 << 19,
    PER_ROW = 16,
    TRACKS = 1 << 19,
    HITS = 8,
    FILTERED = 100000,
    /* For the kernels with barriers. */
    BLOCK = 256,
    TILE = 16,
    SUMMED = 1 << 22,
    MATRIX = 512,
    TRANSPOSED = 2048,
    SORTED = 1 << 18,
    LANES = 32,
    LOGITS = 1024,
    LONG_ROWS = 1 << 14,
    PER_LONG_ROW = 64,
    /* For the bodies that branch. */
    PICTURE = 512,
    CASES = 1 << 18,
    EDGES = 4096,
    INVERSES = 1 << 16,
    /* For the algorithms. */
    SCANNED = 1 << 24,
    KEYS = 1 << 21
};

#endif
