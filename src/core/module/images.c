/* Chooses and loads a module's images, best first, until each kernel has code. */
#include "blob/targets.h"
#include "core/base/settings.h"
#include "module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A binary that someone tuned by hand and packed beats the portable code, and a checked image beats both. */
enum { PACKED_BONUS = 1 << 16, CHECKED_BONUS = 1 << 17 };

typedef struct loader {
    kp_module *module;
    uint64_t constant_bytes;
    char refusals[KP_MESSAGE_BYTES];
} loader;

static const char *feature_name(uint32_t features) {
    return features & KP_FEATURE_DOUBLE        ? "doubles (is there a constant without its f?)"
           : features & KP_FEATURE_ATOMIC64    ? "64-bit atomics"
           : features & KP_FEATURE_WARP        ? "warp operations"
           : features & KP_FEATURE_COOPERATIVE ? "cooperative launches"
                                               : "a feature of a later kport";
}

static void list_sizes(uint32_t sizes, char text[32]) {
    *text = '\0';
    for (uint32_t size = 1; size <= 64; size *= 2)
        if (sizes & size)
            kp_append(text, 32, "%s%u", *text ? ", " : "", size);
}

static kp_status check_needs(const kp_blob_kernel *spec, const kp_device *device) {
    const kp_device_info *info = &device->info;
    uint32_t missing = spec->uses & KP_USES_FEATURES & ~info->features;
    if (missing)
        return kp_fail(KP_ERR_UNSUPPORTED, "kernel '%s' needs %s, which %s lacks", spec->name,
                       feature_name(missing), info->name);
    if (spec->warp_sizes && !(spec->warp_sizes & info->warp_sizes)) {
        char wanted[32], offered[32];
        list_sizes(spec->warp_sizes, wanted);
        list_sizes(info->warp_sizes, offered);
        return kp_fail(KP_ERR_UNSUPPORTED, "kernel '%s' accepts the warp sizes {%s}, and %s has {%s}",
                       spec->name, wanted, info->name, offered);
    }
    /* Under the checks it is the launch that is refused, so that the wait reports it. */
    if (spec->static_shared_bytes > info->max_shared_bytes && !device->is_checked)
        return kp_fail(KP_ERR_LIMIT,
                       "kernel '%s' has %" PRIu64
                       " bytes of static shared memory, and the limit on %s is %" PRIu64,
                       spec->name, spec->static_shared_bytes, info->name, info->max_shared_bytes);
    return KP_OK;
}

static kp_status refuse(kp_kernel *kernel, kp_status status) {
    kernel->refusal = status;
    kernel->refusal_message = strdup(kp_last_error());
    return kernel->refusal_message ? KP_OK : kp_fail_memory("a module");
}

static bool has_code(const kp_kernel *kernel) {
    return kernel->simple.native || kernel->general.native;
}

/* 0 if the kernel accepts no size that the image has on this device. */
static int32_t warp_size_for(const kp_kernel *kernel, const kp_blob_image *image) {
    const kp_device_info *info = &kernel->device->info;
    uint32_t accepted = kernel->spec->warp_sizes;
    uint32_t sizes = (image->warp_size ? image->warp_size : info->warp_sizes) & (accepted ? accepted : ~0U);
    if (sizes & (uint32_t)info->warp_size || (!accepted && !image->warp_size))
        return info->warp_size ? info->warp_size : 1;
    return (int32_t)(sizes & -sizes);
}

static kp_loaded_entry *slot_for(kp_kernel *kernel, const kp_blob_image *image, const kp_blob_entry *entry) {
    uint32_t last_kind =
        kernel->spec && kernel->device->backend.find_variable ? KP_ENTRY_LEAN : KP_ENTRY_PLAIN;
    if (!kernel->spec || kernel->refusal || entry->kind > last_kind || !warp_size_for(kernel, image))
        return NULL;
    kp_loaded_entry *slot = entry->kind == KP_ENTRY_GENERAL ? &kernel->general : &kernel->simple;
    return slot->native ? NULL : slot;
}

static kp_status load_entry(const loader *l, void *native_image, const kp_blob_image *image,
                            const kp_blob_entry *entry, kp_kernel *kernel, kp_loaded_entry *slot) {
    const kp_blob_kernel *spec = kernel->spec;
    kp_device *device = kernel->device;
    const kp_arg *sizes = image->takes_sizes ? &spec->args[spec->arg_count] : NULL;
    if (sizes)
        kernel->sizes = sizes;
    slot->is_lean = entry->kind == KP_ENTRY_LEAN;
    slot->entry = (kp_entry){.struct_size = sizeof(kp_entry),
                             .kind = slot->is_lean ? KP_ENTRY_SIMPLE : entry->kind,
                             .uses = spec->uses,
                             .symbol = entry->symbol,
                             .args = spec->args,
                             .arg_count = spec->arg_count + !!sizes,
                             .arg_bytes = sizes ? sizes->offset + sizes->size : spec->arg_bytes,
                             .static_shared_bytes = spec->static_shared_bytes,
                             .stack_bytes = entry->stack_bytes,
                             .warp_size = warp_size_for(kernel, image)};
    uint64_t most_shared = device->info.max_shared_bytes;
    kp_kernel_attrs attrs = {.static_shared_bytes = spec->static_shared_bytes,
                             .constant_bytes = l->constant_bytes,
                             .local_bytes = entry->stack_bytes,
                             .max_dynamic_shared_bytes = most_shared > spec->static_shared_bytes
                                                             ? most_shared - spec->static_shared_bytes
                                                             : 0,
                             .max_block_threads = device->info.max_block_threads,
                             .max_block_elems = (kp_idx)spec->max_block,
                             .warp_size = slot->entry.warp_size,
                             .rank = (int32_t)spec->rank};
    bool is_first = !has_code(kernel);
    KP_TRY(device->backend.load_entry(device->native, native_image, &slot->entry, &attrs, &slot->native));
    if (attrs.max_block_elems && attrs.max_block_elems < attrs.max_block_threads)
        attrs.max_block_threads = attrs.max_block_elems;
    /* The limits are those that hold for both entries. */
    if (is_first) {
        kernel->attrs = attrs;
        kernel->is_instrumented = kp_image_has_checks(&image->code);
        kp_log("kernel '%s' on %s:%d takes the %s%s image %s", spec->name, device->info.backend,
               device->info.index, image->flags & KP_IMAGE_PACKED ? "packed " : "",
               kp_image_kind_name(image->code.kind), image->code.target);
    }
    if (attrs.max_block_threads < kernel->attrs.max_block_threads)
        kernel->attrs.max_block_threads = attrs.max_block_threads;
    if (attrs.max_dynamic_shared_bytes < kernel->attrs.max_dynamic_shared_bytes)
        kernel->attrs.max_dynamic_shared_bytes = attrs.max_dynamic_shared_bytes;
    if (attrs.local_bytes > kernel->attrs.local_bytes)
        kernel->attrs.local_bytes = attrs.local_bytes;
    return KP_OK;
}

/* A refusal is noted, and leaves the kernels to the next image. */
static kp_status try_image(loader *l, uint32_t index) {
    kp_module *module = l->module;
    kp_device *device = module->device;
    const kp_blob_image *image = &module->blob.images[index];
    const kp_blob_tables *tables = image->tables ? &module->blob.tables[image->tables - 1] : NULL;
    /* Each set lies at the same place. */
    if (tables && module->tables && tables != module->tables)
        return KP_OK;
    /* Simple entries first: a kernel that has a general one by then got it from a better image. */
    for (int general = 0; general < 2; general++)
        for (uint32_t i = 0; i < image->entry_count; i++) {
            const kp_blob_entry *entry = &image->entries[i];
            kp_kernel *kernel = &module->kernels[entry->kernel];
            kp_loaded_entry *slot = slot_for(kernel, image, entry);
            if (entry->kind >= KP_ADVICE_THREADS && !kernel->general.native)
                kernel->advice = entry->kind;
            if (!slot || kernel->general.native || (entry->kind == KP_ENTRY_GENERAL) != general)
                continue;
            kp_status status = KP_OK;
            if (!module->images[index])
                status = device->backend.load_image(device->native, &image->code, &module->images[index]);
            if (!status)
                status = load_entry(l, module->images[index], image, entry, kernel, slot);
            if (!status && tables)
                module->tables = tables;
            if (status == KP_ERR_NOMEM || status == KP_ERR_IO || status == KP_ERR_DEVICE_LOST)
                return status;
            if (status) {
                kp_log("the image %s was refused: %s", image->code.target, kp_last_error());
                kp_append(l->refusals, sizeof l->refusals, "%s was refused: %s\n", image->code.target,
                          kp_last_error());
            }
            if (!module->images[index])
                return KP_OK;
        }
    return KP_OK;
}

static int rank_of(const kp_device *device, const kp_blob_image *image) {
    if (!kp_image_kind_name(image->code.kind) || image->features & ~device->info.features ||
        image->warp_size & ~device->info.warp_sizes)
        return 0;
    int rank = device->backend.rank_image(device->native, &image->code);
    if (kp_image_has_checks(&image->code))
        return rank > 0 && device->is_checked ? rank + CHECKED_BONUS : 0;
    return rank > 0 && image->flags & KP_IMAGE_PACKED ? rank + PACKED_BONUS : rank;
}

static kp_status try_images(loader *l) {
    const kp_blob *blob = &l->module->blob;
    int ranks[KP_BLOB_MAX_IMAGES] = {0};
    for (uint32_t i = 0; i < blob->image_count; i++)
        ranks[i] = rank_of(l->module->device, &blob->images[i]);
    for (uint32_t tried = 0; tried < blob->image_count; tried++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < blob->image_count; i++)
            best = ranks[i] > ranks[best] ? i : best;
        if (ranks[best] <= 0)
            break;
        ranks[best] = 0;
        KP_TRY(try_image(l, best));
    }
    return KP_OK;
}

/* What the blob has for one kernel, or for any if `only` is NULL. */
static void list_targets(const kp_module *module, const kp_kernel *only, char *text, size_t size) {
    const char *last = "";
    *text = '\0';
    for (uint32_t i = 0; i < module->blob.image_count; i++) {
        const kp_blob_image *image = &module->blob.images[i];
        bool has_it = !only;
        for (uint32_t j = 0; j < image->entry_count; j++)
            has_it |= &module->kernels[image->entries[j].kernel] == only;
        if (has_it && !kp_image_has_checks(&image->code) && strcmp(image->code.target, last) != 0)
            kp_append(text, size, "%s%s", *text ? ", " : "", last = image->code.target);
    }
}

static void advise(const kp_device_info *info, bool was_refused, char *text, size_t size) {
    char word[sizeof info->target + 2];
    snprintf(word, sizeof word, " %s ", info->target);
    /* PTX also runs on cards that kportcc has never heard of. */
    const char *target = strstr(KP_ALL_TARGETS, word)       ? info->target
                         : !strncmp(info->target, "sm_", 3) ? "cuda"
                                                            : NULL;
    if (target)
        snprintf(text, size, "%s `kportcc --targets default,%s`.",
                 was_refused ? "Build it again with" : "Add one with", target);
    else
        snprintf(text, size,
                 "kportcc has no target %s; `kport pack` adds what another compiler built for it.",
                 info->target);
}

static kp_status fail_no_image(const loader *l, const kp_kernel *kernel) {
    const kp_device_info *info = &l->module->device->info;
    char held[512], advice[256];
    advise(info, *l->refusals, advice, sizeof advice);
    list_targets(l->module, kernel, held, sizeof held);
    if (kernel && !*l->refusals && kernel->spec->static_shared_bytes)
        return kp_fail(
            KP_ERR_UNSUPPORTED,
            "kernel '%s' has code for %s only, not for %s; are its %" PRIu64
            " bytes of static shared memory over that target's limit? Dynamic shared memory goes further",
            kernel->spec->name, held, info->target, kernel->spec->static_shared_bytes);
    return kp_fail(KP_ERR_NO_IMAGE,
                   "%.1400sthe blob has no image %s%s%sthat %s:%d (%s) takes. It holds: %s. %s", l->refusals,
                   kernel ? "of kernel '" : "", kernel ? kernel->spec->name : "", kernel ? "' " : "",
                   info->backend, info->index, info->name, *held ? held : "none", advice);
}

kp_status kp_module_load_images(kp_module *module) {
    const kp_blob *blob = &module->blob;
    module->kernels = calloc(blob->kernel_count + 1, sizeof *module->kernels);
    module->images = (void **)calloc(blob->image_count + 1, sizeof *module->images);
    if (!module->kernels || !module->images)
        return kp_fail_memory("a module");
    kp_error before;
    kp_error_save(&before);
    loader l = {.module = module};
    for (uint32_t i = 0; i < blob->variable_count; i++)
        if (blob->variables[i].flags & KP_VARIABLE_CONSTANT)
            l.constant_bytes += blob->variables[i].size;
    bool any_wanted = false, any_loaded = false, any_suits = false;
    for (uint32_t i = 0; i < blob->kernel_count; i++) {
        kp_kernel *kernel = &module->kernels[i];
        *kernel = (kp_kernel){.module = module, .device = module->device, .spec = &blob->kernels[i]};
        kp_status status = check_needs(kernel->spec, module->device);
        if (status)
            KP_TRY(refuse(kernel, status));
        any_wanted |= !status;
    }
    KP_TRY(try_images(&l));
    for (uint32_t i = 0; i < blob->kernel_count; i++)
        any_loaded |= has_code(&module->kernels[i]);
    for (uint32_t i = 0; i < blob->image_count; i++)
        any_suits |= rank_of(module->device, &blob->images[i]) > 0;
    if (any_wanted && !any_loaded && (!any_suits || *l.refusals))
        return fail_no_image(&l, NULL);
    for (uint32_t i = 0; i < blob->kernel_count; i++) {
        kp_kernel *kernel = &module->kernels[i];
        if (!kernel->refusal && !has_code(kernel))
            KP_TRY(refuse(kernel, fail_no_image(&l, kernel)));
    }
    kp_error_restore(&before);
    return KP_OK;
}
