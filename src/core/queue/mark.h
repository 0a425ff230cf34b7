/* A mark is one position in a queue, with the error that the queue held there. An event is its latest mark.
 */
#ifndef KP_MARK_H
#define KP_MARK_H

#include "queue.h"

typedef struct kp_mark {
    kp_refs refs;
    kp_queue *queue;
    uint64_t position;
    bool takes_error;
    /* Valid once the queue has reached the position. */
    void *native;
    int64_t time_ns;
    kp_status status;
    char *message;
    /* One that a capture recorded has no position, but these. */
    const kp_recorder *recorder;
    uint64_t capture, node;
} kp_mark;

kp_status kp_mark_record(kp_queue *queue, kp_mark **out_mark);
/* The same, and the queue gives its error up to the mark. */
kp_status kp_mark_take_error(kp_queue *queue, kp_mark **out_mark);
/* Accepts NULL. */
void kp_mark_release(kp_mark *mark);
bool kp_mark_is_done(kp_mark *mark);
/* Refuses one that a capture recorded. */
kp_status kp_mark_need_real(const kp_mark *mark);
kp_status kp_mark_wait(kp_mark *mark);
kp_status kp_mark_enqueue_wait(kp_queue *queue, kp_mark *mark);

kp_status kp_perform_record(kp_queue *queue, kp_mark *mark);
kp_status kp_perform_wait(kp_queue *queue, kp_mark *mark);

#endif
