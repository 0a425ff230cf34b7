/* A module's life, and its kernels by name. */
#include "module.h"
#include "core/base/guest.h"

#include <stdlib.h>
#include <string.h>

static void destroy(kp_retired *retired) {
    kp_module *module = KP_CONTAINER(retired, kp_module, retired);
    kp_device *device = module->device;
    for (uint32_t i = 0; module->kernels && i < module->blob.kernel_count; i++) {
        kp_kernel *kernel = &module->kernels[i];
        if (kernel->simple.native)
            device->backend.unload_entry(device->native, kernel->simple.native);
        if (kernel->general.native)
            device->backend.unload_entry(device->native, kernel->general.native);
        free(kernel->refusal_message);
    }
    for (uint32_t i = 0; module->images && i < module->blob.image_count; i++)
        if (module->images[i])
            device->backend.unload_image(device->native, module->images[i]);
    kp_module_free_globals(module);
    kp_blob_free(&module->blob);
    free(module->kernels);
    free((void *)module->images);
    free(module->bytes);
    free(module);
}

static kp_status put_on_device(kp_module *module) {
    KP_TRY(kp_need_driver(module->device));
    kp_visit visit;
    bool has_driver = kp_has_streams(module->device);
    if (has_driver)
        kp_visit_begin(&visit);
    kp_status status = kp_module_load_images(module);
    if (has_driver)
        kp_visit_end(&visit);
    return status ? status : kp_module_create_globals(module);
}

/* The module takes `bytes`, also on failure. */
static kp_status load(kp_device *device, void *bytes, size_t size, kp_module **out_module) {
    kp_module *module = calloc(1, sizeof *module);
    if (!module) {
        free(bytes);
        return kp_fail_memory("a module");
    }
    atomic_init(&module->refs, 1);
    module->device = device;
    module->bytes = bytes;
    char error[KP_BLOB_ERROR_BYTES];
    kp_status status = kp_blob_read(bytes, size, &module->blob, error);
    status = status ? kp_fail(status, "%s", error) : put_on_device(module);
    if (status)
        destroy(&module->retired);
    else
        *out_module = module;
    return status;
}

kp_status kp_module_load(kp_device *device, const void *bytes, size_t size, kp_module **out_module) {
    KP_NEED(device);
    KP_NEED(out_module);
    if (size)
        KP_NEED(bytes);
    if (size > KP_BLOB_MAX_BYTES)
        return kp_fail(KP_ERR_LIMIT, "the blob has %zu bytes, and the limit is %d", size, KP_BLOB_MAX_BYTES);
    void *copy = malloc(size ? size : 1);
    if (!copy)
        return kp_fail_memory("a blob");
    if (size)
        memcpy(copy, bytes, size);
    return load(device, copy, size, out_module);
}

kp_status kp_module_load_file(kp_device *device, const char *path, kp_module **out_module) {
    KP_NEED(device);
    KP_NEED(path);
    KP_NEED(out_module);
    void *bytes = NULL;
    size_t size = 0;
    char error[KP_BLOB_ERROR_BYTES];
    kp_status status = kp_read_file(path, &bytes, &size, error);
    if (status)
        return kp_fail(status, "%s: %s", path, error);
    status = load(device, bytes, size, out_module);
    return status ? kp_fail(status, "%s: %s", path, kp_last_error()) : KP_OK;
}

kp_module *kp_module_retain(kp_module *module) {
    if (module)
        kp_ref(&module->refs);
    return module;
}

void kp_module_release(kp_module *module) {
    if (module && kp_unref(&module->refs) && kp_is_running())
        kp_retire(module->device, &module->retired, destroy);
}

kp_status kp_kernel_check(const kp_kernel *kernel) {
    return kernel->refusal ? kp_fail(kernel->refusal, "%s", kernel->refusal_message) : KP_OK;
}

kp_status kp_module_kernel(kp_module *module, const char *name, kp_kernel **out_kernel) {
    KP_NEED(module);
    KP_NEED(name);
    KP_NEED(out_kernel);
    const kp_blob *blob = &module->blob;
    for (uint32_t i = 0; i < blob->kernel_count; i++)
        if (!strcmp(blob->kernels[i].name, name)) {
            KP_TRY(kp_kernel_check(&module->kernels[i]));
            *out_kernel = kp_kernel_retain(&module->kernels[i]);
            return KP_OK;
        }
    char names[KP_MESSAGE_BYTES] = "";
    for (uint32_t i = 0; i < blob->kernel_count; i++)
        kp_append(names, sizeof names, "%s%s", i ? ", " : "", blob->kernels[i].name);
    return kp_fail(KP_ERR_NOT_FOUND, "the module has no kernel '%.200s'; it has: %s", name,
                   *names ? names : "none");
}

kp_kernel *kp_kernel_retain(kp_kernel *kernel) {
    if (kernel)
        kp_module_retain(kernel->module);
    return kernel;
}

void kp_kernel_release(kp_kernel *kernel) {
    if (kernel)
        kp_module_release(kernel->module);
}

kp_module *kp_kernel_module(const kp_kernel *kernel) {
    return KP_HAS(kernel) ? kernel->module : NULL;
}

kp_status kp_kernel_attributes(const kp_kernel *kernel, kp_kernel_attrs *out_attrs) {
    KP_NEED(kernel);
    KP_NEED(out_attrs);
    *out_attrs = kernel->attrs;
    return KP_OK;
}
