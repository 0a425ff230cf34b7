/* A division's extents, and the limits that it must keep to. */
#include "workdiv.h"

#include <stdio.h>

static const char axis_names[] = "xyz";

static bool is_negative(kp_vec v) {
    return (v.x | v.y | v.z) < 0;
}

static bool multiply(kp_vec a, kp_vec b, kp_vec *out) {
    return !__builtin_mul_overflow(a.x, b.x, &out->x) && !__builtin_mul_overflow(a.y, b.y, &out->y) &&
           !__builtin_mul_overflow(a.z, b.z, &out->z);
}

static bool total(kp_vec v, kp_idx *out) {
    return !__builtin_mul_overflow(v.x, v.y, out) && !__builtin_mul_overflow(*out, v.z, out);
}

kp_vec kp_workdiv_extent(kp_workdiv workdiv, kp_level level) {
    const kp_vec one = KP_VEC(1), bad = KP_VEC(-1, -1, -1);
    if ((unsigned)level > KP_THREAD_ELEMS || is_negative(workdiv.blocks) || is_negative(workdiv.threads) ||
        is_negative(workdiv.elems))
        return bad;
    bool has_elems = level == KP_GRID_ELEMS || level == KP_BLOCK_ELEMS || level == KP_THREAD_ELEMS;
    kp_vec extent = level <= KP_GRID_ELEMS ? workdiv.blocks : one;
    kp_vec threads = level == KP_GRID_BLOCKS || level == KP_THREAD_ELEMS ? one : workdiv.threads;
    return multiply(extent, threads, &extent) && multiply(extent, has_elems ? workdiv.elems : one, &extent)
               ? extent
               : bad;
}

int kp_workdiv_format(kp_workdiv workdiv, char *text, size_t size) {
    return snprintf(text, text ? size : 0,
                    "blocks " KP_VEC_FORMAT " threads " KP_VEC_FORMAT " elems " KP_VEC_FORMAT,
                    KP_VEC_PARTS(workdiv.blocks), KP_VEC_PARTS(workdiv.threads), KP_VEC_PARTS(workdiv.elems));
}

static kp_status check_sign(const kp_kernel *kernel, kp_vec v, const char *what) {
    return is_negative(v) ? kp_fail(KP_ERR_INVALID, "kernel '%s': negative %s " KP_VEC_FORMAT,
                                    kernel->spec->name, what, KP_VEC_PARTS(v))
                          : KP_OK;
}

static kp_status check_rank(const kp_kernel *kernel, kp_vec v, const char *what) {
    uint32_t rank = v.z != 1 ? 3 : v.y != 1 ? 2 : 1;
    if (rank > kernel->spec->rank)
        return kp_fail(KP_ERR_INVALID,
                       "kernel '%s' has rank %u, and the launch's %s " KP_VEC_FORMAT
                       " has rank %u; declare it with KP_KERNEL_%uD",
                       kernel->spec->name, kernel->spec->rank, what, KP_VEC_PARTS(v), rank, rank);
    return KP_OK;
}

kp_status kp_check_extent(const kp_kernel *kernel, kp_vec extent, const char *what) {
    KP_TRY(check_sign(kernel, extent, what));
    if (kp_has_zero(extent))
        return KP_OK;
    kp_idx count;
    if (!total(extent, &count) || count > KP_MAX_EXTENT)
        return kp_fail(KP_ERR_LIMIT,
                       "kernel '%s': the product of the %s " KP_VEC_FORMAT " overflows the limit of 2^62",
                       kernel->spec->name, what, KP_VEC_PARTS(extent));
    return check_rank(kernel, extent, what);
}

__attribute__((cold)) static kp_status fail_limit(const kp_kernel *kernel, kp_idx value, kp_idx most,
                                                  const char *what, int axis) {
    return kp_fail(KP_ERR_LIMIT,
                   "kernel '%s': %" PRId64 " %s%s%.*s, and the limit on %s is %" PRId64
                   "; use fewer, or let kp_over or kp_workdiv_fit divide the work",
                   kernel->spec->name, value, what, axis < 0 ? "" : " along ", axis >= 0,
                   axis_names + (axis < 0 ? 0 : axis), kernel->device->info.name, most);
}

static kp_status check_limit(const kp_kernel *kernel, kp_vec v, kp_vec most, const char *what) {
    int axis = v.x > most.x ? KP_X : v.y > most.y ? KP_Y : v.z > most.z ? KP_Z : -1;
    return axis < 0 ? KP_OK : fail_limit(kernel, kp_at(v, axis), kp_at(most, axis), what, axis);
}

kp_idx kp_most_blocks(const kp_kernel *kernel, int axis, kp_idx threads) {
    const kp_device_info *info = &kernel->device->info;
    return kp_least(kp_at(info->max_blocks, axis), kp_at(info->max_grid_threads, axis) / threads);
}

kp_status kp_check_division(const kp_kernel *kernel, const kp_workdiv *div) {
    const kp_device_info *info = &kernel->device->info;
    KP_TRY(check_sign(kernel, div->blocks, "blocks"));
    KP_TRY(check_sign(kernel, div->threads, "threads"));
    KP_TRY(check_sign(kernel, div->elems, "elements"));
    if (kp_workdiv_is_empty(div))
        return KP_OK;
    kp_vec grid_threads, grid_elems;
    kp_idx count;
    if (!multiply(div->blocks, div->threads, &grid_threads) ||
        !multiply(grid_threads, div->elems, &grid_elems) || !total(grid_elems, &count)) {
        char text[256];
        kp_workdiv_format(*div, text, sizeof text);
        return kp_fail(KP_ERR_LIMIT, "kernel '%s': the product of %s overflows the limit of 2^63 - 1",
                       kernel->spec->name, text);
    }
    KP_TRY(check_rank(kernel, grid_elems, "extent"));
    kp_idx threads = kp_product(div->threads), elems = threads * kp_product(div->elems);
    if (kernel->spec->uses & KP_USES_THREADS && elems != threads)
        return kp_fail(KP_ERR_INVALID,
                       "kernel '%s' is in CUDA or HIP, so each thread has one element; use kp_threads",
                       kernel->spec->name);
    if (kernel->attrs.max_block_elems && elems > kernel->attrs.max_block_elems)
        return kp_fail(KP_ERR_LIMIT,
                       "kernel '%s': %" PRId64 " elements in a block, and its KP_MAX_BLOCK limit is %" PRId64
                       "; use smaller blocks, or kp_over",
                       kernel->spec->name, elems, kernel->attrs.max_block_elems);
    if (threads > kernel->attrs.max_block_threads)
        return fail_limit(kernel, threads, kernel->attrs.max_block_threads, "threads in a block", -1);
    KP_TRY(check_limit(kernel, div->threads, info->max_threads, "threads in a block"));
    KP_TRY(check_limit(kernel, div->blocks, info->max_blocks, "blocks"));
    KP_TRY(check_limit(kernel, grid_threads, info->max_grid_threads, "threads in the grid"));
    if (!kernel->general.native && !kp_simple_entry_takes(kernel, div))
        return kp_fail(
            KP_ERR_UNSUPPORTED,
            "kernel '%s' has only an entry for one element a thread on %s, as packed binaries do; use "
            "kp_threads or kp_over",
            kernel->spec->name, info->name);
    return KP_OK;
}

bool kp_simple_entry_takes(const kp_kernel *kernel, const kp_workdiv *div) {
    if (!kernel->simple.native || (kernel->device->prefers_general && kernel->general.native))
        return false;
    if (!kp_has_streams(kernel->device))
        return kp_product(div->threads) == 1;
    if (kernel->simple.is_lean && kernel->spec->uses & KP_FEATURE_WARP &&
        kp_product(div->threads) % kernel->attrs.warp_size)
        return false;
    return kp_product(div->elems) == 1 && (kernel->simple.entry.kind == KP_ENTRY_PLAIN ||
                                           (div->blocks.x * div->threads.x | div->blocks.y * div->threads.y |
                                            div->blocks.z * div->threads.z) <= INT32_MAX);
}

kp_status kp_workdiv_check(const kp_kernel *kernel, kp_workdiv workdiv) {
    KP_NEED(kernel);
    return kp_check_division(kernel, &workdiv);
}
