/* A graph's launches. A level that was brief last time runs on this thread, and the others share the workers.
 */
#include "os/thread.h"
#include "schedule.h"
#include "worker.h"

/* A level's note is in its first step. */
enum { LONG_OR_UNTIMED, BRIEF };
enum { BRIEF_NS = 1000, STEPS_BETWEEN_CLOCKS = 32, MOST_SIDE_BY_SIDE = 16, PARTS_PER_WORKER = 8 };

static kp_idx count_blocks(const kp_workdiv *div) {
    return div->blocks.x * div->blocks.y * div->blocks.z;
}

typedef struct level {
    kp_cpu_job jobs[MOST_SIDE_BY_SIDE];
    kp_idx count, parts;
} level;

/* Neighbouring units are of different launches, so each worker gets a share of each. Their parts are turned,
 * so that launches of one block go to different workers. */
static void run_units(void *argument, kp_idx first, kp_idx end) {
    level *l = argument;
    for (kp_idx unit = first; unit < end; unit++) {
        kp_idx launch = unit % l->count, part = (unit / l->count + launch * l->parts / l->count) % l->parts;
        kp_idx blocks = count_blocks(&l->jobs[launch].grid.div);
        kp_idx from = kp_part_start(blocks, l->parts, part), to = kp_part_start(blocks, l->parts, part + 1);
        if (from < to)
            kp_run_blocks(&l->jobs[launch], from, to);
    }
}

static kp_status share_out(int workers, const kp_step *steps, size_t count) {
    level l;
    l.count = (kp_idx)count;
    l.parts = (kp_idx)workers * PARTS_PER_WORKER;
    for (size_t i = 0; i < count; i++)
        kp_job_init(&l.jobs[i], steps[i].dispatch, steps[i].dispatch->args);
    if (count > 1)
        kp_team_share(run_units, &l, l.count * l.parts);
    else
        KP_TRY(kp_schedule_run(steps->dispatch->schedule, workers,
                               &((kp_cpu_code *)steps->dispatch->entry)->was_brief, kp_run_blocks, l.jobs,
                               count_blocks(&steps->dispatch->div)));
    for (size_t i = 0; i < count; i++)
        KP_TRY(kp_job_status(&l.jobs[i]));
    return KP_OK;
}

static kp_status run_here(const kp_step *steps, size_t count) {
    kp_status status = KP_OK;
    for (size_t i = 0; i < count; i++) {
        kp_cpu_job job;
        kp_job_init(&job, steps[i].dispatch, steps[i].dispatch->args);
        kp_run_blocks(&job, 0, count_blocks(&job.grid.div));
        status = status ? status : kp_job_status(&job);
    }
    return status;
}

static size_t end_of_level(const kp_step *steps, size_t first, size_t count) {
    size_t end = first + 1;
    while (end < count && !steps[end].starts_level && end - first < MOST_SIDE_BY_SIDE)
        end++;
    return end;
}

kp_status kp_run_steps(int workers, kp_step *steps, size_t count) {
    kp_status first_failure = KP_OK;
    int64_t before = kp_now_ns();
    for (size_t first = 0, end = 0; first < count; first = end) {
        /* Reading the clock takes longer than a brief launch, so those are timed by the dozen. */
        bool was_brief = steps[first].note == BRIEF;
        do
            end = end_of_level(steps, end, count);
        while (was_brief && end < count && steps[end].note == BRIEF && end - first < STEPS_BETWEEN_CLOCKS);
        kp_status status =
            was_brief ? run_here(steps + first, end - first) : share_out(workers, steps + first, end - first);
        first_failure = first_failure ? first_failure : status;
        int64_t now = kp_now_ns();
        bool is_brief = now - before < (int64_t)(end - first) * BRIEF_NS / (was_brief ? 1 : 2) + BRIEF_NS / 2;
        for (size_t i = first; is_brief != was_brief && i < end; i++)
            steps[i].note = is_brief ? BRIEF : LONG_OR_UNTIMED;
        before = now;
    }
    return first_failure;
}
