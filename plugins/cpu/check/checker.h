/* KPORT_CHECK on a CPU: what a launch shares, and what each worker keeps. */
#ifndef KP_CPU_CHECK_CHECKER_H
#define KP_CPU_CHECK_CHECKER_H

#include "shadow.h"

#include <pthread.h>

enum { KP_FINDING_BYTES = 1536, KP_REMEMBERED_SITES = 256, KP_REMEMBERED_ESCAPES = 4096 };

struct kp_checked_launch {
    const kp_check *core;
    const kp_cpu_code *code;
    size_t dynamic_bytes;
    /* The finding of the lowest block is kept, so that every run gives the same. */
    _Atomic kp_idx failed_block;
    pthread_mutex_t lock;
    char finding[KP_FINDING_BYTES];
    void *claims; /* a tree, of scopes.c */
};

/* An allocation, a shared array, or some of kport's own memory. */
typedef struct kp_region {
    uintptr_t start;
    size_t bytes;
    const char *shared_name; /* "" for the dynamic part, and NULL for memory that is not shared */
} kp_region;

/* A pointer to a thread's local that was stored outside its stack. */
typedef struct kp_escape {
    const void *address;
    const kp_site *site;
    kp_idx block;
    uint32_t thread;
} kp_escape;

/* The kinds of finding at a site that the core lets pass. */
typedef struct kp_waiver {
    const kp_site *site;
    unsigned kinds;
} kp_waiver;

struct kp_checker {
    kp_idx block_number;
    uint32_t thread;
    /* A read of what was never written may turn out to be a race, so the other threads still get their turn.
     */
    enum { KP_NO_FINDING, KP_OPEN_FINDING, KP_FINAL_FINDING } state;
    char finding[KP_FINDING_BYTES];
    const kp_site *meetings[KP_CPU_MAX_THREADS]; /* where each thread last waited */
    uint64_t masks[KP_CPU_MAX_THREADS];          /* and for which lanes */
    bool lanes_meet_apart;                       /* at two operations of one kind, as CUDA allows */
    kp_region last_region[KP_REMEMBERED_SITES];  /* by site */
    kp_waiver waivers[KP_REMEMBERED_SITES];
    bool must_stop; /* the image cannot leave an access out */
    bool needs_everyone, has_fenced;
    size_t left_out; /* accesses of this block */
    size_t escape_count;
    kp_escape escapes[KP_REMEMBERED_ESCAPES];
    kp_shadow shadow;
};

static inline size_t kp_site_slot(const kp_site *site) {
    return (uintptr_t)site / sizeof(kp_site) % KP_REMEMBERED_SITES;
}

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
/* A finding of the running thread. Unless the core lets it pass, it ends the block. */
__attribute__((format(printf, 4, 5))) void kp_find(kp_worker *worker, kp_finding_kind kind,
                                                   const kp_site *site, const char *format, ...);
/* One of any thread. It fails the launch at most, and no block ends for it. */
void kp_find_for(kp_worker *worker, kp_idx block, uint32_t thread, kp_finding_kind kind, const kp_site *site,
                 const char *what);
kp_vec kp_thread_position(const kp_worker *worker, size_t thread);

/* meetings.c */
typedef enum kp_fiber_state { KP_FRESH, KP_AT_BLOCK_BARRIER, KP_AT_WARP_BARRIER, KP_FINISHED } kp_fiber_state;
/* For when no thread of the block, or no lane of a warp, can run and some wait. False if the block must stop.
 */
bool kp_check_block_meets(kp_worker *worker, const kp_fiber_state *states, size_t count);
bool kp_check_warp_meets(kp_worker *worker, const kp_fiber_state *states, size_t first, size_t lanes);

/* access.c */
void kp_check_site(kp_cpu_worker *services, const kp_site *site, const void *origin, const void *address,
                   size_t bytes);
bool kp_guard_site(kp_cpu_worker *services, const kp_site *site, const void *origin, const void *address,
                   size_t bytes, const void *written);

/* scopes.c: for accesses outside the stack. */
void kp_note_locals(kp_worker *worker, const kp_site *site, const void *address, const void *written,
                    size_t bytes);
bool kp_holds_no_foreign_local(kp_worker *worker, const kp_site *site, const void *address, size_t bytes);
void kp_check_block_scope(kp_worker *worker, const kp_site *site, const void *address);

#endif
