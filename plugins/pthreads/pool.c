/* A persistent pool, in which the launching thread is one of the members.
 *
 * A job is cut into one slot for each place, and a slot into units. A member takes units from the front of
 * its own slot, then from the back of the others. So the launcher finishes what a sleeping or preempted
 * worker has not begun, and waits only for units that are running. */
#include "cpu/team.h"
#include "cpu/workers.h"
#include "os/thread.h"
#include "placement.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNITS = 16,
    /* Workers spin this long for the next job; past YIELD_NS they let others have the CPU meanwhile. */
    SPIN_NS = 1000000,
    YIELD_NS = 20000,
    SPINS_PER_CLOCK = 32,
    /* Looking at another's slot costs its owner a cache miss, so a member first waits a moment for the job to
       end. */
    SPINS_BEFORE_STEALING = 32,
    EPOCH_SHIFT = 16,
    UNIT_BITS = 6
};

/* A ticket is epoch | slots | units, and a slot is epoch | next unit | end unit. A slot with an older epoch
 * is untouched, so the launcher resets nothing, and a member that comes late can claim nothing. */
typedef struct slot {
    _Alignas(128) _Atomic uint64_t claims;
} slot;

typedef struct worker {
    pthread_t thread;
    atomic_int place;
} worker;

static struct {
    int size;
    bool may_spin;
    slot *slots;
    kp_place *places;
    worker *workers;
    short place_of_cpu[CPU_SETSIZE];

    _Alignas(128) _Atomic uint64_t ticket;
    kp_range_fn *fn;
    void *job;
    kp_idx count;

    _Alignas(128) atomic_uint finished; /* units that workers have run, ever */
    atomic_bool launcher_sleeps;

    _Alignas(128) atomic_uint sleepers;
    atomic_uint alarm;
    atomic_bool is_stopping;

    _Alignas(128) atomic_bool is_taken;
    atomic_uint contenders;
    uint64_t epoch;
    unsigned finished_before;
    int launcher_place;
} pool;

static int slots_of(uint64_t ticket) {
    return (int)((ticket & 0xffff) >> UNIT_BITS);
}

static unsigned units_of(uint64_t ticket) {
    return ticket & ((1U << UNIT_BITS) - 1);
}

/* Runs half of what is left of a slot, until none is. Returns how many units that was. */
static unsigned drain(uint64_t ticket, int index, bool from_front) {
    _Atomic uint64_t *claims = &pool.slots[index].claims;
    uint64_t epoch = ticket >> EPOCH_SHIFT << EPOCH_SHIFT;
    unsigned units = units_of(ticket), done = 0;
    for (uint64_t seen = atomic_load_explicit(claims, memory_order_relaxed);;) {
        int64_t age = (int64_t)(epoch - (seen >> EPOCH_SHIFT << EPOCH_SHIFT));
        unsigned next = age ? 0 : seen >> 8 & 0xff, end = age ? units : seen & 0xff;
        if (age < 0 || next == end)
            return done;
        unsigned taken = (end - next + 1) / 2, first = from_front ? next : end - taken;
        uint64_t left = epoch | (from_front ? (next + taken) << 8 | end : next << 8 | first);
        if (!atomic_compare_exchange_weak_explicit(claims, &seen, left, memory_order_relaxed,
                                                   memory_order_relaxed))
            continue;
        /* The job cannot end, so it cannot change, before these units are reported. */
        kp_idx parts = (kp_idx)slots_of(ticket) * units, part = (kp_idx)index * units + first;
        pool.fn(pool.job, kp_part_start(pool.count, parts, part),
                kp_part_start(pool.count, parts, part + taken));
        done += taken;
        seen = left;
    }
}

static unsigned do_own(uint64_t ticket, int place) {
    return place < slots_of(ticket) ? drain(ticket, place, true) : 0;
}

static unsigned steal(uint64_t ticket, int place) {
    int slots = slots_of(ticket), node = pool.places[place].node;
    unsigned done = 0;
    for (int far = 0; far < 2; far++)
        for (int step = 1, victim = place < slots ? place : place % slots; step <= slots; step++) {
            victim = victim + 1 < slots ? victim + 1 : 0;
            if (victim != place && (pool.places[victim].node != node) == far)
                done += drain(ticket, victim, false);
        }
    return done;
}

static void report(unsigned done) {
    if (!done)
        return;
    atomic_fetch_add(&pool.finished, done);
    if (atomic_load(&pool.launcher_sleeps))
        kp_futex_wake_all(&pool.finished);
}

/* Call it in a loop with `*since` at 0; false once it is time to sleep. */
static bool spin(int64_t *since, unsigned *spins) {
    kp_cpu_relax();
    if (!pool.may_spin)
        return false;
    if (++*spins % SPINS_PER_CLOCK)
        return true;
    int64_t now = kp_now_ns();
    *since = *since ? *since : now;
    if (now - *since > YIELD_NS)
        sched_yield();
    return now - *since < SPIN_NS;
}

static uint64_t await_ticket(uint64_t last) {
    uint64_t ticket;
    int64_t since = 0;
    for (unsigned spins = 0; (ticket = atomic_load_explicit(&pool.ticket, memory_order_acquire)) == last;) {
        if (spin(&since, &spins))
            continue;
        unsigned alarm = atomic_load(&pool.alarm);
        atomic_fetch_add(&pool.sleepers, 1);
        if (atomic_load(&pool.ticket) == last)
            kp_futex_wait(&pool.alarm, alarm, 0);
        since = 0;
    }
    return ticket;
}

static void *worker_main(void *argument) {
    worker *self = argument;
    pthread_setname_np(pthread_self(), "kport-worker");
    for (uint64_t ticket = 0;;) {
        ticket = await_ticket(ticket);
        if (atomic_load_explicit(&pool.is_stopping, memory_order_relaxed))
            return NULL;
        /* Apart, so that the launcher need not wait while this looks for more. */
        int place = atomic_load_explicit(&self->place, memory_order_relaxed);
        report(do_own(ticket, place));
        for (int spins = 0; spins < SPINS_BEFORE_STEALING &&
                            atomic_load_explicit(&pool.ticket, memory_order_relaxed) == ticket;
             spins++)
            kp_cpu_relax();
        if (atomic_load_explicit(&pool.ticket, memory_order_relaxed) == ticket)
            report(steal(ticket, place));
    }
}

static uint64_t publish(int slots, unsigned units) {
    uint64_t ticket = ++pool.epoch << EPOCH_SHIFT | (uint64_t)slots << UNIT_BITS | units;
    KP_ANNOUNCE(&pool.ticket, ticket);
    /* Clearing the count here spares later launches the call while the sleepers are still waking. */
    if (atomic_load(&pool.sleepers) && atomic_exchange(&pool.sleepers, 0)) {
        atomic_fetch_add(&pool.alarm, 1);
        kp_futex_wake_all(&pool.alarm);
    }
    return ticket;
}

static bool have_finished(unsigned units) {
    return atomic_load_explicit(&pool.finished, memory_order_relaxed) == pool.finished_before + units;
}

static void await_workers(unsigned units) {
    unsigned target = pool.finished_before += units, seen, spins = 0;
    for (int64_t since = 0; (seen = atomic_load_explicit(&pool.finished, memory_order_acquire)) != target;) {
        if (spin(&since, &spins))
            continue;
        KP_ANNOUNCE(&pool.launcher_sleeps, true);
        if (atomic_load(&pool.finished) == seen)
            kp_futex_wait(&pool.finished, seen, 0);
        atomic_store(&pool.launcher_sleeps, false);
    }
}

static void move_worker(worker *w, int place) {
    atomic_store_explicit(&w->place, place, memory_order_relaxed);
    if (CPU_COUNT(&pool.places[place].cpus))
        pthread_setaffinity_np(w->thread, sizeof(cpu_set_t), &pool.places[place].cpus);
}

/* The launcher is the program's thread, which kport never binds. The worker of its place makes way. */
static int take_place(void) {
    int cpu = sched_getcpu(), place = cpu >= 0 && cpu < CPU_SETSIZE ? pool.place_of_cpu[cpu] : -1;
    if (place < 0 || place == pool.launcher_place)
        return pool.launcher_place;
    for (worker *w = pool.workers; w < pool.workers + pool.size - 1; w++)
        if (atomic_load_explicit(&w->place, memory_order_relaxed) == place)
            move_worker(w, pool.launcher_place);
    return pool.launcher_place = place;
}

static bool take_pool(void) {
    return !atomic_load_explicit(&pool.is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&pool.is_taken, true, memory_order_acquire);
}

static void run_on_pool(kp_range_fn *fn, void *job, kp_idx count) {
    int place = take_place(), slots = count < pool.size ? (int)count : pool.size;
    unsigned units = count >= (kp_idx)slots * MOST_UNITS ? MOST_UNITS : (unsigned)count / (unsigned)slots;
    pool.fn = fn;
    pool.job = job;
    pool.count = count;
    uint64_t ticket = publish(slots, units);
    unsigned left = (unsigned)slots * units - do_own(ticket, place);
    for (int spins = 0; spins < SPINS_BEFORE_STEALING && !have_finished(left); spins++)
        kp_cpu_relax();
    if (!have_finished(left))
        left -= steal(ticket, place);
    if (left)
        await_workers(left);
    atomic_store_explicit(&pool.is_taken, false, memory_order_release);
}

void kp_team_share(kp_range_fn *fn, void *job, kp_idx count) {
    if (pool.size == 1) {
        fn(job, 0, count);
        return;
    }
    if (!atomic_load_explicit(&pool.contenders, memory_order_relaxed) && take_pool()) {
        run_on_pool(fn, job, count);
        return;
    }
    /* Another queue has the pool. This one goes on alone, a piece at a time, and has the next turn. */
    atomic_fetch_add(&pool.contenders, 1);
    kp_range_rest rest = {fn, job, 0};
    kp_idx piece = (count - 1) / ((kp_idx)pool.size * MOST_UNITS) + 1;
    do {
        kp_idx end = count - rest.first > piece ? rest.first + piece : count;
        fn(job, rest.first, end);
        rest.first = end;
    } while (rest.first < count && !take_pool());
    atomic_fetch_sub(&pool.contenders, 1);
    if (rest.first < count)
        run_on_pool(kp_run_rest, &rest, count - rest.first);
}

int kp_team_default_size(void) {
    int cpus = kp_own_cpus();
    return cpus ? cpus : 1;
}

static void stop(int started) {
    atomic_store(&pool.is_stopping, true);
    publish(1, 0);
    for (int i = 0; i < started; i++)
        pthread_join(pool.workers[i].thread, NULL);
    free(pool.slots);
    free(pool.places);
    free(pool.workers);
    memset(&pool, 0, sizeof pool);
}

kp_status kp_team_start(int size) {
    pool.size = size;
    pool.may_spin = size <= kp_own_cpus();
    pool.slots = aligned_alloc(_Alignof(slot), (size_t)size * sizeof *pool.slots);
    pool.places = malloc((size_t)size * sizeof *pool.places);
    pool.workers = calloc((size_t)size, sizeof *pool.workers);
    if (!pool.slots || !pool.places || !pool.workers) {
        stop(0);
        return kp_fail_memory("the thread pool");
    }
    memset(pool.slots, 0, (size_t)size * sizeof *pool.slots);
    memset(pool.place_of_cpu, -1, sizeof pool.place_of_cpu);
    kp_places_find(size, pool.places);
    for (int place = 0; place < size; place++)
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &pool.places[place].cpus))
                pool.place_of_cpu[cpu] = (short)place;
    for (int i = 0; i < size - 1; i++) {
        int code = kp_thread_start(&pool.workers[i].thread, worker_main, &pool.workers[i]);
        if (code) {
            stop(i);
            return kp_fail(KP_ERR_NOMEM, "cannot start worker %d of %d: %s; set KPORT_THREADS lower", i + 2,
                           size, strerror(code));
        }
        move_worker(&pool.workers[i], i + 1);
    }
    return KP_OK;
}
