/* Whether the threads that a barrier or a warp operation needs have all come to it. */
#include "checker.h"

#include <inttypes.h>

static void find_absent(kp_worker *worker, size_t waiting, size_t absent, bool has_returned,
                        const char *rule) {
    kp_checker *checker = worker->checker;
    const kp_site *site = checker->meetings[waiting],
                  *elsewhere = has_returned ? NULL : checker->meetings[absent];
    kp_vec other = kp_thread_position(worker, absent);
    checker->thread = (uint32_t)waiting;
    kp_find(worker, KP_FINDING_BARRIER, site,
            "waits at a %s that thread " KP_VEC_FORMAT " does not reach: it %s%s; %s",
            rule ? "warp operation" : "barrier", KP_VEC_PARTS(other),
            has_returned ? "has returned"
            : elsewhere  ? "waits at "
                         : "waits elsewhere",
            elsewhere ? elsewhere->place : "",
            rule           ? rule
            : has_returned ? "kp_block_* and kp_sync_grid need every thread of the block"
                           : "every thread of the block that has not ended must reach it");
}

bool kp_check_block_meets(kp_worker *worker, const kp_fiber_state *states, size_t count) {
    kp_checker *checker = worker->checker;
    size_t waiting = 0;
    while (states[waiting] != KP_AT_BLOCK_BARRIER)
        waiting++;
    for (size_t i = 0; i < count && checker->state == KP_NO_FINDING; i++)
        if (states[i] == KP_FINISHED ? checker->needs_everyone
                                     : checker->meetings[i] != checker->meetings[waiting])
            find_absent(worker, waiting, i, states[i] == KP_FINISHED, NULL);
    checker->needs_everyone = false;
    kp_shadow_barrier(&checker->shadow);
    return checker->state == KP_NO_FINDING;
}

static const char *rule_for(uint64_t mask, size_t lanes) {
    return ~mask << (KP_CPU_MAX_LANES - lanes)
               ? "every lane of its mask that has not ended must reach it, with the same mask"
               : "every lane of the warp that has not ended must reach it";
}

static bool do_meet(const kp_checker *checker, size_t own, size_t other) {
    const kp_site *here = checker->meetings[own], *there = checker->meetings[other];
    return here == there || (checker->lanes_meet_apart && there && here->kind == there->kind);
}

/* A lane that waits with another mask may still come, so that is a fault only when nobody can go on. */
bool kp_check_warp_meets(kp_worker *worker, const kp_fiber_state *states, size_t first, size_t lanes) {
    kp_checker *checker = worker->checker;
    uint64_t judged = 0;
    size_t stuck = 0, awaited = 0;
    bool any_goes_on = false;
    for (size_t own = first; own < first + lanes && checker->state != KP_FINAL_FINDING; own++) {
        if (states[own] != KP_AT_WARP_BARRIER || judged >> (own - first) & 1)
            continue;
        uint64_t mask = checker->masks[own], came = 0;
        checker->thread = (uint32_t)own;
        if (!(mask >> (own - first) & 1))
            kp_find(worker, KP_FINDING_BARRIER, checker->meetings[own], "is not in its own mask, %#" PRIx64,
                    mask);
        bool is_whole = true;
        for (size_t other = first; other < first + lanes; other++) {
            if (!(mask >> (other - first) & 1) || states[other] == KP_FINISHED)
                continue;
            if (states[other] == KP_AT_WARP_BARRIER && checker->masks[other] != mask)
                is_whole = false, stuck = own, awaited = other;
            else if (do_meet(checker, own, other))
                came |= UINT64_C(1) << (other - first);
            else if (checker->state == KP_NO_FINDING)
                find_absent(worker, own, other, false, rule_for(mask, lanes));
        }
        judged |= came;
        any_goes_on |= is_whole;
        if (is_whole && checker->meetings[own]->kind == KP_SITE_LANES_SYNC)
            kp_shadow_warp_barrier(&checker->shadow, (uint32_t)first, came);
    }
    if (!any_goes_on && checker->state != KP_FINAL_FINDING) {
        checker->must_stop = true;
        find_absent(worker, stuck, awaited, false, rule_for(checker->masks[stuck], lanes));
    }
    return checker->state != KP_FINAL_FINDING;
}
