/* What cuda and hip share, and the little that each vendor.c adds. */
#ifndef KP_GPU_H
#define KP_GPU_H

#include "common.h"
#include "gpu/api.h"

#define KP_GPU_POINTER(name, cuda, hip, ...) gpu_result (*name)(__VA_ARGS__);
extern struct kp_gpu_calls {
    KP_GPU_CALLS(KP_GPU_POINTER)
    KP_GPU_OPTIONAL_CALLS(KP_GPU_POINTER) KP_GPU_GRAPH_CALLS(KP_GPU_POINTER) bool has_graphs;
} gpu;

/* A kernel's atomic on 16 bits works on the 32 that hold them. */
static inline size_t kp_gpu_whole_words(size_t bytes) {
    return (bytes + 3) / 4 * 4;
}

typedef struct kp_gpu_device {
    int id;
    void *context;
    kp_device_info info;
    char full_target[256]; /* with features, such as gfx90a:sramecc+:xnack- */
} kp_gpu_device;

/* A driver may go on reading the bytes that it was given. */
typedef struct kp_gpu_image {
    gpu_module module;
    unsigned char *bytes;
    size_t size;
} kp_gpu_image;

enum {
    KP_GPU_TAIL_PARAMS = sizeof(kp_gpu_tail) / sizeof(uint64_t),
    KP_GPU_MOST_PARAMS = KP_MAX_ARG_BYTES + 1 + KP_GPU_TAIL_PARAMS, /* one is a kp_gpu_sizes */
    KP_GPU_MOST_BUFFER_BYTES = 4096
};

/* A function's parameters, as its image declares them. */
typedef struct kp_gpu_layout {
    uint32_t count;
    struct {
        size_t offset, size;
    } params[KP_GPU_MOST_PARAMS];
} kp_gpu_layout;

typedef struct kp_gpu_entry {
    gpu_function function;
    const kp_entry *spec;
    uint64_t stack_bytes, most_shared;
    _Atomic uint64_t allowed_shared;
    uint32_t param_count; /* with those of kp_gpu_tail */
    size_t buffer_bytes;
    uint16_t offsets[]; /* in the buffer, if the vendor takes one */
} kp_gpu_entry;

/* ---- vendor.c ---- */

typedef struct kp_gpu_vendor {
    bool is_hip;
    const char *const *libraries; /* in order of preference, up to a NULL */
    const char *advice;           /* for when none of them loads */
    /* If the loader may not search there: the variable that names the installation, and its usual place. */
    const char *home_variable, *usual_home;
    gpu_attribute max_block_threads, max_threads_x, max_blocks_x, max_shared, warp_size, units, managed,
        cooperative;
    uintptr_t extra_end;                 /* 0 if arguments go one by one, and not in a buffer */
    gpu_jit_option log_buffer, log_size; /* 0 if the loader keeps no log */
    uint64_t default_shared_bytes;       /* past this, a kernel needs kp_vendor_allow_shared() */
} kp_gpu_vendor;

extern const kp_gpu_vendor kp_vendor;

void kp_vendor_find_calls(void *library, const char **missing);
kp_status kp_vendor_start(const char *library_name);
/* NULL if the driver does not say. */
const char *kp_vendor_error_name(gpu_result code);
/* Whether the device is lost to the process. */
bool kp_vendor_is_fatal(gpu_result code, bool from_launch);
/* Sets the targets, and corrects the limits. */
kp_status kp_vendor_describe(kp_gpu_device *device);
kp_status kp_vendor_open(kp_gpu_device *device);
/* Makes the device this thread's until the leave, which puts the caller's own back. */
kp_status kp_vendor_enter(const kp_gpu_device *device, int *out_before);
void kp_vendor_leave(const kp_gpu_device *device, int before);
int kp_vendor_rank_image(void *device, const kp_image *image);
/* False if neither the image nor the driver says. */
bool kp_vendor_read_layout(const kp_gpu_image *image, gpu_function function, const char *symbol,
                           kp_gpu_layout *out);
gpu_result kp_vendor_allow_shared(gpu_function function, int bytes);
gpu_result kp_vendor_copy(void *to, const void *from, size_t bytes, gpu_stream stream);
gpu_result kp_vendor_copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                               size_t row_bytes, size_t rows, gpu_stream stream);
kp_status kp_vendor_check_stream(void *device, void *stream);

static inline size_t kp_gpu_param_bytes(const kp_entry *spec, uint32_t index) {
    return index < spec->arg_count ? spec->args[index].size : sizeof(uint64_t);
}

/* ---- library.c ---- */

kp_status kp_gpu_open_library(void **out_library, const char **out_name);

/* ---- driver.c ---- */

kp_status kp_gpu_fail(gpu_result code, const char *doing, bool from_launch);

static inline kp_status kp_gpu_check(gpu_result code, const char *doing) {
    return code ? kp_gpu_fail(code, doing, false) : KP_OK;
}

/* Makes one driver call with the device current. `*code` gets its result; only entering can fail here. */
#define KP_GPU_ON(device, code, call)                                                                        \
    do {                                                                                                     \
        int before_ = 0;                                                                                     \
        KP_TRY(kp_vendor_enter(device, &before_));                                                           \
        *(code) = (call);                                                                                    \
        kp_vendor_leave(device, before_);                                                                    \
    } while (0)

#define KP_GPU_RETURN(device, doing, call)                                                                   \
    do {                                                                                                     \
        gpu_result code_;                                                                                    \
        KP_GPU_ON(device, &code_, call);                                                                     \
        return kp_gpu_check(code_, doing);                                                                   \
    } while (0)

/* Gives something back. Nobody can act on a failure, so none is reported. */
void kp_gpu_release(const kp_gpu_device *device, gpu_result (*call)(void *), void *handle);

#define KP_HIP_GRAPHS_SWITCH "KPORT_HIP_GRAPHS"

/* These fill in their slots of the table. */
void kp_gpu_add_memory(kp_backend *backend);
void kp_gpu_add_modules(kp_backend *backend);
void kp_gpu_add_launches(kp_backend *backend);
void kp_gpu_add_streams(kp_backend *backend);
void kp_gpu_add_graphs(kp_backend *backend);

#endif
