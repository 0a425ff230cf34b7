#include "guest.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>

/* Visits that overlap share one record, or the later would take the other's driver for the program. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned visitors;
static struct sigaction handlers[NSIG];

static void read_cpus(kp_visit *visit) {
    memset(visit->cpus, 0, sizeof visit->cpus);
    sched_getaffinity(0, sizeof visit->cpus, visit->cpus);
}

void kp_visit_begin(kp_visit *visit) {
    visit->float_mode = kp_swap_float_mode(KP_PLAIN_FLOAT_MODE);
    read_cpus(visit);
    pthread_mutex_lock(&lock);
    for (int number = 1; !visitors && number < NSIG; number++)
        sigaction(number, NULL, &handlers[number]);
    visitors++;
    pthread_mutex_unlock(&lock);
}

/* One that is in the program itself was set by another of its threads meanwhile. */
static bool is_from_library(const struct sigaction *action) {
    Dl_info handler, program;
    return dladdr((void *)(uintptr_t)action->sa_handler, &handler) &&
           dladdr((void *)getauxval(AT_PHDR), &program) && handler.dli_fbase != program.dli_fbase;
}

static void restore_handler(int number) {
    struct sigaction now;
    if (sigaction(number, NULL, &now) || now.sa_handler == handlers[number].sa_handler)
        return;
    if (is_from_library(&now))
        sigaction(number, &handlers[number], NULL);
}

void kp_visit_end(const kp_visit *visit) {
    /* No lock is held for dladdr(): a library's constructor that calls kport holds the loader's. */
    for (int number = 1; number < NSIG; number++)
        restore_handler(number);
    pthread_mutex_lock(&lock);
    visitors--;
    pthread_mutex_unlock(&lock);
    kp_visit now;
    read_cpus(&now);
    if (!CPU_EQUAL_S(sizeof now.cpus, now.cpus, visit->cpus))
        sched_setaffinity(0, sizeof visit->cpus, visit->cpus);
    kp_swap_float_mode(visit->float_mode);
}
