/* The pool. Each launcher posts its job on a board of its own, and works on it in the place of one worker. */
#include "board.h"
#include "cpu/workers.h"
#include "roster.h"

#include <stdlib.h>
#include <string.h>

enum {
    BOARDS = 8,
    FIRST_WOKEN = 8,
    /* Looking at another's slot costs its owner a cache miss, so a member first waits a moment for the job to
       end. */
    SPINS_BEFORE_STEALING = 32,
    /* How long a launcher leaves fresh pages to the workers of their own node. */
    PATIENCE_NS = 5000000,
    NO_PLACE = -1
};

/* The launchers that stand in for a place's worker. They are the program's threads, which kport never binds.
 */
typedef struct seat {
    _Alignas(128) atomic_uint guests;
} seat;

typedef struct desk {
    kp_board board;
    _Alignas(128) atomic_bool is_taken; /* guards the rest */
    uint64_t jobs;
    unsigned finished_before;
    int place;
} desk;

static struct {
    int size;
    bool may_spin;
    kp_place *places;
    seat *seats;
    kp_tree tree;
    short place_of_cpu[CPU_SETSIZE];
    desk desks[BOARDS];

    _Alignas(128) atomic_uint sleepers;
    atomic_uint alarm;
    atomic_bool is_stopping, has_several_guests;
} pool;

/* It rings for a job on any board but the first. */
static atomic_uint *const bell = &pool.desks[0].board.bell;

typedef struct worker {
    atomic_uint *guests;
    unsigned rings;
    kp_ticket tickets[BOARDS];
} worker;

static bool has_news(const worker *w) {
    return atomic_load(&pool.desks[0].board.ticket) != w->tickets[0] || atomic_load(bell) != w->rings;
}

/* These two are false if the worker has been idle for long. */
static bool sleep_until_alarm(const worker *w) {
    unsigned alarm = atomic_load(&pool.alarm);
    atomic_fetch_add(&pool.sleepers, 1);
    if (has_news(w))
        return true;
    bool is_woken = kp_futex_wait(&pool.alarm, alarm, KP_IDLE_NS);
    /* The launcher wakes only the first few. */
    if (pool.size > FIRST_WOKEN && atomic_load(&pool.alarm) != alarm)
        kp_futex_wake(&pool.alarm, 2);
    return is_woken;
}

static bool await_news(const worker *w) {
    for (kp_spinner spinner = {.may_spin = pool.may_spin};;) {
        unsigned guests = atomic_load_explicit(w->guests, memory_order_relaxed);
        if (!guests && has_news(w))
            return true;
        if (!guests && kp_spin(&spinner))
            continue;
        if (!(guests ? kp_futex_wait(w->guests, guests, KP_IDLE_NS) : sleep_until_alarm(w)))
            return false;
        spinner.since = 0;
    }
}

static void bring_to_root(kp_board *board, unsigned units) {
    if (units)
        kp_progress_add(&board->finished, units);
}

static void serve(int place) {
    worker w = {.guests = &pool.seats[place].guests};
    while (await_news(&w) && !atomic_load_explicit(&pool.is_stopping, memory_order_relaxed)) {
        unsigned rings = atomic_load(bell), fresh = 0;
        /* Its own part of every job comes first, and apart, so that no launcher waits while it looks for
         * more. */
        for (int i = 0; i < (rings == w.rings ? 1 : BOARDS); i++) {
            kp_board *board = &pool.desks[i].board;
            kp_ticket ticket = atomic_load_explicit(&board->ticket, memory_order_acquire);
            if (ticket != w.tickets[i]) {
                fresh |= 1U << i;
                w.tickets[i] = ticket;
                bring_to_root(board, kp_board_run_own(board, ticket, place));
            }
        }
        w.rings = rings;
        for (int spins = 0; spins < SPINS_BEFORE_STEALING && !has_news(&w); spins++)
            kp_cpu_relax();
        for (int i = 0; fresh >> i; i++) {
            kp_board *board = &pool.desks[i].board;
            kp_ticket ticket = w.tickets[i];
            if (fresh >> i & 1 && atomic_load_explicit(&board->ticket, memory_order_relaxed) == ticket)
                bring_to_root(board, kp_board_steal(board, ticket, place, kp_ticket_stays_in_nodes(ticket)));
        }
    }
}

static void wake_workers(int most) {
    /* Clearing the count here spares later launches the call while the sleepers are still waking. */
    if (atomic_load(&pool.sleepers) && atomic_exchange(&pool.sleepers, 0)) {
        atomic_fetch_add(&pool.alarm, 1);
        kp_futex_wake(&pool.alarm, most);
    }
}

static bool take(desk *d) {
    return !atomic_load_explicit(&d->is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&d->is_taken, true, memory_order_acquire);
}

static void give_back(desk *d) {
    atomic_store_explicit(&d->is_taken, false, memory_order_release);
}

static void leave_seat(desk *d) {
    if (d->place != NO_PLACE && atomic_fetch_sub(&pool.seats[d->place].guests, 1) == 1)
        kp_futex_wake_all(&pool.seats[d->place].guests);
    d->place = NO_PLACE;
}

/* A desk keeps its seat between jobs, so that a loop of launches wakes nobody. */
static void free_idle_seats(const desk *own) {
    bool is_any_held = false;
    atomic_store(&pool.has_several_guests, false);
    for (desk *d = pool.desks; d < pool.desks + BOARDS; d++) {
        if (d != own && take(d)) {
            leave_seat(d);
            give_back(d);
        } else {
            is_any_held |= d != own;
        }
    }
    if (is_any_held)
        atomic_store(&pool.has_several_guests, true);
}

static void take_seat(desk *d) {
    if (d != pool.desks)
        atomic_store(&pool.has_several_guests, true);
    else if (atomic_load_explicit(&pool.has_several_guests, memory_order_relaxed))
        free_idle_seats(d);
    int cpu = sched_getcpu(), place = cpu >= 0 && cpu < CPU_SETSIZE ? pool.place_of_cpu[cpu] : NO_PLACE;
    if (d->place != NO_PLACE && (place == d->place || place == NO_PLACE))
        return;
    leave_seat(d);
    /* Where two launchers meet, the system moves one to the CPU that this leaves idle. */
    place = place == NO_PLACE ? 0 : place;
    for (int tried = 1; tried < BOARDS && atomic_load(&pool.seats[place].guests); tried++)
        place = (place + 1) % pool.size;
    atomic_fetch_add(&pool.seats[place].guests, 1);
    d->place = place;
}

static bool is_over(const desk *d, unsigned left) {
    return atomic_load_explicit(&d->board.finished.count, memory_order_relaxed) == d->finished_before + left;
}

static void run_at(desk *d, kp_range_fn *fn, void *job, kp_idx count, bool stays_in_nodes) {
    kp_board *board = &d->board;
    take_seat(d);
    kp_ticket ticket = kp_board_post(board, ++d->jobs, fn, job, count, stays_in_nodes);
    if (d != pool.desks)
        atomic_fetch_add(bell, 1);
    wake_workers(FIRST_WOKEN);
    kp_roster_revive();
    unsigned left = kp_ticket_units(ticket) - kp_board_run_own(board, ticket, d->place);
    for (int spins = 0; spins < SPINS_BEFORE_STEALING && !is_over(d, left); spins++)
        kp_cpu_relax();
    if (stays_in_nodes) {
        left -= kp_board_steal(board, ticket, d->place, true);
        kp_progress_await(&board->finished, d->finished_before + left, pool.may_spin, PATIENCE_NS);
    }
    if (!is_over(d, left))
        left -= kp_board_steal(board, ticket, d->place, false);
    kp_progress_await(&board->finished, d->finished_before += left, pool.may_spin, 0);
}

static bool try_run(kp_range_fn *fn, void *job, kp_idx count, bool stays_in_nodes) {
    for (desk *d = pool.desks; d < pool.desks + BOARDS; d++)
        if (take(d)) {
            run_at(d, fn, job, count, stays_in_nodes);
            give_back(d);
            return true;
        }
    return false;
}

static bool try_share(kp_range_fn *fn, void *job, kp_idx count) {
    return try_run(fn, job, count, false);
}

void kp_team_share(kp_range_fn *fn, void *job, kp_idx count) {
    if (pool.size == 1)
        fn(job, 0, count);
    else
        kp_share_when_free(try_share, pool.size, fn, job, count);
}

void kp_team_share_within_nodes(kp_range_fn *fn, void *job, kp_idx count) {
    if (pool.tree.groups[pool.tree.count - 1].node != KP_SEVERAL_NODES || !try_run(fn, job, count, true))
        kp_team_share(fn, job, count);
}

int kp_team_default_size(void) {
    int cpus = kp_own_cpus();
    return cpus ? cpus : 1;
}

static bool lay_out(int size) {
    pool.places = malloc((size_t)size * sizeof *pool.places);
    pool.seats = aligned_alloc(_Alignof(seat), (size_t)size * sizeof *pool.seats);
    if (!pool.places || !pool.seats)
        return false;
    memset(pool.seats, 0, (size_t)size * sizeof *pool.seats);
    memset(pool.place_of_cpu, NO_PLACE, sizeof pool.place_of_cpu);
    kp_places_find(size, pool.places);
    for (int place = 0; place < size; place++)
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &pool.places[place].cpus))
                pool.place_of_cpu[cpu] = (short)place;
    bool has_memory = kp_tree_build(&pool.tree, pool.places, size);
    for (desk *d = pool.desks; has_memory && d < pool.desks + BOARDS; d++) {
        d->place = NO_PLACE;
        has_memory = kp_board_init(&d->board, &pool.tree);
    }
    return has_memory;
}

static kp_status start_workers(void) {
    kp_status status = kp_roster_start(pool.places, pool.size, serve);
    if (status) {
        atomic_store(&pool.is_stopping, true);
        atomic_fetch_add(bell, 1);
        wake_workers(INT_MAX);
        kp_roster_await_end();
    }
    return status;
}

kp_status kp_team_start(int size) {
    pool.size = size;
    pool.may_spin = size <= kp_own_cpus();
    kp_status status = !lay_out(size) ? kp_fail_memory("the thread pool")
                       : size > 1     ? start_workers()
                                      : KP_OK;
    if (status) {
        for (desk *d = pool.desks; d < pool.desks + BOARDS; d++)
            kp_board_free(&d->board);
        kp_tree_free(&pool.tree);
        free(pool.seats);
        free(pool.places);
        memset(&pool, 0, sizeof pool);
    }
    return status;
}
