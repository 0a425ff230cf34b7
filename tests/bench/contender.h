/* A contender is a program that does one piece of work, and prints its median seconds and a checksum. */
#ifndef KP_BENCH_CONTENDER_H
#define KP_BENCH_CONTENDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { MOST_BUFFERS = 5, ENQUEUES = 100000 };

typedef enum filling {
    NO_BUFFER,
    FLOATS,
    DOUBLES,
    BYTES,
    COUNTERS,
    ROW_STARTS,
    COLUMNS,
    COINS,
    RISING_FLOATS,
    LONG_ROW_STARTS,
    FEW_COLUMNS,
    HALVES,
    WHOLE_FLOATS,   /* whose sum no order changes */
    NEAR_INDICES,   /* NEIGHBOURS for each of as many things as that gives */
    SLOTS,          /* integers that come in any order */
    CLEARED_FLOATS, /* before each run */
    CLEARED_COUNTERS
} filling;

/* Every kernel takes `n` and then the buffers. It writes the first. */
typedef struct work {
    const char *name, *kernel;
    int64_t n;
    int rank; /* above 1, the kernel leaves out the edge of an n x n or n x n x n grid */
    struct {
        enum filling filling;
        size_t count;
    } buffers[MOST_BUFFERS];
    bool by_threads;           /* then there is a thread for each element, in blocks of 256, or of 16 x 16 */
    const char *opencl_source; /* if it is not by_hand.cl */
} work;

static inline bool is_named(const char *name, const char *other) {
    return !strcmp(name, other);
}

__attribute__((noreturn)) void give_up(const char *why);
double seconds_now(void);

/* Each contender defines these. */
void start_contender(const work *w);
void *copy_in(const void *from, size_t bytes);
void copy_out(void *to, const void *from, size_t bytes);
void start_work(const work *w, void *const *buffers);
void finish_work(void);

#endif
