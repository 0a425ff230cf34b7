/* The divisions that kp_over and kp_frames get. */
#include "workdiv.h"

enum {
    GPU_BLOCK_THREADS = 256,
    GPU_ROW_THREADS = 64,
    CPU_BLOCKS_PER_WORKER = 16, /* enough to even out the load, and few enough to cost nothing */
    CPU_SMALL_SHARE =
        16384, /* elements for each worker. Up to here they are in its cache, and blocks do cost */
    CPU_SMALL_BLOCKS_PER_WORKER = 2,
    RUNTIME_BLOCK_ELEMS = 16384,
    RUNTIME_BLOCKS_PER_WORKER = 4096,
    CPU_RUN_MULTIPLE = 64,              /* whole cache lines of any type, and whole unrolled vector loops */
    CPU_SHORTEST_RUN = 16,              /* that is worth a turn from x */
    CPU_SWEEPING_BLOCKS_PER_WORKER = 4, /* together they sweep a page at a time */
    CPU_LONGEST_SWEEP = 1024,
    CPU_AMPLE_SWEEPS = 64,
    CPU_FEWEST_SWEEPS = 8 /* with fewer, a thread's start and end cost more than its vectors gain */
};

static bool needs_threads(const kp_kernel *kernel) {
    return kernel->spec->uses & KP_USES_THREADS;
}

static bool wants_threads(const kp_kernel *kernel) {
    return needs_threads(kernel) || kp_has_streams(kernel->device) || kernel->device->is_checked ||
           (kernel->spec->uses & KP_FEATURE_WARP && kernel->attrs.warp_size > 1);
}

static bool prefers_runs(const kp_kernel *kernel) {
    return !needs_threads(kernel) && kernel->device->prefers_elements && kernel->general.native &&
           kernel->simple.entry.kind != KP_ENTRY_PLAIN && !kernel->attrs.max_block_elems &&
           !(kernel->spec->uses & KP_FEATURE_WARP);
}

static kp_idx wanted_blocks(const kp_device *device, kp_idx elements) {
    kp_idx workers = device->info.compute_units;
    if (elements <= workers * CPU_SMALL_SHARE)
        return workers * CPU_SMALL_BLOCKS_PER_WORKER;
    kp_idx few = workers * CPU_BLOCKS_PER_WORKER, many = elements / RUNTIME_BLOCK_ELEMS;
    /* PoCL hands out blocks by the dozen and never takes one back, so it needs many to even out the load. */
    return kp_has_streams(device) && many > few ? kp_least(many, workers * RUNTIME_BLOCKS_PER_WORKER) : few;
}

static int axis_of_runs(const kp_kernel *kernel, kp_vec extent) {
    const int axis = kernel->advice == KP_ADVICE_RUNS_ALONG_Y   ? KP_Y
                     : kernel->advice == KP_ADVICE_RUNS_ALONG_Z ? KP_Z
                                                                : KP_X;
    return kp_at(extent, axis) >= CPU_SHORTEST_RUN ? axis : KP_X;
}

/* Cuts the slowest axes first, which keeps a block's rows long and its memory in one piece. */
static kp_workdiv over_with_elements(const kp_kernel *kernel, kp_vec extent) {
    kp_workdiv div = {KP_VEC(1), KP_VEC(1), extent};
    kp_idx wanted = wanted_blocks(kernel->device, kp_product(extent));
    const int along = axis_of_runs(kernel, extent);
    for (int axis = 0; axis < along; axis++) {
        *kp_along(&div.elems, axis) = 1;
        wanted /= kp_at(extent, axis);
    }
    for (int axis = kernel->attrs.rank - 1; axis >= along && wanted > 1; axis--) {
        kp_idx n = kp_at(extent, axis), run = kp_parts(n, wanted);
        if (axis == along && run > CPU_RUN_MULTIPLE)
            run = kp_parts(run, CPU_RUN_MULTIPLE) * CPU_RUN_MULTIPLE;
        *kp_along(&div.elems, axis) = run;
        wanted = run > 1 ? 1 : wanted / n;
    }
    kp_idx room = kernel->attrs.max_block_elems;
    for (int axis = 0; axis < kernel->attrs.rank; axis++) {
        kp_idx *run = kp_along(&div.elems, axis);
        if (room) {
            *run = kp_least(*run, room);
            room /= *run;
        }
        *kp_along(&div.blocks, axis) = kp_parts(kp_at(extent, axis), *run);
    }
    return div;
}

/* The least power of two that covers n, or the greatest within `most`. */
static kp_idx power_of_two(kp_idx n, kp_idx most) {
    kp_idx power = 1;
    while (power < n && power * 2 <= most)
        power *= 2;
    return power;
}

static kp_workdiv over_with_threads(const kp_kernel *kernel, kp_vec extent) {
    kp_vec most = kernel->device->info.max_threads, threads;
    kp_idx budget = kp_least(GPU_BLOCK_THREADS, kernel->attrs.max_block_threads);
    if (budget > kernel->attrs.warp_size)
        budget -= budget % kernel->attrs.warp_size;
    kp_idx row = power_of_two(extent.x, kp_least(budget, GPU_ROW_THREADS));
    threads.y = power_of_two(extent.y, kp_least(budget / row, most.y));
    threads.z = power_of_two(extent.z, kp_least(budget / row / threads.y, most.z));
    threads.x = kp_least(budget / threads.y / threads.z, most.x);
    kp_workdiv div = {KP_VEC(1), threads, KP_VEC(1)};
    /* The grid strides rather than outgrow the simple entry's 32-bit indices. */
    for (int axis = 0; axis < kernel->attrs.rank; axis++) {
        kp_idx size = kp_at(threads, axis), blocks = kp_parts(kp_at(extent, axis), size);
        if (!needs_threads(kernel) &&
            (blocks > kp_at(kernel->device->info.max_blocks, axis) || blocks * size > INT32_MAX))
            blocks = kp_least(kp_most_blocks(kernel, axis, size), INT32_MAX / size);
        *kp_along(&div.blocks, axis) = blocks;
    }
    return div;
}

static kp_idx most_sweeping_blocks(const kp_kernel *kernel) {
    return (kp_idx)kernel->device->info.compute_units * CPU_SWEEPING_BLOCKS_PER_WORKER;
}

/* A longer row reads more of a page, and takes more slots at once. */
static kp_idx sweeping_threads(const kp_kernel *kernel, kp_idx extent) {
    const kp_idx filled =
        power_of_two(extent / (most_sweeping_blocks(kernel) * CPU_AMPLE_SWEEPS), CPU_LONGEST_SWEEP);
    return kp_least(filled > GPU_BLOCK_THREADS ? filled : GPU_BLOCK_THREADS, kernel->attrs.max_block_threads);
}

/* A few blocks of threads that stride. None without that advice, or if the extent is too small. */
static kp_idx sweeping_blocks(const kp_kernel *kernel, kp_idx extent) {
    if (kernel->advice != KP_ADVICE_THREADS || wants_threads(kernel))
        return 0;
    const kp_idx threads = sweeping_threads(kernel, extent);
    if (threads < CPU_RUN_MULTIPLE)
        return 0;
    const kp_idx blocks = kp_least(extent / (threads * CPU_FEWEST_SWEEPS), most_sweeping_blocks(kernel));
    return blocks < 2 ? 0 : blocks;
}

kp_status kp_divide_over(const kp_kernel *kernel, kp_vec extent, kp_workdiv *out_div) {
    KP_TRY(kp_check_extent(kernel, extent, "extent"));
    const kp_idx sweeping = sweeping_blocks(kernel, extent.x);
    if (kp_has_zero(extent))
        *out_div = (kp_workdiv){extent, KP_VEC(1), KP_VEC(1)};
    else if (sweeping > 0)
        *out_div = (kp_workdiv){KP_VEC(sweeping), KP_VEC(sweeping_threads(kernel, extent.x)), KP_VEC(1)};
    else
        *out_div = wants_threads(kernel) && !prefers_runs(kernel) ? over_with_threads(kernel, extent)
                                                                  : over_with_elements(kernel, extent);
    return KP_OK;
}

/* The most threads, in whole warps, that divide a frame along each axis; none if x is 0. */
static kp_vec split_frame(const kp_kernel *kernel, kp_vec frame) {
    kp_vec most = kernel->device->info.max_threads, best = {0, 0, 0};
    kp_idx budget = kernel->attrs.max_block_threads;
    for (kp_idx x = kp_least(kp_least(frame.x, most.x), budget); x > 0 && kp_product(best) < budget; x--) {
        if (frame.x % x)
            continue;
        for (kp_idx y = kp_least(kp_least(frame.y, most.y), budget / x); y > 0; y--) {
            if (frame.y % y)
                continue;
            for (kp_idx z = kp_least(kp_least(frame.z, most.z), budget / x / y); x * y * z > kp_product(best);
                 z--)
                if (frame.z % z == 0 && x * y * z % kernel->attrs.warp_size == 0)
                    best = KP_VEC(x, y, z);
        }
    }
    return best;
}

kp_status kp_divide_frames(const kp_kernel *kernel, kp_vec blocks, kp_vec elements, kp_workdiv *out_div) {
    *out_div = (kp_workdiv){blocks, KP_VEC(1), elements};
    if (!wants_threads(kernel) || kp_workdiv_is_empty(out_div))
        return KP_OK;
    KP_TRY(kp_check_extent(kernel, elements, "frame"));
    *out_div = (kp_workdiv){blocks, elements, KP_VEC(1)};
    kp_vec most = kernel->device->info.max_threads;
    kp_idx count = kp_product(elements), limit = kernel->attrs.max_block_threads;
    bool fits = count <= limit && elements.x <= most.x && elements.y <= most.y && elements.z <= most.z;
    /* The check of the division refuses the others, with their limit. */
    if (fits || needs_threads(kernel) || kernel->spec->uses & KP_FEATURE_WARP ||
        (kernel->attrs.max_block_elems && count > kernel->attrs.max_block_elems))
        return KP_OK;
    kp_vec threads = split_frame(kernel, elements);
    if (!threads.x)
        return kp_fail(KP_ERR_LIMIT,
                       "kernel '%s': a frame of " KP_VEC_FORMAT " elements is over the limit of %" PRId64
                       " threads, and does not split evenly into warps of %d; make it a multiple of that",
                       kernel->spec->name, KP_VEC_PARTS(elements), limit, kernel->attrs.warp_size);
    out_div->threads = threads;
    out_div->elems = KP_VEC(elements.x / threads.x, elements.y / threads.y, elements.z / threads.z);
    return KP_OK;
}
