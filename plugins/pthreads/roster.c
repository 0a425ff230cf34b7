#include "roster.h"
#include "cpu/affinity.h"
#include "cpu/workers.h"
#include "os/float_mode.h"
#include "os/thread.h"

#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const kp_place *all_places;
static void (*serve_place)(int place);
static int size, absent[KP_MAX_WORKERS];
static atomic_uint absent_count;

static void note_absent(int place) {
    pthread_mutex_lock(&lock);
    absent[atomic_load(&absent_count)] = place;
    atomic_fetch_add(&absent_count, 1);
    pthread_mutex_unlock(&lock);
}

static void *serve_until_idle(void *argument) {
    const kp_place *place = argument;
    pthread_setname_np(pthread_self(), "kport-worker");
    kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    if (!CPU_COUNT(&place->cpus) || sched_setaffinity(0, sizeof place->cpus, &place->cpus))
        kp_unbind_this_thread();
    serve_place((int)(place - all_places));
    note_absent((int)(place - all_places));
    return NULL;
}

static void *revive_more_and_serve(void *argument) {
    kp_unbind_this_thread();
    kp_roster_revive();
    kp_roster_revive();
    return serve_until_idle(argument);
}

/* Returns an errno. */
static int start(int place, void *(*run)(void *)) {
    pthread_t thread;
    int code = kp_thread_start(&thread, run, (void *)&all_places[place]);
    if (code)
        note_absent(place);
    else
        pthread_detach(thread);
    return code;
}

/* Without a thread, the others do its part. */
void kp_roster_revive(void) {
    if (!atomic_load_explicit(&absent_count, memory_order_relaxed))
        return;
    pthread_mutex_lock(&lock);
    int place = atomic_load(&absent_count) ? absent[atomic_fetch_sub(&absent_count, 1) - 1] : -1;
    pthread_mutex_unlock(&lock);
    if (place >= 0)
        start(place, revive_more_and_serve);
}

kp_status kp_roster_start(const kp_place *places, int count, void (*serve)(int place)) {
    all_places = places;
    serve_place = serve;
    atomic_store(&absent_count, 0);
    for (size = 1; size <= count; size++) {
        int code = start(size - 1, serve_until_idle);
        if (code)
            return kp_fail(KP_ERR_NOMEM, "cannot start worker %d of %d: %s; set KPORT_THREADS lower", size,
                           count, strerror(code));
    }
    size = count;
    return KP_OK;
}

void kp_roster_await_end(void) {
    while ((int)atomic_load(&absent_count) < size)
        sched_yield();
}
