#ifndef KP_MODULE_H
#define KP_MODULE_H

#include "blob/blob.h"
#include "core/queue/retire.h"

/* An entry of a kernel, as the plugin has loaded it. */
typedef struct kp_loaded_entry {
    kp_entry entry;
    void *native;
    bool is_lean;
} kp_loaded_entry;

/* An image's own copy of a constant variable, which gets each write too. */
typedef struct kp_constant_copy {
    struct kp_constant_copy *next;
    const kp_blob_variable *variable;
    void *address;
} kp_constant_copy;

/* A kernel lives inside its module, and shares its reference count. It never changes after the load. */
struct kp_kernel {
    kp_module *module;
    kp_device *device;
    const kp_blob_kernel *spec;
    kp_loaded_entry simple, general; /* either may be missing */
    bool is_instrumented;
    uint32_t advice;     /* a KP_ADVICE_ kind, or 0 */
    const kp_arg *sizes; /* where the kp_gpu_sizes go, if an entry takes them */
    kp_kernel_attrs attrs;
    kp_status refusal; /* why the device cannot run it */
    char *refusal_message;
};

struct kp_module {
    kp_refs refs;
    kp_retired retired;
    kp_device *device;
    void *bytes; /* `blob` points into these */
    kp_blob blob;
    kp_kernel *kernels;
    void **images;                /* the plugin's handles, by the blob's order */
    const kp_blob_tables *tables; /* those that the loaded images need, or NULL */
    char *globals;
    size_t globals_bytes;
    kp_constant_copy *copies;
};

/* images.c: gives each kernel the best code that the device takes, or its refusal. */
kp_status kp_module_load_images(kp_module *module);

/* variables.c */
kp_status kp_module_create_globals(kp_module *module);
void kp_module_free_globals(kp_module *module);

/* module.c */
kp_status kp_kernel_check(const kp_kernel *kernel);

#endif
