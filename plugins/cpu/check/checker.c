/* Gathers the findings of a launch's blocks. */
#include "checker.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kp_status kp_run_checked(kp_cpu_job *job, const kp_dispatch *dispatch, void *device,
                         kp_status (*run)(void *device, kp_cpu_job *, const kp_dispatch *)) {
    kp_checked_launch launch = {dispatch->check, dispatch->entry,           dispatch->shared_bytes,
                                INT64_MAX,       PTHREAD_MUTEX_INITIALIZER, ""};
    job->checked = &launch;
    job->has_shared = true;
    for (const kp_shared_array *array = launch.code->shared_arrays; array;
         array = array->name ? array + 1 : NULL)
        job->static_shared_bytes = array->offset;
    kp_status status = run(device, job, dispatch);
    job->checked = NULL;
    return *launch.finding ? kp_fail(KP_ERR_KERNEL, "%s", launch.finding) : status;
}

bool kp_checker_equip(kp_worker *worker) {
    if (!worker->checker)
        worker->checker = calloc(1, sizeof *worker->checker);
    if (!worker->checker)
        return false;
    worker->services.check = kp_check_site;
    memset(worker->checker->last_region, 0, sizeof worker->checker->last_region);
    size_t static_bytes = (size_t)((char *)worker->services.dynamic_shared - worker->shared);
    return kp_shadow_reserve(&worker->checker->shadow, static_bytes + worker->job->checked->dynamic_bytes);
}

void kp_checker_free(kp_checker *checker) {
    if (checker)
        kp_shadow_free(&checker->shadow);
    free(checker);
}

bool kp_checker_start_block(kp_worker *worker, kp_vec block) {
    kp_checker *checker = worker->checker;
    const kp_workdiv *div = &worker->job->grid.div;
    checker->block = block;
    checker->block_number = (block.z * div->blocks.y + block.y) * div->blocks.x + block.x;
    checker->state = KP_NO_FINDING;
    memset((void *)checker->meetings, 0,
           (size_t)(div->threads.x * div->threads.y * div->threads.z) * sizeof(kp_site *));
    kp_shadow_start_block(&checker->shadow);
    return checker->block_number < atomic_load(&worker->job->checked->failed_block);
}

bool kp_checker_end_block(kp_worker *worker) {
    const kp_checker *checker = worker->checker;
    kp_checked_launch *launch = worker->job->checked;
    if (checker->state == KP_NO_FINDING)
        return true;
    pthread_mutex_lock(&launch->lock);
    if (checker->block_number < atomic_load(&launch->failed_block)) {
        atomic_store(&launch->failed_block, checker->block_number);
        memcpy(launch->finding, checker->finding, sizeof launch->finding);
    }
    pthread_mutex_unlock(&launch->lock);
    return false;
}

kp_vec kp_thread_position(const kp_worker *worker, size_t thread) {
    kp_vec size = worker->job->grid.div.threads;
    kp_idx row = (kp_idx)thread / size.x;
    return KP_AT((kp_idx)thread % size.x, row % size.y, row / size.y);
}

void kp_find(kp_worker *worker, const kp_site *site, const char *format, ...) {
    kp_checker *checker = worker->checker;
    char what[KP_FINDING_BYTES / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    kp_vec thread = kp_thread_position(worker, checker->thread);
    snprintf(checker->finding, sizeof checker->finding,
             "%.500s%sblock " KP_VEC_FORMAT ", thread " KP_VEC_FORMAT " %s", site ? site->place : "",
             site ? ": " : "", KP_VEC_PARTS(checker->block), KP_VEC_PARTS(thread), what);
    checker->state = KP_FINAL_FINDING;
}

void kp_find_absent(kp_worker *worker, size_t waiting, size_t absent, bool is_warp, bool has_returned) {
    kp_checker *checker = worker->checker;
    const kp_site *elsewhere = has_returned ? NULL : checker->meetings[absent];
    kp_vec other = kp_thread_position(worker, absent);
    checker->thread = (uint32_t)waiting;
    kp_find(worker, checker->meetings[waiting],
            "waits at a %s that thread " KP_VEC_FORMAT
            " does not reach: it %s%s; every thread of the %s must reach it",
            is_warp ? "warp operation" : "barrier", KP_VEC_PARTS(other),
            has_returned ? "has returned"
            : elsewhere  ? "waits at "
                         : "waits elsewhere",
            elsewhere ? elsewhere->place : "", is_warp ? "warp" : "block");
}
