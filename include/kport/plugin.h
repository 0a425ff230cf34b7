/* The backend ABI. A plugin is `libkport-NAME.so`; it exports kp_backend_query() and never links to the core.
 *
 * The core validates every argument, and owns ordering, errors, lifetimes and empty work. It may call any
 * slot from any thread. Within one major version structs only grow at the end: check `struct_size` before
 * using a newer field. A slot that fails returns what kp_core.fail() returns. */
#ifndef KPORT_PLUGIN_H
#define KPORT_PLUGIN_H

#include <kport/image.h>
#include <kport/kport.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The version that a plugin puts in its table. */
#define KP_PLUGIN_ABI_MAJOR 1

/** The most bytes that a kernel's own arguments take. A kp_gpu_sizes may follow them. */
#define KP_MAX_ARG_BYTES 896
/** The alignment of every allocation. */
#define KP_ALLOC_ALIGNMENT 256

/** The core's services. */
typedef struct kp_core {
    uint32_t abi_major, struct_size;
    /** Sets this thread's last error, and returns `status`. */
    kp_status (*fail)(kp_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
    /** libkport's KP_VERSION_MAJOR and KP_VERSION_MINOR. Before 0.2 the struct ended above. */
    uint32_t version_major, version_minor;
} kp_core;

/** The kind of code in an image. */
typedef enum kp_image_kind {
    KP_IMAGE_HOST = 1,
    KP_IMAGE_PTX = 2,
    KP_IMAGE_CUBIN = 3,
    KP_IMAGE_HSACO = 4,
    KP_IMAGE_SPIRV = 5,
    KP_IMAGE_CHECKED = 6, /**< a host image that calls kp_cpu_worker.check */
    KP_IMAGE_GUARDED = 7  /**< one that calls kp_cpu_worker.allows, and so can go on after a finding */
} kp_image_kind;

/** The target of a SPIR-V image that is faster than its kernels' other one, but that PoCL gets wrong. */
#define KP_TARGET_SPIRV_DIRECT "spirv-direct"

/** Code for one target. A NUL follows its bytes, which are valid during the call only. */
typedef struct kp_image {
    uint32_t struct_size, kind;
    const char *target;
    const void *bytes;
    size_t size;
} kp_image;

/** Whether an argument is an address. */
typedef enum kp_arg_kind { KP_ARG_VALUE = 0, KP_ARG_POINTER = 1 } kp_arg_kind;

/** Where an argument lies among the packed ones. */
typedef struct kp_arg {
    uint32_t kind, offset, size;
} kp_arg;

/** Which launches an entry takes. */
typedef enum kp_entry_kind {
    KP_ENTRY_GENERAL = 0, /**< takes any division */
    /** Host: one thread a block. GPU: one element a thread, and under 2^31 threads along each axis. */
    KP_ENTRY_SIMPLE = 1,
    KP_ENTRY_PLAIN = 2 /**< a foreign GPU kernel: no kp_gpu_tail, and one element a thread */
} kp_entry_kind;

/** What a kernel reaches. The low 16 bits are the kp_feature bits that it needs of a device. */
enum {
    KP_USES_FEATURES = 0xffff,
    KP_USES_BARRIER = 1 << 16,
    KP_USES_REPORT = 1 << 17,   /**< the queue's kp_report */
    KP_USES_INDIRECT = 1 << 18, /**< memory that no pointer argument points into */
    KP_USES_SHARED_BYTES_FN = 1 << 19,
    KP_USES_THREADS = 1 << 20, /**< it knows no elements and never strides, as CUDA's kernels do */
    KP_USES_DYNAMIC_SHARED = 1 << 21
};

/** One way into a kernel. It outlives the handle that load_entry() makes of it. */
typedef struct kp_entry {
    uint32_t struct_size, kind, uses;
    int32_t warp_size;
    const char *symbol;
    const kp_arg *args;
    uint32_t arg_count, arg_bytes;
    uint64_t static_shared_bytes, stack_bytes;
} kp_entry;

/** Whether a kernel may touch an address. */
typedef enum kp_reach { KP_REACH_UNKNOWN = 0, KP_REACH_ALLOWED = 1, KP_REACH_FORBIDDEN = 2 } kp_reach;

/** The kinds of fault that checking finds. */
typedef enum kp_finding_kind {
    KP_FINDING_BOUNDS = 0,
    KP_FINDING_POINTER = 1,
    KP_FINDING_ALIGNMENT = 2,
    KP_FINDING_RACE = 3,
    KP_FINDING_UNINITIALISED = 4,
    KP_FINDING_BARRIER = 5,
    KP_FINDING_SCOPE = 6,
    KP_FINDING_SAME_VALUE = 7
} kp_finding_kind;

/** What the core knows of memory, as one launch under KPORT_CHECK sees it. */
typedef struct kp_check {
    uint32_t struct_size;
    /** Finds the allocation that holds `p`, or ends at it. */
    kp_reach (*find)(const struct kp_check *check, const void *p, const void **out_start, size_t *out_bytes);
    /** Names the memory at `p` for a message, with the reason if a kernel may not touch it. */
    void (*describe)(const struct kp_check *check, const void *p, char *text, size_t size);
    /** Whether a finding is to fail the launch. If not, the core has printed or suppressed it. `place` is a
     *  kp_site's, or "". */
    bool (*stops)(const struct kp_check *check, kp_finding_kind kind, const char *place, const char *text);
} kp_check;

/** A launch that has passed every check and is not empty. */
typedef struct kp_dispatch {
    uint32_t struct_size;
    bool cooperative;
    void *entry;
    kp_workdiv div;
    size_t shared_bytes;
    kp_schedule schedule;
    const void *args;
    void *globals;
    kp_report *report;
    const kp_check *check; /**< NULL but under KPORT_CHECK, on a backend without streams */
} kp_dispatch;

/** A launch of a graph. It is not cooperative, has no report, no check and the default schedule, and its
 * arguments are aligned to 64 bytes. */
typedef struct kp_step {
    const kp_dispatch *dispatch;
    uint32_t
        starts_level; /**< if 0, it may run beside the steps before it, back to the last that starts one */
    uint32_t note;    /**< starts as 0, and is the plugin's from one replay to the next */
} kp_step;

/** A plugin's table. */
typedef struct kp_backend {
    uint32_t abi_major, struct_size;

    /** Fails, with the reason, rather than count none. */
    kp_status (*count_devices)(int *out_count);
    /** Fills a zeroed `info`, but for its backend and index. Fails for a device that kport cannot use. */
    kp_status (*describe_device)(int index, kp_device_info *info);
    /** Succeeds once for each device, which is never closed. */
    kp_status (*open_device)(int index, void **out_device);
    /** Optional. */
    kp_status (*available_memory)(void *device, uint64_t *out_bytes);
    /** Optional, with streams: whether kp_over should give it threads of many elements, as a CPU gets. */
    bool (*prefers_elements)(void *device);

    kp_status (*alloc)(void *device, kp_mem_kind kind, size_t bytes, void **out_p);
    /** No work is using `p` any more. */
    void (*free)(void *device, kp_mem_kind kind, void *p);

    /** 0 if the device cannot run the image, else up to 65535; the highest is tried first. */
    int (*rank_image)(void *device, const kp_image *image);
    kp_status (*load_image)(void *device, const kp_image *image, void **out_image);
    void (*unload_image)(void *device, void *image);
    /** `attrs` comes filled from the blob and the device, for the plugin to correct. */
    kp_status (*load_entry)(void *device, void *image, const kp_entry *entry, kp_kernel_attrs *attrs,
                            void **out_entry);
    void (*unload_entry)(void *device, void *entry);
    kp_status (*max_active_blocks)(void *device, const kp_dispatch *dispatch, kp_idx *out_count);

    /* With streams, the next four start the work. Without, `stream` is NULL and they return when it is done;
     * such a backend runs host images on host memory, and the core makes its queues asynchronous. */
    kp_status (*launch)(void *device, void *stream, const kp_dispatch *dispatch);
    /** Each side is this device's memory or the host's. */
    kp_status (*copy)(void *device, void *stream, void *to, const void *from, size_t bytes);
    /** Optional. */
    kp_status (*copy_rows)(void *device, void *stream, void *to, size_t to_pitch, const void *from,
                           size_t from_pitch, size_t row_bytes, size_t rows);
    /** Repeats the low 1, 2 or 4 bytes of `pattern` over this device's memory, aligned to that size. */
    kp_status (*fill)(void *device, void *stream, void *p, uint32_t pattern, size_t pattern_bytes,
                      size_t bytes);

    /* Streams and events: all of the rest, or none. A stream is the vendor's own handle. */
    kp_status (*create_stream)(void *device, void **out_stream);
    void (*destroy_stream)(void *device, void *stream);
    /** Refuses a caller's stream that this device cannot use. */
    kp_status (*check_stream)(void *device, void *stream);
    kp_status (*wait_stream)(void *device, void *stream);
    kp_status (*query_stream)(void *device, void *stream, bool *out_idle);
    /** Makes a new event at the stream's present position. It may outlive the stream. */
    kp_status (*record_event)(void *device, void *stream, void **out_event);
    void (*destroy_event)(void *device, void *event);
    kp_status (*wait_event)(void *device, void *event);
    kp_status (*query_event)(void *device, void *event, bool *out_done);
    kp_status (*time_events)(void *device, void *start, void *end, double *out_seconds);
    /** Holds the stream until an event of the same device. */
    kp_status (*stream_wait_event)(void *device, void *stream, void *event);

    /** Optional, for PTX: the address of a variable in the image, for copy(), or NULL if it has none of that
     * name. */
    kp_status (*find_variable)(void *device, void *image, const char *symbol, void **out_address);

    /** Optional, without streams: does what launch() would do for each, and returns when all are done. */
    kp_status (*launch_steps)(void *device, kp_step *steps, size_t count);

    /* Optional, with streams: all four or none. If one of the first two fails, the core replays the graph
     * itself. */
    /** From now on the stream, and each that waits for an event of it, records its work. */
    kp_status (*begin_capture)(void *device, void *stream);
    /** Ends that, also if it fails. */
    kp_status (*end_capture)(void *device, void *stream, void **out_graph);
    kp_status (*launch_graph)(void *device, void *stream, void *graph);
    /** No work is using it any more. */
    void (*destroy_graph)(void *device, void *graph);

    /** Optional, with streams: waits for all of the device's, whoever made them. */
    kp_status (*wait_device)(void *device);
} kp_backend;

/** Returns the plugin's static table. It starts no driver: count_devices() does. */
KP_API const kp_backend *kp_backend_query(const kp_core *core);

#ifdef __cplusplus
}
#endif
#endif
