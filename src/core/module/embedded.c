/* The modules of the blobs that kportcc puts inside programs. */
#include "module.h"

#include <stdlib.h>

typedef struct link {
    struct link *next;
    kp_module *module;
} link;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Launches read the list without the lock. */
static kp_module *find(kp_embedded *blob, const kp_device *device) {
    for (link *at = __atomic_load_n(&blob->reserved[0], __ATOMIC_ACQUIRE); at; at = at->next)
        if (at->module->device == device)
            return at->module;
    return NULL;
}

static kp_status load(kp_embedded *blob, kp_device *device, kp_module **out_module) {
    link *added = malloc(sizeof *added);
    if (!added)
        return kp_fail_memory("a module");
    kp_status status = kp_module_load(device, blob->bytes, blob->size, &added->module);
    if (status) {
        free(added);
        return status;
    }
    added->next = blob->reserved[0];
    __atomic_store_n(&blob->reserved[0], added, __ATOMIC_RELEASE);
    *out_module = added->module;
    return KP_OK;
}

static kp_status get(kp_embedded *blob, kp_device *device, kp_module **out_module) {
    kp_module *module = find(blob, device);
    kp_status status = KP_OK;
    if (!module) {
        pthread_mutex_lock(&lock);
        module = find(blob, device);
        if (!module)
            status = load(blob, device, &module);
        pthread_mutex_unlock(&lock);
    }
    if (!status)
        *out_module = module;
    return status;
}

kp_status kp_embedded_module(kp_embedded *blob, kp_device *device, kp_module **out_module) {
    KP_NEED(blob);
    KP_NEED(device);
    KP_NEED(out_module);
    return get(blob, device, out_module);
}

kp_status kp_embedded_kernel(kp_embedded *blob, kp_device *device, size_t index, kp_kernel **out_kernel) {
    KP_NEED(blob);
    KP_NEED(device);
    KP_NEED(out_kernel);
    kp_module *module = NULL;
    KP_TRY(get(blob, device, &module));
    if (index >= module->blob.kernel_count)
        return kp_fail(KP_ERR_NOT_FOUND, "the module has %u kernels, so none is number %zu",
                       module->blob.kernel_count, index);
    KP_TRY(kp_kernel_check(&module->kernels[index]));
    *out_kernel = &module->kernels[index];
    return KP_OK;
}

void kp_embedded_release(kp_embedded *blob) {
    /* At exit other threads may still be launching. */
    if (!blob || !kp_is_running())
        return;
    for (link *at = __atomic_exchange_n(&blob->reserved[0], NULL, __ATOMIC_ACQ_REL); at;) {
        link *next = at->next;
        kp_module_release(at->module);
        free(at);
        at = next;
    }
}
