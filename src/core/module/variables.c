/* A module's device variables and tables. */
#include "core/memory/memory.h"
#include "module.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The module owns the blob's bytes, so the addresses go right into the first values there. */
static void fill_in_addresses(const kp_module *module) {
    const kp_blob_tables *tables = module->tables;
    for (uint64_t i = 0; tables && i < tables->address_count; i++) {
        uint64_t address = (uintptr_t)module->globals + tables->addresses[i].target;
        memcpy((void *)kp_blob_address_bytes(&module->blob, tables, tables->addresses[i].at), &address,
               sizeof address);
    }
}

static kp_status find_copy(kp_module *module, void *image, const kp_blob_variable *variable) {
    char symbol[64];
    void *address = NULL;
    snprintf(symbol, sizeof symbol, KP_CONSTANT_COPY "%" PRIu64, variable->offset);
    KP_TRY(module->device->backend.find_variable(module->device->native, image, symbol, &address));
    if (!address)
        return KP_OK;
    kp_constant_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return kp_fail_memory("a module");
    *copy = (kp_constant_copy){module->copies, variable, address};
    module->copies = copy;
    return KP_OK;
}

static kp_status find_copies(kp_module *module) {
    const kp_blob *blob = &module->blob;
    for (uint32_t i = 0; module->device->backend.find_variable && i < blob->image_count; i++)
        for (uint32_t j = 0;
             module->images[i] && blob->images[i].code.kind == KP_IMAGE_PTX && j < blob->variable_count; j++)
            if (blob->variables[j].flags & KP_VARIABLE_CONSTANT)
                KP_TRY(find_copy(module, module->images[i], &blob->variables[j]));
    return KP_OK;
}

kp_status kp_module_create_globals(kp_module *module) {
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
    KP_TRY(find_copies(module));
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
    for (const kp_constant_copy *copy = module->copies; !status && copy; copy = copy->next)
        status = device->backend.copy(device->native, stream, copy->address,
                                      module->globals + copy->variable->offset, copy->variable->size);
    return kp_scratch_stream_close(device, stream, status);
}

void kp_module_free_globals(kp_module *module) {
    if (module->globals)
        module->device->backend.free(module->device->native, KP_MEM_DEVICE, module->globals);
    for (kp_constant_copy *copy; (copy = module->copies); free(copy))
        module->copies = copy->next;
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

static kp_status copy_variable(kp_queue *queue, kp_module *module, const char *name, void *host, size_t bytes,
                               bool is_write) {
    void *address = NULL;
    KP_TRY(find_variable(queue, module, name, bytes, &address));
    const kp_recorder *recorder = queue->recorder;
    if (recorder)
        KP_TRY(recorder->keep_module(queue, module));
    if (!is_write)
        return kp_copy_variable(queue, host, address, bytes, false);
    for (const kp_constant_copy *copy = module->copies; copy; copy = copy->next)
        if (module->globals + copy->variable->offset == address)
            KP_TRY(kp_copy_variable(queue, copy->address, host, bytes, true));
    return kp_copy_variable(queue, address, host, bytes, true);
}

kp_status kp_module_read(kp_queue *queue, kp_module *module, const char *name, void *to, size_t bytes) {
    KP_NEED(queue);
    KP_NEED_IN(queue, module);
    KP_NEED_IN(queue, name);
    return kp_enqueued(queue, copy_variable(queue, module, name, to, bytes, false));
}

kp_status kp_module_write(kp_queue *queue, kp_module *module, const char *name, const void *from,
                          size_t bytes) {
    KP_NEED(queue);
    KP_NEED_IN(queue, module);
    KP_NEED_IN(queue, name);
    return kp_enqueued(queue, copy_variable(queue, module, name, (void *)from, bytes, true));
}
