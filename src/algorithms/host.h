/* What the algorithms' host code shares. It stands on kport's public API alone. */
#ifndef KP_ALGORITHMS_HOST_H
#define KP_ALGORITHMS_HOST_H

#include "../built_in.h"
#include "../macros.h"
#include "types.h"

#include <kport/algorithms.h>

/* Signed integers add as unsigned ones do. */
#define LAUNCH_FOR_SUMS(kernel, type, ...)                                                                   \
    ((type) == KP_TYPE_FLOAT    ? kernel##_float_launch(__VA_ARGS__)                                         \
     : (type) == KP_TYPE_DOUBLE ? kernel##_double_launch(__VA_ARGS__)                                        \
                                : LAUNCH_FOR_WIDTH(kernel, type, __VA_ARGS__))
#define LAUNCH_FOR_WIDTH(kernel, type, ...)                                                                  \
    (width_of(type) == 4 ? kernel##_uint32_t_launch(__VA_ARGS__) : kernel##_uint64_t_launch(__VA_ARGS__))

enum { MOST_PARTS = 1024, CPU_PART_BYTES = 64 << 10 };

/* ---- arguments.c ---- */

typedef struct array {
    const char *name;
    const void *start;
    size_t width; /* 0 if its type is unknown */
} array;

__attribute__((format(printf, 2, 3))) kp_status refuse(const char *function, const char *format, ...);
/* The first array is written, so the others may not overlap it. A NULL name ends them. */
kp_status check_arrays(const char *function, kp_queue *queue, kp_idx n, const array *arrays);

static inline size_t room_in(const kp_pointer_info *allocation, const void *p) {
    size_t offset = (size_t)((const char *)p - (const char *)allocation->base);
    return offset < allocation->bytes ? allocation->bytes - offset : 0;
}

/* ---- cpu.c ---- */

/* A device that runs kernels/cpu_*.c. Any other has no `workers`, nor has a CPU that is checked as a GPU. */
typedef struct cpu_traits {
    int workers, level;
    size_t shared_bytes;
} cpu_traits;

kp_status find_cpu(kp_queue *queue, cpu_traits *out_cpu);
/* For work that `rounds`, the parts do not depend on the number of workers. */
partition cut_for_cpu(cpu_traits cpu, kp_idx n, size_t width, bool rounds);
/* Whether a kernel may put a result there itself. Else kp_copy() brings it, or refuses. */
bool cpu_can_write(kp_queue *queue, const void *p, size_t bytes);

/* ---- quicksort.c ---- */

bool suits_quicksort(cpu_traits cpu, kp_idx bytes);
kp_status quicksort(kp_queue *queue, cpu_traits cpu, kp_type type, void *keys, kp_idx n);

/* ---- layout.c ---- */

bool is_real(kp_type type);
size_t width_of(kp_type type);
key_order order_of(kp_type type);
/* At most `most` parts, unless they would outgrow a block's 32-bit counts. */
partition cut(kp_idx n, kp_idx most);
partition whole(kp_idx n);
kp_launch block_each(partition parts);
/* Whether the kernels for cuda and hip serve the queue. Only there may a block wait for one that has started.
 */
bool can_look_back(kp_queue *queue);

/* Closes a public function: a graph must not lack an algorithm without a word. */
static inline kp_status conclude(kp_queue *queue, kp_status status) {
    return kp_queue_capture_fail(queue, kp_advise_rebuild(status));
}

/* NULL with the error set, as kp_queue_alloc(). */
static inline void *scratch(kp_queue *queue, kp_idx count, size_t width) {
    return kp_queue_alloc(queue, KP_MEM_DEVICE, (size_t)count * width);
}

#endif
