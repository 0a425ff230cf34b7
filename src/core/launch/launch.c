/* From a kp_launch to the dispatch that a plugin gets. */
#include "workdiv.h"

kp_launch kp_over_nd(kp_vec extent) {
    return (kp_launch){.form = KP_FORM_OVER, .shape.elems = extent};
}

kp_launch kp_frames_nd(kp_vec blocks, kp_vec elements) {
    return (kp_launch){.form = KP_FORM_FRAMES, .shape = {.blocks = blocks, .elems = elements}};
}

kp_launch kp_exact(kp_workdiv workdiv) {
    return (kp_launch){.form = KP_FORM_EXACT, .shape = workdiv};
}

kp_launch kp_threads_nd(kp_vec blocks, kp_vec threads) {
    return kp_exact((kp_workdiv){blocks, threads, KP_VEC(1)});
}

kp_launch kp_over(kp_idx extent) {
    return kp_over_nd(KP_VEC(extent));
}

kp_launch kp_frames(kp_idx blocks, kp_idx elements) {
    return kp_frames_nd(KP_VEC(blocks), KP_VEC(elements));
}

kp_launch kp_threads(kp_idx blocks, kp_idx threads) {
    return kp_threads_nd(KP_VEC(blocks), KP_VEC(threads));
}

static kp_status divide(const kp_kernel *kernel, const kp_launch *launch, kp_workdiv *out_div) {
    switch (launch->form) {
    case KP_FORM_OVER: return kp_divide_over(kernel, launch->shape.elems, out_div);
    case KP_FORM_FRAMES: return kp_divide_frames(kernel, launch->shape.blocks, launch->shape.elems, out_div);
    case KP_FORM_EXACT: *out_div = launch->shape; return KP_OK;
    default:
        return kp_fail(
            KP_ERR_INVALID,
            "kernel '%s': the launch does not come from kp_over, kp_frames, kp_threads or kp_exact",
            kernel->spec->name);
    }
}

static kp_status check_options(const kp_kernel *kernel, const kp_launch *launch) {
    const char *name = kernel->spec->name;
    if (launch->shared_bytes > kernel->attrs.max_dynamic_shared_bytes)
        return kp_fail(
            KP_ERR_LIMIT, "kernel '%s': %zu bytes of dynamic shared memory, and the limit on %s is %" PRIu64,
            name, launch->shared_bytes, kernel->device->info.name, kernel->attrs.max_dynamic_shared_bytes);
    if ((unsigned)launch->schedule.kind > KP_SCHEDULE_RUNTIME || launch->schedule.chunk < 0)
        return kp_fail(KP_ERR_INVALID, "kernel '%s': no schedule has kind %d and chunk %d", name,
                       (int)launch->schedule.kind, launch->schedule.chunk);
    if (launch->reserved[0] | launch->reserved[1] | launch->reserved[2] | launch->reserved[3])
        return kp_fail(KP_ERR_UNSUPPORTED, "kernel '%s': the launch sets a field of a later kport", name);
    return KP_OK;
}

/* All that does not depend on whether the launch is cooperative. */
static kp_status shape_dispatch(const kp_kernel *kernel, const kp_launch *launch, kp_dispatch *out) {
    if (kernel->device->observers.vet_kernel)
        KP_TRY(kernel->device->observers.vet_kernel(kernel));
    KP_TRY(divide(kernel, launch, &out->div));
    KP_TRY(kp_check_division(kernel, &out->div));
    KP_TRY(check_options(kernel, launch));
    out->entry = kp_workdiv_is_empty(&out->div)             ? NULL
                 : kp_simple_entry_takes(kernel, &out->div) ? kernel->simple.native
                                                            : kernel->general.native;
    out->shared_bytes = launch->shared_bytes;
    out->schedule = launch->schedule.kind ? launch->schedule : kernel->spec->schedule;
    if (launch->schedule.chunk)
        out->schedule.chunk = launch->schedule.chunk;
    out->cooperative = launch->cooperative;
    out->args = NULL;
    out->globals = kernel->module->globals;
    out->report = NULL;
    out->check = NULL;
    out->struct_size = sizeof *out;
    return KP_OK;
}

static kp_status fit_cooperative(const kp_kernel *kernel, const kp_launch *launch, kp_dispatch *dispatch) {
    kp_device *device = kernel->device;
    if (!(device->info.features & KP_FEATURE_COOPERATIVE))
        return kp_fail(KP_ERR_UNSUPPORTED, "kernel '%s': %s has no cooperative launch", kernel->spec->name,
                       device->info.name);
    kp_idx most = 0;
    KP_TRY(kp_need_driver(device));
    KP_TRY(device->backend.max_active_blocks(device->native, dispatch, &most));
    kp_idx room = most;
    for (int axis = 2; axis >= 0 && room > 0 && launch->form == KP_FORM_OVER; axis--) {
        kp_idx *blocks = kp_along(&dispatch->div.blocks, axis);
        *blocks = kp_least(*blocks, room);
        room /= *blocks;
    }
    if (kp_product(dispatch->div.blocks) > most)
        return kp_fail(KP_ERR_LIMIT,
                       "kernel '%s': a cooperative launch of %" PRId64
                       " blocks, and the limit on %s is %" PRId64 "; ask kp_kernel_max_active_blocks",
                       kernel->spec->name, kp_product(dispatch->div.blocks), device->info.name, most);
    return KP_OK;
}

kp_status kp_prepare(const kp_kernel *kernel, const kp_launch *launch, kp_dispatch *out_dispatch) {
    KP_TRY(shape_dispatch(kernel, launch, out_dispatch));
    if (!out_dispatch->entry)
        return KP_OK;
    if (launch->cooperative)
        return fit_cooperative(kernel, launch, out_dispatch);
    if (kernel->spec->uses & KP_FEATURE_COOPERATIVE)
        return kp_fail(KP_ERR_INVALID, "kernel '%s' calls kp_sync_grid; set `cooperative` in its launch",
                       kernel->spec->name);
    return KP_OK;
}

kp_status kp_launch_resolve(const kp_kernel *kernel, const kp_launch *launch, kp_workdiv *out_workdiv) {
    KP_NEED(kernel);
    KP_NEED(launch);
    KP_NEED(out_workdiv);
    kp_dispatch dispatch;
    KP_TRY(kp_prepare(kernel, launch, &dispatch));
    *out_workdiv = dispatch.div;
    return KP_OK;
}

kp_status kp_kernel_max_active_blocks(const kp_kernel *kernel, const kp_launch *launch, kp_idx *out_count) {
    KP_NEED(kernel);
    KP_NEED(launch);
    KP_NEED(out_count);
    /* The caller is asking how many blocks to have, so their number may not be there yet. */
    kp_launch one_block = *launch;
    one_block.shape.blocks = KP_VEC(1);
    kp_dispatch dispatch;
    KP_TRY(shape_dispatch(kernel, &one_block, &dispatch));
    if (!dispatch.entry)
        return kp_fail(KP_ERR_INVALID, "kernel '%s': the launch's blocks are empty", kernel->spec->name);
    KP_TRY(kp_need_driver(kernel->device));
    return kernel->device->backend.max_active_blocks(kernel->device->native, &dispatch, out_count);
}
