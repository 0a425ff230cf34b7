/* What every file of the core uses: errors, reference counts and the state of the process. */
#ifndef KP_BASE_H
#define KP_BASE_H

#include "macros.h"

#include <kport/plugin.h>

#include <pthread.h>
#include <stdatomic.h>

#define KP_CONTAINER(p, type, member) ((type *)(void *)((char *)(p) - offsetof(type, member)))

/* Opens a public function: refuses a NULL argument, and any call after a fork. */
#define KP_NEED(argument) KP_TRY(kp_need(argument, __func__, #argument))
#define KP_HAS(argument) (kp_need(argument, __func__, #argument) == KP_OK)

enum { KP_MESSAGE_BYTES = 2048, KP_CACHE_LINE = 64 };

/* These set this thread's last error. Their arguments may include kp_last_error(). */
__attribute__((format(printf, 1, 2))) void kp_set_message(const char *format, ...);
void kp_set_status(kp_status status);
static inline kp_status kp_failed(kp_status status) {
    kp_set_status(status);
    return status;
}
#define kp_fail(status, ...) (kp_set_message(__VA_ARGS__), kp_failed(status))
#define kp_fail_memory(what) kp_fail(KP_ERR_NOMEM, "out of host memory for %s", what)

/* How many failures this thread has had. */
unsigned kp_failure_count(void);

/* A copy of a thread's last error. */
typedef struct kp_error {
    kp_status status;
    char message[KP_MESSAGE_BYTES];
} kp_error;

void kp_error_save(kp_error *error);
/* For a call that succeeds: the ways that it tried in vain are not the caller's failures. */
void kp_error_restore(const kp_error *error);
/* Makes it this thread's last error, unless it is KP_OK. Returns its status. */
kp_status kp_error_raise(const kp_error *error);

/* Appends to a string, cutting what does not fit. */
__attribute__((format(printf, 3, 4))) void kp_append(char *text, size_t size, const char *format, ...);

extern const kp_core kp_core_services;

typedef enum kp_phase { KP_PHASE_RUNNING, KP_PHASE_EXITING, KP_PHASE_FORKED } kp_phase;
extern _Atomic kp_phase kp_process_phase;

/* After exit began or in a forked child, drivers and threads may be gone, so nothing is given back. */
static inline bool kp_is_running(void) {
    return atomic_load_explicit(&kp_process_phase, memory_order_relaxed) == KP_PHASE_RUNNING;
}

/* Call after a driver has started, so that kport's exit handler runs before the driver's. */
kp_status kp_watch_process(void);

static inline kp_status kp_need(const void *argument, const char *function, const char *name) {
    if (!argument) {
        kp_set_message("%s: `%s` is NULL", function, name);
        kp_set_status(KP_ERR_INVALID);
        return KP_ERR_INVALID;
    }
    if (atomic_load_explicit(&kp_process_phase, memory_order_relaxed) == KP_PHASE_FORKED)
        return kp_fail(KP_ERR_FORKED,
                       "%s: this process was forked after a device was opened; open devices after the fork, "
                       "or exec in the child",
                       function);
    return KP_OK;
}

typedef atomic_size_t kp_refs;

static inline void kp_ref(kp_refs *refs) {
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

/* True for the last reference. */
static inline bool kp_unref(kp_refs *refs) {
    return atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

#endif
