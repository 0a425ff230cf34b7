#include "schedule.h"
#include "os/thread.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

kp_status kp_schedule_parse(const char *text, kp_schedule *out_schedule) {
    static const char *const names[] = {[KP_SCHEDULE_STATIC] = "static",
                                        [KP_SCHEDULE_DYNAMIC] = "dynamic",
                                        [KP_SCHEDULE_GUIDED] = "guided",
                                        [KP_SCHEDULE_AUTO] = "auto"};
    *out_schedule = (kp_schedule){KP_SCHEDULE_AUTO, 0};
    if (!text || !*text)
        return KP_OK;
    const char *colon = strchr(text, ':'), *word = colon ? colon + 1 : text;
    word += strspn(word, " \t");
    size_t length = strcspn(word, " \t,");
    char *rest = (char *)word + length + strspn(word + length, " \t");
    bool has_chunk = *rest == ',';
    long chunk = has_chunk ? strtol(rest + 1, &rest, 10) : 0;
    if (!rest[strspn(rest, " \t")] && chunk >= has_chunk && chunk <= INT32_MAX)
        for (kp_schedule_kind kind = KP_SCHEDULE_STATIC; kind <= KP_SCHEDULE_AUTO; kind++)
            if (strlen(names[kind]) == length && !strncasecmp(word, names[kind], length)) {
                *out_schedule = (kp_schedule){kind, (int32_t)chunk};
                return KP_OK;
            }
    return kp_fail(KP_ERR_INVALID,
                   "OMP_SCHEDULE is '%s'; set it to static, dynamic, guided or auto, with an "
                   "optional ',chunk'",
                   text);
}

typedef struct deal {
    kp_range_fn *fn;
    void *job;
    kp_idx count, chunk, workers;
    bool is_guided;
    _Alignas(64) _Atomic kp_idx next;
} deal;

static void run_static(void *argument, kp_idx first_worker, kp_idx end_worker) {
    const deal *d = argument;
    for (kp_idx worker = first_worker; worker < end_worker; worker++) {
        kp_idx first = kp_part_start(d->count, d->workers, worker);
        kp_idx end = kp_part_start(d->count, d->workers, worker + 1);
        if (!d->chunk && first < end)
            d->fn(d->job, first, end);
        for (kp_idx left = d->count - worker * d->chunk; d->chunk && left > 0; left -= d->workers * d->chunk)
            d->fn(d->job, d->count - left, d->count - left + (left < d->chunk ? left : d->chunk));
    }
}

static void run_dynamic(void *argument, kp_idx first_worker, kp_idx end_worker) {
    (void)first_worker, (void)end_worker;
    deal *d = argument;
    for (kp_idx first = atomic_load(&d->next); first < d->count;) {
        kp_idx left = d->count - first, size = d->is_guided ? (left - 1) / d->workers + 1 : 1;
        size = size > d->chunk ? size : d->chunk < left ? d->chunk : left;
        if (atomic_compare_exchange_weak(&d->next, &first, first + size)) {
            d->fn(d->job, first, first + size);
            first = atomic_load(&d->next);
        }
    }
}

/* A kernel that was brief last time starts on this thread alone. If its first part shows that this launch is
 * larger, the rest is shared out after all. */
static void run_auto(int workers, atomic_bool *was_brief, kp_range_fn *fn, void *job, kp_idx count) {
    enum { BRIEF_NS = 1000, PARTS_PER_WORKER = 8, TIMED_ONE_IN = 13 };
    bool is_brief = atomic_load_explicit(was_brief, memory_order_relaxed), starts_alone = is_brief;
    /* Reading the clock is not free, so one that was not brief is timed only now and then. */
    static _Thread_local unsigned launches;
    if (!is_brief && ++launches % TIMED_ONE_IN) {
        kp_team_share(fn, job, count);
        return;
    }
    int64_t start = kp_now_ns();
    kp_idx done = 0;
    for (kp_idx end = (count - 1) / ((kp_idx)workers * PARTS_PER_WORKER) + 1; is_brief && done < count;
         end = count) {
        fn(job, done, end);
        done = end;
        is_brief = kp_now_ns() - start < BRIEF_NS;
    }
    if (done < count) {
        kp_range_rest rest = {fn, job, done};
        kp_team_share(done ? kp_run_rest : fn, done ? &rest : job, count - done);
        is_brief = kp_now_ns() - start < BRIEF_NS;
    }
    if (is_brief != starts_alone)
        atomic_store_explicit(was_brief, is_brief, memory_order_relaxed);
}

kp_status kp_schedule_run(kp_schedule schedule, int workers, atomic_bool *was_brief, kp_range_fn *fn,
                          void *job, kp_idx count) {
    if (schedule.kind == KP_SCHEDULE_RUNTIME)
        KP_TRY(kp_schedule_parse(getenv("OMP_SCHEDULE"), &schedule));
    if (count == 1) {
        fn(job, 0, 1);
    } else if (schedule.kind == KP_SCHEDULE_DEFAULT || schedule.kind == KP_SCHEDULE_AUTO) {
        run_auto(workers, was_brief, fn, job, count);
    } else {
        deal d = {fn, job, count, schedule.chunk, workers, schedule.kind == KP_SCHEDULE_GUIDED, 0};
        kp_team_share(schedule.kind == KP_SCHEDULE_STATIC ? run_static : run_dynamic, &d, workers);
    }
    return KP_OK;
}
