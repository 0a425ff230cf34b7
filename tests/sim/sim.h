/* A strict stand-in for libcuda.so.1 or libamdhip64.so. It runs a kernel's host image in place of the GPU's,
 * so it tests the plugins and says nothing about GPU code. It shares no declaration with the plugins. */
#ifndef KP_SIM_H
#define KP_SIM_H

#include "blob/blob.h"
#include "control.h"

#include <pthread.h>

#ifdef SIM_HIP
#define IS_HIP true
#define NAMED(cuda, hip) __asm__(#hip)
#else
#define IS_HIP false
#define NAMED(cuda, hip) __asm__(#cuda)
#endif

#define EXPORTED __attribute__((visibility("default")))
/* Defines a call under the vendor's name for it. */
#define CALL(cuda, hip, ...)                                                                                 \
    EXPORTED int sim_##cuda(__VA_ARGS__) NAMED(cuda, hip);                                                   \
    int sim_##cuda(__VA_ARGS__)
#define OWN_CALL(name, ...) CALL(name, name, __VA_ARGS__)

enum {
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    DEINITIALIZED = 4,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    NO_BINARY = 209,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    ILLEGAL_ADDRESS = 700,
    COOPERATIVE_TOO_LARGE = 720,
    NOT_PERMITTED = 800,
    UNKNOWN = 999
};

enum {
    DEVICES = 2,
    UNITS = 2,
    BLOCKS_PER_UNIT = 2,
    MOST_THREADS = 1024,
    MOST_SHARED = IS_HIP ? 64 << 10 : 96 << 10
};
#define MEMORY_BYTES ((size_t)4 << 30)

/* ---- state.c ---- */

extern pthread_mutex_t sim_lock;
extern pthread_cond_t sim_changed;
extern _Thread_local bool is_in_callback;
extern int sticky_errors[DEVICES];

typedef enum need {
    NEEDS_NOTHING,
    NEEDS_START,
    NEEDS_DEVICE,
    FINISHES, /* as NEEDS_DEVICE; a failure that a test orders comes after the work */
    UNDOES    /* as NEEDS_START, and likewise */
} need;

typedef struct call {
    int code, late_code, device;
} call;

/* Takes the lock, which end_call() gives back. */
call begin_call(need what);
int end_call(call c, int code);
/* The whole of a call whose result is `work`, which sees `c.device`. */
#define RETURN(what, work)                                                                                   \
    const call c = begin_call(what);                                                                         \
    return end_call(c, c.code ? c.code : (work))

__attribute__((format(printf, 2, 3))) int violation(int code, const char *format, ...);

typedef enum object_kind {
    STREAM,
    EVENT,
    MODULE,
    FUNCTION,
    DEVICE_MEMORY,
    PINNED_MEMORY,
    MANAGED_MEMORY
} object_kind;

/* The head of all that the driver hands out. */
typedef struct object {
    struct object *next;
    object_kind kind;
    int device;
} object;

extern object *objects;
void *new_object(object_kind kind, int device, size_t size);
void unlist_object(void *handle);
/* 0 for a live handle of that kind, on that device unless it is -1. */
int check_handle(const void *handle, object_kind kind, int device);
#define WITH(handle, kind, device, work) (check_handle(handle, kind, device) ? INVALID_HANDLE : (work))
void *allocate(size_t bytes);

/* ---- cuda.c or hip.c ---- */

/* This thread's, or -1. */
int current_device(void);
int warp_size(int device);
bool runs_target(int device, const kp_image *image);

/* ---- memory.c ---- */

/* Device memory can be touched only between these. */
void open_memory(void);
void close_memory(void);
bool is_driver_memory(const void *p);
int copy_rows(int device, void *stream, void *to, size_t to_pitch, const void *from, size_t from_pitch,
              size_t row_bytes, size_t rows);

/* ---- streams.c ---- */

typedef struct work {
    struct work *next;
    /* Runs without the lock, and returns an error that ruins the device. */
    int (*run)(struct work *);
    /* Runs with the lock, also when the work was skipped. */
    void (*finish)(struct work *);
    bool is_callback;
} work;

/* Takes over work from allocate(). The stream must have passed check_handle(). */
void add_work(void *stream, work *added);

/* ---- layout.c ---- */

typedef struct layout {
    uint32_t count, bytes, most_threads;
    struct {
        uint32_t offset, size;
    } params[KP_MAX_ARG_BYTES + 8];
} layout;

/* The parameters of a kernel, as the GPU image itself declares them. */
bool read_layout(const kp_image *image, const char *symbol, layout *out);

/* ---- modules.c ---- */

typedef struct module {
    object head;
    void *bytes, *library;
    kp_blob blob;
    const kp_blob_image *image, *host_image;
    long pending;
} module;

typedef struct function {
    object head;
    module *module;
    const kp_blob_entry *entry;
    void *host_entry;
    kp_entry spec;
    layout layout;
    uint64_t allowed_shared;
} function;

#endif
