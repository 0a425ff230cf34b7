/* Checks a launch as the driver would, takes its arguments where the GPU image expects them, and runs the
 * host image's general entry with those. */
#include "cpu/worker.h"
#include "sim.h"

#include <string.h>

enum { TAIL_PARAMS = 5 };

typedef struct launch {
    work head;
    function *function;
    kp_dispatch dispatch;
    bool has_wild_pointer;
    unsigned char args[KP_MAX_ARG_BYTES];
} launch;

static int run_launch(work *w) {
    launch *l = (launch *)w;
    if (l->has_wild_pointer)
        return ILLEGAL_ADDRESS;
    kp_cpu_code code = {.spec = &l->function->spec};
    *(void **)&code.entry = l->function->host_entry;
    kp_dispatch dispatch = l->dispatch;
    dispatch.entry = &code;
    dispatch.args = l->args;
    _Alignas(64) unsigned char aligned[KP_MAX_ARG_BYTES];
    kp_cpu_job job;
    kp_job_init(&job, &dispatch, aligned);
    kp_idx blocks = dispatch.div.blocks.x * dispatch.div.blocks.y * dispatch.div.blocks.z;
    if (dispatch.cooperative)
        return kp_run_cooperative(&job, blocks) ? UNKNOWN : 0;
    kp_run_blocks(&job, 0, blocks);
    return kp_job_status(&job) ? UNKNOWN : 0;
}

static void finish_launch(work *w) {
    ((launch *)w)->function->module->pending--;
}

static int check_shape(const function *f, const kp_dispatch *d) {
    kp_vec blocks = d->div.blocks, threads = d->div.threads;
    kp_idx most_yz = IS_HIP ? 65536 : 65535, count = threads.x * threads.y * threads.z;
    if (!blocks.x || !blocks.y || !blocks.z || !count)
        return violation(INVALID_VALUE, "an empty grid");
    if (blocks.x > INT32_MAX || blocks.y > most_yz || blocks.z > most_yz ||
        (IS_HIP && blocks.x * threads.x > UINT32_MAX))
        return violation(INVALID_VALUE, "too many blocks");
    if (count > f->layout.most_threads || (!IS_HIP && threads.z > 64))
        return violation(INVALID_VALUE, "too many threads");
    if (d->shared_bytes > f->allowed_shared)
        return violation(INVALID_VALUE, "more shared memory than the function is allowed");
    if (d->cooperative && blocks.x * blocks.y * blocks.z > (kp_idx)UNITS * BLOCKS_PER_UNIT)
        return violation(COOPERATIVE_TOO_LARGE, "too many blocks for a cooperative launch");
    return 0;
}

static int check_arguments(const function *f, void **params, void **extra) {
    bool has_tail = f->entry->kind != KP_ENTRY_PLAIN;
    if (f->layout.count != f->spec.arg_count + (has_tail ? TAIL_PARAMS : 0))
        return violation(INVALID_VALUE, "the image declares %u parameters", f->layout.count);
    for (uint32_t i = 0; i < f->spec.arg_count; i++)
        if (f->layout.params[i].size != f->spec.args[i].size)
            return violation(INVALID_VALUE, "the image declares %u bytes for parameter %u",
                             f->layout.params[i].size, i);
    if ((params && extra) || (!params && !extra && f->layout.count))
        return violation(INVALID_VALUE, "arguments in both ways, or in neither");
    if (extra && (extra[0] != (void *)1 || extra[2] != (void *)2 || extra[4] != (IS_HIP ? (void *)3 : NULL)))
        return violation(INVALID_VALUE, "a wrong marker in `extra`");
    if (extra && *(size_t *)extra[3] != f->layout.bytes)
        return violation(INVALID_VALUE, "%zu bytes of arguments, where the image declares %u",
                         *(size_t *)extra[3], f->layout.bytes);
    return 0;
}

static void take_arguments(launch *l, void **params, void **extra) {
    const function *f = l->function;
    kp_gpu_tail tail = {1, 1, 1, NULL, NULL};
    for (uint32_t i = 0; (params || extra) && i < f->layout.count; i++) {
        const char *value = params ? params[i] : (char *)extra[1] + f->layout.params[i].offset;
        bool is_own = i < f->spec.arg_count;
        memcpy(is_own ? l->args + f->spec.args[i].offset
                      : (unsigned char *)&tail + sizeof(uint64_t) * (i - f->spec.arg_count),
               value, f->layout.params[i].size);
        void *p = NULL;
        if (is_own ? f->spec.args[i].kind == KP_ARG_POINTER : i >= f->spec.arg_count + 3)
            memcpy((void *)&p, value, sizeof p);
        l->has_wild_pointer |= p && !is_driver_memory(p);
    }
    l->dispatch.div.elems = KP_VEC(tail.elems_x, tail.elems_y, tail.elems_z);
    l->dispatch.globals = tail.globals;
    l->dispatch.report = tail.report;
}

static int add_launch(function *f, void *stream, kp_dispatch dispatch, void **params, void **extra) {
    int code = check_shape(f, &dispatch);
    code = code ? code : check_arguments(f, params, extra);
    if (code)
        return code;
    launch l = {.head = {.run = run_launch, .finish = finish_launch}, .function = f, .dispatch = dispatch};
    take_arguments(&l, params, extra);
    kp_workdiv div = l.dispatch.div;
    if (f->entry->kind == KP_ENTRY_SIMPLE &&
        (div.elems.x * div.elems.y * div.elems.z != 1 || div.blocks.x * div.threads.x > INT32_MAX))
        return violation(INVALID_VALUE, "a division that the simple entry does not take");
    f->module->pending++;
    add_work(stream, memcpy(allocate(sizeof l), &l, sizeof l));
    return 0;
}

#define GRID                                                                                                 \
    function *f, unsigned bx, unsigned by, unsigned bz, unsigned tx, unsigned ty, unsigned tz,               \
        unsigned shared, void *stream
#define LAUNCH(is_cooperative, extra)                                                                        \
    kp_dispatch dispatch = {.div = {KP_VEC(bx, by, bz), KP_VEC(tx, ty, tz), KP_VEC(1)},                      \
                            .shared_bytes = shared,                                                          \
                            .cooperative = (is_cooperative)};                                                \
    RETURN(NEEDS_DEVICE,                                                                                     \
           WITH(f, FUNCTION, c.device,                                                                       \
                WITH(stream, STREAM, c.device, add_launch(f, stream, dispatch, params, extra))))

CALL(cuLaunchKernel, hipModuleLaunchKernel, GRID, void **params, void **extra) {
    LAUNCH(false, extra);
}

/* An old HIP is usable without it. */
#ifndef SIM_OLD
CALL(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel, GRID, void **params) {
    LAUNCH(true, NULL);
}
#endif
