/* What one OS thread needs to run blocks. */
#ifndef KP_CPU_WORKER_H
#define KP_CPU_WORKER_H

#include "stack.h"

#include <stdatomic.h>

enum {
    KP_CPU_MAX_THREADS = 1024,
    KP_CPU_MAX_LANES = 64,
    KP_CPU_MAX_SHARED = 1 << 20,
    KP_CPU_MAX_STACK = 256 << 20
};

/* An entry of a host image. */
typedef struct kp_cpu_code {
    kp_cpu_entry *entry;
    const kp_entry *spec;
    const kp_shared_array *shared_arrays; /* of a checked image */
    atomic_bool was_brief;                /* its last launch took less time than sharing one out does */
} kp_cpu_code;

typedef struct kp_grid_barrier kp_grid_barrier;
typedef struct kp_checked_launch kp_checked_launch;

/* One launch, as its workers see it. */
typedef struct kp_cpu_job {
    kp_cpu_entry *entry;
    kp_cpu_grid grid;
    size_t static_shared_bytes, stack_bytes;
    bool has_shared;
    kp_grid_barrier *barrier;
    kp_checked_launch *checked;
    atomic_bool lacked_memory;
} kp_cpu_job;

typedef struct kp_fibers kp_fibers;
typedef struct kp_checker kp_checker;

typedef struct kp_worker {
    kp_cpu_worker services;
    kp_cpu_job *job;
    char *shared;
    kp_stack large_stack;
    kp_fibers *fibers;
    kp_checker *checker;
} kp_worker;

/* worker.c */
void kp_job_init(kp_cpu_job *job, const kp_dispatch *dispatch, const void *aligned_args);
/* Runs blocks of a kp_cpu_job on this thread. */
void kp_run_blocks(void *job, kp_idx first, kp_idx end);
kp_status kp_job_status(kp_cpu_job *job);

/* steps.c */
kp_status kp_run_steps(int workers, kp_step *steps, size_t count);

/* fibers.c */
bool kp_run_fibers(kp_cpu_worker *services, kp_cpu_thread_fn *fn, const kp_vec *block);
void kp_sync_block_fibers(kp_cpu_worker *services);
uint64_t kp_sync_warp_fibers(kp_cpu_worker *services, uint64_t value, const uint64_t **values);
/* Ends the running fiber where it stands. */
void kp_fibers_abandon(kp_fibers *fibers);
const kp_stack *kp_fibers_stack(const kp_fibers *fibers);
const uint64_t *kp_fibers_lanes(const kp_fibers *fibers);
void kp_fibers_free(kp_fibers *fibers);

/* cooperative.c */
/* Runs each block on an OS thread of its own. */
kp_status kp_run_cooperative(kp_cpu_job *job, kp_idx blocks);
void kp_sync_grid_threads(kp_cpu_worker *services);

#endif
