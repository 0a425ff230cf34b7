/* KPORT_CHECK on a CPU: what a launch shares, and what each worker keeps. */
#ifndef KP_CPU_CHECK_CHECKER_H
#define KP_CPU_CHECK_CHECKER_H

#include "shadow.h"

#include <pthread.h>

enum { KP_FINDING_BYTES = 1536, KP_REMEMBERED_SITES = 256 };

struct kp_checked_launch {
    const kp_check *core;
    const kp_cpu_code *code;
    size_t dynamic_bytes;
    /* The finding of the lowest block is kept, so that every run gives the same. */
    _Atomic kp_idx failed_block;
    pthread_mutex_t lock;
    char finding[KP_FINDING_BYTES];
};

/* An allocation, a shared array, or some of kport's own memory. */
typedef struct kp_region {
    uintptr_t start;
    size_t bytes;
    const char *shared_name; /* "" for the dynamic part, and NULL for memory that is not shared */
} kp_region;

struct kp_checker {
    kp_vec block;
    kp_idx block_number;
    uint32_t thread;
    /* A read of what was never written may turn out to be a race, so the other threads still get their turn.
     */
    enum { KP_NO_FINDING, KP_OPEN_FINDING, KP_FINAL_FINDING } state;
    char finding[KP_FINDING_BYTES];
    const kp_site *meetings[KP_CPU_MAX_THREADS]; /* where each thread last waited */
    kp_region last_region[KP_REMEMBERED_SITES];  /* by site */
    kp_shadow shadow;
};

/* checker.c */
/* Runs `run(job, dispatch)` under the checker, and fails with its finding. */
kp_status kp_run_checked(kp_cpu_job *job, const kp_dispatch *dispatch, void *device,
                         kp_status (*run)(void *device, kp_cpu_job *, const kp_dispatch *));
bool kp_checker_equip(kp_worker *worker);
void kp_checker_free(kp_checker *checker);
/* False if an earlier block has failed. */
bool kp_checker_start_block(kp_worker *worker, kp_vec block);
/* False if this one has. */
bool kp_checker_end_block(kp_worker *worker);
/* Ends the block with a finding of the running thread. */
__attribute__((format(printf, 3, 4))) void kp_find(kp_worker *worker, const kp_site *site, const char *format,
                                                   ...);
kp_vec kp_thread_position(const kp_worker *worker, size_t thread);
/* Thread `waiting` is at a barrier, and thread `absent` is not at the same one. */
void kp_find_absent(kp_worker *worker, size_t waiting, size_t absent, bool is_warp, bool has_returned);

/* access.c */
void kp_check_site(kp_cpu_worker *services, const kp_site *site, const void *origin, const void *address,
                   size_t bytes);

#endif
