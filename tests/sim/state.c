/* What every call goes through, and the handles. */
#include "sim.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pthread_mutex_t sim_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t sim_changed = PTHREAD_COND_INITIALIZER;
_Thread_local bool is_in_callback;
int sticky_errors[DEVICES];
object *objects;

static void *objects_by_address;
static pid_t started_in;
static bool is_shut_down;
static long calls_to_failure = -1;
static char kept_violation[512];

static const char *take_violation(void) {
    static char taken[sizeof kept_violation];
    pthread_mutex_lock(&sim_lock);
    snprintf(taken, sizeof taken, "%s", kept_violation);
    *kept_violation = '\0';
    pthread_mutex_unlock(&sim_lock);
    return taken;
}

static long fail_call(long calls_before) {
    pthread_mutex_lock(&sim_lock);
    long left = calls_to_failure;
    calls_to_failure = calls_before;
    pthread_mutex_unlock(&sim_lock);
    return left;
}

static long live_objects(void) {
    long count = 0;
    pthread_mutex_lock(&sim_lock);
    for (const object *o = objects; o; o = o->next)
        count += !is_legacy_stream(o);
    pthread_mutex_unlock(&sim_lock);
    return count;
}

EXPORTED kp_sim_control kp_sim = {false, take_violation, fail_call, live_objects, take_counts, 0};

int violation(int code, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(kept_violation, sizeof kept_violation, format, values);
    va_end(values);
    if (kp_sim.tolerates)
        return code;
    fprintf(stderr, "the simulated driver saw a broken contract: %s\n", kept_violation);
    _exit(70);
}

static int check_call(need what, int device) {
    if (is_in_callback)
        return violation(NOT_PERMITTED, "a driver call from a callback");
    if (started_in && started_in != getpid())
        return violation(NOT_INITIALIZED, "a driver call after a fork");
    if (is_shut_down)
        return DEINITIALIZED;
    if (what != NEEDS_NOTHING && !started_in)
        return violation(NOT_INITIALIZED, "a call before the driver was started");
    if (what != NEEDS_DEVICE && what != FINISHES)
        return 0;
    return device < 0 ? violation(INVALID_CONTEXT, "no context is current in this thread")
                      : sticky_errors[device];
}

call begin_call(need what) {
    pthread_mutex_lock(&sim_lock);
    call c = {.device = current_device()};
    c.code = check_call(what, c.device);
    if (!c.code && calls_to_failure >= 0 && calls_to_failure-- == 0)
        *(what >= FINISHES ? &c.late_code : &c.code) = UNKNOWN;
    return c;
}

int end_call(call c, int code) {
    pthread_mutex_unlock(&sim_lock);
    return code ? code : c.late_code;
}

static void shut_down(void) {
    pthread_mutex_lock(&sim_lock);
    is_shut_down = true;
    pthread_mutex_unlock(&sim_lock);
#ifdef SIM_HIP
    if (started_in == getpid())
        stop_disassembling();
#endif
}

static void take_lock(void) {
    pthread_mutex_lock(&sim_lock);
}

static void give_lock(void) {
    pthread_mutex_unlock(&sim_lock);
}

static int start(unsigned flags) {
    /* A forked child must not inherit the lock from a stream's thread. */
    if (!started_in && (atexit(shut_down) || pthread_atfork(take_lock, give_lock, give_lock)))
        abort();
    started_in = getpid();
    return flags ? violation(INVALID_VALUE, "flags at the start") : 0;
}

CALL(cuInit, hipInit, unsigned flags) {
    RETURN(NEEDS_NOTHING, start(flags));
}

CALL(cuDeviceGetCount, hipGetDeviceCount, int *count) {
    RETURN(NEEDS_START, (*count = DEVICES, 0));
}

CALL(cuDeviceGet, hipDeviceGet, int *device, int index) {
    RETURN(NEEDS_START,
           (*device = index) >= 0 && index < DEVICES ? 0 : violation(INVALID_DEVICE, "no device %d", index));
}

const char *card_name(int device) {
    static const char *const usual[2][DEVICES] = {{"sm_75", "sm_90"}, {"gfx1100", "gfx90a"}};
    const char *chosen = getenv(IS_HIP ? "KPORT_SIM_HIP" : "KPORT_SIM_CUDA");
    return device == 0 && chosen ? chosen : usual[IS_HIP][device];
}

uint32_t most_shared(int device) {
    return (!IS_HIP ? 96U : strcmp(card_name(device), "gfx950") == 0 ? 160U : 64U) << 10;
}

uint32_t default_shared(int device) {
    return IS_HIP ? most_shared(device) : 48U << 10;
}

CALL(cuDeviceGetName, hipDeviceGetName, char *name, int size, int device) {
    RETURN(NEEDS_START, snprintf(name, (size_t)size, "simulated %s", card_name(device)) < 0);
}

CALL(cuDeviceTotalMem_v2, hipDeviceTotalMem, size_t *bytes, int device) {
    RETURN(NEEDS_START, (*bytes = MEMORY_BYTES, device >= DEVICES));
}

void *allocate(size_t bytes) {
    void *p = calloc(1, bytes);
    if (!p)
        abort();
    return p;
}

static int by_address(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *new_object(object_kind kind, int device, size_t size) {
    object *o = allocate(size);
    *o = (object){objects, NULL, kind, device};
    if (!tsearch(o, &objects_by_address, by_address))
        abort();
    if (objects)
        objects->previous = o;
    return objects = o;
}

void unlist_object(void *handle) {
    const object *o = handle;
    tdelete(o, &objects_by_address, by_address);
    *(o->previous ? &o->previous->next : &objects) = o->next;
    if (o->next)
        o->next->previous = o->previous;
}

int check_handle(const void *handle, object_kind kind, int device) {
    const object *o = handle;
    if (!tfind(o, &objects_by_address, by_address) || o->kind != kind)
        return violation(INVALID_HANDLE, "a handle that is stale, or of the wrong kind");
    return device < 0 || o->device == device ? 0 : violation(INVALID_HANDLE, "a handle of another device");
}
