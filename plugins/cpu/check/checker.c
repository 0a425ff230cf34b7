/* Gathers the findings of a launch's blocks. */
#include "checker.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

kp_status kp_run_checked(kp_cpu_job *job, const kp_dispatch *dispatch, void *device,
                         kp_status (*run)(void *device, kp_cpu_job *, const kp_dispatch *)) {
    kp_checked_launch launch = {dispatch->check,
                                dispatch->entry,
                                dispatch->shared_bytes,
                                INT64_MAX,
                                PTHREAD_MUTEX_INITIALIZER,
                                "",
                                NULL};
    job->checked = &launch;
    job->has_shared = true;
    for (const kp_shared_array *array = launch.code->shared_arrays; array;
         array = array->name ? array + 1 : NULL)
        job->static_shared_bytes = array->offset;
    kp_status status = run(device, job, dispatch);
    job->checked = NULL;
    tdestroy(launch.claims, free);
    return *launch.finding ? kp_fail(KP_ERR_KERNEL, "%s", launch.finding) : status;
}

bool kp_checker_equip(kp_worker *worker) {
    if (!worker->checker)
        worker->checker = calloc(1, sizeof *worker->checker);
    if (!worker->checker)
        return false;
    worker->services.check = kp_check_site;
    worker->services.allows = kp_guard_site;
    memset(worker->checker->last_region, 0, sizeof worker->checker->last_region);
    memset(worker->checker->waivers, 0, sizeof worker->checker->waivers);
    worker->checker->escape_count = 0;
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
    checker->block_number = (block.z * div->blocks.y + block.y) * div->blocks.x + block.x;
    checker->state = KP_NO_FINDING;
    checker->must_stop = checker->needs_everyone = checker->has_fenced = false;
    checker->left_out = 0;
    memset((void *)checker->meetings, 0,
           (size_t)(div->threads.x * div->threads.y * div->threads.z) * sizeof(kp_site *));
    kp_shadow_start_block(&checker->shadow);
    return checker->block_number < atomic_load(&worker->job->checked->failed_block);
}

static void fail_launch(kp_checked_launch *launch, kp_idx block, const char finding[KP_FINDING_BYTES]) {
    pthread_mutex_lock(&launch->lock);
    if (block < atomic_load(&launch->failed_block)) {
        atomic_store(&launch->failed_block, block);
        memcpy(launch->finding, finding, sizeof launch->finding);
    }
    pthread_mutex_unlock(&launch->lock);
}

bool kp_checker_end_block(kp_worker *worker) {
    const kp_checker *checker = worker->checker;
    if (checker->state != KP_NO_FINDING)
        fail_launch(worker->job->checked, checker->block_number, checker->finding);
    return checker->state == KP_NO_FINDING;
}

static kp_vec position(kp_idx number, kp_vec size) {
    kp_idx row = number / size.x;
    return KP_AT(number % size.x, row % size.y, row / size.y);
}

kp_vec kp_thread_position(const kp_worker *worker, size_t thread) {
    return position((kp_idx)thread, worker->job->grid.div.threads);
}

static void write_finding(const kp_worker *worker, kp_idx block_number, uint32_t thread_number,
                          const kp_site *site, const char *what, char out[KP_FINDING_BYTES]) {
    kp_vec block = position(block_number, worker->job->grid.div.blocks),
           thread = kp_thread_position(worker, thread_number);
    snprintf(out, KP_FINDING_BYTES, "%.500s%sblock " KP_VEC_FORMAT ", thread " KP_VEC_FORMAT " %s",
             site ? site->place : "", site ? ": " : "", KP_VEC_PARTS(block), KP_VEC_PARTS(thread), what);
}

static bool is_waived(const kp_checker *checker, kp_finding_kind kind, const kp_site *site) {
    const kp_waiver *waiver = &checker->waivers[kp_site_slot(site)];
    return waiver->site == site && waiver->kinds >> kind & 1;
}

static bool stops(kp_worker *worker, kp_finding_kind kind, const kp_site *site, const char *finding) {
    const kp_check *core = worker->job->checked->core;
    if (worker->checker->must_stop || core->stops(core, kind, site ? site->place : "", finding))
        return true;
    kp_waiver *waiver = &worker->checker->waivers[kp_site_slot(site)];
    *waiver = (kp_waiver){site, (waiver->site == site ? waiver->kinds : 0) | 1U << kind};
    return false;
}

void kp_find(kp_worker *worker, kp_finding_kind kind, const kp_site *site, const char *format, ...) {
    kp_checker *checker = worker->checker;
    if (!checker->must_stop && is_waived(checker, kind, site))
        return;
    char what[KP_FINDING_BYTES / 2], finding[KP_FINDING_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    write_finding(worker, checker->block_number, checker->thread, site, what, finding);
    if (!stops(worker, kind, site, finding))
        return;
    memcpy(checker->finding, finding, sizeof finding);
    checker->state = kind == KP_FINDING_UNINITIALISED ? KP_OPEN_FINDING : KP_FINAL_FINDING;
}

void kp_find_for(kp_worker *worker, kp_idx block, uint32_t thread, kp_finding_kind kind, const kp_site *site,
                 const char *what) {
    if (is_waived(worker->checker, kind, site))
        return;
    char finding[KP_FINDING_BYTES];
    write_finding(worker, block, thread, site, what, finding);
    if (stops(worker, kind, site, finding))
        fail_launch(worker->job->checked, block, finding);
}
