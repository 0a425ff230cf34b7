#include "fifo.h"

#include <stdlib.h>

enum { CHUNK_WORDS = 8190, MOST_SPARE_CHUNKS = 512 };

/* Each record follows a word with its length in words. A length of 0 leads on to the next chunk. */
struct kp_chunk {
    kp_chunk *next;
    uint64_t words[CHUNK_WORDS];
};

static kp_chunk *get_chunk(kp_fifo *fifo) {
    if (!fifo->ready)
        fifo->ready = atomic_exchange_explicit(&fifo->spare, NULL, memory_order_acquire);
    kp_chunk *chunk = fifo->ready;
    if (!chunk)
        return malloc(sizeof *chunk);
    fifo->ready = chunk->next;
    atomic_fetch_sub_explicit(&fifo->spare_count, 1, memory_order_relaxed);
    return chunk;
}

static void recycle(kp_fifo *fifo, kp_chunk *chunk) {
    if (atomic_load_explicit(&fifo->spare_count, memory_order_relaxed) >= MOST_SPARE_CHUNKS) {
        free(chunk);
        return;
    }
    atomic_fetch_add_explicit(&fifo->spare_count, 1, memory_order_relaxed);
    kp_chunk *top = atomic_load_explicit(&fifo->spare, memory_order_relaxed);
    do
        chunk->next = top;
    while (!atomic_compare_exchange_weak(&fifo->spare, &top, chunk));
}

void *kp_fifo_push(kp_fifo *fifo, size_t bytes) {
    size_t words = 1 + (bytes + 7) / 8;
    if (!fifo->tail || fifo->tail_used + words >= CHUNK_WORDS) {
        kp_chunk *chunk = get_chunk(fifo);
        if (!chunk)
            return NULL;
        chunk->next = NULL;
        if (fifo->tail) {
            fifo->tail->words[fifo->tail_used] = 0;
            fifo->tail->next = chunk;
        } else {
            fifo->first = chunk;
        }
        fifo->tail = chunk;
        fifo->tail_used = 0;
    }
    uint64_t *record = &fifo->tail->words[fifo->tail_used];
    fifo->tail_used += words;
    *record = words;
    return record + 1;
}

void *kp_fifo_pop(kp_fifo *fifo) {
    if (!fifo->head)
        fifo->head = fifo->first;
    if (fifo->head->words[fifo->head_used] == 0) {
        kp_chunk *done = fifo->head;
        fifo->head = done->next;
        fifo->head_used = 0;
        recycle(fifo, done);
    }
    uint64_t *record = &fifo->head->words[fifo->head_used];
    fifo->head_used += *record;
    return record + 1;
}

static void free_chunks(kp_chunk *chunk) {
    while (chunk) {
        kp_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

void kp_fifo_destroy(kp_fifo *fifo) {
    free_chunks(fifo->head ? fifo->head : fifo->first);
    free_chunks(fifo->ready);
    free_chunks(atomic_load(&fifo->spare));
}
