/* Judges each access of a checked image. */
#include "checker.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* A read that is left out gives zero, which a loop may wait for ever to change. */
enum { NAME_BYTES = 512, MOST_LEFT_OUT = 1 << 22 };

typedef struct attempt {
    kp_worker *worker;
    const kp_site *site;
    const void *origin, *address;
    size_t bytes;
    const void *written; /* or NULL */
} attempt;

static inline bool holds(const kp_region *region, const void *p, size_t bytes) {
    size_t offset = (uintptr_t)p - region->start;
    return offset <= region->bytes && bytes <= region->bytes - offset;
}

static bool try_region(kp_region region, const void *p, kp_region *out) {
    *out = region;
    return holds(out, p, 0);
}

static bool find_shared(const kp_worker *worker, const void *p, kp_region *out) {
    const kp_checked_launch *launch = worker->job->checked;
    for (const kp_shared_array *array = launch->code->shared_arrays; array->name; array++)
        if (try_region((kp_region){(uintptr_t)worker->shared + array->offset, array->bytes, array->name}, p,
                       out))
            return true;
    return try_region((kp_region){(uintptr_t)worker->services.dynamic_shared, launch->dynamic_bytes, ""}, p,
                      out);
}

static kp_region stack_of(const kp_worker *worker) {
    const kp_stack *stack = kp_fibers_stack(worker->fibers);
    return (kp_region){(uintptr_t)stack->top - stack->bytes, stack->bytes, NULL};
}

/* The thread's stack, and what kport's part of a kernel reads and writes. */
static bool find_own(const kp_worker *worker, const void *p, kp_region *out) {
    const kp_cpu_grid *grid = &worker->job->grid;
    const kp_region regions[] = {
        stack_of(worker),
        {(uintptr_t)worker, sizeof worker->services, NULL},
        {(uintptr_t)kp_fibers_lanes(worker->fibers), KP_CPU_MAX_LANES * sizeof(uint64_t), NULL},
        {(uintptr_t)grid->args, worker->job->checked->code->spec->arg_bytes, NULL},
        {(uintptr_t)grid->report, sizeof *grid->report, NULL}};
    for (size_t i = 0; i < KP_COUNT(regions); i++)
        if (regions[i].start && try_region(regions[i], p, out))
            return true;
    return false;
}

static kp_reach find_region(const kp_worker *worker, const void *p, kp_region *out) {
    if (find_shared(worker, p, out) || find_own(worker, p, out))
        return KP_REACH_ALLOWED;
    const kp_check *core = worker->job->checked->core;
    const void *start = NULL;
    kp_reach reach = core->find(core, p, &start, &out->bytes);
    out->start = (uintptr_t)start;
    out->shared_name = NULL;
    return reach;
}

/* A table or a string of the image, through a pointer whose origin the compiler could not see. */
static bool is_constant(const attempt *a) {
    Dl_info here, there;
    return a->site->kind == KP_SITE_READ && dladdr(a->site, &here) && dladdr(a->address, &there) &&
           here.dli_fbase == there.dli_fbase;
}

static const char *verb(const kp_site *site) {
    return site->kind == KP_SITE_READ    ? "reads"
           : site->kind == KP_SITE_WRITE ? "writes"
                                         : "does an atomic on";
}

static const char *name_of(const kp_worker *worker, const kp_region *region, char name[NAME_BYTES]) {
    const kp_check *core = worker->job->checked->core;
    kp_region own;
    if (region->shared_name && *region->shared_name)
        snprintf(name, NAME_BYTES, "the shared array '%.200s' (%zu bytes)", region->shared_name,
                 region->bytes);
    else if (region->shared_name)
        snprintf(name, NAME_BYTES, "the dynamic shared memory (%zu bytes, from the launch's shared_bytes)",
                 region->bytes);
    else if (find_own(worker, (const void *)region->start, &own))
        snprintf(name, NAME_BYTES, "the thread's own memory");
    else
        core->describe(core, (const void *)region->start, name, NAME_BYTES);
    return name;
}

static bool refuse_outside(const attempt *a, uintptr_t start, const char *name) {
    kp_find(a->worker, KP_FINDING_BOUNDS, a->site, "%s %zu bytes out of bounds, at offset %td of %s",
            verb(a->site), a->bytes, (ptrdiff_t)((uintptr_t)a->address - start), name);
    return false;
}

/* The origin says which region is meant, so that an overrun into another is found too. An origin that lies in
 * none, as for an array that counts from 1, leaves that to the address. */
__attribute__((noinline)) static bool look_up(const attempt *a, kp_region *out_region) {
    char name[NAME_BYTES];
    kp_region region;
    kp_reach reach = find_region(a->worker, a->origin, &region);
    if (reach == KP_REACH_UNKNOWN)
        reach = find_region(a->worker, a->address, &region);
    if (reach == KP_REACH_UNKNOWN)
        region = (kp_region){(uintptr_t)a->address, a->bytes, NULL};
    if (reach != KP_REACH_ALLOWED && !is_constant(a)) {
        /* The origin may be an argument, which has a name. */
        region.start = reach == KP_REACH_UNKNOWN ? (uintptr_t)a->origin : region.start;
        kp_find(a->worker, KP_FINDING_POINTER, a->site, "%s %zu bytes of %s", verb(a->site), a->bytes,
                name_of(a->worker, &region, name));
        return false;
    }
    if (!holds(&region, a->address, a->bytes))
        return refuse_outside(a, region.start, name_of(a->worker, &region, name));
    *out_region = region;
    return true;
}

static const char *name_of_variable(const kp_site *site, char name[NAME_BYTES]) {
    snprintf(name, NAME_BYTES, "the variable '%.200s' (%zu bytes)", site->variable,
             (size_t)site->variable_bytes);
    return name;
}

__attribute__((cold)) static bool refuse_variable(const attempt *a) {
    char name[NAME_BYTES];
    return refuse_outside(a, (uintptr_t)a->origin, name_of_variable(a->site, name));
}

__attribute__((cold)) static bool refuse_misaligned(const attempt *a, const kp_region *region) {
    char name[NAME_BYTES];
    kp_find(a->worker, KP_FINDING_ALIGNMENT, a->site,
            "%s %zu misaligned bytes at offset %zu of %s; a GPU needs a multiple of %u, or memcpy from a "
            "char pointer",
            verb(a->site), a->bytes, (size_t)((uintptr_t)a->address - region->start),
            a->site->variable ? name_of_variable(a->site, name) : name_of(a->worker, region, name),
            a->site->alignment);
    return false;
}

/* False if the thread must not go on with what it would read. */
__attribute__((cold)) static bool tell_of_shared(const attempt *a, const kp_region *region,
                                                 kp_verdict verdict, const kp_access *other) {
    char name[NAME_BYTES];
    size_t offset = (uintptr_t)a->address - region->start;
    name_of(a->worker, region, name);
    if (verdict == KP_NEVER_WRITTEN) {
        if (a->worker->checker->state == KP_NO_FINDING)
            kp_find(a->worker, KP_FINDING_UNINITIALISED, a->site,
                    "%s offset %zu of %s, which was never written; shared memory starts uninitialised",
                    verb(a->site), offset, name);
        return a->worker->checker->state == KP_NO_FINDING;
    }
    kp_vec thread = kp_thread_position(a->worker, other->thread);
    if (verdict == KP_SAME_VALUE)
        kp_find(a->worker, KP_FINDING_SAME_VALUE, a->site,
                "writes offset %zu of %s, where thread " KP_VEC_FORMAT
                " wrote the same value at %s, with no barrier "
                "between; that is harmless while the values are equal",
                offset, name, KP_VEC_PARTS(thread), other->site->place);
    else
        kp_find(a->worker, KP_FINDING_RACE, a->site,
                "is in a race: it %s offset %zu of %s, and thread " KP_VEC_FORMAT
                " %s it at %s, with no barrier between",
                verb(a->site), offset, name, KP_VEC_PARTS(thread), verb(other->site), other->site->place);
    return true;
}

static inline bool touch_shared(const attempt *a, const kp_region *region) {
    kp_checker *checker = a->worker->checker;
    kp_access other;
    kp_verdict verdict = kp_shadow_touch(&checker->shadow, a->site, checker->thread,
                                         (size_t)((const char *)a->address - a->worker->shared), a->bytes,
                                         a->written && !memcmp(a->written, a->address, a->bytes), &other);
    return verdict == KP_FINE || tell_of_shared(a, region, verdict, &other);
}

static inline bool judge_pointers(const attempt *a) {
    kp_region stack = stack_of(a->worker);
    if (holds(&stack, a->address, 0))
        return true;
    if (a->written)
        kp_note_locals(a->worker, a->site, a->address, a->written, a->bytes);
    return a->site->kind != KP_SITE_READ ||
           kp_holds_no_foreign_local(a->worker, a->site, a->address, a->bytes);
}

/* False if the access must not be made. One that is merely in a race may be. */
static inline bool judge_memory(const attempt *a) {
    kp_checker *checker = a->worker->checker;
    kp_region variable = {(uintptr_t)a->origin, a->site->variable_bytes, NULL};
    kp_region *region = a->site->variable ? &variable : &checker->last_region[kp_site_slot(a->site)];
    if (!(holds(region, a->origin, 0) && holds(region, a->address, a->bytes)) &&
        !(a->site->variable ? refuse_variable(a) : look_up(a, region)))
        return false;
    if ((uintptr_t)a->address & (a->site->alignment - 1))
        return refuse_misaligned(a, region);
    if (region->shared_name && !touch_shared(a, region))
        return false;
    return a->bytes < sizeof(void *) || !(a->written || checker->escape_count) || judge_pointers(a);
}

static bool judge_event(kp_worker *worker, const kp_site *site, const void *address, size_t extent) {
    kp_checker *checker = worker->checker;
    kp_region region;
    if (site->kind == KP_SITE_MEETING || site->kind >= KP_SITE_LANES) {
        checker->meetings[checker->thread] = site;
        checker->masks[checker->thread] = site->kind == KP_SITE_MEETING ? UINT64_MAX : (uintptr_t)address;
        checker->lanes_meet_apart = site->kind == KP_SITE_MEETING ? checker->lanes_meet_apart : extent;
    } else if (site->kind == KP_SITE_FENCE) {
        checker->has_fenced = true;
        kp_shadow_fence(&checker->shadow, checker->thread);
    } else if (site->kind == KP_SITE_EVERYONE) {
        checker->needs_everyone = true;
    } else if (site->kind == KP_SITE_BLOCK_SCOPE) {
        if (!find_shared(worker, address, &region) && !find_own(worker, address, &region))
            kp_check_block_scope(worker, site, address);
    } else {
        kp_find(worker, KP_FINDING_BOUNDS, site,
                "uses index %td of %s that has %zu elements, which is out of bounds, though the memory next "
                "to it may be in use",
                (ptrdiff_t)address, site->variable_bytes ? "a row or a member" : "a view's axis",
                site->variable_bytes ? (size_t)site->variable_bytes : extent);
    }
    return site->kind != KP_SITE_INDEX;
}

static inline bool judge(const attempt *a) {
    kp_checker *checker = a->worker->checker;
    if (a->site->kind >= KP_SITE_FENCE)
        return judge_event(a->worker, a->site, a->address, a->bytes);
    if (a->site->kind > KP_SITE_WRITE)
        kp_shadow_atomic(&checker->shadow, checker->thread);
    return a->bytes == 0 || judge_memory(a);
}

KP_UNSANITIZED void kp_check_site(kp_cpu_worker *services, const kp_site *site, const void *origin,
                                  const void *address, size_t bytes) {
    kp_worker *worker = (kp_worker *)services;
    worker->checker->must_stop = true;
    if (!judge(&(attempt){worker, site, origin, address, bytes, NULL}) ||
        worker->checker->state == KP_FINAL_FINDING)
        kp_fibers_abandon(worker->fibers);
}

KP_UNSANITIZED bool kp_guard_site(kp_cpu_worker *services, const kp_site *site, const void *origin,
                                  const void *address, size_t bytes, const void *written) {
    kp_worker *worker = (kp_worker *)services;
    kp_checker *checker = worker->checker;
    bool is_allowed = judge(&(attempt){worker, site, origin, address, bytes, written});
    if (!is_allowed && ++checker->left_out > MOST_LEFT_OUT) {
        checker->must_stop = true;
        kp_find(worker, KP_FINDING_BOUNDS, site,
                "is stopped, since %d faulty accesses of its block were left out, and it may never end",
                MOST_LEFT_OUT);
    }
    if (checker->state == KP_FINAL_FINDING || (checker->state == KP_OPEN_FINDING && !is_allowed))
        kp_fibers_abandon(worker->fibers);
    return is_allowed;
}
