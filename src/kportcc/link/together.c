/* The passes for threads that wait for each other, or count on their warp to run in step. */
#include "together.h"
#include "passes.h"

static bool may_wait(const kernel *k) {
    return k->may_wait;
}

static bool runs_in_step(const kernel *k) {
    return k->runs_in_step;
}

static bool has_32_lanes(const kernel *k) {
    return k->definition.source->lanes == 32;
}

static bool may_have_64_lanes(const kernel *k) {
    return !has_32_lanes(k);
}

static void mark_meetings(const unit *u, values waiting) {
    const values in_step = kernels_that(u, runs_in_step);
    if (waiting.count)
        pause_in_waits(waiting.items, waiting.count);
    if (in_step.count)
        keep_warps_in_step(in_step.items, in_step.count);
}

void find_unwritten_meetings(unit *u) {
    mark_meetings(u, kernels_that(u, NULL));
}

void add_unwritten_meetings(unit *u) {
    const program *p = u->program;
    mark_meetings(u, kernels_that(u, may_wait));
    /* The checks and a debugger want the code as it was written. */
    const bool optimises = !p->is_checked && (!is_host(u->family) || p->options.level > 0);
    const values of_32 = kernels_that(u, has_32_lanes), others = kernels_that(u, may_have_64_lanes);
    if (of_32.count)
        track_lanes(of_32.items, of_32.count, 32, optimises);
    if (others.count)
        track_lanes(others.items, others.count, 64, optimises);
}
