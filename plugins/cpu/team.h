/* The threads of a CPU backend: all that omp and pthreads do differently. */
#ifndef KP_CPU_TEAM_H
#define KP_CPU_TEAM_H

#include "common.h"

typedef void kp_range_fn(void *job, kp_idx first, kp_idx end);

/* How many workers there are when KPORT_THREADS does not say. */
int kp_team_default_size(void);
kp_status kp_team_start(int size);
/* Runs `fn` over `0..count-1` in parallel, and returns when all is done. Any thread may call it. */
void kp_team_share(kp_range_fn *fn, void *job, kp_idx count);
/* The same, for work that first touches its pages: each part stays on the NUMA node that it is dealt to. */
void kp_team_share_within_nodes(kp_range_fn *fn, void *job, kp_idx count);

/* The job that is left of another from `first` on, for kp_run_rest(). */
typedef struct kp_range_rest {
    kp_range_fn *fn;
    void *job;
    kp_idx first;
} kp_range_rest;

static inline void kp_run_rest(void *job, kp_idx first, kp_idx end) {
    const kp_range_rest *rest = job;
    rest->fn(rest->job, rest->first + first, rest->first + end);
}

/* While `try_share` finds the team taken, this thread goes on alone, a piece at a time. */
static inline void kp_share_when_free(bool (*try_share)(kp_range_fn *, void *, kp_idx), int workers,
                                      kp_range_fn *fn, void *job, kp_idx count) {
    enum { PIECES_PER_WORKER = 16 };
    if (try_share(fn, job, count))
        return;
    kp_range_rest rest = {fn, job, 0};
    kp_idx piece = (count - 1) / ((kp_idx)workers * PIECES_PER_WORKER) + 1;
    do {
        kp_idx end = count - rest.first > piece ? rest.first + piece : count;
        fn(job, rest.first, end);
        rest.first = end;
    } while (rest.first < count && !try_share(kp_run_rest, &rest, count - rest.first));
}

/* Where part number `part` starts, of `count` items in `parts` even parts. */
static inline kp_idx kp_part_start(kp_idx count, kp_idx parts, kp_idx part) {
    if (count <= UINT32_MAX)
        return count * part / parts;
    return count / parts * part + count % parts * part / parts;
}

#endif
