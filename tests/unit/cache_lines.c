/* Counts the shared cache lines that a launch on the pool touches. The pool is compiled as for
 * ThreadSanitizer, and its calls of that runtime come here. A line is shared if several threads touch it, and
 * one writes it. */
#include "cpu/team.h"
#include "made_up_places.h"
#include "os/thread.h"
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { LINE_BYTES = 64, MOST_LINES = 1 << 16, MOST_THREADS = 320, LAUNCHES = 9 };

static struct line {
    uintptr_t number;
    bool is_written;
    uint64_t threads[MOST_THREADS / 64];
} lines[MOST_LINES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_long touches;

static void touch(const volatile void *p, bool writes) {
    static int threads_seen;
    static _Thread_local int thread = -1;
    uintptr_t number = (uintptr_t)p / LINE_BYTES;
    pthread_mutex_lock(&lock);
    thread = thread < 0 ? threads_seen++ % MOST_THREADS : thread;
    size_t at = number * 0x9e3779b97f4a7c15U >> 48;
    while (lines[at].number && lines[at].number != number)
        at = (at + 1) % MOST_LINES;
    lines[at].number = number;
    lines[at].is_written |= writes;
    lines[at].threads[thread / 64] |= (uint64_t)1 << thread % 64;
    touches++;
    pthread_mutex_unlock(&lock);
}

// NOLINTBEGIN: the compiler chooses these names and types.
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define HOOK(result, name, parameters, p, writes, value)                                                     \
    result __tsan_##name parameters {                                                                        \
        touch(p, writes);                                                                                    \
        return value;                                                                                        \
    }
#define PLAIN(name, writes)                                                                                  \
    void __tsan_##name(void *p) {                                                                            \
        touch(p, writes);                                                                                    \
    }
#define UPDATE(T, bits, name)                                                                                \
    HOOK(T, atomic##bits##_##name, (_Atomic T * p, T v, int order), p, true, atomic_##name(p, v))
#define HOOKS(T, bits, bytes)                                                                                \
    PLAIN(read##bytes, false)                                                                                \
    PLAIN(write##bytes, true)                                                                                \
    HOOK(T, atomic##bits##_load, (_Atomic T * p, int order), p, false, atomic_load(p))                       \
    HOOK(T, atomic##bits##_store, (_Atomic T * p, T v, int order), p, true, atomic_exchange(p, v))           \
    UPDATE(T, bits, exchange)                                                                                \
    UPDATE(T, bits, fetch_add)                                                                               \
    UPDATE(T, bits, fetch_sub)                                                                               \
    HOOK(T, atomic##bits##_compare_exchange_val, (_Atomic T * p, T old, T v, int order, int other), p, true, \
         (atomic_compare_exchange_strong(p, &old, v), old))                                                  \
    HOOK(int, atomic##bits##_compare_exchange_weak, (_Atomic T * p, T * old, T v, int order, int other), p,  \
         true, atomic_compare_exchange_strong(p, old, v))
HOOKS(uint8_t, 8, 1)
HOOKS(uint16_t, 16, 2)
HOOKS(uint32_t, 32, 4)
HOOKS(uint64_t, 64, 8)
PLAIN(read16, false)
PLAIN(write16, true)
PLAIN(read_range, false)
PLAIN(write_range, true)
void __tsan_init(void) {}
void __tsan_func_entry(void *caller) {}
void __tsan_func_exit(void) {}
// NOLINTEND

/* Each thread counts once for each line. */
static int take_count(void) {
    for (long seen = -1; seen != touches; usleep(20000))
        seen = touches;
    int count = 0;
    pthread_mutex_lock(&lock);
    for (struct line *l = lines; l < lines + MOST_LINES; l++) {
        int threads = 0;
        for (size_t i = 0; i < LENGTH(l->threads); i++)
            threads += __builtin_popcountll(l->threads[i]);
        count += l->is_written && threads > 1 ? threads : 0;
    }
    memset(lines, 0, sizeof lines);
    pthread_mutex_unlock(&lock);
    return count;
}

/* With a block for each, this makes all members take part at once, as they do with a core each. */
static void meet(void *barrier, kp_idx first, kp_idx end) {
    (void)first, (void)end;
    pthread_barrier_wait(barrier);
}

static int compare(const void *a, const void *b) {
    return *(const int *)a - *(const int *)b;
}

static int median_count(int workers) {
    pthread_barrier_t barrier;
    int counts[LAUNCHES];
    if (kp_team_start(workers) || pthread_barrier_init(&barrier, NULL, (unsigned)workers))
        return 0;
    for (int i = 0; i < LAUNCHES; i++) {
        kp_team_share(meet, &barrier, workers);
        counts[i] = take_count();
    }
    qsort(counts, LAUNCHES, sizeof *counts, compare);
    return counts[LAUNCHES / 2];
}

/* A process has one pool. */
static double lines_for_each(int workers, int nodes) {
    int ends[2], count = 0;
    assert_false(pipe(ends));
    if (fork() == 0) {
        places_in_node = workers / nodes;
        count = median_count(workers);
        _exit(write(ends[1], &count, sizeof count) < 0);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &count, sizeof count), sizeof count);
    wait(NULL);
    printf("# %d workers on %d nodes: %.1f shared lines for each\n", workers, nodes, (double)count / workers);
    return (double)count / workers;
}

TEST(a_workers_share_hardly_grows_with_the_machine) {
    double small = lines_for_each(8, 1);
    assert_true(small > 2);
    static const int machines[][2] = {{64, 1}, {64, 4}, {256, 2}, {256, 8}};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        double large = lines_for_each(machines[i][0], machines[i][1]);
        assert_true(large > 2 && large <= 1.5 * small);
    }
}

RUN_TESTS(T(a_workers_share_hardly_grows_with_the_machine))
