/* Cooperative launches. They get threads of their own, because a team may be busy, or smaller than asked for.
 */
#include "affinity.h"
#include "os/thread.h"
#include "worker.h"

#include <stdlib.h>
#include <string.h>

enum { SPIN_NS = 20000 };

struct kp_grid_barrier {
    pthread_mutex_t lock;
    kp_idx members, arrived;
    atomic_uint generation;
    bool is_cancelled;
};

typedef struct block_thread {
    pthread_t thread;
    kp_cpu_job *job;
    kp_idx block;
} block_thread;

/* A block that has finished leaves, so that the others never wait for it. */
static void arrive(kp_grid_barrier *barrier, bool is_leaving) {
    pthread_mutex_lock(&barrier->lock);
    unsigned generation = atomic_load(&barrier->generation);
    barrier->members -= is_leaving;
    barrier->arrived += !is_leaving;
    if (barrier->arrived == barrier->members) {
        barrier->arrived = 0;
        atomic_fetch_add(&barrier->generation, 1);
        kp_futex_wake_all(&barrier->generation);
    }
    pthread_mutex_unlock(&barrier->lock);
    for (int64_t end = kp_now_ns() + SPIN_NS; !is_leaving && atomic_load(&barrier->generation) == generation;)
        if (kp_now_ns() > end)
            kp_futex_wait(&barrier->generation, generation, 0);
}

void kp_sync_grid_threads(kp_cpu_worker *services) {
    arrive(((kp_worker *)services)->job->barrier, false);
}

static void *run_block(void *argument) {
    const block_thread *self = argument;
    kp_grid_barrier *barrier = self->job->barrier;
    if (self->block)
        kp_unbind_this_thread();
    arrive(barrier, false);
    if (!barrier->is_cancelled)
        kp_run_blocks(self->job, self->block, self->block + 1);
    arrive(barrier, true);
    return NULL;
}

kp_status kp_run_cooperative(kp_cpu_job *job, kp_idx blocks) {
    block_thread *threads = calloc((size_t)blocks, sizeof *threads);
    if (!threads)
        return kp_fail_memory("a cooperative launch");
    kp_grid_barrier barrier = {.lock = PTHREAD_MUTEX_INITIALIZER, .members = blocks};
    job->barrier = &barrier;
    kp_idx started = 1;
    int code = 0;
    threads[0].job = job;
    while (started < blocks && !code) {
        threads[started] = (block_thread){.job = job, .block = started};
        code = kp_thread_start(&threads[started].thread, run_block, &threads[started]);
        started += !code;
    }
    pthread_mutex_lock(&barrier.lock);
    barrier.members = started;
    barrier.is_cancelled = code != 0;
    pthread_mutex_unlock(&barrier.lock);
    run_block(&threads[0]);
    for (kp_idx i = 1; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    free(threads);
    job->barrier = NULL;
    return code ? kp_fail(KP_ERR_NOMEM, "cannot start a thread for a cooperative launch: %s", strerror(code))
                : kp_job_status(job);
}
