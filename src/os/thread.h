/* Threads, clocks and futexes for the core and the CPU plugins, which cannot link to each other. */
#ifndef KP_OS_THREAD_H
#define KP_OS_THREAD_H

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static inline int64_t kp_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline void kp_cpu_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* A store that later loads may not pass, as when they decide whether to sleep or to wake a sleeper.
 * atomic_store promises that too, but qemu-user on x86 breaks the promise for Arm code. */
#define KP_ANNOUNCE(object, value) ((void)atomic_exchange(object, value))

/* A thread of kport's that has had no work for this long ends, so that it keeps no process alive. */
enum { KP_IDLE_NS = 1000000000 };

/* Sleeps while `*word` is `expected`, for at most `timeout_ns` if that is not 0. False if the time ran out.
 */
static inline bool kp_futex_wait(atomic_uint *word, unsigned expected, long timeout_ns) {
    struct timespec timeout = {timeout_ns / 1000000000, timeout_ns % 1000000000};
    return !syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_ns ? &timeout : NULL, NULL, 0) ||
           errno != ETIMEDOUT;
}

static inline void kp_futex_wake(atomic_uint *word, int most) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, most, NULL, NULL, 0);
}

static inline void kp_futex_wake_all(atomic_uint *word) {
    kp_futex_wake(word, INT_MAX);
}

/* Starts a thread that leaves the program's signals to the program's threads. Returns an errno. */
static inline int kp_thread_start(pthread_t *thread, void *(*fn)(void *), void *argument) {
    sigset_t blocked, saved;
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    int code = pthread_create(thread, NULL, fn, argument);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    return code;
}

#endif
