/* Destroys memory and modules once the queues are past them, so that launches count no references. */
#ifndef KP_RETIRE_H
#define KP_RETIRE_H

#include "mark.h"

typedef struct kp_retired {
    struct kp_retired *next;
    void (*destroy)(struct kp_retired *);
    kp_mark *after;
} kp_retired;

/* Destroys it once every queue of the device has passed its present position. */
void kp_retire(kp_device *device, kp_retired *item, void (*destroy)(kp_retired *));
/* Destroys it once one mark is done, whatever the other queues do. It takes the caller's reference. */
void kp_retire_after(kp_mark *mark, kp_retired *item, void (*destroy)(kp_retired *));
/* Destroys what is due. It never waits for a queue. */
void kp_collect(kp_device *device);

/* For a new queue, and for one whose work is done for good. */
kp_status kp_retire_join(kp_queue *queue);
void kp_retire_leave(kp_queue *queue);

#endif
