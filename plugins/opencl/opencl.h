/* What the files of the opencl plugin share. */
#ifndef KP_OPENCL_H
#define KP_OPENCL_H

#include "api.h"
#include "common.h"
#include "quirks/shared/runtimes.h"

#include <pthread.h>

#define KP_CL_POINTER(result, name, ...) result (*name)(__VA_ARGS__);
extern struct kp_cl_calls {
    KP_CL_CALLS(KP_CL_POINTER)
} cl;

typedef struct kp_cl_stream kp_cl_stream;

typedef struct kp_cl_device {
    cl_device_id id;
    cl_context context;
    bool is_gpu;
    char build_options[160];
    bool caches_programs;
    char identity[1024]; /* all that a built program depends on, but its image */
    cl_ulong svm, most_alloc_bytes;

    /* Memory is USM on a device that has it and lacks fine-grained SVM, as Intel's GPUs do. */
    bool has_usm;
    struct {
        KP_CL_USM_CALLS(KP_CL_POINTER)
    } usm;

    pthread_rwlock_t memory_lock; /* guards the next five */
    void *blocks_by_address;
    void **starts; /* of each live allocation, as the runtime gave it */
    size_t block_count, block_capacity;
    uint64_t memory_changes;

    pthread_mutex_t stream_lock;
    kp_cl_stream *streams;
} kp_cl_device;

/* runtime.c */
kp_status kp_cl_check(cl_int code, const char *call);
#define KP_CL(name, ...) kp_cl_check(cl.name(__VA_ARGS__), #name)
kp_status kp_cl_count_devices(int *out_count);
cl_device_id kp_cl_device_id(int index);

/* vendors.c: fails with the reason if the loader's files name a runtime that does not load. */
kp_status kp_cl_check_vendors(void *loader);

/* device.c */
kp_status kp_cl_describe_device(int index, kp_device_info *info);
kp_status kp_cl_open_device(int index, void **out_device);
bool kp_cl_is_pocl(const kp_cl_device *device);
bool kp_cl_prefers_elements(void *device);

/* quirks.c: comes before the first context. */
kp_status kp_cl_apply_quirks(kp_cl_device *device, kp_cl_runtime runtime, bool is_version_2);

/* cache.c: the first gives a built program, or NULL. */
cl_program kp_cl_cache_find(const kp_cl_device *device, const kp_image *image);
void kp_cl_cache_keep(const kp_cl_device *device, const kp_image *image, cl_program program);

/* These fill in their slots of the table. */
void kp_cl_add_memory(kp_backend *backend);
void kp_cl_add_kernels(kp_backend *backend);
void kp_cl_add_streams(kp_backend *backend);

/* stream.c: starts a command that was just enqueued, and takes its event. */
kp_status kp_cl_start(kp_cl_device *device, cl_command_queue queue, cl_event event);

#endif
