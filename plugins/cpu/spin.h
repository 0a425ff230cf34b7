/* How a CPU backend's threads wait before they sleep. */
#ifndef KP_CPU_SPIN_H
#define KP_CPU_SPIN_H

#include "os/thread.h"

#include <sched.h>

/* Past KP_YIELD_NS, others may have the CPU meanwhile. */
enum { KP_SPIN_NS = 1000000, KP_YIELD_NS = 20000, KP_SPINS_PER_CLOCK = 32 };

typedef struct kp_spinner {
    bool may_spin; /* not where there are more threads than CPUs */
    unsigned spins;
    int64_t since;
} kp_spinner;

/* One turn of the loop. False once it is time to sleep. */
static inline bool kp_spin(kp_spinner *s) {
    kp_cpu_relax();
    if (!s->may_spin || ++s->spins % KP_SPINS_PER_CLOCK)
        return s->may_spin;
    int64_t now = kp_now_ns();
    s->since = s->since ? s->since : now;
    if (now - s->since > KP_YIELD_NS)
        sched_yield();
    return now - s->since < KP_SPIN_NS;
}

/* A count that only grows, and that one thread waits for. */
typedef struct kp_progress {
    atomic_uint count;
    atomic_bool has_sleeper;
} kp_progress;

static inline void kp_progress_add(kp_progress *p, unsigned amount) {
    atomic_fetch_add(&p->count, amount);
    if (atomic_load(&p->has_sleeper))
        kp_futex_wake_all(&p->count);
}

/* False if the count stood still for `timeout_ns`, where that is not 0. */
static inline bool kp_progress_await(kp_progress *p, unsigned target, bool may_spin, long timeout_ns) {
    kp_spinner spinner = {.may_spin = may_spin};
    for (unsigned seen; (seen = atomic_load_explicit(&p->count, memory_order_acquire)) != target;) {
        if (kp_spin(&spinner))
            continue;
        KP_ANNOUNCE(&p->has_sleeper, true);
        bool has_moved = atomic_load(&p->count) != seen || kp_futex_wait(&p->count, seen, timeout_ns);
        atomic_store(&p->has_sleeper, false);
        if (!has_moved)
            return false;
    }
    return true;
}

#endif
