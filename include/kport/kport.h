/* kport's host API. Valid C11 and C++.
 *
 * Unless its comment says otherwise, a function
 * - is thread-safe, and does not wait for work on a device;
 * - borrows its arguments for the length of the call only;
 * - on failure returns a KP_ERR_* status, sets kp_last_error() and leaves its outputs untouched;
 * - refuses a NULL handle or output with KP_ERR_INVALID;
 * - returns KP_ERR_FORKED in a child forked after a device was opened.
 * A function that "enqueues" returns at once on an async queue and after the work on a blocking one. */
#ifndef KPORT_KPORT_H
#define KPORT_KPORT_H

#include <kport/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Marks a function that a library or a plugin exports. */
#define KP_API __attribute__((__visibility__("default")))

/* ---- Errors ---- */

/** What a call returns. */
typedef enum kp_status {
    KP_OK = 0,
    KP_ERR_INVALID = 1,     /**< an argument or an environment variable makes no sense */
    KP_ERR_NOMEM = 2,       /**< out of memory or threads, on the host or the device */
    KP_ERR_UNAVAILABLE = 3, /**< no such backend, plugin, driver or device */
    KP_ERR_NOT_FOUND = 4,   /**< no kernel or variable of that name */
    KP_ERR_UNSUPPORTED = 5, /**< the device or the image lacks a feature */
    KP_ERR_LIMIT = 6,       /**< past a limit of the device, the kernel or kport */
    KP_ERR_BAD_BLOB = 7,    /**< not a fat binary, or a damaged one */
    KP_ERR_NO_IMAGE = 8,    /**< the fat binary has no code that the device takes */
    KP_ERR_IO = 9,          /**< a file could not be read */
    KP_ERR_DRIVER = 10,     /**< the vendor's driver refused a call */
    KP_ERR_DEVICE_LOST = 11,
    KP_ERR_KERNEL = 12, /**< a kp_assert failed, or a kernel broke a rule while it ran */
    KP_ERR_DEADLOCK = 13,
    KP_ERR_FORKED = 14,
    KP_ERR_NOT_READY = 15,
    KP_ERR_TASK = 16 /**< for a host task to return when no other status fits */
} kp_status;

/** The library's version, as "major.minor.patch". The string is static. */
KP_API const char *kp_version(void);
/** The enumerator's name, or "unknown status". The string is static. */
KP_API const char *kp_status_name(kp_status __status);
/** This thread's last failure, or KP_OK if it had none. A success does not clear it. */
KP_API kp_status kp_last_status(void);
/** The message of that failure, or "". kport owns it, and overwrites it at this thread's next failure. */
KP_API const char *kp_last_error(void);
/** Sets both, for a host task or a library on top of kport, and returns `status`. The message is copied, and
 *  cut if it is very long. KP_OK clears them. */
KP_API kp_status kp_set_last_error(kp_status __status, const char *__message);

/* ---- Handles ----
 * Each kp_*_retain adds a reference and returns its argument. Each kp_*_release drops one, and never waits
 * for pending work, which still runs. Both accept NULL. Handles may be released in any order. */

/** A GPU, or the CPU under one backend. */
typedef struct kp_device kp_device;
/** Runs the work that it is given, in order. */
typedef struct kp_queue kp_queue;
/** A position in a queue. */
typedef struct kp_event kp_event;
/** A fat binary that is loaded on a device. */
typedef struct kp_module kp_module;
/** One kernel of a module. */
typedef struct kp_kernel kp_kernel;
/** A launch with its arguments, checked and packed. */
typedef struct kp_task kp_task;
/** Recorded work that can be replayed. */
typedef struct kp_graph kp_graph;

/** Adds a reference, and returns `device`. NULL is fine. */
KP_API kp_device *kp_device_retain(kp_device *__device);
/** Adds a reference, and returns `queue`. NULL is fine. */
KP_API kp_queue *kp_queue_retain(kp_queue *__queue);
/** Adds a reference, and returns `event`. NULL is fine. */
KP_API kp_event *kp_event_retain(kp_event *__event);
/** Adds a reference, and returns `module`. NULL is fine. */
KP_API kp_module *kp_module_retain(kp_module *__module);
/** Adds a reference, and returns `kernel`. NULL is fine. */
KP_API kp_kernel *kp_kernel_retain(kp_kernel *__kernel);
/** Adds a reference, and returns `task`. NULL is fine. */
KP_API kp_task *kp_task_retain(kp_task *__task);
/** Adds a reference, and returns `graph`. NULL is fine. */
KP_API kp_graph *kp_graph_retain(kp_graph *__graph);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_device_release(kp_device *__device);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_queue_release(kp_queue *__queue);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_event_release(kp_event *__event);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_module_release(kp_module *__module);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_kernel_release(kp_kernel *__kernel);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_task_release(kp_task *__task);
/** Drops a reference, and never waits. NULL is fine. */
KP_API void kp_graph_release(kp_graph *__graph);

/* ---- Devices ---- */

/** What a device may lack. */
typedef enum kp_feature {
    KP_FEATURE_DOUBLE = 1,
    KP_FEATURE_ATOMIC64 = 2,
    KP_FEATURE_WARP = 4,
    KP_FEATURE_MANAGED = 8,
    KP_FEATURE_COOPERATIVE = 16
} kp_feature;

/** A device and its limits. */
typedef struct kp_device_info {
    char backend[32];
    char name[128];
    char target[64]; /**< the `kportcc --targets` entry that suits the device best */
    int32_t index;
    bool is_gpu;
    uint32_t features;     /**< kp_feature bits */
    uint32_t warp_sizes;   /**< the sizes that a kernel may ask for; each is a power of two, so its own bit */
    int32_t warp_size;     /**< what a kernel gets unless it asks */
    int32_t compute_units; /**< multiprocessors, or CPU workers */
    uint64_t memory_bytes;
    kp_vec max_blocks;        /**< in a grid, by axis */
    kp_vec max_threads;       /**< in a block, by axis */
    kp_vec max_grid_threads;  /**< blocks times threads, by axis */
    kp_idx max_block_threads; /**< in a block, in all */
    uint64_t max_shared_bytes;
    uint64_t reserved[16];
} kp_device_info;

/** The name of kport's backend number `index`, or NULL past the last. The string is static. */
KP_API const char *kp_backend_name(int __index);
/** Loads the backend's plugin and counts its devices, usable or not.
 *  @retval KP_ERR_UNAVAILABLE it has none, and the message says why. */
KP_API kp_status kp_device_count(const char *__backend, int *__out_count);
/** Describes a device without opening it.
 *  @retval KP_ERR_UNAVAILABLE there is no such device or kport cannot use it, and the message says why. */
KP_API kp_status kp_device_describe(const char *__backend, int __index, kp_device_info *__out_info);
/** Opens the first device that `selector` can have: `backend[:index]`, or a comma-separated list of those.
 *  NULL or "" means $KPORT_BACKEND, else "auto". The same device always gives the same handle; release it.
 *  @retval KP_ERR_UNAVAILABLE the message has a reason for each choice. */
KP_API kp_status kp_device_open(const char *__selector, kp_device **__out_device);
/** The backend's name, which lasts as long as the process; NULL for a NULL device. */
KP_API const char *kp_device_backend(const kp_device *__device);
/** Copies out the description of an open device. */
KP_API kp_status kp_device_get_info(const kp_device *__device, kp_device_info *__out_info);
/** Whether the device has the feature; false for a NULL device. */
KP_API bool kp_device_supports(const kp_device *__device, kp_feature __feature);
/** The memory that is free now, as the driver or the system reports it.
 *  @retval KP_ERR_UNSUPPORTED on OpenCL, which does not tell. */
KP_API kp_status kp_device_available_memory(kp_device *__device, uint64_t *__out_bytes);
/** Blocks until every queue of the device has passed its present position. Returns the first error that a
 *  queue holds, and leaves it there for that queue's own wait.
 *  @retval KP_ERR_DEADLOCK called from a host task of the device. */
KP_API kp_status kp_device_wait(kp_device *__device);
/** Blocks until the work in all the device's CUDA or HIP streams is done, also in those of other libraries.
 *  @retval KP_ERR_UNSUPPORTED on another backend. */
KP_API kp_status kp_device_wait_native(kp_device *__device);
/** Gives the memory that kp_queue_free() cached back to the driver, each part once its queue is past it. */
KP_API kp_status kp_device_trim(kp_device *__device);

/* ---- Queues ---- */

/** Whether a call that enqueues returns at once, or after the work. */
typedef enum kp_queue_kind { KP_QUEUE_ASYNC = 0, KP_QUEUE_BLOCKING = 1 } kp_queue_kind;

/** A host task, for kp_enqueue_host(). */
typedef kp_status kp_host_fn(void *__user);
/** A callback, for kp_enqueue_callback(). `so_far` is the queue's error, or KP_OK. */
typedef void kp_callback_fn(void *__user, kp_status __so_far);

/** Creates an in-order queue. The caller releases it. */
KP_API kp_status kp_queue_create(kp_device *__device, kp_queue_kind __kind, kp_queue **__out_queue);
/** For kp_queue_wrap(): the legacy default stream of CUDA or HIP. */
#define KP_DEFAULT_STREAM ((void *)1)
/** Creates a queue on the caller's CUstream, hipStream_t or cl_command_queue, which stays the caller's and
 *  must outlive the queue's release and its work. It must belong to the context that kport uses
 * (docs/host.md).
 *  @retval KP_ERR_UNSUPPORTED on a CPU backend. */
KP_API kp_status kp_queue_wrap(kp_device *__device, kp_queue_kind __kind, void *__native,
                               kp_queue **__out_queue);
/** The queue's CUstream, hipStream_t or cl_command_queue, which stays the queue's. Blocks while a host task
 *  holds earlier work back, so that what the caller then adds comes after all of it.
 *  @retval KP_ERR_UNSUPPORTED on a CPU backend. */
KP_API kp_status kp_queue_native(kp_queue *__queue, void **__out_native);
/** The queue's device, borrowed; NULL for a NULL queue. */
KP_API kp_device *kp_queue_device(const kp_queue *__queue);
/** Blocks until all that was enqueued has run. Returns the first error since the last wait, and clears it,
 *  unless the device is lost. @retval KP_ERR_DEADLOCK called from one of the queue's own host tasks. */
KP_API kp_status kp_queue_wait(kp_queue *__queue);
/** Whether all that was enqueued has finished, well or not; false for a NULL queue. */
KP_API bool kp_queue_is_idle(kp_queue *__queue);
/** How many of the queue's commands wait in kport, and so are neither done nor in a native stream; 0 for a
 *  NULL queue. At 2^20, a call that enqueues blocks. */
KP_API size_t kp_queue_backlog(const kp_queue *__queue);
/** Enqueues `fn(user)`, which is skipped if the queue holds an error. What it returns becomes the queue's
 *  error. It may call kport and may block. `user` stays the caller's. */
KP_API kp_status kp_enqueue_host(kp_queue *__queue, kp_host_fn *__fn, void *__user);
/** Enqueues `fn(user, so_far)`, which runs exactly once if this returns KP_OK, and else never. */
KP_API kp_status kp_enqueue_callback(kp_queue *__queue, kp_callback_fn *__fn, void *__user);

/* ---- Events ---- */

/** Creates an event, which counts as done until it is recorded. The caller releases it. */
KP_API kp_status kp_event_create(kp_device *__device, kp_event **__out_event);
/** Enqueues a new record of the event in a queue of its device. Earlier waits keep the earlier record. */
KP_API kp_status kp_event_record(kp_event *__event, kp_queue *__queue);
/** As kp_event_record(), and the record takes over the error that the queue holds at that point. So users of
 *  one queue can each get their own. @retval KP_ERR_INVALID the queue is capturing. */
KP_API kp_status kp_event_take_error(kp_event *__event, kp_queue *__queue);
/** Blocks until the present record is done, and returns the error that its queue held at that point.
 *  @retval KP_ERR_DEADLOCK called from a host task that the record stands behind. */
KP_API kp_status kp_event_wait(kp_event *__event);
/** Whether the present record is done, well or not; false for a NULL event. */
KP_API bool kp_event_is_done(kp_event *__event);
/** The time between two records on one device. @retval KP_ERR_NOT_READY one of them is pending. */
KP_API kp_status kp_event_elapsed(kp_event *__start, kp_event *__end, double *__out_seconds);
/** Enqueues a wait for the event's present record, on any device. The queue receives the record's error. */
KP_API kp_status kp_queue_wait_event(kp_queue *__queue, kp_event *__event);

/* ---- Memory ---- */

/** Who can touch an allocation. */
typedef enum kp_mem_kind {
    KP_MEM_DEVICE = 0, /**< for kernels and copies only */
    KP_MEM_PINNED = 1, /**< host memory that kernels can reach */
    KP_MEM_MANAGED = 2 /**< moves to whichever side uses it */
} kp_mem_kind;

/** An allocation, as kp_pointer_query() finds it. */
typedef struct kp_pointer_info {
    kp_device *device; /**< borrowed */
    void *base;
    size_t bytes;
    kp_mem_kind kind;
    uint64_t reserved[4];
} kp_pointer_info;

/** Allocates uninitialised memory, aligned to 256 bytes, for the caller to free. Zero bytes is fine. When
 *  memory is short it empties the caches, blocks for pending frees, and tries again. NULL on failure. */
KP_API void *kp_alloc(kp_device *__device, kp_mem_kind __kind, size_t __bytes);
/** As kp_alloc(), for `rows` rows of `row_bytes` that each start aligned, `*out_pitch` bytes apart. */
KP_API void *kp_alloc_pitched(kp_device *__device, kp_mem_kind __kind, size_t __row_bytes, size_t __rows,
                              size_t *__out_pitch);
/** Frees `p` once every queue of the device has passed its present position. NULL is fine.
 *  @retval KP_ERR_INVALID `p` is foreign, interior or already freed. */
KP_API kp_status kp_free(kp_device *__device, void *__p);
/** As kp_alloc(), from the device's cache. Work enqueued in `queue` from now on may use the memory, and the
 *  host may write pinned and managed memory at once. */
KP_API void *kp_queue_alloc(kp_queue *__queue, kp_mem_kind __kind, size_t __bytes);
/** Enqueues the return of `p` to the cache. No other queue may still use it by then. Fails as kp_free(). */
KP_API kp_status kp_queue_free(kp_queue *__queue, void *__p);
/** Describes the live allocation that holds `p`. @retval KP_ERR_NOT_FOUND kport did not allocate it. */
KP_API kp_status kp_pointer_query(const void *__p, kp_pointer_info *__out_info);
/** As kp_pointer_query(), where other memory is to be expected: then it returns false, and sets no error. It
 * also finds an allocation by the padding that may follow its `bytes`. */
KP_API bool kp_pointer_find(const void *__p, kp_pointer_info *__out_info);

/** Enqueues a copy between any two places. Both ranges stay the caller's, valid and untouched until it ran.
 *  @retval KP_ERR_INVALID they overlap, or one overruns a kport allocation. */
KP_API kp_status kp_copy(kp_queue *__queue, void *__to, const void *__from, size_t __bytes);
/** As kp_copy(), for `rows` rows of `row_bytes`. A pitch is the distance between rows, in bytes. */
KP_API kp_status kp_copy_2d(kp_queue *__queue, void *__to, size_t __to_pitch, const void *__from,
                            size_t __from_pitch, size_t __row_bytes, size_t __rows);
/** As kp_copy_2d(), for `slices` slices. A slice pitch is the distance between slices, in bytes. */
KP_API kp_status kp_copy_3d(kp_queue *__queue, void *__to, size_t __to_pitch, size_t __to_slice_pitch,
                            const void *__from, size_t __from_pitch, size_t __from_slice_pitch,
                            size_t __row_bytes, size_t __rows, size_t __slices);
/** Enqueues setting each byte. @retval KP_ERR_INVALID the range overruns a kport allocation. */
KP_API kp_status kp_memset(kp_queue *__queue, void *__p, int __byte, size_t __bytes);
/** As kp_memset(), repeating a pattern of 1 to 128 bytes, which is copied now and must divide `bytes`. */
KP_API kp_status kp_fill(kp_queue *__queue, void *__p, const void *__pattern, size_t __pattern_bytes,
                         size_t __bytes);
/** As kp_fill(), for each of `rows` rows. */
KP_API kp_status kp_fill_2d(kp_queue *__queue, void *__p, size_t __pitch, const void *__pattern,
                            size_t __pattern_bytes, size_t __row_bytes, size_t __rows);
/** As kp_fill_2d(), for each of `slices` slices. */
KP_API kp_status kp_fill_3d(kp_queue *__queue, void *__p, size_t __pitch, size_t __slice_pitch,
                            const void *__pattern, size_t __pattern_bytes, size_t __row_bytes, size_t __rows,
                            size_t __slices);

/* ---- Modules and kernels ---- */

/** What a kernel uses and allows on its device. */
typedef struct kp_kernel_attrs {
    uint64_t static_shared_bytes;
    uint64_t constant_bytes; /**< the module's KP_DEVICE_CONSTANT variables */
    uint64_t local_bytes;    /**< a thread's stack */
    uint64_t max_dynamic_shared_bytes;
    kp_idx max_block_threads;
    kp_idx max_block_elems; /**< from KP_MAX_BLOCK, or 0 */
    int32_t registers;      /**< 0 where the backend does not tell */
    int32_t isa_version;    /**< 90 for sm_90, 3 for x86-64-v3; 0 where the backend does not tell */
    int32_t warp_size;
    int32_t rank;
    uint64_t reserved[8];
} kp_kernel_attrs;

/** Checks a fat binary and loads its best code for the device, which may block for a driver's compiler. A
 *  blob holds native code: trust it as you would a shared library. The caller releases the module.
 *  @retval KP_ERR_BAD_BLOB it is damaged, or no blob.
 *  @retval KP_ERR_NO_IMAGE it has no code for the device, and the message names the target to add. */
KP_API kp_status kp_module_load(kp_device *__device, const void *__bytes, size_t __size,
                                kp_module **__out_module);
/** As kp_module_load(), from a `.kpb` file. @retval KP_ERR_IO the file cannot be read. */
KP_API kp_status kp_module_load_file(kp_device *__device, const char *__path, kp_module **__out_module);
/** Finds a kernel, which keeps its module alive. The caller releases it.
 *  @retval KP_ERR_NOT_FOUND the message lists those that it has.
 *  @retval KP_ERR_UNSUPPORTED the device cannot run this kernel of the module. */
KP_API kp_status kp_module_kernel(kp_module *__module, const char *__name, kp_kernel **__out_kernel);
/** Enqueues a copy of the first `bytes` of a KP_DEVICE_GLOBAL or KP_DEVICE_CONSTANT variable, as kp_copy().
 *  @retval KP_ERR_NOT_FOUND the module has no such variable. */
KP_API kp_status kp_module_read(kp_queue *__queue, kp_module *__module, const char *__name, void *__to,
                                size_t __bytes);
/** As kp_module_read(), the other way. */
KP_API kp_status kp_module_write(kp_queue *__queue, kp_module *__module, const char *__name,
                                 const void *__from, size_t __bytes);
/** The kernel's module, borrowed; NULL for a NULL kernel. */
KP_API kp_module *kp_kernel_module(const kp_kernel *__kernel);
/** Copies out what the kernel uses and allows on its device. */
KP_API kp_status kp_kernel_attributes(const kp_kernel *__kernel, kp_kernel_attrs *__out_attrs);

/* ---- What a module holds ----
 * The strings and the types belong to the module, and last as long as it does. */

/** What a type is. A later kport may add kinds; treat one that you do not know as KP_VALUE_OPAQUE. */
typedef enum kp_value_kind {
    KP_VALUE_OPAQUE = 0,  /**< void, a type that is only declared, or one that the blob does not describe */
    KP_VALUE_BOOL = 1,    /**< `bool` */
    KP_VALUE_INT = 2,     /**< a signed integer. An enum counts as its integer type */
    KP_VALUE_UINT = 3,    /**< an unsigned integer */
    KP_VALUE_FLOAT = 4,   /**< IEEE floating point, of 2, 4 or 8 bytes */
    KP_VALUE_BFLOAT = 5,  /**< bfloat16 */
    KP_VALUE_COMPLEX = 6, /**< two floats or two doubles */
    KP_VALUE_POINTER = 7, /**< an address of `target`s */
    KP_VALUE_ARRAY = 8,   /**< `size` bytes of `target`s, as an array or a vector */
    KP_VALUE_STRUCT = 9,  /**< `fields`, with those of any base classes first */
    KP_VALUE_UNION = 10   /**< one of `fields` */
} kp_value_kind;

/** A kernel's parameter, or a member of a struct or a union. */
typedef struct kp_field {
    const char *name;                /**< "" if it has none */
    const char *spelling;            /**< its type, as the source writes it */
    const struct kp_type_info *type; /**< never NULL */
    uint64_t offset;                 /**< in bytes. Parameters lie as the members of a struct would */
    uint64_t size;                   /**< in bytes, also where the type is opaque */
    uint32_t first_bit;              /**< of a bit-field, from the lowest of the byte at `offset` */
    uint32_t bit_count;              /**< of a bit-field, else 0 */
    uint64_t reserved[2];
} kp_field;

/** A type. A struct that points to its own kind leads back to itself. */
typedef struct kp_type_info {
    kp_value_kind kind;                /**< which of the other members apply */
    bool points_to_const;              /**< whether a pointer's target is `const` */
    const char *name;                  /**< as C or C++ spells it, or "" */
    uint64_t size;                     /**< in bytes; 0 if it is not known */
    uint64_t alignment;                /**< in bytes; 1 if it is not known */
    const struct kp_type_info *target; /**< of a pointer or an array, else NULL */
    const kp_field *fields;            /**< of a struct or a union */
    size_t field_count;                /**< how many `fields` there are */
} kp_type_info;

/** A kernel's signature. */
typedef struct kp_kernel_info {
    const char *name;       /**< for kp_module_kernel() */
    const char *source;     /**< "file:line", or "" for a packed kernel */
    const kp_field *params; /**< without the kp_acc */
    size_t param_count;     /**< how many `params` there are */
    int32_t rank;           /**< 1, 2 or 3 */
    uint64_t reserved[8];
} kp_kernel_info;

/** A device variable. */
typedef struct kp_variable_info {
    const char *name;         /**< for kp_module_read() and kp_module_write() */
    const kp_type_info *type; /**< never NULL */
    uint64_t size;            /**< in bytes */
    bool is_constant;         /**< whether it is a KP_DEVICE_CONSTANT */
    uint64_t reserved[8];
} kp_variable_info;

/** How many kernels the module has, whether or not its device can run them; 0 for a NULL module. */
KP_API size_t kp_module_kernel_count(const kp_module *__module);
/** How many device variables the module has; 0 for a NULL module. */
KP_API size_t kp_module_variable_count(const kp_module *__module);
/** Describes kernel number `index`. @retval KP_ERR_NOT_FOUND `index` is past the last. */
KP_API kp_status kp_module_describe_kernel(const kp_module *__module, size_t __index,
                                           kp_kernel_info *__out_info);
/** Describes variable number `index`. @retval KP_ERR_NOT_FOUND `index` is past the last. */
KP_API kp_status kp_module_describe_variable(const kp_module *__module, size_t __index,
                                             kp_variable_info *__out_info);

/* ---- Work division ---- */

/** How to run a kernel: a plain value from one of the constructors below, which cannot fail. */
typedef struct kp_launch {
    uint32_t form; /**< private */
    bool cooperative;
    kp_workdiv shape; /**< private */
    size_t shared_bytes;
    kp_schedule schedule;
    uint64_t reserved[4];
} kp_launch;

/** kport picks a fast division. It may overshoot or stride, so the kernel's loop takes the bound. */
KP_API kp_launch kp_over(kp_idx __extent);
/** As kp_over(), along each axis. */
KP_API kp_launch kp_over_nd(kp_vec __extent);
/** Exactly these blocks of this many elements: threads on a GPU, one thread's elements on a CPU. */
KP_API kp_launch kp_frames(kp_idx __blocks, kp_idx __elements);
/** As kp_frames(), along each axis. */
KP_API kp_launch kp_frames_nd(kp_vec __blocks, kp_vec __elements);
/** Exactly these blocks and threads, with one element each. */
KP_API kp_launch kp_threads(kp_idx __blocks, kp_idx __threads);
/** As kp_threads(), along each axis. */
KP_API kp_launch kp_threads_nd(kp_vec __blocks, kp_vec __threads);
/** All three levels as given. */
KP_API kp_launch kp_exact(kp_workdiv __workdiv);

/** How kp_workdiv_fit() shapes a block. */
typedef enum kp_block_shape {
    KP_BLOCK_UNRESTRICTED = 0,
    KP_BLOCK_CLOSE_TO_EQUAL = 1,
    KP_BLOCK_EQUAL = 2 /**< as many threads along each axis of the kernel's rank */
} kp_block_shape;

/** The extent at a level; all -1 for an unknown level, a negative extent or a product that overflows. */
KP_API kp_vec kp_workdiv_extent(kp_workdiv __workdiv, kp_level __level);
/** Writes the division as text, and returns its length, as snprintf() does. 256 bytes always suffice. */
KP_API int kp_workdiv_format(kp_workdiv __workdiv, char *__text, size_t __size);
/** Whether the kernel can run with this division. @retval KP_ERR_LIMIT with the limit and the value. */
KP_API kp_status kp_workdiv_check(const kp_kernel *__kernel, kp_workdiv __workdiv);
/** A division with large blocks that covers `extent` and passes kp_workdiv_check(). With `must_divide` it
 *  covers no more, and a thread may get fewer than `elems`. @retval KP_ERR_LIMIT there is none. */
KP_API kp_status kp_workdiv_fit(const kp_kernel *__kernel, kp_vec __extent, kp_vec __elems,
                                bool __must_divide, kp_block_shape __shape, kp_workdiv *__out_workdiv);
/** The division that the launch gets for this kernel. Fails as enqueuing it would. */
KP_API kp_status kp_launch_resolve(const kp_kernel *__kernel, const kp_launch *__launch,
                                   kp_workdiv *__out_workdiv);
/** The most blocks of the launch's shape that run at once, which is the limit of a cooperative launch. */
KP_API kp_status kp_kernel_max_active_blocks(const kp_kernel *__kernel, const kp_launch *__launch,
                                             kp_idx *__out_count);

/* ---- Launches and tasks ---- */

/** Enqueues a kernel of the queue's device. `args` points to each value and `sizes` has their sizes, without
 *  the kp_acc; the values are copied now. @retval KP_ERR_INVALID the count or a size differs from the blob's.
 *  @retval KP_ERR_LIMIT the device or the kernel cannot take the launch. */
KP_API kp_status kp_enqueue_kernel(kp_queue *__queue, kp_kernel *__kernel, const kp_launch *__launch,
                                   size_t __count, const void *const *__args, const size_t *__sizes);
/** Checks and packs a launch once, failing as kp_enqueue_kernel(). The caller releases the task. */
KP_API kp_status kp_task_create(kp_kernel *__kernel, const kp_launch *__launch, size_t __count,
                                const void *const *__args, const size_t *__sizes, kp_task **__out_task);
/** Enqueues a task, which may then be released or enqueued again. */
KP_API kp_status kp_enqueue(kp_queue *__queue, kp_task *__task);

/* ---- Graphs ---- */

/** From now on the queue records its launches, copies, fills and host tasks, and runs none. Another queue of
 * the device joins by waiting for an event recorded meanwhile. A wait for one of these queues, and any work
 * that one of them refuses, fails the capture. @retval KP_ERR_INVALID the queue is capturing already. */
KP_API kp_status kp_queue_capture_begin(kp_queue *__queue);
/** Ends the capture that the queue began, for all its queues, which are usable again even if this fails. The
 * graph keeps its kernels, and owns what kp_queue_alloc() gave during the capture. The caller releases it.
 *  Returns the capture's first error. @retval KP_ERR_INVALID a queue that joined was not waited for. */
KP_API kp_status kp_queue_capture_end(kp_queue *__queue, kp_graph **__out_graph);
/** For a library on top of kport, whose call on `queue` ends with `status`, which this returns. If that is an
 *  error and the queue is capturing, the capture fails with it and this thread's last message. NULL is fine.
 */
KP_API kp_status kp_queue_capture_fail(kp_queue *__queue, kp_status __status);
/** Enqueues a replay in any queue of the graph's device. Replays of one graph never overlap. Each reads and
 * writes the memory that the capture named, which must still be valid. After a failure the same commands run,
 * and the same error comes, as in the queues without a capture. */
KP_API kp_status kp_enqueue_graph(kp_queue *__queue, kp_graph *__graph);

/* ---- For the code that kportcc generates ---- */

/** A blob inside a program. The rest of the struct starts as zero, and is kport's. */
typedef struct kp_embedded {
    const void *bytes;
    size_t size;
    void *reserved[4];
} kp_embedded;

/** The blob's module on a device, loaded on first use as by kp_module_load(), and borrowed from `blob`. */
KP_API kp_status kp_embedded_module(kp_embedded *__blob, kp_device *__device, kp_module **__out_module);
/** Kernel number `index` of that module, borrowed likewise. Fails as kp_module_kernel(). */
KP_API kp_status kp_embedded_kernel(kp_embedded *__blob, kp_device *__device, size_t __index,
                                    kp_kernel **__out_kernel);
/** Releases the blob's modules, before its library is unloaded. No other call may be using `blob`. */
KP_API void kp_embedded_release(kp_embedded *__blob);

#ifdef __cplusplus
}
#endif
#endif
