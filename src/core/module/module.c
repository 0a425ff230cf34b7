/* A module's life, its kernels by name, and its variables. */
#include "module.h"
#include "core/base/guest.h"
#include "core/memory/memory.h"

#include <inttypes.h>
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
    if (module->globals)
        device->backend.free(device->native, KP_MEM_DEVICE, module->globals);
    kp_blob_free(&module->blob);
    free(module->kernels);
    free((void *)module->images);
    free(module->bytes);
    free(module);
}

/* The module owns the blob's bytes, so the addresses go right into the first values there. */
static void fill_in_addresses(const kp_module *module) {
    const kp_blob_tables *tables = module->tables;
    for (uint64_t i = 0; tables && i < tables->address_count; i++) {
        uint64_t address = (uintptr_t)module->globals + tables->addresses[i].target;
        memcpy((void *)kp_blob_address_bytes(&module->blob, tables, tables->addresses[i].at), &address,
               sizeof address);
    }
}

static kp_status create_globals(kp_module *module) {
    const kp_blob *blob = &module->blob;
    kp_device *device = module->device;
    const kp_blob_tables *tables = module->tables;
    size_t bytes = tables ? tables->offset + tables->size : 0;
    for (uint32_t i = 0; i < blob->variable_count; i++)
        if (blob->variables[i].offset + blob->variables[i].size > bytes)
            bytes = blob->variables[i].offset + blob->variables[i].size;
    if (bytes == 0)
        return KP_OK;
    void *globals = NULL, *stream = NULL;
    KP_TRY(device->backend.alloc(device->native, KP_MEM_DEVICE, bytes, &globals));
    module->globals = globals;
    module->globals_bytes = bytes;
    fill_in_addresses(module);
    KP_TRY(kp_scratch_stream_open(device, &stream));
    kp_status status = device->backend.fill(device->native, stream, globals, 0, 1, bytes);
    for (uint32_t i = 0; !status && i < blob->variable_count; i++) {
        const kp_blob_variable *variable = &blob->variables[i];
        if (variable->initial_size)
            status = device->backend.copy(device->native, stream, module->globals + variable->offset,
                                          variable->initial, variable->initial_size);
    }
    if (!status && tables && tables->size)
        status = device->backend.copy(device->native, stream, module->globals + tables->offset, tables->bytes,
                                      tables->size);
    return kp_scratch_stream_close(device, stream, status);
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
    return status ? status : create_globals(module);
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

static kp_status find_variable(const kp_queue *queue, const kp_module *module, const char *name, size_t bytes,
                               void **out_address) {
    if (queue->device != module->device)
        return kp_fail(KP_ERR_INVALID, "the module and the queue belong to different devices");
    for (uint32_t i = 0; i < module->blob.variable_count; i++) {
        const kp_blob_variable *variable = &module->blob.variables[i];
        if (strcmp(variable->name, name) != 0)
            continue;
        if (bytes > variable->size)
            return kp_fail(KP_ERR_INVALID, "%zu bytes overrun the variable '%s', which has %" PRIu64, bytes,
                           name, variable->size);
        *out_address = module->globals + variable->offset;
        return KP_OK;
    }
    return kp_fail(KP_ERR_NOT_FOUND, "the module has no variable '%.200s'; `kport inspect` lists them", name);
}

kp_status kp_module_read(kp_queue *queue, kp_module *module, const char *name, void *to, size_t bytes) {
    KP_NEED(queue);
    KP_NEED(module);
    KP_NEED(name);
    void *address = NULL;
    KP_TRY(find_variable(queue, module, name, bytes, &address));
    return kp_copy_variable(queue, to, address, bytes, false);
}

kp_status kp_module_write(kp_queue *queue, kp_module *module, const char *name, const void *from,
                          size_t bytes) {
    KP_NEED(queue);
    KP_NEED(module);
    KP_NEED(name);
    void *address = NULL;
    KP_TRY(find_variable(queue, module, name, bytes, &address));
    return kp_copy_variable(queue, address, from, bytes, true);
}
