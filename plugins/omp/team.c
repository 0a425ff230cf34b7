/* A team of OpenMP threads. The OMP_* variables place them and set how they wait.
 *
 * OpenMP gives each thread that starts a parallel region a team of its own. So only a program's own team is
 * used that way, and all other launchers share that of one leader thread. */
#include "cpu/team.h"
#include "cpu/affinity.h"
#include "cpu/ranks.h"
#include "cpu/spin.h"
#include "cpu/workers.h"
#include "os/float_mode.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdlib.h>
#include <strings.h>

static int team_size;
static bool may_spin, program_has_openmp;

static struct {
    _Alignas(128) kp_progress posted;
    kp_range_rest rest;
    kp_idx count;
    _Alignas(128) kp_progress finished;
    _Alignas(128) atomic_bool is_taken; /* guards the rest */
    bool is_alive;
    unsigned jobs;
} leader;

int kp_team_default_size(void) {
    int size = omp_get_max_threads();
    size = size < KP_MAX_WORKERS ? size : KP_MAX_WORKERS;
    if (getenv("OMP_NUM_THREADS"))
        return size;
    /* The runtime follows the affinity mask, but knows no quota and no other ranks. */
    size = kp_within_quota("", size) / kp_find_share().count;
    return size ? size : 1;
}

kp_status kp_team_start(int size) {
    const char *policy = getenv("OMP_WAIT_POLICY");
    team_size = size;
    may_spin = size <= kp_within_quota("", kp_allowed_cpus()) && !(policy && !strcasecmp(policy, "passive"));
    program_has_openmp = dlsym(dlopen(NULL, RTLD_LAZY), "omp_get_max_threads") != NULL;
    return KP_OK;
}

static void run_region(int threads, kp_range_fn *fn, void *job, kp_idx count) {
#pragma omp parallel num_threads(threads)
    {
        kp_idx first = kp_part_start(count, omp_get_num_threads(), omp_get_thread_num());
        kp_idx end = kp_part_start(count, omp_get_num_threads(), omp_get_thread_num() + 1);
        kp_float_mode own = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
        if (first < end)
            fn(job, first, end);
        kp_swap_float_mode(own);
    }
}

static bool take_leader(void) {
    return !atomic_load_explicit(&leader.is_taken, memory_order_relaxed) &&
           !atomic_exchange_explicit(&leader.is_taken, true, memory_order_acquire);
}

/* Its team ends with it. */
static void *lead(void *unused) {
    pthread_setname_np(pthread_self(), "kport-omp");
    kp_unbind_this_thread();
    for (unsigned next = atomic_load(&leader.finished.count) + 1;;) {
        if (kp_progress_await(&leader.posted, next, may_spin, KP_IDLE_NS)) {
            run_region(team_size - 1, kp_run_rest, &leader.rest, leader.count);
            kp_progress_add(&leader.finished, 1);
            next++;
        } else if (take_leader()) {
            leader.is_alive = false;
            atomic_store_explicit(&leader.is_taken, false, memory_order_release);
            return unused;
        }
    }
}

/* The launcher stands in for one of the team. */
static bool try_share(kp_range_fn *fn, void *job, kp_idx count) {
    if (!take_leader())
        return false;
    pthread_t thread;
    if (!leader.is_alive && !kp_thread_start(&thread, lead, NULL))
        leader.is_alive = !pthread_detach(thread);
    kp_idx own = leader.is_alive ? (count - 1) / team_size + 1 : count;
    if (own < count) {
        leader.rest = (kp_range_rest){fn, job, own};
        leader.count = count - own;
        leader.jobs++;
        kp_progress_add(&leader.posted, 1);
    }
    fn(job, 0, own);
    kp_progress_await(&leader.finished, leader.jobs, may_spin, 0);
    atomic_store_explicit(&leader.is_taken, false, memory_order_release);
    return true;
}

static bool has_own_team(void) {
    static _Thread_local pid_t this_thread;
    static _Thread_local bool is_main;
    if (program_has_openmp && !this_thread)
        is_main = (this_thread = (pid_t)syscall(SYS_gettid)) == getpid();
    return is_main || (program_has_openmp && omp_get_level());
}

void kp_team_share(kp_range_fn *fn, void *job, kp_idx count) {
    if (team_size == 1)
        fn(job, 0, count);
    else if (has_own_team())
        run_region(team_size, fn, job, count);
    else
        kp_share_when_free(try_share, team_size, fn, job, count);
}

/* No thread ever takes another's part. */
void kp_team_share_within_nodes(kp_range_fn *fn, void *job, kp_idx count) {
    kp_team_share(fn, job, count);
}
