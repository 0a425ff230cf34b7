/* A strict stand-in for libcuda.so.1 or libamdhip64.so, which interprets the image that it is given. It
 * shares no declaration with the plugins. docs/simulation.md says what it shows, and what it cannot. */
#ifndef KP_SIM_H
#define KP_SIM_H

#include "card/card.h"

#include <pthread.h>

#ifdef SIM_HIP
#define IS_HIP true
#define INTERPRETER amd_interpreter
#define NAMED(cuda, hip) __asm__(#hip)
#else
#define IS_HIP false
#define INTERPRETER ptx_interpreter
#define NAMED(cuda, hip) __asm__(#cuda)
#endif

/* ROCm 5 takes code objects up to version 4, and arguments only in a buffer. */
#if defined(SIM_HIP) && defined(SIM_OLD)
enum { NEWEST_ELF_ABI = 2, TAKES_KERNEL_PARAMS = false };
#else
enum { NEWEST_ELF_ABI = 16, TAKES_KERNEL_PARAMS = true };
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
    DEVICE_UNAVAILABLE = 46,
    INVALID_DEVICE = 101,
    INVALID_IMAGE = 200,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    COOPERATIVE_TOO_LARGE = 720,
    NOT_PERMITTED = 800,
    NOT_IN_CAPTURE = 900,
    CAPTURE_UNJOINED = 904,
    UNKNOWN = 999
};

enum { DEVICES = 2, UNITS = 2, BLOCKS_PER_UNIT = 2, MOST_THREADS = 1024 };
#define MEMORY_BYTES ((size_t)4 << 30)

/* ---- state.c ---- */

extern EXPORTED kp_sim_control kp_sim;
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
    GRAPH,
    READY_GRAPH,
    DEVICE_MEMORY,
    PINNED_MEMORY,
    MANAGED_MEMORY
} object_kind;

/* The head of all that the driver hands out. */
typedef struct object {
    struct object *next, *previous;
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
/* Such as sm_90 or gfx1100. KPORT_SIM_CUDA or KPORT_SIM_HIP may name that of device 0. */
const char *card_name(int device);
/* The bytes of shared memory that a block may have, and those that it has without asking. */
uint32_t most_shared(int device);
uint32_t default_shared(int device);

/* ---- cuda.c or hip.c ---- */

/* This thread's, or -1. */
int current_device(void);

/* ---- memory.c ---- */

/* Device memory can be touched only between these. */
void open_memory(void);
void close_memory(void);
/* The allocation that a kernel reaches at an address, or NULL. It cannot be freed until it is let go. */
void *hold_memory(int device, uint64_t address, region *out);
void let_go_of_memory(void *allocation);
int reserve_stacks(int device, size_t bytes_each);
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
    /* Optional: checks and holds what the work needs, each time that it goes into a stream. */
    int (*hold)(struct work *);
    size_t graph_bytes; /* the size of the whole, or 0 if a graph cannot have it */
} work;

/* Takes over work from allocate(). The stream must have passed check_handle(). */
int add_work(void *stream, work *added);

/* Where a capturing stream, or an event that it recorded, stands. */
typedef struct capture_place {
    uint64_t graph; /* its number, or 0 */
    size_t node;
} capture_place;

capture_place *place_of(void *stream);

/* Turns NULL, and the handle of the legacy stream, into the device's own stream. */
void *stream_of(void *handle, int device);
bool is_legacy_stream(const void *handle);
#define WITH_STREAM(handle, work)                                                                            \
    ((handle) = stream_of(handle, c.device), WITH(handle, STREAM, c.device, work))

/* ---- graphs.c ---- */

bool is_capturing(capture_place place);
int capture_work(capture_place *place, work *added);
int capture_wait(capture_place *place, capture_place awaited);
/* For a stream that is destroyed. */
void abandon_capture(const void *stream);

/* ---- cubin.c ---- */

bool read_cubin_layout(const void *cubin, const char *symbol, layout *out);
bool ask_ptxas_for_layout(const char *ptx, const char *card, const char *symbol, layout *out);

/* ---- modules.c ---- */

typedef struct module {
    object head;
    pool memory;
    const char *bytes;
    void *image; /* the interpreter's; NULL for a cubin */
    long pending;
    region constants; /* spans those that were looked up */
} module;

bool is_in_module(const void *p);

typedef struct function {
    object head;
    module *module;
    kernel kernel;
    layout in_buffer;
    uint64_t allowed_shared;
} function;

/* ---- launch.c ---- */

/* Prints it, and gives the vendor's code for it. */
int report_fault(int kind, const char *message);
void take_counts(kp_sim_counts *out);

#endif
