#include "worker.h"
#include "check/checker.h"

#include <pthread.h>
#include <stdlib.h>

/* A kernel that declares more stack than this gets one of kport's, since the caller's may be small. */
enum { BORROWED_STACK_BYTES = 8 << 10, SHARED_ALIGNMENT = 4096, DYNAMIC_ALIGNMENT = 256 };

static _Thread_local kp_worker this_worker;
static pthread_key_t cleanup_key;
static bool has_cleanup_key;

static void clean_up(void *argument) {
    kp_worker *worker = argument;
    free(worker->shared);
    kp_stack_free(&worker->large_stack);
    kp_fibers_free(worker->fibers);
    kp_checker_free(worker->checker);
    *worker = (kp_worker){0};
}

__attribute__((constructor)) static void create_cleanup_key(void) {
    has_cleanup_key = !pthread_key_create(&cleanup_key, clean_up);
}

static bool equip(kp_worker *worker, const kp_cpu_job *job) {
    if (!worker->services.run_fibers) {
        if (!has_cleanup_key || pthread_setspecific(cleanup_key, worker))
            return false;
        worker->services = (kp_cpu_worker){.run_fibers = kp_run_fibers,
                                           .sync_block = kp_sync_block_fibers,
                                           .sync_warp = kp_sync_warp_fibers,
                                           .sync_grid = kp_sync_grid_threads};
    }
    if (job->has_shared) {
        if (!worker->shared)
            worker->shared = aligned_alloc(SHARED_ALIGNMENT, KP_CPU_MAX_SHARED + SHARED_ALIGNMENT);
        if (!worker->shared)
            return false;
        worker->services.static_shared = worker->shared;
        worker->services.dynamic_shared =
            worker->shared +
            (job->static_shared_bytes + DYNAMIC_ALIGNMENT - 1) / DYNAMIC_ALIGNMENT * DYNAMIC_ALIGNMENT;
    }
    if (job->checked && !kp_checker_equip(worker))
        return false;
    return job->stack_bytes <= BORROWED_STACK_BYTES ||
           kp_stack_reserve(&worker->large_stack, job->stack_bytes);
}

typedef struct range_call {
    kp_worker *worker;
    kp_idx first, end;
    void *back;
} range_call;

KP_UNSANITIZED static void call_on_large_stack(void *argument) {
    range_call *call = argument;
    kp_cpu_job *job = call->worker->job;
    job->entry(&job->grid, &call->worker->services, call->first, call->end);
    void *finished;
    kp_switch_context(&finished, call->back);
}

void kp_run_blocks(void *argument, kp_idx first, kp_idx end) {
    kp_cpu_job *job = argument;
    kp_worker *worker = &this_worker;
    worker->job = job;
    if (!equip(worker, job)) {
        atomic_store(&job->lacked_memory, true);
    } else if (job->stack_bytes <= BORROWED_STACK_BYTES) {
        job->entry(&job->grid, &worker->services, first, end);
    } else {
        range_call call = {worker, first, end, NULL};
        kp_stack_start(&worker->large_stack, &call.back, call_on_large_stack, &call);
    }
}

void kp_job_init(kp_cpu_job *job, const kp_dispatch *dispatch, const void *aligned_args) {
    const kp_cpu_code *code = dispatch->entry;
    const kp_entry *spec = code->spec;
    job->entry = code->entry;
    job->grid =
        (kp_cpu_grid){dispatch->div, aligned_args, dispatch->globals, dispatch->report, spec->warp_size};
    job->static_shared_bytes = spec->static_shared_bytes;
    job->stack_bytes = spec->stack_bytes;
    job->has_shared = spec->static_shared_bytes || dispatch->shared_bytes;
    job->barrier = NULL;
    job->checked = NULL;
    atomic_init(&job->lacked_memory, false);
}

kp_status kp_job_status(kp_cpu_job *job) {
    return atomic_load_explicit(&job->lacked_memory, memory_order_relaxed)
               ? kp_fail_memory("a block's stacks or shared memory; some blocks did not run")
               : KP_OK;
}
