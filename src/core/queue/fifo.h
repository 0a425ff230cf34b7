/* Records of any size, first in and first out, in chunks that are used again. One thread may push while
 * another pops; the caller tells the second how many records there are. */
#ifndef KP_FIFO_H
#define KP_FIFO_H

#include "core/base/base.h"

typedef struct kp_chunk kp_chunk;

typedef struct kp_fifo {
    _Alignas(KP_CACHE_LINE) kp_chunk *tail;
    size_t tail_used;
    kp_chunk *ready; /* spare chunks that the producer has taken */
    _Alignas(KP_CACHE_LINE) kp_chunk *head;
    size_t head_used;
    _Alignas(KP_CACHE_LINE) _Atomic(kp_chunk *) spare;
    atomic_size_t spare_count;
    kp_chunk *first;
} kp_fifo;

/* Room for a record, aligned to 8 bytes; NULL when out of memory. */
void *kp_fifo_push(kp_fifo *fifo, size_t bytes);
/* The oldest record, which stays valid until the next pop. */
void *kp_fifo_pop(kp_fifo *fifo);
void kp_fifo_destroy(kp_fifo *fifo);

#endif
