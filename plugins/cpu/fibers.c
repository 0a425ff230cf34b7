/* Runs the threads of a block that has barriers, each as a fiber.
 *
 * They take turns on one guarded stack, and a waiting fiber's frames are copied aside. A guarded stack for
 * each would cost two mappings, and Linux allows a process 65530: 128 workers of 256 threads need more. */
#include "check/checker.h"

#include <stdlib.h>
#include <string.h>

struct kp_fibers {
    kp_stack stack;
    void *scheduler, *yielded;
    kp_cpu_thread_fn *fn;
    const kp_vec *block;
    kp_vec thread;
    kp_checker *checker; /* NULL unless this launch is checked */

    /* What the running fiber leaves for the scheduler, and the answers that it gets. */
    kp_fiber_state left_as;
    uint64_t brought;

    uint64_t warp_mask, warp_values[KP_CPU_MAX_LANES];

    char *saved; /* `stride` bytes for each fiber */
    size_t stride, capacity;
    kp_fiber_state states[KP_CPU_MAX_THREADS];
    struct fiber {
        size_t depth;
        uint64_t brought;
    } fibers[KP_CPU_MAX_THREADS];
};

KP_UNSANITIZED static void yield(kp_fibers *f, kp_fiber_state state, uint64_t value) {
    f->left_as = state;
    f->brought = value;
    kp_switch_context(&f->yielded, f->scheduler);
}

KP_UNSANITIZED void kp_sync_block_fibers(kp_cpu_worker *services) {
    yield(((kp_worker *)services)->fibers, KP_AT_BLOCK_BARRIER, 0);
}

KP_UNSANITIZED uint64_t kp_sync_warp_fibers(kp_cpu_worker *services, uint64_t value,
                                            const uint64_t **values) {
    kp_fibers *f = ((kp_worker *)services)->fibers;
    yield(f, KP_AT_WARP_BARRIER, value);
    *values = f->warp_values;
    return f->warp_mask;
}

KP_UNSANITIZED void kp_fibers_abandon(kp_fibers *fibers) {
    yield(fibers, KP_FINISHED, 0);
}

const kp_stack *kp_fibers_stack(const kp_fibers *fibers) {
    return &fibers->stack;
}

const uint64_t *kp_fibers_lanes(const kp_fibers *fibers) {
    return fibers->warp_values;
}

KP_UNSANITIZED static void fiber_main(void *argument) {
    kp_worker *worker = argument;
    kp_fibers *f = worker->fibers;
    kp_vec thread = f->thread;
    f->fn(&worker->job->grid, &worker->services, f->block, &thread);
    yield(f, KP_FINISHED, 0);
}

static bool widen(kp_fibers *f, size_t count, size_t depth) {
    size_t stride = (depth + 63) / 64 * 64;
    if (stride * count > f->capacity) {
        char *grown = realloc(f->saved, stride * count);
        if (!grown)
            return false;
        f->saved = grown;
        f->capacity = stride * count;
    }
    for (size_t i = count; f->stride && i-- > 1;)
        memmove(f->saved + i * stride, f->saved + i * f->stride, f->stride);
    f->stride = stride;
    return true;
}

/* Runs a fiber up to its next barrier, or its end. False ends the block. */
static bool step(kp_worker *worker, size_t index, size_t count) {
    kp_fibers *f = worker->fibers;
    struct fiber *fiber = &f->fibers[index];
    if (f->checker)
        f->checker->thread = (uint32_t)index;
    if (f->states[index] == KP_FRESH) {
        kp_stack_start(&f->stack, &f->scheduler, fiber_main, worker);
        const kp_vec *threads = &worker->job->grid.div.threads;
        if (++f->thread.x == threads->x) {
            bool wraps = f->thread.y + 1 == threads->y;
            f->thread = KP_AT(0, wraps ? 0 : f->thread.y + 1, f->thread.z + wraps);
        }
    } else {
        memcpy(f->stack.top - fiber->depth, f->saved + index * f->stride, fiber->depth);
        kp_stack_resume(&f->stack, &f->scheduler, f->stack.top - fiber->depth);
    }
    *fiber = (struct fiber){(size_t)(f->stack.top - (char *)f->yielded), f->brought};
    f->states[index] = f->left_as;
    if (f->left_as == KP_FINISHED)
        return !f->checker || f->checker->state != KP_FINAL_FINDING;
    if (fiber->depth > f->stride && !widen(f, count, fiber->depth)) {
        atomic_store(&worker->job->lacked_memory, true);
        return false;
    }
    memcpy(f->saved + index * f->stride, f->yielded, fiber->depth);
    return true;
}

/* Runs one warp until each of its lanes is at a block barrier or has finished, or one gives way. */
static bool run_warp(kp_worker *worker, size_t first, size_t lanes, size_t count, bool opens_barrier) {
    kp_fibers *f = worker->fibers;
    uint64_t runnable = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        const kp_fiber_state state = f->states[first + lane];
        runnable |= (uint64_t)(opens_barrier ? state != KP_FINISHED : state == KP_AT_WARP_BARRIER) << lane;
    }
    for (bool gives_way = false, exchanges = !opens_barrier; runnable && !gives_way; exchanges = true) {
        for (size_t lane = 0; exchanges && lane < lanes; lane++)
            f->warp_values[lane] = f->fibers[first + lane].brought;
        f->warp_mask = runnable;
        uint64_t waiting = 0;
        for (size_t lane = 0; lane < lanes; lane++) {
            if (runnable >> lane & 1 && !step(worker, first + lane, count))
                return false;
            waiting |= (uint64_t)(f->states[first + lane] == KP_AT_WARP_BARRIER) << lane;
            gives_way |= f->fibers[first + lane].brought == KP_CPU_GIVES_WAY;
        }
        if (waiting && f->checker && !kp_check_warp_meets(worker, f->states, first, lanes))
            return false;
        runnable = waiting;
    }
    return true;
}

static bool run_block(kp_worker *worker) {
    kp_fibers *f = worker->fibers;
    const kp_cpu_grid *grid = &worker->job->grid;
    size_t count = (size_t)(grid->div.threads.x * grid->div.threads.y * grid->div.threads.z);
    size_t warp = grid->warp_size > 1 ? (size_t)grid->warp_size : KP_CPU_MAX_LANES;
    f->thread = KP_AT(0);
    f->stride = 0;
    for (size_t i = 0; i < count; i++)
        f->states[i] = KP_FRESH;
    for (bool is_at_barrier = true, has_given_way = false; is_at_barrier || has_given_way;) {
        for (size_t first = 0; first < count; first += warp)
            if (!run_warp(worker, first, count - first < warp ? count - first : warp, count, !has_given_way))
                return false;
        is_at_barrier = has_given_way = false;
        for (size_t i = 0; i < count; i++) {
            is_at_barrier |= f->states[i] == KP_AT_BLOCK_BARRIER;
            has_given_way |= f->states[i] == KP_AT_WARP_BARRIER;
        }
        if (is_at_barrier && !has_given_way && f->checker && !kp_check_block_meets(worker, f->states, count))
            return false;
    }
    return true;
}

bool kp_run_fibers(kp_cpu_worker *services, kp_cpu_thread_fn *fn, const kp_vec *block) {
    kp_worker *worker = (kp_worker *)services;
    if (!worker->fibers)
        worker->fibers = calloc(1, sizeof *worker->fibers);
    kp_fibers *f = worker->fibers;
    if (!f || !kp_stack_reserve(&f->stack, worker->job->stack_bytes)) {
        atomic_store(&worker->job->lacked_memory, true);
        return false;
    }
    f->fn = fn;
    f->block = block;
    f->checker = worker->job->checked ? worker->checker : NULL;
    if (!f->checker)
        return run_block(worker);
    if (!kp_checker_start_block(worker, *block))
        return false;
    bool has_run = run_block(worker);
    return kp_checker_end_block(worker) && has_run;
}

void kp_fibers_free(kp_fibers *fibers) {
    if (!fibers)
        return;
    kp_stack_free(&fibers->stack);
    free(fibers->saved);
    free(fibers);
}
