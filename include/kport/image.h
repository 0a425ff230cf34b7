/* What a compiled kernel and the runtime agree on. Blobs depend on it, so fields are only ever appended, and
 * only a new kind of image may use them. docs/blob.md describes the calling conventions. */
#ifndef KPORT_IMAGE_H
#define KPORT_IMAGE_H

#include <kport/types.h>

/* A kernel's source never names these fields, and so may have macros of the same names. */
#ifdef __KPORTCC__
#define KP_DETAIL_FIELD(name) __##name##_
#else
#define KP_DETAIL_FIELD(name) name
#endif

/* ---- A queue's report: device memory that kp_assert, kp_printf and kp_sync_grid write to ---- */

/** The sizes of a report's parts. */
enum { KP_REPORT_TEXT_BYTES = 128, KP_REPORT_PRINT_WORDS = 1 << 17 };

/** The first failed assertion, the counts of the output, and the grid barrier. */
typedef struct kp_report_head {
    uint32_t KP_DETAIL_FIELD(failed); /**< whoever sets it describes the failure below */
    uint32_t KP_DETAIL_FIELD(line);
    uint32_t KP_DETAIL_FIELD(print_words); /**< how many were claimed */
    uint32_t KP_DETAIL_FIELD(print_lost);  /**< not zero if a record did not fit */
    uint32_t KP_DETAIL_FIELD(grid_arrived), KP_DETAIL_FIELD(grid_generation);
    kp_vec KP_DETAIL_FIELD(block), KP_DETAIL_FIELD(thread);
    char KP_DETAIL_FIELD(file)[KP_REPORT_TEXT_BYTES], KP_DETAIL_FIELD(condition)[KP_REPORT_TEXT_BYTES];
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
    kp_report_head KP_DETAIL_FIELD(head);
    uint64_t KP_DETAIL_FIELD(print)[KP_REPORT_PRINT_WORDS];
} kp_report;

/* ---- GPU images ---- */

/** In an HSACO from kportcc, one more argument after the kernel's own. The core adds it, and to a plugin it
 * is like any other. */
typedef struct kp_gpu_sizes {
    uint32_t KP_DETAIL_FIELD(blocks)[3], KP_DETAIL_FIELD(threads)[3];
} kp_gpu_sizes;

/** The parameters that follow the kernel's own in each entry that kportcc writes, one by one. */
typedef struct kp_gpu_tail {
    kp_idx KP_DETAIL_FIELD(elems_x), KP_DETAIL_FIELD(elems_y), KP_DETAIL_FIELD(elems_z);
    void *KP_DETAIL_FIELD(globals);
    kp_report *KP_DETAIL_FIELD(report);
} kp_gpu_tail;

/* ---- Host images ---- */

/** The part of a launch that all its blocks share. */
typedef struct kp_cpu_grid {
    kp_workdiv KP_DETAIL_FIELD(div);
    const void *KP_DETAIL_FIELD(args); /**< laid out as the blob says */
    void *KP_DETAIL_FIELD(globals);
    kp_report *KP_DETAIL_FIELD(report);
    kp_idx KP_DETAIL_FIELD(warp_size);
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
    /** A vote or a shuffle of the lanes in the mask `address` is next. If `bytes` is 1, they may be at
       others. */
    KP_SITE_LANES = 10,
    KP_SITE_LANES_SYNC = 11 /**< likewise a warp barrier, which also orders their accesses */
} kp_site_kind;

/** A place in a checked image that calls the checker. */
typedef struct kp_site {
    uint32_t KP_DETAIL_FIELD(kind), KP_DETAIL_FIELD(alignment);
    const char *KP_DETAIL_FIELD(place);
    const char *
        KP_DETAIL_FIELD(variable); /**< its name, if the pointer's origin is a variable of `variable_bytes` */
    uint64_t KP_DETAIL_FIELD(variable_bytes);
} kp_site;

/** A checked image exports an array of these as `ENTRY.shared`. A NULL name ends it, at the total size. */
typedef struct kp_shared_array {
    uint32_t KP_DETAIL_FIELD(offset), KP_DETAIL_FIELD(bytes);
    const char *KP_DETAIL_FIELD(name);
} kp_shared_array;

/** What a lane brings to `sync_warp` while it waits for another thread. The other warps then get a turn. */
#define KP_CPU_GIVES_WAY UINT64_C(0xa5c396e1ffffffff)

/** The OS thread that runs a block. */
typedef struct kp_cpu_worker kp_cpu_worker;
/** One thread of a block, for kp_cpu_worker.run_fibers. */
typedef void kp_cpu_thread_fn(const kp_cpu_grid *__grid, kp_cpu_worker *__worker, const kp_vec *__block,
                              const kp_vec *__thread_id);

/** The memory and services of the OS thread that runs a block. */
struct kp_cpu_worker {
    void *KP_DETAIL_FIELD(static_shared), *KP_DETAIL_FIELD(dynamic_shared);
    /** Runs each thread of a block on a fiber; only there may the next two be called. False means give up. */
    bool (*KP_DETAIL_FIELD(run_fibers))(kp_cpu_worker *__worker, kp_cpu_thread_fn *__fn,
                                        const kp_vec *__block);
    /** A block barrier. */
    void (*KP_DETAIL_FIELD(sync_block))(kp_cpu_worker *__worker);
    /** A warp barrier. Returns the mask of the lanes that came, and points `values` at what each brought. */
    uint64_t (*KP_DETAIL_FIELD(sync_warp))(kp_cpu_worker *__worker, uint64_t __value,
                                           const uint64_t **__values);
    /** A grid barrier, for one thread of each block to call. */
    void (*KP_DETAIL_FIELD(sync_grid))(kp_cpu_worker *__worker);
    /** For checked images, before each access. `address` was worked out from the pointer `origin`. If the
     *  access is a fault, this does not return. */
    void (*KP_DETAIL_FIELD(check))(kp_cpu_worker *__worker, const kp_site *__site, const void *__origin,
                                   const void *__address, size_t __bytes);
    /** The same for guarded images, which leave the access out if this returns false. For a plain write,
     *  `written` is NULL or points to the new bytes. */
    bool (*KP_DETAIL_FIELD(allows))(kp_cpu_worker *__worker, const kp_site *__site, const void *__origin,
                                    const void *__address, size_t __bytes, const void *__written);
};

/** Runs the blocks `first..end-1`, numbered with x fastest. */
typedef void kp_cpu_entry(const kp_cpu_grid *__grid, kp_cpu_worker *__worker, kp_idx __first, kp_idx __end);

#endif
