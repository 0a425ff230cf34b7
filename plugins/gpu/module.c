/* Images and their functions. */
#include "gpu.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No rule is stated for an image's address. clang gives 8 for CUDA, and this for HIP. */
enum { IMAGE_ALIGNMENT = 4096, DYNAMIC_ALIGNMENT = 256, LOG_BYTES = 1024 };

static kp_status load_module(void *device, kp_gpu_image *image) {
    char log[LOG_BYTES] = "", doing[LOG_BYTES + 64];
    gpu_jit_option options[] = {kp_vendor.log_buffer, kp_vendor.log_size};
    void *values[] = {log, (void *)(uintptr_t)(sizeof log - 1)};
    gpu_result code;
    KP_GPU_ON(device, &code,
              gpu.load_module(&image->module, image->bytes, kp_vendor.log_buffer ? 2 : 0, options, values));
    snprintf(doing, sizeof doing, "%s%sloading it", log, *log ? "; " : "");
    return kp_gpu_check(code, doing);
}

static kp_status load_image(void *device, const kp_image *given, void **out_image) {
    kp_gpu_image *image = malloc(sizeof *image);
    void *bytes = NULL;
    if (!image || posix_memalign(&bytes, IMAGE_ALIGNMENT, given->size + 1)) {
        free(image);
        return kp_fail_memory("an image");
    }
    *image = (kp_gpu_image){NULL, memcpy(bytes, given->bytes, given->size + 1), given->size};
    kp_status status = load_module(device, image);
    if (status) {
        free(bytes);
        free(image);
        return status;
    }
    *out_image = image;
    return KP_OK;
}

static void unload_image(void *device, void *native) {
    kp_gpu_image *image = native;
    kp_gpu_release(device, gpu.unload_module, image->module);
    free(image->bytes);
    free(image);
}

static gpu_result find_function(const kp_gpu_device *device, const kp_gpu_image *image, kp_gpu_entry *entry,
                                kp_kernel_attrs *attrs) {
    int threads = 0, shared = 0, local = 0;
    gpu_result code = gpu.get_function(&entry->function, image->module, entry->spec->symbol);
    code = code ? code : gpu.get_function_attribute(&threads, GPU_FUNCTION_THREADS, entry->function);
    code = code ? code : gpu.get_function_attribute(&shared, GPU_FUNCTION_SHARED, entry->function);
    code = code ? code : gpu.get_function_attribute(&local, GPU_FUNCTION_LOCAL, entry->function);
    code =
        code ? code : gpu.get_function_attribute(&attrs->registers, GPU_FUNCTION_REGISTERS, entry->function);
    if (threads < attrs->max_block_threads)
        attrs->max_block_threads = threads;
    attrs->static_shared_bytes = (uint64_t)shared;
    attrs->local_bytes = entry->stack_bytes = (uint64_t)local;
    attrs->isa_version =
        kp_vendor.is_hip ? 0 : (int32_t)strtol(device->info.target + strlen("sm_"), NULL, 10);
    uint64_t taken = ((uint64_t)shared + DYNAMIC_ALIGNMENT - 1) / DYNAMIC_ALIGNMENT * DYNAMIC_ALIGNMENT;
    entry->most_shared = device->info.max_shared_bytes > taken ? device->info.max_shared_bytes - taken : 0;
    attrs->max_dynamic_shared_bytes = entry->most_shared;
    atomic_init(&entry->allowed_shared,
                kp_vendor.default_shared_bytes > taken ? kp_vendor.default_shared_bytes - taken : 0);
    return code;
}

/* A packed kernel's signature is only what somebody typed, and a driver would not notice a wrong one. */
static kp_status place_params(const kp_gpu_layout *layout, kp_gpu_entry *entry) {
    const kp_entry *spec = entry->spec;
    if (layout->count != entry->param_count)
        return kp_fail(KP_ERR_INVALID, "'%s' takes %u parameters in the image, and %u by its signature",
                       spec->symbol, layout->count, entry->param_count);
    for (uint32_t i = 0; i < layout->count; i++) {
        size_t offset = layout->params[i].offset, size = layout->params[i].size;
        if (size != kp_gpu_param_bytes(spec, i))
            return kp_fail(KP_ERR_INVALID,
                           "parameter %u of '%s' has %zu bytes in the image, and %zu by its signature", i + 1,
                           spec->symbol, size, kp_gpu_param_bytes(spec, i));
        if (!kp_vendor.extra_end)
            continue;
        if (offset > KP_GPU_MOST_BUFFER_BYTES - size || offset < entry->buffer_bytes)
            return kp_fail(KP_ERR_INVALID, "the image puts parameter %u of '%s' at %zu", i + 1, spec->symbol,
                           offset);
        entry->offsets[i] = (uint16_t)offset;
        entry->buffer_bytes = offset + size;
    }
    return KP_OK;
}

static kp_status describe_entry(void *device, const kp_gpu_image *image, kp_gpu_entry *entry,
                                kp_kernel_attrs *attrs) {
    const char *symbol = entry->spec->symbol;
    kp_gpu_layout layout;
    bool has_layout = false;
    gpu_result code;
    KP_GPU_ON(device, &code, find_function(device, image, entry, attrs));
    if (!code)
        KP_GPU_ON(device, &has_layout, kp_vendor_read_layout(image, entry->function, symbol, &layout));
    char doing[256];
    snprintf(doing, sizeof doing, "looking up '%.200s'", symbol);
    KP_TRY(kp_gpu_check(code, doing));
    if (!has_layout && kp_vendor.extra_end)
        return kp_fail(KP_ERR_INVALID, "the image's metadata does not say where the parameters of '%s' lie",
                       symbol);
    return has_layout ? place_params(&layout, entry) : KP_OK;
}

static kp_status load_entry(void *device, void *image, const kp_entry *spec, kp_kernel_attrs *attrs,
                            void **out_entry) {
    uint32_t count = spec->arg_count + (spec->kind == KP_ENTRY_PLAIN ? 0 : KP_GPU_TAIL_PARAMS);
    kp_gpu_entry *entry = calloc(1, sizeof *entry + count * sizeof *entry->offsets);
    if (!entry)
        return kp_fail_memory("a kernel");
    entry->spec = spec;
    entry->param_count = count;
    kp_status status = describe_entry(device, image, entry, attrs);
    if (status)
        free(entry);
    else
        *out_entry = entry;
    return status;
}

static void unload_entry(void *device, void *entry) {
    (void)device;
    free(entry);
}

static kp_status find_variable(void *device, void *image, const char *symbol, void **out_address) {
    size_t bytes = 0;
    gpu_result code;
    *out_address = NULL;
    KP_GPU_ON(device, &code, gpu.get_variable(out_address, &bytes, ((kp_gpu_image *)image)->module, symbol));
    return code == GPU_NOT_FOUND ? KP_OK : kp_gpu_check(code, "looking up a constant");
}

void kp_gpu_add_modules(kp_backend *backend) {
    backend->find_variable = find_variable;
    backend->rank_image = kp_vendor_rank_image;
    backend->load_image = load_image;
    backend->unload_image = unload_image;
    backend->load_entry = load_entry;
    backend->unload_entry = unload_entry;
}
