/* What a compiled kernel and the runtime agree on. Blobs depend on it, so fields are only ever appended, and
 * only a new kind of image may use them. docs/blob.md describes the calling conventions. */
#ifndef KPORT_IMAGE_H
#define KPORT_IMAGE_H

#include <kport/types.h>

/* ---- A queue's report: device memory that kp_assert, kp_printf and kp_sync_grid write to ---- */

/** The sizes of a report's parts. */
enum { KP_REPORT_TEXT_BYTES = 128, KP_REPORT_PRINT_WORDS = 1 << 17 };

/** The first failed assertion, the counts of the output, and the grid barrier. */
typedef struct kp_report_head {
    uint32_t failed; /**< whoever sets it describes the failure below */
    uint32_t line;
    uint32_t print_words; /**< how many were claimed */
    uint32_t print_lost;  /**< not zero if a record did not fit */
    uint32_t grid_arrived, grid_generation;
    kp_vec block, thread;
    char file[KP_REPORT_TEXT_BYTES], condition[KP_REPORT_TEXT_BYTES];
} kp_report_head;

/** A print record is its length in words, then values: a word `tag | bytes << 8` and the bytes, padded to a
 *  word. The first value is the format. A length of 0 ends the records early. */
typedef enum kp_print_tag {
    KP_PRINT_INTEGER = 1,
    KP_PRINT_FLOAT = 2,
    KP_PRINT_DOUBLE = 3,
    KP_PRINT_STRING = 4
} kp_print_tag;

/** Device memory of a queue's, which kernels write to. */
typedef struct kp_report {
    kp_report_head head;
    uint64_t print[KP_REPORT_PRINT_WORDS];
} kp_report;

/* ---- GPU images ---- */

/** The parameters that follow the kernel's own in each entry that kportcc writes, one by one. */
typedef struct kp_gpu_tail {
    kp_idx elems_x, elems_y, elems_z;
    void *globals;
    kp_report *report;
} kp_gpu_tail;

/* ---- Host images ---- */

/** The part of a launch that all its blocks share. */
typedef struct kp_cpu_grid {
    kp_workdiv div;
    const void *args; /**< laid out as the blob says */
    void *globals;
    kp_report *report;
    kp_idx warp_size;
} kp_cpu_grid;

/** What a checked image is about to do. */
typedef enum kp_site_kind {
    KP_SITE_READ = 0,
    KP_SITE_WRITE = 1,
    KP_SITE_ATOMIC_READ = 2,
    KP_SITE_ATOMIC_WRITE = 3,
    KP_SITE_ATOMIC_UPDATE = 4,
    KP_SITE_FENCE = 5,
    KP_SITE_MEETING = 6, /**< a block or warp barrier is next */
    /* Only guarded images have the rest. */
    KP_SITE_EVERYONE = 7,    /**< the next barrier needs every thread of the block */
    KP_SITE_BLOCK_SCOPE = 8, /**< an atomic on `address` at block scope is next */
    KP_SITE_INDEX = 9,       /**< `address` is an index outside `variable_bytes` + `bytes` elements */
    KP_SITE_LANES = 10,      /**< a vote or a shuffle of the lanes in the mask `address` is next */
    KP_SITE_LANES_SYNC = 11  /**< likewise a warp barrier, which also orders their accesses */
} kp_site_kind;

/** A place in a checked image that calls the checker. */
typedef struct kp_site {
    uint32_t kind, alignment;
    const char *place;
    const char *variable; /**< its name, if the pointer's origin is a variable of `variable_bytes` */
    uint64_t variable_bytes;
} kp_site;

/** A checked image exports an array of these as `ENTRY.shared`. A NULL name ends it, at the total size. */
typedef struct kp_shared_array {
    uint32_t offset, bytes;
    const char *name;
} kp_shared_array;

/** The OS thread that runs a block. */
typedef struct kp_cpu_worker kp_cpu_worker;
/** One thread of a block, for kp_cpu_worker.run_fibers. */
typedef void kp_cpu_thread_fn(const kp_cpu_grid *grid, kp_cpu_worker *worker, const kp_vec *block,
                              const kp_vec *thread);

/** The memory and services of the OS thread that runs a block. */
struct kp_cpu_worker {
    void *static_shared, *dynamic_shared;
    /** Runs each thread of a block on a fiber; only there may the next two be called. False means give up. */
    bool (*run_fibers)(kp_cpu_worker *worker, kp_cpu_thread_fn *fn, const kp_vec *block);
    /** A block barrier. */
    void (*sync_block)(kp_cpu_worker *worker);
    /** A warp barrier. Returns the mask of the lanes that came, and points `values` at what each brought. */
    uint64_t (*sync_warp)(kp_cpu_worker *worker, uint64_t value, const uint64_t **values);
    /** A grid barrier, for one thread of each block to call. */
    void (*sync_grid)(kp_cpu_worker *worker);
    /** For checked images, before each access. `address` was worked out from the pointer `origin`. If the
     *  access is a fault, this does not return. */
    void (*check)(kp_cpu_worker *worker, const kp_site *site, const void *origin, const void *address,
                  size_t bytes);
    /** The same for guarded images, which leave the access out if this returns false. For a plain write,
     *  `written` is NULL or points to the new bytes. */
    bool (*allows)(kp_cpu_worker *worker, const kp_site *site, const void *origin, const void *address,
                   size_t bytes, const void *written);
};

/** Runs the blocks `first..end-1`, numbered with x fastest. */
typedef void kp_cpu_entry(const kp_cpu_grid *grid, kp_cpu_worker *worker, kp_idx first, kp_idx end);

#endif
